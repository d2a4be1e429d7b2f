"""Lists the small slips that could be made in a C file, which clang-format has laid out."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

Edit = tuple[int, int, str]  # From, to, and what to put there.

NOT_CODE = re.compile(r"""/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'"""
                      r"|^#(?:\\\n|[^\n])*", re.DOTALL | re.MULTILINE)
BODY = re.compile(r"^\{\n.*?^\}", re.DOTALL | re.MULTILINE)
OPERATORS = {"+": "-", "-": "+", "*": "+", "/": "*", "%": "/", "&&": "||", "||": "&&", "==": "!=",
             "!=": "==", "&": "|", "|": "&", "^": "|", "<<": ">>", ">>": "<<", "+=": "-=",
             "-=": "+=", "|=": "&=", "&=": "|=", "^=": "|="}
BOUNDS = {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}
INFIX = re.compile(r"(?<=\s)[-+*/%&|^<>=!]+(?=\s)")
CALL = re.compile(r"\b(?!(?:if|for|while|switch|sizeof)\b)\w+\(")
# Not a declaration, which has a second word or a star before anything else.
STATEMENT = re.compile(r"(?:(?<=[;{}):])|(?<=else))\s*\n *"
                       r"(?!(?:return|goto|else|do|if|for|while|switch|case|default)\b|\w+ +[\w*])"
                       r"([\w*(+-][^;]*;)(?= *\n)")


@dataclass(frozen=True)
class Slip:
    file: Path
    kind: str
    edit: Edit

    def apply(self, text: str) -> str:
        start, end, wrong = self.edit
        return text[:start] + wrong + text[end:]

    def show(self, text: str) -> tuple[int, str]:
        """The line's number, and the line with [right => wrong] in it."""
        start, end, wrong = self.edit
        before, after = text[:start].rpartition("\n")[2], text[end:].partition("\n")[0]
        shown = f"{before}[{text[start:end]} => {'' if self.kind == 'dropped' else wrong}]{after}"
        return text.count("\n", 0, start) + 1, " ".join(shown.split())


def _code_of(text: str) -> str:
    """The same length of text, with only the bodies of functions, and no literal's content."""
    def hide(match: re.Match[str]) -> str:
        return re.sub(r"[^\n]", "_" if match[0][0] in "\"'" else " ", match[0])
    text = NOT_CODE.sub(hide, text)
    code = [" "] * len(text)
    for body in BODY.finditer(text):
        code[body.start():body.end()] = body[0]
    return "".join(code)


def _operators(code: str, text: str) -> Iterator[Edit]:
    for match in INFIX.finditer(code):
        if match[0] in OPERATORS:
            yield *match.span(), OPERATORS[match[0]]
    for match in re.finditer(r"!(?!=)", code):
        yield *match.span(), ""


def _bounds(code: str, text: str) -> Iterator[Edit]:
    for match in INFIX.finditer(code):
        if match[0] in BOUNDS:
            yield *match.span(), BOUNDS[match[0]]
    for match in re.finditer(r"(?<![\w.])\d+(?![\w.])", code):
        number = int(match[0])
        yield *match.span(), str(number - 1 if number % 2 else number + 1)


def _arguments(code: str, start: int) -> Iterator[tuple[int, int]]:
    depth = 0
    for at in range(start, len(code)):
        if depth == 0 and code[at] in ",)":
            yield at - len(code[start:at].lstrip()), at
            start = at + 1
        depth += (code[at] in "([{") - (code[at] in ")]}")
        if depth < 0:
            return


def _swaps(code: str, text: str) -> Iterator[Edit]:
    for call in CALL.finditer(code):
        spans = list(_arguments(code, call.end()))
        for (a, b), (c, d) in zip(spans, spans[1:]):
            yield a, d, text[c:d] + text[b:c] + text[a:b]


def _drops(code: str, text: str) -> Iterator[Edit]:
    """The statement stays, unreached, so that no variable becomes unused."""
    for match in STATEMENT.finditer(code):
        start, end = match.span(1)
        yield start, end, f"do {{ if (0) {text[start:end]} }} while (0);"


KINDS: dict[str, Callable[[str, str], Iterator[Edit]]] = {
    "operator": _operators, "bound": _bounds, "swapped": _swaps, "dropped": _drops}


def slips_of(file: Path, text: str) -> list[Slip]:
    code = _code_of(text)
    return [Slip(file, kind, edit) for kind, find in KINDS.items() for edit in find(code, text)]
