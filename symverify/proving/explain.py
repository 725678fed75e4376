"""Names the facts that a proof used, and tidies what is left of a goal that has no proof."""

from __future__ import annotations

from flint import fmpq

from symverify.kernel.normal import normal
from symverify.kernel.polynomial import Monomial, Poly
from symverify.kernel.rules import Theorem
from symverify.proving.context import Search
from symverify.terms import build as b
from symverify.terms.binding import lam, opened
from symverify.terms.core import Sort, Term, subterms
from symverify.terms.printing import readable, show
from symverify.theory import AXIOMS, order, sums

_ROUTINE = {"convex_set", "closed_set", "nonempty", "in", "not", "gradient", "has_inf", "integer"}
_SQUARES = "a square is nonnegative"


def reason(search: Search, proof: Theorem) -> str:
    """As in "by strong convexity of f at w_t and ||g_t|| <= G"."""
    main, minor, stack, seen = dict[str, None](), dict[str, None](), [proof], set[Theorem]()
    is_numeric, goal = False, _stripped(proof.statement).op
    while stack:
        node = stack.pop()
        if node in seen or (node.statement.op in _ROUTINE and node.statement.op != goal):
            continue
        seen.add(node)
        is_numeric |= node.rule == "compute"
        if node in search.labels and node is not proof:
            main[search.labels[node]()] = None
        elif node.statement in search.sources and node.rule in (
            "assume",
            "part",
            "detach",
            "generalise",
        ):
            written = _stripped(search.sources[node.statement])
            (minor if len(written.free) <= 1 and not _is_entry(written) else main)[
                show(written)
            ] = None
        elif node.rule == "axiom":
            name = node.arguments[0]
            if name == order.square_nonnegative.name:
                minor[_SQUARES] = None
            elif name == sums.shift_index.name and _loses_a_sum(_stripped(proof.statement)):
                main["telescoping"] = None
            elif AXIOMS[name].title:
                main[AXIOMS[name].title] = None
        else:
            stack += reversed(node.premises()[:1] if node.rule == "cut" else node.premises())
    names = [name for name in main if name] or list(minor)
    if not names:
        return "by computation" if is_numeric else "by algebra"
    if names == [_SQUARES]:
        return "since " + _SQUARES
    names = [name.replace(_SQUARES, "dropping a square") for name in names]
    return "by " + " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def foundations(search: Search, proof: Theorem, theorems: set[Theorem]) -> list[str]:
    """What a proof rests on through all its steps: hypotheses, theorems and named facts."""
    used, facts, stack, seen = dict[str, None](), dict[str, None](), [proof], set[Theorem]()
    while stack:
        if (node := stack.pop()) not in seen:
            seen.add(node)
            stack += node.premises()
            if node in theorems:
                used[f"the theorem at {search.labels[node]()}"] = None
            elif node.rule == "axiom" and (title := AXIOMS[node.arguments[0]].title):
                facts[title] = None
    return [*hypotheses_used(search, proof), *used, *sorted(facts)]


def hypotheses_used(search: Search, proof: Theorem) -> list[str]:
    parts = {part for formula in proof.assumptions for part in b.conjuncts(formula)}
    return list(
        dict.fromkeys(show(written) for part, written in search.sources.items() if part in parts)
    )


def _stripped(formula: Term) -> Term:
    while formula.op in ("forall", "guard"):
        formula = readable(formula.args[0])[1] if formula.op == "forall" else formula.args[0]
    return formula


def _loses_a_sum(relation: Term) -> bool:
    """Whether the two sides sum different sequences."""
    sides = [[t.args[0].args[1] for t in subterms(side) if t.op == "sum"] for side in relation.args]
    return len(
        {
            frozenset(v for body in side for v in body.free if v.sort.kind == "symbol")
            for side in sides
        }
    ) > 1 or not all(sides)


def _is_entry(formula: Term) -> bool:
    return any(not variable.sort.is_scalar for variable in formula.free)


def tidy(term: Term, written: Term) -> Term:
    """A term in normal form, as a person would write it: with fractions, signs and minima, and the
    names that `written` has for its indices."""
    names = {t.sort: t.data for t in reversed(list(subterms(written))) if t.op == "lam" and t.data}
    return _named(_tidy(term), names)


def _named(term: Term, names: dict[Sort, str]) -> Term:
    args = [_named(arg, names) for arg in term.args]
    return (
        b.make("lam", *args, data=names.get(term.sort))
        if term.op == "lam"
        else b.rebuild(term, args)
    )


def _tidy(term: Term) -> Term:
    if term.op == "lam":
        variable, body = opened(term)
        return lam(variable, _tidy(term.args[0]), _tidy(body))
    if not term.sort.is_value:
        return b.rebuild(term, [_tidy(arg) for arg in term.args])
    poly = normal(term)
    parts = sorted(
        (_monomial(m, c) for m, c in poly.terms.items()),
        key=lambda t: (t.op == "neg", t.op == "num", show(t)),
    )
    return b.add(*parts) if parts else term


def _monomial(factors: Monomial, c: fmpq) -> Term:
    above, below = list[Term](), list[Term]()
    for atom, k in factors:
        if atom.op == "max" and k == 1 and c < 0:
            written, c = b.make("min", *(_tidy(b.neg(arg)) for arg in atom.args)), -c
        elif atom.op == "add":
            written = _tidy(atom)
        else:
            written = (
                b.make(
                    atom.op,
                    *map(_tidy, atom.args),
                    data=atom.data if atom.op == "derivative" else None,
                )
                if atom.args and atom.op != "var"
                else atom
            )
        (above if k > 0 else below).append(written if abs(k) == 1 else b.power(written, abs(k)))
    above, below = (
        sorted(side, key=lambda t: (t.op != "var", len(show(t)), show(t)))
        for side in (above, below)
    )
    above = [b.num(abs(c.p))] * (abs(c.p) != 1 or not above) + above
    below = [b.num(c.q)] * (c.q != 1) + below
    size = b.div(b.mul(*above), b.mul(*below)) if below else b.mul(*above)
    return b.make("neg", size) if c < 0 else size


def balanced(op: str, poly: Poly, written: Term) -> Term:
    """`0 op poly`, with the negative terms on the left."""
    left = Poly({m: -c for m, c in poly.terms.items() if c < 0})
    sort = poly.term().sort
    return tidy(b.make(op, left.term(sort), (poly + left).term(sort)), written)
