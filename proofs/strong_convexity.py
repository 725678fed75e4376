"""Strong convexity in SymPy: from "f minus a quadratic is convex" to the chord inequality."""

from sympy import Function, Lambda, Symbol, factor

import symverify
from symverify import Convex, ConvexSet, Norm, StronglyConvex, Subgradient, vectors

lam, t = Symbol("lambda", positive=True), Symbol("t", nonnegative=True)
a, b, g, x = vectors("a b g x")
C, f = ConvexSet("C"), Function("f")
mixture = t * a + (1 - t) * b

# The whole gain over plain convexity comes from this gap in the quadratic.
gap = t * Norm(a) ** 2 + (1 - t) * Norm(b) ** 2 - Norm(mixture) ** 2
print("gap of the squared norm:", factor(symverify.simplify(gap)))

definition = Convex(Lambda(x, f(x) - lam / 2 * Norm(x) ** 2), on=C)
derivation = symverify.Derivation(given=[definition, C.contains(a), C.contains(b), t <= 1])
derivation.chain(
    f(mixture),
    "<=",
    t * f(a) + (1 - t) * f(b) - lam / 2 * gap,
    "=",
    t * f(a) + (1 - t) * f(b) - lam / 2 * t * (1 - t) * Norm(a - b) ** 2,
)
derivation.prove(StronglyConvex(Lambda(x, f(x)), lam, on=C))

derivation.assume(Subgradient(Lambda(x, f(x)), a, g, on=C))
derivation.prove(f(b) >= f(a) + symverify.Inner(g, b - a) + lam / 2 * Norm(b - a) ** 2)

print(derivation)
assert derivation
