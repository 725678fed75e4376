"""Convex, closed and nonempty sets."""

from __future__ import annotations

from symverify.terms import build as b
from symverify.terms.binding import at, bind, member
from symverify.terms.core import INTEGER, Term
from symverify.theory.registry import domain_of, every, fact, given, over, require


def weighted(weights: tuple[Term, ...], values: list[Term] | tuple[Term, ...]) -> Term:
    return b.add(*(b.mul(w, value) for w, value in zip(weights, values, strict=True)))


def is_mixture(domain: Term, weights: tuple[Term, ...], points: tuple[Term, ...]) -> Term:
    return b.both(
        b.eq(b.add(*weights), b.ONE),
        *(b.le(b.ZERO, weight) for weight in weights),
        *(member(point, domain) for point in points),
    )


def is_average(domain: Term, weight: Term, point: Term) -> Term:
    """As `is_mixture`, for weights and points that are functions of an index."""
    indices = domain_of(weight)
    require(indices is domain_of(point))
    return b.both(
        b.eq(b.make("sum", weight), b.ONE),
        every(indices, lambda k: b.le(b.ZERO, at(weight, k)), weight),
        every(indices, lambda k: member(at(point, k), domain), point, domain),
    )


def mean(weight: Term, point: Term) -> Term:
    terms = over(domain_of(weight), lambda k: b.mul(at(weight, k), at(point, k)), weight, point)
    return bind("sum", *terms)


@fact()
def plainly_convex(domain: Term) -> Term:
    require(domain.op in ("space", "interval") and domain.sort.inner != INTEGER)
    return b.make("convex_set", domain)


@fact()
def plainly_closed(domain: Term) -> Term:
    require(domain.op in ("space", "interval"))
    for end, closed in zip(domain.args, domain.data or (), strict=True):
        require(closed or end is b.UNBOUNDED)
    return b.make("closed_set", domain)


@fact()
def plainly_nonempty(domain: Term) -> Term:
    require(domain.op in ("space", "var"))
    return b.make("nonempty", domain)


@fact()
def inhabited(domain: Term, point: Term) -> Term:
    return given(member(point, domain), then=b.make("nonempty", domain))


@fact("convexity of the set")
def mixture_inside(domain: Term, *pairs: Term) -> Term:
    """`pairs` alternates weights and points."""
    weights, points = pairs[::2], pairs[1::2]
    inside = member(weighted(weights, points), domain)
    return given(b.make("convex_set", domain), is_mixture(domain, weights, points), then=inside)


@fact("convexity of the set")
def average_inside(domain: Term, weight: Term, point: Term) -> Term:
    inside = member(mean(weight, point), domain)
    return given(b.make("convex_set", domain), is_average(domain, weight, point), then=inside)
