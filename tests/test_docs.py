"""The manual's examples do what it says."""

import doctest
import re
from pathlib import Path

from click.testing import CliRunner

import symverify
from symverify.cli import main

ROOT = Path(__file__).parent.parent
README = (ROOT / "README.md").read_text(encoding="utf-8")


def block(language):
    return re.search(rf"```{language}\n(.*?)```", README, re.DOTALL)[1]


def test_the_readme_shows_the_real_report(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("descent.md").write_text(block("markdown"), encoding="utf-8")
    command, expected = block("console").split("\n", 1)
    assert CliRunner().invoke(main, command.split()[2:]).output == expected


def test_ci_runs_the_readmes_test_command():
    command = re.findall(r"```sh\n(.*?)```", README, re.DOTALL)[1]
    assert command in (ROOT / ".ci" / "run").read_text(encoding="utf-8")


def test_the_python_page_runs():
    result = doctest.testfile(str(ROOT / "docs" / "python.md"), module_relative=False)
    assert result.attempted
    assert not result.failed


def test_every_listed_hypothesis_is_read(tmp_path):
    page = (ROOT / "docs" / "documents.md").read_text(encoding="utf-8")
    table = re.search(r"\| To state .*?\n\n", page, re.DOTALL)[0]
    sentences = re.findall(r"`(.*?)`", table)
    path = tmp_path / "table.md"
    path.write_text("\n".join([*sentences, r"Then $h(q) \le h(p)$."]), encoding="utf-8")
    (file,) = symverify.check(path).files
    assert [note.text for note in file.notes if note.is_warning] == []
    assert {note.line for note in file.notes} == set(range(1, len(sentences) + 1))
    assert [step.status for step in file.steps] == ["proved"]
