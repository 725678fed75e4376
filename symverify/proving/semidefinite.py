"""Suggests squares whose direction depends on the parameters.

A semidefinite program at a sample gives numeric multipliers. They are then pinned down as
functions of the parameters: by the monomials that no square has, by the entries and null vectors
that vanish numerically, and by the 2 x 2 minors. The LDL^T factors of what remains are the squares.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from fractions import Fraction
from itertools import combinations

from flint import fmpq

from symverify.kernel import polynomial as P
from symverify.kernel.normal import dot
from symverify.kernel.polynomial import Monomial, Poly
from symverify.proving import solvers, squares
from symverify.proving.algebra import collect, powers
from symverify.proving.certificate import Problem
from symverify.proving.context import Stuck
from symverify.proving.samples import Sample
from symverify.terms import build as b
from symverify.terms.core import REAL, Term

MAX_BLOCK, MAX_COLUMNS, MAX_UNKNOWNS = 14, 400, 12
_TOLERANCE = 2e-3
Basis = list[Term | None]
Rows = dict[Monomial, Poly]


def suggest(problem: Problem) -> list[Poly]:
    blocks, sample = _blocks(problem), problem.draw(0)
    columns = [c for c in problem.columns[1:] if not c.is_square]
    if (
        sample is None
        or not blocks
        or max(map(len, blocks)) > MAX_BLOCK
        or len(columns) > MAX_COLUMNS
    ):
        raise Stuck
    signed = [c for c in columns if c.kind != "eq"]
    tables = [problem.rows[c] for c in (*signed, *(c for c in columns if c.kind == "eq"))]
    tables += [
        _root_law(problem, atom)
        for block in blocks
        for atom in block
        if atom and P.known_power(atom)
    ]
    cells = [(u, v) for block in blocks for j, v in enumerate(block) for u in block[: j + 1]]
    numeric = [{row: sample.of(c) for row, c in table.items()} for table in tables]
    sizes = [max(map(abs, column.values()), default=0.0) or 1.0 for column in numeric]
    goal = {row: -sample.of(c) for row, c in problem.rows[problem.goal].items()}
    unit = max(map(abs, goal.values()), default=0.0) or 1.0
    problem.context.search.spend(100 + len(columns))
    found = solvers.semidefinite_program(
        [
            {row: v / size for row, v in column.items()}
            for column, size in zip(numeric, sizes, strict=True)
        ]
        + [{_row(u, v): 1.0 if u is v else 2.0} for u, v in cells],
        [c.cost + 0.1 for c in signed]
        + [0.0] * (len(tables) - len(signed))
        + [1e-3 * (u is v) for u, v in cells],
        len(signed),
        [len(block) for block in blocks],
        {row: value / unit for row, value in goal.items()},
    )
    if found is None:
        raise Stuck
    if sum(abs(value) > _TOLERANCE / 4 for value in found[: len(tables)]) > MAX_UNKNOWNS:
        raise Stuck
    rest: Rows = {row: -c for row, c in problem.rows[problem.goal].items()}
    pinning = _Pinning(sample, unit)
    for table, value, size in zip(tables, found, sizes, strict=False):
        if abs(value) > _TOLERANCE / 4:
            unknown = pinning.unknown(value * unit / size)
            rest |= {row: rest.get(row, P.ZERO) - c * unknown for row, c in table.items()}
    entries = {(u, v): rest.pop(_row(u, v), P.ZERO) * fmpq(1, 1 if u is v else 2) for u, v in cells}
    entries |= {(v, u): entry for (u, v), entry in entries.items()}
    pinning.pin_all(list(rest.values()), entries, blocks)
    forms = [
        {(u, v): e for u in block for v in block if (e := pinning.value(entries[u, v]))}
        for block in blocks
    ]
    return [root for form in forms for root in squares.decomposition(form)]


def _blocks(problem: Problem) -> list[Basis]:
    """The vectors of each space, and the scalars that occur squared or multiplied, with 1."""
    spaces: dict[Hashable, dict[Term | None, None]] = {}
    for column in (c for c in problem.columns if c.cost < 2):
        for row in problem.rows[column]:
            degree = sum(k for _, k in row)
            for atom, _ in row:
                if atom.op == "inner" and degree == 1:
                    spaces.setdefault(atom.args[0].sort, {}).update(dict.fromkeys(atom.args))
                elif degree == 2 or (P.known_power(atom) or (0,))[0] == 2:
                    spaces.setdefault(REAL, {None: None})[atom] = None
    return [list(basis) for basis in spaces.values()]


def _row(u: Term | None, v: Term | None) -> Monomial:
    """The monomial of a block's entry. The square of a root is kept as it is."""
    if u is not None and u is v and u.sort.is_scalar:
        return ((u, 2),)
    return next(iter(dot(*(P.ONE if x is None else P.of_atom(x) for x in (u, v))).terms))


def _root_law(problem: Problem, root: Term) -> Rows:
    square = P.of_atom(root) ** 2
    return {((root, 2),): -P.ONE, **collect(square, lambda atom: atom not in problem.parameters)}


class _Pinning:
    """Unknown multipliers with numeric values, eliminated one by one."""

    def __init__(self, sample: Sample, unit: float) -> None:
        self.sample, self.tolerance = sample, _TOLERANCE * unit
        self.unknowns: list[Term] = []
        self.solved: list[tuple[Term, Poly]] = []

    def unknown(self, value: float) -> Poly:
        self.unknowns.append(b.var("#multiplier", REAL, len(self.unknowns)))
        self.sample.values[self.unknowns[-1]] = value
        return P.of_atom(self.unknowns[-1])

    def value(self, poly: Poly) -> Poly:
        for atom, value in self.solved:
            parts = powers(poly, atom)
            if set(parts) - {0}:
                poly = P.total(c * value**k for k, c in parts.items()).cancelled()
        return poly

    def pin(self, zero: Poly) -> None:
        zero = self.value(zero)
        slopes = [
            (a, parts)
            for a in zero.atoms()
            if a in self.unknowns and set(parts := powers(zero, a)) <= {0, 1}
        ]
        slopes = [
            (a, p) for a, p in slopes if abs(self.sample.of(p[1])) > 1e-9 and not self.open_in(p[1])
        ]
        if slopes:
            atom, parts = min(slopes, key=lambda slope: len(slope[1][1].terms))
            self.solved.append((atom, (-parts.get(0, P.ZERO) / parts[1]).cancelled()))

    def open_in(self, poly: Poly) -> list[Term]:
        return [atom for atom in poly.atoms() if atom in self.unknowns]

    def pin_all(self, others: list[Poly], entries: squares.Form, blocks: list[Basis]) -> None:
        for zero in others:
            self.pin(zero)
        for entry in entries.values():
            if abs(self.sample.of(entry)) < self.tolerance:
                self.pin(entry)
        for block in blocks:
            for null in self._null_vectors(entries, block):
                for u in block:
                    self.pin(P.total(entries[u, v] * c for v, c in zip(block, null, strict=True)))
        minors = [
            entries[u, u] * entries[v, v] - entries[u, v] ** 2
            for block in blocks
            for u, v in combinations(block, 2)
        ]
        for atom in self.unknowns:
            if all(atom is not done for done, _ in self.solved):
                self.solved.append((atom, self._best(atom, [*entries.values(), *minors])))

    def _null_vectors(self, entries: squares.Form, block: Basis) -> Iterator[list[fmpq]]:
        """The vectors of the numeric null space that have small rational coordinates."""
        import numpy

        values, vectors = numpy.linalg.eigh(
            [[self.sample.of(entries[u, v]) for v in block] for u in block]
        )
        null = vectors[:, values < self.tolerance].T
        for k in range(len(null)):
            pivot = int(numpy.argmax(abs(null[k])))
            null[k] /= null[k, pivot]
            null -= numpy.outer(
                numpy.where(numpy.arange(len(null)) == k, 0, null[:, pivot]), null[k]
            )
        for vector in null:
            rounded = [Fraction(x).limit_denominator(6) for x in vector]
            if all(abs(x - float(r)) < _TOLERANCE for x, r in zip(vector, rounded, strict=True)):
                yield [fmpq(r.numerator, r.denominator) for r in rounded]

    def _best(self, atom: Term, nonnegative: list[Poly]) -> Poly:
        """The root or vertex nearest the numeric value or, failing that, that value rounded."""
        wanted, options = self.sample.values[atom], []
        for poly in map(self.value, nonnegative):
            parts = powers(poly, atom)
            if self.open_in(poly) == [atom] and max(parts) == 2:
                options.append(-parts.get(1, P.ZERO) / (parts[2] * 2))
            for piece, _ in poly.factor()[1] if self.open_in(poly) == [atom] else ():
                if max(parts := powers(piece, atom)) == 1:
                    options.append(-parts.get(0, P.ZERO) / parts[1])
        best = min(options, key=lambda option: abs(self.sample.of(option) - wanted), default=None)
        if best is not None and abs(self.sample.of(best) - wanted) < 0.3 * abs(wanted):
            return best.cancelled()
        rounded = Fraction(wanted).limit_denominator(200)
        return P.constant(fmpq(rounded.numerator, rounded.denominator))
