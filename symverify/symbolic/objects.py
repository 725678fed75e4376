"""Vectors, norms, sets, quantifiers and function classes as SymPy objects.

None of them evaluates or knows its sign, so SymPy cannot collapse a relation between them to True.
"""

from __future__ import annotations

from typing import Any, ClassVar

import sympy
from sympy.core.function import UndefinedFunction
from sympy.core.symbol import Str
from sympy.logic.boolalg import Boolean


def _dimension(dimension: Any) -> Any:
    if isinstance(dimension, str):
        return sympy.Symbol(dimension, integer=True, positive=True)
    return sympy.sympify(dimension, strict=True)


class Vector(sympy.Symbol):
    """A vector in R^d, for every d unless `dimension` is a number.

    >>> x, y = Vector("x"), Vector("y")
    >>> Norm(x - y) ** 2
    Norm(x - y)**2
    """

    __slots__ = ("dimension",)

    def __new__(cls, name: str, dimension: Any = "d") -> Vector:
        vector: Vector = sympy.Symbol.__xnew__(cls, name)
        vector.dimension = _dimension(dimension)
        return vector

    def _hashable_content(self) -> tuple[Any, ...]:
        return self.name, self.dimension

    def __getnewargs_ex__(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        return (self.name, self.dimension), {}

    def as_dummy(self) -> Vector:
        return Vector(f"{self.name}_{sympy.Dummy().dummy_index}", self.dimension)


def vectors(names: str, dimension: Any = "d") -> tuple[Vector, ...]:
    """Several vectors, from names separated by spaces or commas."""
    return tuple(Vector(name, dimension) for name in names.replace(",", " ").split())


def VectorSequence(name: str, dimension: Any = "d") -> Any:
    """An `IndexedBase` whose entries `w[t]` are vectors."""
    return sympy.IndexedBase(Vector(name, dimension))


class ConvexSet(sympy.Set):
    """A nonempty convex subset of R^d, or of the reals if `dimension` is None."""

    def __new__(cls, name: Any, dimension: Any = "d", closed: Any = False) -> ConvexSet:
        size = sympy.S.Zero if dimension is None else _dimension(dimension)
        label = name if isinstance(name, Str) else Str(name)
        found: ConvexSet = sympy.Basic.__new__(cls, label, size, sympy.sympify(bool(closed)))
        return found

    def _contains(self, _: Any) -> None:
        return None

    def _sympystr(self, _: Any) -> str:
        return str(self.args[0].name)

    def _latex(self, printer: Any) -> str:
        return str(printer._print(sympy.Symbol(self.args[0].name)))


class _Operator(sympy.Expr):
    is_commutative = True
    is_number = False
    template: ClassVar[str]

    def __new__(cls, *args: Any) -> Any:
        return sympy.Expr.__new__(cls, *(sympy.sympify(arg, strict=True) for arg in args))

    def _latex(self, printer: Any) -> str:
        return self.template % tuple(printer._print(arg) for arg in self.args)


class Inner(_Operator):
    """The inner product of two vectors."""

    is_real = True
    template = r"\left\langle %s, %s \right\rangle"


class Norm(_Operator):
    """The Euclidean norm."""

    is_real = True
    template = r"\left\| %s \right\|"


class Projection(_Operator):
    """`Projection(x, C)`: the point of a closed convex set that is nearest to x."""

    def _latex(self, printer: Any) -> str:
        point, domain = map(printer._print, self.args)
        return rf"\Pi_{{{domain}}}\left({point}\right)"


class LinearMap(sympy.Basic):
    """A matrix of any size, which is called on a vector: `A(x)`, `A.T(y)`.

    `kind` may be "symmetric", "positive semidefinite" or "positive definite".
    """

    def __new__(
        cls,
        name: Any,
        rows: Any = "d",
        columns: Any = "d",
        kind: Any = "",
        is_transposed: Any = False,
    ) -> Any:
        name, kind = (text if isinstance(text, Str) else Str(text) for text in (name, kind))
        sizes = _dimension(rows), _dimension(columns)
        return sympy.Basic.__new__(cls, name, *sizes, kind, sympy.sympify(bool(is_transposed)))

    @property
    def T(self) -> Any:
        return self.func(*self.args[:-1], not self.args[-1])

    def __call__(self, vector: Any) -> Any:
        return Image(self, vector)

    def _sympystr(self, _: Any) -> str:
        return str(self.args[0].name) + ".T" * bool(self.args[-1])

    def _latex(self, printer: Any) -> str:
        return str(printer._print(sympy.Symbol(self.args[0].name))) + r"^\top" * bool(self.args[-1])


class Image(_Operator):
    """A `LinearMap` at a vector."""

    template = r"%s \left(%s\right)"

    def _sympystr(self, printer: Any) -> str:
        return "{}({})".format(*map(printer._print, self.args))


def _function(f: Any) -> Any:
    """A `Lambda`, or an undefined function by name, as SymPy arguments must be expressions."""
    return Str(f.__name__) if isinstance(f, UndefinedFunction) else f


class Gradient(_Operator):
    """`Gradient(f, x)`, for an undefined function or a `Lambda`; f'(x) if x is a scalar."""

    template = r"\nabla %s\left(%s\right)"

    def __new__(cls, f: Any, point: Any) -> Any:
        return super().__new__(cls, _function(f), point)


def _binder(over: Any) -> Any:
    return sympy.Tuple(*over) if isinstance(over, tuple | sympy.Tuple) else sympy.Tuple(over)


class _Binds(sympy.Basic):
    """Has the arguments (x,), (x, set) or (k, first, last), and a body in which x is bound."""

    def __new__(cls, over: Any, body: Any) -> Any:
        return sympy.Basic.__new__(cls, _binder(over), sympy.sympify(body, strict=True))

    @property
    def bound_symbols(self) -> list[Any]:
        return [self.args[0][0]]

    @property
    def free_symbols(self) -> set[Any]:
        (variable, *limits), body = self.args
        return set(body.free_symbols - {variable}).union(*(limit.free_symbols for limit in limits))

    def _eval_subs(self, old: Any, new: Any) -> Any:
        variable, *limits = self.args[0]
        if variable in old.free_symbols:
            return self.func((variable, *(limit.subs(old, new) for limit in limits)), self.args[1])
        if variable in new.free_symbols:
            return self.xreplace({variable: variable.as_dummy()}).subs(old, new)
        return None


class Inf(_Binds, sympy.Expr):
    """`Inf((u, C), body)`; over `(k, first, last)` it is a minimum."""

    is_commutative = is_real = True
    is_number = False


class Sup(_Binds, sympy.Expr):
    """`Sup((u, C), body)`; over `(k, first, last)` it is a maximum."""

    is_commutative = is_real = True
    is_number = False


class ForAll(_Binds, Boolean):
    """`ForAll((t, 1, oo), claim)`, `ForAll((x, C), claim)`, or `ForAll(x, claim)`."""


class Approx(Boolean):
    """`Approx(value, "0.2242")`: the decimal is the value rounded or cut off at its last digit."""

    def __new__(cls, value: Any, decimal: Any) -> Any:
        if not isinstance(decimal, str | Str):
            raise TypeError(
                'give the decimal as a string, such as "0.2240", so that its digits count'
            )
        digits = decimal if isinstance(decimal, Str) else Str(decimal)
        return sympy.Basic.__new__(cls, sympy.sympify(value, strict=True), digits)


class Property(Boolean):
    """A statement about a function: an undefined one of one argument, or a `Lambda`.

    `on` is its domain; by default the whole space.
    """

    name: ClassVar[str]
    arity: ClassVar[int] = 0

    def __new__(cls, f: Any, *rest: Any, on: Any = sympy.S.UniversalSet) -> Any:
        if len(rest) not in (cls.arity, cls.arity + 1):
            raise TypeError(f"{cls.__name__} takes a function and {cls.arity} more arguments")
        args = (_function(f), *rest, on)[: cls.arity + 2]
        return sympy.Basic.__new__(cls, *(sympy.sympify(arg, strict=True) for arg in args))


class Convex(Property):
    """`Convex(f)`."""

    name = "convex"


class Concave(Property):
    """`Concave(f)`."""

    name = "concave"


class Differentiable(Property):
    """`Differentiable(f)`."""

    name = "differentiable"


class Nondecreasing(Property):
    """`Nondecreasing(f)`, for a function of a real argument."""

    name = "nondecreasing"


class Nonincreasing(Property):
    """`Nonincreasing(f)`, for a function of a real argument."""

    name = "nonincreasing"


class StronglyConvex(Property):
    """`StronglyConvex(f, mu)`: f - mu/2 ||.||^2 is convex."""

    name, arity = "strongly convex", 1


class Smooth(Property):
    """`Smooth(f, L)`: the gradient is L-Lipschitz."""

    name, arity = "smooth", 1


class Lipschitz(Property):
    """`Lipschitz(f, G)`."""

    name, arity = "lipschitz", 1


class Minimiser(Property):
    """`Minimiser(f, x)`: x is in the domain, and f is least there."""

    name, arity = "minimiser", 1


class Subgradient(Property):
    """`Subgradient(f, x, g)`: g is a subgradient of f at x."""

    name, arity = "subgradient", 2
