"""A whole document: its sentences in order, within sections, theorems and proofs."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field

from symverify.document import Claim, Document, Source, Unread
from symverify.read import claims, hypotheses, markup, sentences
from symverify.read.claims import CONCLUDING, Setting
from symverify.read.hypotheses import OPENERS
from symverify.read.markup import Piece
from symverify.read.phrases import match, take_quantifiers
from symverify.read.scope import Scope
from symverify.read.sentences import Item
from symverify.read.tokens import Macros, Token, tokenise

_OPENING = (
    rf"(?:(?:now|next|first|also|further|finally|then|here|throughout|we|,) )*(?=(?:{OPENERS}) )"
)


def read(source: Source) -> Document:
    reader = _Reader(source)
    reader.feed(markup.scan(source.text, reader.is_latex))
    reader.leave_theorem()
    return reader.document


@dataclass
class _Theorem:
    scope: Scope
    claims: list[Claim] = field(default_factory=list)


class _Reader:
    def __init__(self, source: Source) -> None:
        self.document = Document(source)
        self.is_latex = source.path.lower().endswith((".tex", ".ltx"))
        self.sections: list[tuple[int, Scope]] = [(0, Scope())]
        self.scope = self.sections[0][1]
        self.setting = Setting()
        self.theorem: _Theorem | None = None  # the last one, until its proof has been read
        self.macros: Macros = {}
        self.items: list[Item] = []
        self.carried: list[Token] = []
        self.after_break = False
        self.listed: set[object] = set()

    def feed(self, pieces: Iterable[Piece]) -> None:
        text = self.document.source.text
        for piece in pieces:
            if piece.kind == "word":
                self._word(piece)
            elif piece.kind in ("inline", "display"):
                self._formula(piece)
            elif piece.kind == "break":
                self.after_break = True
            elif piece.kind == "aside":
                outer, self.items = self.items, []
                self.feed(markup.scan(text, self.is_latex, *piece.place))
                self.items = outer
            elif piece.kind == "macro":
                with suppress(Unread):  # an odd definition matters only if a formula uses it
                    tokenise(piece.text, piece.place.start, self.macros)
            elif piece.kind == "unclosed":
                problem = Unread(f"this '{piece.text}' is never closed", piece.place)
                self.document.claims.append(Claim(piece.place, piece.place.start, problem=problem))
                self.scope.doubt(problem.cause, piece.place, None)
            elif piece.kind == "include":
                problem = Unread("other files are not read; check each on its own", piece.place)
                self.document.warnings.append(problem)
                self.scope.doubt(problem.cause, piece.place, None)
            else:
                self._end_sentence()
                self._structure(piece)
        self._end_sentence()

    def _word(self, piece: Piece) -> None:
        # A display may end a sentence without a full stop, and blank lines may surround one.
        after_display = bool(self.items) and self.items[-1].is_display
        if piece.text[0].isupper() if after_display and not self._is_ended() else self.after_break:
            self._end_sentence()
        if self._is_ended() or (
            self.items
            and match(rf"(?:{OPENERS}|then|hence) ", [Item(piece.text.lower(), piece.place)])
            and piece.text[0].isupper()
        ):
            self._end_sentence()
        self.items.append(Item(piece.text.lower(), piece.place))
        self.after_break = False

    def _formula(self, piece: Piece) -> None:
        found = sentences.formula_items(piece, self.document.source.text, self.macros, self.carried)
        follows_display = (
            piece.kind == "display"
            and bool(self.items)
            and self.items[-1].is_display
            and self.items[-1].is_math
        )
        if self._is_ended() or (self.after_break and (piece.kind == "inline" or follows_display)):
            self._end_sentence()
        elif follows_display:
            self.items.append(Item(";", piece.place))
        self.items += found
        self.after_break = False
        if piece.kind == "display":
            self.carried = next((sentences.last_side(i) for i in reversed(found) if i.signs), [])

    def _is_ended(self) -> bool:
        return bool(self.items) and self.items[-1].word in (".", "?", "!")

    def _end_sentence(self) -> None:
        items, self.items = claims.spelled_out(self.items), []
        while items:
            rest, _ = take_quantifiers(items, self.scope)
            lead = match(_OPENING, rest)
            if match(f"(?:{OPENERS}) ", rest, lead):
                items = [item for item in items if not any(item is other for other in rest[:lead])]
                end = next(
                    (k for k in range(1, len(items)) if match(CONCLUDING, items, k)), len(items)
                )
                if any(item.is_math for item in items[:end]) or rest[lead].word in (
                    "assume",
                    "suppose",
                ):
                    self.document.warnings += hypotheses.read_hypotheses(items[:end], self.scope)
            else:
                opening = (
                    r"(?:[,;:] |and |so )(?:(?:and|we|now) )*(?=(?:let|define|assume|suppose) )"
                )
                end = next(
                    (k + w for k in range(len(items)) if (w := match(opening, items, k))),
                    len(items),
                )
                self._claims(items[:end])
            items = items[end:]
            self._list(self.scope.hypotheses)

    def _claims(self, items: list[Item]) -> None:
        if any(item.is_math for item in items):
            outcome = claims.read_claims(items, self.scope, self.setting)
            self.document.claims += outcome.claims
            self.document.warnings += outcome.warnings
            for claim in outcome.claims:
                self._list(claim.hypotheses)
            if self.theorem is not None and self.setting.in_statement:
                self.theorem.claims += outcome.claims

    def _list(self, found: tuple[object, ...]) -> None:
        new = []
        for hypothesis in reversed(found):
            if hypothesis in self.listed:
                break
            new.append(hypothesis)
        self.listed.update(new)
        self.document.hypotheses += reversed(new)  # type: ignore[arg-type]

    def _structure(self, piece: Piece) -> None:
        if piece.kind == "proof":
            if self.setting.in_proof:
                self.leave_theorem()
            self.scope = (self.theorem.scope if self.theorem else self.sections[-1][1]).child()
            self.setting = Setting(in_proof=True)
            return
        if piece.kind == "end-theorem":
            self.scope, self.setting = self.sections[-1][1], Setting()
            return
        if piece.kind != "end-proof" or self.setting.in_proof:
            self.leave_theorem()
        if piece.kind == "heading":
            while self.sections[-1][0] >= piece.level:
                self.sections.pop()
            self.scope = self.sections[-1][1].child()
            self.sections.append((piece.level, self.scope))
        elif piece.kind == "theorem":
            self.scope, self.setting = self.scope.child(), Setting(in_statement=True)
            self.theorem = _Theorem(self.scope)

    def leave_theorem(self) -> None:
        """A theorem's statement is checked after its proof."""
        if self.theorem is not None and self.setting.in_proof:
            stated = set(self.theorem.claims)
            others = [claim for claim in self.document.claims if claim not in stated]
            self.document.claims = others + self.theorem.claims
        self.scope, self.setting, self.theorem = self.sections[-1][1], Setting(), None
