"""What a game says of itself: its rules, coordinates and options, and what to ask next."""

from __future__ import annotations

import ast
import contextlib
import functools
import inspect
import re
import textwrap
from html import escape

from winlose._ask.solver import Solver
from winlose._compile.source import source_of
from winlose._compile.values import Unsupported
from winlose._model.markup import FAINT, GREY, code, listing, panel, tag, words
from winlose._model.text import brief

_MOST_LINES = 30


def rules_of(solver: Solver) -> tuple[list[str], str]:
    """The paragraphs of the docstring, or else the source."""
    rule: object = solver.rule.function
    doc = solver.rule.doc
    if isinstance(rule, functools.partial):
        rule = rule.func
        doc = inspect.getdoc(rule)
    paragraphs = _paragraphs(doc or "")
    return paragraphs, "" if paragraphs else _source(rule)


def summary(solver: Solver) -> dict[str, str]:
    """As a MIME bundle."""
    paragraphs, source = rules_of(solver)
    facts = {
        "Coordinates": [str(solver.positions.signature)[1:-1]],
        "Options": _options(solver),
        "Ask": _questions(solver),
    }
    facts = {heading: items for heading, items in facts.items() if items}

    rules = "\n\n".join(p if "\n" in p else textwrap.fill(p, 88) for p in paragraphs) or source
    rows = [f"{heading + ':':13}{'  '.join(items)}" for heading, items in facts.items()]
    text = "\n\n".join(filter(None, [f"The game {solver.rule.name}", rules, "\n".join(rows)]))

    body = words(solver.rule.name, "font-weight:bold;font-size:115%")
    body += "".join(words(paragraph, "white-space:pre-wrap") for paragraph in paragraphs)
    body += listing(source) if source else ""
    for heading, items in facts.items():
        left = tag("div", escape(heading), f"min-width:7em;{FAINT}")
        body += tag("div", left + tag("div", " ".join(map(code, items))), "display:flex")
    return {"text/plain": text, "text/html": panel(body, GREY)}


def _paragraphs(docstring: str) -> list[str]:
    """Without doctests. Prose is joined into one line; lists and diagrams keep their lines."""
    prose = re.sub(r"(?m)^ *>>>.*(\n.*\S.*)*", "", docstring)
    paragraphs = [p.strip("\n") for p in re.split(r"\n\s*\n", prose) if p.strip()]
    return [
        p if re.search(r"(?m)^(\s|[-*|+]|\d+\. )", p) else " ".join(p.split()) for p in paragraphs
    ]


def _source(function: object) -> str:
    text = ""
    if inspect.isfunction(function):
        with contextlib.suppress(Unsupported):
            text = ast.unparse(source_of(function).node)
        if function.__name__ != "<lambda>":
            # The text as written has the comments too.
            with contextlib.suppress(OSError, SyntaxError):
                text = textwrap.dedent(inspect.getsource(function))
    lines = re.sub(r"(?s)\A@.*?\n(?=def )", "", text).rstrip().splitlines()
    return "\n".join(lines[:_MOST_LINES] + ["    …"] * (len(lines) > _MOST_LINES))


def _options(solver: Solver) -> list[str]:
    return [f"{name}={_value(value)}" for name, value in solver.rule.options.changes().items()]


def _value(value: object) -> str:
    name = getattr(value, "__name__", None)
    return (name == "<lambda>" and _source(value)) or name or brief(value)


def _questions(solver: Solver) -> list[str]:
    signature = solver.positions.signature
    names = list(signature.names[: max(signature.required, 1)])
    at = ", ".join(names + [f"*{signature.rest}"] * (signature.rest is not None))
    asked, of = ("score", ', of="score"') if solver.rule.options.scoring else ("wins", "")
    questions = [f".{question}({at})" for question in (asked, "best_move", "line", "play")]
    axes = len(names) + 2 * (signature.rest is not None)
    if axes <= 2 and not (solver.positions.takes_tuple or solver.positions.has_key):
        ranges = ", ".join(["range(1, 40)"] * axes)
        questions += [f".plot({ranges}{of})", f".explore({ranges}{of})", f".guess({ranges}{of})"]
    return [*questions, ".explain()"]
