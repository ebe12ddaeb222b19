"""Parsing a typed formula into a syntax tree. Nothing in a formula is ever run as Python."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from engine.errors import DataError
from engine.messages import Message, join_sentences, message

MAX_FORMULA_LENGTH = 2000
MAX_NESTING = 40  # Excel allows 64 levels, and an exported formula adds some of its own
_MAX_DEPTH = 200  # of the tree, in which each further term of a sum adds a level
_CONTEXT_LENGTH = 30  # the characters that an error quotes on each side of its place
COMPARISONS = ("=", "<>", "<", "<=", ">", ">=")
_OPERATORS_BY_PRECEDENCE = (COMPARISONS, ("&",), ("+", "-"), ("*", "/"), ("^",))
_TEXT = r'"(?:[^"]|"")*"|“[^”]*”'
# As in Excel, an apostrophe escapes a bracket. A name may also hold a matched pair, as “mass [kg]” does.
_REFERENCE = r"\[(?:'[\[\]'#@]|\[[^\[\]]*\]|[^\[\]])*+\]"
_QUOTED = re.compile(f"{_TEXT}|{_REFERENCE}")
_UNTOKENISABLE = re.compile(r"""["“”'\[\]{}#!]""")
_NUMBER = re.compile(r"([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")
# What a Chinese keyboard, a word processor or a European Excel writes for the plain signs.
_PLAIN_SIGNS = str.maketrans(
    "（），；;＋－−＊×／÷＝＜＞％＆≤≥≠\t\r\n\u00a0\u3000", "(),,,+--**//=<>%&===     "
)
_TWO_LETTER_SIGNS = {"≤": "<=", "≥": ">=", "≠": "<>"}  # for the tokenizer each is masked as =


class FormulaError(DataError):
    """A mistake in a formula. `span` is the range of the characters at fault."""

    def __init__(self, formula: str, span: range, problem: Message, cure: Message) -> None:
        before = formula[: span.start]
        after = formula[span.start :]
        if len(before) > _CONTEXT_LENGTH:
            before = "…" + before[-_CONTEXT_LENGTH:]
        if len(after) > _CONTEXT_LENGTH:
            after = after[:_CONTEXT_LENGTH] + "…"
        place = message(
            "The formula has a mistake at character {position}, marked ▸ in “{excerpt}”.",
            position=span.start + 1,
            excerpt=f"{before}▸{after}",
        )
        super().__init__(join_sentences(place, problem), cure)
        self.span = span


class NodeKind(Enum):
    NUMBER = auto()
    TEXT = auto()
    BOOLEAN = auto()
    COLUMN = auto()
    OPERATOR = auto()  # with one operand or two
    FUNCTION = auto()


@dataclass(frozen=True)
class SyntaxNode:
    """A part of a formula. `text` is its literal value, or the name of its column, operator or function."""

    kind: NodeKind
    text: str
    span: range  # its characters in the formula
    children: tuple["SyntaxNode", ...] = ()
    depth: int = 0  # the number of levels below it

    def references(self) -> Iterator["SyntaxNode"]:
        """Yield the references to columns, from left to right."""
        if self.kind is NodeKind.COLUMN:
            yield self
        for child in self.children:
            yield from child.references()


def column_reference(name: str) -> str:
    """Return the text that stands for a column in a formula."""
    return "[" + re.sub(r"[\[\]]|^@|'(?=[\[\]'#@]|$)", r"'\g<0>", name) + "]"


def rename_references(formula: str, new_names: Mapping[str, str]) -> str:
    """Return the formula with its columns renamed, and everything else as it was typed."""
    for node in reversed(list(parse_formula(formula).references())):
        if node.text in new_names:
            reference = column_reference(new_names[node.text])
            formula = formula[: node.span.start] + reference + formula[node.span.stop :]
    return formula


@lru_cache(256)
def parse_formula(formula: str) -> SyntaxNode:
    """Return the syntax tree of a formula, which may start with =. Raise FormulaError if it has none."""
    if len(formula) > MAX_FORMULA_LENGTH:
        raise _too_long_error(formula, MAX_FORMULA_LENGTH)
    return _Parser(formula).parse()


class _Token(NamedTuple):
    text: str  # empty at the end of the formula
    span: range
    is_operand: bool = False


def _tokenise(formula: str) -> list[_Token]:
    from openpyxl.formula.tokenizer import Token, Tokenizer

    # The tokenizer reports no positions. So it gets a text of the same length on which it cannot fail.
    masked = _QUOTED.sub(lambda match: f" {'_' * (len(match[0]) - 1)}", formula).translate(_PLAIN_SIGNS)
    _check_marks(formula, masked)
    quoted_ends = {match.start() + 1: match.end() for match in _QUOTED.finditer(formula)}
    position = len(masked) - len(masked.lstrip().removeprefix("="))
    tokens = []
    for item in Tokenizer("=" + masked[position:]).items:
        if item.type == Token.WSPACE:
            continue
        start = masked.index(item.value, position)
        position = start + len(item.value)
        if start not in quoted_ends:
            text = _TWO_LETTER_SIGNS.get(formula[start:position]) or item.value
            tokens.append(_Token(text, range(start, position), item.type == Token.OPERAND))
            continue
        end = quoted_ends[start]
        tokens.append(_Token(formula[start - 1 : end], range(start - 1, end), is_operand=True))
        if end < position:  # more text follows without an operator, which the parser then reports
            tokens.append(_Token(masked[end:position], range(end, position)))
    return [*tokens, _Token("", range(len(formula), len(formula)))]


def _check_marks(formula: str, masked: str) -> None:
    """Raise FormulaError for a stray sign or an unmatched parenthesis outside texts and column names."""
    if stray := _UNTOKENISABLE.search(masked):
        problem = message("“{text}” is never closed, or does not belong here.", text=stray[0])
        cure = message('Write a column as [name], a text as "text", and “not equal” as <>.')
        raise FormulaError(formula, range(*stray.span()), problem, cure)
    opened = []
    for index, character in enumerate(masked):
        if character == "(":
            opened.append(index)
            if len(opened) > MAX_NESTING:
                raise _too_long_error(formula, index)
        elif character == ")" and opened:
            opened.pop()
        elif character == ")":
            opened = [index]
            break
    if opened:
        span = range(opened[-1], opened[-1] + 1)
        problem = message("This parenthesis has no partner.")
        raise FormulaError(formula, span, problem, message("Add the other one, or delete this one."))


def _too_long_error(formula: str, position: int) -> FormulaError:
    return FormulaError(
        formula,
        range(position, len(formula)),
        message("From here on it is too long or too deeply nested."),
        message("Work out a part of it in a column of its own."),
    )


class _Parser:
    """A recursive-descent parser with Excel's precedence, in which -2^2 is 4 and 2^3^2 is 64."""

    def __init__(self, formula: str) -> None:
        self._formula = formula
        self._tokens = _tokenise(formula)
        self._index = 0

    def parse(self) -> SyntaxNode:
        node = self._parse_operation()
        self._expect("")
        return node

    @property
    def _next(self) -> _Token:
        return self._tokens[self._index]

    def _take(self) -> _Token:
        self._index += 1
        return self._tokens[self._index - 1]

    def _expect(self, text: str) -> _Token:
        if self._next.text != text:
            raise FormulaError(
                self._formula,
                self._next.span,
                message("“{text}” cannot follow what comes before it.", text=self._next.text),
                message(
                    "Put an operator such as + or * between two values, and a point in a decimal number."
                ),
            )
        return self._take()

    def _make_node(self, kind: NodeKind, text: str, span: range, *children: SyntaxNode) -> SyntaxNode:
        depth = 1 + max((child.depth for child in children), default=0)
        if depth > _MAX_DEPTH:
            raise _too_long_error(self._formula, children[-1].span.start)
        return SyntaxNode(kind, text, span, children, depth)

    def _parse_operation(self, level: int = 0) -> SyntaxNode:
        if level == len(_OPERATORS_BY_PRECEDENCE):
            return self._parse_signed()
        node = self._parse_operation(level + 1)
        while self._next.text in _OPERATORS_BY_PRECEDENCE[level]:
            operator = self._take().text
            right = self._parse_operation(level + 1)
            span = range(node.span.start, right.span.stop)
            node = self._make_node(NodeKind.OPERATOR, operator, span, node, right)
            # Excel would compare TRUE or FALSE with the last value, which nobody means.
            if operator in COMPARISONS and self._next.text in COMPARISONS:
                raise FormulaError(
                    self._formula,
                    self._next.span,
                    message("Comparisons cannot be chained."),
                    message("Join them with AND, as in AND(1<[x], [x]<5)."),
                )
        return node

    def _parse_signed(self) -> SyntaxNode:
        start = self._next.span.start
        is_negative = False
        while self._next.text in ("+", "-"):
            is_negative ^= self._take().text == "-"
        node = self._parse_value()
        if is_negative:
            node = self._make_node(NodeKind.OPERATOR, "-", range(start, node.span.stop), node)
        while self._next.text == "%":
            node = self._make_node(NodeKind.OPERATOR, "%", range(start, self._take().span.stop), node)
        return node

    def _parse_value(self) -> SyntaxNode:
        token = self._take()
        if token.is_operand:
            return _operand_node(token)
        if token.text == "(":
            node = self._parse_operation()
            self._expect(")")
            return node
        if not token.text.endswith("("):
            problem = message("A value is missing here.")
            raise FormulaError(
                self._formula, token.span, problem, message("Type a number, or a column as [name].")
            )
        arguments = [] if self._next.text == ")" else [self._parse_operation()]
        while self._next.text == ",":
            self._take()
            arguments.append(self._parse_operation())
        span = range(token.span.start, self._expect(")").span.stop)
        return self._make_node(NodeKind.FUNCTION, token.text[:-1].upper(), span, *arguments)


def _operand_node(token: _Token) -> SyntaxNode:
    text = token.text
    if text[0] in '"“':
        return SyntaxNode(NodeKind.TEXT, text[1:-1].replace('""', '"'), token.span)
    if _NUMBER.fullmatch(text) and math.isfinite(float(text)):
        return SyntaxNode(NodeKind.NUMBER, text, token.span)
    if text.upper() in ("TRUE", "FALSE"):
        return SyntaxNode(NodeKind.BOOLEAN, text.upper(), token.span)
    if text.startswith("[@["):  # as an Excel table writes a name with spaces
        text = text[2:-1]
    if text.startswith("["):
        text = re.sub(r"'([\[\]'#@])", r"\1", text[1:-1].removeprefix("@"))
    return SyntaxNode(NodeKind.COLUMN, text, token.span)
