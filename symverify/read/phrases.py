"""Quantifiers and properties, as prose states them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from symverify.document import Place, Unread
from symverify.read import binders, calls, meanings, names, relations
from symverify.read.binders import Binder
from symverify.read.elaborate import Elaborator, typed
from symverify.read.scope import Scope
from symverify.read.sentences import Item, span
from symverify.read.syntax import RANDOMNESS, Node
from symverify.terms import build as b
from symverify.terms.binding import forall, lam
from symverify.terms.core import SortError, Term


def outline(items: Sequence[Item]) -> str:
    """The items as text for patterns: each is followed by one space, and a formula is `$`."""
    return "".join((item.word.replace("$", "?") or "$") + " " for item in items)


def match(pattern: str, items: Sequence[Item], start: int = 0) -> int:
    """How many items from `start` on a pattern covers; 0 if it does not match there."""
    found = re.match(pattern, outline(items[start : start + 24]))
    return found[0].count(" ") if found else 0


@dataclass(eq=False)
class Quantifier:
    ranges: list[Item]
    conditions: list[Item]
    is_integer: bool
    is_universal: bool  # "for all", as opposed to a bare "for"
    position: int = 0  # among the items that are left once quantifiers are taken out
    bound: list[str] = field(default_factory=list)


_NOUN = r"(?:(?:real|positive|nonnegative|fixed|deterministic) )*(?:(?:integer|number|real|round"
_NOUN += r"|vector|point|index|indice|comparator|iteration|step|time|scalar|outcome)s? )?"
_QUANTIFIER = rf"(?:(?:for|at|in) (?:all|every|each|any) |for |every |each ){_NOUN}(?=\$)"


def take_quantifiers(items: list[Item], scope: Scope) -> tuple[list[Item], list[Quantifier]]:
    rest, found, here = list[Item](), list[Quantifier](), 0
    while here < len(items):
        width = match(_QUANTIFIER, items, here)
        words = {item.word for item in items[here : here + width]}
        is_universal = bool(words & {"all", "every", "each", "any"})
        if (
            not width
            or words & {"positive", "nonnegative"}
            or not _binds(items[here + width], scope, is_universal)
        ):
            rest.append(items[here])
            here += 1
            continue
        quantifier = Quantifier(
            [items[here + width]],
            [],
            bool(words & {"integer", "integers"}),
            is_universal,
            len(rest),
        )
        here += width + 1
        while (
            step := match(
                rf"(?:, and |and |, )(?:(?:all|every|each|any) )?{_NOUN}(?=\$)", items, here
            )
        ) and (
            _binds(items[here + step], scope, is_universal)
            and _is_used(items, here + step, quantifier)
        ):
            if any(item.word.startswith("integer") for item in items[here : here + step]):
                found.append(quantifier)
                quantifier = Quantifier([], [], True, is_universal, len(rest))
            quantifier.ranges.append(items[here + step])
            here += step + 1
        joint = r"(?:with|such that|satisfying) (?=\$)"
        while (step := match(joint, items, here)) and items[here + step].signs:
            quantifier.conditions.append(items[here + step])
            here, joint = here + step + 1, r"and (?=\$)"
        found.append(quantifier)
    for quantifier in found:
        quantifier.bound = [
            n for item in quantifier.ranges for n in binders.candidates(item.read())
        ]
    return rest, found


def _binds(item: Item, scope: Scope, is_universal: bool) -> bool:
    """After a bare "for", a declared name is under a condition rather than bound anew."""
    bound = binders.candidates(item.statement) if item.statement else []
    if not bound or item.statement is None:
        return False
    is_new = all(name not in scope.names for name in bound)
    return is_universal or bool(item.statement.tail) or (is_new and bool(item.signs))


def _is_used(items: list[Item], here: int, quantifier: Quantifier) -> bool:
    """Whether "and $x$" goes on with a quantifier, rather than starting a clause of its own."""
    if match(r"\$ (?:be|is|are|for (?:all|every|each|any|\$)) ", items, here):
        return False
    own = [items[here], *quantifier.ranges]
    others = [
        node for item in items if not any(item is mine for mine in own) for node in item.nodes
    ]
    is_last = not any(item.signs for item in items[here + 1 :])
    is_leading = not any(item.signs for item in items[: quantifier.position])
    bound = binders.candidates(items[here].read())
    return (not is_leading or not is_last) and any(names.mentions(n, *others) for n in bound)


@dataclass
class Frame:
    """The quantifiers over a formula, with their variables bound in `reader`."""

    reader: Elaborator
    bound: list[Binder]
    condition: Term = b.TRUE

    @property
    def is_guessed(self) -> bool:
        return not all(binder.exact for binder in self.bound)

    def close(self, formula: Term) -> Term:
        formula = formula if formula is b.TRUE else b.implies(self.condition, formula)
        for variable, domain, _ in reversed(self.bound):
            if formula is not b.TRUE:
                formula = b.make("forall", lam(variable, domain, formula, keep_name=True))
        return formula


def frame(outer: Elaborator, quantifiers: Sequence[Quantifier], uses: Sequence[Node]) -> Frame:
    """Bind the quantifiers, and any undeclared index, over the formulas in `uses`."""
    for quantifier in quantifiers:  # a dimension that a range brings in lasts beyond it
        for node in (n for item in quantifier.ranges for top in item.nodes for n in top.walk()):
            if node.kind == "space" and node.text == "R":
                outer.set(node)
    result = Frame(outer.inner(), [])
    reader = result.reader
    ranges = [(item, q.is_integer) for q in quantifiers for item in q.ranges]
    uses = [*uses, *(node for item, _ in ranges for node in item.nodes[1:])]
    stated = {name for quantifier in quantifiers for name in quantifier.bound}
    for node, is_index in names.free_names(*uses):
        name = node.text
        if (
            is_index
            and node.is_bare
            and name in "ijklmnst"
            and name not in {*stated, *reader.scope.names}
        ):
            if not _is_label(name, uses, reader.scope):
                domain = binders.inferred(reader, name, uses, True, node)
                variable = reader.scope.names[name] = reader.scope.new(name, domain.sort.inner)
                result.bound.append(Binder(variable, domain, False))
    while ranges:  # "for i = 1, ..., t and t >= 1" binds t first
        waiting = [n for item, _ in ranges for n in binders.candidates(item.read())]
        ready = (
            r
            for r in ranges
            if not any(
                names.mentions(n, *r[0].nodes)
                for n in waiting
                if n not in binders.candidates(r[0].read())
            )
        )
        item, is_integer = chosen = next(ready, ranges[0])
        ranges = [other for other in ranges if other is not chosen]
        with typed(item.place):
            result.bound += binders.bind(reader, item.read(), uses, integer=is_integer)
    conditions = [item.read() for quantifier in quantifiers for item in quantifier.conditions]
    result.condition = b.both(*(relations.conjunction(reader, each) for each in conditions))
    return result


def _is_label(letter: str, uses: Sequence[Node], scope: Scope) -> bool:
    owners = [n for use in uses for n in use.walk() if n.sub and names.spelling(n.sub) == letter]
    return bool(owners) and all(f"{owner.text}_{letter}" in scope.names for owner in owners)


class Property(NamedTuple):
    name: str
    constant: Item | None
    place: Place


@dataclass
class Predicate:
    properties: list[Property]
    argument: int = 0  # which argument of a function it is about, from 1; 0 if not said
    domain: Item | None = None
    width: int = 0  # in items


_PROPERTIES = {
    r"(?:\$ strongly convex|strongly convex with (?:parameter|modulus|constant) \$) ": "strongly convex",
    r"\$ strongly concave ": "strongly concave",
    r"(?:\$ smooth|(?:with |has )?(?:an? )?\$ lipschitz (?:continuous )?gradients?) ": "smooth",
    r"(?:\$ lipschitz(?: continuous)?|lipschitz (?:continuous )?with constant \$) ": "lipschitz",
    r"(?:twice|two times) (?:continuously )?differentiable ": "twice differentiable",
    r"continuously differentiable ": "differentiable",
    r"non ?(?:negative) ": "nonnegative",
    r"non ?zero ": "nonzero",
    r"non ?empty ": "nonempty",
    r"non ?decreasing ": "nondecreasing",
    r"non ?increasing ": "nonincreasing",
    r"strictly increasing ": "strictly increasing",
    r"strictly decreasing ": "strictly decreasing",
    r"strictly convex ": "strictly convex",
    r"(?:integers?|whole numbers?) ": "integer",
    r"(?:a )?subsets? of \$ ": "subset",
    r"(?:random|iid|independent|measurable|filtration|uniform) ": "random",
    r"(?:symmetric|positive (?:semi ?)?definite|matrix) ": "matrix",
} | {
    f"{word} ": word
    for word in [
        "convex",
        "concave",
        "differentiable",
        "closed",
        "positive",
        "compact",
        "continuous",
    ]
}
_FILLER = (
    r"(?:a|an|the|any|also|both|arbitrary|given|fixed|real|reals|two|three"
    r"|(?:function|set|number|vector|point|constant|scalar|sequence|weight|parameter|iterate)s?"
    r"|step sizes?|loss|losses) "
)
_ORDINALS = ("first", "second", "third")


def predicate(items: Sequence[Item], start: int) -> Predicate:
    """The properties that are listed from `start` on, as far as they are understood."""
    result, here = Predicate([]), start
    while True:
        joint = match(r"(?:, and |and |, )", items, here) if here > start else 0
        for pattern, name in _PROPERTIES.items():
            fillers = match(f"(?:{_FILLER})*", items, here + joint)
            if width := match(pattern, items, here + joint + fillers):
                own = list(items[here + joint + fillers :][:width])
                constant = next((item for item in own if item.is_math), None)
                result.properties.append(Property(name, constant, span(own)))
                here += joint + fillers + width
                break
        else:
            if width := match(
                rf"in (?:its|the|their) (?:{'|'.join(_ORDINALS)}) argument ", items, here
            ):
                result.argument = _ORDINALS.index(items[here + 2].word) + 1
            elif width := match(r"(?:on|over) \$ ", items, here):
                result.domain = items[here + 1]
            elif not (width := match(_FILLER, items, here)):
                result.width = here - start
                return result
            here += width


WEAKER = {"strictly convex": "convex", "compact": "closed"}
"""Properties that are read only as a weaker one, which is sound in a hypothesis alone."""


def asserts(reader: Elaborator, subject: Node, about: Predicate, prop: Property) -> Term:
    """The formula that says that the subject has a property."""
    if prop.name in ("random", "matrix"):
        raise Unread(
            RANDOMNESS if prop.name == "random" else "matrices are not supported", prop.place
        )
    constant = None
    with typed(prop.place):
        if prop.constant is not None and prop.name != "subset":
            constant = reader.term(prop.constant.read().chain)
        lone = subject.only
        entry = (
            lone and lone.kind == "name" and calls.lookup(reader, names.split(lone, reader.scope))
        )
        if lone and entry and len(calls.domains(entry)) > calls.indices(entry):
            args = [reader.term(index) for index in names.split(lone, reader.scope).indices]
            return _of_function(reader, entry, args, about, prop.name, constant)
        if about.argument or about.domain:
            raise SortError("only a function has arguments and a domain")
        if prop.name in ("convex", "closed", "nonempty"):
            op = {"convex": "convex_set", "closed": "closed_set"}.get(prop.name, prop.name)
            return b.make(op, reader.set(subject))
        value = reader.term(subject)
        match prop.name:
            case "positive" | "nonnegative":
                return b.make("lt" if prop.name == "positive" else "le", b.ZERO, value)
            case "nonzero":
                return b.ne(value, b.zero(value.sort))
            case "integer":
                return b.make("integer", value)
        raise SortError(f"{value.sort.describe()} cannot be {prop.name}")


def _of_function(
    reader: Elaborator,
    callee: calls.Callee,
    indices: list[Term],
    about: Predicate,
    name: str,
    constant: Term | None,
) -> Term:
    domains = calls.domains(callee)
    if len(indices) != calls.indices(callee):
        raise SortError("the function's subscript is missing")
    if not about.argument and len(domains) > len(indices) + 1:
        raise SortError(f"say in which argument the function is {name}")
    place = len(indices) + max(about.argument - 1, 0)
    if place >= len(domains):
        raise SortError("the function does not have that many arguments")
    others = [reader.scope.new("z", domain.sort.inner) for domain in domains[len(indices) :]]
    args = [*indices, *others]
    function = calls.section(callee, args, place)
    if about.domain is not None:
        function = lam(
            args[place], reader.set(about.domain.read().chain), calls.apply(callee, args)
        )
    formula = meanings.function_property(name, constant, function)
    for position in reversed(range(len(indices), len(args))):
        formula = (
            formula if position == place else forall(args[position], domains[position], formula)
        )
    inside = [
        b.make("in", index, domain)
        for index, domain in zip(indices, domains, strict=False)
        if domain.op != "space"
    ]
    return b.guard(formula, b.both(*inside))
