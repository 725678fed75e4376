"""Proofs that a random quantity is measurable, and that one information is within another."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from symverify.kernel import rules
from symverify.kernel.rules import Theorem
from symverify.proving.algebra import canonical
from symverify.proving.context import Context, Effort, Stuck
from symverify.proving.instances import Focus, about
from symverify.proving.simplify import simplify
from symverify.terms.binding import at, opened
from symverify.terms.core import Term
from symverify.theory import probability
from symverify.theory.registry import Axiom

Methods = Iterator[Callable[[], Theorem]]


def methods(context: Context, goal: Term, effort: Effort) -> Methods:
    if goal.op == "coarser":
        yield from _coarser(context, goal)
    else:
        yield from _measurable(context, goal, effort)


def _concluded(context: Context, goal: Term, *law: Term, fact: Axiom) -> Theorem:
    return context.convert(context.use(fact, *law), goal)


def _coarser(context: Context, goal: Term) -> Methods:
    for fact in context.facts:
        if fact.statement.op == "filtration" and all(side.op == "app" for side in goal.args):
            times = [side.args[-1] for side in goal.args]
            law = fact.statement.args[0], *times
            yield partial(_concluded, context, goal, *law, fact=probability.filtration_grows)


def _measurable(context: Context, goal: Term, effort: Effort) -> Methods:
    quantity, information = goal.args
    conclude, own = partial(_concluded, context, goal), canonical(quantity)
    for member in information.args if information.op == "generated" else ():
        yield partial(conclude, information, member, fact=probability.generator_measurable)
    if information.op == "others":
        for index in Focus([own]).matches(information.args[0]):
            yield partial(conclude, information, index, fact=probability.other_measurable)
    for fact in about(context, own, "measurable"):
        if canonical(fact.statement.args[0]) is own:
            yield partial(
                conclude, *fact.statement.args, information, fact=probability.measurable_later
            )
    outcome, _ = opened(quantity, information)
    if probability.is_determined(at(quantity, outcome), outcome, information) is not goal:
        yield lambda: context.use(probability.measurable_parts, *goal.args, effort=effort)
    if effort > Effort.SIGNS:
        yield lambda: _unfolded(context, goal)


def _unfolded(context: Context, goal: Term) -> Theorem:
    """By the equation or the recurrence that gives the quantity its value."""
    equation = simplify(context, goal.args[0]).proof
    if equation is None:
        raise Stuck
    change = rules.substitute(goal, [equation])
    return rules.transport(context.prove(change.statement.args[1]), rules.flip(change))
