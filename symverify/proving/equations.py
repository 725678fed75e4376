"""Equations as rewriting rules: each eliminates one atom."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from symverify.kernel.normal import normal
from symverify.kernel.polynomial import Poly
from symverify.kernel.rules import Theorem
from symverify.proving import simplify as rewriting
from symverify.proving.algebra import (
    canonical,
    contains,
    gap,
    is_mean,
    linear_in,
    operators,
    parts_of,
    recency,
    split_constant,
)
from symverify.proving.context import Context, Stuck, attempt
from symverify.proving.instances import Focus, about, generic, instance, quantified
from symverify.terms import build as b
from symverify.terms.binding import at
from symverify.terms.core import INTEGER, Term, memoised

# Norms and inner products stay: eliminating one would hide it from squares and Cauchy-Schwarz.
_ELIMINABLE = ("indicator", "max", "sum", "prod", "app", "var", "project")
MAX_UNROLLED = 60  # steps of a recurrence, down from a numbered entry


def ground_rules(context: Context) -> dict[Term, Theorem]:
    if "rules" not in context.cache:
        inherited = context.parent.facts if context.parent else []
        table = context.cache["rules"] = (
            dict(ground_rules(context.parent)) if context.parent else {}
        )
        try:
            for fact in context.facts[len(inherited) :]:
                if fact.statement.op == "eq" and fact.statement.args[0].sort.is_value:
                    with _own_ranges(context):
                        rule = attempt(_orient, context, fact)
                    table |= {rule.statement.args[0]: rule} if rule else {}
        except BaseException:
            del context.cache["rules"]
            raise
    known: dict[Term, Theorem] = context.cache["rules"]
    return known


@contextmanager
def _own_ranges(context: Context) -> Iterator[None]:
    """Simplify without letting an equation's sums choose the ranges for the goal's."""
    search = context.search
    outer = search.ranges, search.version
    search.ranges, search.version = [], object()
    try:
        yield
    finally:
        search.ranges, search.version = outer


def _orient(context: Context, equation: Theorem) -> Theorem:
    # Simplifying an expectation opens an outcome, at which the same equation would be met again.
    has_mean = b.OUTCOMES in parts_of(equation.statement) or "given" in operators(
        equation.statement
    )
    with context.search.once("orienting") if has_mean else nullcontext():
        fact = rewriting.as_signed(context, equation)
    poly = gap(fact.statement)
    if "inf" in operators(fact.statement):  # an infimum is of no use in place of a value
        raise Stuck
    written = [canonical(side) for side in equation.statement.args]
    atoms = [
        a
        for a in poly.atoms()
        if a.op in _ELIMINABLE and a.sort.is_scalar == written[0].sort.is_scalar
    ]
    atoms.sort(
        key=lambda a: (
            a is not written[0],
            a is not written[1],
            _ELIMINABLE.index(a.op),
            -recency(a),
            a.key,
        )
    )
    for atom in atoms:
        parts = linear_in(poly, atom)
        is_defining = atom in written or not atom.sort.is_scalar or len(poly.terms) <= 3
        if (
            parts is not None
            and is_defining
            and (parts[0].value is not None or not atom.sort.is_scalar)
        ) and (rule := attempt(_solved, context, fact, atom, *parts)) is not None:
            return rule
    raise Stuck


def _solved(context: Context, equation: Theorem, atom: Term, slope: Poly, rest: Poly) -> Theorem:
    value = (-rest / slope).term(atom.sort)
    if atom.sort == INTEGER and value.sort != INTEGER:
        raise Stuck
    return context.combine(b.eq(atom, value), [((-slope.inverse()).term(), (equation,))])


@memoised
def _defined_entry(statement: Term) -> Term | None:
    """The application that a quantified equation determines: its left side, or its latest entry."""
    _, body = generic(statement.args[0])
    if body.op != "eq" or not body.args[0].sort.is_value:
        return None
    if body.args[0].op == "app":
        return body.args[0] if linear_in(gap(body), body.args[0]) else None
    entries = [
        a for a in gap(body).atoms() if a.op == "app" and [x.sort for x in a.args[1:]] == [INTEGER]
    ]
    if len({entry.args[0] for entry in entries}) != 1 or len(entries) != len(gap(body).atoms()):
        return None
    latest = max(entries, key=lambda entry: split_constant(normal(entry.args[1]))[1])
    parts = linear_in(gap(body), latest)
    return latest if parts is not None and parts[0].value is not None else None


def is_recurrence(statement: Term) -> bool:
    entry, (variable, body) = _defined_entry(statement), generic(statement.args[0])
    if entry is None or variable.sort != INTEGER:
        return False
    return variable not in entry.args or any(
        entry.args[0] in a.free for a in gap(body).atoms() if a is not entry
    )


def definers(context: Context, symbol: Term) -> list[Theorem]:
    entries = ((fact, _defined_entry(fact.statement)) for fact in quantified(context, "eq"))
    return [fact for fact, entry in entries if entry is not None and entry.args[0] is symbol]


def unfold(context: Context, atom: Term) -> Theorem | None:
    """`atom = value`, by a quantified equation."""
    for fact in definers(context, atom.args[0]):
        if is_recurrence(fact.statement) and not _may_unroll(context, atom):
            continue
        for equation in _determining(context, fact, atom):
            parts = linear_in(gap(equation.statement), atom)
            if parts is not None:
                return _solved(context, equation, atom, *parts)
    return None


def about_means(context: Context, mean: Term) -> list[Theorem]:
    """The equations, and instances of them, with an expectation of the same random variables."""
    sources = {v for v in mean.free if v.sort.kind == "random"}
    return [
        fact
        for fact in about(context, mean, "eq")
        if fact.statement.args[0].free & sources and is_mean(canonical(fact.statement.args[0]))
    ]


def stated_value(context: Context, mean: Term) -> Theorem | None:
    """`mean = value`, by an instance of a quantified equation with that left side."""
    found = (f for f in about_means(context, mean) if canonical(f.statement.args[0]) is mean)
    return next((f for f in found if not contains(canonical(f.statement.args[1]), mean)), None)


def _may_unroll(context: Context, entry: Term) -> bool:
    """Unroll only down to the earliest index that the goal mentions."""
    index, offset = split_constant(normal(entry.args[1]))
    if not context.search.may_unroll:
        context.search.held_back = True
        return False
    if not index:
        return offset <= MAX_UNROLLED
    is_frozen = not context.frozen.isdisjoint(entry.args[1].free)
    return not is_frozen and offset > min(0, context.search.lowest.get(index.term(), 0))


def _determining(context: Context, fact: Theorem, atom: Term) -> Iterator[Theorem]:
    if fact.statement.op == "eq":
        yield fact
    elif fact.statement.op == "forall":
        function = fact.statement.args[0]
        for point in Focus([atom]).matches(function):
            body = at(function, point)
            if body.op != "eq" or _is_about(body, atom):
                for inner in instance(context, fact, point):
                    yield from _determining(context, inner, atom)


def _is_about(equation: Term, atom: Term) -> bool:
    """Whether this instance determines the atom, rather than using it to determine a later one."""
    left = canonical(equation.args[0])
    if left.op == "app":
        return left is atom
    offsets = {
        a: split_constant(normal(a.args[1]))[1] for a in gap(equation).atoms() if a.op == "app"
    }
    return atom in offsets and offsets[atom] == max(offsets.values())
