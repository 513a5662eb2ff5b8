"""Making a game of a `%%game` cell."""

import ast
import contextlib
import re
import types
from collections.abc import Iterator
from typing import Any

from IPython.core.error import UsageError

from winlose._compile.source import carry_source
from winlose._game import Game

from .names import Namespace, evaluate, provided
from .words import as_typed_python

_EXAMPLE = "%%game take(n) or %%game piles(a, b) misere=True"


def define(shell: Any, line: str, cell: str) -> Game:
    """Puts the game among the notebook's variables."""
    header, rest = _header(as_typed_python(line))
    options = _options(rest, shell.user_ns)
    # The header takes the place of the magic's line, so that lines keep their numbers.
    text = f"def {header}:\n{_indented(cell)}"
    running = shell.displayhook.exec_result
    filename = shell.compile.cache(text, running and running.execution_count or 0)
    rule = _function(text, filename, shell.user_ns)
    game = shell.user_ns[rule.__name__] = Game(carry_source(rule, text), **options)
    return game


def _header(line: str) -> tuple[str, str]:
    """`NAME(COORDINATES)`, and what follows it."""
    line = line.strip().removeprefix("def ").lstrip()
    fault = ""
    for bracket in re.finditer(r"\)", line):
        header = line[: bracket.end()]
        try:
            compile(f"def {header}: pass", "", "exec")
        except SyntaxError as error:
            fault = f" ({error.msg})"
        else:
            return header, line[bracket.end() :].strip(" :,")
    raise UsageError(f"%%game takes a name and its coordinates{fault}, as in {_EXAMPLE}")


def _options(text: str, notebook: Namespace) -> dict[str, Any]:
    for attempt in text, re.sub(r"(?<=[^\s,(])\s+(?=\w+\s*=[^=])", ", ", text):
        with contextlib.suppress(SyntaxError):
            call = ast.parse(f"options({attempt}\n)", mode="eval").body
            if isinstance(call, ast.Call) and not call.args:
                return _evaluated(call.keywords, notebook)
    raise UsageError(f"cannot read the options {text!r}; write them as in {_EXAMPLE}")


def _evaluated(keywords: list[ast.keyword], notebook: Namespace) -> dict[str, Any]:
    options: dict[str, Any] = {}
    for keyword in keywords:
        text = ast.unparse(keyword.value)
        value = evaluate(text, notebook)
        if isinstance(keyword.value, ast.Lambda):
            carry_source(value, text)
        for name, option in ({keyword.arg: value} if keyword.arg else dict(value)).items():
            if name in options:
                raise UsageError(f"{name}= is given twice")
            options[name] = option
    return options


def _indented(cell: str) -> str:
    lines = cell.split("\n")
    code = [line for line in lines if line.strip() and not line.lstrip().startswith("#")]
    if not code:
        raise UsageError("the cell is the body of the rule, so it must yield the next positions")
    if code[0][0].isspace():
        return cell
    in_string: set[int] = set()
    with contextlib.suppress(SyntaxError):
        for node in ast.walk(ast.parse(cell)):
            if isinstance(node, ast.Constant | ast.JoinedStr):
                in_string.update(range(node.lineno, node.end_lineno or 0))
    return "\n".join(s if i in in_string or not s else f"    {s}" for i, s in enumerate(lines))


def _own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    for child in ast.iter_child_nodes(node):
        yield child
        if not isinstance(child, ast.FunctionDef | ast.Lambda | ast.ClassDef):
            yield from _own_nodes(child)


def _function(text: str, filename: str, notebook: Namespace) -> types.FunctionType:
    """Its globals are the notebook's. What needs no import is in its closure, out of their way."""
    node, *outside = ast.parse(text, filename).body
    assert isinstance(node, ast.FunctionDef)
    if outside:
        place = filename, outside[0].lineno, 1, text.split("\n")[outside[0].lineno - 1]
        raise IndentationError("this line is indented less than the rule's first", place)
    names = provided(notebook)
    # Under another name for now, so that its own still means the game inside it.
    name, node.name = node.name, "__rule"
    module: Any = ast.parse(f"def cell({', '.join(names)}): return __rule")
    module.body[0].body.insert(0, node)
    code = compile(module, filename, "exec", dont_inherit=True)
    if not any(isinstance(n, ast.Yield | ast.YieldFrom | ast.Return) for n in _own_nodes(node)):
        raise UsageError(
            "the cell is the body of the rule, without def, and it never yields a move"
        )
    made: Namespace = {}
    exec(code, notebook, made)
    rule: types.FunctionType = made["cell"](**names)
    rule.__code__ = rule.__code__.replace(co_name=name, co_qualname=name)
    rule.__name__ = rule.__qualname__ = name
    return rule
