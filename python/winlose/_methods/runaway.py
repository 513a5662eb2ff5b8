"""Proving from the rule that a search will never come back.

A search always solves a position's first move before the position. So once it has entered a line
of first moves that neither ends nor repeats, no limit would be high enough. Such a line is proved
by a ray `p + t * d` that a few first moves map further along itself, for every t ≥ 0.
"""

import contextlib
from collections.abc import Sequence

from winlose._compile.ir import Program
from winlose._compile.program import GameTranslator, Layout, assemble, leaves
from winlose._compile.values import Unsupported
from winlose._model.errors import LimitError
from winlose._model.position import Position
from winlose._model.sum import is_sum
from winlose._model.text import brief, line_of_play
from winlose._rule.rule import Rule

from .affine import Affine, AffineRun, Lost

#: The most moves after which a line's pattern may repeat.
_LONGEST_ROUND = 12
#: Statements that one attempt may run: some tens of milliseconds.
_STEPS = 20_000


def endless_line(program: Program, at: Sequence[int]) -> list[list[int]] | None:
    """If the first moves from `at` are proved to go on for ever, some positions that they reach."""
    run = AffineRun(program, _STEPS)
    with contextlib.suppress(Lost):
        while True:
            line = [list(at)]
            for _ in range(_LONGEST_ROUND):
                reached, _ = run.first_moves([Affine(x) for x in line[-1]], 1)
                line.append([x.start for x in reached])
            if line[0] in line[1:]:
                return None
            if (further := _follow_rays(run, line)) is None:
                return line
            at = further
    return None


def _follow_rays(run: AffineRun, line: list[list[int]]) -> list[int] | None:
    """A later position of the line, or None if it runs along a ray for ever."""
    for moves in range(1, len(line)):
        ray = [Affine(x, y - x) for x, y in zip(line[0], line[moves], strict=True)]
        try:
            image, horizon = run.first_moves(ray, moves)
        except Lost:
            continue
        # The moves take t to 1 + growth * t, if they stay on the ray.
        pairs = [(old.slope, new.slope) for old, new in zip(ray, image, strict=True)]
        growth = next(new // old for old, new in pairs if old)
        if growth < 1 or any(new != growth * old for old, new in pairs):
            continue
        if horizon is None:
            return None
        if growth == 1 and horizon > _LONGEST_ROUND:
            return [x.start + horizon * x.slope for x in ray]
    return line[-1]


class RunawayCheck:
    """The core calls it with the ends of a deep line of play, as integers padded with zeros."""

    def __init__(self, rule: Rule, layout: Layout) -> None:
        self._rule, self._layout = rule, layout

    def __call__(self, ends: list[list[int]], length: int) -> None:
        program = _unbounded(self._rule, self._layout)
        line = program and endless_line(program, ends[-1][: len(leaves(self._layout))])
        if not line:
            return
        start, later = (
            [assemble(self._layout, iter(at)) for at in part[:5]] for part in (ends, line)
        )
        raise LimitError(
            f"play never ends. The line of play: {line_of_play(start)} -> ... reaches "
            f"{brief(later[0])}, and from there the rule always has another move: "
            f"{line_of_play(later[:4])} -> ... Give each move a test that stops it, as in "
            "`if n >= 2: yield n - 2`; a test with == can be stepped over, so use <= or >=. Or say "
            "which positions are possible with valid=...; if the game is infinite, fence it in "
            "with bound=..."
        )


def endless_from(rule: Rule, position: Position) -> list[Position] | None:
    """As `endless_line`, for a position of any kind. Under a key, new ones may be old."""
    integers = rule.signature.coordinates(position) if not is_sum(position) else ()
    if rule.declared.core or rule.options.key or set(map(type, integers)) != {int}:
        return None
    program = _unbounded(rule, None if rule.signature.bare else (None,) * len(integers))
    line = program and endless_line(program, integers)
    return [rule.signature.position(tuple(at)) for at in line] if line else None


def _unbounded(rule: Rule, layout: Layout) -> Program | None:
    with contextlib.suppress(Unsupported):
        parts = rule.function, rule.signature, rule.search_options
        return GameTranslator(*parts, layout, is_unbounded=True).program()
    return None
