"""A formula's tokens: macros expanded, layout dropped, and each symbol under one spelling."""

from __future__ import annotations

import re
import unicodedata
from typing import NamedTuple

from symverify.document import Place, Unread

MAX_TOKENS = 50_000  # in one formula, after macros are expanded


class Token(NamedTuple):
    text: str
    place: Place
    side: str = ""  # "left" or "right", where the author said which delimiter it is


class Macro(NamedTuple):
    arity: int
    default: list[Token] | None
    body: list[Token]


Macros = dict[str, Macro]

GREEK = frozenset(
    [
        "alpha",
        "beta",
        "gamma",
        "delta",
        "epsilon",
        "varepsilon",
        "zeta",
        "eta",
        "theta",
        "vartheta",
        "iota",
        "kappa",
        "lambda",
        "mu",
        "nu",
        "xi",
        "pi",
        "rho",
        "varrho",
        "sigma",
        "tau",
        "upsilon",
        "phi",
        "varphi",
        "chi",
        "psi",
        "omega",
        "ell",
        "Gamma",
        "Delta",
        "Theta",
        "Lambda",
        "Xi",
        "Pi",
        "Sigma",
        "Upsilon",
        "Phi",
        "Psi",
        "Omega",
    ]
)
_SYNONYMS = {
    r"\le": r"\leq \leqslant \leqq <= ≤ ⩽",
    r"\ge": r"\geq \geqslant \geqq >= ≥ ⩾",
    "<": r"\lt",
    ">": r"\gt",
    r"\ne": r"\neq ≠",
    ":=": r"\coloneqq \triangleq \defeq \doteq ≔",
    ":": r"\colon",
    r"\in": "∈",
    r"\preceq": r"\preccurlyeq ⪯",
    r"\succeq": r"\succcurlyeq ⪰",
    r"\approx": "≈",
    r"\subseteq": r"\subset ⊆ ⊂",
    r"\to": r"\mapsto \rightarrow \longrightarrow →",
    r"\implies": r"\Rightarrow \Longrightarrow ⇒",
    r"\dots": r"\ldots \cdots \dotsc \dotsb ... …",
    r"\cdot": "· ⋅",
    r"\times": "×",
    "-": "− –",
    "*": r"\ast \star ∗ ⋆",
    "'": r"\prime ′ ’",
    "|": r"\vert \lvert \rvert",
    r"\|": r"\Vert \lVert \rVert ‖ ∥",
    r"\{": r"\lbrace",
    r"\}": r"\rbrace",
    "[": r"\lbrack",
    "]": r"\rbrack",
    r"\langle": "⟨",
    r"\rangle": "⟩",
    r"\frac": r"\dfrac \tfrac \cfrac \nicefrac",
    r"\binom": r"\dbinom \tbinom",
    r"\log": r"\ln",
    r"\top": r"\intercal ⊤",
    r"\quad": r"\qquad",
    r"\text": r"\textrm \mbox \textit \textnormal \intertext",
    r"\mathrm": r"\operatorname \mathsf \mathit \mathop \textsf",
    r"\bar": r"\overline",
    r"\hat": r"\widehat",
    r"\tilde": r"\widetilde",
    r"\bm": r"\mathbf \boldsymbol",
    r"\mathbb": r"\mathbbm \mathds",
    r"\mathcal": r"\mathscr",
    r"\sum": "∑",
    r"\prod": "∏",
    r"\nabla": "∇",
    r"\partial": "∂",
    r"\infty": "∞",
    r"\forall": "∀",
    r"\ell": "ℓ",
    r"\\": r"\cr",
}
_SPELLING = {other: main for main, others in _SYNONYMS.items() for other in others.split()}
_COMPOSED = {"ℝ": r"\mathbb R", "ℤ": r"\mathbb Z", "ℕ": r"\mathbb N", "²": "^{2}", "³": "^{3}"}
_LAYOUT = frozenset(
    [
        r"\,",
        r"\;",
        r"\:",
        r"\!",
        r"~",
        r"$",
        r"\displaystyle",
        r"\textstyle",
        r"\limits",
        r"\nolimits",
        r"\nonumber",
        r"\notag",
        r"\qedhere",
        r"\qed",
        r"\hfill",
        r"\square",
        r"\blacksquare",
        r"\allowbreak",
        r"\enspace",
        r"\thinspace",
        r"\boxed",
        r"\ensuremath",
        r"\rm",
    ]
)
_DROPPED_WITH_ARGUMENT = frozenset(
    [
        r"\label",
        r"\tag",
        r"\hspace",
        r"\vspace",
        r"\phantom",
        r"\hphantom",
        r"\vphantom",
        r"\color",
        r"\textcolor",
        r"\eqref",
        r"\ref",
    ]
)
_SIZE = re.compile(r"\\(?:left|right|middle|[bB]igg?[lrm]?)")
_ROWS = re.compile(
    r"(equation|align|alignat|flalign|gather|multline|eqnarray|displaymath|split|aligned|gathered"
    r"|array|IEEEeqnarray|dmath|math)"
    r"(?:at)?\*?"
)
_TOKEN = re.compile(
    r"%[^\n]*|\s+(?!!=|\s)|\\\s|(?P<token>\s+!=|~~+|\\[a-zA-Z]+|\\.|#\d"
    r"|[1-9][0-9]{0,2}(?:(?:\\,|\{,\})[0-9]{3})+(?![0-9])(?:\.[0-9]+)?|[0-9]*\.[0-9]+|[0-9]+"
    r"|<=|>=|:=|\.\.\.|.)(?:(?<=\\\\)\[[\d. -]+(?:pt|em|ex|mm|cm)\])?",
    re.DOTALL,
)


def lex(text: str, offset: int) -> list[Token]:
    tokens = []
    for match in _TOKEN.finditer(text):
        if (word := match["token"]) is None or unicodedata.category(word[0]) == "Cf":
            continue
        place = Place(offset + match.start(), offset + match.end())
        word = r"\ne" if word.strip() == "!=" else r"\quad" if word.startswith("~~") else word
        if word in _COMPOSED:
            tokens += [Token(part.text, place) for part in lex(_COMPOSED[word], 0)]
        else:
            tokens.append(
                Token(re.sub(r"\\,|\{,\}", "", word) if word[0].isdigit() else word, place)
            )
    return tokens


def group_end(tokens: list[Token], start: int) -> int:
    """The index just past the argument that begins at `start`: one token, or a group in braces."""
    if start >= len(tokens):
        raise Unread("an argument is missing", tokens[-1].place)
    depth = 0
    for index in range(start, len(tokens)):
        depth += {"{": 1, "}": -1}.get(tokens[index].text, 0)
        if depth <= 0:
            return index + 1
    raise Unread("this brace is never closed", tokens[start].place)


def _take(stack: list[Token], after: Token) -> list[Token]:
    """Pop one argument from a reversed list of tokens, without its braces."""
    taken, depth = list[Token](), 0
    while stack:
        taken.append(stack.pop())
        depth += {"{": 1, "}": -1}.get(taken[-1].text, 0)
        if depth <= 0:
            text, place, _ = taken[0]
            if len(text) > 1 and text[0].isdigit():
                stack.append(Token(text[1:], place))
                return [Token(text[0], place)]
            return taken[1:-1] if len(taken) > 1 else taken
    raise Unread(f"the argument of {after.text} is missing or never closed", after.place)


def _optional(stack: list[Token]) -> list[Token] | None:
    if not stack or stack[-1].text != "[":
        return None
    taken = []
    while stack and (token := stack.pop()).text != "]":
        taken.append(token)
    return taken[1:]


def _star(stack: list[Token]) -> None:
    if stack and stack[-1].text == "*":
        stack.pop()


def _define(command: Token, stack: list[Token], macros: Macros) -> None:
    _star(stack)
    name = "".join(token.text for token in _take(stack, command))
    if command.text == r"\let":
        target = next(
            filter(lambda token: token.text != "=", (stack.pop() for _ in stack[-2:])), command
        )
        macros[name] = macros.get(target.text, Macro(0, None, [target]))
        return
    count, default = _optional(stack), _optional(stack)
    arity = int(count[0].text) if count and count[0].text.isdigit() else 0
    while stack and stack[-1].text.startswith("#"):
        arity += bool(stack.pop())
    body = _take(stack, command)
    if command.text == r"\DeclareMathOperator":
        body = [*lex(r"\mathrm{", 0), *body, *lex("}", 0)]
    elif command.text == r"\DeclarePairedDelimiter":
        left, middle = lex(r"\left", 0), lex(r"#1\right", 0)
        arity, body = -1, [*left, *body, *middle, *_take(stack, command)]
    macros[name] = Macro(arity, default, body)


def standard_macros() -> Macros:
    """Those that so many authors define that a page may use them without."""
    macros: Macros = {}
    tokenise(r"\def\R{\mathbb{R}} \def\argmin{\arg\min} \def\argmax{\arg\max}", 0, macros)
    return macros


def _expand(call: Token, macro: Macro, stack: list[Token]) -> list[Token]:
    arguments = []
    if macro.arity < 0:  # a paired delimiter, which may carry a star or a size
        _star(stack)
        _optional(stack)
    if macro.default is not None:
        given = _optional(stack)
        arguments.append(macro.default if given is None else given)
    while len(arguments) < abs(macro.arity):
        arguments.append(_take(stack, call))
    result = []
    for token in macro.body:
        if (
            token.text[0] == "#"
            and token.text[1:].isdigit()
            and 0 < int(token.text[1]) <= len(arguments)
        ):
            result += arguments[int(token.text[1]) - 1]
        else:
            result.append(Token(token.text, call.place))
    return result


def _spelling(text: str) -> str:
    if len(text) == 1 and not text.isascii() and text not in _SPELLING:
        name = unicodedata.name(unicodedata.normalize("NFKC", text)[0], "")
        if name.startswith("GREEK"):
            letter = name.split()[-1].lower().replace("lamda", "lambda")
            return "\\" + (letter.capitalize() if "CAPITAL" in name else letter)
    return _SPELLING.get(text, text)


def tokenise(text: str, offset: int, macros: Macros) -> list[Token]:
    """Any macro definitions in the text are added to `macros`."""
    stack, result, side, work = lex(text, offset)[::-1], list[Token](), "", 0
    while stack:
        token, work = stack.pop(), work + 1
        if work + len(stack) > MAX_TOKENS:
            raise Unread(
                f"the formula has, or expands to, over {MAX_TOKENS:,} symbols", token.place
            )
        word = token.text
        if re.fullmatch(r"\\(?:(?:re)?newcommand|providecommand|def|let|Declare\w+)", word):
            _define(token, stack, macros)
        elif word in macros:
            stack += reversed(_expand(token, macros[word], stack))
        elif word in _DROPPED_WITH_ARGUMENT:
            _star(stack)
            _take(stack, token)
            result += [Token(r"\quad", token.place)] * (word == r"\hspace")
        elif word in (r"\begin", r"\end"):
            name = "".join(part.text for part in _take(stack, token))
            if not _ROWS.fullmatch(name):
                raise Unread(f"the environment '{name}' is not supported", token.place)
            if word == r"\begin" and name.rstrip("*") in (
                "alignat",
                "alignedat",
                "array",
                "IEEEeqnarray",
            ):
                _take(stack, token)
            result += [Token(r"\multline", token.place)] * (name.startswith("mult"))
        elif word in (r"\overset", r"\stackrel", r"\underset"):
            label = _take(stack, token)
            inner = _take(stack, token)
            if any(mark.text == "?" for mark in label):
                raise Unread("a relation with a question mark is not a claim", token.place)
            letters = "".join(mark.text for mark in label if mark.text.isalpha())
            if letters in ("d", "D", "law", "dist", "L") and not any(t.text == "(" for t in label):
                raise Unread("equality in distribution is not supported", token.place)
            if word == r"\underset" and any(
                "min" in t.text or "max" in t.text or t.text in (r"\inf", r"\sup") for t in inner
            ) | (len(inner) > 1):
                inner += [Token(t, token.place) for t in "_{"] + label + [Token("}", token.place)]
            stack += reversed(inner)
        elif _SIZE.fullmatch(word):
            side = {"l": "left", "r": "right"}.get(word[1] if word[1] in "lr" else word[-1], "")
            if stack and stack[-1].text in (".", "<", ">"):
                bracket = stack.pop()
                angle = {"<": r"\langle", ">": r"\rangle"}.get(bracket.text)
                stack += [Token(angle, bracket.place)] if angle else []
            continue
        elif word == r"\not" and stack and stack[-1].text in ("=", r"\in"):
            result.append(Token(r"\ne" if stack.pop().text == "=" else r"\notin", token.place))
        elif word == "}" and result and result[-1].text == "{":
            result.pop()
        elif word not in _LAYOUT:
            if word == r"\operatorname":
                _star(stack)
            result.append(Token(_spelling(word), token.place, side))
        side = ""
    return result
