"""Which atoms are parameters, and values for them that meet the facts about them."""

from __future__ import annotations

import math
import random
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from enum import Enum

from symverify.kernel.normal import normal
from symverify.kernel.polynomial import Poly, known_power
from symverify.proving.algebra import (
    is_constant,
    is_structured,
    linear_in,
    objects,
    recency,
    value_sort,
)
from symverify.terms.core import INTEGER, Term, memoised

Constraint = tuple[Poly, str]
_COMPUTED: dict[str, Callable[..., float]] = {
    "pow": math.pow,
    "log": math.log,
    "exp": math.exp,
    "abs": abs,
    "max": max,
    "floor": math.floor,
    "factorial": lambda x: math.gamma(x + 1),
}
_HEAVY = 6


class Style(Enum):
    LINEAR = "enough parameters to make the rest linear"
    MOST = "every plain scalar"
    NONLINEAR = "only what multiplies something weightier"
    FEWEST = "only denominators and constants"


@memoised
def _rank(atom: Term) -> int:
    """How unlike a coefficient an atom is: step sizes are low, inner products high."""
    if is_constant(atom):
        return 0
    if not is_structured(atom):
        return 1
    if (
        atom.op == "app"
        and all(arg.sort == INTEGER for arg in atom.args[1:])
        and atom.sort.is_scalar
    ):
        return 3
    is_light = all(
        sort.kind == "symbol" and sort.indices == len(sort.domains) and sort.inner.kind != "vector"
        for sort in map(value_sort, objects(atom))
    )
    return 3 + (atom.op == "sum") if is_light else _HEAVY


def is_heavy(atom: Term) -> bool:
    return _rank(atom) == _HEAVY


def parameters(polys: Sequence[Poly], bounded: Collection[Term], style: Style) -> set[Term]:
    """The atoms to treat as coefficients."""
    monomials = list(dict.fromkeys(m for poly in polys for m in poly.terms))
    atoms = {atom for m in monomials for atom, _ in m}

    def rank(atom: Term) -> float:
        if atom.op in ("log", "exp") and not is_constant(atom):
            return max(_rank(atom), 2)
        return _rank(atom) + (atom not in bounded and _rank(atom) < _HEAVY) / 2

    found = {a for m in monomials for a, k in m if (k < 0 and a.op != "exp") or is_constant(a)}
    if style == Style.FEWEST:
        return found
    found |= {a for m in monomials for a, _ in m if any(rank(a) < rank(other) for other, _ in m)}
    if style == Style.MOST:
        found |= {
            atom
            for atom in atoms
            if not is_heavy(atom) and atom.op != "sum" and not is_structured(atom)
        }
    while style != Style.NONLINEAR:
        products = [own for m in monomials if len(own := [a for a, _ in m if a not in found]) > 1]
        counts = Counter(a for own in products for a in own if not is_heavy(a))
        if not counts:
            break
        found.add(max(counts, key=lambda a: (counts[a], -recency(a), a.key)))
    # What a parameter is computed from, and the roots of parameters, are parameters.
    for _ in range(2):
        found |= {x for atom in found for x in leaves(atom) if not is_heavy(x) or _square_of(atom)}
        found |= {
            a
            for a in atoms
            if (known := known_power(a))
            and a.op != "exp"
            and found.issuperset(leaves(known[1].term()))
        }
    return found


class Sample:
    """Floating-point values for some atoms. Compound atoms are computed from their parts."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.values: dict[Term, float] = {}

    def of(self, poly: Poly) -> float:
        total = 0.0
        for factors, c in poly.terms.items():
            product = float(c)
            for atom, k in factors:
                product *= self.atom(atom) ** k
            total += product
        return total

    def atom(self, atom: Term) -> float:
        if atom not in self.values:
            if atom.op == "add":
                self.values[atom] = self.of(normal(atom))
            elif square := _square_of(atom):
                self.values[atom] = math.sqrt(self.atom(square))
            elif atom.op in _COMPUTED:
                self.values[atom] = _COMPUTED[atom.op](*(self.of(normal(a)) for a in atom.args))
            else:
                self.values[atom] = self.random.uniform(0.5, 2.0)
        return self.values[atom]

    def meets(self, constraint: Constraint) -> bool:
        value = self.of(constraint[0])
        return abs(value) < 1e-9 if constraint[1] == "eq" else value > -1e-12


def _square_of(atom: Term) -> Term | None:
    """<g, g> for ||g||, where that is a single atom."""
    known = known_power(atom) if atom.op == "norm" else None
    return known[1].term() if known is not None and known[1].term().op == "inner" else None


@memoised
def leaves(term: Term) -> tuple[Term, ...]:
    """The atoms that a sample chooses freely."""
    found: list[Term] = []
    for atom in normal(term).atoms():
        is_compound = atom.op in _COMPUTED or atom.op == "add"
        found += (
            [leaf for arg in atom.args for leaf in leaves(arg)]
            if is_compound
            else [_square_of(atom) or atom]
        )
    return tuple(dict.fromkeys(found))


def draw(
    atoms: Sequence[Term],
    constraints: Sequence[Constraint],
    seed: int,
    *,
    extreme: bool = False,
    tries: int = 24,
) -> Sample | None:
    """A generic point that meets the constraints or, if `extreme`, one that may be near an edge."""
    own = [(c, set(leaves(c[0].term()))) for c in constraints]
    free = list(
        dict.fromkeys(
            leaf for term in (*atoms, *(c[0].term() for c in constraints)) for leaf in leaves(term)
        )
    )
    free.sort(key=lambda leaf: (recency(leaf), leaf.key))
    for trial in range(tries):
        sample = Sample(seed * 1000 + trial)
        try:
            done: set[Term] = set()
            for leaf in free:
                done.add(leaf)
                due = [c for c, needs in own if leaf in needs and needs <= done]
                sample.values[leaf] = _choose(sample, leaf, due, extreme or trial > 8)
            if all(map(sample.meets, constraints)) and all(
                abs(sample.atom(atom)) < 1e9 for atom in atoms
            ):
                return sample
        except (ArithmeticError, ValueError):
            pass
        if trial >= 3:
            sample.random.shuffle(free)
    return None


def _line(term: Term, leaf: Term) -> tuple[Poly, Poly] | None:
    if (_line, leaf) not in term.memo:
        term.memo[_line, leaf] = linear_in(normal(term), leaf)
    line: tuple[Poly, Poly] | None = term.memo[_line, leaf]
    return line


def _choose(sample: Sample, leaf: Term, constraints: Sequence[Constraint], extreme: bool) -> float:
    low, high, rng = -math.inf, math.inf, sample.random
    for poly, kind in constraints:
        if (parts := _line(poly.term(), leaf)) is not None and (slope := sample.of(parts[0])):
            edge = -sample.of(parts[1]) / slope
            if kind == "eq":
                return edge
            low, high = (max(low, edge), high) if slope > 0 else (low, min(high, edge))
    if math.isfinite(low) and math.isfinite(high):
        return low + (high - low) * (
            rng.choice([0.02, 0.5, 0.98]) + rng.uniform(-0.015, 0.015)
            if extreme
            else rng.uniform(0.3, 0.7)
        )
    size = rng.uniform(0.6, 1.9) * (rng.choice([0.03, 1, 12]) if extreme else 1)
    if math.isfinite(low) or math.isfinite(high):
        return low + size if math.isfinite(low) else high - size
    return size * (rng.choice([1, -1]) if extreme else 1)
