"""Conditioning, independence, distributions and events.

An expectation is a `sum` over the outcomes, whose weights add up to one, so the facts on sums that
hold for any measure serve it too. Over `given(F, w)` the weights are those conditional on the
information F at the outcome w. A random quantity is a lambda over the outcomes. Functions are taken
to be measurable and expectations to be finite.
"""

from __future__ import annotations

from symverify.terms import build as b
from symverify.terms.binding import at, bind, forall, fresh, lam, member, opened, replace
from symverify.terms.core import INTEGER, OUTCOME, Term
from symverify.theory.registry import domain_of, every, fact, given, over, require


def measurable(quantity: Term, information: Term) -> Term:
    return b.make("measurable", quantity, information)


def coarser(less: Term, more: Term) -> Term:
    return b.TRUE if less is more else b.make("coarser", less, more)


def _integrand(total: Term) -> Term:
    require(total.op == "sum" and total.args[0].sort.inner == OUTCOME)
    return total.args[0]


def is_determined(term: Term, outcome: Term, information: Term) -> Term:
    """That each random part of a term is measurable, from which it follows that the term is."""
    if outcome not in term.free:
        return b.TRUE
    head = term.args[0] if term.op == "app" else term
    if head.op == "var" and outcome in head.free:
        require(
            term.sort.is_value
            and not any(outcome in a.free for a in term.args[1:] if term.op == "app")
        )
        return measurable(lam(outcome, b.OUTCOMES, term), information)
    if term.op == "given":
        require(outcome not in term.args[0].free)
        return coarser(term.args[0], information)
    if term.op == "lam":
        variable, body = opened(term, information)
        domain = b.space(variable.sort) if outcome in term.args[0].free else term.args[0]
        inside = forall(variable, domain, is_determined(body, outcome, information))
        return b.both(is_determined(term.args[0], outcome, information), inside)
    return b.both(*(is_determined(arg, outcome, information) for arg in term.args))


@fact()
def measurable_parts(quantity: Term, information: Term) -> Term:
    require(domain_of(quantity) is b.OUTCOMES)
    outcome, body = opened(quantity, information)
    return given(is_determined(body, outcome, information), then=measurable(quantity, information))


@fact()
def measurable_later(quantity: Term, less: Term, more: Term) -> Term:
    return given(measurable(quantity, less), coarser(less, more), then=measurable(quantity, more))


@fact()
def generator_measurable(generated: Term, quantity: Term) -> Term:
    require(generated.op == "generated" and quantity in generated.args)
    return measurable(quantity, generated)


@fact()
def other_measurable(others: Term, index: Term) -> Term:
    """`others(family, k)` is what all the members of a family but the k-th reveal."""
    require(others.op == "others")
    family, left_out = others.args
    inside = member(index, domain_of(family))
    return given(inside, b.ne(index, left_out), then=measurable(at(family, index), others))


@fact()
def filtration_grows(filtration: Term, s: Term, t: Term) -> Term:
    inside = [member(index, domain_of(filtration)) for index in (s, t)]
    grows = b.make("coarser", at(filtration, s), at(filtration, t))
    return given(b.make("filtration", filtration), *inside, b.le(s, t), then=grows)


@fact("the tower rule")
def tower(total: Term, information: Term) -> Term:
    function = _integrand(total)
    domain = domain_of(function)

    def conditioned(outcome: Term) -> Term:
        inner = b.make("given", information, outcome)
        return bind("sum", *over(inner, lambda w: at(function, w), function))

    nested = coarser(domain.args[0], information) if domain.op == "given" else b.TRUE
    outer = bind("sum", *over(domain, conditioned, function, information))
    return given(nested, then=b.eq(total, outer))


@fact("taking out what is known")
def known_is_fixed(domain: Term, split: Term) -> Term:
    """`split` takes the outcome for the known parts of an integrand, then that for the rest."""
    require(domain.op == "given" and domain_of(split) is b.OUTCOMES)
    information, actual = domain.args
    outcome, rest = opened(split, domain)
    require(domain_of(rest) is b.OUTCOMES)
    before = bind("sum", *over(domain, lambda w: at(at(split, w), w), split))
    after = bind("sum", *over(domain, lambda w: at(at(split, actual), w), split))
    return given(is_determined(rest, outcome, information), then=b.eq(before, after))


def _of(function: Term, quantity: Term, *avoid: Term) -> tuple[Term, Term]:
    """A variable and an integrand in it, if the outcome enters only through the quantity."""
    require(domain_of(quantity) is b.OUTCOMES)
    outcome, body = opened(function, quantity, *avoid)
    value = at(quantity, outcome)
    require(value.sort.is_value and outcome in value.free)
    variable = fresh(value.sort, function, quantity, *avoid)
    body = replace(body, {value: variable})
    require(outcome not in body.free)
    return variable, body


@fact("independence")
def independent_of_given(total: Term, quantity: Term, information: Term) -> Term:
    function = _integrand(total)
    domain = domain_of(function)
    require(domain.op == "given")
    _of(function, quantity)
    plain = bind("sum", *over(b.OUTCOMES, lambda w: at(function, w), function))
    premises = b.make("independent", quantity, information), coarser(domain.args[0], information)
    return given(*premises, then=b.eq(total, plain))


@fact("equality in distribution")
def same_mean(total: Term, copy: Term, original: Term) -> Term:
    function = _integrand(total)
    require(domain_of(function) is b.OUTCOMES)
    x, body = _of(function, copy, original)
    other = over(b.OUTCOMES, lambda w: replace(body, {x: at(original, w)}), body, original)
    return given(b.make("same_law", copy, original), then=b.eq(total, bind("sum", *other)))


@fact("the distribution")
def by_masses(total: Term, quantity: Term, masses: Term) -> Term:
    function = _integrand(total)
    require(domain_of(function) is b.OUTCOMES and masses.sort.inner == INTEGER)
    x, body = _of(function, quantity, masses)
    terms = over(
        domain_of(masses), lambda k: b.mul(at(masses, k), replace(body, {x: k})), body, masses
    )
    return given(b.make("distributed", quantity, masses), then=b.eq(total, bind("sum", *terms)))


@fact("cases on the event")
def indicator_cases(indicator: Term) -> Term:
    require(indicator.op == "indicator")
    (event,) = indicator.args
    return b.either(
        b.both(event, b.eq(indicator, b.ONE)), b.both(b.negation(event), b.eq(indicator, b.ZERO))
    )


@fact()
def indicator_bounds(indicator: Term) -> Term:
    require(indicator.op == "indicator")
    return b.both(b.le(b.ZERO, indicator), b.le(indicator, b.ONE))


@fact("Hoeffding's inequality")
def hoeffding(terms: Term, family: Term, low: Term, high: Term, excess: Term) -> Term:
    """For n terms in [low, high], of which the k-th is a function of the k-th of an independent
    family, the chance that their sum passes its mean by `excess`."""
    domain = domain_of(terms)
    require(domain is domain_of(family) and domain.op == "range")
    k = fresh(INTEGER, terms, family, low, high)
    term, draw = at(terms, k), at(family, k)
    require(domain_of(term) is b.OUTCOMES)
    _of(term, draw)
    bounded = every(
        b.OUTCOMES,
        lambda w: b.both(b.le(low, at(term, w)), b.le(at(term, w), high)),
        term,
        low,
        high,
    )
    fresh_draws = b.make("independent", draw, b.make("others", family, k))

    def is_passed(outcome: Term) -> Term:
        total = bind("sum", k, domain, b.sub(at(term, outcome), b.make("sum", term)))
        return b.make("indicator", b.le(excess, total))

    chance = bind("sum", *over(b.OUTCOMES, is_passed, terms, excess))
    spread = b.mul(b.add(b.sub(*reversed(domain.args)), b.ONE), b.square(b.sub(high, low)))
    bound = b.make("exp", b.div(b.mul(b.num(-2), b.square(excess)), spread))
    premises = b.le(*domain.args), b.lt(low, high), b.le(b.ZERO, excess)
    each = (forall(k, domain, part) for part in (fresh_draws, bounded))
    return given(*premises, *each, then=b.le(chance, bound))


@fact("the union bound")
def union_bound(indicator: Term, indicators: Term) -> Term:
    domain = domain_of(indicators)
    require(indicator.op == indicators.args[1].op == "indicator" and domain.op == "range")
    none = every(domain, lambda k: b.negation(at(indicators, k).args[0]), indicators)
    covers = b.implies(none, b.negation(indicator.args[0]))
    return given(covers, then=b.le(indicator, b.make("sum", indicators)))
