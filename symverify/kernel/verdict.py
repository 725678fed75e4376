"""The only place where a step is called proved, conditional or refuted."""

from __future__ import annotations

from collections.abc import Sequence
from enum import StrEnum
from typing import Any
from weakref import WeakSet

from flint import fmpq

from symverify.kernel.evaluate import decide
from symverify.kernel.meaning import assumption, inexact, obligation, particular, plain
from symverify.kernel.model import Bowl, Box, Model, Table, are_well_founded, recurrence_parts
from symverify.kernel.rules import RULES, Rejected, Theorem
from symverify.terms.build import negation
from symverify.terms.core import INTEGER, Sort, Term


class Status(StrEnum):
    PROVED = "proved"
    REFUTED = "refuted"
    CONDITIONAL = "conditional"
    UNKNOWN = "unknown"
    UNREAD = "unread"


_replayed: WeakSet[Theorem] = WeakSet()


def replay(theorem: Theorem) -> None:
    """Apply every rule again to its recorded arguments, and compare what comes out."""
    stack, seen = [theorem], set[Theorem]()
    while stack:
        node = stack.pop()
        if node in _replayed or node in seen:
            continue
        seen.add(node)
        assumptions, statement = RULES[node.rule](*node.arguments)
        if statement is not node.statement or assumptions != node.assumptions or statement.loose:
            raise Rejected(f"the rule '{node.rule}' does not give {node.statement!r}")
        stack.extend(node.premises())
    _replayed.update(seen)


def judge_proof(
    claim: Term, hypotheses: Sequence[Term], theorem: Theorem, unproved: Sequence[Term] = ()
) -> Status:
    """`unproved` are earlier claims; a proof that leans on one is only conditional."""
    replay(theorem)
    if theorem.statement is not obligation(claim):
        raise Rejected("the proof is of another statement")
    extra = theorem.assumptions - set(map(assumption, hypotheses))
    if not extra <= set(map(plain, unproved)):
        raise Rejected("the proof assumes more than the hypotheses")
    return Status.CONDITIONAL if extra else Status.PROVED


def judge_counterexample(
    claim: Term,
    hypotheses: Sequence[Term],
    model: Model,
    digits: int,
    proofs: Sequence[Theorem] = (),
) -> Status:
    """What evaluation cannot settle, such as an infimum, may come with a proof: of a hypothesis, or
    of the claim's negation, from assumptions that evaluation confirms in the model."""
    if not all(_fits(value, variable.sort, model) for variable, value in model.items()):
        raise Rejected("a value is not of its variable's sort")
    continued = {
        s: v.recurrence.hypothesis
        for s, v in model.items()
        if isinstance(v, Table) and v.recurrence
    }
    in_order = [
        hypothesis for hypothesis in dict.fromkeys(hypotheses) if hypothesis in continued.values()
    ]
    is_own = all((parts := recurrence_parts(h)) and parts[0] is s for s, h in continued.items())
    if not (is_own and len(in_order) == len(continued) and are_well_founded(in_order)):
        raise Rejected("a sequence is continued by what is not a recurrence among the hypotheses")
    if not all(decide(hypothesis, model, digits) is True for hypothesis in in_order):
        return Status.UNKNOWN
    shown = set()
    for proof in proofs:
        replay(proof)
        if all(decide(formula, model, digits) is True for formula in proof.assumptions):
            shown.add(proof.statement)
    conditions, instance = particular(claim)
    is_denied = (
        negation(plain(instance)) in shown and decide(inexact(instance), model, digits) is True
    )
    if decide(instance, model, digits) in (True, None) and not is_denied:
        return Status.UNKNOWN
    for formula in (*hypotheses, *conditions):
        if decide(formula, model, digits) is not True and obligation(formula) not in shown:
            return Status.UNKNOWN
    return Status.REFUTED


def _fits(value: Any, sort: Sort, model: Model) -> bool:
    if sort.kind == "set":
        return isinstance(value, Box) and sort.inner != INTEGER
    if sort.kind == "symbol":
        return isinstance(value, Table) and all(
            _bowl_fits(entry, sort, model)
            if isinstance(entry, Bowl)
            else _fits(entry, sort.inner, model)
            for entry in (value.otherwise, *value.entries.values())
        )
    if sort.dimension is None:
        return isinstance(value, fmpq) and (value.q == 1 or sort != INTEGER)
    size = sort.dimension.data if sort.dimension.op == "num" else model.get(sort.dimension)
    exact = isinstance(value, tuple) and all(isinstance(x, fmpq) for x in value)
    return exact and len(value) >= 1 and len(value) == size


def _bowl_fits(bowl: Bowl, sort: Sort, model: Model) -> bool:
    point = sort.domains[bowl.place].sort.inner
    parts = [v[0] if point.is_scalar and len(v) == 1 else v for v in (bowl.centre, bowl.slope)]
    return sort.inner.kind == "real" and all(_fits(part, point, model) for part in parts)
