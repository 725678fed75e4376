"""A counterexample in words."""

from __future__ import annotations

from typing import Any

from flint import ctx as precision
from flint import fmpq

from symverify.kernel.evaluate import Evaluator, precisions
from symverify.kernel.meaning import particular
from symverify.kernel.model import Bowl, Box, Model, Table, Vector
from symverify.kernel.numbers import Span, Undefined, Unsure
from symverify.report.model import Counterexample
from symverify.terms.core import Term, TooLarge, subterms
from symverify.terms.printing import show, show_number

_MOST_ENTRIES = 6


def describe(
    claim: Term, is_reversed: bool, hypotheses: list[Term], model: Model
) -> Counterexample:
    """`is_reversed` says that the author's left side is the right one of the claim's relation."""
    _, instance = particular(claim)
    wanted = set(instance.free)
    for hypothesis in hypotheses:  # and what the hypotheses tie those to
        wanted |= hypothesis.free if hypothesis.free & instance.free else set()
    wanted |= {t.sort.dimension for t in subterms(instance) if t.sort.dimension}
    assignments: dict[str, str] = {}
    for variable in sorted(
        wanted & set(model), key=lambda v: (v.data[1] == 0, v.data[1], v.data[0])
    ):
        for name, text in _assignments(variable, model[variable]):
            while name in assignments:
                name += "'"
            assignments[name] = text
    is_property = (
        all(term.op in ("forall", "implies") for term in _outer(claim)[:-1])
        and _outer(claim)[-1].op != instance.op
    )
    outcome = _outcome(instance, is_reversed, model)
    return Counterexample(
        assignments, f"in {show(instance)} {outcome}" if is_property else outcome, model
    )


def _outer(claim: Term) -> list[Term]:
    if claim.op not in ("forall", "implies"):
        return [claim]
    return [claim, *_outer(claim.args[0].args[1] if claim.op == "forall" else claim.args[1])]


def _outcome(instance: Term, is_reversed: bool, model: Model) -> str:
    is_rounding = instance.op == "and"
    relation = instance.args[0] if instance.op in ("not", "and") else instance
    sides = relation.args[1:] if is_rounding else relation.args[:: -1 if is_reversed else 1]
    if relation.op not in ("le", "lt", "eq"):
        sides = relation.args[:1] if relation.op == "in" else ()
    texts: list[str] = []
    for digits in (6, 20, 60, 200):
        try:
            with precision.workprec(next(precisions(digits + 30))):
                evaluator = Evaluator(model)
                texts = [_value(evaluator.value(side), digits) for side in sides]
                evaluator.value(instance)
        except Undefined as undefined:
            return f"{show(undefined.args[1])} is undefined: {undefined.args[0]}"
        except (Unsure, TooLarge):
            pass
        if len(set(texts)) == len(sides) and not (
            is_rounding and digits < 60 and _is_close(relation, texts[0])
        ):
            break
    if len(texts) == 2:
        return f"the left side is {texts[0]} and the right side is {texts[1]}"
    if texts:
        return (
            f"the value is {texts[0]}" if is_rounding else f"the point {texts[0]} is not in the set"
        )
    return "its negation is proved"


def _is_close(bound: Term, text: str) -> bool:
    """Whether a value is shown to fewer digits than the decimal that it is compared with."""
    return text.startswith("about") and len(text) - 6 <= len(str(bound.args[0].data.q)) + 1


def _value(value: Any, digits: int = 6) -> str:
    if isinstance(value, tuple):
        return (
            _value(value[0], digits)
            if len(value) == 1
            else f"({', '.join(_value(x, digits) for x in value)})"
        )
    if isinstance(value, fmpq) and value.height_bits() < 40 + 3 * digits:
        return show_number(value)
    from flint import arb

    ball = value.low.union(value.high) if isinstance(value, Span) else arb(value)
    return "about " + ("0" if ball.contains(0) else str(ball.str(digits, radius=False)))


def _assignments(variable: Term, value: Any) -> list[tuple[str, str]]:
    name, sort = variable.data[0], variable.sort
    if isinstance(value, Box):
        dimension = sort.inner.dimension
        power = "" if dimension is None else f"^{show(dimension)}"
        radius = value.radius and show_number(abs(value.radius))
        return [(name, ("R" if value.radius is None else f"[-{radius}, {radius}]") + power)]
    if not isinstance(value, Table):
        return [(name, _value(value))]
    if value.recurrence is not None:
        starts = [
            _entry(f"{name}_{index[0]}", variable, entry)
            for index, entry in sorted(value.entries.items())
        ]
        return [*starts, (f"later {name}_k", "what the recurrence gives")]
    listed = [(index, entry) for index, entry in sorted(value.entries.items())]
    while listed and listed[-1][1] == value.otherwise:
        listed.pop()
    if all(entry == value.otherwise for _, entry in listed):
        listed = []
    scripts = [("_" + ",".join(map(str, index)), entry) for index, entry in listed[:_MOST_ENTRIES]]
    result = [_entry(name + script, variable, entry) for script, entry in scripts]
    if len(listed) > _MOST_ENTRIES:
        return [*result, (f"{name}_...", "...")]
    others = "each other " if listed else "each "
    return [
        *result,
        _entry(f"{others}{name}_k" if sort.indices else name, variable, value.otherwise),
    ]


def _entry(name: str, symbol: Term, entry: Any) -> tuple[str, str]:
    count = len(symbol.sort.domains) - symbol.sort.indices
    place = entry.place - symbol.sort.indices if isinstance(entry, Bowl) else -1
    head = name + (
        f"({', '.join('x' if k == place else '.' for k in range(count))})" if count else ""
    )
    return head, _formula(entry) if isinstance(entry, Bowl) else _value(entry)


def _formula(bowl: Bowl) -> str:
    def is_zero(vector: Vector) -> bool:
        return not any(vector)

    is_line = len(bowl.centre) == 1
    away = "x" if is_zero(bowl.centre) else f"x - {_value(bowl.centre)}"
    size = f"|{away}|" if is_line else f"||{away}||"
    square = "x^2" if is_line and away == "x" else f"({away})^2" if is_line else size + "^2"
    terms = [(bowl.curvature / 2, square), (bowl.kink, size)]
    terms.append(
        (bowl.slope[0], "x")
        if is_line
        else (fmpq(not is_zero(bowl.slope)), f"<{_value(bowl.slope)}, x>")
    )
    signs = {fmpq(1): "", fmpq(-1): "-"}
    parts = [signs.get(c, f"{show_number(c)}*") + text for c, text in terms if c]
    parts += [show_number(bowl.offset)] * (bool(bowl.offset) or not parts)
    return " + ".join(parts).replace("+ -", "- ").replace("- -", "+ ")
