"""A formula's layout: its rows are joined or parted, reasons dropped and words let out."""

from __future__ import annotations

import re

from symverify.document import Place
from symverify.read.markup import Piece
from symverify.read.syntax import RELATIONS
from symverify.read.tokens import Token, group_end

Segment = list[Token] | Piece
_OPENING = {"(", "[", "{", r"\{", r"\langle"}
_CLOSING = {")", "]", "}", r"\}", r"\rangle"}
_OPERATORS = {"+", "-", r"\cdot", r"\times", "/"}
_GAPS = {"&", r"\quad"}
_CONNECTING = re.compile(
    r"(for|and|or|where|with|if|when|whenever|such|s\.t|provided|hence|so|thus|then|is|as|all)\b"
)


def segments(tokens: list[Token], source: str) -> list[Segment]:
    """Lists of tokens that are each one statement or expression, with the words between them."""
    is_one = any(token.text == r"\multline" for token in tokens)
    result: list[Segment] = []
    for row in _rows([token for token in tokens if token.text != r"\multline"]):
        parts = _split(row, source)
        if not parts:
            continue
        open_at = next((k for k in reversed(range(len(result))) if _matters(result[k])), None)
        before, first = result[open_at] if open_at is not None else None, parts[0]
        if isinstance(before, list) and isinstance(first, list):
            if is_one or _continues(before, first, row):
                repeated = before[-1].text == first[0].text and first[0].text in RELATIONS
                result[open_at:] = [before[: -1 if repeated else None] + first]
                parts = parts[1:]
            elif open_at == len(result) - 1:
                result.append(_word(";", first[0]))
        result += parts
    return result


def _matters(segment: Segment) -> bool:
    return isinstance(segment, list) or segment.text not in ",.;"


def _word(text: str, token: Token) -> Piece:
    return Piece("word", text, token.place)


def _rows(tokens: list[Token]) -> list[list[Token]]:
    rows: list[list[Token]] = [[]]
    for token in tokens:
        if token.text == r"\\":
            rows.append([])
        else:
            rows[-1].append(token)
    return rows


def _continues(before: list[Token], row: list[Token], laid_out: list[Token]) -> bool:
    if row[0].text in RELATIONS or before[-1].text in _OPERATORS or before[-1].text in RELATIONS:
        return True
    if not _has_relation(before) or not _has_relation(row):
        return True
    # "-x &<= y" starts afresh, while "& - x <= y" goes on with the row above.
    return row[0].text in _OPERATORS and (row[0].text != "-" or laid_out[0].text in _GAPS)


def outermost(tokens: list[Token]) -> list[int]:
    """The positions of the tokens that stand outside all brackets."""
    depth, found = 0, []
    for position, token in enumerate(tokens):
        depth += (token.text in _OPENING) - (token.text in _CLOSING)
        found += [position] * (depth <= 0)
    return found


def _split(row: list[Token], source: str) -> list[Segment]:
    parts: list[Segment] = []
    current: list[Token] = []
    depth = index = 0

    def close(*words: Piece) -> None:
        marks = []
        while current and current[-1].text in ",.;":
            marks.insert(0, _word(current[-1].text, current.pop()))
        parts.extend([list(current)] * bool(current) + marks + list(words))  # type: ignore[operator]
        current.clear()

    while index < len(row):
        token, index = row[index], index + 1
        depth += (token.text in _OPENING) - (token.text in _CLOSING)
        is_name = bool(current) and current[-1].text in ("_", "^")
        if token.text in _GAPS:
            rest = [other for other in row[index:] if other.text not in _GAPS]
            is_wide = token.text != "&" or (index < len(row) and row[index].text == "&")
            if (
                depth == 0
                and rest
                and _has_relation(current)
                and is_wide | (current[-1].text == ",")
            ):
                if rest[0].text == "(" and rest[-1].text in ").," and _is_remark(rest):
                    break
                if _has_relation(rest) and rest[0].text not in {*RELATIONS, *_OPERATORS, r"\text"}:
                    close(*[_word(",", token)] * (current[-1].text != ","))
        elif depth == 0 and token.text == r"\text" and not is_name:
            end = group_end(row, index)
            place = Place(row[index].place.start, row[end - 1].place.end)
            text = source[place.start : place.end].strip("{} ~").lower()
            is_complete = _has_relation(current) and current[-1].text not in {
                *RELATIONS,
                *_OPERATORS,
            }
            if _CONNECTING.match(text) and not text.startswith("as "):
                close(*_words(source, place))
                index = end
            elif is_complete and (row[index - 2].text in _GAPS or not text.isalpha()):
                break  # a reason, which runs to the end of the row
            else:
                current.append(token)
        elif depth == 0 and token.text == r"\forall":
            close(_word("for", token), _word("all", token))
        elif depth == 0 and token.text == r"\implies":
            close(_word("=>" if current or parts else "hence", token))
        elif depth == 0 and token.text == ":" and parts and not _has_sign(row[index:], r"\to"):
            close(_word(",", token))
        else:
            current.append(token)
    close()
    return parts


def _words(source: str, place: Place) -> list[Piece]:
    found = re.compile(r"[^\W_]+|[,;$]").finditer(source, *place)
    return [Piece("word", match[0], Place(*match.span())) for match in found]


def _has_relation(tokens: list[Token]) -> bool:
    return any(tokens[k].text in RELATIONS for k in outermost(tokens))


def _has_sign(tokens: list[Token], sign: str) -> bool:
    return any(token.text == sign for token in tokens)


def _is_remark(tokens: list[Token]) -> bool:
    """Whether bracketed matter after a gap is a reason or an equation number."""
    return len(tokens) > 2 and (tokens[1].text in (r"\text", "*") or len(tokens) == 3)
