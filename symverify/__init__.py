"""Check mathematical derivations in Markdown, LaTeX or SymPy, step by step."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from symverify.kernel.verdict import Status
    from symverify.pipeline import check
    from symverify.report.model import Report, Step
    from symverify.symbolic.api import Derivation, chain, prove, simplify
    from symverify.symbolic.from_sympy import UnsupportedExpression
    from symverify.symbolic.objects import (
        Approx,
        Concave,
        Convex,
        ConvexSet,
        Differentiable,
        ForAll,
        Gradient,
        Inf,
        Inner,
        Lipschitz,
        Minimiser,
        Nondecreasing,
        Nonincreasing,
        Norm,
        Projection,
        Smooth,
        StronglyConvex,
        Subgradient,
        Sup,
        Vector,
        VectorSequence,
        vectors,
    )

__all__ = [
    "Approx",
    "Concave",
    "Convex",
    "ConvexSet",
    "Derivation",
    "Differentiable",
    "ForAll",
    "Gradient",
    "Inf",
    "Inner",
    "Lipschitz",
    "Minimiser",
    "Nondecreasing",
    "Nonincreasing",
    "Norm",
    "Projection",
    "Report",
    "Smooth",
    "Status",
    "Step",
    "StronglyConvex",
    "Subgradient",
    "Sup",
    "UnsupportedExpression",
    "Vector",
    "VectorSequence",
    "chain",
    "check",
    "prove",
    "simplify",
    "vectors",
]

_HOMES = {
    "Status": "kernel.verdict",
    "check": "pipeline",
    "UnsupportedExpression": "symbolic.from_sympy",
    **dict.fromkeys(("Report", "Step"), "report.model"),
    **dict.fromkeys(("Derivation", "chain", "prove", "simplify"), "symbolic.api"),
}


def __getattr__(name: str) -> Any:
    """Names load on first use, so that checking a document never waits for SymPy."""
    if name not in __all__:
        raise AttributeError(f"module 'symverify' has no attribute {name!r}")
    return getattr(import_module(f"symverify.{_HOMES.get(name, 'symbolic.objects')}"), name)


def __dir__() -> list[str]:
    return __all__
