"""What promptfoo would make of a template.

Nunjucks looks like Jinja but computes as JavaScript does, so one template can give two prompts. This reads the common
part of the language and refuses the rest. Its result is what an imported template is held to.
"""

import ast
import math
import operator
import re
from collections.abc import Callable, Iterator
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

from snapgold.importers.draft import Unsupported
from snapgold.importers.promptfoo import javascript as js

Scope = dict[str, Any]

_STRING = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""
_PIECE = re.compile(
    r"{%\s*raw\s*%}(?P<raw>.*?){%\s*endraw\s*%}|(?:\s*{\#-|{\#).*?(?:-\#}\s*|\#})"
    rf"|(?:\s*{{{{-|{{{{)(?P<print>(?:{_STRING}|.)*?)(?:-}}}}\s*|}}}})"
    rf"|(?:\s*{{%-|{{%)\s*(?P<tag>\w+)(?P<rest>(?:{_STRING}|.)*?)(?:-%}}\s*|%}})",
    re.DOTALL,
)
_WORD = re.compile(rf"(?P<string>{_STRING})|(?P<filter>\|\s*)?(?P<name>\b[^\W\d]\w*)|~|\s", re.DOTALL)
_KEYWORDS = ("and", "or", "not", "in", "is", "if", "else")
_CONSTANTS = {"true": True, "false": False, "none": None, "null": None}
_ARITHMETIC: dict[type, Callable[[float, float], float]] = {
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: math.fmod,
}
_ORDERS = {ast.Lt: operator.lt, ast.LtE: operator.le, ast.Gt: operator.gt, ast.GtE: operator.ge}
_MOST_PIECES = 200_000


class _Tag(NamedTuple):
    """`name` is `text`, `print` or a statement. A block lists its branches, each with the tags inside it."""

    name: str
    text: str
    branches: tuple[tuple["_Tag", list["_Tag"]], ...] = ()


def render(source: str, variables: Scope) -> str:
    try:
        pieces = list(islice(_run(_parse(source), dict(variables), in_loop=False), _MOST_PIECES))
    except (SyntaxError, TypeError, ValueError, ArithmeticError, RecursionError):
        raise _unknown("an expression in it") from None
    if len(pieces) == _MOST_PIECES:
        raise Unsupported("its loops do too much work")
    return "".join(pieces)


def _unknown(what: str) -> Unsupported:
    return Unsupported(f"{what} may work differently in promptfoo's Nunjucks")


@cache
def _parse(source: str) -> list[_Tag]:
    return _until(_tags(source), ())[0]


def _tags(source: str) -> Iterator[_Tag]:
    position = 0
    for piece in _PIECE.finditer(source):
        yield _Tag("text", source[position : piece.start()] + (piece["raw"] or ""))
        if piece["print"] or piece["tag"]:
            yield _Tag(piece["tag"] or "print", (piece["print"] or piece["rest"]).strip())
        position = piece.end()
    yield _Tag("text", source[position:])


def _until(tags: Iterator[_Tag], ends: tuple[str, ...]) -> tuple[list[_Tag], _Tag | None]:
    body: list[_Tag] = []
    for tag in tags:
        if tag.name in ends:
            return body, tag
        body.append(_block(tag, tags) if tag.name in ("if", "for") else tag)
    return body, None


def _block(start: _Tag, tags: Iterator[_Tag]) -> _Tag:
    branches, end = [], f"end{start.name}"
    heading: _Tag | None = start
    while heading and heading.name != end:
        body, following = _until(tags, ("elif", "else", end))
        branches.append((heading, body))
        heading = following
    return start._replace(branches=tuple(branches))


def _run(tags: list[_Tag], scope: Scope, in_loop: bool) -> Iterator[str]:
    for tag in tags:
        if tag.name == "text":
            yield tag.text
        elif tag.name == "print":
            value = _evaluate(tag.text, scope)
            yield "" if js.is_nothing(value) else js.to_string(value)
        elif tag.name == "if":
            taken = (body for test, body in tag.branches if not test.text or js.is_true(_evaluate(test.text, scope)))
            yield from _run(next(taken, []), scope, in_loop)
        elif tag.name == "for":
            yield from _loop(tag, scope)
        # In Nunjucks, what is set inside a loop can outlive it.
        elif tag.name == "set" and not in_loop and (match := re.fullmatch(r"(\w+)\s*=(.+)", tag.text, re.DOTALL)):
            scope[match[1]] = _evaluate(match[2], scope)
        else:
            raise _unknown(f"`{{% {tag.name} %}}`")


def _loop(tag: _Tag, scope: Scope) -> Iterator[str]:
    if not (match := re.fullmatch(r"(\w+)\s+in\s(.+)", tag.text, re.DOTALL)):
        raise _unknown("a loop with two names")
    items = _evaluate(match[2], scope)
    items = items if isinstance(items, list | str) else []
    for at, item in enumerate(items):
        left = len(items) - at
        loop = {"index": at + 1, "index0": at, "revindex": left, "revindex0": left - 1, "length": len(items)}
        loop |= {"first": at == 0, "last": left == 1}
        yield from _run(tag.branches[0][1], {**scope, match[1]: item, "loop": loop}, in_loop=True)
    if not items and len(tag.branches) > 1:
        yield from _run(tag.branches[1][1], scope, in_loop=True)


def _evaluate(expression: str, scope: Scope) -> Any:
    return _value(_tree(expression), scope)


@cache
def _tree(expression: str) -> ast.expr:
    """Python parses the expression, and never runs it. A name gets a `_` before it, and `| f` becomes `.filter_f`."""

    def respelled(word: re.Match[str]) -> str:
        if word["string"]:
            escapes = {"n": "\n", "t": "\t", "r": "\r"}
            return repr(re.sub(r"\\(.)", lambda escape: escapes.get(escape[1], escape[1]), word[0][1:-1]))
        if word["filter"]:
            return f" .filter_{word['name']}"
        if word["name"]:
            return word[0] if word[0] in _KEYWORDS else f"_{word[0]}"
        return "+ '' +" if word[0] == "~" else " "

    python = _WORD.sub(respelled, expression).strip()
    names = [word["name"] for word in _WORD.finditer(expression)]
    return ast.parse(f"{python} else ''" if "if" in names and "else" not in names else python, mode="eval").body


def _value(node: ast.expr, scope: Scope) -> Any:
    match node:
        case ast.Constant(value):
            return value
        case ast.Name(name):
            return _CONSTANTS.get(name[1:], scope.get(name[1:], js.UNDEFINED))
        case ast.List(items):
            return [_value(item, scope) for item in items]
        case ast.Attribute(inner, name) if name.startswith("_"):
            return js.member(_value(inner, scope), name[1:])
        case ast.Attribute(inner, name):
            return _filtered(name, [_value(inner, scope)])
        case ast.Call(ast.Attribute(inner, name), arguments, []) if not name.startswith("_"):
            return _filtered(name, [_value(each, scope) for each in (inner, *arguments)])
        case ast.Call(ast.Name("_range"), arguments, []):
            return list(range(*(_value(each, scope) for each in arguments))[:_MOST_PIECES])
        case ast.Subscript(inner, key):
            return js.member(_value(inner, scope), _value(key, scope))
        case ast.IfExp(test, body, other):
            return _value(body if js.is_true(_value(test, scope)) else other, scope)
        case ast.BoolOp(joint, [*firsts, last]):
            values = (_value(each, scope) for each in firsts)
            deciding = [value for value in values if js.is_true(value) == isinstance(joint, ast.Or)]
            return deciding[0] if deciding else _value(last, scope)
        case ast.UnaryOp(ast.Not(), operand) if not _is_bare_comparison(operand, node):
            return not js.is_true(_value(operand, scope))
        case ast.UnaryOp(ast.USub(), operand):
            return -js.to_number(_value(operand, scope))
        case ast.BinOp(left, ast.Add(), right):
            return js.plus(_value(left, scope), _value(right, scope))
        case ast.BinOp(left, sign, right) if type(sign) in _ARITHMETIC:
            return _ARITHMETIC[type(sign)](js.to_number(_value(left, scope)), js.to_number(_value(right, scope)))
        case ast.Compare(left, [ast.Is() | ast.IsNot() as verb], [ast.Name(test)]) if test[1:] in js.TESTS:
            return js.TESTS[test[1:]](_value(left, scope)) == isinstance(verb, ast.Is)
        case ast.Compare(left, [relation], [right]) if not isinstance(relation, ast.Is | ast.IsNot):
            return _compared(relation, _value(left, scope), _value(right, scope))
    raise _unknown("an expression in it")


def _is_bare_comparison(operand: ast.expr, negation: ast.expr) -> bool:
    """Without brackets, Nunjucks reads `not a == b` as `(not a) == b`."""
    match operand:
        case ast.Compare(_, [ast.In() | ast.NotIn() | ast.Is() | ast.IsNot()]):
            return False
    return isinstance(operand, ast.Compare | ast.BinOp) and operand.end_col_offset == negation.end_col_offset


def _filtered(attribute: str, arguments: list[Any]) -> Any:
    name = attribute.removeprefix("filter_")
    if name not in js.FILTERS:
        raise _unknown(f"the filter `{name}`")
    return js.FILTERS[name](*arguments)


def _compared(relation: ast.cmpop, left: Any, right: Any) -> bool:
    if isinstance(relation, ast.Eq | ast.NotEq):
        return js.equal(left, right) == isinstance(relation, ast.Eq)
    if isinstance(relation, ast.In | ast.NotIn):
        return js.contains(right, left) == isinstance(relation, ast.In)
    return js.ordered(_ORDERS[type(relation)], left, right)
