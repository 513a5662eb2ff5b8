"""A verdict as HTML."""

from __future__ import annotations

from typing import TYPE_CHECKING

from winlose._model.line import Line
from winlose._model.markup import AMBER, FAINT, GREEN, RED, panel, tag, words

if TYPE_CHECKING:
    from winlose import Verdict

_LOOKS = {"holds": ("✓", GREEN), "proved": ("∎", GREEN), "refuted": ("✗", RED)}


def verdict_html(verdict: Verdict) -> str:
    mark, colour = _LOOKS.get(verdict.status, ("?", AMBER))
    sentence, *steps = repr(verdict).split("\n")
    body = words(sentence) + "".join(words(step, f"margin:0;{FAINT}") for step in steps)
    if isinstance(verdict.counterexample, Line):
        body += verdict.counterexample._repr_html_() or ""
    sign = tag("div", mark, f"color:{colour};font-weight:bold;margin:4px 8px 0 0")
    return panel(tag("div", sign + tag("div", body), "display:flex"), colour)
