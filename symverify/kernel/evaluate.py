"""The value of a written term in a model, in exact or interval arithmetic.

Every answer is certain: True, False, a value, or Undefined. Anything else raises Unsure. A
statement over infinitely many points is evaluated once with an enclosure of all of them; over the
integers, the indices at which the model lists entries are taken one by one first.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import reduce
from typing import Any

from flint import arb, ctx, fmpq, fmpz

from symverify.kernel import model as M
from symverify.kernel import numbers as N
from symverify.kernel.meaning import defined
from symverify.kernel.model import Bowl, Box, Model, Table, confirmed, coordinates
from symverify.kernel.normal import MAX_FACTORIAL, difference
from symverify.kernel.numbers import Real, Span, Undefined, Unsure
from symverify.terms import build as b
from symverify.terms.binding import at, lam, member, opened, replace
from symverify.terms.core import INTEGER, OUTCOME, Sort, Term, TooLarge, memoised
from symverify.theory.smoothness import smoothness

MAX_DIGITS = 10_000
MAX_TERMS = 200_000  # of all the sums and products in one evaluation
_MARGIN = 4  # indices this close to a listed entry are taken one by one


def precisions(digits: int) -> Iterator[int]:
    """Working precisions in bits, from the one asked for to well past the most that can be."""
    bits = 4 * digits + 32
    while bits < 64 * MAX_DIGITS:
        yield bits
        bits *= 4


def decide(formula: Term, model: Model | None, digits: int) -> bool | Undefined | None:
    """True, False, why the formula is undefined, or None; precision rises until it is settled."""
    for bits in precisions(digits):
        evaluator = Evaluator(model or {})
        try:
            with ctx.workprec(bits):
                return bool(evaluator.value(formula))
        except Undefined as undefined:
            return undefined
        except TooLarge:
            break
        except Unsure:
            if not evaluator.wants_precision or evaluator.terms * bits > 20_000_000:
                break
    return None


def limit_passed(formula: Term) -> TooLarge | None:
    """What keeps a formula without variables from being evaluated, if that is its size."""
    try:
        with suppress(Undefined, Unsure):
            Evaluator({}).value(formula)
    except TooLarge as error:
        return error
    return None


@memoised
def _opened(function: Term) -> tuple[Term, Term]:
    return opened(function)


@memoised
def _inside(function: Term) -> Term:
    return b.make("in", _opened(function)[0], function.args[0])


@memoised
def _membership(formula: Term) -> Term:
    return member(formula.args[0], _bare(formula.args[1]))


def _bare(term: Term) -> Term:
    return _bare(term.args[0]) if term.op in ("named", "guard") else term


class Evaluator:
    most_terms = MAX_TERMS

    def __init__(self, model: Model) -> None:
        self.model = model
        self.bound: dict[Term, Any] = {}
        self.known: dict[Term, Any] = {}  # values of terms that mention no bound variable
        self.local: dict[Term, Any] = {}  # and of those that do
        self.terms = 0
        tables = {symbol: value for symbol, value in model.items() if isinstance(value, Table)}
        self.recurrences = {s: table.recurrence for s, table in tables.items() if table.recurrence}
        self.runs: dict[Term, list[Any]] = {}  # the entries that recurrences have given so far
        self.wants_precision = False

    def value(self, term: Term) -> Any:
        if term.op == "num":
            return term.data
        if term in self.bound:
            return self.bound[term]
        cache = self.known if not self.bound or term.free.isdisjoint(self.bound) else self.local
        if term not in cache:
            try:
                cache[term] = self._compute(term)
            except Undefined as undefined:
                if len(undefined.args) == 1:
                    undefined.args += (term,)
                raise
        return cache[term]

    def value_at(self, function: Term, point: Any) -> Any:
        """A lambda's value at a point of its domain, or at an enclosure of such points."""
        variable, body = _opened(function)
        outer = self.bound, self.local
        self.bound = {**self.bound, variable: point}
        self.local = {_inside(function): True}
        try:
            return self.value(body)
        finally:
            self.bound, self.local = outer

    def lookup(self, symbol: Term, index: M.Vector | None) -> Any:
        """The model's value for a variable, or for a symbol at its integer arguments."""
        if symbol not in self.model:
            raise Unsure
        return self.model[symbol] if index is None else self.model[symbol].lookup(index)

    def dimension(self, sort: Sort) -> int:
        return 1 if sort.dimension is None else int(self.value(sort.dimension).p)

    def _compute(self, term: Term) -> Any:
        op, args = term.op, term.args
        match op:
            case "var" if args or term.sort == OUTCOME:
                raise Unsure  # no model has outcomes
            case "var":
                return self.lookup(term, None)
            case "zero":
                return (fmpq(0),) * self.dimension(term.sort)
            case "named":
                for arg in args[1:]:
                    self.value(arg)
                try:
                    return self.value(args[0])
                except Undefined:
                    raise Unsure from None  # a definition may be read as excluding this point
            case "guard":
                if not self.value(args[1]):
                    raise Undefined("a point outside the domain") if term.data else Unsure
                return self.value(args[0])
            case "pow" if args[0].op == "norm" and args[1] is b.TWO:
                squares = [N.power(x, fmpq(2)) for x in coordinates(self.value(args[0].args[0]))]
                return _operate("add", squares)
            case "app":
                return self._apply(term)
            case "sum" | "prod" | "inf" | "sup":
                return self._reduce(term)
            case "project":
                point = self.project(coordinates(self.value(args[0])), _bare(args[1]))
                return point[0] if term.sort.is_scalar else point
            case "image":
                raise Unsure  # no model has matrices
            case "indicator":
                return fmpq(bool(self.value(args[0])))
        if not term.sort.is_value:
            return self._holds(term)
        values = [self.value(arg) for arg in args]
        try:
            return _operate(op, values)
        except Unsure:
            self.wants_precision = True
            last = args[-1] if op != "pow" else args[0]
            if not self._is_exactly(last, b.ZERO):
                raise
            values[args.index(last)] = fmpq(0)
            return _operate(op, values)

    def _is_exactly(self, left: Term, right: Term) -> bool:
        """Settle by algebra an equality that no enclosure can, such as log 6 = log 2 + log 3."""
        table = {}
        for variable in left.free | right.free:
            value = self.value(variable) if variable.sort.is_scalar else None
            if not isinstance(value, fmpq):
                return False
            table[variable] = b.num(value)
        needs: set[Term] = set()
        gap = difference(replace(left, table), replace(right, table), needs)
        return gap.is_zero() and all(Evaluator({}).value(need) for need in needs)

    def _function(self, application: Term) -> tuple[Any, int]:
        """The model's entry for an application, and how often it is differentiated."""
        head, order = application.args[0], 0
        while head.op == "derivative":
            head, order = head.args[0], order + 1
        confirmed(not head.args and head.sort.inner.is_value)
        places = zip(head.sort.domains, application.args[1:], strict=True)
        index = tuple(self.value(arg) for domain, arg in places if domain.sort.inner == INTEGER)
        entry = self._continued(head, index[0]) if head in self.recurrences else None
        entry = self.lookup(head, index) if entry is None else entry
        if order and not (isinstance(entry, Bowl) and application.args[0].data == entry.place):
            raise Unsure
        return entry, order

    def _continued(self, symbol: Term, index: Real) -> Any:
        """An entry that a recurrence gives; None before the first of them."""
        recurrence = self.recurrences[symbol]
        _, first, shift, step = recurrence.parts
        if isinstance(index, Span):
            confirmed(index.low >= first + shift)
            whole = (recurrence.enclosure,) * self.dimension(symbol.sort.inner)
            return whole[0] if symbol.sort.inner.is_scalar else whole
        run, place = self.runs.setdefault(symbol, []), int(index.p) - first - shift
        for t in self._count(fmpq(first + len(run)), fmpq(first + place)):
            if t - first == len(run):
                value = self.value_at(step, t)
                is_long = any(
                    isinstance(x, fmpq) and x.height_bits() > 20_000 for x in coordinates(value)
                )
                run.append(_multiply(value, N.span(fmpq(1))) if is_long else value)
        return run[place] if place >= 0 else None

    def _is_enclosed(self, recurrence: M.Recurrence) -> bool:
        """By induction: the first entries lie in the enclosure, and so does each step from it."""
        step = recurrence.parts.step
        for t in self.points(step.args[0]):
            try:
                values = [N.span(x) for x in coordinates(self.value_at(step, t))]
            except Undefined:
                raise Unsure from None
            low, high = recurrence.enclosure.low, recurrence.enclosure.high
            confirmed(all(low <= value.low and value.high <= high for value in values))
            confirmed(all(x.is_positive for x in values) or not recurrence.enclosure.is_positive)
        return True

    def _apply(self, term: Term) -> Any:
        values = [self.value(arg) for arg in term.args[1:]]
        entry, order = self._function(term)
        if not isinstance(entry, Bowl):
            return entry
        point = coordinates(values[entry.place])
        if order == 0:
            return entry.value(point)
        if order == 1:
            return entry.gradient(point)[0] if term.sort.is_scalar else entry.gradient(point)
        confirmed(not entry.kink and order == 2 and term.args[0].args[0].data == entry.place)
        return entry.curvature

    def _ends(self, domain: Term) -> list[Any]:
        ends = domain.args or (b.UNBOUNDED, b.UNBOUNDED)
        return [None if end is b.UNBOUNDED else self.value(end) for end in ends]

    def _count(self, low: Any, high: Any) -> list[Any]:
        confirmed(isinstance(low, fmpq) and isinstance(high, fmpq))
        self.terms += max(0, int(high.p - low.p))
        if self.terms > self.most_terms:
            raise TooLarge("a sum has too many terms")
        return [fmpq(k) for k in range(int(low.p), int(high.p) + 1)]

    def points(self, domain: Term) -> list[Any]:
        """The points of a set. A Span among them stands for infinitely many, and may have more."""
        domain = _bare(domain)
        if domain.op == "finite":
            return [self.value(arg) for arg in domain.args]
        sort = domain.sort.inner
        confirmed(sort != OUTCOME)
        if domain.op in ("var", "setof") or not sort.is_scalar:
            reach = self._box(domain).radius
            whole = N.ANYTHING if reach is None else Span(-abs(arb(reach)), abs(arb(reach)))
            return [whole if sort.is_scalar else (whole,) * self.dimension(sort)]
        low, high = self._ends(domain)
        if sort == INTEGER and high is None and isinstance(low, fmpq):
            last = max(low, fmpq(self.horizon() + _MARGIN))
            return [*self._count(low, last), Span(arb(last + 1), arb.pos_inf())]
        if sort == INTEGER and low is not None and high is not None:
            return self._count(low, high)
        ends = [N.ANYTHING if end is None else N.span(end) for end in (low, high)]
        return [Span(ends[0].low, ends[1].high)]

    def horizon(self) -> int:
        tables = [value for value in self.model.values() if isinstance(value, Table)]
        return max((k for table in tables for index in table.entries for k in index), default=0)

    def _reduce(self, term: Term) -> Any:
        points = self.points(term.args[0].args[0])
        confirmed(not any(map(_is_wide, points)))
        values = [self.value_at(term.args[0], point) for point in points]
        if values:
            operator = {"sum": "add", "prod": "mul", "inf": "min", "sup": "max"}[term.op]
            return _operate(operator, values)
        if term.op in ("inf", "sup"):
            raise Undefined("an extremum over an empty range")
        return self.value(b.zero(term.sort) if term.op == "sum" else b.ONE)

    def _box(self, domain: Term) -> Box:
        """A box that contains the set."""
        return self.value(domain) if domain.op == "var" else Box(None)

    def project(self, point: M.Vector, domain: Term) -> M.Vector:
        if domain.op in ("var", "space") and domain.sort.inner != INTEGER:
            return self._box(domain).project(point)
        confirmed(domain.op == "interval" and self.value(b.make("closed_set", domain)))
        confirmed(self.value(b.make("nonempty", domain)))
        low, high = self._ends(domain)
        value = point[0] if low is None else N.maximum(point[0], low)
        return (value if high is None else -N.maximum(-value, -high),)

    def _compare(self, formula: Term) -> bool:
        with suppress(Unsure):  # an undefined side settles it, even if the other has no value yet
            self.value(formula.args[1])
        left, right = (coordinates(self.value(arg)) for arg in formula.args)
        if formula.args[0] is formula.args[1]:
            return formula.op != "lt"
        gap = M.minus(right, left)
        try:
            if formula.op == "eq":
                return _all(N.is_zero, gap)
            return N.is_positive(gap[0]) if formula.op == "lt" else not N.is_positive(-gap[0])
        except Unsure:
            self.wants_precision = not any(map(_is_wide, self.bound.values()))
            confirmed(self._is_exactly(*formula.args))
            return formula.op != "lt"

    def _holds(self, formula: Term) -> bool:
        args = formula.args
        if formula.op in ("or", "not", "implies"):
            # A false part may have been left early, which could hide that it is undefined.
            for part in args if formula.op == "or" else args[:1]:
                if not self.value(part) and _bare(part).op in ("and", "in", "forall"):
                    confirmed(self.value(defined(part)))
        match formula.op:
            case "le" | "lt" | "eq" if args[0].sort.is_value:
                return self._compare(formula)
            case "not":
                return not self.value(args[0])
            case "and":
                return _all(self.value, args)
            case "or":
                return any(map(self.value, args))
            case "implies":
                return not self.value(args[0]) or self.value(args[1])
            case "in" if _bare(args[1]).op == "var":
                return self._box(_bare(args[1])).contains(coordinates(self.value(args[0])))
            case "in":
                self.value(args[0])
                return bool(self.value(_membership(formula)))
            case "integer":
                value = self.value(args[0])
                if isinstance(value, fmpq):
                    return value.q == 1
                return not confirmed(not N.is_zero(value - N.floor(value)))
            case "forall":
                for recurrence in self.recurrences.values():
                    if recurrence.hypothesis is formula:
                        return self._is_enclosed(recurrence)
                return _all(
                    lambda point: self._holds_at(args[0], point), self.points(args[0].args[0])
                )
            case "convex_set" | "closed_set" | "nonempty":
                return self._set_has(formula.op, _bare(args[0]))
            case "has_inf" | "has_min":
                self.value(b.make("inf", args[0]))
                return True
            case "smooth":
                return bool(self.value(smoothness(*args)))
            case "convex" | "lipschitz" | "gradient" | "subgradient" | "minimiser":
                return self._function_has(formula)
        raise Unsure

    def _holds_at(self, function: Term, point: Any) -> bool:
        if not _is_wide(point):
            return bool(self.value_at(function, point))
        try:
            return confirmed(self.value_at(function, point))
        except Undefined:
            raise Unsure from None

    def _set_has(self, op: str, domain: Term) -> bool:
        if domain.op != "interval":
            return confirmed(domain.op in ("var", "space") and domain.sort.inner != INTEGER)
        low, high = self._ends(domain)
        if op == "closed_set":
            return confirmed((low is None or domain.data[0]) and (high is None or domain.data[1]))
        return (
            op == "convex_set"
            or low is None
            or high is None
            or confirmed(N.is_positive(high - low))
        )

    def bowl_of(self, function: Term) -> tuple[Bowl, int, int]:
        """For `x -> ±f(..., x, ...)` or a derivative: f's bowl, the sign and the order."""
        variable, body = _opened(function)
        body, sign = (body.args[0], -1) if body.op == "neg" else (body, 1)
        confirmed(body.op == "app" and sum(variable in arg.free for arg in body.args) == 1)
        for arg in body.args[1:]:
            if variable not in arg.free:
                self.value(arg)
        confirmed(variable.sort != INTEGER and variable in body.args)
        bowl, order = self._function(body)
        confirmed(isinstance(bowl, Bowl) and body.args[1 + bowl.place] is variable)
        return bowl, sign, order

    def _function_has(self, formula: Term) -> bool:
        *args, function = formula.args
        domain = _bare(function.args[0])
        function = self.unguarded(function)
        bowl, sign, order = self.bowl_of(function)
        if formula.op == "gradient":
            # That ∇f(x) is the gradient of f at x is the one form that `Bowl` can vouch for.
            own = at(function, args[1])
            confirmed(sign == 1 and own.op == "app")
            wanted = b.make(
                "app", b.make("derivative", own.args[0], data=bowl.place), *own.args[1:]
            )
            confirmed(_bare(args[0]) is wanted and self._inside(args[1], domain))
            self.value(wanted)
            return True
        values = [coordinates(self.value(arg)) for arg in args]
        if formula.op == "lipschitz" and order == 1:
            return bowl.is_smooth(values[0][0])
        confirmed(order == 0)
        if formula.op == "convex":
            return self._set_has("convex_set", domain) and bowl.is_convex(values[0][0], sign)
        if formula.op == "lipschitz":
            (whole,) = self.points(domain) if domain.op != "finite" else [N.ANYTHING]
            reach = N.span(M.length(coordinates(whole))).high
            return bowl.is_lipschitz(values[0][0], reach.fmpq() if reach.is_finite() else None)
        confirmed(sign == 1 and self._inside(args[-1], domain))
        slope = values[0] if formula.op == "subgradient" else (fmpq(0),) * len(values[0])
        return bowl.is_supported(slope, values[-1], self._box(domain))

    def _inside(self, point: Term, domain: Term) -> bool:
        return bool(self.value(b.make("in", point, domain)))

    def unguarded(self, function: Term) -> Term:
        """The function without the guards on its body, once they are seen to hold throughout."""
        variable, body = _opened(function)
        while body.op == "guard":
            confirmed(self.value(b.make("forall", lam(variable, function.args[0], body.args[1]))))
            body = body.args[0]
        return lam(variable, function.args[0], body)


def _is_wide(point: Any) -> bool:
    return any(isinstance(x, Span) for x in coordinates(point))


def _all(test: Callable[[Any], Any], items: Iterable[Any]) -> bool:
    """False if the test fails on some item, even when it is unsure of others."""
    unsure = False
    for item in items:
        try:
            if not test(item):
                return False
        except Unsure:
            unsure = True
    return confirmed(not unsure)


def _add(x: Any, y: Any) -> Any:
    return tuple(p + q for p, q in zip(x, y, strict=True)) if isinstance(x, tuple) else x + y


def _multiply(x: Any, y: Any) -> Any:
    if isinstance(y, tuple):
        x, y = y, x
    return tuple(p * y for p in x) if isinstance(x, tuple) else x * y


def _factorial(x: Real) -> Real:
    if not isinstance(x, fmpq):
        raise Unsure
    if x < 0:
        raise Undefined("the factorial of a negative number")
    if x > MAX_FACTORIAL:
        raise TooLarge("a factorial has too many digits")
    return fmpq(fmpz.fac_ui(x.p))


_OPERATIONS: dict[str, Any] = {
    "add": lambda *values: reduce(_add, values),
    "mul": lambda *values: reduce(_multiply, values),
    "neg": lambda x: _multiply(x, fmpq(-1)),
    "div": lambda x, y: _multiply(x, N.inverse(y)),
    "pow": N.power,
    "exp": N.exp,
    "log": N.log,
    "abs": N.absolute,
    "floor": N.floor,
    "factorial": _factorial,
    "max": lambda *values: reduce(N.maximum, values),
    "min": lambda *values: -reduce(N.maximum, (-x for x in values)),
    "norm": lambda x: M.length(coordinates(x)),
    "inner": lambda x, y: M.dot(coordinates(x), coordinates(y)),
}


def _operate(op: str, values: list[Any]) -> Any:
    return _OPERATIONS[op](*values)
