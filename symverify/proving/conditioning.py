"""Rules that bring expectations to a common form.

A finite sum goes outside. In a conditional expectation, what is known is fixed at the actual
outcome, and then an assumed value or independence may remove the condition. An expectation of
several random parts is conditioned on some of them if that removes the rest.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from symverify.kernel import rules
from symverify.kernel.normal import normal
from symverify.kernel.rules import Theorem
from symverify.proving import equations
from symverify.proving import simplify as rewriting
from symverify.proving.algebra import canonical, is_mean, operators, parts_of
from symverify.proving.context import Context, Effort, Stuck, attempt, first
from symverify.proving.instances import about
from symverify.terms import build as b
from symverify.terms.binding import at, bind, fresh, lam, opened, replace
from symverify.terms.core import OUTCOME, Term, subterms
from symverify.theory import probability, sums

Rule = Callable[[], Theorem | None]


def rules_for(context: Context, mean: Term) -> Iterator[Rule]:
    is_conditional = mean.args[0].args[0].op == "given"
    yield partial(_through_sum, context, mean)
    yield partial(_fixed, context, mean) if is_conditional else partial(_by_law, context, mean)
    yield partial(equations.stated_value, context, mean)
    yield partial(_untowered, context, mean)
    if is_conditional:
        yield partial(_unconditioned, context, mean)
    yield partial(_conditioned, context, mean)
    yield partial(_exchanged, context, mean)


def _through_sum(context: Context, mean: Term) -> Theorem | None:
    outcome, body = opened(mean.args[0])
    ((factors, _),) = normal(body).terms.items()
    holders = [
        part
        for atom, k in factors
        for part in (atom.args if atom.op == "inner" else (atom,)) * (1 if k == 1 else 2)
        if part.op == "sum" and not is_mean(part) and outcome in part.free
    ]
    if len(holders) != 1:
        return None
    index, summand = opened(holders[0].args[0], body)
    inside = bind("sum", index, holders[0].args[0].args[0], replace(body, {holders[0]: summand}))
    return context.use(sums.exchange_sums, bind("sum", outcome, mean.args[0].args[0], inside))


def _fixed(context: Context, mean: Term) -> Theorem | None:
    domain, (outcome, body) = mean.args[0].args[0], opened(mean.args[0])
    known = fresh(OUTCOME, mean, outcome)
    split = _split(context, body, outcome, known, domain.args[0])
    if split is body:
        return None
    whole = lam(known, b.OUTCOMES, lam(outcome, b.OUTCOMES, split))
    return context.use(probability.known_is_fixed, domain, whole)


def _split(context: Context, term: Term, outcome: Term, known: Term, information: Term) -> Term:
    """The term with its largest measurable parts at the outcome `known`."""
    if outcome not in term.free or term is outcome or term.op == "given":
        return term
    if term.sort.is_value:
        premise = attempt(probability.is_determined, term, outcome, information)
        if premise is not None and context.holds(premise, Effort.QUICK):
            return replace(term, {outcome: known})
    if term.op == "lam":
        variable, inner = context.under(term.args[0])
        if variable in term.free:
            return term
        body = _split(inner, at(term, variable), outcome, known, information)
        return lam(variable, term.args[0], body)
    return b.rebuild(term, [_split(context, a, outcome, known, information) for a in term.args])


def _about_parts(context: Context, mean: Term, op: str) -> list[Term]:
    """The statements of one kind about a random quantity that is in the integrand."""
    outcome, body = opened(mean.args[0])
    found = (fact.statement for fact in about(context, mean, op))
    return [s for s in found if canonical(at(s.args[0], outcome)) in parts_of(body)]


def _on_canonical(context: Context, statement: Term) -> Term:
    """A known statement in normal form, so that its quantity is spelt as in an integrand."""
    tidy = canonical(statement)
    context.remember(tidy, context.convert(context.prove(statement), tidy))
    return tidy


def _by_law(context: Context, mean: Term) -> Theorem:
    laws = {"same_law": probability.same_mean, "distributed": probability.by_masses}
    return first(
        partial(context.use, law, mean, *_on_canonical(context, statement).args)
        for op, law in laws.items()
        for statement in _about_parts(context, mean, op)
    )


def _unconditioned(context: Context, mean: Term) -> Theorem:
    return first(
        partial(
            context.use, probability.independent_of_given, mean, *_on_canonical(context, s).args
        )
        for s in _about_parts(context, mean, "independent")
    )


def _untowered(context: Context, mean: Term) -> Theorem | None:
    """E[Y E[X | F]] is E[Y X], for a Y that F determines."""
    domain, (outcome, body) = mean.args[0].args[0], opened(mean.args[0])
    for inner in subterms(body):
        if is_mean(inner) and not inner.loose and inner.args[0].args[0].args[1:] == (outcome,):
            whole = bind(
                "sum", outcome, domain, _replaced_once(body, inner, at(inner.args[0], outcome))
            )
            law = context.use(probability.tower, whole, inner.args[0].args[0].args[0])
            point, local = context.under(domain, True)
            sides = (at(side.args[0], point) for side in (mean, law.statement.args[1]))
            agree = rules.extend(point, domain, rewriting.same(local, *sides))
            return context.equate(mean, whole, rules.substitute(mean, [agree]), rules.flip(law))
    return None


def _replaced_once(term: Term, old: Term, new: Term) -> Term:
    if term.op == "pow" and term.args[1] is b.TWO:
        term = b.mul(term.args[0], term.args[0])
    if term.op not in ("mul", "inner"):
        return new if term is old else term
    place = next(k for k, arg in enumerate(term.args) if old in parts_of(arg))
    return b.make(
        term.op,
        *term.args[:place],
        _replaced_once(term.args[place], old, new),
        *term.args[place + 1 :],
    )


def _conditioned(context: Context, mean: Term) -> Theorem:
    outcome, body = opened(mean.args[0])
    options = [s.args[1] for s in _about_parts(context, mean, "independent")]
    if len(_random_parts(body, outcome)) < 2:
        options = []
    for equation in equations.about_means(context, mean):
        domain, inside = canonical(equation.statement.args[0]).args[0].args
        options += domain.args[:1] if "given" not in operators(inside) else ()
    domain = mean.args[0].args[0]
    unique = [i for i in dict.fromkeys(map(canonical, options)) if (i,) != domain.args[:1]]
    return first(partial(_on_information, context, mean, information) for information in unique[:4])


def _random_parts(body: Term, outcome: Term) -> set[Term]:
    def is_random(term: Term) -> bool:
        head = term.args[0] if term.op == "app" else term
        return head.op == "var" and outcome in head.args and term.sort.is_value

    return set(filter(is_random, subterms(body)))


def _on_information(context: Context, mean: Term, information: Term) -> Theorem:
    law, domain = context.use(probability.tower, mean, information), mean.args[0].args[0]
    towered = law.statement.args[1]
    outcome, inner = context.under(domain, True)
    with context.search.once("conditioning"), context.search.budget(1500):
        poly, proof = rewriting.simplify(inner, at(towered.args[0], outcome))
    is_left = any(t.op == "given" and t.args[1] is outcome for t in subterms(poly.term()))
    if proof is None or is_left or poly.term() is at(mean.args[0], outcome):
        raise Stuck
    step = rules.substitute(towered, [rules.extend(outcome, domain, proof)])
    return context.equate(mean, step.statement.args[1], law, step)


def _exchanged(context: Context, mean: Term) -> Theorem | None:
    """Of the two orders of an expectation of an expectation, always take the same."""
    if not is_mean(mean.args[0].args[1]) or "given" in operators(mean):
        return None
    law = context.use(sums.exchange_sums, mean)
    other = normal(law.statement.args[1])
    return law if other.term().key < mean.key else None
