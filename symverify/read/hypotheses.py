"""Sentences that open with Let, Assume, Suppose, Define or Fix.

A clause is used only if every word of it is understood. One that is not becomes a doubt: proofs
go on without it, which is sound, and steps that it may bear on are not refuted.
"""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from symverify.document import Unread
from symverify.read import binders, declare, names, phrases
from symverify.read.binders import Binder, Statement
from symverify.read.declare import Declarer
from symverify.read.elaborate import Elaborator, typed
from symverify.read.phrases import Predicate, Quantifier, match
from symverify.read.scope import Broken, Scope, variables_of
from symverify.read.sentences import Item, span
from symverify.read.syntax import RANDOMNESS, Node
from symverify.terms import build as b
from symverify.terms.core import INTEGER, REAL, Term, TooLarge

INTRODUCING = "let|define|fix|write|set|take|choose|pick|consider|denote"
OPENERS = f"{INTRODUCING}|assume|suppose"
_JOINT = (
    rf"(?:(?:[,;:] )?(?:and )?(?:(?:we|also|further|now|finally) )*(?P<opener>{OPENERS}) "
    r"(?:(?:also|further|that|in addition|moreover) )*(?:[,:] )?"
    r"|(?:, )?(?:where|with|such that|satisfying|satisfy|satisfies|(?:be )?(?:given|defined) by) "
    r"|[,;] (?:and )?(?:that )?|and (?:that )?)"
)
_LEAD = (
    r"(?:(?:a|an|the|any|arbitrary|fixed|some|two|three|real|step sizes?|learning rates?|update"
    r"|(?:function|set|number|vector|point|constant|scalar|sequence|weight|parameter|iterate"
    r"|subgradient|minimi[sz]er|comparator|average|mean|integer)s?) )*(?=\$)"
)
_LOGIC = {"or", "either", "not", "no", "neither", "if", "unless", "iff", "whenever", "when"}
_LOGIC |= {"exists", "exist", "except", "otherwise", "implies", "=>", "eventually"}
_PROBABILITY = {"random", "iid", "independent", "measurable", "filtration", "distribution"}


@dataclass
class Clause:
    items: list[Item]
    start: int
    group: int  # clauses after the same opening word share one
    is_let: bool
    formulas: list[Item] = field(default_factory=list)
    predicate: Predicate = field(default_factory=lambda: Predicate([]))
    problem: Unread | None = None
    quantifiers: list[Quantifier] = field(default_factory=list)

    @property
    def nodes(self) -> list[Node]:
        return [node for item in self.items for node in item.nodes]


def read_hypotheses(items: list[Item], scope: Scope, *, is_let: bool = False) -> list[Unread]:
    """Add a sentence's hypotheses to the scope, and return the parts that were not understood."""
    rest, quantifiers = phrases.take_quantifiers([i for i in items if i.word != "."], scope)
    clauses = _clauses(rest, is_let)
    _govern(clauses, quantifiers, scope)
    # One unknown word of logic, or a quantifier that was not read, may change every clause.
    hazard = next(
        (i for i in rest if i.word in _LOGIC or i.word in ("for", "every", "each", "all")), None
    )
    problems = []
    for clause in _in_order(clauses, scope):
        if hazard is not None and (hazard.word in _LOGIC or _may_depend(clause, clauses, hazard)):
            cause = f"a hypothesis with '{hazard.word}' in this form is not understood"
            clause.problem = Unread(cause, hazard.place)
        trial = scope.child()
        try:
            if clause.problem is not None:
                raise clause.problem
            with typed(span(clause.items)):
                _read(clause, trial)
            scope.adopt(trial)
        except (Unread, TooLarge) as error:
            problem = error if isinstance(error, Unread) else Unread(str(error), span(clause.items))
            give_up(clause.items, scope, problem.cause, introduces=clause.is_let)
            problems += [problem] * all(problem.place != other.place for other in problems)
    return problems


def _may_depend(clause: Clause, clauses: list[Clause], hazard: Item) -> bool:
    owner = next((c for c in clauses if any(item is hazard for item in c.items)), clause)
    return owner.group == clause.group or owner.start <= clause.start


def give_up(items: list[Item], scope: Scope, cause: str, *, introduces: bool = False) -> None:
    """Record a doubt about the names that some unread text mentions."""
    about, maths = set[Term](), [item for item in items if item.is_math]
    for item in maths:
        for node, _ in names.free_names(*item.nodes):
            about |= variables_of(scope.names.get(names.split(node, scope).key))
    is_known = bool(maths) and all(item.statement for item in maths)
    scope.doubt(
        cause, span(items), frozenset(about) if is_known and (about or introduces) else None
    )
    if not introduces or not maths:
        return
    # An older meaning of a name must not stand in for the one that was not understood.
    subjects = maths[0].read().subjects if maths[0].statement else ()
    heads = [
        names.split(s.factors[0], scope)
        for s in subjects
        if s.factors and s.factors[0].kind == "name"
    ]
    keys = [head.key for head in heads] if subjects else [maths[0].tokens[0].text.lstrip("\\")]
    for key in keys:
        old = scope.names.get(key)
        is_restated = (
            isinstance(old, Term) and old.op == "var" and not _PROBABILITY & {i.word for i in items}
        )
        if not is_restated:
            scope.names[key] = Broken(span(items))


def _clauses(items: list[Item], is_let: bool) -> list[Clause]:
    clauses, here, group = list[Clause](), 0, 0
    while here < len(items):
        while width := match(_JOINT, items, here):
            words = [item.word for item in items[here : here + width]]
            if opener := next((word for word in words if word in OPENERS.split("|")), None):
                group, is_let = group + 1, opener in INTRODUCING.split("|")
            elif words[-1] in ("with", "that", "satisfying", "satisfy", "satisfies", "where"):
                is_let = False
            here += width
        if here >= len(items):
            break
        clause = Clause([], here, group, is_let)
        here = _clause(items, here, clause)
        clause.items = items[clause.start : here]
        clauses.append(clause)
    return clauses


def _clause(items: list[Item], start: int, clause: Clause) -> int:
    """Fill in the clause that begins at `start`, and return where it ends."""
    here = start + match(_LEAD, items, start)
    before = [item.word for item in items[start:here]]
    if not match(r"\$ ", items, here):  # "a convex function $f$"
        clause.predicate = phrases.predicate(items, start)
        here = start + clause.predicate.width
    elif {"integer", "integers"} & set(before):
        clause.predicate = Predicate([phrases.Property("integer", None, items[start].place)])
    if match(r"\$ ", items, here) and "some" not in before:
        # In "$f$ and $g$ be convex" the names share the predicate; in "$x > 0$ and $n$ be" not.
        shared = match(r"\$ (?:(?:, and|and|,) \$ )+(?=(?:be|are) )", items, here)
        listed = [item for item in items[here : here + shared] if item.is_math]
        is_plural = bool(shared) and _is_plural(items, here + shared, listed)
        clause.formulas = listed if is_plural else [items[here]]
        here += shared if is_plural else 1
        if width := match(r"(?:be|is|are|denotes?|(?=has|have)) ?", items, here) or int(
            match("ha(?:s|ve) ", items, here) > 0
        ):
            if not match(r"be (?:given|defined) by |be such that ", items, here):
                about = phrases.predicate(items, here + width)
                clause.predicate = replace(
                    about, properties=clause.predicate.properties + about.properties
                )
                here += width + about.width
            elif items[here + 1].word == "such":
                here += 1
        if here == len(items) or match(_JOINT, items, here):
            return here
    end = next((k for k in range(here + 1, len(items)) if _restarts(items, k)), len(items))
    stuck = items[min(here, len(items) - 1)]
    cause = (
        f"'{stuck.word}' is not understood in a hypothesis"
        if stuck.word
        else "this formula is not joined to the sentence"
    )
    is_random = _PROBABILITY & {item.word for item in items[start:end]}
    clause.problem = Unread(RANDOMNESS if is_random else cause, stuck.place)
    return end


def _restarts(items: list[Item], here: int) -> bool:
    """After words that were not understood, only an opening word starts a clause for certain."""
    return (
        bool(match(rf"(?:[,;] )?(?:and )?(?:{OPENERS}) ", items, here))
        and items[here].word != "set"
    )


def _is_plural(items: list[Item], verb: int, subjects: list[Item]) -> bool:
    words = [item.word for item in items[verb + 1 : verb + 4]]
    if words[:1] in (["a"], ["an"]):
        return False
    kinds = {tuple(item.statement.relations[:1]) if item.statement else () for item in subjects}
    return "integers" in words or len(kinds) == 1 or items[verb].word == "are"


def _govern(clauses: list[Clause], quantifiers: list[Quantifier], scope: Scope) -> None:
    """Give each clause the quantifiers whose names it mentions."""
    for clause in clauses:
        after = [q for q in quantifiers if q.position > clause.start]
        before = [q for q in quantifiers if q.position <= (clauses[0].start if clauses else 0)]
        taken, nodes = set[str](), clause.nodes
        for quantifier in after + before:
            between = [c for c in clauses if clause.start < c.start < quantifier.position]
            declared = [name for name in quantifier.bound if name in scope.names]
            is_far = any(c.group != clause.group for c in between) or (between and declared)
            is_next = any(q.position == quantifier.position for q in clause.quantifiers)
            if is_far or taken & set(quantifier.bound):
                continue
            if is_next or any(names.mentions(name, *nodes) for name in quantifier.bound):
                if not (between and _declares(clause, quantifier)):
                    clause.quantifiers.append(quantifier)
                    taken |= set(quantifier.bound)
            elif not between and quantifier in after:
                clause.quantifiers.append(quantifier)


def _declares(clause: Clause, quantifier: Quantifier) -> bool:
    own = {
        n for item in clause.formulas if item.statement for n in binders.candidates(item.statement)
    }
    return bool(own & set(quantifier.bound))


def _in_order(clauses: list[Clause], scope: Scope) -> list[Clause]:
    """In "Let y = c x, where c = 2", the later clause introduces a name that the first needs."""
    for number, clause in enumerate(clauses[1:], 1):
        heads = [
            s.factors[0]
            for i in clause.formulas
            if i.statement
            for s in i.statement.subjects
            if s.factors
        ]
        keys = {names.split(head, scope).key for head in heads if head.kind == "name"} - set(
            scope.names
        )
        for earlier, other in enumerate(clauses[:number]):
            used = [n for i in other.formulas if i.statement for n in i.statement.chain.args[1:]]
            used += [
                node for p in other.predicate.properties if p.constant for node in p.constant.nodes
            ]
            is_own = (
                any(names.bare_name(node) in keys for node in used)
                and not other.predicate.properties
            )
            firsts = {
                names.split(s.factors[0], scope).key
                for c in clauses[:number]
                for i in c.formulas
                if i.statement
                for s in i.statement.subjects
                if s.factors
            }
            if (
                not is_own
                and not keys & firsts
                and any(names.split(n, scope).key in keys for n, _ in names.free_names(*used))
            ):
                clauses.insert(earlier, clauses.pop(number))
                break
    return clauses


def _read(clause: Clause, scope: Scope) -> None:
    properties = clause.predicate.properties
    kinds = {prop.name for prop in properties}
    for prop in properties:
        if prop.name in ("random", "matrix"):
            phrases.asserts(
                Elaborator(scope), clause.formulas[0].nodes[0], clause.predicate, prop
            ) if clause.formulas[0].nodes else clause.formulas[0].read()
    for item in clause.formulas:
        statement, listed = item.read(), declare.listed(item.read())
        uses = [node for p in properties if p.constant for node in p.constant.nodes]
        uses += statement.nodes
        own = set(binders.candidates(statement)) if not clause.quantifiers else set()
        frame = phrases.frame(Elaborator(scope), clause.quantifiers, [] if own else uses)
        if listed is not None:
            generic, index, ends = listed
            domain = frame.reader.listed_range(ends.args)
            frame.reader.scope.names[index.text] = variable = scope.new("k", INTEGER)
            frame.bound.append(Binder(variable, domain))
            statement = Statement(
                (generic,), replace(statement.chain, args=(generic, *statement.chain.args[1:]))
            )
        declarer = Declarer(scope, frame, span(clause.items), is_let=clause.is_let)
        subjects = _introduce(declarer, statement, clause, kinds)
        for prop in properties:
            if prop.name not in ("subset", "continuous"):
                _assume_property(declarer, subjects, clause.predicate, prop)
        if declarer.introduced:
            declarer.assume(b.TRUE)
        if frame.is_guessed:
            guessed = ", ".join(
                binder.variable.data[0] for binder in frame.bound if not binder.exact
            )
            give_up(clause.items, scope, f"the range of {guessed} is not stated")


def _introduce(
    declarer: Declarer, statement: Statement, clause: Clause, kinds: set[str]
) -> list[Node]:
    """Read the formula itself, and return the names that a predicate would be about."""
    words = {item.word for item in clause.items}
    sort = INTEGER if "integer" in kinds else None
    whole = next((p.constant for p in clause.predicate.properties if p.name == "subset"), None)
    if whole is not None and not statement.relations:
        link = whole.tokens[0]._replace(text=r"\subseteq")
        chain = replace(
            statement.chain,
            args=(statement.chain.args[0], whole.read().chain.args[0]),
            links=(link,),
        )
        statement = statement._replace(chain=chain)
    if statement.relations == [":", r"\to"]:
        declarer.signature(statement)
    elif statement.relations:
        declarer.relation(statement, sort)
    else:
        is_scalar = (
            sort
            or kinds & {"positive", "nonnegative"}
            or words & {"real", "reals", "scalar", "scalars"}
        )
        for subject in statement.subjects:
            name = declarer.name_of(subject)
            if name is not None and is_scalar and not words & {"function", "vector", "vectors"}:
                if declarer.existing(name) is None or clause.is_let:
                    declarer.introduce(name, sort or REAL, stated=bool(sort))
            elif not kinds and (name is None or declarer.existing(name) is None):
                raise Unread("say what this is, as in 'Let $x \\in \\mathbb{R}^d$'", subject.place)
    middle = [
        n for n in statement.chain.args[1:] if names.bare_name(n) in binders.candidates(statement)
    ]
    if (middle and not names.bare_name(statement.subjects[0])) or (
        len(statement.relations) > 1 and middle
    ):
        return middle
    return [
        s.factors[0] if statement.relations[:1] in (["="], [":="]) and s.factors else s
        for s in statement.subjects
    ]


def _assume_property(
    declarer: Declarer, subjects: list[Node], about: Predicate, prop: phrases.Property
) -> None:
    if prop.constant is not None and prop.constant.signs:  # "with parameter $m > 0$"
        statement = prop.constant.read()
        declarer.relation(statement, None)
        bare = statement._replace(
            chain=replace(statement.chain, args=statement.chain.args[:1], links=())
        )
        prop = prop._replace(constant=replace(prop.constant, statement=bare))
    for subject in subjects:
        weaker = prop._replace(name=phrases.WEAKER.get(prop.name, prop.name))
        formula = phrases.asserts(declarer.reader, subject, about, weaker)
        if formula.op != "integer" or formula.args[0].sort != INTEGER:
            declarer.assume(formula)
        if weaker != prop:
            cause = f"'{prop.name}' is read as '{weaker.name}'"
            declarer.scope.doubt(cause, prop.place, formula.free)
