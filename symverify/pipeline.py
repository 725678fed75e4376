"""From paths to a report."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from os import PathLike
from pathlib import Path

from symverify.checker import DIGITS, Checker
from symverify.document import Document, Place, Role
from symverify.read import files
from symverify.read.reader import read
from symverify.report.model import FileReport, Note, Report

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
    source, checker = document.source, Checker(document.source, digits)
    report = FileReport(source.path, source=source)
    for done, claim in enumerate(document.claims):
        if progress is not None:
            progress(source.path, done, len(document.claims))
        report.steps.append(checker.step(claim))
    report.steps.sort(key=lambda step: (step.line, step.column))

    def note(text: str, place: Place, is_warning: bool) -> None:
        report.notes.append(Note(text, *source.position(place.start), place, is_warning))

    for warning in document.warnings:
        note(warning.cause, warning.place, True)
    for hypothesis in document.hypotheses:
        if hypothesis.reading and hypothesis.role != Role.DOUBT:
            note(hypothesis.reading, hypothesis.place, False)
    return report
