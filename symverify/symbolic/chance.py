"""Random variables, expectations, filtrations and independence as SymPy objects."""

from __future__ import annotations

from typing import Any, ClassVar

import sympy
from sympy.logic.boolalg import Boolean

from symverify.symbolic.objects import Vector


class RandomScalar(sympy.Symbol):
    """A real random variable. It takes a Symbol's assumptions, which hold at every outcome.

    >>> X = RandomScalar("X", nonnegative=True)
    >>> Expectation(X**2)
    Expectation(X**2)
    """


class RandomVector(Vector):
    """A random vector. For a random sequence, give either kind of variable to `IndexedBase`."""


class Information(sympy.Symbol):
    """The label of a filtration."""


def Filtration(name: str) -> Any:
    """An `IndexedBase` whose entry `F[t]` is what is known at time t."""
    return sympy.IndexedBase(Information(name))


def _arguments(*args: Any) -> list[Any]:
    return [sympy.sympify(arg, strict=True) for arg in args if arg is not None]


class Moment(sympy.Expr):
    """Its arguments are `arity` terms and then, if it is conditional, an entry of a filtration."""

    is_commutative, is_number = True, False
    arity: ClassVar[int] = 1
    command: ClassVar[str]

    def __new__(cls, *args: Any, given: Any = None) -> Any:
        if len(own := _arguments(*args, given)) - cls.arity not in (0, 1):
            raise TypeError(f"{cls.__name__} takes {cls.arity} terms, and perhaps `given`")
        return sympy.Expr.__new__(cls, *own)

    def _latex(self, printer: Any) -> str:
        parts = [printer._print(arg) for arg in self.args]
        inside = r" \mid ".join([", ".join(parts[: self.arity]), *parts[self.arity :]])
        return rf"{self.command}\left[{inside}\right]"


class Expectation(Moment):
    """`Expectation(X)`, or `Expectation(X, given=F[t])`."""

    command = r"\mathbb{E}"


class Variance(Moment):
    """`Variance(X)`, of a scalar."""

    command = r"\operatorname{Var}"


class Covariance(Moment):
    """`Covariance(X, Y)`, of two scalars."""

    command, arity = r"\operatorname{Cov}", 2


class Probability(Moment):
    """`Probability(X >= a)`."""

    command = r"\Pr"


class Law(Boolean):
    """A statement about how random variables are distributed."""

    def __new__(cls, *args: Any) -> Any:
        return sympy.Basic.__new__(cls, *_arguments(*args))


class Measurable(Law):
    """`Measurable(w[t], F[t - 1])`."""


class Independent(Law):
    """`Independent(X, Y, ...)`, mutually; `Independent(Z[t], F[t - 1])`; or, for a family,
    `Independent((i, 1, n), X[i])`."""


class SameLaw(Law):
    """`SameLaw(Z[t], Z)`: the first is distributed as the second."""


class Bernoulli(Law):
    """`Bernoulli(Z, p)`, for a Z that is declared an integer."""


class Uniform(Law):
    """`Uniform(I, first, last)`, for an I that is declared an integer."""
