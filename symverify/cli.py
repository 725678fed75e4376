"""The command line."""

from __future__ import annotations

import gc
import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click
from rich.console import Console
from rich.text import Text

from symverify import pipeline
from symverify.checker import DIGITS
from symverify.kernel.evaluate import MAX_DIGITS
from symverify.report import terminal
from symverify.report.model import Report


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="symverify")
def main() -> None:
    """Check mathematical derivations, step by step."""


@main.command()
@click.argument("paths", nargs=-1, required=True, metavar="FILE|FOLDER...")
@click.option(
    "-v", "--verbose", is_flag=True, help="Show every step, and how each hypothesis was read."
)
@click.option("--json", "as_json", is_flag=True, help="Print the report as one JSON object.")
@click.option(
    "--digits",
    type=click.IntRange(1, MAX_DIGITS),
    default=DIGITS,
    show_default=True,
    help="Significant digits for the values of worked examples.",
)
def check(paths: tuple[str, ...], verbose: bool, as_json: bool, digits: int) -> None:
    """Check Markdown and LaTeX documents.

    Exits 0 if there are steps and all are proved, 1 if one is refuted, 2 if a file is unusable,
    and 3 otherwise.
    """
    gc.set_threshold(
        50_000, 20, 100
    )  # terms are many and long-lived; this saves a fifth of the time
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="replace")
    out, err = (
        Console(stderr=is_error, soft_wrap=True, highlight=False) for is_error in (False, True)
    )
    report = Report([])
    with _progress(err) as progress:
        for file in pipeline.check_each(paths, digits, progress):
            report.files.append(file)
            progress("", 0, 0)
            if file.error:
                err.print(Text.assemble(("error", "bold red"), f": {terminal.safe(file.error)}"))
            elif not as_json:
                for finding in terminal.findings(file, verbose):
                    out.print(finding, end="\n" if "-->" in finding.plain else "")
                if len(paths) > 1 or file.path != paths[0]:
                    out.print(
                        Text.assemble(f"{terminal.safe(file.path)}: ", terminal.tally(file.steps))
                    )
    if as_json:
        click.echo(json.dumps(report.to_dict()))
    elif not all(file.error for file in report.files):
        out.print(terminal.summary(report))
    sys.exit(report.exit_code)


@contextmanager
def _progress(console: Console) -> Iterator[pipeline.Progress]:
    """One line on a terminal, which says where the run is. An empty path clears it."""

    def show(path: str, done: int, total: int) -> None:
        if console.is_terminal:
            line = f"checking {terminal.safe(path)}: step {done + 1} of {total}" if path else ""
            console.file.write("\r\x1b[K" + line[-console.width + 1 :])
            console.file.flush()

    try:
        yield show
    finally:
        show("", 0, 0)
