"""Typed immutable terms: `core` defines them, `build` makes them, `binding` substitutes in them."""
