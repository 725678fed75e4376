"""The two ends of a chain as one fact."""

from __future__ import annotations

from symverify.kernel import rules
from symverify.kernel.rules import Theorem
from symverify.proving.context import Context, Stuck
from symverify.proving.gather import RELATIONS
from symverify.terms import build as b


def joined(context: Context, first: Theorem, second: Theorem) -> Theorem:
    """From `a <= m` and `m = c`, and the like, under the same quantifiers, that `a <= c`."""
    one, other = first.statement, second.statement
    if one.op == other.op == "forall" and (domain := one.args[0].args[0]) is other.args[0].args[0]:
        variable, inner = context.under(domain)
        steps = [rules.specialise(step, variable) for step in (first, second)]
        steps = [inner.apply(step) if domain.op != "space" else step for step in steps]
        return rules.generalise(variable, domain, joined(inner, *steps))
    shared = [side for side in one.args if side in other.args]
    if len(shared) != 1 or not {one.op, other.op} <= set(RELATIONS):
        raise Stuck
    for lower, upper in ((first, second), (second, first)):
        is_forward = lower.statement.args[1] is shared[0], upper.statement.args[0] is shared[0]
        links = list(zip((lower, upper), is_forward, strict=True))
        if all(forward or step.statement.op == "eq" for step, forward in links):
            ends = lower.statement.args[not is_forward[0]], upper.statement.args[is_forward[1]]
            op = next(op for op in ("lt", "le", "eq") if op in (one.op, other.op))
            summands = [(b.num(1 if forward else -1), (step,)) for step, forward in links]
            return context.combine(b.make(op, *ends), summands)
    raise Stuck
