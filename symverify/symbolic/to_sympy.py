"""Terms to SymPy expressions. Definitions are written out."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import sympy

from symverify.symbolic import chance as C
from symverify.symbolic import objects as S
from symverify.terms import build as b
from symverify.terms.binding import at
from symverify.terms.core import INFORMATION, INTEGER, OUTCOME, Term
from symverify.terms.printing import readable

_PLAIN = {
    "add": sympy.Add,
    "mul": sympy.Mul,
    "neg": lambda x: -x,
    "div": lambda x, y: x / y,
    "exp": sympy.exp,
    "log": sympy.log,
    "abs": sympy.Abs,
    "floor": sympy.floor,
    "norm": S.Norm,
    "project": S.Projection,
    "finite": sympy.FiniteSet,
}
_LARGE = 1000  # SymPy would work out a power or factorial beyond this as it builds it


def to_sympy(term: Term, originals: Mapping[Term, Any]) -> Any:
    """`originals` has the SymPy objects that variables came from, if they came from any."""

    def convert(node: Term) -> Any:
        match node.op:
            case "num":
                return sympy.Rational(int(node.data.p), int(node.data.q))
            case "zero":
                return sympy.S.Zero
            case "named" if node.data[0].endswith(" "):
                label, vector = node.data[0].strip(), node.args[1]
                known = [
                    m
                    for m in originals.values()
                    if isinstance(m, S.LinearMap) and str(m) == label.removesuffix("^T")
                ]
                return known[0](convert(vector)) if known else convert(node.args[0])
            case "named" | "guard":
                return convert(node.args[0])
            case "var":
                return originals[b.source(node)] if b.source(node) in originals else variable(node)
            case "image":
                return convert(node.args[0])(convert(node.args[1]))
            case "transposed":
                return convert(node.args[0]).T
            case "symmetric":
                name, rows, columns, *_ = convert(node.args[0]).args
                return S.LinearMap(name, rows, columns, "symmetric")
            case "sum" if node.args[0].sort.inner == OUTCOME:
                body, given = (
                    at(node.args[0], b.ACTUAL),
                    map(convert, node.args[0].args[0].args[:1]),
                )
                if body.op == "indicator":
                    return C.Probability(convert(body.args[0]), *given)
                return C.Expectation(convert(body), *given)
            case "app":
                return application(node)
            case "sum" | "prod" | "inf" | "sup":
                over, body = binder(node.args[0])
                if node.op in ("inf", "sup"):
                    return (S.Inf if node.op == "inf" else S.Sup)(over, body)
                return (sympy.Sum if node.op == "sum" else sympy.Product)(body, over)
            case "space":
                return sympy.S.Reals if node.sort.inner.is_scalar else sympy.S.UniversalSet
            case "interval":
                low, high = (
                    sign * sympy.oo if end is b.UNBOUNDED else convert(end)
                    for end, sign in zip(node.args, (-1, 1), strict=True)
                )
                return sympy.Interval(low, high, not node.data[0], not node.data[1])
            case "setof":
                (x, *limits), condition = binder(node.args[0])
                return sympy.ConditionSet(
                    x,
                    condition,
                    limits[0] if len(limits) == 1 else sympy.Range(limits[0], limits[1] + 1),
                )
        args = [convert(arg) for arg in node.args]
        is_small = not (
            args and args[-1].is_number and args[-1].is_Integer and abs(args[-1]) > _LARGE
        )
        match node.op:
            case "pow":
                return sympy.Pow(
                    *args, evaluate=is_small and not (args[1].is_Pow and args[1].is_number)
                )
            case "factorial":
                return sympy.factorial(*args, evaluate=is_small)
            case "inner" if node.args[0].sort.is_scalar:
                return args[0] * args[1]
            case "inner":
                return S.Norm(args[0]) ** 2 if args[0] == args[1] else S.Inner(*args)
            case "max" | "min":  # SymPy would compare the arguments, and can get that wrong
                return (sympy.Max if node.op == "max" else sympy.Min)(
                    *args, evaluate=all(a.is_Rational for a in args)
                )
            case "le" | "lt" | "eq":
                return sympy.Rel(*args, node.op, evaluate=False)
            case "and" | "or" | "not":
                return {"and": sympy.And, "or": sympy.Or, "not": sympy.Not}[node.op](*args)
            case "in":
                return sympy.Contains(*args)
        return _PLAIN[node.op](*args)

    def dimension(size: Term) -> Any:
        return size.data[0] if size.op == "var" and size not in originals else convert(size)

    def variable(node: Term) -> Any:
        name, sort = node.data[0], node.sort.element or node.sort
        for known, original in originals.items():  # an index keeps the symbol that it was given as
            if (known.data[0], known.sort) == (name, node.sort):
                return original
        size = sort.dimension and dimension(sort.dimension)
        if node.sort.kind == "matrix" and node.sort.dimension is not None:
            return S.LinearMap(name, size, dimension(node.sort.dimension))
        if sort == INFORMATION:
            return C.Filtration(name)
        if node.sort.kind == "set":
            return S.ConvexSet(name, size)
        if node.sort.indices < len(node.sort.domains):
            return sympy.Function(name)
        symbol = (
            (C.RandomVector if node.args else S.Vector)(name, size)
            if size
            else (C.RandomScalar if node.args else sympy.Symbol)(
                name, **{"integer" if sort == INTEGER else "real": True}
            )
        )
        return sympy.IndexedBase(symbol) if node.sort.indices else symbol

    def application(node: Term) -> Any:
        head = node.args[0]
        places: list[int] = []
        while head.op == "derivative":
            head, places = head.args[0], [*places, head.data]
        symbol, args = convert(head), [convert(arg) for arg in node.args[1:]]
        if isinstance(symbol, sympy.IndexedBase):
            return symbol[tuple(args)]
        if not places:
            return symbol(*args)
        point = node.args[1 + places[0]].sort
        x = (
            S.Vector("x", convert(point.dimension)).as_dummy()
            if point.dimension
            else sympy.Dummy("x")
        )
        body = symbol(*args[: places[0]], x, *args[places[0] + 1 :])
        if len(places) > 1:
            return sympy.Subs(sympy.Derivative(body, (x, len(places))), x, args[places[0]])
        return S.Gradient(symbol if len(args) == 1 else sympy.Lambda(x, body), args[places[0]])

    def binder(function: Term) -> tuple[tuple[Any, ...], Any]:
        index, body = readable(function)
        domain, symbol = function.args[0], convert(index)
        limits = (
            map(convert, domain.args)
            if domain.op == "range" and b.UNBOUNDED not in domain.args
            else [convert(domain)]
        )
        return (symbol, *limits), convert(body)

    return convert(term)
