"""Norms and inner products. A scalar is a vector too, and its norm is its absolute value."""

from __future__ import annotations

from symverify.terms import build as b
from symverify.terms.core import Term
from symverify.theory.registry import fact, given


@fact()
def norm_nonnegative(x: Term) -> Term:
    return b.le(b.ZERO, b.norm(x))


@fact()
def norm_is(x: Term, value: Term) -> Term:
    same_square = b.eq(b.power(value, 2), b.inner(x, x))
    return given(b.le(b.ZERO, value), same_square, then=b.eq(b.norm(x), value))


@fact("Cauchy-Schwarz")
def cauchy_schwarz(x: Term, y: Term) -> Term:
    return b.le(b.inner(x, y), b.mul(b.norm(x), b.norm(y)))


@fact("Cauchy-Schwarz")
def cauchy_schwarz_squared(x: Term, y: Term) -> Term:
    return b.le(b.square(b.inner(x, y)), b.mul(b.square(x), b.square(y)))


@fact("the triangle inequality")
def triangle(*parts: Term) -> Term:
    return b.le(b.norm(b.add(*parts)), b.add(*map(b.norm, parts)))
