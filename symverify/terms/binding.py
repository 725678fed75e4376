"""Binding and substitution, and membership of a set as a formula."""

from __future__ import annotations

from collections.abc import Mapping

from symverify.terms import build as b
from symverify.terms.core import INTEGER, OUTCOME, Sort, SortError, Term, intern


def bind(op: str, variable: Term, domain: Term, body: Term) -> Term:
    return b.make(op, lam(variable, domain, body))


def forall(variable: Term, domain: Term, body: Term) -> Term:
    return b.TRUE if body is b.TRUE else bind("forall", variable, domain, body)


def surely(formula: Term) -> Term:
    """A formula about the actual outcome, for every outcome."""
    return forall(b.ACTUAL, b.OUTCOMES, formula) if b.ACTUAL in formula.free else formula


def is_sure(statement: Term) -> bool:
    """Whether a statement is about every outcome."""
    return statement.op == "forall" and statement.args[0].sort.inner == OUTCOME


def at_actual(statement: Term) -> Term:
    """The reverse of `surely`."""
    return at(statement.args[0], b.ACTUAL) if is_sure(statement) else statement


def lam(variable: Term, domain: Term, body: Term, *, keep_name: bool = False) -> Term:
    """The function on `domain` that sends `variable` to `body`. The name is only for printing."""
    can_vary = variable.op == "var" and not variable.args
    if (
        not can_vary
        or variable.sort != domain.sort.inner
        or not (variable.sort.is_value or variable.sort == OUTCOME)
    ):
        raise SortError(f"{variable!r} cannot range over {domain!r}")
    seen: dict[tuple[Term, int], Term] = {}

    def close(term: Term, depth: int) -> Term:
        if variable not in term.free:
            return term
        if term is variable:
            return intern("bound", (), depth, variable.sort)
        if (term, depth) not in seen:
            seen[term, depth] = b.rebuild(term, [close(*arg) for arg in _children(term, depth)])
        return seen[term, depth]

    return b.make("lam", domain, close(body, 0), data=variable.data[0] if keep_name else None)


def _children(term: Term, depth: int) -> list[tuple[Term, int]]:
    if term.op == "lam":
        return [(term.args[0], depth), (term.args[1], depth + 1)]
    return [(arg, depth) for arg in term.args]


def at(function: Term, point: Term) -> Term:
    """The body of a lambda at a point."""
    if function.op != "lam" or function.loose or point.loose:
        raise SortError("only a whole lambda can be applied")
    if not function.sort.inner.accepts(point.sort):
        raise SortError(f"expected {function.sort.inner.describe()}, not {point.sort.describe()}")
    seen: dict[tuple[Term, int], Term] = {}

    def fill(term: Term, depth: int) -> Term:
        if term.loose <= depth:
            return term
        if term.op == "bound":
            return point
        if (term, depth) not in seen:
            seen[term, depth] = b.rebuild(term, [fill(*arg) for arg in _children(term, depth)])
        return seen[term, depth]

    if point not in function.memo:
        function.memo[point] = fill(function.args[1], 0)
    body: Term = function.memo[point]
    return body


def fresh(sort: Sort, *avoid: Term, name: str = "#") -> Term:
    """A variable that is free in none of the terms."""
    serial = 0
    while True:
        variable = b.var(name, sort, serial)
        if not any(variable in term.free for term in avoid):
            return variable
        serial += 1


def opened(function: Term, *avoid: Term) -> tuple[Term, Term]:
    """A fresh variable, and the lambda's body at it."""
    variable = fresh(function.sort.inner, function, *avoid)
    return variable, at(function, variable)


def replace(term: Term, table: Mapping[Term, Term]) -> Term:
    """Replace subterms, all at once and outermost first. None may have loose indices."""
    if any(old.loose or new.loose for old, new in table.items()):
        raise SortError("cannot replace a term that mentions a bound variable")
    seen = dict(table)

    def visit(node: Term) -> Term:
        if node not in seen:
            seen[node] = b.rebuild(node, [visit(arg) for arg in node.args])
        return seen[node]

    return visit(term)


def member(point: Term, domain: Term) -> Term:
    """The formula that says `point` lies in `domain`; inequalities, for an interval."""
    if point.sort == domain.sort.inner == OUTCOME and domain.op in ("space", "given"):
        return b.TRUE
    opaque = b.make("in", point, domain)
    if domain.op == "finite":
        return b.either(*(b.eq(point, element) for element in domain.args))
    if domain.op == "setof":
        return b.both(member(point, domain.args[0].args[0]), at(domain.args[0], point))
    if domain.op not in ("space", "range", "interval"):
        return opaque
    parts = []
    if domain.sort.inner == INTEGER and point.sort != INTEGER:
        parts.append(b.make("integer", point))
    if domain.args:
        (low, high), closed = domain.args, domain.data or (True, True)
        if low is not b.UNBOUNDED:
            parts.append(b.make("le" if closed[0] else "lt", low, point))
        if high is not b.UNBOUNDED:
            parts.append(b.make("le" if closed[1] else "lt", point, high))
    return b.both(*parts)
