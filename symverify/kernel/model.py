"""Concrete objects for counterexamples, and what is known about them.

Each test of a property answers True only where a short theorem gives it, and otherwise raises
Unsure. Sets and functions live in any dimension; a scalar is a vector with one coordinate.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

from flint import fmpq

from symverify.kernel import numbers as N
from symverify.kernel.normal import normal
from symverify.kernel.numbers import Real, Span, Unsure
from symverify.terms.binding import lam, opened
from symverify.terms.build import UNBOUNDED, sub
from symverify.terms.core import INTEGER, Term, memoised, subterms

Vector = tuple[Real, ...]
Model = dict[Term, Any]
"""A value for each variable: a rational, a vector, a `Box`, or a `Table` for a symbol."""


def coordinates(value: Any) -> Vector:
    return value if isinstance(value, tuple) else (value,)


def dot(x: Vector, y: Vector) -> Real:
    return sum((p * q for p, q in zip(x, y, strict=True)), fmpq(0))


def length(x: Vector) -> Real:
    if len(x) == 1:
        return N.absolute(x[0])
    return N.power(sum((N.power(p, fmpq(2)) for p in x), fmpq(0)), fmpq(1, 2))


def minus(x: Vector, y: Vector) -> Vector:
    return tuple(p - q for p, q in zip(x, y, strict=True))


def at_most(x: Real, y: Real) -> bool:
    return not N.is_positive(x - y)


def confirmed(holds: bool) -> bool:
    if not holds:
        raise Unsure
    return True


@dataclass(frozen=True)
class Box:
    """The cube [-radius, radius]^d, or the whole space: closed, convex and not empty."""

    radius: fmpq | None

    def contains(self, x: Vector) -> bool:
        radius = self.radius
        return radius is None or all(at_most(N.absolute(p), abs(radius)) for p in x)

    def project(self, x: Vector) -> Vector:
        if self.radius is None:
            return x
        return tuple(N.maximum(-abs(self.radius), -N.maximum(-p, -abs(self.radius))) for p in x)


@dataclass(frozen=True)
class Bowl:
    """x -> curvature/2 ||x - centre||^2 + kink ||x - centre|| + <slope, x> + offset.

    It is a function of the argument at `place`, and ignores any other.
    """

    place: int
    curvature: fmpq
    kink: fmpq
    centre: Vector
    slope: tuple[fmpq, ...]
    offset: fmpq

    def value(self, x: Vector) -> Real:
        away = minus(x, self.centre)
        smooth = self.curvature / 2 * dot(away, away) + dot(self.slope, x) + self.offset
        return smooth + self.kink * length(away) if self.kink else smooth

    def gradient(self, x: Vector, *, or_subgradient: bool = False) -> Vector:
        away, rate = minus(x, self.centre), self.curvature
        pull: Real = fmpq(0)
        if self.kink and not N.is_zero(length(away)):
            pull = self.kink * N.inverse(length(away))
        elif self.kink and not or_subgradient:
            raise Unsure  # on a thin domain the function may still have a derivative here
        return tuple((rate + pull) * p + s for p, s in zip(away, self.slope, strict=True))

    def is_convex(self, modulus: Real, sign: int) -> bool:
        return confirmed(sign * self.kink >= 0 and at_most(modulus, sign * self.curvature))

    def is_lipschitz(self, bound: Real, reach: Real | None) -> bool:
        """`reach` bounds the norm of the domain's points, if they are bounded."""
        steepest = length(self.slope) + abs(self.kink)
        if self.curvature:
            if reach is None:
                raise Unsure
            steepest = steepest + abs(self.curvature) * (reach + length(self.centre))
        return confirmed(at_most(steepest, bound))

    def is_smooth(self, bound: Real) -> bool:
        return confirmed(not self.kink and at_most(abs(self.curvature), bound))

    def is_supported(self, g: Vector, x: Vector, box: Box) -> bool:
        """Whether g is a subgradient at x, relative to any subset of the box that has x."""
        self.is_convex(fmpq(0), 1)
        excess = minus(g, self.gradient(x, or_subgradient=True))
        if self.kink and N.is_zero(length(minus(x, self.centre))):
            return confirmed(at_most(length(excess), self.kink))
        # The excess is normal to the box at x just when x is the projection of x + excess.
        pushed = tuple(p + q for p, q in zip(x, excess, strict=True))
        return confirmed(N.is_zero(length(minus(box.project(pushed), x))))


class RecurrenceParts(NamedTuple):
    sequence: Term
    first: int
    shift: int
    step: Term


@dataclass(frozen=True)
class Recurrence:
    """The hypothesis `x_{t + shift} = step(t)` for all t >= first, as the way to continue x.

    `enclosure` is claimed to hold every coordinate of the entries that it gives. Evaluating the
    hypothesis checks that claim, which also shows that each step is defined.
    """

    hypothesis: Term
    enclosure: Span

    @property
    def parts(self) -> RecurrenceParts:
        parts = recurrence_parts(self.hypothesis)
        assert parts is not None
        return parts


@memoised
def recurrence_parts(hypothesis: Term) -> RecurrenceParts | None:
    """The sequence, the first t, the shift and the step, if a formula has that form."""
    if hypothesis.op != "forall" or hypothesis.args[0].args[1].op != "eq":
        return None
    domain, (t, equation) = hypothesis.args[0].args[0], opened(hypothesis.args[0])
    entry, is_endless = equation.args[0], domain.op == "range" and domain.args[1] is UNBOUNDED
    if not (
        is_endless and domain.args[0].op == "num" and entry.op == "app" and len(entry.args) == 2
    ):
        return None
    shift = normal(sub(entry.args[1], t)).value if entry.args[1].sort == INTEGER else None
    if shift is None or entry.args[0].sort.indices != 1 or entry.sort == INTEGER:
        return None
    step = lam(t, domain, equation.args[1])
    return RecurrenceParts(entry.args[0], int(domain.args[0].data.p), int(shift.p), step)


def are_well_founded(hypotheses: list[Term]) -> bool:
    """Whether each step uses only earlier entries, or the same entry of an earlier recurrence."""
    parts = [found for found in map(recurrence_parts, hypotheses) if found is not None]
    order = {symbol: place for place, (symbol, *_) in enumerate(parts)}
    for place, (_, _, shift, step) in enumerate(parts):
        t, body = opened(step)
        for use in (u for u in subterms(body) if u.op == "app" and u.args[0] in order):
            offset = None if use.loose else normal(sub(use.args[1], t)).value
            if offset is None or (offset, order[use.args[0]]) >= (shift, place):
                return False
    return len(order) == len(hypotheses)


@dataclass
class Table:
    """A sequence or family: the listed entries, and one value at every other index."""

    entries: dict[tuple[int, ...], Any]
    otherwise: Any
    recurrence: Recurrence | None = None  # from where it starts, it overrules both

    def lookup(self, index: Vector) -> Any:
        exact = tuple(int(k.p) for k in index if isinstance(k, fmpq))
        if len(exact) == len(index):
            return self.entries.get(exact, self.otherwise)
        for listed in self.entries:
            if all(_may_be(k, n) for k, n in zip(index, listed, strict=True)):
                raise Unsure
        return self.otherwise


def _may_be(index: Real, n: int) -> bool:
    return not (index.low > n or index.high < n) if isinstance(index, Span) else index == n
