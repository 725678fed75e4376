"""Rewrites the atoms of a term under the hypotheses, innermost first.

Equations eliminate an atom each, signs resolve `abs` and `max`, the laws of `log` and of powers
split products, and `ranges` aligns sums. Equal terms then mostly have the same polynomial.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import nullcontext
from functools import partial
from typing import NamedTuple

from flint import fmpq

from symverify.kernel import polynomial as P
from symverify.kernel import rules
from symverify.kernel.normal import normal, vector_parts
from symverify.kernel.polynomial import Poly
from symverify.kernel.rules import Theorem
from symverify.proving import conditioning, equations, ranges, signs
from symverify.proving.algebra import factored, is_mean, split_constant
from symverify.proving.context import Context, Effort, Stuck, attempt
from symverify.terms import build as b
from symverify.terms.binding import at
from symverify.terms.core import INTEGER, Term
from symverify.theory import extrema, logarithm, powers, sums, vectors
from symverify.theory.registry import Axiom


class Simplified(NamedTuple):
    poly: Poly
    proof: Theorem | None  # of `term = poly`; None if the normal form alone gives it


def simplify(context: Context, term: Term) -> Simplified:
    for _ in range(4):  # meeting a new range of summation can change the form of earlier sums
        version = context.search.version
        result = _simplify(context, term)
        if context.search.version is version:
            break
    return result


def simplest(context: Context, term: Term) -> Term:
    return simplify(context, term).poly.cancelled().term(term.sort)


def same(context: Context, left: Term, right: Term) -> Theorem:
    """`left = right`, if they simplify to the same."""
    if left.sort.is_value:
        poly, proof = simplify(context, b.sub(right, left))
        if not poly.is_zero():
            raise Stuck
        return context.combine(b.eq(left, right), [(b.num(-1), (proof,))] if proof else [])
    one, other = simplify(context, left), simplify(context, right)
    return context.equate(left, right, one.proof, other.proof and rules.flip(other.proof))


def as_signed(context: Context, fact: Theorem) -> Theorem:
    """A relation as `0 <= p`, `0 < p` or `0 = p`, with p simplified."""
    left, right = fact.statement.args
    poly, proof = simplify(context, b.sub(right, left))
    goal = b.make(fact.statement.op, b.zero(left.sort), poly.term(left.sort))
    return context.restate(goal, fact, *[proof] if proof else [])


def _simplify(context: Context, term: Term) -> Simplified:
    poly = normal(term)
    found = [e for atom in poly.atoms() if (e := _rewritten(context, atom)) is not None]
    if not found:
        return Simplified(poly, None)
    key = ("simplified", term, context.search.version)
    if key not in context.cache:
        context.search.spend(1 + len(poly.terms) // 8)
        try:
            replaced = rules.substitute(poly.term(), found)
            result, rest = _simplify(context, replaced.statement.args[1])
            proof = context.equate(term, result.term(term.sort), replaced, rest)
            context.cache[key] = Simplified(result, proof)
        except (Stuck, rules.Rejected):
            context.cache[key] = Simplified(poly, None)
    simplified: Simplified = context.cache[key]
    return simplified


def _rewritten(context: Context, atom: Term) -> Theorem | None:
    """`atom = value`, with the value fully simplified, if any rule applies."""
    key = ("rewritten", atom, context.search.version)
    if key not in context.cache:
        if (context, key) in context.search.active:
            return None
        with context.search.once((context, key)):
            context.cache[key] = next(
                filter(
                    None, (attempt(_finish, context, atom, rule) for rule in _rules(context, atom))
                ),
                None,
            )
    equation: Theorem | None = context.cache[key]
    return equation


def _finish(context: Context, atom: Term, rule: Callable[[], Theorem | None]) -> Theorem | None:
    step = rule()
    if step is None:
        return None
    poly, rest = _simplify(context, step.statement.args[1])
    value = poly.term(atom.sort)
    if atom in poly.atoms() or (
        atom.sort == INTEGER and value.sort != INTEGER and atom.op != "sum"
    ):
        return None
    return context.equate(atom, value, step, rest)


def _rules(context: Context, atom: Term) -> Iterator[Callable[[], Theorem | None]]:
    """Each gives `term = value` for a term with the atom's normal form."""
    if atom.op == "add":
        yield lambda: _denominator(context, atom)
        return
    yield lambda: equations.ground_rules(context).get(atom)
    if atom.op == "sum" and not is_mean(atom):
        yield lambda: ranges.reflected(context, atom)
    if atom.op == "lam":
        yield lambda: _inside(context, atom, atom.args[:1])
        yield lambda: _under_binder(context, atom)
    elif atom.args and atom.op not in ("var", "others", "generated"):
        yield lambda: _inside(context, atom, atom.args)
    match atom.op:
        case "app":
            yield lambda: equations.unfold(context, atom)
        case "abs" | "norm":
            yield lambda: _norm(context, atom)
        case "max":
            for choice in atom.args:
                yield partial(context.use, extrema.max_is, atom, choice, effort=Effort.SIGNS)
        case "log":
            yield lambda: _log(context, atom)
        case "pow" if atom.args[1].op == "num":
            yield lambda: _root(context, atom)
        case "pow":
            yield from (
                lambda law=law: law(context, *atom.args)
                for law in (_power_as_exp, _peel_exponent, _split_base)
            )
        case "factorial" if split_constant(normal(atom.args[0]))[1] > 0:
            yield lambda: context.use(powers.factorial_step, atom.args[0], effort=Effort.SIGNS)
        case "sum" if is_mean(atom):
            yield from conditioning.rules_for(context, atom)
        case "sum" | "prod":
            yield from ranges.rules_for(context, atom)


def _denominator(context: Context, atom: Term) -> Theorem | None:
    with context.search.within(ranges.SIGN_MATTERS):
        return _simplify(context, atom).proof


def _inside(context: Context, atom: Term, args: tuple[Term, ...]) -> Theorem | None:
    is_delicate = atom.op in ("log", "pow") or is_mean(atom)
    with context.search.within(ranges.SIGN_MATTERS) if is_delicate else nullcontext():
        found = [proof for arg in args if (proof := _simplify(context, arg).proof) is not None]
    return rules.substitute(atom, found) if found else None


def _under_binder(context: Context, function: Term) -> Theorem | None:
    variable, inner = context.under(function.args[0], True)
    proof = _simplify(inner, at(function, variable)).proof
    return proof and rules.extend(variable, function.args[0], proof)


def _magnitudes(
    context: Context, factors: P.Factors, strict: bool = False
) -> tuple[Poly, list[tuple[Poly, int]], P.Factors]:
    """The sign of the product of the factors whose sign is known, their sizes, and the others."""
    total, sized, unknown = P.ONE, [], []
    for piece, exponent in factors:
        found = attempt(signs.sign_of, context, piece, strict or exponent < 0)
        if found is None:
            unknown.append((piece, exponent))
        else:
            sized.append((piece * found[0], exponent))
            total = total * found[0] ** (exponent % 2)
    return total, sized, unknown


def _norm(context: Context, atom: Term) -> Theorem | None:
    """Pull scalar factors out of a norm, as themselves if their sign is known."""
    poly = normal(atom.args[0])
    if atom.op == "abs" and (found := attempt(signs.sign_of, context, poly)) is not None:
        return context.use(vectors.norm_is, atom.args[0], (poly * found[0]).term(), by=[found[1]])
    scale, factors = factored(poly)
    if len(factors) == 1 and factors[0][1] == 1:
        return None
    value = P.constant(abs(scale))
    for piece, exponent in factors:
        is_vector = None not in vector_parts(piece)
        found = None if is_vector else attempt(signs.sign_of, context, piece)
        size = piece * found[0] if found else normal(b.norm(piece.term()))
        value = value * size**exponent
    return _is_value(context, vectors.norm_is, (atom.args[0],), value)


def _is_value(context: Context, fact: Axiom, terms: tuple[Term, ...], value: Poly) -> Theorem:
    return context.use(fact, *terms, value.term(), effort=Effort.SIGNS)


def _root(context: Context, atom: Term) -> Theorem | None:
    """Split the root of a product, and take out whole powers."""
    radicand, exponent = atom.args
    scale, factors = normal(radicand).factor()
    degree = b.num(exponent.data.q)
    if exponent.data.p != 1 or not radicand.free:
        return None
    if len(factors) == 1 and factors[0][1] == 1:
        base = factors[0][0].term()
        if base.op == "inner" and base.args[0] is base.args[1] and exponent is b.HALF and scale > 0:
            return _is_value(
                context, powers.root_is, (radicand, degree), normal(b.norm(base.args[0]))
            )
        return None
    sign, sized, unknown = _magnitudes(context, factors)
    whole = [(normal(b.norm(p.term())), k) for p, k in unknown if k % 2 == 0 and exponent is b.HALF]
    rest = [(p, k) for p, k in unknown if k % 2 or exponent is not b.HALF]
    if not sized and not whole:
        return None
    value = P.product(
        [normal(b.power(p.term(), b.num(exponent.data * k))) for p, k in sized]
        + [p ** (k // 2) for p, k in whole]
    )
    value = value * normal(b.power((P.expand(scale, rest) * sign).term(), exponent))
    return _is_value(context, powers.root_is, (radicand, degree), value)


def _log(context: Context, atom: Term) -> Theorem | None:
    argument = atom.args[0]
    if argument.op == "exp":
        return context.use(logarithm.log_of_exp, argument.args[0])
    if argument.op == "prod":
        return context.use(sums.log_of_prod, argument, effort=Effort.SIGNS)
    if argument.op == "pow":
        return context.use(logarithm.log_of_power, *argument.args, effort=Effort.SIGNS)
    scale, factors = factored(normal(argument))
    if argument.op == "num" or (len(factors) == 1 and factors[0][1] == 1):
        return None
    sign, sized, unknown = _magnitudes(context, factors, True)
    if not sized:
        return None
    parts = [b.power(piece.term(), k) for piece, k in sized] + [
        (P.expand(scale, unknown) * sign).term()
    ]
    product = context.use(logarithm.log_of_product, *parts, effort=Effort.SIGNS)
    each = [
        context.use(logarithm.log_of_power, *part.args, effort=Effort.SIGNS) for part in parts[:-1]
    ]
    spread = rules.substitute(product.statement.args[1], each)
    return context.equate(atom, spread.statement.args[1], product, spread)


def _power_as_exp(context: Context, base: Term, exponent: Term) -> Theorem | None:
    if base is b.ZERO:
        return context.use(powers.power_of_zero, exponent, effort=Effort.SIGNS)
    if exponent.sort == INTEGER and base.op != "exp":
        return None
    return context.use(logarithm.power_as_exp, base, exponent, effort=Effort.SIGNS)


def _peel_exponent(context: Context, base: Term, exponent: Term) -> Theorem | None:
    """x^(p + q) is x^p x^q, x^(2n) is x^n x^n, and x^(-n) is the inverse of x^n."""
    poly = normal(exponent)
    if () not in poly.terms and any(
        c < 0 and not context.frozen.isdisjoint(Poly({m: c}).term().free)
        for m, c in poly.terms.items()
    ):
        return None  # a weight such as r^(n - k) in a sum stays whole
    factors, c = max(
        poly.terms.items(), key=lambda item: (not item[0], [a.key for a, _ in item[0]])
    )
    unit = Poly({factors: c if len(poly.terms) > 1 else fmpq(1)})
    if len(poly.terms) == 1 and (c == 1 or c.q != 1 or abs(c) > 8):
        return None
    if len(poly.terms) == 1 and c < 0:
        opposite = (-poly).term()
        law = context.use(powers.power_of_sum, base, exponent, opposite, effort=Effort.SIGNS)
        inverse = b.power(b.power(base, opposite), -1)
        return context.combine(b.eq(b.power(base, exponent), inverse), [(b.neg(inverse), (law,))])
    return context.use(
        powers.power_of_sum, base, unit.term(), (poly - unit).term(), effort=Effort.SIGNS
    )


def _split_base(context: Context, base: Term, exponent: Term) -> Theorem | None:
    """(x y)^n is x^n y^n."""
    scale, factors = normal(base).factor()
    positive = [piece for piece, k in factors if k > 0]
    if not positive or (len(factors) == 1 and factors[0][1] == 1 and abs(scale) == 1):
        return None
    sign = attempt(signs.sign_of, context, positive[0])
    piece = positive[0] * (sign[0] if sign else 1)
    rest = (normal(base) / piece).cancelled()
    return context.use(
        powers.power_of_product, piece.term(), rest.term(), exponent, effort=Effort.SIGNS
    )
