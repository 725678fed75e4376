"""Euclidean projection onto a closed convex set."""

from __future__ import annotations

from symverify.terms import build as b
from symverify.terms.binding import member
from symverify.terms.core import Term
from symverify.theory.domains import projectable
from symverify.theory.registry import fact, given


@fact("a projection lies in its set")
def projection_inside(y: Term, domain: Term) -> Term:
    return given(projectable(domain), then=member(b.make("project", y, domain), domain))


@fact("the projection inequality")
def projection_obtuse(y: Term, domain: Term, u: Term) -> Term:
    p = b.make("project", y, domain)
    angle = b.le(b.inner(b.sub(y, p), b.sub(u, p)), b.ZERO)
    return given(projectable(domain), member(u, domain), then=angle)
