"""The page: a Markdown or LaTeX source as a stream of words, formulas and structure."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from symverify.document import Place


class Piece(NamedTuple):
    """`kind` is one of: word, inline, display, break, heading, aside, macro, unclosed, include, a
    kind of block (theorem, proof, ...), or that after "end-".

    A formula's place is that of its contents.
    """

    kind: str
    text: str
    place: Place
    level: int = 0


_THEOREMS = "theorem|lemma|proposition|corollary|claim|fact|thm|lem|prop|cor"
_BLOCKS = {
    "theorem": _THEOREMS,
    "proof": "proof",
    "definition": "definition|defn|def",
    "assumption": "assumption|asm",
    "example": "example|worked example|exercise",
    "remark": "remark",
}
_TITLES = "|".join(_BLOCKS.values())
MAX_UNCLOSED = 20  # each costs a search to the end of the file
_DISPLAYS = "equation|align|alignat|flalign|gather|multline|eqnarray|displaymath|aligned"
_DISPLAYS += "|IEEEeqnarray|dmath|math"
_SECTIONS = ("part", "chapter", "section", "subsection", "subsubsection")
_PARAGRAPH = r"(?!\n[ \t]*\n)"

_SHARED = {
    "environment": rf"\\begin\{{(?P<env>(?:{_DISPLAYS})\*?)\}}.*?\\end\{{(?P=env)\}}",
    "display": r"\$\$(?P<dollars>(?:[^$\\]|\\.|\$(?!\$))*+)\$\$|\\\[(?P<brackets>.*?)\\\]",
    "inline": rf"\\\((?P<round>(?:{_PARAGRAPH}.)*?)\\\)|\$`(?P<ticks>[^`]*)`\$"
    r"|\$(?!\d[^$]*+(?:(?<=\s)\$|\$\d))"  # "$5 and $10" is money
    rf"(?P<dollar>(?:{_PARAGRAPH}(?:[^$\\]|\\.))++)\$",
    "unclosed": rf"\$\$|\$(?!\d)|\\\[|\\\(|\\begin\{{(?:{_DISPLAYS})\*?\}}",
    "macro": r"\\(?:(?:re)?newcommand|providecommand|def|let|DeclareMathOperator"
    r"|DeclarePairedDelimiter)(?![a-zA-Z])",
    "boundary": r"\\(?P<side>begin|end)\{(?P<named>[^}\n*]*)\*?\}(?:\[[^\]\n]*\])?",
    "end_proof": r"[∎□■]|\bQ\.?E\.?D\b\.?|\\qed\b",
    "break_": r"\n[ \t]*+(?=\n)|\\item\b|\\par\b",
    "skip": r"\\(?:label|ref|eqref|cref|Cref|autoref|cite[a-z]*|url|vspace|hspace)\*?"
    r"(?:\[[^\]]*\])?\{[^}]*\}|\\[a-zA-Z]+|\\[^\n]|(?i:\b(?:i\.e|e\.g|cf|eq|resp|w\.r\.t)\.)",
    "word": r"i\.i\.d\.?|\d+(?:\.\d+)?|[^\W\d_]+(?:['’]s)?|[.,;:?!()]",
}
_LABEL = r"(?:[ ~]+[\dA-Z][\d.]*?)?(?:[ ]*\([^)\n]*\))?"
_MARKDOWN = {
    "ignored": r"\A---\n(?=[\w-]+:).*?\n---\n"
    r"|^[ ]*+(?P<fence>```+|~~~+)(?!math\b).*?(?:^[ ]*(?P=fence)|\Z)"
    r"|<!--(?!\s*sv:).*?(?:-->|\Z)",
    "aside": r"<!--\s*sv:(?P<said>.*?)(?:-->|\Z)",
    "fenced": r"^[ ]*+```math\n(?P<block>.*?)```",
    "code": r"(?<!\$)(?P<tick>`+)(?:(?!'')[^`\n])++(?P=tick)",
    "marker": r"^[ >]*+(?P<depth>#*+)[ ]*+(?P<bold>[*_]*+)"
    rf"(?P<title>(?=[A-Z])(?i:{_TITLES}))"
    rf"(?:{_LABEL}| of [^.:*\n]*)(?:[*_]*[.:](?!\d)[*_]*|[*_]+{_LABEL}[.:]?|[ ]*$)",
    "heading": r"^[ ]{0,3}(?P<hashes>#{1,6})(?:[ \t][^\n]*)?$"
    r"|(?:\A|(?<=\n\n))\w[^\n$]*\n(?P<rule>=+|--+)[ ]*$",
    "bullet": r"^[ \t]*+(?:[-*+]|\d+\.)[ \t]",
}
_LATEX = {
    "ignored": r"\\begin\{(?P<raw>verbatim|lstlisting|minted|comment|tikzpicture)\}.*?"
    r"\\end\{(?P=raw)\}|\\iffalse\b.*?\\(?:else|fi)\b|\\verb(?P<bar>\W).*?(?P=bar)"
    r"|%(?![% ]*sv:)[^\n]*|\\end\{document\}.*",
    "aside": r"%[% ]*sv:(?P<said>[^\n]*)",
    "heading": rf"\\(?P<section>{'|'.join(_SECTIONS)})\*?(?:\[[^\]]*\])?"
    r"\{(?:[^{}]|\{[^{}]*\})*\}",
    "include": r"\\(?:input|include)\b\s*\{[^}]*\}",
}


def _compile(table: dict[str, str]) -> re.Pattern[str]:
    pattern = "|".join(f"(?P<{name}>{body})" for name, body in (table | _SHARED).items())
    return re.compile(pattern, re.DOTALL | re.MULTILINE)


_PATTERNS = {False: _MARKDOWN, True: _LATEX}
_ASIDE_IN_FORMULA = re.compile(_LATEX["aside"])
_NEW_THEOREM = re.compile(r"\\newtheorem\*?\{(\w+)\}(?:\[\w+\])?\{([\w ]+)\}")
_ABBREVIATION = re.compile(rf"\\([a-zA-Z]+)\}}?\{{\\(begin|end)\{{(?:{_DISPLAYS})\*?\}}\}}")
_QED = re.compile(r"\s*(?:\\(?:hfill|q?quad)\s*)?\\(?:square|blacksquare|Box|qed)\s*")
_BODIES = ("dollars", "brackets", "round", "ticks", "dollar", "block", "short")
_MACRO_PART = re.compile(r"\*|#\d|(?<![}\]])\s*\\[a-zA-Z]+|[ ]*\[[^\]\n]*\]|[ ]*(?P<brace>\{)")
_INSIDE_GROUP = re.compile(r"(?:[^{}\\]|\\.)*+(?P<brace>[{}])", re.DOTALL)


def scan(text: str, is_latex: bool, start: int = 0, end: int | None = None) -> Iterator[Piece]:
    is_whole, end, unclosed = not start, len(text) if end is None else end, 0
    pattern = _compile(_PATTERNS[is_latex] | (_abbreviated(text) if is_whole else {}))
    titles = dict(_NEW_THEOREM.findall(text)) if is_whole else {}
    while unclosed < MAX_UNCLOSED and (match := pattern.search(text, start, end)):
        kind, place, start = str(match.lastgroup), Place(*match.span()), match.end()
        unclosed += kind == "unclosed"
        if kind in ("environment", "display", "inline", "fenced", "abbreviated"):
            yield from _formula(text, match, is_latex)
        elif kind == "aside":
            yield Piece("aside", "", Place(*match.span("said")))
        elif kind == "boundary":
            named: str = match["named"]
            block = _block(titles.get(named, named))
            is_end = match["side"] == "end" and block not in ("break", "remark")
            yield Piece("end-" * is_end + block.replace("remark", "break"), match[0], place)
        elif kind == "marker":
            yield from _marker(text, match)
        elif kind == "heading":
            yield Piece(kind, match[0], place, _level(match, is_latex))
        elif kind == "macro":
            start = _after_groups(text, start, end)
            yield Piece(kind, text[place.start : start], Place(place.start, start))
        elif kind not in ("ignored", "skip", "code"):
            name = "break" if kind == "bullet" else kind.rstrip("_").replace("_", "-")
            yield Piece(name, match[0], place)


def _abbreviated(text: str) -> dict[str, str]:
    """The pattern for displays between macros such as \\be and \\ee."""
    found = _ABBREVIATION.findall(text)
    begin, end = (
        "|".join(name for name, side in found if side == wanted) for wanted in ("begin", "end")
    )
    pattern = rf"\\(?:{begin})(?![a-zA-Z])(?P<short>.*?)\\(?:{end})(?![a-zA-Z])"
    return {"abbreviated": pattern} if begin and end else {}


def _block(title: str) -> str:
    return next(
        (kind for kind, names in _BLOCKS.items() if re.fullmatch(names, title.lower())), "break"
    )


def _marker(text: str, match: re.Match[str]) -> Iterator[Piece]:
    """A title such as **Lemma 2.** Plain, in mid-sentence, it is only a wrapped line."""
    before, place, block = (
        text[max(match.start() - 200, 0) : match.start()].rstrip(" \t\n>"),
        Place(*match.span()),
        _block(match["title"]),
    )
    is_apart = (
        not before
        or "\n\n" in text[match.start() - 2 : match.start()]
        or (not before[-1].isalnum() and before[-1] != ",")
    )
    if match["depth"] and block != "proof":
        yield Piece("heading", "", place, len(match["depth"]))
    if match["depth"] or match["bold"] or is_apart:
        yield Piece(block, match[0].strip(" >#*_").lower(), place)
    else:
        yield Piece("word", ".", place)


def _level(match: re.Match[str], is_latex: bool) -> int:
    if is_latex:
        return _SECTIONS.index(match["section"]) + 1
    return len(match["hashes"]) if match["hashes"] else 1 + match["rule"].startswith("-")


def _formula(text: str, match: re.Match[str], is_latex: bool) -> Iterator[Piece]:
    groups = match.groupdict()
    group = next((name for name in _BODIES if groups.get(name) is not None), 0)
    body, place = match[group], Place(*match.span(group))
    if _QED.fullmatch(body):
        yield Piece("end-proof", "", place)
        return
    if not is_latex and text[text.rfind("\n", 0, place.start) + 1 :][:4].lstrip().startswith(">"):
        body = re.sub(r"\n[ ]*>", lambda quote: quote[0].replace(">", " "), body)
    for aside in _ASIDE_IN_FORMULA.finditer(text, *place):
        yield Piece("aside", "", Place(*aside.span("said")))
    yield Piece("inline" if match.lastgroup == "inline" else "display", body, place)
    if re.search(r"\\(?:square|blacksquare)\s*\Z", body):
        yield Piece("end-proof", "", place)


def _after_groups(text: str, start: int, end: int) -> int:
    """Where a macro definition ends: after its name and the bracketed groups that follow it."""
    depth = 0
    while part := (_INSIDE_GROUP if depth else _MACRO_PART).match(text, start, end):
        start = part.end()
        depth += {"{": 1, "}": -1}.get(part["brace"], 0)
    return start
