"""Facts about sums: termwise bounds, added up with the weights that the goal calls for."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations_with_replacement, permutations

from flint import fmpq

from symverify.kernel import polynomial as P
from symverify.kernel import rules
from symverify.kernel.meaning import defined
from symverify.kernel.normal import dot, normal
from symverify.kernel.polynomial import Poly
from symverify.kernel.rules import Theorem
from symverify.proving import classes, equations, norms, signs
from symverify.proving.algebra import (
    canonical,
    collect,
    factored,
    gap,
    integrand,
    is_mean,
    linear_in,
    monomial,
    operators,
    parts_of,
    powers,
)
from symverify.proving.context import Context, Effort, Stuck, attempt, first
from symverify.proving.gather import Fact, Pool
from symverify.proving.instances import instance, instances, patterns, quantified
from symverify.proving.members import summand
from symverify.proving.ranges import MAX_PEELED
from symverify.proving.simplify import as_signed, simplify
from symverify.terms import build as b
from symverify.terms.binding import at, bind, fresh, lam, member, opened
from symverify.terms.core import INTEGER, OUTCOME, REAL, Term, memoised, subterms
from symverify.theory import order, probability, sums, vectors

MAX_SUMMED = 24  # facts added up over one range in one round


def sums_in(*terms: Term) -> list[Term]:
    return [t for t in subterms(*terms) if t.op == "sum" and not t.loose]


def _domain(total: Term) -> Term:
    return canonical(total.args[0].args[0])


def summed(context: Context, domain: Term, index: Term, fact: Theorem) -> Theorem:
    """From `0 <= p` or `0 < p` at a generic index, the same for the sum of p."""
    total = bind("sum", index, domain, fact.statement.args[1])
    if fact.statement.op == "eq":
        return rules.substitute(total, [rules.extend(index, domain, rules.flip(fact))])
    everywhere = rules.generalise(index, domain, fact)
    if fact.statement.op == "lt" and (
        found := attempt(context.use, sums.termwise_strict, total, by=[everywhere])
    ):
        return found
    weak = (
        fact
        if fact.statement.op == "le"
        else context.under(domain, True)[1].restate(b.le(*fact.statement.args), fact)
    )
    return context.use(sums.termwise, total, by=[rules.generalise(index, domain, weak)])


def add_written(pool: Pool, effort: Effort) -> None:
    """Signs of the sums as they were written, whose form the normal form does not keep."""
    context = pool.context
    for total in [
        t for t in pool.parts("sum") if len(normal(t).terms) > 1 or t.args[0].args[1].op != "app"
    ][:8]:
        if not total.sort.is_scalar:
            continue
        index, inner = context.under(total.args[0].args[0])
        if (sign := attempt(_plain_sign, inner, at(total.args[0], index))) is not None:
            everywhere = rules.generalise(index, total.args[0].args[0], sign)
            pool.add([context.use(sums.termwise, total, by=[everywhere])], attend=False)
    for total in pool.parts("sum") if effort >= Effort.RICH else ():
        pool.add([attempt(_mean_outside, context, total)], attend=False)
    for total in (
        [t for t in pool.parts("sum") if t.sort.is_scalar][:6] if effort >= Effort.RICH else ()
    ):
        for point in pool.goal_focus.matches(total.args[0])[:3]:
            pool.add([attempt(context.use, sums.single_term, total, point, effort=Effort.SIGNS)])


def _mean_outside(context: Context, total: Term) -> Theorem:
    """A sum of expectations of sums, as one expectation: `simplify` keeps the two forms apart."""
    index, body = opened(total.args[0])
    outcome = fresh(OUTCOME, body)
    inside, rest = _under_one_sum(body, b.OUTCOMES, outcome)
    if is_mean(total) or "sum" not in operators(inside):
        raise Stuck
    mean = bind("sum", outcome, b.OUTCOMES, b.add(inside, rest))
    return context.use(sums.exchange_sums, bind("sum", index, _domain(total), mean))


def _plain_sign(context: Context, term: Term) -> Theorem:
    """`0 <= term`, following the term as written through its products and squares."""
    goal = b.le(b.ZERO, term)
    if term.op == "pow" and term.args[1] is b.TWO:
        base = term.args[0]
        return context.restate(
            goal, context.use(order.square_nonnegative, base.args[0] if base.op == "norm" else base)
        )
    if term.op in ("mul", "div"):
        parts = term.args if term.op == "mul" else (term.args[0], b.power(term.args[1], -1))
        factors = [attempt(_plain_sign, context, part) for part in parts]
        if all(factors):
            return context.remember(
                goal, context.combine(goal, [(b.ONE, tuple(filter(None, factors)))])
            )
    if term.op == "sum":
        index, inner = context.under(term.args[0].args[0])
        each = rules.generalise(
            index, term.args[0].args[0], _plain_sign(inner, at(term.args[0], index))
        )
        return context.use(sums.termwise, term, by=[each])
    return context.prove(goal)


def add_summed(pool: Pool, wide: bool, *, is_nested: bool = False) -> None:
    """Add up facts about a generic term, for each range that is summed over.

    Within a sum or an expectation, only expectations are opened again.
    """
    polys = [*pool.goals, *(fact.poly for fact in pool.facts)]
    totals = sums_in(*pool.written[: len(pool.goals)], *(poly.term() for poly in polys))
    domains = dict.fromkeys(map(_domain, totals))
    if any(b.OUTCOMES in parts_of(total) for total in totals):
        domains[b.OUTCOMES] = None
    for domain in sorted(domains, key=lambda domain: domain.op == "range")[:4]:
        if domain.op != "range" or not is_nested:
            _add_over(pool, polys, domain, wide, is_nested)


def _add_over(pool: Pool, polys: list[Poly], domain: Term, wide: bool, is_nested: bool) -> None:
    index, inner = pool.context.under(domain, True)
    is_random = index.sort == OUTCOME
    if is_random:
        opened_up = (integrand(poly.term(), domain, index) for poly in polys)
        bodies = [normal(body) for body in opened_up if index in body.free]
    else:
        bodies = [body for p in polys if (body := summand(p, domain, index, MAX_PEELED)[0])]
    written = [at(t.args[0], index) for t in sums_in(*pool.written) if _domain(t) is domain]
    local = Pool(inner, [*(body.term() for body in bodies[:12]), *written[:8]])
    local.add_stated(0.5)
    local.add(instances(inner, pool.everywhere, local.focus))
    if is_random:
        local.add_stated(0.0)
        add_written(local, Effort.LINEAR)
        local.add(_union_bounds(local))
    else:
        indexed = [f for f in pool.everywhere if f.statement.args[0].sort.inner == INTEGER]
        local.add(found for fact in indexed for found in instance(inner, fact, index))
        add_monotone(local, domain.args)
    classes.add_facts(local, False)
    for total in () if is_random else _compounded(pool, domain):
        local.add([attempt(inner.use, sums.single_term, total, index, effort=Effort.SIGNS)])
    if not is_nested and any(is_mean(t) for goal in local.goals[:1] for t in subterms(goal.term())):
        add_summed(local, wide, is_nested=True)
    if wide and is_random:
        add_cauchy_schwarz(local)
        general = [f for f in quantified(inner, "le", "lt") if index in f.statement.free]
        for each in (f for f in general[-6:] if f.statement.args[0].sort.inner == REAL):
            if (averaged := attempt(_for_each, pool.context, domain, index, each)) is not None:
                pool.add_solved([averaged])
    if wide:
        norms.add_norm_facts(local, False)
        local.atoms |= {atom: None for atom in pool.goals[0].atoms() if atom.op in ("log", "exp")}
        local.atoms |= {
            t: None for t in subterms(pool.written[0]) if t.op in ("log", "exp") and not t.loose
        }
        norms.add_tangents(local, Effort.QUICK)
        local.add(_young(local, index), attend=False)
        local.add(() if is_random else _distances(pool.context, domain, local))
    local.add(_squares(local), attend=False)
    local.add_signs()
    targets = local.goals[: len(bodies[:12])]
    weighted = [
        w
        for fact in local.facts
        if index in fact.poly.term().free
        for w in [*[(fact, P.ONE)] * is_random, *_weighted(fact, targets, index)]
    ]
    for fact, weight in sorted(
        weighted, key=lambda pair: pair[0].poly.value is None and len(pair[0].poly.terms) == 1
    )[:MAX_SUMMED]:
        pool.add([attempt(_add_up, pool.context, domain, index, fact, weight)], attend=wide)


def _for_each(context: Context, domain: Term, outcome: Term, fact: Theorem) -> Theorem:
    """The expectation of a relation that holds for every number in some set, for each of them."""
    points = fact.statement.args[0].args[0]
    _, inner = context.under(domain, True)
    x, chosen = inner.under(points)
    (own,) = instance(chosen, fact, x)[:1] or [fact]
    if own is fact or own.statement.op not in ("le", "lt"):
        raise Stuck
    outer = context.assuming(member(x, points))
    signed = chosen.restate(signs.signed(gap(own.statement), False), own)
    return rules.generalise(x, points, as_signed(outer, summed(outer, domain, outcome, signed)))


def _compounded(pool: Pool, domain: Term) -> list[Term]:
    """The scalar sums that the goal multiplies by a sum."""
    products = [
        own
        for m in pool.goals[0].terms
        if len(own := [a for a, k in m for _ in range(k) if a.op == "sum"]) > 1
    ]
    return [
        a
        for a in dict.fromkeys(a for own in products for a in own)
        if a.sort.is_scalar and _domain(a) is domain
    ]


def _add_up(context: Context, domain: Term, index: Term, fact: Fact, weight: Poly) -> Theorem:
    inner, product = fact.context, (weight * fact.poly).term()
    if fact.kind == "eq":
        scaled = inner.combine(
            b.eq(b.zero(product.sort), product), [(weight.term(), (fact.theorem,))]
        )
        return summed(context, domain, index, scaled)
    positive = attempt(signs.nonnegative, inner, weight, True) if fact.kind == "lt" else None
    sign = positive or inner.prove(signs.signed(weight, False), Effort.LINEAR)
    goal = b.make("lt" if positive else "le", b.ZERO, product)
    return summed(context, domain, index, inner.combine(goal, [(b.ONE, (sign, fact.theorem))]))


def _weighted(fact: Fact, targets: list[Poly], index: Term) -> Iterator[tuple[Fact, Poly]]:
    """The weights at which a part of the fact is a part of something that is summed."""

    def moving(poly: Poly) -> Poly:
        return P.expand(fmpq(1), [(p, k) for p, k in poly.factor()[1] if index in p.term().free])

    atoms = [atom for atom in fact.poly.atoms() if index in atom.free]
    carriers = [a for a in atoms if any(v.sort.kind == "symbol" for v in a.free)] or atoms
    heavy = [
        a for a in carriers if a.op != "app" or len(a.args) > 2 or a.args[1].sort.kind != "integer"
    ]
    own_rows = collect(fact.poly, lambda atom: index in atom.free)
    is_shared = any(
        row and row in own_rows
        for t in targets
        for row in collect(t, lambda atom: index in atom.free)
    )
    weights: dict[Term, Poly] = {b.ONE: P.ONE} if is_shared else {}
    for atom in heavy or carriers:
        for exponent, own in powers(fact.poly, atom).items():
            for target in targets if exponent else ():
                for wanted_exponent, wanted in powers(target, atom).items():
                    is_reachable = wanted_exponent == exponent or (
                        not heavy and 0 < exponent < wanted_exponent
                    )
                    if not is_reachable or (not heavy and exponent < 0 and len(carriers) > 1):
                        continue
                    extra = P.of_atom(atom) ** (wanted_exponent - exponent)
                    for part in [
                        wanted,
                        *map(monomial, wanted.terms if len(wanted.terms) <= 3 else ()),
                    ]:
                        if (weight := _signed_weight(fact, moving(part * extra / own))) is not None:
                            weights.setdefault(weight.term(), weight)
    return ((fact, weight) for weight in list(weights.values())[:3])


def _signed_weight(fact: Fact, weight: Poly) -> Poly | None:
    if fact.kind == "eq":
        return weight
    if any(a.op == "inner" for a in weight.atoms()):
        return None
    found = attempt(signs.sign_of, fact.context, weight)
    return weight * found[0] if found else None


def _squares(pool: Pool) -> Iterator[Theorem | None]:
    """Squares of written vectors, and of both sides of each bound on a norm."""
    context = pool.context
    for vector in norms.written_vectors(pool, ("norm",))[:6]:
        yield context.use(order.square_nonnegative, vector.term())
    for fact in list(pool.facts):
        roots = [a for a in fact.poly.atoms() if a.op in ("norm", "abs")]
        if fact.kind != "eq" and roots and len(fact.poly.terms) == 2:
            conjugate = Poly({m: abs(c) for m, c in fact.poly.terms.items()})
            if (
                sign := attempt(context.prove, signs.signed(conjugate, False), Effort.LINEAR)
            ) is not None:
                yield attempt(
                    context.combine,
                    signs.signed(conjugate * fact.poly, False),
                    [(b.ONE, (sign, fact.theorem))],
                )


def _union_bounds(pool: Pool) -> Iterator[Theorem | None]:
    events = [atom for atom in pool.atoms if atom.op == "indicator"]
    for total in (a for a in pool.atoms if a.op == "sum" and a.args[0].args[1].op == "indicator"):
        for event in events:
            yield attempt(
                pool.context.use, probability.union_bound, event, total.args[0], effort=Effort.RICH
            )


def _young(pool: Pool, index: Term) -> Iterator[Theorem]:
    """For a summed product of two entries, the squares of their sum and their difference."""
    for factors in pool.goals[0].terms if pool.goals else ():
        moving = [atom for atom, k in factors for _ in range(k) if index in atom.free]
        pair = moving[0].args if len(moving) == 1 and moving[0].op == "inner" else moving
        if len(set(pair)) == len(pair) == 2 and all(x.op in ("app", "var") for x in pair):
            for combined in (b.sub(*pair), b.add(*pair)):
                yield pool.context.use(order.square_nonnegative, combined)


def _distances(context: Context, domain: Term, local: Pool) -> Iterator[Theorem | None]:
    """What an update x_{k+1} = y, or its projection, says about distances to fixed points."""
    index, free = context.under(domain)
    fixed = [v for v in local.parts("var") if v.sort.kind == "vector"][:2]
    for fact in quantified(context, "eq"):
        if not equations.is_recurrence(fact.statement) or not any(
            v.sort.kind == "symbol" for v in fact.statement.free & local.goal_focus.free
        ):
            continue
        for update in (e.statement for e in instance(free, fact, index) if e.statement.op == "eq"):
            new, old = update.args
            for point in (
                [*(p for p in fixed if p.sort == new.sort), b.zero(new.sort)]
                if not new.sort.is_scalar
                else ()
            ):
                sides = (
                    b.square(b.sub(new, point)),
                    b.square(b.sub(old.args[0] if old.op == "project" else old, point)),
                )
                yield attempt(
                    free.prove, b.le(*sides) if old.op == "project" else b.eq(*sides), Effort.LINEAR
                )


def add_cauchy_schwarz(pool: Pool) -> None:
    context = pool.context
    totals = list(dict.fromkeys([*pool.parts("sum"), *sums_in(*pool.atoms)]))
    for domain in dict.fromkeys(map(_domain, totals)):
        index, inner = context.under(domain)
        bodies = {canonical(at(t.args[0], index)): None for t in totals if _domain(t) is domain}
        scalars = [*(body for body in bodies if body.sort.is_scalar), b.ONE][:9]
        for body in [*list(bodies)[:8], b.ONE]:
            square = dot(normal(body), normal(body))
            for p, q in combinations_with_replacement(scalars, 2):
                product = normal(p) * normal(q)
                is_inner = _is_inner_of(normal(body), product)
                if p is not body is not q and (is_inner or (square - product).is_zero()):
                    if is_inner:
                        law = inner.use(vectors.cauchy_schwarz_squared, *body.args)
                        premise = b.le(b.square(body), b.mul(p, q))
                        inner.remember(premise, inner.restate(premise, law))
                    each = (bind("sum", index, domain, x) for x in (body, p, q))
                    found = attempt(
                        context.use, sums.cauchy_schwarz_sum, *each, effort=Effort.LINEAR
                    )
                    pool.add([found, found and attempt(_rooted, pool, found)], attend=False)
            if not body.sort.is_scalar or (
                body is not b.ONE and any(atom.op == "abs" for atom in pool.atoms)
            ):
                total = bind("sum", index, domain, body)
                if canonical(b.norm(total)) in pool.focus.seen or any(
                    a.op in ("norm", "abs") and sums_in(a) for a in pool.atoms
                ):
                    pool.add([context.use(sums.triangle_sum, total)])


def _is_inner_of(body: Poly, product: Poly) -> bool:
    """Whether the body is <u, v> and the product is ||u||^2 ||v||^2."""
    atom = body.term()
    return atom.op == "inner" and not normal(b.mul(*map(b.square, atom.args))) - product


def _rooted(pool: Pool, bound: Theorem) -> Theorem:
    """From ||s||^2 <= p q, that ||s|| <= sqrt(p q)."""
    if not any(atom.op in ("pow", "norm", "abs") for atom in pool.atoms):
        raise Stuck
    square, product = bound.statement.args
    size = square.args[0]
    relation = b.le(size if size.op == "norm" else b.norm(size), b.power(product, b.HALF))
    premise = pool.context.restate(b.le(*map(b.square, relation.args)), bound)
    return pool.context.use(order.compare_squares, relation, by=[premise])


def add_monotone(pool: Pool, ends: Sequence[Term] = ()) -> None:
    """What falls at each step falls over any number of them: the steps add up and telescope."""
    for fact in quantified(pool.context, "le", "lt")[-24:]:
        function = fact.statement.args[0]
        potential = _potential(function)
        if potential is None or not any(isinstance(p.head, Term) for p in patterns(potential)):
            continue
        points = pool.focus.matches(potential)
        start = [low for low in function.args[0].args[:1] if low.op == "num"]
        for low, high in permutations(
            pool.distinct([*points, *ends, *start])[:5] if points else (), 2
        ):
            length = normal(b.sub(high, low)).value
            if (length is None or length > 1) and pool.context.holds(b.le(low, high)):
                pool.add([attempt(_fallen, pool.context, fact, potential, low, high)], attend=False)


@memoised
def _potential(function: Term) -> Term | None:
    """F, if the body says F(k + 1) <= F(k). A constant drift is part of F."""
    index, body = opened(function)
    if index.sort != INTEGER or body.op not in ("le", "lt"):
        return None
    options = [body.args[1], b.neg(body.args[0])]
    options += [Poly({m: c}).term() for m, c in gap(body).terms.items()][:3]
    for option in options:
        potential = lam(index, b.space(INTEGER), option)
        drift = gap(body) - normal(b.sub(option, at(potential, b.add(index, b.ONE))))
        if index not in drift.term().free:
            steady = b.sub(option, b.mul(drift.term(), index))
            return lam(index, b.space(INTEGER), steady) if drift else potential
    return None


def _fallen(context: Context, fact: Theorem, potential: Term, low: Term, high: Term) -> Theorem:
    domain = b.integers(low, canonical(b.sub(high, b.ONE)))
    index, inner = context.under(domain, True)
    step = first(lambda found=found: found for found in instance(inner, fact, index))
    added = summed(
        context, domain, index, inner.restate(signs.signed(gap(step.statement), False), step)
    )
    steps = context.use(sums.telescope, lam(index, domain, at(potential, index)))
    goal = b.le(at(potential, high), at(potential, low))
    return context.combine(goal, [(b.ONE, (added,)), (b.num(-1), (steps,))])


def add_geometric(pool: Pool) -> None:
    """(r - 1) times the sum of r^k telescopes."""
    for total in sums_in(*pool.atoms):
        index, body = opened(total.args[0])
        if body.op == "pow" and body.args[1] is index and index not in body.args[0].free:
            found = attempt(pool.context.use, sums.telescope, total.args[0])
            pool.add([found and pool.context.label(found, lambda: "the geometric sum")])


def add_products(pool: Pool) -> None:
    """A product lies below the exponential of a sum, and below a product of larger factors."""
    context, products = pool.context, [atom for atom in pool.atoms if atom.op == "prod"][:3]
    for product in products:
        if any(atom.op == "exp" for atom in pool.atoms):
            pool.add([attempt(context.use, sums.product_below_exp, product)])
    for pair in permutations(products, 2):
        pool.add(
            [attempt(context.use, sums.larger_factors, *pair, effort=Effort.LINEAR)], attend=False
        )


def add_integral_bounds(pool: Pool) -> None:
    """A sum of (a k + c)^p lies between two integrals: compare each term with a difference."""
    for total in dict.fromkeys(map(canonical, sums_in(*pool.written, *pool.atoms))):
        for atom in (a for a in normal(total).atoms() if a.op == "sum" and not is_mean(a)):
            potential = attempt(_antiderivative, atom.args[0])
            if potential is None:
                continue
            low, high = atom.args[0].args[0].args
            for start, shift in ((low, 0), (low, -1), (b.add(low, b.ONE), -1)):
                found = attempt(
                    _against_integral,
                    pool.context,
                    atom.args[0],
                    potential,
                    b.integers(canonical(start), high),
                    shift,
                )
                pool.add(
                    [found and pool.context.label(found, lambda: "comparison with an integral")]
                )


def _antiderivative(function: Term) -> Term:
    index, body = opened(function)
    _, factors = factored(normal(body))
    if len(factors) != 1 or any(v.sort.kind == "symbol" for v in body.free):
        raise Stuck
    (piece, k), p = factors[0], fmpq(factors[0][1])
    if piece.term().op == "pow" and piece.term().args[1].op == "num":
        piece, p = normal(piece.term().args[0]), piece.term().args[1].data * k
    line = linear_in(piece, index)
    if line is None or (p > 0 and p.q == 1):
        raise Stuck
    whole = (
        b.make("log", piece.term())
        if p == -1
        else b.div(b.power(piece.term(), b.num(p + 1)), b.num(p + 1))
    )
    return lam(index, b.space(index.sort), b.div(whole, line[0].term()))


def _against_integral(
    context: Context, f: Term, potential: Term, domain: Term, shift: int
) -> Theorem:
    index, inner = context.under(domain, True)
    before, after = (at(potential, b.add(index, b.num(shift + k))) for k in (0, 1))
    excess = normal(b.sub(at(f, index), b.sub(after, before)))
    inner.prove(defined(before), Effort.SIGNS)
    with context.search.budget(1500):
        each = first(
            lambda s=s: inner.prove(signs.signed(excess * s, False), Effort.LINEAR) for s in (1, -1)
        )
    added, steps = (
        summed(context, domain, index, each),
        context.use(sums.telescope, lam(index, domain, before)),
    )
    sign = 1 if each.statement.args[1] is excess.term() else -1
    sides = steps.statement.args[1], bind("sum", index, domain, at(f, index))
    return context.combine(b.le(*sides[::sign]), [(b.ONE, (added,)), (b.num(-sign), (steps,))])


def termwise(context: Context, goal: Term, effort: Effort) -> Theorem:
    """Bring the goal's sums under one sign, and compare their terms."""
    difference = b.sub(*reversed(goal.args))
    domains = dict.fromkeys(_domain(total) for total in sums_in(difference))
    for domain in dict.fromkeys([b.OUTCOMES] * (b.OUTCOMES in parts_of(difference))) | domains:
        index, inner = context.under(domain)
        body, rest = _under_one_sum(difference, domain, index)
        if not normal(body):
            continue
        count = bind("sum", index, domain, b.ONE)
        is_free = not simplify(context, rest).poly
        for share in (None, *[b.div(rest, simplify(context, count).poly.term())] * (not is_free)):
            each = b.make(
                goal.op if is_free or share else "le",
                b.zero(body.sort),
                b.add(body, share) if share else body,
            )
            left = b.make(goal.op, b.zero(rest.sort), rest)
            if not (is_free or share or context.holds(left, Effort.LINEAR)):
                continue
            if (found := attempt(inner.prove, each, effort)) is not None:
                return context.knowing([summed(context, domain, index, found)]).prove(
                    goal, Effort.LINEAR
                )
    raise Stuck


def _under_one_sum(term: Term, domain: Term, index: Term) -> tuple[Term, Term]:
    """`body, rest` with `term = sum(body) + rest`, keeping the author's way of writing."""
    zero = b.zero(term.sort)
    if term.op == "sum" and _domain(term) is domain:
        return at(term.args[0], index), zero
    if term.op == "sum" and index.sort == OUTCOME and not is_mean(term):
        k, each = opened(term.args[0], index)
        body, rest = (bind("sum", k, _domain(term), x) for x in _under_one_sum(each, domain, index))
        return body, rest
    if term.op in ("add", "neg"):
        bodies, rests = zip(*(_under_one_sum(arg, domain, index) for arg in term.args), strict=True)
        return b.make(term.op, *bodies), b.make(term.op, *rests)
    for place, arg in reversed(list(enumerate(term.args[:1] if term.op == "div" else term.args))):
        if term.op in ("mul", "div", "inner") and normal(
            (parts := _under_one_sum(arg, domain, index))[0]
        ):
            body, rest = (
                b.make(term.op, *term.args[:place], part, *term.args[place + 1 :]) for part in parts
            )
            return body, rest
    return zero, term
