"""Derivatives and gradients.

`gradient(g, x, f)` says that x is in f's domain and f(y) = f(x) + <g, y - x> + o(||y - x||) for y
in that domain. For a declared function f, the symbol `derivative(f)` is just another function,
tied to f only by such statements.
"""

from __future__ import annotations

from functools import reduce

from symverify.terms import build as b
from symverify.terms.binding import at, bind, forall, fresh, lam, member, opened
from symverify.terms.core import INTEGER, REAL, SortError, Term, subterms
from symverify.theory.domains import power_defined
from symverify.theory.registry import domain_of, every, fact, given, require


def section(application: Term, place: int) -> Term:
    """An application as a function of one of its arguments, on that argument's declared domain."""
    symbol, *args = application.args
    domain = symbol.sort.domains[place]
    args[place] = variable = fresh(domain.sort.inner, application, domain)
    return lam(variable, domain, b.make("app", symbol, *args))


def partial(application: Term, place: int) -> tuple[Term, Term]:
    """The gradient of a declared function in one argument, and the statement that it is one."""
    symbol, *args = application.args
    slope = b.make("app", b.make("derivative", symbol, data=place), *args)
    return slope, b.make("gradient", slope, args[place], section(application, place))


class _Chain:
    """The chain rule, in reverse mode, so that it never needs a matrix."""

    def __init__(self, x: Term, domain: Term) -> None:
        self.x, self.domain = x, domain
        self.conditions: list[Term] = []

    def pull(self, term: Term, weight: Term) -> Term:
        """The gradient in x of <weight, term>, with the weight held fixed."""
        args, x = term.args, self.x
        if x not in term.free:
            return b.zero(x.sort)
        match term.op:
            case "var" if term is x:
                return weight
            case "named" | "guard":
                return self.pull(args[0], weight)
            case "add":
                return b.add(*(self.pull(arg, weight) for arg in args if x in arg.free))
            case "neg":
                return self.pull(args[0], b.neg(weight))
            case "mul" | "inner":
                return b.add(*(self._factor(term, k, weight) for k in range(len(args))))
            case "div":
                self.conditions += b.conjuncts(power_defined(args[1], b.num(-1)))
                return self.pull(b.mul(args[0], b.power(args[1], -1)), weight)
            case "image" if x not in args[0].free:
                return self.pull(args[1], b.make("image", b.adjoint(args[0]), weight))
            case "pow":
                return self._power(term, weight)
            case "exp":
                return self.pull(args[0], b.mul(weight, term))
            case "log":
                self.conditions.append(b.lt(b.ZERO, args[0]))
                return self.pull(args[0], b.div(weight, args[0]))
            case "abs" | "norm":
                self.conditions.append(b.ne(args[0], b.zero(args[0].sort)))
                return self.pull(args[0], b.mul(b.div(weight, term), args[0]))
            case "max" | "min":
                return self.pull(reduce(lambda p, q: _through_abs(term.op, p, q), args), weight)
            case "sum" if domain_of(args[0]).op == "range" and x not in domain_of(args[0]).free:
                return self._sum(args[0], weight)
            case "app" if sum(x in arg.free for arg in args) == 1:
                return self._application(term, weight)
        raise SortError(f"cannot differentiate {term!r}")

    def _factor(self, term: Term, place: int, weight: Term) -> Term:
        factor, rest = term.args[place], b.mul(*term.args[:place], *term.args[place + 1 :])
        both_vectors = not rest.sort.is_scalar and not weight.sort.is_scalar
        return self.pull(factor, b.inner(weight, rest) if both_vectors else b.mul(weight, rest))

    def _power(self, term: Term, weight: Term) -> Term:
        base, exponent = term.args
        if base.op in ("norm", "abs") and exponent is b.TWO:
            return self.pull(base.args[0], b.mul(b.TWO, weight, base.args[0]))
        if self.x in exponent.free:
            self.conditions.append(b.lt(b.ZERO, base))
            return self.pull(b.make("exp", b.mul(exponent, b.make("log", base))), weight)
        if exponent is b.ZERO:
            return self.pull(base, b.ZERO)
        if exponent.sort != INTEGER:
            self.conditions.append(b.lt(b.ZERO, base))
        elif exponent.op != "num":
            self.conditions.append(b.either(b.le(b.ONE, exponent), b.ne(base, b.ZERO)))
        elif exponent.data < 0:
            self.conditions.append(b.ne(base, b.ZERO))
        lower = b.num(exponent.data - 1) if exponent.op == "num" else b.sub(exponent, b.ONE)
        return self.pull(base, b.mul(weight, exponent, b.power(base, lower)))

    def _sum(self, function: Term, weight: Term) -> Term:
        index, body = opened(function, weight, self.domain)
        inside = _Chain(self.x, self.domain)
        result = bind("sum", index, domain_of(function), inside.pull(body, weight))
        self.conditions += [forall(index, domain_of(function), c) for c in inside.conditions]
        return result

    def _application(self, term: Term, weight: Term) -> Term:
        place = next(k for k, arg in enumerate(term.args[1:]) if self.x in arg.free)
        point = term.args[place + 1]
        slope, differentiable = partial(term, place)
        stays_inside = member(point, term.args[0].sort.domains[place])
        self.conditions += [differentiable, forall(self.x, self.domain, stays_inside)]
        return self.pull(point, b.mul(weight, slope))


def _through_abs(op: str, p: Term, q: Term) -> Term:
    gap = b.norm(b.sub(p, q))
    return b.mul(b.HALF, b.add(p, q, gap if op == "max" else b.neg(gap)))


def derivative(f: Term, order: int = 1) -> tuple[Term, Term]:
    """A formula for f's derivative, and a condition under which it is right. Both are lambdas."""
    domain = domain_of(f)
    x, body = opened(f)
    require(x.sort != INTEGER and body.sort.is_scalar and (order == 1 or x.sort == REAL))
    conditions: list[Term] = []
    for _ in range(order):
        # Differentiating again needs the formula to be right near x. Inequalities that hold at x
        # do hold near it; that a declared function is differentiable there does not follow.
        conditions = [forall(x, domain, c) if _is_declared(c) else c for c in conditions]
        chain = _Chain(x, domain)
        body = chain.pull(body, b.ONE)
        conditions += chain.conditions
    return lam(x, domain, body), lam(x, domain, b.both(*conditions))


def _is_declared(condition: Term) -> bool:
    return any(term.op == "gradient" for term in subterms(condition))


@fact("differentiating")
def differentiate(f: Term, x: Term) -> Term:
    slope, valid = derivative(f)
    return given(member(x, domain_of(f)), at(valid, x), then=b.make("gradient", at(slope, x), x, f))


@fact()
def gradient_within(g: Term, x: Term, f: Term, part: Term) -> Term:
    subset = every(part, lambda y: member(y, domain_of(f)), f)
    y, body = opened(f, part)
    restricted = b.make("gradient", g, x, lam(y, part, body))
    return given(b.make("gradient", g, x, f), member(x, part), subset, then=restricted)


def _mean_value(f: Term, op: str) -> Term:
    domain = domain_of(f)
    require(domain.op == "interval" and domain.data == (True, True))
    (slope, valid), (low, high) = derivative(f), domain.args
    inside = b.interval(low, high, (False, False))
    premises = (
        b.make(op, low, high),
        every(domain, lambda x: at(valid, x), f),
        every(inside, lambda x: b.make(op, b.ZERO, at(slope, x)), f),
    )
    return given(*premises, then=b.make(op, at(f, low), at(f, high)))


@fact("the sign of the derivative")
def nondecreasing(f: Term) -> Term:
    return _mean_value(f, "le")


@fact("the sign of the derivative")
def increasing(f: Term) -> Term:
    return _mean_value(f, "lt")


@fact("continuity")
def infimum_at_limit(f: Term, x: Term) -> Term:
    """The infimum over an interval is at most the formula's value at an end, where continuous."""
    domain = domain_of(f)
    require(domain.op == "interval" and x in domain.args)
    valid = at(derivative(f)[1], x)
    require(not _is_declared(valid))
    has_points = b.TRUE if b.UNBOUNDED in domain.args else b.lt(*domain.args)
    return given(b.make("has_inf", f), has_points, valid, then=b.le(b.make("inf", f), at(f, x)))


@fact("first-order optimality")
def first_order_optimality(g: Term, x: Term, f: Term, y: Term) -> Term:
    domain = domain_of(f)
    premises = b.make("minimiser", x, f), b.make("gradient", g, x, f), b.make("convex_set", domain)
    return given(*premises, member(y, domain), then=b.le(b.ZERO, b.inner(g, b.sub(y, x))))


@fact("the gradient vanishes at a minimiser")
def stationary(g: Term, x: Term, f: Term) -> Term:
    domain = domain_of(f)
    require(domain.op in ("space", "interval") and domain.sort.inner != INTEGER)
    interior = b.TRUE
    if domain.args:
        low, high = domain.args
        interior = member(x, b.interval(low, high, (False, False)))
    premises = b.make("minimiser", x, f), b.make("gradient", g, x, f), interior
    return given(*premises, then=b.eq(g, b.zero(g.sort)))
