"""Finding a function's syntax tree, where `inspect.getsource` often cannot.

Any text may be tried, because one is trusted only if it compiles to the function's own bytecode.
"""

import __future__

import ast
import contextlib
import dis
import functools
import inspect
import io
import linecache
import sys
import textwrap
import types
import warnings
from collections.abc import Iterator
from typing import NamedTuple

from .values import Unsupported

FunctionNode = ast.FunctionDef | ast.Lambda
#: The attribute in which a function carries its source. Pickles take it along.
_CARRIED = "__winlose_source__"
_AT_A_PROMPT = (
    " (Python keeps none for piped input, or at its prompt before version 3.13: "
    "put the function in a file, or use IPython)"
)
_JUMPS = frozenset(dis.hasjrel)
#: These depend on how the code around the function was compiled.
_INCIDENTAL = frozenset({"EXTENDED_ARG", "NOP", "PUSH_NULL"})
_FLAGS = sum(
    flag for flag, name in dis.COMPILER_FLAG_NAMES.items() if name.startswith(("VAR", "GEN"))
)


class Source(NamedTuple):
    node: FunctionNode
    #: Added to the tree's line numbers, it gives those of the function's own code.
    offset: int


class _Found(NamedTuple):
    source: Source
    #: The function alone, as written. Its bytecode depends on where its lines break.
    text: str


def _fingerprint(code: types.CodeType) -> object:
    """What the code does, apart from where it was compiled."""
    steps = list(dis.get_instructions(code))
    kept = [step for step in steps if step.opname not in _INCIDENTAL]
    places, place = {}, 0
    for step in steps:
        places[step.offset] = place
        place += step.opname not in _INCIDENTAL
    operations = [
        (
            step.opname.replace("LOAD_METHOD", "LOAD_ATTR"),
            places.get(step.argval) if step.opcode in _JUMPS else _constant(step.argval),
        )
        for step in kept
    ]
    counts = code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount
    return operations, counts, code.co_flags & _FLAGS, code.co_varnames, code.co_freevars


def _constant(value: object) -> object:
    if isinstance(value, types.CodeType):
        return _fingerprint(value)
    if isinstance(value, tuple | frozenset):
        return type(value)(map(_constant, value))
    return type(value), value


def _inner_codes(code: types.CodeType) -> list[types.CodeType]:
    return [constant for constant in code.co_consts if isinstance(constant, types.CodeType)]


def _compiles_to(node: FunctionNode, code: types.CodeType) -> bool:
    module = ast.parse(f"def outer({', '.join(code.co_freevars)}): pass")
    [wrapper] = module.body
    assert isinstance(wrapper, ast.FunctionDef)
    body: list[ast.stmt] = [node] if isinstance(node, ast.FunctionDef) else [ast.Expr(node)]
    if isinstance(node, ast.FunctionDef) and node.name not in code.co_freevars:
        body.insert(0, ast.Global([node.name]))
    wrapper.body = [s if s is node else ast.copy_location(s, node) for s in body]
    flags = code.co_flags & __future__.annotations.compiler_flag
    try:
        outer = _inner_codes(compile(module, "", "exec", flags, dont_inherit=True))[0]
    except (SyntaxError, ValueError):
        return False
    wanted = _fingerprint(code)
    return any(c.co_name == code.co_name and _fingerprint(c) == wanted for c in _inner_codes(outer))


def _last_line(code: types.CodeType) -> int:
    lines = [end for _, end, _, _ in code.co_positions() if end]
    return max([code.co_firstlineno, *lines, *map(_last_line, _inner_codes(code))])


def _texts(function: types.FunctionType) -> Iterator[str]:
    code = function.__code__
    lines = linecache.getlines(code.co_filename, function.__globals__)
    # Its own lines first, as parsing a whole file can take longer than solving the game.
    yield "".join(lines[code.co_firstlineno - 1 : _last_line(code)])
    yield "".join(lines)
    # The prompt of Python 3.13 and later keeps its input apart from the files.
    with contextlib.suppress(OSError, TypeError):
        yield "".join(inspect.findsource(function)[0])
    # `python -c`, and text that a caller such as `%%time` or `exec` is running now.
    yield from sys.orig_argv
    frame: types.FrameType | None = sys._getframe()
    while frame:
        if frame.f_globals.get("__package__") != __package__:
            yield from [value for value in frame.f_locals.values() if type(value) is str]
            yield from [value for value in frame.f_code.co_consts if type(value) is str]
        frame = frame.f_back
    # Earlier notebook cells, which have no date as they have no file.
    for entry in reversed(list(linecache.cache.values())):
        if len(entry) == 4 and entry[1] is None:
            yield "".join(entry[2])


def _candidates(text: str, name: str) -> Iterator[tuple[FunctionNode, str]]:
    """The functions of this name in the text or its strings, each with the text that was parsed."""
    if ("lambda" if name == "<lambda>" else f" {name}") not in text:
        return
    if text.startswith("%%"):
        text = text.partition("\n")[2]
    for attempt in (text, f"if 1:\n{text}", textwrap.dedent(text)):
        with contextlib.suppress(SyntaxError, ValueError, RecursionError):
            tree = ast.parse(attempt)
            break
    else:
        return
    for node in ast.walk(tree):
        if isinstance(node, FunctionNode) and getattr(node, "name", "<lambda>") == name:
            yield node, attempt
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield from _candidates(node.value, name)


def _own_text(node: FunctionNode, parsed: str, first_line: int) -> str:
    if isinstance(node, ast.Lambda):
        return f"({ast.get_source_segment(parsed, node)})"
    lines = io.StringIO(parsed, newline=None).readlines()
    return "".join(lines[first_line - 1 : node.end_lineno])


def _search(code: types.CodeType, texts: Iterator[str]) -> _Found | None:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for text in texts:
            for node, parsed in _candidates(text, code.co_name):
                if _compiles_to(node, code):
                    first = min(n.lineno for n in [node, *getattr(node, "decorator_list", ())])
                    source = Source(node, code.co_firstlineno - first)
                    return _Found(source, _own_text(node, parsed, first))
    return None


@functools.lru_cache(maxsize=256)
def _slot(code: types.CodeType) -> list[_Found]:
    """A cache slot for the source. Failures are not cached, as the text may yet turn up."""
    return []


def source_of(function: types.FunctionType) -> Source:
    return _find(function).source


def _find(function: types.FunctionType) -> _Found:
    code = function.__code__
    known = _slot(code)
    if not known:
        source = _search(code, iter([vars(function).get(_CARRIED, "")]))
        source = source or _search(code, _texts(function))
        if source is None:
            advice = _AT_A_PROMPT if code.co_filename in ("<stdin>", "<console>") else ""
            raise Unsupported(
                f"the function {function.__name__}, whose source cannot be found{advice}"
            )
        known.append(source)
    return known[0]


def attach_source(function: types.FunctionType) -> None:
    """Lets the function be compiled in a process that has never seen its source."""
    with contextlib.suppress(Unsupported):
        carry_source(function, _find(function).text)


def carry_source(function: types.FunctionType, text: str) -> types.FunctionType:
    vars(function)[_CARRIED] = text
    return function
