"""The table of facts, and what their statements share."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from symverify.terms import build as b
from symverify.terms.binding import forall, fresh
from symverify.terms.core import SortError, Term


class Axiom(NamedTuple):
    name: str
    title: str  # how a report names it; empty for what a reader takes for granted
    statement: Callable[..., Term]


AXIOMS: dict[str, Axiom] = {}


def fact(title: str = "") -> Callable[[Callable[..., Term]], Axiom]:
    def register(statement: Callable[..., Term]) -> Axiom:
        AXIOMS[statement.__name__] = Axiom(statement.__name__, title, statement)
        return AXIOMS[statement.__name__]

    return register


def given(*premises: Term, then: Term) -> Term:
    return b.implies(b.both(*premises), then)


def require(holds: bool) -> None:
    if not holds:
        raise SortError("the fact is not about terms of this form")


def domain_of(function: Term) -> Term:
    require(function.op == "lam")
    return function.args[0]


def over(domain: Term, body: Callable[[Term], Term], *avoid: Term) -> tuple[Term, Term, Term]:
    """The arguments of `lam`, `bind` or `forall`. `avoid` lists the terms that the body uses."""
    variable = fresh(domain.sort.inner, domain, *avoid)
    return variable, domain, body(variable)


def every(domain: Term, body: Callable[[Term], Term], *avoid: Term) -> Term:
    return forall(*over(domain, body, *avoid))
