"""Cauchy-Schwarz and the triangle inequality, and tangent bounds for log and exp."""

from __future__ import annotations

from itertools import combinations, permutations

from symverify.kernel import polynomial as P
from symverify.kernel.normal import dot, normal, vector_parts
from symverify.kernel.polynomial import Poly
from symverify.kernel.rules import Theorem
from symverify.proving.algebra import combination, exponent_of, operators
from symverify.proving.context import Effort, attempt
from symverify.proving.gather import Pool
from symverify.proving.simplify import simplify
from symverify.terms import build as b
from symverify.terms.core import Term
from symverify.theory import logarithm, powers, vectors
from symverify.theory.registry import Axiom

MAX_NORMS = 8


def written_vectors(pool: Pool, ops: tuple[str, ...] = ("norm", "inner")) -> list[Poly]:
    """The vectors inside the norms and inner products as they were written, up to scale."""
    found: dict[Term, Poly] = {}
    for part in pool.parts(*ops):
        for arg in part.args:
            if not arg.sort.is_scalar and (poly := simplify(pool.context, arg).poly):
                direction = next(p for p, _ in poly.factor()[1] if None not in vector_parts(p))
                found.setdefault(direction.term(), direction)
    return list(found.values())


def _present(pool: Pool) -> list[Term]:
    atoms = [*pool.atoms, *(atom for fact in pool.facts for atom in fact.poly.atoms())]
    return list(dict.fromkeys(atoms))


def add_norm_facts(pool: Pool, introduce: bool) -> None:
    """With `introduce`, also for vectors whose norm is not taken anywhere."""
    context, atoms = pool.context, _present(pool)
    found = [normal(atom.args[0]) for atom in atoms if atom.op == "norm"]
    if introduce:
        found += [v for v in written_vectors(pool) if all(v.term() is not u.term() for u in found)]
    products = {atom for atom in atoms if atom.op == "inner"}
    for u, v in combinations(found[:MAX_NORMS], 2):
        own = attempt(dot, u, v)
        is_mixed = own and any(
            a.args[0] is not a.args[1] or a.args[0].op == "image"
            for a in own.atoms()
            if a in products
        )
        if is_mixed:
            for sign in (1, -1):
                pool.add(
                    [context.use(vectors.cauchy_schwarz, u.term(), (v * sign).term())], attend=False
                )
    if any(
        sum(abs(k) for a, k in m if a.op == "inner") > 1 for goal in pool.goals for m in goal.terms
    ):
        balanced = [
            a
            for goal in pool.goals
            for a in goal.atoms()
            if a.op == "inner" and "image" in operators(a)
        ]
        for pair in [t for t in (*pool.parts("inner"), *balanced) if not t.args[0].sort.is_scalar][
            :9
        ]:
            pool.add([context.use(vectors.cauchy_schwarz_squared, *pair.args)], attend=False)
    scalars = [normal(atom.args[0]) for atom in atoms if atom.op == "abs"]
    for family in (found[:MAX_NORMS], scalars[:5]):
        for target in family:
            others = [v for v in family if v is not target and v.term().sort.kind != "statement"]
            _triangles(pool, target, others)


def _triangles(pool: Pool, target: Poly, others: list[Poly]) -> None:
    for size in (2, 3, 4):
        for group in combinations(others, size) if size < 4 or len(others) == 4 else ():
            weights = attempt(combination, target, group)
            if weights is not None and all(weights):
                parts = [(w * v).term() for w, v in zip(weights, group, strict=True)]
                pool.add([attempt(pool.context.use, vectors.triangle, *parts)], attend=False)


def add_logarithms(pool: Pool) -> None:
    """For a goal about logarithms, those of both sides of each bound by an exponential."""
    for fact in list(pool.facts) if any(atom.op == "log" for atom in pool.atoms) else ():
        relation = fact.source.statement
        if fact.kind != "eq" and any(
            "exp" in (x.op, *(a.op for a in x.args if x.op == "mul")) for x in relation.args
        ):
            found = attempt(pool.context.use, logarithm.log_increasing, relation, by=[fact.source])
            pool.add([found], attend=False)


def add_tangents(pool: Pool, effort: Effort) -> None:
    """First-order bounds and monotonicity, between the logarithms, exponentials and powers."""
    context, atoms = pool.context, _present(pool)
    arguments = [atom.args[0] for atom in atoms if atom.op == "log"][:5]
    written = [t.args[0] for t in pool.parts("log")]
    written += [
        t.args[0] for t in pool.parts("pow") if t.args[1].free and t.args[0].free and arguments
    ]
    for x in [x for x in dict.fromkeys(written) if x.free and effort][:3]:
        for pair in permutations((x, b.ONE)):
            strict = attempt(context.use, logarithm.log_below_tangent, *pair, effort=Effort.SIGNS)
            pool.add([strict or attempt(context.use, logarithm.log_tangent, *pair)], attend=False)
    for x, y in permutations([*arguments, b.ONE], 2) if arguments else ():
        if x.free or y.free:
            pool.add(
                [
                    attempt(context.use, logarithm.log_tangent, x, y),
                    _monotone(pool, logarithm.log_increasing, x, y, effort),
                ],
                attend=False,
            )
    for x, y in combinations([x for x in arguments if x.free][:3], 2):
        products = permutations([b.mul(x, y), b.ONE])
        pool.add(
            [attempt(context.use, logarithm.log_tangent, *pair) for pair in products if effort],
            attend=False,
        )
    monomials = [m for p in (*pool.goals, *map(P.of_atom, pool.atoms)) for m in p.terms]
    monomials += [m for p in (fact.poly for fact in pool.facts) for m in p.terms]
    exponents = [exponent_of(m).term() for m in monomials]
    exponents = [x for x in dict.fromkeys(exponents) if x.free][:4]
    for x in exponents:
        pool.add([context.use(logarithm.exp_tangent, y) for y in (x, b.neg(x))], attend=False)
    for x, y in permutations(exponents, 2):
        if effort:  # the tangent at y, which is the one at 0 scaled by exp(y)
            factors = (
                context.use(logarithm.exp_positive, y),
                context.use(logarithm.exp_tangent, b.sub(x, y)),
            )
            tangent = b.le(b.mul(logarithm.exp(y), b.add(b.ONE, b.sub(x, y))), logarithm.exp(x))
            pool.add([attempt(context.combine, tangent, [(b.ONE, factors)])], attend=False)
        pool.add([_monotone(pool, logarithm.exp_increasing, x, y, effort)], attend=False)
    for u, v in permutations([atom for atom in atoms if atom.op == "pow" and atom.free][:5], 2):
        if u.args[1] is v.args[1]:
            pool.add(
                [
                    attempt(
                        context.use,
                        powers.larger_base,
                        u.args[0],
                        v.args[0],
                        u.args[1],
                        effort=effort,
                    )
                ],
                attend=False,
            )
        elif u.args[0] is v.args[0]:
            laws = powers.larger_exponent, powers.smaller_exponent
            pool.add(
                [attempt(context.use, law, u.args[0], u.args[1], v.args[1]) for law in laws],
                attend=False,
            )


def _monotone(pool: Pool, law: Axiom, x: Term, y: Term, effort: Effort) -> Theorem | None:
    found = (attempt(pool.context.use, law, b.make(op, x, y), effort=effort) for op in ("lt", "le"))
    return next(filter(None, found), None)
