"""Unusable files, formulas that cannot be read, and limits."""

import pytest

import symverify

GOOD = r"Let $x > 0$. Then $x + 1 > 1$."
VECTORS = r"Let $u, v \in \mathbb{R}^d$ and $w \in \mathbb{R}^m$. "


def underlined(text, step):
    return text[step.place.start : step.place.end]


def test_missing_file(tmp_path):
    report = symverify.check(tmp_path / "absent.md")
    assert "absent.md" in report.files[0].error
    assert report.exit_code == 2
    assert not report


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b" \n\t\n", "empty"),
        (b"\xef\xbb\xbf", "empty"),
        (b"Then $1 = 1$.\0\0", "binary"),
        (b"\x89PNG\r\n\x1a\n", "UTF-8"),
        (GOOD.encode("utf-16"), "UTF-8"),
        ("Voilà: $1 = 1$.".encode("latin-1"), "UTF-8"),
        (b"word " * 1_000_001, "limit"),
    ],
    ids=["empty", "blank", "only a BOM", "null bytes", "image", "UTF-16", "Latin-1", "too long"],
)
def test_unusable_file_gets_one_line(check, content, cause):
    report = check(content)
    (line,) = report.files[0].error.splitlines()
    assert line.startswith("notes.md: ")
    assert cause in line
    assert report.exit_code == 2


@pytest.mark.parametrize("start", ["", "\ufeff"], ids=["plain", "BOM"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"], ids=["LF", "CRLF", "CR"])
def test_line_endings_and_bom_change_nothing(check, start, newline):
    lines = ["Let $x > 0$. Then $x \\ne 0$.", "", "Hence", "$$", "x > 1", "$$", ""]
    steps = check(start + newline.join(lines)).steps
    found = [(step.line, step.column, step.status) for step in steps]
    assert found == [(1, 22, "proved"), (5, 3, "refuted")]


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("u + 1 = v", "cannot add a vector in R^d and a scalar"),
        ("u + w = u", "cannot add a vector in R^d and a vector in R^m"),
        ("u v = v u", "cannot multiply two vectors"),
        ("u = 1", "cannot compare a vector in R^d and a scalar"),
        (r"u \le v", "an inequality needs a scalar"),
        ("1/u = 1", "a denominator needs a scalar"),
        (r"\log u = 0", "log needs a scalar"),
        (r"\langle u, 1 \rangle = 0", "inner product of a vector in R^d and a scalar"),
    ],
)
def test_type_error_is_named(check, formula, cause):
    (step,) = check(f"{VECTORS}Then ${formula}$.").steps
    assert step.status == "unread"
    assert step.reason.startswith("type error")
    assert cause in step.reason


@pytest.mark.parametrize(
    ("formula", "place", "cause"),
    [
        (r"\foo{x} = 1", r"\foo", r"unknown command \foo"),
        (r"x = x \foo", r"\foo", r"unknown command \foo"),
        ("y = 1", "y", "not declared"),
        ("(x = 1", "(", "never closed"),
        ("{x = 1", "{", "never closed"),
        ("x = x)", ")", "unexpected"),
        ("x + = 1", "=", "unexpected"),
        ("x =", "=", "stops after"),
        ("x^2^3 = 1", "^", "needs braces"),
    ],
)
def test_unread_formula_has_a_place_and_a_cause_and_the_rest_is_checked(
    check, formula, place, cause
):
    text = f"{GOOD}\n\nHence ${formula}$.\n\nThus $2x > x$."
    report = check(text)
    assert [step.status for step in report.steps] == ["proved", "unread", "proved"]
    unread = report.steps[1]
    assert (unread.line, underlined(text, unread)) == (3, place)
    assert cause in unread.reason
    assert report.exit_code == 3


@pytest.mark.parametrize("opening", ["$", "$$", r"\[", r"\(", r"\begin{align}"])
def test_maths_that_is_never_closed_is_unread(check, opening):
    first, second = check(f"{GOOD} Hence {opening} x = 1").steps
    assert (first.status, second.status) == ("proved", "unread")
    assert "never closed" in second.reason


def test_unread_hypothesis_fails_the_run(check):
    assert check(r"Assume $\foo > 0$. Then $1 = 1$.").exit_code == 3


TOO_LARGE = {
    "brackets": ("Then $" + "(" * 500 + "1" + ")" * 500 + " = 1$.", "deep"),
    "roots": ("Then $" + r"\sqrt" * 3000 + " 1 = 1$.", "deep"),
    "logarithms": ("Then $" + r"\log " * 3000 + "1 = 1$.", "deep"),
    "long formula": ("Then $" + "1+" * 40_000 + "1 = 1$.", "50,000 symbols"),
    "endless macro": (r"\def\a{\a\a} Then $\a = 1$.", "50,000 symbols"),
    "long sentence": ("Then " + "$1 > 0$ and " * 400 + "$1 > 0$.", "at most 300 formulas"),
}


@pytest.mark.parametrize("name", TOO_LARGE)
def test_limit_is_named_and_the_rest_is_checked(check, name):
    text, cause = TOO_LARGE[name]
    refused, later = check(f"{text}\n\nThen $2 > 1$.").steps
    assert (refused.status, later.status) == ("unread", "proved")
    assert cause in refused.reason


@pytest.mark.parametrize(
    "text",
    [
        r"Then $10^{10^{10}} = 10^{10^{10}} + 1$.",
        r"Then $(10^9)! < 1$.",
        r"Then $\sum_{k=1}^{10^{12}} 1/k^3 \approx 1.3$.",
        r"Let $x \in \mathbb{R}^{1000000000}$. Then $\|x\| < 0$.",
    ],
)
def test_false_claim_too_large_to_compute_ends_unproved(statuses, text):
    assert statuses(text) in ("refuted", "unknown", "unread")


def test_number_longer_than_pythons_limit_on_digits(statuses):
    assert statuses(f"Then ${'9' * 6000} + 1 = 10^{{6000}}$.") == "proved"


NOTHING_TO_CHECK = {
    "prose": "Only words.",
    "hypotheses": "Let $x > 0$.",
    "no relation": "Then $$1 + 1.$$",
    "code": "```\nThen $1 = 1$.\n```",
    "comment": "<!-- Then $1 = 1$. -->",
    "unclosed comments": "<!-- sv: " * 200,
    "unclosed displays": r"\[ " * 200,
    "unclosed environments": r"\begin{align} " * 200,
}


@pytest.mark.parametrize("name", NOTHING_TO_CHECK)
def test_nothing_checked_is_no_success(check, name):
    report = check(NOTHING_TO_CHECK[name])
    assert report.exit_code == 3
    assert not report


def test_no_path_is_no_success():
    assert not symverify.check()


def test_every_truncation_of_a_true_document_gets_a_report(check):
    text = (
        r"\newcommand{\R}{\mathbb{R}} \begin{lemma} Let $u \in \R^d$. Then"
        r" \begin{align*} \|2u\|^2 &= 4 \langle u, u \rangle \tag{a} \\ &\ge \frac{0}{1}."
        r" \end{align*} \end{lemma}"
    )
    assert check(text, "notes.tex").exit_code == 0
    for end in range(1, len(text)):
        assert check(text[:end], "notes.tex").exit_code in (0, 3), text[:end]
