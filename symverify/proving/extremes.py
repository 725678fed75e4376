"""Infima, and minima over a range. Suprema and maxima are their negatives."""

from __future__ import annotations

from collections.abc import Iterator

from symverify.kernel import polynomial as P
from symverify.kernel import rules
from symverify.kernel.normal import normal
from symverify.kernel.polynomial import Poly
from symverify.kernel.rules import Theorem
from symverify.proving import classes, properties, signs
from symverify.proving.algebra import canonical, collect, gap, linear_in, powers
from symverify.proving.context import Context, Effort, Stuck, attempt, first, subtracted
from symverify.proving.gather import Pool
from symverify.proving.instances import instance
from symverify.proving.simplify import simplify
from symverify.terms import build as b
from symverify.terms.binding import at, lam, opened, replace
from symverify.terms.core import INTEGER, REAL, Term, subterms
from symverify.theory import calculus, extrema


def from_bound(context: Context, goal: Term, effort: Effort) -> Theorem:
    """A goal that bounds an infimum from below holds if it does at every point."""
    difference = b.sub(*reversed(goal.args))
    poly, proof = simplify(context, difference)

    def bounded(atom: Term, slope: Poly, rest: Poly) -> Theorem:
        positive = signs.nonnegative(context, slope, True)
        fact = extrema.least_value if goal.op == "lt" else extrema.greatest_lower_bound
        found = context.use(fact, atom.args[0], (-rest / slope).term(), effort=effort)
        found = rules.part(found, 1) if found.statement.op == "and" else found
        return context.combine(goal, [(b.ONE, (positive, found)), *subtracted(proof)])

    infima = _infima(poly)
    return first(lambda atom=atom, parts=parts: bounded(atom, *parts) for atom, parts in infima)


def by_attainment(context: Context, goal: Term) -> Theorem:
    """A goal in which a minimum over a range stands inside a function holds at each candidate."""
    tidy, least = canonical(goal), b.var("#least", REAL)
    for atom in subterms(tidy):
        is_minimum = atom.op == "inf" and not atom.loose and atom.args[0].args[0].op == "range"
        if is_minimum and linear_in(gap(tidy), atom) is None:
            claim = lam(least, b.space(REAL), replace(tidy, {atom: least}))
            found = context.use(extrema.holds_at_minimum, atom.args[0], claim, effort=Effort.RICH)
            return context.convert(found, goal)
    raise Stuck


def _infima(poly: Poly) -> list[tuple[Term, tuple[Poly, Poly]]]:
    """Each infimum in which the polynomial is linear, with its coefficient and the rest."""
    return [(a, parts) for a in poly.atoms() if a.op == "inf" and (parts := linear_in(poly, a))]


def notable_points(f: Term) -> list[Term]:
    """Where the derivative plainly vanishes, and the ends of the domain."""
    x, _ = opened(f)
    slope = attempt(properties.slope_at, f, x) if x.sort != INTEGER else None
    found = []
    for piece, exponent in normal(slope).factor()[1] if slope is not None else ():
        unknowns = [atom for atom in piece.atoms() if x in atom.free]
        parts = linear_in(piece, unknowns[0]) if len(unknowns) == 1 and exponent > 0 else None
        if unknowns == [x] and exponent > 0 and max(own := powers(piece, x)) == 2:
            middle = -own.get(1, P.ZERO) / (own[2] * 2)
            reach = b.power((middle * middle - own.get(0, P.ZERO) / own[2]).term(), b.HALF)
            found += [b.add(middle.term(), reach), b.sub(middle.term(), reach)]
        if parts is not None:
            value = (-parts[1] / parts[0]).term(unknowns[0].sort)
            inverse = {"exp": "log", "log": "exp"}.get(unknowns[0].op)
            if unknowns[0] is x or (inverse and unknowns[0].args[0] is x):
                found.append(b.make(inverse, value) if inverse else value)
    return found + [end for end in f.args[0].args if end.sort.is_value]


def prove_bounded(context: Context, goal: Term, effort: Effort) -> Theorem:
    """`has_inf(f)` or `has_min(f)`."""
    f = goal.args[0]
    if canonical(f) is not f:
        return context.convert(context.prove(canonical(goal), effort), goal)
    if (finite := attempt(context.use, extrema.finite_minimum, f)) is not None:
        return rules.part(finite, goal.op == "has_min")
    if effort < Effort.RICH:
        raise Stuck
    if goal.op == "has_min":
        found = first(
            lambda x=x: context.use(extrema.is_minimiser, x, f, effort=effort)
            for x in notable_points(f)
        )
        return next(
            fact for fact in context.search.unpack(context, found) if fact.statement is goal
        )
    with context.search.budget(30_000):
        bounds = _lower_bounds(context, f)
        found = first(
            lambda c=c: context.use(extrema.greatest_lower_bound, f, c, effort=effort)
            for c in bounds
        )
    return rules.part(found, 0)


def _lower_bounds(context: Context, f: Term) -> Iterator[Term]:
    """Guesses: a bound from a fact or from the claim, the values at notable points, and 0."""
    x, inner = context.under(f.args[0])
    pool = Pool(inner, [at(f, x)])
    pool.add_stated(0.0)
    moving = [m for m in pool.goals[0].terms if any(x in atom.free for atom, _ in m)]
    for fact in pool.facts if moving else ():
        for factors in fact.poly.terms:
            if (factors and moving[0][-1] in factors and len(moving[0]) == 1) or factors == moving[
                0
            ]:
                own = collect(fact.poly, lambda atom: x in atom.free).get(moving[0])
                rest = (
                    (pool.goals[0] - fact.poly * pool.goals[0].terms[moving[0]] / own).cancelled()
                    if own
                    else P.of_atom(x)
                )
                if x not in rest.term().free:
                    yield rest.term()
                break
    claim = context.search.claim
    for atom, (slope, others) in _infima(gap(claim)) if claim.op in ("le", "lt", "eq") else ():
        yield from [(-others / slope).term()] * (
            atom.args[0] is f and len(_infima(gap(claim))) == 1
        )
    yield from (canonical(at(f, point)) for point in notable_points(f))
    yield b.ZERO


def add_facts(pool: Pool, effort: Effort) -> None:
    """Each infimum is at most the function's value at the points in focus."""
    context = pool.context
    for infimum in [atom for atom in pool.atoms if atom.op == "inf"]:
        f = infimum.args[0]
        below = attempt(context.use, extrema.lower_bound, f, effort=effort)
        if below is None:
            continue
        pool.everywhere += [below] * (below not in pool.everywhere)
        is_finite = f.args[0].op in ("range", "finite")
        points = [*pool.focus.points(f), *notable_points(f)]
        points += classes.members_of(pool, f.args[0]) if not is_finite else []
        for point in pool.distinct(points):
            pool.add(instance(context, below, point))
        for end in f.args[0].args if f.args[0].op == "interval" else ():
            pool.add([attempt(context.use, calculus.infimum_at_limit, f, end)])
