"""The telescoping step of the regret bound for online gradient descent, in SymPy."""

from sympy import IndexedBase, Sum, Symbol, log, oo, symbols

import symverify
from symverify import ForAll

alpha, G = symbols("alpha G", positive=True)
t, n = Symbol("t", integer=True), Symbol("n", integer=True, positive=True)
D, regret = IndexedBase("D", nonnegative=True), IndexedBase("r")

distances = alpha * (t - 1) / 2 * D[t] - alpha * t / 2 * D[t + 1]
collapsed = symverify.simplify(Sum(distances, (t, 1, n)))
print("sum of the distance terms:", collapsed)
assert collapsed == -alpha * n * D[n + 1] / 2

each_round = ForAll((t, 1, oo), regret[t] <= distances + G**2 / (2 * alpha * t))
harmonic = Sum(1 / t, (t, 1, n))
derivation = symverify.chain(
    Sum(regret[t], (t, 1, n)),
    "<=",
    collapsed + G**2 / (2 * alpha) * harmonic,
    "<=",
    G**2 / (2 * alpha) * (1 + log(n)),
    given=[each_round],
)
print(derivation)
assert derivation
