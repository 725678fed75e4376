"""Collects the facts near a goal, in widening rounds."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from symverify.kernel.normal import normal
from symverify.kernel.polynomial import Poly
from symverify.kernel.rules import Theorem
from symverify.prove import signs
from symverify.prove.algebra import canonical, gap
from symverify.prove.context import Context, attempt
from symverify.prove.instances import Focus, instances, quantified
from symverify.prove.simplify import as_signed, simplify
from symverify.terms import build as b
from symverify.terms.core import Term, memoised, subterms

RELATIONS = ("le", "lt", "eq")
MAX_STATED = 40  # facts taken from the context in one round
MAX_QUANTIFIED = 24


@dataclass(eq=False)
class Fact:
    """A relation, with its `right - left` simplified."""

    context: Context
    source: Theorem
    poly: Poly

    @property
    def kind(self) -> str:
        return self.source.statement.op

    @property
    def is_scalar(self) -> bool:
        return self.source.statement.args[0].sort.is_scalar

    @cached_property
    def theorem(self) -> Theorem:
        is_same = self.poly.terms == gap(self.source.statement).terms
        return self.source if is_same else as_signed(self.context, self.source)


@memoised
def is_structured(term: Term) -> bool:
    """Whether a term has vectors, sequences or functions in it, beyond plain scalars."""
    return any(not v.sort.is_scalar for v in term.free) or any(t.op == "sum" for t in subterms(term))


class Pool:
    """Facts, and the terms that they and the goal are about."""

    def __init__(self, context: Context, terms: Sequence[Term]) -> None:
        self.context = context
        self.focus = Focus()
        self.written: list[Term] = []  # before normalising: their norms and sums are hints
        self.atoms: dict[Term, None] = {}
        self.facts: list[Fact] = []
        self.notions: list[Theorem] = []  # convexity, subgradients and so on
        self.everywhere: list[Theorem] = []  # quantified facts of the theory about the atoms
        self.goals = [self.attend(term) for term in terms]
        self.goal_focus = Focus(self.focus.terms)
        self._seen: set[Term] = set()
        self._polys: set[tuple[Term, str]] = set()

    def attend(self, term: Term) -> Poly:
        poly = simplify(self.context, term).poly
        self.written.append(term)
        self.focus.add([normal(term).term(term.sort), poly.term(term.sort)])
        self.atoms |= dict.fromkeys(poly.atoms())
        return poly

    def add(self, theorems: Iterable[Theorem | None], *, attend: bool = True) -> None:
        for theorem in filter(None, theorems):
            statement = theorem.statement
            if statement in self._seen:
                continue
            self._seen.add(statement)
            if statement.op == "and":
                self.add(self.context.search.unpack(self.context, theorem), attend=attend)
            elif statement.op not in RELATIONS:
                self.notions.append(theorem)
            elif statement.args[0].sort.is_value:
                attempt(self._add_relation, theorem, attend)

    def _add_relation(self, theorem: Theorem, attend: bool) -> None:
        self.context.search.spend(1)
        difference = b.sub(*reversed(theorem.statement.args))
        poly = self.attend(difference) if attend else simplify(self.context, difference).poly
        if poly.is_zero() and theorem.statement.op != "lt":
            return
        key = poly.term(), theorem.statement.op
        if key not in self._polys:
            self._polys.add(key)
            self.facts.append(Fact(self.context, theorem, poly))

    def add_stated(self, least: float) -> None:
        """The context's facts that bear on the focus, and instances that are `least` familiar."""
        context, focus = self.context, self.focus
        is_plain = not any(map(is_structured, focus.terms))

        def nearest(facts: list[Theorem], most: int) -> list[Theorem]:
            scored = []
            for age, fact in enumerate(reversed(facts)):
                free = fact.statement.free
                main = {v for v in free if not v.sort.is_scalar and v.sort.kind != "set"} or free
                shared = len(main & focus.free)
                is_due = least == 0 or not (is_plain and is_structured(fact.statement))
                if fact.statement not in self._seen and (shared or not free) and is_due:
                    scored.append((-shared / max(len(main), 1), age, fact))
            return [fact for *_, fact in sorted(sorted(scored)[:most], key=lambda s: -s[1])]

        ground = [f for f in context.facts if f.statement.op not in ("forall", "in", "convex_set", "closed_set")]
        found = instances(context, nearest(quantified(context), MAX_QUANTIFIED), focus, least)
        self.add([*nearest(ground, MAX_STATED), *found])

    def add_signs(self) -> None:
        """What bounds the atoms, and the atoms in those bounds."""
        done: set[Term] = set()
        while pending := [a for fact in self.facts for a in fact.poly.atoms() if a not in done] + [a for a in self.atoms if a not in done]:
            for atom in dict.fromkeys(pending):
                done.add(atom)
                inner = [] if is_structured(atom) else [v for v in subterms(atom) if v.op == "var"]
                found = [x for a in (atom, *inner) for x in signs.bounds(self.context, a) if a.sort.is_scalar]
                small = [x.theorem for x in found if len(x.poly.terms) <= 3 or not is_structured(x.poly.term())]
                if len(done) < 80:
                    self.add([*signs.atom_facts(self.context, atom), *small], attend=False)

    def parts(self, *ops: str) -> list[Term]:
        """Whole subterms of what was written, the goal's first."""
        return [t for t in subterms(*self.written) if t.op in ops and not t.loose]

    def distinct(self, terms: Iterable[Term]) -> list[Term]:
        """One term for each simplified value."""
        table: dict[Term, Term] = {}
        for term in terms:
            table.setdefault(simplify(self.context, term).poly.cancelled().term(), canonical(term))
        return list(table.values())
