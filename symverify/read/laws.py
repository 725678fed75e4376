"""Hypotheses on distributions, copies, independence, measurability and filtrations."""

from __future__ import annotations

from symverify.document import Role, Unread
from symverify.read import meanings
from symverify.read.binders import Statement
from symverify.read.declare import Declarer
from symverify.read.phrases import Property
from symverify.read.syntax import Node
from symverify.terms import binding
from symverify.terms import build as b
from symverify.terms.core import INFORMATION, INTEGER, Sort, Term, subterms

JOINT = frozenset({"independent", "iid", "copies"})
"""What is said of several names together."""
RANDOM = JOINT | {"random", "independent of", "measurable", "uniform"}
"""What makes its subject random."""


def declared_sort(declarer: Declarer, prop: Property) -> Sort | None:
    """The sort that a property gives to a name that is introduced with it."""
    if prop.name == "copies":
        return _constant(declarer, prop).sort
    return {"uniform": INTEGER, "filtration": INFORMATION}.get(prop.name)


def distribution(declarer: Declarer, statement: Statement) -> None:
    """`Z \\sim Bernoulli(p)`."""
    law = statement.chain.args[1].factors
    if (
        len(law) != 2
        or law[0].text not in ("Bernoulli", "Ber", "Bern")
        or len(law[1].args) != 1
        or not law[1].is_bare
    ):
        raise Unread("only Bernoulli and finite uniform laws are supported", statement.chain.place)
    chance = declarer.reader.term(law[1].args[0])
    for subject in statement.subjects:
        if (name := declarer.name_of(subject)) is not None:
            declarer.introduce(name, INTEGER)
        declarer.assume(meanings.bernoulli(declarer.reader.term(subject), chance))


def assume(declarer: Declarer, subjects: list[Node], prop: Property) -> None:
    if prop.name == "filtration":
        for value in map(declarer.reader.term, subjects):
            declarer.assume(b.make("filtration", _family(declarer, value, prop)), is_closed=True)
        return
    for subject in subjects:
        name = declarer.name_of(subject)
        known = name and declarer.existing(name)
        is_random = isinstance(known, Term) and b.ACTUAL in known.free
        if prop.name == "random" or not is_random:
            declarer.make_random(
                known if isinstance(known, Term) else declarer.reader.term(subject)
            )
    if prop.name == "random":
        return
    if prop.name in ("copies", "independent of") and _constant(declarer, prop).sort != INFORMATION:
        declarer.make_random(_constant(declarer, prop))
    values = [declarer.reader.term(subject) for subject in subjects]
    if prop.name in JOINT:
        _independent(declarer, values, prop)
    for value in values:
        if prop.name == "uniform" and prop.constant is not None:
            declarer.assume(
                meanings.uniform(value, declarer.reader.set(prop.constant.read().chain))
            )
        elif prop.name == "measurable":
            declarer.assume(b.make("measurable", meanings.quantity(value), _source(declarer, prop)))
        elif prop.name == "independent of":
            other = _constant(declarer, prop)
            if other.sort != INFORMATION:
                declarer.assume(meanings.independent([value, other]))
            else:
                declarer.assume(
                    b.make("independent", meanings.quantity(value), _source(declarer, prop))
                )
        elif prop.name == "copies":
            _copy(declarer, value, _constant(declarer, prop))
        elif prop.name == "iid":
            _copy(declarer, value, _first(declarer, values, prop))


def _constant(declarer: Declarer, prop: Property) -> Term:
    assert prop.constant is not None
    return declarer.reader.term(prop.constant.read().chain)


def _source(declarer: Declarer, prop: Property) -> Term:
    information = _constant(declarer, prop)
    if b.ACTUAL in information.free:
        raise Unread("a filtration at a random time is not supported", prop.place)
    return information


def _family(declarer: Declarer, entry: Term, prop: Property) -> Term:
    """A term as a function of the sentence's one index."""
    bound = declarer.frame.bound
    if len(bound) != 1 or bound[0].domain.op != "range" or not bound[0].exact:
        raise Unread("give one index and its range, as in X_1, \\dots, X_n", prop.place)
    if declarer.frame.condition is not b.TRUE or bound[0].variable not in entry.free:
        raise Unread("this range of indices is not understood", prop.place)
    return binding.lam(bound[0].variable, bound[0].domain, entry)


def _independent(declarer: Declarer, values: list[Term], prop: Property) -> None:
    if len(values) > 1:
        declarer.assume(meanings.independent(values))
    elif declarer.frame.bound or prop.name != "copies":
        own = meanings.quantity(values[0])
        others = b.make("others", _family(declarer, own, prop), declarer.frame.bound[0].variable)
        declarer.assume(b.make("independent", own, others))


def _first(declarer: Declarer, values: list[Term], prop: Property) -> Term:
    if len(values) > 1:
        return values[0]
    family = _family(declarer, values[0], prop)
    return binding.at(family, family.args[0].args[0])


def _copy(declarer: Declarer, copy: Term, original: Term) -> None:
    """What is assumed of every value of the original holds for every value of a copy."""
    if copy is original:
        return
    declarer.assume(b.make("same_law", meanings.quantity(copy), meanings.quantity(original)))
    for hypothesis in declarer.scope.hypotheses if original.op == "var" else ():
        if hypothesis.role == Role.ASSUMED and binding.is_sure(hypothesis.formula):
            for part in b.conjuncts(binding.at_actual(hypothesis.formula)):
                if {t for t in subterms(part) if t.op == "var" and t.args} == {original}:
                    declarer.assume(binding.replace(part, {original: copy}))
