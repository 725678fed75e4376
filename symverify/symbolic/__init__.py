"""The SymPy face: `objects` to write claims with, conversion to and from terms, and the `api`."""
