"""Membership of a set that is known only by its properties."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations, permutations

from symverify.kernel import polynomial as P
from symverify.kernel import rules
from symverify.kernel.normal import normal
from symverify.kernel.polynomial import Poly
from symverify.kernel.rules import Theorem
from symverify.proving.algebra import canonical, combination, is_mean, linear_in
from symverify.proving.context import Context, Effort, first
from symverify.proving.instances import about, instance, quantified
from symverify.proving.simplify import simplest, simplify
from symverify.terms import build as b
from symverify.terms.binding import at, fresh, lam
from symverify.terms.core import Term
from symverify.theory import projection, sets
from symverify.theory.registry import Axiom


def prove_member(context: Context, goal: Term, effort: Effort) -> Theorem:
    point, domain = goal.args
    return first(_methods(context, goal, canonical(point), domain, effort))


def _methods(
    context: Context, goal: Term, point: Term, domain: Term, effort: Effort
) -> Iterator[Callable[[], Theorem]]:
    def by_instance(fact: Theorem) -> Theorem:
        return context.convert(next(iter(instance(context, fact, point)), fact), goal)

    def by_theory(fact: Axiom, *terms: Term) -> Theorem:
        return context.convert(context.use(fact, domain, *terms, effort=effort), goal)

    known = [fact for fact in about(context, point, "in") if fact.statement.args[1] is domain]
    for fact in known:
        if canonical(fact.statement.args[0]) is point:
            yield partial(context.convert, fact, goal)
    if point.op == "project" and point.args[1] is domain:
        yield lambda: context.convert(context.use(projection.projection_inside, *point.args), goal)
    for fact in quantified(context, "in"):
        body = fact.statement.args[0].args[1]
        if body.op == "in" and body.args[0].op == "bound" and body.args[1] is domain:
            yield partial(by_instance, fact)
    if effort == Effort.SIGNS:
        return
    for weight, points in averages(point):
        yield partial(by_theory, sets.average_inside, weight, points)
    atoms = [
        atom for atom in normal(point).atoms() if atom.sort == point.sort and atom is not point
    ]
    others = [canonical(fact.statement.args[0]) for fact in known]
    for pairs in mixtures(point, list(dict.fromkeys([*atoms, *others]))[:6]):
        yield partial(by_theory, sets.mixture_inside, *pairs)
    proof = simplify(context, goal.args[0]).proof
    if proof is not None:
        yield lambda: _rewritten(context, goal, proof, effort)
    for fact in known:
        if simplest(context, fact.statement.args[0]) is point and (
            own := simplify(context, fact.statement).proof
        ):
            yield partial(context.convert, fact, goal, own)


def _rewritten(context: Context, goal: Term, equation: Theorem, effort: Effort) -> Theorem:
    change = rules.substitute(goal, [equation])
    return rules.transport(context.prove(change.statement.args[1], effort), rules.flip(change))


def mixtures(point: Term, others: list[Term]) -> Iterator[list[Term]]:
    """Ways to write a point as an affine combination of others: weights and points in turn."""
    target = normal(point)
    others = [x for x in others if x is not point]
    if all(len(normal(x).terms) == 1 and normal(x).value is None for x in (point, *others)):
        return
    groups = [
        *combinations(others, 2),
        *combinations(others, 3),
        *[tuple(others)] * (len(others) > 3),
    ]
    for group in groups:
        weights = combination(target, [normal(x) for x in group], affine=True)
        if weights is not None and all(weights) and all((w.value or 0) >= 0 for w in weights):
            yield [term for w, x in zip(weights, group, strict=True) for term in (w.term(), x)]


def between(context: Context, point: Term, others: list[Term]) -> Iterator[list[Term]]:
    """As `mixtures`, for a number that is known to lie between two others."""
    for low, high in permutations(others if point.sort.is_scalar else (), 2):
        if point not in (low, high) and all(
            map(context.holds, (b.le(low, point), b.le(point, high), b.lt(low, high)))
        ):
            weight = b.div(b.sub(high, point), b.sub(high, low))
            yield [weight, low, b.sub(b.ONE, weight), high]


def summand(poly: Poly, domain: Term, index: Term, slack: int = 0) -> tuple[Poly, Poly]:
    """`body, rest` with `poly = sum(body for index in domain) + rest`, up to `slack` end terms."""

    def is_ours(atom: Term) -> bool:
        if domain.op != "range" or is_mean(atom):
            return atom.op == "sum" and atom.args[0].args[0] is domain
        ends = zip(atom.args[0].args[0].args, domain.args, strict=True) if atom.op == "sum" else ()
        gaps = [normal(b.sub(mine, theirs)).value for mine, theirs in ends]
        return bool(gaps) and all(gap is not None and abs(gap) <= slack for gap in gaps)

    body, rest = [], []
    for factors, c in poly.terms.items():
        holders = [
            (a, k)
            for a, k in factors
            if k == 1 and (is_ours(a) or (a.op == "inner" and any(map(is_ours, a.args))))
        ]
        if not holders:
            rest.append(Poly({factors: c}))
            continue
        atom = max(holders, key=lambda holder: (len(holder[0].free), holder[0].key))[0]
        if atom.op == "inner":
            ours, other = sorted(atom.args, key=lambda arg: not is_ours(arg))
            inside = b.inner(at(ours.args[0], index), other)
        else:
            inside = at(atom.args[0], index)
        body.append(Poly({tuple(f for f in factors if f[0] is not atom): c}) * normal(inside))
    return P.total(body), P.total(rest)


def averages(point: Term) -> Iterator[tuple[Term, Term]]:
    """Ways to write a point as a weighted sum: the weights and the points, as lambdas."""
    poly = normal(point)
    totals = [
        atom
        for atom in poly.atoms()
        if atom.op == "sum" and atom.sort.is_scalar == point.sort.is_scalar
    ]
    for domain in dict.fromkeys(total.args[0].args[0] for total in totals):
        index = fresh(domain.sort.inner, point)
        body, rest = summand(poly, domain, index)
        if domain.op != "range":
            yield lam(index, domain, b.ONE), lam(index, domain, (body + rest).term(point.sort))
            continue
        entries = [
            a
            for a in body.atoms()
            if index in a.free and a.op in ("app", "project") and point.sort.accepts(a.sort)
        ]
        for entry in entries if not rest else ():
            parts = linear_in(body, entry)
            if parts is not None and not parts[1]:
                yield lam(index, domain, parts[0].term()), lam(index, domain, entry)


def find_point(context: Context, domain: Term) -> Theorem:
    """That a set is not empty."""
    ends = [end for end in domain.args if end.sort.is_value]
    points = ends if domain.op in ("range", "finite") else []
    if domain.op == "interval":
        points = (
            [b.mul(b.HALF, b.add(*ends))]
            if len(ends) == 2
            else [b.add(ends[0], b.num(s)) for s in (1, -1)]
        )
    if domain.op == "setof":
        points = [b.zero(domain.sort.inner)]
    methods = [lambda: context.use(sets.plainly_nonempty, domain)]
    return first([*methods, *(lambda x=x: context.use(sets.inhabited, domain, x) for x in points)])
