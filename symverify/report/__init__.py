"""The one data model of results (`model`), and the views that are drawn from it."""
