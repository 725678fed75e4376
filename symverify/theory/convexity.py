"""Convexity, strong convexity and subgradients.

`convex(m, f)` says that f's domain is convex and f - m/2 ||.||^2 is convex on it. Any real m is
allowed, and 0 is plain convexity. `subgradient(g, x, f)` says that x is in f's domain and
f(y) >= f(x) + <g, y - x> for all y in it.
"""

from __future__ import annotations

from symverify.terms import build as b
from symverify.terms.binding import at, bind, forall, fresh, lam, member, opened
from symverify.terms.core import REAL, Term
from symverify.theory.calculus import derivative
from symverify.theory.domains import negated
from symverify.theory.registry import domain_of, every, fact, given, over, require
from symverify.theory.sets import is_average, is_mixture, mean, weighted


def convex(m: Term, f: Term) -> Term:
    return b.make("convex", m, f)


def chord_inequality(m: Term, f: Term, x: Term, y: Term, t: Term) -> Term:
    weights = t, b.sub(b.ONE, t)
    gain = b.mul(b.HALF, m, *weights, b.square(b.sub(x, y)))
    chord = weighted(weights, [at(f, x), at(f, y)])
    return b.le(at(f, weighted(weights, [x, y])), chord if m is b.ZERO else b.sub(chord, gain))


def supports(m: Term, g: Term, x: Term, f: Term, y: Term) -> Term:
    step = b.sub(y, x)
    return b.le(b.add(at(f, x), b.inner(g, step), b.mul(b.HALF, m, b.square(step))), at(f, y))


def _flattened(m: Term, f: Term, x: Term) -> Term:
    return b.sub(at(f, x), b.mul(b.HALF, m, b.square(x)))


@fact("the chord inequality")
def by_chords(m: Term, f: Term) -> Term:
    domain = domain_of(f)
    x = fresh(domain.sort.inner, f, m)
    y = fresh(domain.sort.inner, f, m, x)
    t = fresh(REAL, f, m, x, y)
    chords = forall(t, b.interval(b.ZERO, b.ONE), chord_inequality(m, f, x, y, t))
    everywhere = forall(x, domain, forall(y, domain, chords))
    return given(b.make("convex_set", domain), everywhere, then=convex(m, f))


@fact("the second derivative")
def by_curvature(m: Term, f: Term) -> Term:
    domain, (second, valid) = domain_of(f), derivative(f, 2)
    bounded = every(domain, lambda x: b.both(at(valid, x), b.le(m, at(second, x))), f, m)
    return given(b.make("convex_set", domain), bounded, then=convex(m, f))


@fact()
def convex_domain(m: Term, f: Term) -> Term:
    return given(convex(m, f), then=b.make("convex_set", domain_of(f)))


@fact()
def smaller_modulus(m: Term, f: Term, smaller: Term) -> Term:
    return given(convex(m, f), b.le(smaller, m), then=convex(smaller, f))


@fact()
def convex_within(m: Term, f: Term, part: Term) -> Term:
    subset = every(part, lambda y: member(y, domain_of(f)), f)
    x, body = opened(f, part)
    return given(
        convex(m, f), b.make("convex_set", part), subset, then=convex(m, lam(x, part, body))
    )


@fact()
def convex_plus(m: Term, f: Term, n: Term, g: Term) -> Term:
    require(domain_of(f) is domain_of(g))
    total = lam(*over(domain_of(f), lambda x: b.add(at(f, x), at(g, x)), f, g))
    return given(convex(m, f), convex(n, g), then=convex(b.add(m, n), total))


@fact()
def convex_scaled(m: Term, f: Term, c: Term) -> Term:
    scaled = lam(*over(domain_of(f), lambda x: b.mul(c, at(f, x)), f, c))
    return given(convex(m, f), b.le(b.ZERO, c), then=convex(b.mul(c, m), scaled))


@fact("a sum of convex functions is convex")
def convex_summed(modulus: Term, f: Term) -> Term:
    """For f a sum over a fixed range, and a modulus for each index of it."""
    x, body = opened(f, modulus)
    indices = domain_of(modulus)
    require(body.op == "sum" and domain_of(body.args[0]) is indices)
    k = fresh(indices.sort.inner, f, modulus, x)
    each = convex(at(modulus, k), lam(x, domain_of(f), at(body.args[0], k)))
    premises = b.make("convex_set", domain_of(f)), forall(k, indices, each)
    return given(*premises, then=convex(b.make("sum", modulus), f))


@fact("a maximum of convex functions is convex")
def convex_maximum(m: Term, f: Term) -> Term:
    x, body = opened(f, m)
    require(body.op == "max")
    return given(*(convex(m, lam(x, domain_of(f), arg)) for arg in body.args), then=convex(m, f))


@fact()
def convex_after_affine(f: Term, inner: Term) -> Term:
    domain = domain_of(inner)
    affine = convex(b.ZERO, inner), convex(b.ZERO, negated(inner))
    lands = every(domain, lambda x: member(at(inner, x), domain_of(f)), f, inner)
    composed = lam(*over(domain, lambda x: at(f, at(inner, x)), f, inner))
    return given(convex(b.ZERO, f), *affine, lands, then=convex(b.ZERO, composed))


@fact("a monotone convex function of a convex one is convex")
def convex_after_monotone(f: Term, inner: Term, direction: Term) -> Term:
    """f is nondecreasing and `inner` convex if `direction` is 1, and the opposite if it is -1."""
    require(direction.op == "num" and direction.data in (1, -1) and f.sort.inner == REAL)
    domain, is_rising = domain_of(inner), direction.data == 1
    x = fresh(REAL, f)

    def ordered(y: Term) -> Term:
        return b.implies(b.le(x, y), b.le(*(at(f, x), at(f, y))[:: 1 if is_rising else -1]))

    premises = (
        convex(b.ZERO, f),
        convex(b.ZERO, inner if is_rising else negated(inner)),
        every(domain, lambda u: member(at(inner, u), domain_of(f)), f, inner),
        forall(x, domain_of(f), every(domain_of(f), ordered, f, x)),
    )
    composed = lam(*over(domain, lambda u: at(f, at(inner, u)), f, inner))
    return given(*premises, then=convex(b.ZERO, composed))


@fact("convexity")
def chord(m: Term, f: Term, *pairs: Term) -> Term:
    """`pairs` alternates weights and points."""
    weights, points = pairs[::2], pairs[1::2]
    above = weighted(weights, [_flattened(m, f, x) for x in points])
    bound = b.le(_flattened(m, f, weighted(weights, points)), above)
    return given(convex(m, f), is_mixture(domain_of(f), weights, points), then=bound)


@fact("Jensen's inequality")
def jensen(m: Term, f: Term, weight: Term, point: Term) -> Term:
    terms = over(
        domain_of(weight),
        lambda k: b.mul(at(weight, k), _flattened(m, f, at(point, k))),
        *(m, f, weight, point),
    )
    bound = b.le(_flattened(m, f, mean(weight, point)), bind("sum", *terms))
    return given(convex(m, f), is_average(domain_of(f), weight, point), then=bound)


def _is_subgradient(g: Term, x: Term, f: Term) -> Term:
    below = every(domain_of(f), lambda y: supports(b.ZERO, g, x, f, y), g, x, f)
    return b.both(member(x, domain_of(f)), below)


@fact()
def subgradient_means(g: Term, x: Term, f: Term) -> Term:
    return given(b.make("subgradient", g, x, f), then=_is_subgradient(g, x, f))


@fact("the definition of a subgradient")
def is_subgradient(g: Term, x: Term, f: Term) -> Term:
    return given(_is_subgradient(g, x, f), then=b.make("subgradient", g, x, f))


@fact()
def minimiser_subgradient(x: Term, f: Term) -> Term:
    return given(b.make("minimiser", x, f), then=b.make("subgradient", b.zero(x.sort), x, f))


@fact("strong convexity")
def above_tangent(m: Term, tangent: Term, y: Term) -> Term:
    """`tangent` says that g is a subgradient, or the gradient, of f at x."""
    require(tangent.op in ("subgradient", "gradient"))
    g, x, f = tangent.args
    return given(convex(m, f), tangent, member(y, domain_of(f)), then=supports(m, g, x, f, y))
