"""The facts that proofs may use, one file a notion.

A fact is a function from terms to a formula that is true for all values of their variables. Its
side conditions are the formula's premises. A fact about a function takes a lambda, and may depend
only on the lambda's values on its domain.
"""

from symverify.theory import (
    calculus,
    convexity,
    extrema,
    logarithm,
    order,
    powers,
    probability,
    projection,
    sets,
    smoothness,
    sums,
    vectors,
)
from symverify.theory.registry import AXIOMS

__all__ = [
    "AXIOMS",
    "calculus",
    "convexity",
    "extrema",
    "logarithm",
    "order",
    "powers",
    "probability",
    "projection",
    "sets",
    "smoothness",
    "sums",
    "vectors",
]
