"""Changes the values of a draft until the hypotheses hold."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import Any

from flint import fmpq

from symverify.kernel import model as M
from symverify.kernel.model import Bowl, Box, coordinates
from symverify.kernel.numbers import Unsure
from symverify.refuting.draft import UNSETTLED, Cell, Draft, as_float
from symverify.terms import build as b
from symverify.terms.binding import at, member
from symverify.terms.core import INTEGER, Term, memoised, subterms

Change = dict[Cell, Any]
MAX_CONSTRAINTS = 400
_TRIES = 14


def bare(term: Term) -> Term:
    return bare(term.args[0]) if term.op == "guard" else term


@memoised
def needs_proof(formula: Term) -> bool:
    """Whether a formula has an infimum or a supremum over infinitely many points."""
    return any(
        t.op in ("inf", "sup") and t.args[0].args[0].op not in ("range", "finite")
        for t in subterms(formula)
    )


class Repairer:
    """Constraints without quantifiers that a draft meets, and the cells that each one reads."""

    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.constraints: dict[Term, set[Cell]] = {}
        self.fixed: set[Cell] = set(draft.values)  # dimensions, and limits of ranges

    def require(self, formula: Term) -> bool:
        """Make one more hypothesis hold, keeping the others."""
        try:
            return all(self._add(part) for part in self._ground(formula))
        except UNSETTLED:
            return False

    def _ground(self, formula: Term) -> Iterator[Term]:
        formula, draft = bare(formula), self.draft
        if formula.op == "and":
            for part in formula.args:
                yield from self._ground(part)
        elif formula.op == "in" and formula.args[1].op in ("interval", "range", "setof", "space"):
            yield from self._ground(member(*formula.args))
        elif formula.op == "forall" and formula.args[0].sort.inner == INTEGER:
            draft.forget()
            points = [k for k in draft.points(formula.args[0].args[0]) if isinstance(k, fmpq)]
            self.fixed |= set(draft.reads)
            # Past the listed entries all indices look alike, so a few of them stand for the rest.
            for k in [k for k in points if k <= draft.length + 2] + points[-1:] * (
                bool(points) and points[-1] > draft.length + 4
            ):
                yield from self._ground(at(formula.args[0], b.num(k)))
            yield from [formula] * (not points)
        elif not needs_proof(formula):
            yield formula

    def _add(self, formula: Term) -> bool:
        if len(self.constraints) > MAX_CONSTRAINTS:
            return False
        if formula.op == "eq" or self.draft.random.random() < 0.8:
            self._derive(formula)
        self.constraints[formula] = set()
        return self._mend(formula) or self.satisfy()

    def _cell_of(self, term: Term) -> Cell | None:
        term, draft = bare(term), self.draft
        if term.op == "var":
            return term, None
        if term.op == "app" and term.args[0] in draft.recurrences:
            _, first, shift, _ = draft.recurrences[term.args[0]].parts
            if draft.value(term.args[1]) >= first + shift:
                return None
        if (
            term.op == "app"
            and term.args[0].op == "var"
            and all(a.sort == INTEGER for a in term.args[1:])
        ):
            return draft.cell(term.args[0], tuple(map(draft.value, term.args[1:])))
        return None

    def _derive(self, formula: Term) -> None:
        """Let an update rule, a subgradient or a minimiser compute its subject."""
        draft = self.draft
        cell = (
            self._cell_of(formula.args[0])
            if formula.op in ("eq", "subgradient", "minimiser")
            else None
        )
        if (
            cell is None
            or cell in draft.derived
            or cell in self.fixed
            or formula.args[0].sort == INTEGER
        ):
            return

        def value() -> Any:
            if formula.op == "eq":
                return draft.value(formula.args[1])
            bowl, _, _ = draft.bowl_of(draft.unguarded(formula.args[-1]))
            if formula.op == "subgradient":
                found = bowl.gradient(
                    coordinates(draft.value(formula.args[1])), or_subgradient=True
                )
            else:
                curvature = bowl.curvature or fmpq(1)
                lowest = M.minus(bowl.centre, tuple(s / curvature for s in bowl.slope))
                found = draft.project(lowest, formula.args[-1].args[0])
            return found[0] if formula.args[0].sort.is_scalar else found

        draft.forget()
        with suppress(*UNSETTLED):
            value()
        if cell not in draft.reads:
            draft.derived[cell] = value
            draft.forget()
            for constraint in list(self.constraints):
                if cell in self.constraints[constraint]:
                    self._fails(constraint)

    def _fails(self, formula: Term) -> bool:
        self.draft.forget()
        excess = self.draft.excess(formula)
        self.constraints[formula] = set(self.draft.reads)
        return not excess <= 0

    def broken(self, change: Change | None = None) -> list[Term]:
        touched = (
            c
            for c, cells in self.constraints.items()
            if change is None or not cells.isdisjoint(change)
        )
        return [constraint for constraint in touched if not self.draft.excess(constraint) <= 0]

    def satisfy(self, rounds: int = 4) -> bool:
        for _ in range(rounds):
            broken = self.broken()
            if not broken:
                return True
            self._mend(broken[0], may_break=True)
        return not self.broken()

    def _mend(self, formula: Term, *, may_break: bool = False) -> bool:
        if not self._fails(formula):
            return (
                not self.broken(dict.fromkeys(self.constraints[formula]))
                if self.draft.derived
                else True
            )
        draft, fallback = self.draft, None
        cells = [cell for cell in draft.reads if cell not in self.fixed]
        cells.sort(key=lambda cell: sum(cell in own for own in self.constraints.values()))
        for trial in range(_TRIES if cells else 0):
            cell = cells[0] if trial < 2 else draft.random.choice(cells)
            for change in self._moves(formula, cell, cells):
                old = draft.assign(change)
                if draft.excess(formula) <= 0:
                    if not self.broken(change):
                        return not self._fails(formula)
                    fallback = change
                draft.assign(old)
        if may_break and fallback:
            draft.assign(fallback)
        return False

    def _moves(self, formula: Term, cell: Cell, cells: list[Cell]) -> Iterator[Change]:
        draft, value = self.draft, self.draft.values[cell]
        is_relation = formula.op in ("le", "lt", "eq") and not isinstance(value, Bowl | Box)
        is_integer = (cell[0].sort.element or cell[0].sort) == INTEGER
        if formula.op != "eq" or draft.random.random() < 0.3:
            yield {cell: draft.draw(cell)}
        with suppress(*UNSETTLED, ZeroDivisionError, OverflowError, ValueError):
            if isinstance(value, Bowl):
                yield from ({cell: bowl} for bowl in self._reshaped(formula, value))
            elif is_relation:
                kin = [other for other in cells if other[0] is cell[0]]
                for direction in (
                    _axis(value, cell, draft.random.randrange(8)),
                    {c: draft.values[c] for c in kin},
                ):
                    for change in self._solved(formula, direction):
                        yield _whole(change) if is_integer else change
        if isinstance(value, tuple):
            twins = [
                draft.values[c]
                for c in cells
                if c != cell
                and isinstance(draft.values[c], tuple)
                and len(draft.values[c]) == len(value)
            ]
            yield {
                cell: draft.random.choice(
                    [*twins, tuple(x / 2 for x in value), tuple(x * 0 for x in value)]
                )
            }

    def _reshaped(self, formula: Term, bowl: Bowl) -> Iterator[Bowl]:
        draft = self.draft
        while formula.op == "forall":
            formula = bare(formula.args[0].args[1])
        if formula.op in ("convex", "smooth", "lipschitz") and not formula.args[0].loose:
            bound = draft.value(formula.args[0])
            bound = bound if isinstance(bound, fmpq) else fmpq(0)
            if formula.op == "lipschitz":
                yield replace(
                    bowl, curvature=fmpq(0), kink=bound, slope=tuple(x * 0 for x in bowl.slope)
                )
            for curvature in draft.random.sample([bound, -bound, bound * 2, bound + 1], 4):
                yield replace(
                    bowl, curvature=curvature, kink=bowl.kink * int(formula.op == "convex")
                )
        elif formula.op == "gradient":
            yield replace(bowl, kink=fmpq(0))
        else:
            points = [
                v
                for v in draft.values.values()
                if not isinstance(v, Bowl | Box) and len(coordinates(v)) == len(bowl.centre)
            ]
            yield replace(
                bowl,
                centre=coordinates(draft.random.choice(points or [bowl.centre])),
                slope=tuple(x * 0 for x in bowl.slope),
            )

    def _solved(self, formula: Term, direction: Change) -> Iterator[Change]:
        """Steps along a direction to where the sides meet, if they move linearly, and beyond."""
        draft = self.draft

        def moved(step: fmpq) -> Change:
            return {cell: _plus(draft.values[cell], d, step) for cell, d in direction.items()}

        def gap(step: fmpq) -> Any:
            old = draft.assign(moved(step))
            try:
                gaps = M.minus(*(coordinates(draft.value(side)) for side in formula.args))
                return max(gaps, key=lambda x: abs(as_float(x)))
            finally:
                draft.assign(old)

        start, slope = gap(fmpq(0)), gap(fmpq(1)) - gap(fmpq(0))
        is_exact = isinstance(start, fmpq) and isinstance(slope, fmpq)
        step = -start / slope if is_exact else _rational(-as_float(start) / as_float(slope))
        beyond = (
            []
            if formula.op == "eq"
            else draft.random.sample(
                [fmpq(1), fmpq(1, 2), fmpq(1, 4), fmpq(1, 10), fmpq(1, 100)], 2
            )
        )
        steps = [step + extra * (-1 if as_float(slope) > 0 else 1) for extra in [fmpq(0), *beyond]]
        for chosen in steps if draft.random.random() < 0.5 else steps[::-1]:
            if chosen.height_bits() > 200:
                raise Unsure
            yield moved(chosen)


def _rational(x: float) -> fmpq:
    fraction = Fraction(x).limit_denominator(20)
    return fmpq(fraction.numerator, fraction.denominator)


def _axis(value: Any, cell: Cell, which: int) -> Change:
    if isinstance(value, tuple):
        return {cell: tuple(fmpq(k == which % len(value)) for k in range(len(value)))}
    return {cell: fmpq(1)}


def _plus(value: Any, direction: Any, step: fmpq) -> Any:
    if isinstance(value, tuple):
        return tuple(x + d * step for x, d in zip(value, direction, strict=True))
    return value + direction * step


def _whole(change: Change) -> Change:
    return {cell: fmpq(math.ceil(value)) for cell, value in change.items()}


def nudged(draft: Draft, cell: Cell) -> Any:
    """A value near the cell's own."""
    value, choose = draft.values[cell], draft.random.choice

    def near(x: Any) -> Any:
        step = choose([fmpq(1), fmpq(1, 2), fmpq(1, 4), fmpq(1, 10), fmpq(1, 100)]) * choose(
            [1, -1]
        )
        return choose([x + step, x + step, x * 2, x / 2, -x, x * 10, x / 10])

    if isinstance(value, Box) or draft.random.random() < 0.25:
        return draft.draw(cell)
    if isinstance(value, Bowl):
        field = choose(["curvature", "curvature", "kink", "centre", "slope"])
        own = getattr(value, field)
        moved: Any = tuple(map(near, own)) if isinstance(own, tuple) else near(own)
        return replace(value, **{field: moved})
    if isinstance(value, tuple):
        which, factor = draft.random.randrange(len(value) + 1), near(fmpq(1))
        return tuple(
            near(x) if k == which else x * factor if which == len(value) else x
            for k, x in enumerate(value)
        )
    if (cell[0].sort.element or cell[0].sort) == INTEGER:
        return choose([value + 1, value - 1, min(value * 2, fmpq(5000))])
    return near(value)
