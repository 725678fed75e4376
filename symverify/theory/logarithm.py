"""The logarithm and the exponential."""

from __future__ import annotations

from symverify.terms import build as b
from symverify.terms.core import Term
from symverify.theory.registry import fact, given, require


def log(x: Term) -> Term:
    return b.make("log", x)


def exp(x: Term) -> Term:
    return b.make("exp", x)


@fact()
def exp_positive(x: Term) -> Term:
    return b.lt(b.ZERO, exp(x))


@fact()
def log_of_exp(x: Term) -> Term:
    return b.eq(log(exp(x)), x)


@fact()
def log_of_product(*factors: Term) -> Term:
    law = b.eq(log(b.mul(*factors)), b.add(*map(log, factors)))
    return given(*(b.lt(b.ZERO, factor) for factor in factors), then=law)


@fact()
def log_of_power(x: Term, p: Term) -> Term:
    return given(b.lt(b.ZERO, x), then=b.eq(log(b.power(x, p)), b.mul(p, log(x))))


@fact()
def power_as_exp(x: Term, p: Term) -> Term:
    return given(b.lt(b.ZERO, x), then=b.eq(b.power(x, p), exp(b.mul(p, log(x)))))


@fact("exp(x) >= 1 + x")
def exp_tangent(x: Term) -> Term:
    return b.le(b.add(b.ONE, x), exp(x))


@fact("log(x) <= x - 1")
def log_tangent(x: Term, y: Term) -> Term:
    bound = b.le(b.sub(log(x), log(y)), b.sub(b.div(x, y), b.ONE))
    return given(b.lt(b.ZERO, x), b.lt(b.ZERO, y), then=bound)


@fact("log(x) < x - 1 away from 1")
def log_below_tangent(x: Term, y: Term) -> Term:
    bound = b.lt(b.sub(log(x), log(y)), b.sub(b.div(x, y), b.ONE))
    return given(b.lt(b.ZERO, x), b.lt(b.ZERO, y), b.ne(x, y), then=bound)


@fact("monotonicity of exp")
def exp_increasing(relation: Term) -> Term:
    require(relation.op in ("le", "lt"))
    return given(relation, then=b.make(relation.op, *map(exp, relation.args)))


@fact("monotonicity of log")
def log_increasing(relation: Term) -> Term:
    require(relation.op in ("le", "lt"))
    positive = b.lt(b.ZERO, relation.args[0])
    return given(positive, relation, then=b.make(relation.op, *map(log, relation.args)))
