"""Compare symverify with SymPy and Z3 on steps typical of optimisation proofs.

Run `python benchmarks/peers.py`; it needs z3-solver. Add `--steps` for a row for each step.
"""

from __future__ import annotations

import argparse
import gc
import math
import multiprocessing
import operator
import statistics
import time
from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from importlib import import_module
from importlib.metadata import version
from multiprocessing.connection import Connection
from typing import Any, NamedTuple

import sympy
import z3
from sympy import Abs, Eq, IndexedBase, Max, Q, Sum, exp, log, sqrt, symbols
from sympy.core.cache import clear_cache

import symverify
from symverify import ForAll, Inner, Norm, Vector, VectorSequence, vectors

DIMENSION, TERMS, TIMEOUT = 3, 4, 2.0

Verdict = bool | None
"""Whether a step holds; None if the tool cannot tell."""


class Case(NamedTuple):
    name: str
    holds: bool
    claim: Any
    given: tuple[Any, ...] = ()


class Result(NamedTuple):
    verdict: Verdict
    seconds: float


a, b, c = symbols("a b c", real=True)
eta, mu, L, D, G, T, p, q = symbols("eta mu L D G T p q", positive=True)
theta, r = symbols("theta r", nonnegative=True)
t, n = symbols("t", integer=True), symbols("n", integer=True, positive=True)
x, y, u, g, h = vectors("x y u g h")
s, w, v = IndexedBase("s", real=True), IndexedBase("w", nonnegative=True), VectorSequence("v")


def sq(vector: Any) -> Any:
    return Norm(vector) ** 2


def total(term: Any) -> Any:
    return Sum(term, (t, 1, n))


def case(name: str, holds: bool, claim: Any, *given: Any) -> Case:
    return Case(name, holds, claim, given)


CASES = [
    case(
        "complete the square",
        True,
        Eq(b * a + L / 2 * a**2, L / 2 * (a + b / L) ** 2 - b**2 / (2 * L)),
    ),
    case(
        "contraction factor",
        True,
        Eq(1 - 4 * mu * L / (mu + L) ** 2, ((L - mu) / (L + mu)) ** 2),
    ),
    case(
        "tuned step size",
        True,
        Eq(D**2 / (2 * eta) + eta * G**2 * T / 2, D * G * sqrt(T)),
        Eq(eta, D / (G * sqrt(T))),
    ),
    case("averaging weights", False, Eq(2 / (T + 1) - 2 / (T + 2), 1 / ((T + 1) * (T + 2)))),
    case("Young, scalar", True, a * b <= a**2 / (2 * eta) + eta * b**2 / 2),
    case("short step descends", True, eta - L * eta**2 / 2 >= eta / 2, eta <= 1 / L),
    case("long step descends", False, eta - L * eta**2 / 2 >= eta / 2, eta <= 2 / L),
    case(
        "Frank-Wolfe induction",
        True,
        (1 - 2 / (T + 2)) * 2 * D / (T + 2) + 2 * D / (T + 2) ** 2 <= 2 * D / (T + 3),
    ),
    case("rate in condition number", True, (L - mu) / (L + mu) <= 1 - mu / L, mu <= L),
    case("hinge is Lipschitz", True, Abs(Max(0, 1 - a) - Max(0, 1 - b)) <= Abs(a - b)),
    case("square of a sum", False, (a + b + c) ** 2 <= 2 * (a**2 + b**2 + c**2)),
    case("AdaGrad increment", True, q / sqrt(p + q) <= 2 * (sqrt(p + q) - sqrt(p))),
    case("self-bounding", True, r <= p**2 + 2 * q, r <= p * sqrt(r) + q),
    case("root of a sum", False, sqrt(p) + sqrt(q) <= sqrt(p + q)),
    case("Hedge bound", True, exp(-r) <= 1 - r + r**2 / 2),
    case("log increment", True, q / (p + q) <= log(p + q) - log(p)),
    case("Prod bound", True, log(1 + a) >= a - a**2, a >= -sympy.S.Half),
    case("logistic symmetry", True, Eq(log(1 + exp(a)) - log(1 + exp(-a)), a)),
    case("quadratic bound on exp", False, exp(a) <= 1 + a + a**2),
    case(
        "three-point identity",
        True,
        Eq(2 * Inner(x - y, y - u), sq(x - u) - sq(x - y) - sq(y - u)),
    ),
    case(
        "gradient step",
        True,
        Eq(Inner(g, x - u), (sq(x - u) - sq(y - u)) / (2 * eta) + eta / 2 * sq(g)),
        Eq(y, x - eta * g),
    ),
    case("gradient step, sign", False, Eq(sq(x - eta * g), sq(x) + 2 * eta * Inner(g, x) + sq(g))),
    case("relaxed triangle", True, sq(x + y) <= (1 + p) * sq(x) + (1 + 1 / p) * sq(y)),
    case("bounded linear loss", True, Inner(g, x - u) <= G * D, Norm(g) <= G, Norm(x - u) <= D),
    case(
        "co-coercive step",
        True,
        sq(x - y - eta * (g - h)) <= sq(x - y),
        Inner(g - h, x - y) >= sq(g - h) / L,
        eta <= 2 / L,
    ),
    case(
        "monotone step",
        False,
        sq(x - eta * g) <= (1 - eta * mu) * sq(x),
        Inner(g, x) >= mu * sq(x),
        eta <= 1 / mu,
    ),
    case(
        "averaged iterate",
        True,
        sq(theta * x + (1 - theta) * y) <= theta * sq(x) + (1 - theta) * sq(y),
        theta <= 1,
    ),
    case("sum of weights", True, Eq(total(2 * t / (n * (n + 1))), 1)),
    case(
        "telescoped regret",
        True,
        total(s[t]) <= w[1] / (2 * eta) + n * eta * G**2 / 2,
        ForAll((t, 1, n), s[t] <= (w[t] - w[t + 1]) / (2 * eta) + eta * G**2 / 2),
    ),
    case("sum of step sizes", True, total(1 / sqrt(t)) <= 2 * sqrt(n)),
    case("norm of a sum", True, sq(total(v[t])) <= n * total(sq(v[t]))),
    case("square of a sum to n", False, total(s[t]) ** 2 <= total(s[t] ** 2)),
]

WARM_UP = [
    case("identity", True, Eq(sq(2 * x), 4 * sq(x))),
    case("inequality", True, a <= c, a <= b, b <= c),
    case("one variable", False, log(p) >= p - 2),
]


def coordinate(vector: Any, k: int) -> Any:
    """The k-th coordinate of a linear combination of vectors."""
    entries = {e for e in vector.atoms(sympy.Indexed) if isinstance(e.base.label, Vector)}
    names = entries | vector.atoms(Vector)
    return vector.xreplace({name: sympy.Symbol(f"{name}.{k}", real=True) for name in names})


def unrolled(expression: Any) -> Any:
    """An expression with a fixed n, with its sums and inner products written out."""

    def dot(left: Any, right: Any) -> Any:
        return sum(coordinate(left, k) * coordinate(right, k) for k in range(DIMENSION))

    def add(body: Any, limits: Any) -> Any:
        index, first, last = limits
        return sympy.Add(*(body.xreplace({index: k}) for k in sympy.Range(first, last + 1)))

    return (
        expression.xreplace({n: sympy.Integer(TERMS)})
        .replace(Sum, add)
        .replace(Inner, dot)
        .replace(Norm, lambda vector: sqrt(dot(vector, vector)))
    )


def scalar_relations(statement: Any) -> Iterator[Any]:
    """The relations between real symbols that a statement comes to, left unevaluated."""
    if isinstance(statement, ForAll):
        (index, first, last), body = statement.args
        for k in sympy.Range(first, unrolled(last) + 1):
            yield from scalar_relations(body.xreplace({index: k}))
        return
    sides = [unrolled(side) for side in statement.args]
    if any(side.has(Vector) for side in sides):
        pairs = [[coordinate(side, k) for side in sides] for k in range(DIMENSION)]
    else:
        pairs = [sides]
    for pair in pairs:
        entries = sympy.Tuple(*pair).atoms(sympy.Indexed)
        plain = {e: sympy.Symbol(str(e), **e.base.assumptions0) for e in entries}
        yield statement.func(*(side.xreplace(plain) for side in pair), evaluate=False)


def scalar_form(step: Case) -> tuple[Any, list[Any]]:
    (claim,) = scalar_relations(step.claim)
    return claim, [relation for given in step.given for relation in scalar_relations(given)]


def with_symverify(step: Case) -> Callable[[], Verdict]:
    verdicts = {"proved": True, "refuted": False}
    return lambda: verdicts.get(symverify.prove(step.claim, given=step.given).status.value)


def with_sympy(step: Case) -> Callable[[], Verdict]:
    claim, given = scalar_form(step)
    definitions = {fact.lhs: fact.rhs for fact in given if isinstance(fact, Eq)}
    bounds = [fact for fact in given if not isinstance(fact, Eq)]

    def identity() -> Verdict:
        gap = (claim.lhs - claim.rhs).subs(definitions)
        return True if sympy.expand(gap) == 0 else gap.equals(0)

    def inequality() -> Verdict:
        gap = (claim.gts - claim.lts).subs(definitions)
        return next((verdict for verdict in sign_tests(gap, bounds) if verdict is not None), None)

    return identity if isinstance(claim, Eq) else inequality


def sign_tests(gap: Any, bounds: list[Any]) -> Iterator[Verdict]:
    """SymPy's ways to tell whether an expression is nonnegative, the cheapest first."""
    for rewrite in (sympy.expand, sympy.factor, sympy.simplify):
        form = rewrite(gap)
        yield form.is_nonnegative
    yield by_minimum(gap, bounds)
    facts = sympy.And(*(Q.nonnegative(fact.gts - fact.lts) for fact in bounds))
    yield sympy.ask(Q.nonnegative(sympy.refine(sympy.factor(form), facts)), facts)


def by_minimum(gap: Any, bounds: list[Any]) -> Verdict:
    """Whether a function of one symbol is nonnegative, by SymPy's calculus."""
    free = sympy.Tuple(gap, *bounds).free_symbols
    if len(free) != 1:
        return None
    (symbol,) = free
    start = 0 if symbol.is_nonnegative else -sympy.oo
    domain = sympy.Interval(start, sympy.oo, left_open=bool(symbol.is_positive))
    domain = domain.intersect(sympy.And(*bounds).as_set())
    try:
        return bool(sympy.minimum(gap, symbol, domain) >= 0)
    except (NotImplementedError, TypeError, ValueError):
        return None


_Z3_OPERATORS: dict[Any, Callable[..., Any]] = {
    sympy.Add: z3.Sum,
    sympy.Mul: z3.Product,
    Abs: z3.Abs,
    Max: lambda *args: reduce(lambda i, j: z3.If(i >= j, i, j), args),
    Eq: operator.eq,
    sympy.Le: operator.le,
    sympy.Ge: operator.ge,
}


def to_z3(expression: Any, facts: dict[Any, Any]) -> Any:
    """Translate, and add to `facts` the signs of symbols and the meanings of roots.

    Every step is defined under its hypotheses, so Z3 is not asked to show that it is.
    """
    if expression.is_Rational:
        return z3.Q(expression.p, expression.q)
    if expression.is_Symbol:
        symbol = z3.Real(expression.name)
        if expression.is_nonnegative:
            facts[expression] = symbol > 0 if expression.is_positive else symbol >= 0
        return symbol
    if expression.is_Pow and expression.exp.is_Rational and expression.exp.q <= 2:
        base, power = to_z3(expression.base, facts), expression.exp
        if power.q == 2:
            square, base = base, z3.Real(f"sqrt({expression.base})")
            facts["root", expression.base] = z3.And(base >= 0, base * base == square)
        product = z3.Product([base] * abs(power.p))
        return product if power > 0 else 1 / product
    if expression.func not in _Z3_OPERATORS:
        raise NotImplementedError(expression.func)
    return _Z3_OPERATORS[expression.func](*(to_z3(arg, facts) for arg in expression.args))


def with_z3(step: Case) -> Callable[[], Verdict]:
    claim, given = scalar_form(step)
    facts: dict[Any, Any] = {}
    try:
        formulas = [z3.Not(to_z3(claim, facts)), *(to_z3(fact, facts) for fact in given)]
    except NotImplementedError:
        return lambda: None

    def decide() -> Verdict:
        solver = z3.SolverFor("QF_NRA")
        solver.set(timeout=int(TIMEOUT * 1000))
        solver.add(*facts.values(), *formulas)
        return {"unsat": True, "sat": False}.get(str(solver.check()))

    return decide


TOOLS = {"symverify": with_symverify, "SymPy": with_sympy, "Z3": with_z3}


def work(tool: str, first: int, pipe: Connection) -> None:
    """For each step from `first` on, send a signal when it starts and then its result."""
    if tool == "symverify":
        for lazily_loaded in ("clarabel", "highspy", "scipy.sparse"):
            import_module(lazily_loaded)
    for step in WARM_UP:
        TOOLS[tool](step)()
    gc.freeze()
    for step in CASES[first:]:
        decide = TOOLS[tool](step)
        clear_cache()
        gc.collect()
        pipe.send(None)
        start = time.perf_counter()
        verdict = decide()
        pipe.send(Result(verdict, time.perf_counter() - start))


def measure(tool: str) -> list[Result]:
    """Run a tool in a process of its own, which is replaced when a step passes the timeout."""
    context = multiprocessing.get_context("spawn")
    results: list[Result] = []
    while len(results) < len(CASES):
        reader, writer = context.Pipe(duplex=False)
        worker = context.Process(target=work, args=(tool, len(results), writer), daemon=True)
        worker.start()
        writer.close()
        for _ in CASES[len(results) :]:
            reader.recv()
            if not reader.poll(TIMEOUT * 1.05):
                results.append(Result(None, TIMEOUT))
                break
            results.append(reader.recv())
        worker.kill()
        worker.join()
    return results


def print_table(header: list[str], rows: Iterable[list[Any]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(map(str, row)), "|")
    print()


def timing(results: Iterable[Result]) -> str:
    times = [result.seconds * 1000 for result in results]
    return f"{math.fsum(times):,.0f} / {statistics.median(times):.1f}" if times else "-"


def summary(tool: str, results: list[Result], ours: list[Result]) -> list[Any]:
    decided = [k for k, result in enumerate(results) if result.verdict is not None]
    wrong = [CASES[k].name for k in decided if results[k].verdict != CASES[k].holds]
    both = [k for k in decided if ours[k].verdict is not None]
    return [
        tool,
        len(decided),
        f"{len(wrong)} ({'; '.join(wrong)})" if wrong else 0,
        timing(results),
        len(both),
        timing(results[k] for k in both),
        timing(ours[k] for k in both),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", action="store_true", help="print a row for each step too")
    arguments = parser.parse_args()
    results = {tool: measure(tool) for tool in TOOLS}
    print(
        f"{len(CASES)} steps, {sum(not step.holds for step in CASES)} of them false; "
        f"SymPy {version('sympy')}, Z3 {z3.get_version_string()}; {TIMEOUT:g} s a step.\n"
        "symverify answers for every dimension and every n; "
        f"SymPy and Z3 are given dimension {DIMENSION} and n = {TERMS}.\n"
        "A step that a tool cannot express (log and exp in Z3) is undecided.\n"
        "Times are total / median in ms, from one run, without imports or translation for the "
        "peers,\nand with SymPy's cache cleared before each step.\n"
    )
    print_table(
        [
            "Tool",
            "Decided",
            "Wrong",
            "Time, all steps",
            "Also decided by symverify",
            "Time on those",
            "symverify on those",
        ],
        (summary(tool, own, results["symverify"]) for tool, own in results.items()),
    )
    if arguments.steps:
        words = {True: "true", False: "false", None: "undecided"}
        print_table(
            ["Step", "Truth", *TOOLS],
            (
                [step.name, words[step.holds]]
                + [f"{words[result.verdict]}, {result.seconds * 1000:.1f}" for result in row]
                for step, *row in zip(CASES, *results.values(), strict=True)
            ),
        )


if __name__ == "__main__":
    main()
