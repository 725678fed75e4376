"""The report for a terminal: each finding with its place, its source underlined, and its reason."""

from __future__ import annotations

import re
from collections.abc import Iterator

from rich.cells import cell_len
from rich.text import Text

from symverify.document import Place, Source
from symverify.kernel.verdict import Status
from symverify.report.model import FileReport, Note, Report, Step

_STYLES = {
    Status.PROVED: "green",
    Status.REFUTED: "red",
    Status.CONDITIONAL: "yellow",
    Status.UNKNOWN: "yellow",
    Status.UNREAD: "magenta",
}
_WIDTH, _MOST_LINES, _LONGEST = 110, 4, 300
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def safe(text: str) -> str:
    """A document's text must not be able to drive the terminal."""
    return _CONTROL.sub(" ", text)


def findings(file: FileReport, verbose: bool) -> Iterator[Text]:
    items: list[Step | Note] = [step for step in file.steps if verbose or not step]
    items += [note for note in file.notes if verbose or note.is_warning]
    for item in sorted(items, key=lambda item: (item.line, item.column)):
        assert file.source is not None
        if isinstance(item, Step):
            yield _step(file.source, item)
        elif item.is_warning:
            yield _block(file.source, "warning", "yellow", item.text, item, [])
        else:
            yield Text.assemble(
                ("given", "blue"),
                f": {safe(item.text)}",
                (f"  ({safe(file.path)}:{item.line})\n", "dim"),
            )


def _step(source: Source, step: Step) -> Text:
    details = []
    if step.counterexample is not None:
        label = "counterexample" if step.status == Status.REFUTED else "it fails as read"
        details.append((label, str(step.counterexample)))
    if step.remaining:
        details.append(("left to prove", step.remaining))
    if step.rests_on:
        details.append(("rests on", "; ".join(step.rests_on)))
    if step.counterexample is None:
        details += [
            (f"{side} side", value)
            for side, value in zip(("left", "right"), step.values, strict=False)
        ]
    if step.statement and step.status != Status.PROVED and not step.remaining:
        details.insert(0, ("read as", step.statement))
    return _block(source, step.status.value, _STYLES[step.status], step.reason, step, details)


def _block(
    source: Source,
    kind: str,
    style: str,
    message: str,
    item: Step | Note,
    details: list[tuple[str, str]],
) -> Text:
    lines = list(_excerpt(source, item.place))
    margin = " " * len(str(lines[-1][0]))
    text = Text.assemble((kind, f"bold {style}"), (f": {safe(message)}\n", "bold"))
    text.append(f"{margin}--> ", "blue").append(f"{safe(source.path)}:{item.line}:{item.column}\n")
    for number, line, underline in lines:
        text.append(f"{number:>{len(margin)}} | ", "blue").append(line + "\n")
        text.append(f"{margin} | ", "blue").append(underline + "\n", style)
    for label, detail in details:
        is_long = len(detail) > _LONGEST and not label.endswith(("side", "example", "rests on"))
        text.append(f"{margin} = ", "blue").append(
            f"{label}: {safe(detail[:_LONGEST] + ' ...' if is_long else detail)}\n"
        )
    return text


def _excerpt(source: Source, place: Place) -> Iterator[tuple[int, str, str]]:
    """Each line of a place with its underline; of a long line, only the part near the place."""
    (first, start), (last, end) = (
        source.position(place.start),
        source.position(max(place.end - 1, place.start)),
    )
    for number in range(first, min(last, first + _MOST_LINES - 1) + 1):
        line = safe(source.line(number))
        left = start - 1 if number == first else len(line) - len(line.lstrip())
        right = end if number == last else len(line.rstrip())
        skip = max(0, left - 20) if len(line) > _WIDTH and right > _WIDTH else 0
        stop = skip + max(_WIDTH, min(right - skip, 2 * _WIDTH))
        before, marked = "..." * bool(skip) + line[skip:left], line[left : min(right, stop)]
        shown = "..." * bool(skip) + line[skip:stop] + "..." * (len(line) > stop)
        if line.strip() or number == first:
            yield number, shown, " " * cell_len(before) + "^" * max(1, cell_len(marked))


def tally(steps: list[Step]) -> Text:
    counts = {status: sum(step.status == status for step in steps) for status in Status}
    parts = [
        Text(f"{count} {status.value}", _STYLES[status])
        for status, count in counts.items()
        if count
    ]
    return Text(", ").join(parts) if parts else Text("no step found", "yellow")


def summary(report: Report) -> Text:
    checked = [file for file in report.files if not file.error]
    if not report.steps:
        return Text(
            "Nothing was checked: no claim was found. "
            "A claim is a display with a relation, or follows 'Then'.",
            "bold yellow",
        )
    count, warnings = (
        len(report.steps),
        sum(note.is_warning for file in checked for note in file.notes),
    )
    head = f"{count} step{'s' * (count != 1)} in {len(checked)} file{'s' * (len(checked) != 1)}: "
    tail = f"; {warnings} warning{'s' * (warnings != 1)}" if warnings else ""
    if any(step.needs_finite_means for step in report.steps):
        tail += " (expectations are taken to be finite)"
    return Text.assemble((head, "bold"), tally(report.steps), tail)
