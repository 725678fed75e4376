"""Sentences that conclude something."""

from __future__ import annotations

from dataclasses import dataclass, field

from symverify.document import Claim, Place, Unread
from symverify.read import binders, hypotheses, names, phrases, relations
from symverify.read.elaborate import Elaborator, typed
from symverify.read.phrases import Quantifier, match
from symverify.read.scope import Scope
from symverify.read.sentences import Item, span
from symverify.read.syntax import Node, cover
from symverify.terms.core import Term, TooLarge, subterms

CONCLUDING = (
    r"(?:then|hence|thus|therefore|so|consequently|follows|gives?|yields?|implies|=>|shows|whence"
    r"|we (?:also |now |then |thus |therefore )?(?:have|get|obtain|find|conclude|see|arrive at)) "
)
_SUGGESTING = (
    r"(?:note|observe|notice|recall|clearly|finally|next|moreover|furthermore|also|since|because"
    r"|by|satisf(?:y|ies)|holds?|particular|similarly|likewise|indeed|equivalently|that is) "
)
_CONDITION = (
    r"(?:if|when|whenever|provided|provided that|assuming|assuming that|given|as long as|for"
    r"|taking|setting|choosing|letting|with|at|where|under) "
    r"(?:(?:the|a|an|any|update|choice|step size|learning rate|rule) )*(?=\$)"
)
_MENTION = {"from", "to", "of", "at", "case", "term", "terms", "between", "over", "in", "on"}
_DENIAL = {
    "not",
    "never",
    "cannot",
    "false",
    "fails",
    "wrong",
    "incorrect",
    "whether",
    "would",
    "nor",
}
_LOGIC = r"(?:there (?:exists?|is|are) |for some |if and only if |only if |iff |unless |\? )"
_QUALIFIER = r"(?:if|when|whenever|provided|assuming|under|probability|eventually|for (?!the ))\b ?"


@dataclass
class Setting:
    """Where a sentence stands."""

    in_proof: bool = False
    in_statement: bool = False
    in_definition: bool = False


@dataclass
class Outcome:
    claims: list[Claim] = field(default_factory=list)
    warnings: list[Unread] = field(default_factory=list)


def read_claims(items: list[Item], scope: Scope, setting: Setting) -> Outcome:
    return _Sentence(items, scope, setting).read()


class _Sentence:
    def __init__(self, items: list[Item], scope: Scope, setting: Setting) -> None:
        self.outer, self.setting, self.outcome = scope, setting, Outcome()
        self.items, self.quantifiers = phrases.take_quantifiers(items, scope)
        self.is_induction = any(item.word == "induction" for item in items)
        self.scope = scope
        self.conditions: list[tuple[int, int]] = []
        self.tentative = "it stands in a definition or an assumption" * setting.in_definition

    def read(self) -> Outcome:
        self._find_conditions()
        hidden = {k for start, end in self.conditions for k in range(start, end)}
        visible = [k for k in range(len(self.items)) if k not in hidden]
        found = [k for k in visible if self._is_claim(k)]
        if not found:
            for item in self.items:
                if item.signs and item.statement:
                    hypotheses.give_up(
                        [item], self.outer, "this relation is neither a hypothesis nor a claim"
                    )
            return self.outcome
        qualifier = next((self.items[k] for k in visible if match(_QUALIFIER, self.items, k)), None)
        if qualifier is not None:
            self.tentative = f"the words after '{qualifier.word}' are not understood"
        self._assume_conditions()
        for position in visible:
            item = self.items[position]
            if position in found and item.signs:
                self._chain(position, found)
            elif position in found:
                self._properties(position, found)
            elif (
                item.signs
                and self.items[position - 1].word not in _MENTION
                and not self._is_remark(item)
            ):
                hypotheses.give_up(
                    [item], self.outer, "this relation is neither a hypothesis nor a claim"
                )
        return self.outcome

    def _find_conditions(self) -> None:
        """Stretches such as "if $x > 0$ and $f$ is convex", "taking $u = 1$" or "where $c = 2$"."""
        items, here = self.items, 0
        while here < len(items):
            end = width = match(_CONDITION, items, here)
            end = (
                here + width
                if width and not match("(?:only|and only) ", items, max(here - 1, 0))
                else 0
            )
            last = 0
            while end and (step := self._condition_width(end)):
                last = end + step
                joint = match(r"(?:, and |and |, )(?=\$)", items, last)
                is_final = not any(
                    i.signs or i.word in ("is", "are") for i in items[last + joint + 1 :]
                )
                is_leading = not any(item.signs for item in items[:here])
                end = last + joint if joint and not (is_leading and is_final) else 0
            if last:
                self.conditions.append((here, last))
            here = max(here + 1, last)
        for here, item in enumerate(items):
            is_inside = any(start <= here < end for start, end in self.conditions)
            if not is_inside and item.signs and match(r"\$ => \$ ", items, here):
                self.conditions.append((here, here + 1))

    def _condition_width(self, here: int) -> int:
        item = self.items[here]
        if (
            item.is_display
            and not self.items[here - 1].is_display
            and self.items[here - 1].word not in ("if", "where")
        ):
            return 0
        if match(r"\$ (?:is|are) ", self.items, here):
            about = phrases.predicate(self.items, here + 2)
            return 2 + about.width if about.properties else int(bool(item.signs))
        return int(bool(item.signs))

    def _assume_conditions(self) -> None:
        bound = [name for quantifier in self.quantifiers for name in quantifier.bound]
        stretches = sorted(self.conditions, key=lambda s: self.items[s[0]].word != "where")
        for start, end in stretches:
            own = self.items[start:end]
            first = next(k for k, item in enumerate(own) if item.is_math)
            is_where = own[0].word in ("where", "with")
            maths = [item for item in own if item.is_math]
            is_bound = any(names.mentions(n, *item.nodes) for n in bound for item in maths)
            if is_bound and not (is_where and self._is_new(maths[0])):
                if any(not item.signs for item in maths):
                    self.tentative = "a condition on the quantified name is not understood"
                self.quantifiers[-1].conditions += [item for item in maths if item.signs]
                continue
            # A definition after "where", and the premise of a theorem, outlast their sentence.
            lasts = self.setting.in_statement or (is_where and self._is_new(maths[0]))
            if not lasts and self.scope is self.outer:
                self.scope = self.outer.child()
            said = own[first:]
            for quantifier in self.quantifiers if is_bound else ():
                said = [
                    *said,
                    Item("for", own[0].place),
                    Item("all", own[0].place),
                    *quantifier.ranges,
                ]
            self.outcome.warnings += hypotheses.read_hypotheses(said, self.scope)

    def _is_new(self, item: Item) -> bool:
        factors = item.statement.subjects[0].factors if item.statement else ()
        return (
            bool(factors)
            and factors[0].kind == "name"
            and names.split(factors[0], self.scope).key not in self.scope.names
        )

    def _is_remark(self, item: Item) -> bool:
        """A range for a name that nothing else declares, as in "the terms 1/t, $t \\ge 2$"."""
        bound = binders.candidates(item.statement) if item.statement else []
        return (
            bool(bound)
            and not item.is_display
            and all(name not in self.scope.names for name in bound)
            and not self._cued(self.items.index(item), CONCLUDING)
        )

    def _cued(self, position: int, pattern: str) -> bool:
        return any(match(pattern, self.items, k) for k in range(position))

    def _is_claim(self, position: int) -> bool:
        item, before = self.items[position], self.items[position - 1].word if position else ""
        if item.signs and item.is_display:
            return True
        is_property = (
            match(r"\$ (?:is|are|has) ", self.items, position)
            and phrases.predicate(self.items, position + 2).properties
        )
        if (
            not (item.signs or is_property)
            or before in _MENTION
            or (item.signs and self._is_remark(item))
        ):
            return False
        if is_property and not item.signs:
            return self._cued(position, CONCLUDING) or (self.setting.in_statement and position == 0)
        is_argument = self.setting.in_proof or self.setting.in_statement
        return is_argument or self._cued(position, CONCLUDING) or self._cued(position, _SUGGESTING)

    def _obstacle(self, position: int) -> Unread | None:
        """A word that changes what the sentence says about the formula."""
        items = self.items
        cue = max((k for k in range(position) if match(CONCLUDING, items, k)), default=0)
        after = next(
            (
                k
                for k in range(position + 1, len(items))
                if items[k].word in (",", ";", "(", "since", "because", "by", "which")
            ),
            len(items),
        )
        for k, item in enumerate(items):
            is_near = abs(k - position) <= 2 and item.word in ("or", "either")
            if (
                is_near
                or match(_LOGIC, items, k)
                or (cue - 2 <= k < after and item.word in _DENIAL)
            ):
                return Unread(
                    f"a claim with '{item.word}' in this form is not understood", item.place
                )
        return None

    def _tentative(self, position: int) -> str:
        item = self.items[position]
        if self.tentative or match("so that ", self.items, max(position - 2, 0)):
            return self.tentative or "'so that' may state a requirement"
        if item.is_display or self._cued(position, CONCLUDING) or self.setting.in_statement:
            return ""
        is_choice = (
            item.statement is not None
            and (lone := item.statement.subjects[0].only) is not None
            and lone.kind == "name"
        )
        is_given = self._cued(position, "(?:since|because|recall) ")
        return (
            ""
            if self.setting.in_proof and not is_choice and not is_given
            else "the sentence may state a hypothesis"
        )

    def _governing(self, position: int, found: list[int], nodes: list[Node]) -> list[Quantifier]:
        """For each name, the nearest quantifier after the formula or, failing that, before it."""
        following = next((k for k in found if k > position), len(self.items) + 1)
        own = [
            q
            for q in self.quantifiers
            if position < q.position <= following
            and match(r"(?:[,(] )*$", self.items[position + 1 : q.position])
            == q.position - position - 1
        ]
        earlier = [q for q in reversed(self.quantifiers) if q.position <= position]
        chosen, taken = [], set[str]()
        for quantifier in own + earlier + [q for q in self.quantifiers if q.position > position]:
            used = nodes + [n for q in chosen for i in q.ranges + q.conditions for n in i.nodes]
            is_used = any(names.mentions(name, *used) for name in quantifier.bound)
            if (is_used or quantifier.conditions) and not taken & set(quantifier.bound):
                chosen.append(quantifier)
                taken |= set(quantifier.bound)
        return sorted(chosen, key=self.quantifiers.index)

    def _add(self, claim: Claim, formula: Term, frame: phrases.Frame, position: int) -> None:
        formula = frame.close(formula)
        self.scope.link_entries(formula, claim.place)
        claim.formula, claim.hypotheses = self.scope.with_extents(formula), self.scope.hypotheses
        claim.tentative, claim.induction = self._tentative(position), self.is_induction
        guessed = [binder.variable.data[0] for binder in frame.bound if not binder.exact]
        if claim.sides is None:
            guessed += [
                t.data[0]
                for t in subterms(formula)
                if t.op == "named" and t.data[0] in self.scope.guessed
            ]
        if guessed:
            claim.tentative = f"the range of {guessed[0]} is not stated"

    def _chain(self, position: int, found: list[int]) -> None:
        item, obstacle = self.items[position], self._obstacle(position)
        if item.statement is None or item.statement.tail:
            problem = item.problem or Unread("a range is not a claim", item.place)
            self.outcome.claims.append(
                Claim(item.place, item.signs[0].place.start, problem=problem)
            )
            return
        statement, previous = item.statement, None
        operands = statement.chain.args
        links = [(subject, statement.chain.links[0], operands[1]) for subject in statement.subjects]
        links += zip(operands[1:], statement.chain.links[1:], operands[2:], strict=False)
        nodes, frame = list(statement.nodes), None
        for number, (left, link, right) in enumerate(links):
            start = (
                link.place.start
                if number >= len(statement.subjects) or left.place.end <= item.place.start
                else left.place.start
            )
            claim = Claim(
                Place(start, right.place.end),
                link.place.start,
                is_theorem=self.setting.in_statement,
            )
            self.outcome.claims.append(claim)
            try:
                if obstacle is not None:
                    raise obstacle
                frame = frame or phrases.frame(
                    Elaborator(self.scope), self._governing(position, found, nodes), nodes
                )
                formula, claim.relation, claim.sides = relations.relation(
                    frame.reader, left, link, right
                )
                with typed(claim.place):
                    self._add(claim, formula, frame, position)
                claim.previous, previous = previous, claim if len(statement.subjects) == 1 else None
            except (Unread, TooLarge) as error:
                claim.problem = (
                    error if isinstance(error, Unread) else Unread(str(error), cover(left, right))
                )
                previous = None

    def _properties(self, position: int, found: list[int]) -> None:
        item, about = self.items[position], phrases.predicate(self.items, position + 2)
        end = position + 2 + about.width
        nodes = [node for each in self.items[position:end] for node in each.nodes]
        subjects = [item]
        while (
            (start := self.items.index(subjects[0]) - 2) >= 0
            and match(r"\$ (?:and|,) \$ ", self.items, start)
            and self.items[position + 1].word == "are"
            and not self.items[start].signs
        ):
            subjects.insert(0, self.items[start])
        for prop, subject in (
            (p, s) for p in about.properties for each in subjects for s in each.nodes or [None]
        ):
            claim = Claim(
                span(self.items[position:end]),
                prop.place.start,
                relation=prop.name,
                is_theorem=self.setting.in_statement,
            )
            self.outcome.claims.append(claim)
            try:
                if obstacle := self._obstacle(position) or (
                    item.problem if subject is None else None
                ):
                    raise obstacle
                if (
                    prop.name in (*phrases.WEAKER, "continuous", "subset", "twice differentiable")
                    or subject is None
                ):
                    raise Unread(f"'{prop.name}' cannot be checked", prop.place)
                if match(r"(?:in|on|with|near|at|around|over) ", self.items, end):
                    raise Unread(
                        "these words after the property are not understood", self.items[end].place
                    )
                frame = phrases.frame(
                    Elaborator(self.scope), self._governing(end - 1, found, nodes), nodes
                )
                with typed(claim.place):
                    self._add(
                        claim, phrases.asserts(frame.reader, subject, about, prop), frame, position
                    )
            except Unread as problem:
                claim.problem = problem


def spelled_out(items: list[Item]) -> list[Item]:
    """`a_t \\le 1, \\quad t = 1, \\dots, n` in a display has an unwritten "for"."""
    result = []
    for position, item in enumerate(items):
        follows = (
            position >= 2 and items[position - 1].word == "," and items[position - 1].is_display
        )
        if follows and item.is_display and item.statement and items[position - 2].signs:
            is_range = binders.candidates(item.statement) and not binders.candidates(
                items[position - 2].statement or item.statement._replace(subjects=())
            )
            bounds = [node for node in item.nodes if not names.bare_name(node)]
            is_simple = bool(item.statement.tail) or all(
                len(list(node.walk())) <= 12 for node in bounds
            )
            if (
                is_range
                and is_simple
                and result[-1].word == ","
                and not any(i.word == "all" for i in items[position - 3 : position - 2])
            ):
                result[-1] = Item("for", item.place, is_display=True)
        result.append(item)
    return result
