"""What a written formula asserts: that its terms are defined, and that it holds.

Written terms have `named` and `guard` nodes, and the author's names on binders. Proofs are about
plain terms, which have none of these.
"""

from __future__ import annotations

from collections.abc import Callable

from symverify.terms import build as b
from symverify.terms.binding import bind, forall, lam, member, opened
from symverify.terms.core import Term, memoised
from symverify.theory.domains import own_condition


def obligation(claim: Term) -> Term:
    """What must be proved for a claim to be true."""
    return b.make("and", defined(claim), plain(claim))


def assumption(hypothesis: Term) -> Term:
    """What a hypothesis lets a proof assume.

    To hold, it must be defined. But an inexact guard is only a sufficient condition, such as the
    one under which a formula for a derivative is right, so it has to be shown first.
    """
    return b.implies(_inexact(hypothesis), b.both(defined(hypothesis), plain(hypothesis)))


@memoised
def plain(term: Term) -> Term:
    if term.op in ("named", "guard"):
        return plain(term.args[0])
    if term.op == "lam":
        variable, body = opened(term)
        return lam(variable, plain(term.args[0]), plain(body))
    args = [plain(arg) for arg in term.args]
    if term.op == "in":
        return member(*args)
    if term.op == "sup":
        variable, body = opened(args[0])
        return b.neg(bind("inf", variable, args[0].args[0], b.neg(body)))
    return b.rebuild(term, args)


@memoised
def defined(term: Term) -> Term:
    """A plain formula under which the term and all its parts are defined."""
    own = term.args[1] if term.op == "guard" else own_condition(term)
    return b.both(_within(term, defined), plain(own))


@memoised
def _inexact(term: Term) -> Term:
    own = term.args[1] if term.op == "guard" and not term.data else b.TRUE
    return b.both(_within(term, _inexact), plain(own))


def _within(term: Term, condition: Callable[[Term], Term]) -> Term:
    """The condition on each part of a term, wherever that part is evaluated."""
    if term.op == "lam":
        variable, body = opened(term)
        domain = plain(term.args[0])
        parts = [forall(variable, domain, part) for part in b.conjuncts(condition(body))]
        return b.both(condition(term.args[0]), *parts)
    if term.op == "implies":
        premise, conclusion = term.args
        parts = [b.implies(plain(premise), part) for part in b.conjuncts(condition(conclusion))]
        return b.both(condition(premise), *parts)
    return b.both(*map(condition, term.args[:1] if term.op == "guard" else term.args))
