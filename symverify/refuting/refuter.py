"""Looks for a model of the hypotheses in which a claim fails."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

from flint import ctx as precision
from flint import fmpq

from symverify.kernel.evaluate import decide
from symverify.kernel.meaning import obligation, particular, plain
from symverify.kernel.model import Bowl, Box, Model, Recurrence, are_well_founded, recurrence_parts
from symverify.kernel.numbers import ANYTHING
from symverify.kernel.rules import Theorem
from symverify.kernel.verdict import Status, judge_counterexample
from symverify.refuting.draft import UNSETTLED, Draft
from symverify.refuting.repair import Repairer, needs_proof, nudged
from symverify.terms import build as b
from symverify.terms.core import INTEGER, Term, subterms

ProveGiven = Callable[[Term, Sequence[Term]], Theorem | None]
QUICK, DEEP = 400, 20_000  # units of work, each about one small evaluation
SECONDS = 10.0
MAX_DIMENSION = 200
_CLIMB = 40


@dataclass
class Witness:
    model: Model
    status: Status  # the kernel's


class Refuter:
    """The search for one claim. It can be resumed with a larger budget."""

    def __init__(
        self, claim: Term, hypotheses: Sequence[Term], digits: int, prove: ProveGiven
    ) -> None:
        self.claim, self.hypotheses, self.digits, self.prove = claim, hypotheses, digits, prove
        conditions, self.instance = particular(claim)
        self.required = [h for h in (*hypotheses, *conditions) if h is not b.TRUE]
        parts = list(subterms(self.instance, *self.required))
        sorts = [
            s
            for t in parts
            for s in (t.sort, t.sort.element, *(d.sort.inner for d in t.sort.domains))
            if s
        ]
        self.dimensions = list(
            dict.fromkeys(s.dimension for s in sorts if s.dimension and s.dimension.op == "var")
        )
        self.is_out_of_reach = any(
            t.sort.kind in ("random", "sigma-algebra", "matrix") for t in parts
        ) or any(
            s.dimension and s.dimension.op == "num" and s.dimension.data > MAX_DIMENSION
            for s in sorts
        )
        self.constants = [
            t.data for t in parts if t.op == "num" and t.data and t.data.height_bits() < 64
        ]
        self.constants += [1 / c for c in self.constants]
        self.places: dict[Term, int] = {}
        for function in (
            t.args[-1] for t in parts if t.op in ("convex", "smooth", "lipschitz", "gradient")
        ):
            for call in (t for t in subterms(function) if t.op == "app" and t.args[0].op == "var"):
                for k, arg in enumerate(call.args[1:]):
                    if arg.op == "bound" and arg.data == 0 and arg.sort != INTEGER:
                        self.places[call.args[0]] = k
        self.recurrences: dict[Term, Recurrence] = {}
        for hypothesis in hypotheses:
            chosen = [*(known.hypothesis for known in self.recurrences.values()), hypothesis]
            if (found := recurrence_parts(hypothesis)) and are_well_founded(chosen):
                self.recurrences[found.sequence] = Recurrence(hypothesis, ANYTHING)
        self.seeds, self.spent, self.proofs_left = count(), 0, 3
        self.is_closed = not self.instance.free

    def search(self, budget: int) -> Witness | None:
        deadline = time.monotonic() + SECONDS
        if self.is_out_of_reach or (
            self.is_closed and decide(self.instance, {}, self.digits) is True
        ):
            return None
        with precision.workprec(160):
            while self.spent < budget and time.monotonic() < deadline:
                seed = next(self.seeds)
                size = (1, 1, 1, 2, 1, 2, 2, 3, 1, 2, 3, 4)[seed % (12 if seed > 24 else 7)]
                draft = Draft(
                    seed, dict.fromkeys(self.dimensions, size), self.places, self.constants
                )
                draft.recurrences = dict(self.recurrences) if seed % 4 != 3 else {}
                found = self._trial(draft, _CLIMB * (budget > QUICK and seed % 3 == 0))
                self.spent += 2 + draft.work
                if found is not None:
                    return found
                if needs_proof(self.instance) and not self.proofs_left:
                    break
        return None

    def _trial(self, draft: Draft, steps: int) -> Witness | None:
        repairer = Repairer(draft)
        running = {recurrence.hypothesis for recurrence in draft.recurrences.values()}
        if not all(
            repairer.require(formula) for formula in self.required if formula not in running
        ):
            return None
        best = self._excess(draft)
        if math.isnan(best) and (self.is_closed or needs_proof(self.instance)):
            return self._judged(draft)
        for _ in range(steps if best <= 0 else 0):
            self._excess(draft)
            cells = [cell for cell in draft.reads if cell not in repairer.fixed]
            if not cells or draft.work > DEEP // 8:
                return None
            before, cell = dict(draft.values), draft.random.choice(cells)
            draft.assign({cell: nudged(draft, cell)})
            if repairer.satisfy(2) and (excess := self._excess(draft)) >= best:
                best = excess
            else:
                draft.assign(before)
            if best > 0:
                break
        if not best > 0 or (found := self._judged(draft)) is None:
            return None
        self._simplify(repairer)
        return self._judged(draft) or found

    def _excess(self, draft: Draft) -> float:
        draft.forget()
        return draft.excess(self.instance)

    def _simplify(self, repairer: Repairer) -> None:
        draft = repairer.draft
        is_undefined = self._excess(draft) == 2.0
        for cell in [c for c in draft.values if c not in draft.derived and c not in repairer.fixed][
            :40
        ]:
            for value in _simpler(draft.values[cell]):
                old = draft.assign({cell: value})
                excess = self._excess(draft)
                if excess > 0 and (excess == 2.0) == is_undefined and not repairer.broken():
                    break
                draft.assign(old)

    def _judged(self, draft: Draft) -> Witness | None:
        self._excess(draft)
        try:
            draft.fit_enclosures()
            for formula in self.required:
                draft.excess(formula)
            proofs = list(self._proofs(draft))
        except UNSETTLED:
            return None
        model = draft.finished()
        self.spent += 20
        status = judge_counterexample(self.claim, self.hypotheses, model, self.digits, proofs)
        return Witness(model, status) if status == Status.REFUTED else None

    def _proofs(self, draft: Draft) -> Iterator[Theorem]:
        goals = [obligation(formula) for formula in self.required if needs_proof(formula)]
        goals += [b.negation(plain(self.instance))] * needs_proof(self.instance)
        self.proofs_left -= bool(goals) and self.proofs_left > 0
        for goal in goals if self.proofs_left else ():
            variables = sorted(goal.free, key=lambda variable: variable.key)
            if all(variable.sort.is_scalar for variable in variables):
                found = self.prove(goal, [b.eq(v, b.num(draft.value(v))) for v in variables])
                yield from [found] if found else []


def _simpler(value: Any) -> Iterator[Any]:
    if isinstance(value, Box):
        yield from [Box(None)] * (value.radius is not None)
    elif isinstance(value, Bowl):
        zero = tuple(fmpq(0) for _ in value.centre)
        yield replace(value, centre=zero, slope=zero, offset=fmpq(0))
        yield replace(value, offset=fmpq(0))
    elif isinstance(value, tuple):
        options = [
            tuple(fmpq(0) for _ in value),
            *zip(*([*_simpler(x), x][:1] for x in value), strict=True),
        ]
        options += [
            tuple(fmpq(x.round()) for x in value),
            tuple(fmpq((x > 0) - (x < 0)) for x in value),
        ]
        yield from (option for option in dict.fromkeys(options) if option != value)
    else:
        numbers = [fmpq(0), fmpq(1), fmpq(-1), fmpq(2), fmpq(1, 2), fmpq(3)]
        numbers += [fmpq((value * scale).round(), scale) for scale in (1, 2, 10, 100)]
        yield from numbers[: numbers.index(value)] if value in numbers else numbers
