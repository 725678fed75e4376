"""Maxima of lists, infima and minimisers. The normal form turns min and sup into these."""

from __future__ import annotations

from symverify.terms import build as b
from symverify.terms.binding import at, member
from symverify.terms.core import Term
from symverify.theory.domains import is_bounded
from symverify.theory.registry import domain_of, every, fact, given, require


def _largest(maximum: Term, choice: Term) -> Term:
    require(maximum.op == "max" and choice in maximum.args)
    return b.both(*(b.le(other, choice) for other in maximum.args if other is not choice))


@fact()
def max_above(maximum: Term, choice: Term) -> Term:
    require(maximum.op == "max" and choice in maximum.args)
    return b.le(choice, maximum)


@fact()
def max_is(maximum: Term, choice: Term) -> Term:
    return given(_largest(maximum, choice), then=b.eq(maximum, choice))


@fact("cases on the maximum")
def max_cases(maximum: Term) -> Term:
    require(maximum.op == "max")
    return b.either(*(b.both(b.eq(maximum, x), _largest(maximum, x)) for x in maximum.args))


def _bounds_below(op: str, bound: Term, f: Term) -> Term:
    return every(domain_of(f), lambda x: b.make(op, bound, at(f, x)), f, bound)


@fact("the infimum is the greatest lower bound")
def greatest_lower_bound(f: Term, bound: Term) -> Term:
    conclusion = b.both(b.make("has_inf", f), b.le(bound, b.make("inf", f)))
    return given(b.make("nonempty", domain_of(f)), _bounds_below("le", bound, f), then=conclusion)


@fact("the minimum is attained")
def least_value(f: Term, bound: Term) -> Term:
    premises = b.make("has_min", f), _bounds_below("lt", bound, f)
    return given(*premises, then=b.lt(bound, b.make("inf", f)))


@fact("the minimum is attained")
def holds_at_minimum(f: Term, claim: Term) -> Term:
    """What holds of every value of f holds of its minimum. `claim` is a lambda over the reals."""
    each = every(domain_of(f), lambda x: at(claim, at(f, x)), f, claim)
    return given(b.make("has_min", f), each, then=at(claim, b.make("inf", f)))


@fact("the infimum is a lower bound")
def lower_bound(f: Term) -> Term:
    return given(b.make("has_inf", f), then=_bounds_below("le", b.make("inf", f), f))


@fact()
def finite_minimum(f: Term) -> Term:
    domain = domain_of(f)
    require(domain.op == "finite" or (domain.op == "range" and is_bounded(domain)))
    conclusion = b.both(b.make("has_inf", f), b.make("has_min", f))
    return given(b.make("nonempty", domain), then=conclusion)


def _minimises(x: Term, f: Term) -> Term:
    return b.both(member(x, domain_of(f)), _bounds_below("le", at(f, x), f))


@fact()
def minimiser_means(x: Term, f: Term) -> Term:
    attained = b.make("has_inf", f), b.make("has_min", f), b.eq(b.make("inf", f), at(f, x))
    return given(b.make("minimiser", x, f), then=b.both(_minimises(x, f), *attained))


@fact("the definition of a minimiser")
def is_minimiser(x: Term, f: Term) -> Term:
    return given(_minimises(x, f), then=b.make("minimiser", x, f))
