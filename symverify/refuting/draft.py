"""A model under construction, whose values are drawn when they are first asked for."""

from __future__ import annotations

import math
from collections.abc import Callable
from random import Random
from typing import Any

from flint import arb, fmpq

from symverify.kernel import model as M
from symverify.kernel import numbers as N
from symverify.kernel.evaluate import Evaluator
from symverify.kernel.model import Bowl, Box, Model, Recurrence, Table
from symverify.kernel.numbers import Span, Undefined, Unsure
from symverify.terms import build as b
from symverify.terms.core import INTEGER, Sort, Term, TooLarge

Cell = tuple[Term, tuple[int, ...] | str | None]
"""A variable, an entry of a sequence, or the `TAIL` that a sequence ends in."""
TAIL = "tail"
UNSETTLED = (Unsure, Undefined, TooLarge)

_SMALL = [
    fmpq(*q)
    for q in ((0, 1), (0, 1), (1, 1), (1, 1), (1, 1), (-1, 1), (2, 1), (-2, 1), (1, 2), (3, 1))
]
_WIDE = [
    fmpq(*q)
    for q in (
        (1, 4),
        (3, 4),
        (3, 2),
        (4, 1),
        (9, 10),
        (1, 10),
        (1, 100),
        (5, 1),
        (9, 1),
        (10, 1),
        (100, 1),
    )
]
_COUNTS = [1, 1, 2, 2, 2, 3, 3, 4, 0]
_LARGE_COUNTS = [4, 5, 6, 9, 10, 16, 25, 49, 100]


class Draft(Evaluator):
    most_terms = 6000

    def __init__(
        self, seed: int, sizes: dict[Term, int], places: dict[Term, int], constants: list[fmpq]
    ) -> None:
        super().__init__({})
        self.random = Random(seed)
        self.places = places  # the argument that each function's properties are about
        self.values: dict[Cell, Any] = {(size, None): fmpq(n) for size, n in sizes.items()}
        self.derived: dict[Cell, Callable[[], Any]] = {}
        self.reads: dict[Cell, None] = {}
        self.spread = 0.0 if seed < 6 else self.random.choice([0.0, 0.3, 0.7])
        self.constants = constants
        self.is_large = seed >= 12 and seed % 5 == 0
        self.length = (
            0
            if seed % 7 == 6 or (self.is_large and seed % 10)
            else self.random.choice([2, 3, 4, 6])
        )
        self.active: set[Cell] = set()
        self.work = 0

    def horizon(self) -> int:
        return self.length

    def forget(self) -> None:
        self.work += 1 + len(self.known) // 20 + self.terms // 2
        self.known, self.reads, self.runs, self.terms = {}, {}, {}, 0

    def assign(self, changes: dict[Cell, Any]) -> dict[Cell, Any]:
        """Change some values, and return the old ones."""
        old = {cell: self.values[cell] for cell in changes}
        self.values |= changes
        self.forget()
        return old

    def cell(self, symbol: Term, index: M.Vector | None) -> Cell:
        if index is None:
            return symbol, None
        listed = tuple(int(k.p) for k in index if isinstance(k, fmpq) and abs(k) <= self.length)
        return symbol, listed if index and len(listed) == len(index) else TAIL

    def lookup(self, symbol: Term, index: M.Vector | None) -> Any:
        cell = self.cell(symbol, index)
        if cell in self.derived and cell not in self.active:
            self.active.add(cell)
            try:
                self.values[cell] = _exact(self.derived[cell]())
            finally:
                self.active.discard(cell)
            return self.values[cell]
        if cell not in self.values:
            self.values[cell] = self.draw(cell)
        self.reads[cell] = None
        return self.values[cell]

    def number(self) -> fmpq:
        if self.random.random() >= self.spread:
            return self.random.choice(_SMALL)
        size = self.random.choice(
            self.constants if self.constants and self.random.random() < 0.2 else _WIDE
        )
        return size * self.random.choice([1, 1, -1])

    def vector(self, sort: Sort) -> tuple[fmpq, ...]:
        size = self.dimension(sort)
        if not 1 <= size <= 200:
            raise Unsure
        if size > 1 and self.random.random() < 0.3:
            axis, length = self.random.randrange(size), self.number()
            return tuple(length if k == axis else fmpq(0) for k in range(size))
        return tuple(self.number() for _ in range(size))

    def draw(self, cell: Cell) -> Any:
        sort, choose = cell[0].sort, self.random.choice
        if sort.kind == "set":
            return Box(choose([None, None, fmpq(1), fmpq(1), fmpq(2)]))
        places = [k for k, domain in enumerate(sort.domains) if domain.sort.inner != INTEGER]
        if places and sort.inner.kind == "real":
            place = self.places.get(cell[0], places[0])
            point, shape = sort.domains[place].sort.inner, self.random.randrange(5)
            curvature = abs(self.number()) * choose([1, 1, 1, -1]) if shape < 3 else fmpq(0)
            zero = (fmpq(0),) * self.dimension(point)
            slope = self.vector(point) if shape in (2, 4) else zero
            return Bowl(
                place,
                curvature,
                fmpq(shape == 3),
                choose([zero, self.vector(point)]),
                slope,
                choose([fmpq(0), fmpq(0), self.number()]),
            )
        sort = sort.element or sort
        if sort == INTEGER:
            return fmpq(
                choose(_LARGE_COUNTS if self.is_large and self.random.random() < 0.7 else _COUNTS)
            )
        if cell[1] == TAIL and self.length and self.random.random() < 0.6:
            return fmpq(0) if sort.is_scalar else (fmpq(0),) * self.dimension(sort)
        return self.number() if sort.is_scalar else self.vector(sort)

    def excess(self, formula: Term) -> float:
        """Positive just where the formula fails, and then the larger the more it fails by."""
        try:
            is_true = self.value(formula)
            if formula.op not in ("le", "lt", "eq"):
                return -1.0 if is_true else 1.0
            left, right = (
                [as_float(x) for x in M.coordinates(self.value(side))] for side in formula.args
            )
        except Undefined:
            return 2.0
        except (Unsure, TooLarge):
            return math.nan
        gap = math.dist(left, right) if formula.op == "eq" else left[0] - right[0]
        relative = gap / (1e-9 + sum(map(abs, left + right))) + 1e-3 * math.tanh(gap)
        relative = relative if math.isfinite(relative) else 0.0
        return min(relative, 0.0) if is_true else max(relative, 1e-300)

    def finished(self) -> Model:
        model: Model = {}
        for (symbol, index), value in list(self.values.items()):
            if index is None:
                model[symbol] = value
                continue
            if symbol not in model:
                model[symbol] = Table({}, self.values.get((symbol, TAIL), value))
            if isinstance(index, tuple):
                model[symbol].entries[index] = value
        for symbol, recurrence in self.recurrences.items():
            spare = model.get(symbol) or Table({}, self.draw((symbol, TAIL)))
            model[symbol] = Table(spare.entries, spare.otherwise, recurrence)
        return model

    def fit_enclosures(self) -> None:
        """Choose, for each recurrence, a set that its steps do not leave."""
        for symbol, recurrence in self.recurrences.items():
            _, first, shift, _ = recurrence.parts
            self.forget()
            entries = [
                self.value(b.make("app", symbol, b.num(first + shift + k))) for k in range(8)
            ]
            values = [as_float(x) for entry in entries for x in M.coordinates(entry)]
            low, high, size = min(values), max(values), max(1.0, *map(abs, values))
            options = [
                (0, math.inf),
                (low / 2, math.inf),
                (low / 2, 2 * high),
                (-size, size),
                (-2 * size, 2 * size),
                (0, 1),
            ]
            spans = [Span(arb(start), arb(end)) for start, end in options[::-1]]
            for span in (*spans, Span(arb(0), arb.pos_inf(), True), N.ANYTHING):
                self.recurrences[symbol] = Recurrence(recurrence.hypothesis, span)
                self.forget()
                if self.excess(recurrence.hypothesis) <= 0:
                    break


def as_float(x: N.Real) -> float:
    try:
        return float(x.low if isinstance(x, Span) else x)
    except OverflowError:
        return math.inf if N.span(x).low > 0 else -math.inf


def _exact(value: Any) -> Any:
    if any(isinstance(x, Span) for x in M.coordinates(value)):
        raise Unsure
    return value
