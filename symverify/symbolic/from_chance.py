"""Expectations and statements about distributions, from SymPy objects to terms."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import sympy

from symverify.read import meanings
from symverify.symbolic import chance as C
from symverify.terms import build as b
from symverify.terms.binding import at, forall, lam, opened
from symverify.terms.core import INFORMATION, SortError, Term

if TYPE_CHECKING:
    from symverify.symbolic.from_sympy import Converter


def _information(term: Term) -> Term:
    if term.sort != INFORMATION or b.ACTUAL in term.free:
        raise SortError("a condition must be a filtration at a time that is not random")
    return term


def moment(converter: Converter, e: Any) -> Term:
    args = [converter.term(arg) for arg in e.args]
    information = _information(args[-1]) if args[e.arity :] else None
    if isinstance(e, C.Expectation):
        return meanings.expectation(args[0], information)
    if isinstance(e, C.Probability):
        return meanings.probability(args[0], information)
    return meanings.covariance(args[0], args[e.arity - 1], information)


def law(converter: Converter, e: Any) -> Term:
    if isinstance(e, C.Independent) and len(e.args) == 2 and isinstance(e.args[0], sympy.Tuple):
        entries = converter.lambda_(*e.args, is_sum=True)
        index, entry = opened(entries)
        family = lam(index, entries.args[0], meanings.quantity(entry))
        each = b.make("independent", at(family, index), b.make("others", family, index))
        return forall(index, entries.args[0], each)
    match e, [converter.term(arg) for arg in e.args]:
        case C.Measurable(), [value, information]:
            return b.make("measurable", meanings.quantity(value), _information(information))
        case C.Independent(), [value, information] if information.sort == INFORMATION:
            return b.make("independent", meanings.quantity(value), _information(information))
        case C.Independent(), [_, _, *_] as values:
            return meanings.independent(values)
        case C.SameLaw(), [copy, original]:
            return b.make("same_law", *(meanings.quantity(_random(x)) for x in (copy, original)))
        case C.Bernoulli(), [value, chance]:
            return meanings.bernoulli(_random(value), chance)
        case C.Uniform(), [value, low, high]:
            return meanings.uniform(_random(value), b.integers(low, high))
    raise SortError(f"{type(e).__name__} cannot take {len(e.args)} arguments")


def _random(value: Term) -> Term:
    if b.ACTUAL not in value.free:
        raise SortError(f"{value!r} is given a distribution; declare it random")
    return value
