"""The numbers of `worked-examples.md`, computed by mpmath and each checked by the kernel."""

import mpmath
from sympy import Eq, Interval, Rational, Symbol, lambdify, log

import symverify
from symverify import Approx, Inf

half, u = Rational(1, 2), Symbol("u", real=True)


def squared(y, a):
    return (y - a) ** 2


def regret_rate(G, alpha, n):
    return G**2 / (2 * alpha * n) * (1 + log(n))


def coin_risk(w):
    return half * (Rational(3, 10) * (w - 1) ** 2 + Rational(7, 10) * w**2)


candidates = half * -log(Rational(1, 5)) + half * -log(Rational(4, 5))
examples = [
    ("one observation: gain", half * squared(1, 0) + half * squared(1, 2) - squared(1, 1), "1"),
    ("log loss of the candidates", candidates, "0.91629"),
    ("log loss of their mean", log(2), "0.69315"),
    ("log loss: gain", candidates - log(2), "0.22314"),
    ("two inputs: mean risk", half * (half * squared(0, 2) + half * squared(1, 3)), "2"),
    ("rate after 100 rounds", regret_rate(2, half, 100), "0.2242"),
    ("coin: least risk", coin_risk(Rational(3, 10)), "0.105"),
    ("coin: rate after 50 rounds", regret_rate(1, Rational(1), 50), "0.04912"),
    ("open interval: risk at 0.01", (u + u**2 / 2).subs(u, Rational(1, 100)), "0.01005"),
]

with mpmath.workdps(50):
    for name, value, decimal in examples:
        computed = mpmath.mpf(lambdify((), value, "mpmath")())
        step = symverify.prove(Approx(value, decimal))
        print(f"{name}: {mpmath.nstr(computed, 50)}, {step.status} to be about {decimal}")
        assert step
        assert mpmath.almosteq(computed, mpmath.mpf(mpmath.mpmathify(step.values[0])), 1e-48)

# Rounding the last rate down gives a number that is no longer a bound.
assert symverify.chain(Rational("0.04912"), "<", regret_rate(1, Rational(1), 50))
assert symverify.prove(Eq(Inf((u, Interval(0, 1)), coin_risk(u)), Rational("0.105")))
assert symverify.prove(Eq(Inf((u, Interval.open(0, 1)), u + u**2 / 2), 0))
