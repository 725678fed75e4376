"""Logic, the order of the reals, and the integers."""

from __future__ import annotations

from symverify.terms import build as b
from symverify.terms.binding import at
from symverify.terms.core import INTEGER, Term
from symverify.theory.registry import domain_of, every, fact, given, require


@fact()
def excluded_middle(formula: Term) -> Term:
    return b.either(formula, b.negation(formula))


@fact()
def antisymmetry(x: Term, y: Term) -> Term:
    return given(b.le(x, y), b.le(y, x), then=b.eq(x, y))


@fact()
def distinct(x: Term, y: Term) -> Term:
    return given(b.ne(x, y), then=b.either(b.lt(x, y), b.lt(y, x)))


@fact()
def square_nonnegative(x: Term) -> Term:
    return b.le(b.ZERO, b.square(x))


@fact()
def zero_product(*factors: Term) -> Term:
    options = b.make("or", *(b.eq(factor, b.ZERO) for factor in factors))
    return given(b.eq(b.mul(*factors), b.ZERO), then=options)


@fact()
def square_positive(x: Term, y: Term) -> Term:
    return given(b.ne(x, y), then=b.lt(b.ZERO, b.square(b.sub(x, y))))


@fact()
def square_vanishes(x: Term, y: Term) -> Term:
    return given(b.le(b.square(b.sub(x, y)), b.ZERO), then=b.eq(x, y))


@fact()
def reciprocal(x: Term) -> Term:
    return given(b.lt(b.ZERO, x), then=b.lt(b.ZERO, b.div(b.ONE, x)))


@fact()
def compare_squares(relation: Term) -> Term:
    """x <= y or x < y, from the same between their squares."""
    require(relation.op in ("le", "lt"))
    x, y = relation.args
    return given(b.le(b.ZERO, y), b.make(relation.op, b.square(x), b.square(y)), then=relation)


@fact()
def is_integer(x: Term, k: Term) -> Term:
    require(k.sort == INTEGER)
    return given(b.eq(x, k), then=b.make("integer", x))


@fact()
def discrete(m: Term, n: Term) -> Term:
    require(m.sort == n.sort == INTEGER)
    return given(b.lt(m, n), then=b.le(b.add(m, b.ONE), n))


@fact("rounding")
def floor_bounds(x: Term) -> Term:
    floor = b.make("floor", x)
    return b.both(b.le(floor, x), b.lt(x, b.add(floor, b.ONE)))


@fact("induction")
def induction(claim: Term) -> Term:
    """For a statement over a range of integers: it passes from the first index to the last."""
    require(domain_of(claim).op == "range")
    low, high = domain_of(claim).args
    step = every(
        b.integers(low, b.sub(high, b.ONE)),
        lambda k: b.make("implies", at(claim, k), at(claim, b.add(k, b.ONE))),
        claim,
    )
    return b.implies(b.make("and", b.le(low, high), at(claim, low), step), at(claim, high))
