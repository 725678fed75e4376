"""Finds facts that add up to a contradiction, with multipliers that are functions of parameters.

A linear program at a sample of the parameters chooses the facts. The multipliers are then solved
for exactly, and their signs are smaller goals. Where a sign fails, another sample is drawn there.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass

from symverify.kernel import polynomial as P
from symverify.kernel.polynomial import Monomial, Poly
from symverify.kernel.rules import Summand, Theorem
from symverify.prove import samples, signs, solvers
from symverify.prove.algebra import collect, solve
from symverify.prove.context import Context, Effort, Stuck, attempt
from symverify.prove.samples import Constraint, Sample
from symverify.terms import build as b
from symverify.terms.core import Term

_SCALE = "scale"


@dataclass(eq=False)
class Column:
    """A polynomial that is positive, nonnegative or zero, as `kind` says."""

    poly: Poly
    kind: str
    factors: Callable[[], tuple[Theorem, ...]]  # whose product it is
    cost: float = 1.0
    times: Poly = P.ONE  # for an equation, what its theorem is multiplied by


class Undecided(Stuck):
    """A certificate exists where this relation holds, so a split on it may finish the proof."""

    def __init__(self, relation: Term) -> None:
        self.relation = relation


class Problem:
    """The columns over their monomials in the atoms that are not parameters."""

    def __init__(self, context: Context, columns: Sequence[Column], parameters: set[Term]) -> None:
        self.context, self.parameters = context, parameters
        self.columns: list[Column] = []
        self.rows: dict[Column, dict[Monomial, Poly]] = {}
        self.constraints: list[Constraint] = []
        self.known: list[Column] = []  # the facts about the parameters alone
        self.goal = columns[0]
        self.add([*columns, Column(P.ONE, "lt", tuple, 0.01)])

    def add(self, columns: Sequence[Column]) -> None:
        for column in columns:
            rows = self.rows[column] = collect(column.poly, lambda atom: atom not in self.parameters)
            if column is self.goal or set(rows) != {()} or column.poly.value is not None:
                self.columns.append(column)
            else:
                self.known.append(column)
                self.constraints.append((column.poly, column.kind))

    def draw(self, seed: int, extra: Sequence[Constraint] = (), *, extreme: bool = False) -> Sample | None:
        used = dict.fromkeys(a for rows in self.rows.values() for c in rows.values() for a in c.atoms())
        return samples.draw(list(used), [*self.constraints, *extra], seed, extreme=extreme)

    def numeric(self, column: Column, sample: Sample) -> dict[Hashable, float]:
        values = {row: sample.of(c) for row, c in self.rows[column].items()}
        size = max(map(abs, values.values()), default=0.0)
        return {row: value / size for row, value in values.items() if abs(value) > 1e-13 * size}

    def refute(self) -> list[Summand]:
        """Summands that add up to zero, one of them strictly positive."""
        sample, doubt = self.draw(0), None
        for trial in range(1, 4):
            if sample is None:
                break
            try:
                multipliers = self._multipliers(sample)
            except ArithmeticError:
                break
            if multipliers is None:
                doubt = None
                break
            bad = next((m for c, m in multipliers.items() if c.kind != "eq" and self._is_negative(m)), None)
            if bad is None:
                try:
                    return self._summands(multipliers)
                except Undecided as undecided:
                    doubt, sample = doubt or undecided, self.draw(trial, extreme=True)
            else:
                doubt, sample = doubt or Undecided(signs.signed(bad, False)), self._is_negative(bad)
        raise doubt or Stuck

    def _is_negative(self, multiplier: Poly) -> Sample | None:
        """A sample at which a multiplier is negative."""
        if multiplier.value is not None or self.context.holds(signs.signed(multiplier, False)):
            return None
        found = self.draw(7, [(-multiplier, "lt")], extreme=True)
        return found if found is not None and found.of(multiplier) < -1e-9 else None

    def _multipliers(self, sample: Sample) -> dict[Column, Poly] | None:
        table = [self.numeric(column, sample) for column in self.columns]
        alive = solvers.cancellable(table, [column.kind == "eq" for column in self.columns])
        if not any(self.columns[k].kind == "lt" for k in alive):
            return None
        self.context.search.spend(10 + len(alive) // 3)
        signed = [(k, s) for k in alive for s in ((1, -1) if self.columns[k].kind == "eq" else (1,))]
        matrix = [{row: s * value for row, value in table[k].items()} for k, s in signed]
        costs = [self.columns[k].cost for k, _ in signed]
        scaled = [{**own, _SCALE: 1.0} if self.columns[k].kind == "lt" else own for own, (k, _) in zip(matrix, signed, strict=True)]
        found = solvers.linear_program(scaled, costs, {_SCALE: 1.0})
        if found is None:
            return None
        support = [self.columns[k] for (k, _), value in zip(signed, found, strict=True) if value > 1e-10]
        multipliers, rest = self._solved(support, sample)
        if rest.is_zero():
            return multipliers
        # What is left is below the solver's tolerance: magnify it, and solve for it alone.
        residue = Column(rest, "eq", tuple)
        self.rows[residue] = collect(rest, lambda atom: atom not in self.parameters)
        own = [self.numeric(column, sample) for column in support]
        matrix = [*table, *({row: -value for row, value in each.items()} for each in own)]
        target = {row: -value for row, value in self.numeric(residue, sample).items()}
        del self.rows[residue]
        found = solvers.linear_program(matrix, [float(c not in support) for c in self.columns] + [0.0] * len(own), target)
        more = [c for c, value in zip(self.columns, found or (), strict=False) if value > 1e-10 and c not in support]
        multipliers, rest = self._solved(support + more, sample)
        return multipliers if rest.is_zero() else None

    def _solved(self, support: list[Column], sample: Sample) -> tuple[dict[Column, Poly], Poly]:
        strict = [column for column in support if column.kind == "lt"]
        pivot = self.goal if self.goal in support else strict[0]
        others = [column for column in support if column is not pivot]
        target = {row: -c for row, c in self.rows[pivot].items()}

        def is_usable(entry: Poly) -> bool:
            return entry.value is not None or abs(sample.of(entry)) > 1e-11

        self.context.search.spend(len(support) ** 2 // 4)
        found = solve([self.rows[column] for column in others], target, is_usable)  # type: ignore[arg-type, misc]
        multipliers = {pivot: P.ONE} | {c: m for c, m in zip(others, found, strict=True) if m}
        return multipliers, P.total(column.poly * m for column, m in multipliers.items())

    def _summands(self, multipliers: dict[Column, Poly]) -> list[Summand]:
        summands, is_strict = list[Summand](), False
        for column, multiplier in multipliers.items():
            if column.kind == "eq":
                summands.append(((multiplier * column.times).term(), column.factors()))
                continue
            sign = None
            if column.kind == "lt" and not is_strict:
                sign = attempt(self._sign, multiplier, True)
                is_strict = sign is not None
            summands.append((b.ONE, (sign or self._sign(multiplier, False), *column.factors())))
        if not is_strict:
            strict = next((m for column, m in multipliers.items() if column.kind == "lt"), None)
            raise Undecided(signs.signed(strict, True)) if strict is not None else Stuck
        return summands

    def _sign(self, multiplier: Poly, strict: bool) -> Theorem:
        goal, context = signs.signed(multiplier, strict), self.context
        found = attempt(context.prove, goal, Effort.SIGNS)
        if found is None and multiplier.value is None:
            inner = context.knowing(theorem for c in self.known if len(own := c.factors()) == 1 for theorem in own)
            found = attempt(inner.prove, goal, Effort.SIGNS) or attempt(self._deeper, inner, goal)
        if found is None:
            raise Stuck if multiplier.value is not None else Undecided(goal)
        return found

    @staticmethod
    def _deeper(context: Context, goal: Term) -> Theorem:
        with context.search.once("multiplier"), context.search.budget(2500):
            return context.prove(goal, Effort.RICH)
