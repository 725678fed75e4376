"""The dispersion identity in SymPy, and Jensen's inequality with its gain."""

from sympy import Eq, Function, IndexedBase, Sum, Symbol

import symverify
from symverify import Norm, StronglyConvex, Vector, VectorSequence

j, M = Symbol("j", integer=True), Symbol("M", integer=True, positive=True)
lam, f = Symbol("lambda", positive=True), Function("f")
w, a, mean = IndexedBase("w", nonnegative=True), VectorSequence("a"), Vector("abar")


def weighted(term):
    return Sum(w[j] * term, (j, 1, M))


given = [Eq(weighted(1), 1), Eq(mean, weighted(a[j]))]
dispersion = weighted(Norm(a[j] - mean) ** 2)

moments = symverify.simplify(dispersion, given=given)
print("dispersion:", moments)
assert moments.dummy_eq(weighted(Norm(a[j]) ** 2) - Norm(mean) ** 2)

jensen = f(mean) <= weighted(f(a[j])) - lam / 2 * dispersion
step = symverify.prove(jensen, given=[*given, StronglyConvex(f, lam)])
print(step)
assert step
