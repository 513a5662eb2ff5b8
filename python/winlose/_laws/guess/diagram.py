"""A small automaton as a picture: its states on a ring, in the page's own ink."""

import cmath
import math
from collections import defaultdict
from html import escape

from winlose._model.formula import Coordinate, Recognised
from winlose._model.markup import FAINT, words

_MOST_STATES, _MOST_ARROWS, _MOST_LETTERS = 10, 28, 4
_RADIUS = 17
_HEAD = (
    '<marker id="winlose-head" viewBox="0 0 10 10" refX="9" refY="5" markerWidth="8" '
    'markerHeight="8" orient="auto"><path d="M0 0L10 5L0 10z" fill="currentColor"/></marker>'
)


def _live_states(law: Recognised, is_test: bool) -> list[int]:
    """In a test, those that are sure to give the commoner answer are left out."""
    is_sink = [set(row) == {state} for state, row in enumerate(law.rows)]
    sinks = {law.outputs[state] for state, sink in enumerate(is_sink) if sink}
    if not is_test:
        return [s for s, sink in enumerate(is_sink) if not (sink and law.numeration.b and s)]
    # Digits that are no number's give 0, so only what can still lose to a real number counts.
    alive = {
        s
        for s, row in enumerate(law.rows)
        if not law.outputs[s] and not (is_sink[s] and law.numeration.b)
    }
    while more := {s for s, row in enumerate(law.rows) if alive.intersection(row)} - alive:
        alive |= more
    return sorted(alive | {0}) if sinks else list(range(len(law.rows)))


def _point(z: complex) -> str:
    return f"{z.real:.1f} {z.imag:.1f}"


def _text(z: complex, text: str) -> str:
    place = f'x="{z.real:.1f}" y="{z.imag:.1f}" dy="0.35em"'
    return f'<text {place} stroke="none" fill="currentColor">{escape(text)}</text>'


def _arrow(start: complex, end: complex, label: str) -> str:
    if start == end:
        out = start / abs(start) if start else -1j
        ends = [start + _RADIUS * out * cmath.exp(turn * 0.5j) for turn in (-1, 1)]
        bends = [start + 3.6 * _RADIUS * out * cmath.exp(turn * 0.55j) for turn in (-1, 1)]
        path = f"M{_point(ends[0])}C{_point(bends[0])} {_point(bends[1])} {_point(ends[1])}"
        at = start + out * (3.1 * _RADIUS + 3.4 * len(label) * abs(out.real))
    else:
        along = (end - start) / abs(end - start)
        bend = (start + end) / 2 - 1j * along * 0.16 * abs(end - start)
        first, last = (z + _RADIUS * (bend - z) / abs(bend - z) for z in (start, end))
        path = f"M{_point(first)}Q{_point(bend)} {_point(last)}"
        near_start = 0.42 * first + 0.46 * bend + 0.12 * last
        at = near_start - 1j * along * (9 + 3.2 * len(label) * abs(along.imag))
    return f'<path d="{path}" marker-end="url(#winlose-head)" opacity="0.6"/>{_text(at, label)}'


def diagram(law: Recognised) -> str:
    """HTML, or nothing if it would be too large to read."""
    is_test = law.is_test
    states = _live_states(law, is_test)
    labels: dict[tuple[int, int], list[str]] = defaultdict(list)
    for state in states[: _MOST_STATES + 1]:
        for digits, after in zip(
            law.numeration.letters(len(law.args)), law.rows[state], strict=True
        ):
            labels[state, after] += ["".join(map(str, digits))] if after in states else []
    arrows = {pair: letters for pair, letters in labels.items() if letters}
    is_crowded = (
        len(arrows) > _MOST_ARROWS or max(map(len, arrows.values()), default=0) > _MOST_LETTERS
    )
    if len(states) > _MOST_STATES or is_crowded or law.numeration.radix > 10:
        return ""
    ring = 0 if len(states) == 1 else 55 + 17 * len(states)
    places = {s: -ring * cmath.exp(2j * math.pi * i / len(states)) for i, s in enumerate(states)}
    parts = [_arrow(places[a], places[b], " ".join(letters)) for (a, b), letters in arrows.items()]
    for state, z in places.items():
        says = "WL"[not law.outputs[state]] if is_test else str(law.outputs[state])
        width = 3.5 if state == 0 else 1.2
        parts.append(
            f'<circle cx="{z.real:.1f}" cy="{z.imag:.1f}" r="{_RADIUS}" stroke-width="{width}"/>'
        )
        parts.append(_text(z, says))
    wide, high = ring + 170, (ring if len(states) > 2 else 0) + 75
    names = ", ".join(arg.name for arg in law.args if isinstance(arg, Coordinate))
    has_hidden = len(states) < len(law.rows)
    ending = (
        "L is a loss and W a win." + " Without an arrow, the mover wins." * has_hidden
        if is_test
        else "The last state gives the value."
    )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{-wide} {-high} {2 * wide} {2 * high}" '
        f'width="{2 * wide}" style="max-width:100%;height:auto" font-size="12" '
        'text-anchor="middle" '
        f'font-family="sans-serif" stroke="currentColor" fill="none">{_HEAD}{"".join(parts)}</svg>'
    ) + words(
        f"Start at the bold state, and read the digits of {names}, the highest first. " + ending,
        FAINT,
    )
