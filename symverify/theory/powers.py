"""Roots, powers with any exponent, and factorials."""

from __future__ import annotations

from symverify.terms import build as b
from symverify.terms.core import INTEGER, Term
from symverify.theory.domains import power_defined
from symverify.theory.registry import fact, given, require


@fact()
def power_nonnegative(x: Term, p: Term) -> Term:
    return given(b.le(b.ZERO, x), b.le(b.ZERO, p), then=b.le(b.ZERO, b.power(x, p)))


@fact()
def power_of_zero(p: Term) -> Term:
    return given(b.lt(b.ZERO, p), then=b.eq(b.power(b.ZERO, p), b.ZERO))


@fact()
def power_positive(x: Term, p: Term) -> Term:
    return given(b.lt(b.ZERO, x), then=b.lt(b.ZERO, b.power(x, p)))


@fact()
def root_is(x: Term, degree: Term, value: Term) -> Term:
    require(degree.op == "num" and degree.sort == INTEGER and degree.data > 0)
    root = b.power(x, b.num(1 / degree.data))
    return given(b.le(b.ZERO, value), b.eq(b.power(value, degree), x), then=b.eq(root, value))


@fact()
def power_of_sum(x: Term, p: Term, q: Term) -> Term:
    law = b.eq(b.power(x, b.add(p, q)), b.mul(b.power(x, p), b.power(x, q)))
    return given(power_defined(x, p), power_defined(x, q), then=law)


@fact()
def power_of_product(x: Term, y: Term, p: Term) -> Term:
    law = b.eq(b.power(b.mul(x, y), p), b.mul(b.power(x, p), b.power(y, p)))
    return given(power_defined(x, p), power_defined(y, p), then=law)


@fact("monotonicity of powers")
def larger_base(x: Term, y: Term, p: Term) -> Term:
    law = b.le(b.power(x, p), b.power(y, p))
    return given(b.le(b.ZERO, x), b.le(x, y), b.le(b.ZERO, p), then=law)


@fact("monotonicity of powers")
def larger_exponent(x: Term, p: Term, q: Term) -> Term:
    return given(b.le(b.ONE, x), b.le(p, q), then=b.le(b.power(x, p), b.power(x, q)))


@fact("monotonicity of powers")
def smaller_exponent(x: Term, p: Term, q: Term) -> Term:
    premises = b.le(b.ZERO, x), b.le(x, b.ONE), b.le(b.ZERO, q), b.le(q, p)
    return given(*premises, then=b.le(b.power(x, p), b.power(x, q)))


@fact()
def factorial_step(n: Term) -> Term:
    law = b.eq(b.make("factorial", n), b.mul(n, b.make("factorial", b.sub(n, b.ONE))))
    return given(b.le(b.ONE, n), then=law)


@fact()
def factorial_positive(n: Term) -> Term:
    return given(b.le(b.ZERO, n), then=b.le(b.ONE, b.make("factorial", n)))
