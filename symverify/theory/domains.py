"""Where each operator is defined."""

from __future__ import annotations

from symverify.terms import build as b
from symverify.terms.binding import lam, opened
from symverify.terms.core import INTEGER, Term


def own_condition(term: Term) -> Term:
    """The exact condition for the term to be defined, given that its arguments are."""
    args = term.args
    match term.op:
        case "div":
            return power_defined(args[1], b.num(-1))
        case "pow":
            return power_defined(*args)
        case "log":
            return b.lt(b.ZERO, args[0])
        case "factorial":
            return b.le(b.ZERO, args[0])
        case "project":
            return projectable(args[1])
        case "inf" | "sup" if args[0].args[0].op == "range" and is_bounded(args[0].args[0]):
            return b.le(*args[0].args[0].args)
        case "inf":
            return b.make("has_inf", args[0])
        case "sup":
            return b.make("has_inf", negated(args[0]))
    return b.TRUE


def is_bounded(domain: Term) -> bool:
    return b.UNBOUNDED not in domain.args


def negated(function: Term) -> Term:
    variable, body = opened(function)
    return lam(variable, function.args[0], b.neg(body))


def projectable(domain: Term) -> Term:
    return b.both(*(b.make(op, domain) for op in ("closed_set", "convex_set", "nonempty")))


def power_defined(base: Term, exponent: Term) -> Term:
    if base.op == "num" and base.data > 0:
        return b.TRUE
    if exponent.op == "num" and exponent.sort == INTEGER:
        return b.TRUE if exponent.data >= 0 else b.ne(base, b.ZERO)
    if exponent.op == "num":
        return b.make("le" if exponent.data > 0 else "lt", b.ZERO, base)
    whole = b.either(b.le(b.ZERO, exponent), b.ne(base, b.ZERO))
    if exponent.sort == INTEGER:
        return whole
    return b.either(
        b.lt(b.ZERO, base),
        b.both(b.le(b.ZERO, base), b.le(b.ZERO, exponent)),
        b.both(b.make("integer", exponent), whole),
    )
