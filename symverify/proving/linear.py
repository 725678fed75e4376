"""Proves a relation as a combination of facts, their products, and squares.

The negated goal joins the facts, and the search is for a sum that is both zero and positive. Each
stage adds facts or columns to those of the one before, so that the simplest proof is found first.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import combinations_with_replacement

from symverify.kernel import polynomial as P
from symverify.kernel import rules
from symverify.kernel.normal import dot
from symverify.kernel.polynomial import Poly
from symverify.kernel.rules import Theorem
from symverify.proving import (
    adding,
    classes,
    extremes,
    forms,
    lemmas,
    norms,
    samples,
    semidefinite,
    series,
    signs,
    squares,
    summation,
)
from symverify.proving.algebra import collect, is_structured, monomial, solve
from symverify.proving.certificate import Column, Problem, Undecided
from symverify.proving.context import FAILURES, Context, Effort, Stuck, attempt, subtracted
from symverify.proving.gather import Fact, Pool
from symverify.proving.samples import Style
from symverify.proving.simplify import simplify
from symverify.terms import build as b
from symverify.terms.core import Term, subterms
from symverify.theory import order

MAX_FACTORS = 16  # facts whose pairwise products are tried
PLAIN, SQUARES, PRODUCTS, SEMIDEFINITE = range(4)


def prove_inequality(
    context: Context, goal: Term, effort: Effort, about: Sequence[Term] = ()
) -> Theorem:
    """`goal` is an inequality, or "false"; then `about` are the relations to start from."""
    relations = about or (
        [goal]
        if goal is not b.FALSE
        else [f.statement for f in context.facts if f.statement.op in ("le", "lt")][-3:]
    )
    pool = Pool(context, [b.sub(*reversed(relation.args)) for relation in relations])
    tried = context.cache.setdefault(
        ("stages", goal, context.search.depth, context.search.may_unroll), set()
    )
    with context.search.within("pool"):
        for stage, level in enumerate(_stages(pool, effort)):
            try:
                if stage not in tried:
                    return _certify(pool, goal, level)
            except Undecided as undecided:
                context.cache.setdefault(("splits", goal), []).append(undecided.relation)
            except FAILURES:
                pass
            tried.add(stage)
    if effort < Effort.RICH or goal is b.FALSE or is_structured(goal):
        raise Stuck
    return _by_signs(pool, goal)


def _by_signs(pool: Pool, goal: Term) -> Theorem:
    """`signs` does not rewrite, so it is tried again with the facts in their simplified form."""
    context = pool.context
    poly, proof = simplify(context, b.sub(*reversed(goal.args)))
    inner = context.knowing(f.theorem for f in pool.facts if f.theorem is not f.source)
    found = signs.nonnegative(inner, poly, goal.op == "lt")
    return context.combine(goal, [(b.ONE, (found,)), *subtracted(proof)])


def _stages(pool: Pool, effort: Effort) -> Iterator[int]:
    """Grow the pool, and say after each growth which columns to try."""
    pool.add_stated(0.5)
    summation.add_written(pool, Effort.LINEAR)
    classes.add_facts(pool, False)
    extremes.add_facts(pool, Effort.SIGNS)
    forms.add_facts(pool, False)
    norms.add_tangents(pool, Effort.SIGNS)
    pool.add_signs()
    yield PLAIN
    if effort < Effort.RICH:
        return
    has_sums = bool(summation.sums_in(*pool.focus.terms))
    extremes.add_facts(pool, Effort.FULL)
    summation.add_monotone(pool)
    lemmas.add_facts(pool)
    norms.add_logarithms(pool)
    pool.add_solved()
    series.add_products(pool)
    if has_sums:
        summation.add_written(pool, effort)
        series.add_geometric(pool)
        series.add_integral_bounds(pool)
        adding.add_summed(pool, False)
    norms.add_norm_facts(pool, False)
    pool.add_stated(0.5)
    pool.add_signs()
    yield PRODUCTS
    pool.add_stated(0.0)
    classes.add_facts(pool, True)
    pool.add_conditional()
    forms.add_facts(pool, True)
    has_sums = bool(summation.sums_in(*pool.focus.terms))
    if has_sums:
        summation.add_written(pool, effort)
        series.add_cauchy_schwarz(pool)
        adding.add_summed(pool, True)
    norms.add_norm_facts(pool, False)
    norms.add_tangents(pool, Effort.LINEAR)
    pool.add_stated(0.5)
    pool.add_signs()
    yield PRODUCTS
    yield SEMIDEFINITE
    count = len(pool.facts)
    norms.add_norm_facts(pool, True)
    for _ in range(2 * has_sums):
        adding.add_summed(pool, True)
    pool.add_stated(0.0)
    pool.add_signs()
    if len(pool.facts) > count:
        yield PRODUCTS


def _certify(pool: Pool, goal: Term, level: int) -> Theorem:
    context, denial = pool.context, b.negation(goal)
    if goal is b.FALSE:
        negated = Column(P.ONE, "lt", tuple)
    else:
        poly, proof = simplify(context, b.sub(*reversed(goal.args)))
        for fact in pool.facts if any(atom.op == "add" for atom in poly.atoms()) else ():
            is_alike = fact.kind in ("lt", goal.op) and set(fact.poly.atoms()) == set(poly.atoms())
            if is_alike and (poly - fact.poly).is_zero():  # over a common denominator
                return context.combine(goal, [(b.ONE, (fact.theorem,)), *subtracted(proof)])
        negated = Column(-poly, denial.op, lambda: (_negated(denial, poly, proof),), 0.0)
    basics = [negated, *_columns(pool, negated.poly)]
    polys = [column.poly for column in basics]
    bounded = {
        a
        for c in basics[1:]
        if len(c.poly.terms) <= 2 and len(c.poly.atoms()) <= 3
        for a in c.poly.atoms()
    }
    styles = list(Style) if level == PRODUCTS and len(basics) < 40 else [Style.LINEAR]
    choices = [samples.parameters(polys, bounded, style) for style in styles]
    failure: Stuck = Stuck()
    for place, parameters in enumerate(choices):
        if parameters in choices[:place]:
            continue
        try:
            absurd = rules.combine(b.FALSE, _problem(pool, basics, parameters, level).refute())
            return context.settle(absurd if goal is b.FALSE else rules.contradiction(goal, absurd))
        except Stuck as stuck:
            failure = failure if isinstance(failure, Undecided) else stuck
    raise failure


def _negated(denial: Term, poly: Poly, proof: Theorem | None) -> Theorem:
    assumed = rules.assume(denial)
    if proof is None:
        return assumed
    return rules.combine(
        b.make(denial.op, b.ZERO, (-poly).term()), [(b.ONE, (assumed,)), (b.num(-1), (proof,))]
    )


def _theorem_of(fact: Fact) -> tuple[Theorem, ...]:
    return (fact.theorem,)


def _factors_of(one: Column, other: Column) -> tuple[Theorem, ...]:
    return *one.factors(), *other.factors()


def _columns(pool: Pool, goal: Poly) -> list[Column]:
    """A column for each fact. A vector equation gives its inner product with each vector."""
    columns = [Column(f.poly, f.kind, partial(_theorem_of, f)) for f in pool.facts if f.is_scalar]
    for fact in (f for f in pool.facts if f.is_scalar and f.kind == "eq"):
        for times in _quotients(goal, fact.poly):
            columns.append(Column(fact.poly * times, "eq", partial(_theorem_of, fact), 1.5, times))
    basis = _basis([goal, *(fact.poly for fact in pool.facts)])
    for fact in pool.facts:
        for vector in [*basis, *_pulled_back(basis, fact.poly)] if not fact.is_scalar else ():
            if vector.term().sort == fact.source.statement.args[0].sort:
                columns.append(
                    Column(dot(fact.poly, vector), "eq", partial(_theorem_of, fact), 1.0, vector)
                )
    return columns


def _pulled_back(basis: list[Poly], equation: Poly) -> list[Poly]:
    """A^T v for the matrices of an equation, so that A may be applied to both its sides."""
    matrices = dict.fromkeys(atom.args[0] for atom in equation.atoms() if atom.op == "image")
    images = (attempt(b.make, "image", b.adjoint(m), v.term()) for m in matrices for v in basis[:8])
    return [P.of_atom(image) for image in images if image is not None]


def _quotients(goal: Poly, equation: Poly) -> list[Poly]:
    """What an equation is multiplied by to reach the goal's products of inner products and sums."""
    found = {}
    for factors in goal.terms:
        own = {
            atom: k for atom, k in factors if k > 0 and (samples.is_heavy(atom) or atom.op == "sum")
        }
        for atom in (a for a in equation.atoms() if a in own and sum(own.values()) > 1):
            for lower in range(own[atom]):
                times = P.from_powers(own | {atom: lower})
                found[times.term()] = times
    return [times for times in found.values() if times.value is None][:12]


def _basis(polys: Iterable[Poly]) -> list[Poly]:
    atoms = [atom for poly in polys for atom in poly.atoms()]
    vectors = [
        v
        for atom in atoms
        for v in (atom.args if atom.op == "inner" else (atom,))
        if not v.sort.is_scalar
    ]
    vectors += [
        t.args[1]
        for v in vectors
        if v.op == "image"
        for t in subterms(v)
        if t.op == "image" and not t.loose
    ]
    return [P.of_atom(vector) for vector in dict.fromkeys(vectors)]


def _problem(pool: Pool, basics: list[Column], parameters: set[Term], level: int) -> Problem:
    context = pool.context
    problem = Problem(context, basics, parameters)

    def is_state(atom: Term) -> bool:
        return atom not in parameters

    goal, stated = -basics[0].poly, list(problem.columns[:-1])
    vectors = norms.written_vectors(pool)
    scalars = [
        simplify(context, t.args[0]).poly
        for t in pool.parts("pow", "abs")
        if t.op == "abs" or (t.args[1] is b.TWO and t.args[0].op != "norm")
    ]
    scalars = [s for s in scalars if any(map(is_state, s.atoms()))]
    basis = _basis(column.poly for column in stated)
    vector_form, _ = squares.forms(goal, is_state)
    scalar_form = squares.with_norms(goal, is_state)
    roots = [
        *vectors,
        *basis,
        *scalars,
        *(
            _direction(row, is_state)
            for form in (vector_form, scalar_form)
            for row in squares.decomposition(form)
        ),
    ]
    if level >= SQUARES:
        problem.add(list(_products(stated, is_state)))
        singles = [
            P.of_atom(a)
            for a in dict.fromkeys(a for c in stated for a in c.poly.atoms())
            if is_state(a) and a.op != "inner"
        ]
        roots += squares.sums_and_differences(_unique([*vectors, *basis])[:10])
        roots += squares.sums_and_differences(_unique([*scalars, *singles])[:7])
        for column in stated[:12]:
            for form in (
                squares.forms(column.poly, is_state)[0],
                squares.with_norms(column.poly, is_state),
            ):
                roots += [*squares.rows(form), *squares.pair_completions(form)][
                    : 40 if column is basics[0] else 4
                ]
    problem.add([_square(context, root) for root in _unique(roots)])
    rows = dict.fromkeys(row for column in problem.columns for row in problem.rows[column])
    for row in rows:
        is_wanted = row and (len(row) > 1 or row[0][1] > 1) and len(rows) < 150
        if is_wanted and (found := attempt(signs.nonnegative, context, monomial(row))) is not None:
            found = attempt(signs.nonnegative, context, monomial(row), True) or found
            problem.add([Column(monomial(row), found.statement.op, partial(tuple, [found]), 0.1)])
    if level == SEMIDEFINITE:
        with context.search.budget(1500):
            suggested = semidefinite.suggest(problem)
        problem.add([_square(context, root) for root in _unique(suggested)])
    return problem


def _direction(root: Poly, is_state: Callable[[Term], bool]) -> Poly:
    """A root without its factors in the parameters alone, which might vanish."""
    return P.product(p**k for p, k in root.factor()[1] if any(map(is_state, p.atoms())))


def _unique(roots: Iterable[Poly]) -> list[Poly]:
    found = {}
    for root in roots:
        if root and root.value is None and len(root.terms) <= 40:
            primitive = root.primitive()[1]
            found[primitive.term()] = primitive
    return list(found.values())


def _square(context: Context, root: Poly) -> Column:
    term = root.term()
    if term not in context.search.squares:
        context.search.squares[term] = dot(root, root)

    def theorem() -> tuple[Theorem, ...]:
        return (context.use(order.square_nonnegative, term),)

    return Column(context.search.squares[term], "le", theorem, 0.2, is_square=True)


def _products(columns: list[Column], is_state: Callable[[Term], bool]) -> Iterator[Column]:
    """Products of the short facts that are linear in norms and scalars."""

    def is_factor(column: Column) -> bool:
        rows = collect(column.poly, is_state)
        is_linear = all(
            sum(k for _, k in row) <= 1 and all(a.op != "inner" for a, _ in row) for row in rows
        )
        return is_linear and len(rows) <= 5 and column.poly.value is None and column.times is P.ONE

    quadratic = {
        a
        for c in columns
        for row in collect(c.poly, is_state)
        for a, _ in row
        if len(row) > 1 or row[0][1] > 1 or P.known_power(a)
    }
    factors = [c for c in columns if is_factor(c) and not quadratic.isdisjoint(c.poly.atoms())]
    linked = quadratic | {
        atom for column in factors for atom in column.poly.atoms() if is_state(atom)
    }
    factors += [
        c
        for c in columns
        if is_factor(c)
        and c not in factors
        and all(a in linked or not is_state(a) for a in c.poly.atoms())
    ]
    for one, other in combinations_with_replacement(factors[:MAX_FACTORS], 2):
        kinds = {one.kind, other.kind}
        kind = "eq" if "eq" in kinds else "le" if "le" in kinds else "lt"
        yield Column(one.poly * other.poly, kind, partial(_factors_of, one, other), 2.0)
    for column in columns:
        for atom in (
            sorted(linked, key=lambda a: a.key)[:8]
            if column.kind == "eq" and column.times is P.ONE
            else ()
        ):
            yield Column(column.poly * P.of_atom(atom), "eq", column.factors, 2.0, P.of_atom(atom))


def prove_equation(context: Context, goal: Term) -> Theorem:
    """An equation that is a combination of known equations."""
    difference = b.sub(*reversed(goal.args))
    pool = Pool(context, [difference])
    pool.add_stated(0.5)
    poly, proof = simplify(context, difference)
    is_scalar = difference.sort.is_scalar
    facts = [fact for fact in pool.facts if fact.kind == "eq" and fact.is_scalar == is_scalar]
    polys = [poly, *(fact.poly for fact in facts)]
    parameters = samples.parameters(polys, (), Style.LINEAR)
    rows = [
        collect(p, lambda atom: atom not in parameters if is_scalar else not atom.sort.is_scalar)
        for p in polys
    ]
    found = solve(rows[1:], rows[0])
    summands = [(m.term(), (fact.theorem,)) for m, fact in zip(found, facts, strict=True) if m]
    return context.combine(goal, [*summands, *subtracted(proof)])
