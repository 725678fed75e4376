"""From a document to a report: read, search for a proof or a counterexample, and ask the kernel."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

from symverify.document import Claim, Document, Hypothesis, Place, Role
from symverify.kernel.evaluate import MAX_DIGITS
from symverify.kernel.meaning import plain
from symverify.kernel.rules import Theorem
from symverify.kernel.verdict import Status, judge_proof
from symverify.prove.context import Effort
from symverify.prove.prover import Prover
from symverify.read import files
from symverify.read.reader import read
from symverify.refute import refuter
from symverify.report import decimals, witness
from symverify.report.model import FileReport, Note, Report, Step
from symverify.terms.core import Term, TooLarge
from symverify.terms.printing import quantifiers, show

DIGITS = 50
Progress = Callable[[str, int, int], None]
"""Called with a path, the number of its steps that are done, and the number that it has."""


def check(*paths: str | PathLike[str], digits: int = DIGITS) -> Report:
    """Check documents, and the documents in folders."""
    return Report(list(check_each(paths, digits)))


def check_each(
    paths: Iterable[str | PathLike[str]], digits: int, progress: Progress | None = None
) -> Iterator[FileReport]:
    for given in map(Path, paths):
        try:
            found = files.find(given)
        except files.UnusableFile as error:
            yield FileReport(str(given), error=str(error))
            continue
        for path in found:
            try:
                yield check_document(read(files.load(path)), digits, progress)
            except files.UnusableFile as error:
                yield FileReport(str(path), error=str(error))


def check_document(
    document: Document, digits: int = DIGITS, progress: Progress | None = None
) -> FileReport:
    source, checker = document.source, _Checker(document, digits)
    report = FileReport(source.path, source=source)
    with deep_recursion():
        for done, claim in enumerate(document.claims):
            if progress is not None:
                progress(source.path, done, len(document.claims))
            report.steps.append(checker.step(claim))
    report.steps.sort(key=lambda step: (step.line, step.column))

    def note(text: str, place: Place, is_warning: bool) -> None:
        report.notes.append(Note(text, *source.position(place.start), place, is_warning))

    for warning in document.warnings:
        note(f"hypothesis not read: {warning.cause}", warning.place, True)
    for hypothesis in document.hypotheses:
        if hypothesis.reading and hypothesis.role != Role.DOUBT:
            note(hypothesis.reading, hypothesis.place, False)
    return report


@contextmanager
def deep_recursion() -> Iterator[None]:
    """Proof search nests deeper than Python allows by default."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, 5000))
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)


class _Checker:
    def __init__(self, document: Document, digits: int) -> None:
        if not 1 <= digits <= MAX_DIGITS:
            raise ValueError(f"digits must be from 1 to {MAX_DIGITS:,}")
        self.source, self.digits, self.prover = document.source, digits, Prover(digits)
        self.unproved: dict[Term, Claim] = {}

    def line(self, offset: int) -> int:
        return self.source.position(offset)[0]

    def step(self, claim: Claim) -> Step:
        start = time.perf_counter()
        step = Step(Status.UNKNOWN, place=claim.place, sides=claim.sides, relation=claim.relation)
        step.line, step.column = self.source.position(claim.sign)
        if claim.formula is None:
            assert claim.problem is not None
            step.status, step.reason, step.place = (
                Status.UNREAD,
                claim.problem.cause,
                claim.problem.place,
            )
            return step
        try:
            step.statement = _statement(claim)
            self._decide(claim, claim.formula, step)
            if claim.sides and not claim.formula.free and claim.sides[0].sort.is_scalar:
                values = [decimals.value_of(side, self.digits) for side in claim.sides]
                step.values = [value for value in values if value and all(values)]
        except (TooLarge, RecursionError) as error:
            if step.status == Status.UNKNOWN:
                step.reason = (
                    str(error)
                    if isinstance(error, TooLarge)
                    else "the formula is nested too deeply"
                )
        step.seconds = time.perf_counter() - start
        return step

    def _decide(self, claim: Claim, formula: Term, step: Step) -> None:
        prover, conflict = self.prover, self.prover.contradiction(claim)
        if conflict is not None:
            step.reason = f"the hypotheses contradict each other ({prover.culprits(conflict)}), so this says nothing"
            return
        required = [h.formula for h in claim.hypotheses if h.role != Role.DOUBT]
        search = None
        for effort, budget in ((Effort.LINEAR, refuter.QUICK), (Effort.FULL, refuter.DEEP)):
            if (proof := prover.prove(claim, effort)) is not None:
                self._accept(claim, formula, proof, step)
                return
            search = search or refuter.Refuter(formula, required, self.digits, prover.prove_given)
            if (found := search.search(budget)) is not None:
                step.counterexample = witness.describe(
                    formula, ">" in claim.relation, required, found.model
                )
                doubt = self._doubt(claim, formula)
                step.status = Status.UNKNOWN if doubt else found.status
                step.reason = (
                    f"this may not be what was meant: {doubt}" if doubt else "this step is false"
                )
                break
        else:
            left, is_condition = prover.remainder(claim)
            step.remaining = show(left)
            step.reason = (
                "could not show that every term is defined"
                if is_condition
                else "found neither a proof nor a counterexample"
            )
            if (
                self.unproved
                and (proof := prover.prove(claim, Effort.FULL, trusting=True)) is not None
            ):
                self._accept(claim, formula, proof, step)
                return
        self._record(claim, formula, None, step)

    def _accept(self, claim: Claim, formula: Term, proof: Theorem, step: Step) -> None:
        assumed = [h.formula for h in claim.hypotheses if h.role == Role.ASSUMED]
        earlier = [other.formula for other in self.unproved.values() if other.formula is not None]
        step.status = judge_proof(formula, assumed, proof, earlier)
        step.reason, step.remaining = self.prover.reason(proof), ""
        if step.status == Status.CONDITIONAL:
            step.depends_on = sorted(
                {self.line(self.unproved[a].sign) for a in proof.assumptions if a in self.unproved}
            )
            lines = ", ".join(map(str, step.depends_on))
            step.reason = f"it follows {step.reason}, but line{'s' * (len(step.depends_on) > 1)} {lines} {'are' if step.depends_on[1:] else 'is'} not proved"
        self._record(claim, formula, proof if step else None, step)

    def _record(self, claim: Claim, formula: Term, proof: Theorem | None, step: Step) -> None:
        self.prover.record(claim, proof, step.line)
        if proof is None:
            self.unproved[plain(formula)] = claim

    def _doubt(self, claim: Claim, formula: Term) -> str:
        """Why a counterexample to the claim as read may be none to what the author meant."""
        if not formula.free:
            return ""
        if claim.tentative:
            return claim.tentative
        linked = _linked(formula, claim.hypotheses)
        for hypothesis in claim.hypotheses:
            if hypothesis.role == Role.DOUBT and (
                hypothesis.about is None or hypothesis.about & linked
            ):
                return f"at line {self.line(hypothesis.place.start)}, {hypothesis.reading}"
        for other in self.unproved.values():
            if other.tentative and other.formula is not None and other.formula.free & linked:
                return f"at line {self.line(other.sign)}, {other.tentative}"
        return ""


def _linked(formula: Term, hypotheses: Iterable[Hypothesis]) -> set[Term]:
    """The formula's variables, and all that the hypotheses tie to them."""
    groups = [h.formula.free | (h.about or frozenset()) for h in hypotheses]
    linked, size = set(formula.free), 0
    while len(linked) > size:
        size = len(linked)
        linked.update(*[group for group in groups if group & linked])
    return linked


def _statement(claim: Claim) -> str:
    assert claim.formula is not None
    if claim.sides is None:
        return show(claim.formula)
    return f"{show(claim.sides[0])} {claim.relation} {show(claim.sides[1])}{quantifiers(claim.formula)}"
