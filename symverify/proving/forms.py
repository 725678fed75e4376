"""Instances of what holds of matrices at every vector: equations and the Loewner order."""

from __future__ import annotations

from itertools import combinations

from symverify.kernel.normal import normal, peeled
from symverify.proving import norms, properties
from symverify.proving.algebra import gap, operators
from symverify.proving.context import attempt
from symverify.proving.gather import RELATIONS, Pool
from symverify.proving.instances import instance, quantified
from symverify.terms import build as b
from symverify.terms.binding import lam, opened
from symverify.terms.core import Term, subterms

MAX_POINTS = 14


def add_facts(pool: Pool, wide: bool) -> None:
    """With `wide`, also at sums and differences, and at images under the gap of each order."""
    stated = [
        fact
        for fact in quantified(pool.context, *RELATIONS)
        if fact.statement.args[0].args[0].op == "space"
        and "image" in operators(fact.statement)
        and fact.statement.args[0].sort.inner.kind == "vector"
        and fact.statement.free & pool.focus.free
    ]
    if not stated:
        return
    points = [vector.term() for vector in norms.written_vectors(pool, ("norm", "inner"))]
    points += [t.args[1] for t in pool.parts("image")]
    atoms = [
        t
        for goal in pool.goals
        for t in subterms(goal.term())
        if t.sort.kind == "vector" and not t.loose
    ]
    simple = list(dict.fromkeys(peeled(t)[1] for t in atoms if len(normal(t).terms) == 1))
    points = pool.distinct([*simple, *points, *(t for t in atoms if t.op == "image")])[:MAX_POINTS]
    if wide:
        plain = [x for x in points if "image" not in operators(x)][:3]
        pairs = [pair for pair in combinations(plain, 2) if pair[0].sort == pair[1].sort]
        points += [join(*pair) for pair in pairs for join in (b.sub, b.add)]
        points += filter(None, (attempt(_gap_image, f.statement, x) for f in stated for x in plain))
    for fact in stated:
        for point in points:
            if point.sort == fact.statement.args[0].sort.inner and normal(point):
                pool.add(instance(pool.context, fact, point), attend=False)


def _gap_image(order: Term, point: Term) -> Term | None:
    """2 (B - A) x, for A below B."""
    v, body = opened(order.args[0])
    if body.op != "le":
        return None
    return properties.slope_at(lam(v, order.args[0].args[0], gap(body).term()), point)
