"""The SymPy API."""

import doctest
import pickle
import pkgutil
from importlib import import_module

import pytest
import sympy
from sympy import (
    Abs,
    Contains,
    Derivative,
    Eq,
    Float,
    Function,
    Ge,
    Gt,
    Implies,
    IndexedBase,
    Interval,
    Lambda,
    MatrixSymbol,
    Ne,
    Rational,
    Sum,
    Symbol,
    log,
    oo,
    sqrt,
    symbols,
)

import symverify
import symverify.symbolic
from symverify import (
    Approx,
    Concave,
    Convex,
    ConvexSet,
    Derivation,
    Differentiable,
    ForAll,
    Gradient,
    Inf,
    Inner,
    Lipschitz,
    Minimiser,
    Nondecreasing,
    Nonincreasing,
    Norm,
    Projection,
    Smooth,
    StronglyConvex,
    Subgradient,
    Sup,
    UnsupportedExpression,
    Vector,
    VectorSequence,
    chain,
    prove,
    simplify,
    vectors,
)

x, y = symbols("x y", real=True)
p, L = symbols("p L", positive=True)
k, n = Symbol("k", integer=True), Symbol("n", integer=True, positive=True)
u, v, g = vectors("u v g")
f, a = Function("f"), IndexedBase("a")
C = ConvexSet("C", closed=True)
unit = Interval(0, 1)


def total(term):
    return Sum(term, (k, 1, n))


# Hypotheses, a claim that follows from them, and a nearby claim that is false.
# fmt: off
CLAIMS = {
    "polynomial": ([], x**2 + y**2 >= 2 * x * y, x**2 + y**2 >= 3 * x * y),
    "given": ([x >= 1], x**2 >= x, x**2 > x),
    "not equal": ([x > 1], Ne(x**2, x), Ne(x, 2)),
    "logarithm": ([], log(p) <= p - 1, log(p) < p - 1),
    "membership": ([x >= 0, x <= 1], Contains(1 - x, unit), Contains(2 * x, unit)),
    "implication": ([], Implies(x > 1, x**2 > 1), Implies(x**2 > 1, x > 1)),
    "derivative": ([], Eq(Derivative(x**3, x), 3 * x**2), Eq(Derivative(x**3, x), x**2)),
    "Cauchy-Schwarz": ([], Inner(u, v) <= Norm(u) * Norm(v), Inner(u, v) <= Norm(u) ** 2),
    "harmonic sum": ([], total(1 / k) <= 1 + log(n), total(1 / k) <= log(n)),
    "termwise": ([ForAll((k, 1, n), a[k] <= 1)], total(a[k]) <= n, a[n + 1] <= 1),
    "for all integers": ([], ForAll((k, 1, oo), k**2 >= k), ForAll((k, 1, oo), k**2 > k)),
    "for all in a set": ([], ForAll((x, unit), x**2 <= x), ForAll((x, unit), x**2 >= x)),
    "approx": ([], Approx(log(2), "0.6931"), Approx(log(2), "0.69310")),
    "convex lambda": ([], Convex(Lambda(p, 1 / p)), Convex(Lambda(x, x**3))),
    "domain": ([Convex(f, on=unit)], f(0) + f(1) >= 2 * f(Rational(1, 2)), f(0) + f(2) >= 2 * f(1)),
    "Convex": ([Convex(f)], f(u) + f(v) >= 2 * f((u + v) / 2), f(u) >= f(v)),
    "Concave": ([Concave(f)], f(0) + f(2) <= 2 * f(1), f(0) + f(2) >= 2 * f(1)),
    "StronglyConvex": ([StronglyConvex(f, 2)], f(0) + f(2) >= 2 * f(1) + 2, f(0) + f(2) >= 2 * f(1) + 3),
    "Differentiable": ([Convex(f), Differentiable(f)], f(v) >= f(u) + Inner(Gradient(f, u), v - u), f(v) >= f(u)),
    "gradient step": ([Smooth(f, L)], f(u - Gradient(f, u) / L) <= f(u), f(u - 3 * Gradient(f, u) / L) <= f(u)),
    "Smooth": ([Smooth(f, L)], Norm(Gradient(f, u) - Gradient(f, v)) <= L * Norm(u - v), Norm(Gradient(f, u)) <= L * Norm(u)),
    "Lipschitz": ([Lipschitz(f, L)], f(u) - f(v) <= L * Norm(u - v), f(u) - f(v) <= L),
    "Nondecreasing": ([Nondecreasing(f)], f(0) <= f(1), f(0) >= f(1)),
    "Nonincreasing": ([Nonincreasing(f)], f(0) >= f(1), f(0) <= f(1)),
    "Minimiser": ([Minimiser(f, u)], f(u) <= f(v), f(u) < f(v)),
    "Subgradient": ([Subgradient(f, u, g)], f(v) >= f(u) + Inner(g, v - u), f(v) >= f(u)),
    "Projection": ([Contains(u, C)], Norm(Projection(v, C) - u) <= Norm(v - u), Eq(Projection(v, C), v)),
    "Inf": ([], Eq(Inf((x, Interval.open(0, 1)), x), 0), Inf((x, Interval.open(0, 1)), x) > 0),
    "Sup": ([], Sup((x, unit), x**2) <= 1, Sup((x, unit), x**2) <= Rational(1, 2)),
}
# fmt: on


@pytest.mark.parametrize("name", CLAIMS)
def test_true_claim_is_proved_and_false_one_is_not(name):
    given, true, false = CLAIMS[name]
    assert prove(true, given).status == "proved"
    step = prove(false, given)
    assert step.status in ("refuted", "unknown")
    assert "internal error" not in step.reason


def test_counterexample_meets_the_hypotheses_and_breaks_the_claim():
    step = prove(x * y >= x + y, given=[x > 1, y > 1])
    assert step.status == symverify.Status.REFUTED
    assert not step
    values = step.counterexample.assignments
    s, t = Rational(values["x"]), Rational(values["y"])
    assert min(s, t) > 1
    assert s * t < s + t


@pytest.mark.parametrize(
    ("assumptions", "status"),
    [
        ({"positive": True}, "proved"),
        ({"nonnegative": True, "nonzero": True}, "proved"),
        ({"nonnegative": True}, "refuted"),
        ({"negative": True}, "refuted"),
        ({"real": True}, "refuted"),
        ({}, "refuted"),
    ],
    ids=str,
)
def test_assumptions_are_hypotheses(assumptions, status):
    q = Symbol("q", **assumptions)
    assert chain(q + 1 / q, ">=", 2).steps[0].status == status


def test_integer_assumption_is_a_hypothesis():
    assert chain(n**2, ">=", n)
    assert not chain(p**2, ">=", p)


def test_assumptions_of_an_indexed_base_hold_for_each_entry():
    assert chain(total(IndexedBase("w", nonnegative=True)[k]), ">=", 0)
    assert not chain(total(a[k]), ">=", 0)


def test_symbols_that_share_only_a_name_are_different():
    assert chain(Symbol("x"), "=", x).steps[0].status == "refuted"


def test_contradictory_hypotheses_prove_nothing():
    step = prove(Eq(x, 7), given=[x > 1, x < 0])
    assert not step
    assert "contradict" in step.reason


def test_reversed_sum_is_not_given_a_value_that_sympy_denies():
    # SymPy follows Karr's convention, by which this sum is -7 and not empty.
    assert not chain(Sum(k, (k, 5, 2)), "=", 0)


def test_chain_has_one_step_for_each_sign():
    derivation = chain(x**2, ">=", x, ">", 0, "=", y, given=[x >= 1])
    assert [step.status for step in derivation.steps] == ["proved", "proved", "refuted"]
    assert [step.relation for step in derivation.steps] == [">=", ">", "="]
    assert not derivation


def test_chain_for_all():
    assert chain(1 / (k + 1), "<", 1 / k, "<=", 1, for_all=(k, 1, oo))
    assert not chain(1 / k, "<=", 1, for_all=(k, 0, oo))


@pytest.mark.parametrize("parts", [(), (x,), (x, "<="), (x, "=<", y), (x, y, x), (x, "<", y, "<")])
def test_malformed_chain(parts):
    with pytest.raises(ValueError, match="alternates"):
        chain(*parts)


def test_derivation_takes_hypotheses_as_it_goes():
    derivation = Derivation()
    assert not derivation
    derivation.prove(x**3 > 0)
    derivation.assume(x > 0)
    derivation.prove(x**3 > 0)
    assert [(s.line, s.status) for s in derivation.steps] == [(1, "refuted"), (2, "proved")]


def test_derivation_is_usable_after_a_refusal():
    derivation = Derivation([x > 1])
    with pytest.raises(UnsupportedExpression):
        derivation.prove(Eq(u + x, v))
    assert derivation.prove(x**2 > 1)
    assert derivation


@pytest.mark.parametrize("sign", ["<=", ">", "=", "!="])
@pytest.mark.parametrize(
    "side",
    [x**2 / 3 - y, sqrt(p) + log(p), Abs(x), Norm(u - v) ** 2, Inner(u, v), f(u), total(a[k])],
    ids=str,
)
def test_sides_come_back_as_they_went_in(side, sign):
    (step,) = chain(side, sign, y).steps
    assert (step.lhs, step.rhs) == (side, y)


def test_sides_of_a_documents_steps_are_sympy(check):
    text = r"Let $x > 0$. Then $(x + 1)^2 \ge \frac{x}{2}$. Define $f(z) = z^2$ for all $z > 0$."
    relation, convexity = check(text + " Then $f$ is convex.").steps
    (name,) = relation.lhs.free_symbols
    assert (relation.lhs, relation.rhs) == ((name + 1) ** 2, name / 2)
    assert (convexity.lhs, convexity.rhs) == (None, None)


def test_simplify_turns_dispersion_into_moments():
    w, points = IndexedBase("w", nonnegative=True), VectorSequence("z")
    given = [Eq(total(w[k]), 1), Eq(u, total(w[k] * points[k]))]
    result = simplify(total(w[k] * Norm(points[k] - u) ** 2), given)
    assert result.dummy_eq(total(w[k] * Norm(points[k]) ** 2) - Norm(u) ** 2)


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        (total(a[k + 1] - a[k]), a[n + 1] - a[1]),
        (total(p * (k - 1) / 2 * a[k] - p * k / 2 * a[k + 1]), -p * n * a[n + 1] / 2),
        (Norm(u - v) ** 2, Norm(u) ** 2 - 2 * Inner(u, v) + Norm(v) ** 2),
        (Inner(u, v) * u - Inner(v, u) * u, 0),
        ((p**2 - 1) / (p + 1), p - 1),
    ],
    ids=["telescoping", "weighted telescoping", "square", "symmetry", "cancellation"],
)
def test_simplify(expression, expected):
    assert simplify(expression) == expected


def test_simplify_keeps_a_denominator_that_may_be_zero():
    quotient = (x**2 - 1) / (x - 1)
    assert simplify(quotient) == quotient
    assert simplify(quotient, given=[x > 1]) == x + 1


def test_simplify_does_not_capture_a_free_index():
    result = simplify(total(x * a[k]), given=[Eq(x, k)]).subs(n, 2).doit()
    assert sympy.expand(result.subs(x, k)) == k * a[1] + k * a[2]


REFUSALS = {
    "decided by SymPy": (lambda: prove(p > 0), "already True"),
    "hypothesis decided by SymPy": (lambda: prove(x > 0, given=[p < 0]), "already False"),
    "string": (lambda: prove("x > 0"), "never evaluated"),
    "string in a chain": (lambda: chain("x", "<", 1), "never evaluated"),
    "no statement": (lambda: prove(x + 1), "expected a statement"),
    "no expression": (lambda: simplify(x > 1), "expected a scalar or a vector"),
    "complex symbol": (lambda: chain(Symbol("z", complex=True) ** 2, ">=", 0), "not supported"),
    "matrix": (lambda: simplify(MatrixSymbol("A", 2, 2)), "not supported"),
    "unknown function": (lambda: prove(Ge(sympy.zeta(x), 0)), "zeta is not supported"),
    "infinite sum": (lambda: chain(Sum(1 / k**2, (k, 1, oo)), "<", 2), "finite range"),
    "rounded float": (lambda: prove(Gt(x, Float(0.1) * 3)), "Rational"),
    "vector plus scalar": (lambda: prove(Eq(u + 1, v)), "type error"),
    "product of vectors": (lambda: chain(u * v, "=", v * u), "type error"),
    "two dimensions": (lambda: prove(Eq(Vector("s", 2), Vector("t", 3))), "type error"),
    "real as an index": (lambda: prove(ForAll((x, 0, 1), x**2 >= x)), "range of integers"),
    "reversed range": (lambda: prove(ForAll((k, oo, 1), k > 5)), "wrong way"),
}


@pytest.mark.parametrize("name", REFUSALS)
def test_refusal_says_why(name):
    call, cause = REFUSALS[name]
    with pytest.raises(UnsupportedExpression, match=cause):
        call()


def test_approx_needs_its_digits_as_a_string():
    with pytest.raises(TypeError, match="string"):
        Approx(log(2), 0.6931)


@pytest.mark.parametrize("name", CLAIMS)
def test_objects_rebuild_from_their_arguments(name):
    given, true, _ = CLAIMS[name]
    for statement in (*given, true):
        assert statement.func(*statement.args) == statement


def test_vectors_keep_their_dimension_through_pickle():
    plane = Vector("u", 2)
    assert pickle.loads(pickle.dumps(plane)) == plane != u


def test_substitution_respects_a_bound_variable():
    statement = ForAll((x, unit), x <= y)
    assert statement.subs(x, 5) == statement
    assert statement.subs(y, x).free_symbols == {x}


def test_latex():
    assert sympy.latex(Inner(u, v)) == r"\left\langle u, v \right\rangle"
    assert sympy.latex(Norm(u)) == r"\left\| u \right\|"


def test_public_names_load():
    assert all(hasattr(symverify, name) for name in symverify.__all__)
    assert not hasattr(symverify, "disprove")


def test_docstring_examples():
    modules = pkgutil.iter_modules(symverify.symbolic.__path__, "symverify.symbolic.")
    names = ["symverify", "symverify.symbolic", *(module.name for module in modules)]
    results = [doctest.testmod(import_module(name)) for name in names]
    assert sum(result.attempted for result in results) > 0
    assert sum(result.failed for result in results) == 0
