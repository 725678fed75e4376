"""Bounds on the indicator of an event at one outcome, whose expectations are tail bounds."""

from __future__ import annotations

from collections.abc import Iterator

from symverify.kernel.rules import Theorem
from symverify.proving.context import Context, Effort, attempt
from symverify.proving.gather import Pool
from symverify.terms import build as b
from symverify.terms.core import Term
from symverify.theory import probability


def bounds(pool: Pool, outcome: Term) -> Iterator[Theorem | None]:
    context = pool.context
    events = [atom for atom in pool.atoms if atom.op == "indicator"]
    for total in (a for a in pool.atoms if a.op == "sum" and a.args[0].args[1].op == "indicator"):
        for event in events:
            yield attempt(
                context.use, probability.union_bound, event, total.args[0], effort=Effort.RICH
            )
    for event in [e for e in pool.parts("indicator") if e.args[0].op in ("le", "lt")][:3]:
        level, size = event.args[0].args
        if outcome not in level.free:
            yield attempt(_tail, context, event, level, size, "Markov")
            yield attempt(_tail, context, event, b.square(level), b.square(size), "Chebyshev")


def _tail(context: Context, event: Term, level: Term, size: Term, name: str) -> Theorem:
    with context.search.budget(1200):
        found = context.prove(b.le(b.mul(level, event), size), Effort.FULL)
    return context.label(found, lambda: f"{name}'s inequality")
