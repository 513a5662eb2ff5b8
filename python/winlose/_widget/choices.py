"""The moves from one position side by side: no two may share their words or their clicks."""

import contextlib
import itertools
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence

from winlose._display.labels import label
from winlose._model.position import Position

from . import difference
from .difference import Difference, Place, Way
from .shapes import Heaps, Reader, Shape, Squares

#: By a name for the position that each move leads to.
Differences = dict[Hashable, Difference]
MOST_HEAPS = 16


def differences(
    reader: Reader, position: Position, moves: Mapping[Hashable, Position]
) -> Differences:
    found: Differences = {}
    # A position that does not fit the option `board` has none.
    with contextlib.suppress(ValueError):
        before = reader.parts(position)
        for name, move in moves.items():
            if own := difference.between(before, reader.parts(move), reader):
                found[name] = own
        found = _by_one_corner(found, before, reader)
    uses = Counter(own.order for own in found.values())
    return {
        name: _told_apart(own, moves[name]) if uses[own.order] > 1 else own
        for name, own in found.items()
    }


def shape_at(place: Place, parts: list[list[Shape]]) -> Shape:
    return parts[place[0]][place[1]]  # type: ignore[call-overload, no-any-return]


def is_drawn(way: Way, parts: list[list[Shape]]) -> bool:
    first = way.handles[0]
    is_hidden = isinstance(shape_at(first, parts), Heaps) and first[2] >= MOST_HEAPS  # type: ignore[operator]
    return first in way.lit and not is_hidden


def _told_apart(own: Difference, move: Position) -> Difference:
    """From another move with the same words."""
    pieces = {own.ways[0].lit.get(place) for place in own.ways[0].handles} if own.ways else set()
    if len(pieces) == 1 and (piece := pieces.pop()) and len(own.clauses) == 1:
        return own._replace(clauses=[f"{piece} on {own.order}"])
    return own._replace(clauses=[*own.clauses[:-1], f"{own.clauses[-1]} (to {label(move)})"])


def _by_one_corner(found: Differences, parts: list[list[Shape]], reader: Reader) -> Differences:
    """Where one corner of what a move changes tells it from all others, a click there is enough."""
    firsts = [own.ways[0] for own in found.values() if own.ways]
    if len(firsts) < len(found) or reader.splits or any(way.goal for way in firsts):
        return found
    shape = shape_at(firsts[0].handles[0], parts) if firsts else None
    if not isinstance(shape, Squares) or any(len(own.ways) > 1 for own in found.values()):
        return found
    for up, across in itertools.product((1, -1), repeat=2):
        corners = [min(way.handles, key=lambda p: (up * p[2], across * p[3])) for way in firsts]  # type: ignore[operator]
        if len(set(corners)) == len(corners):
            break
    else:
        return found
    is_bite = reader.bar or any(len(way.handles) > 3 for way in firsts)
    return {
        key: Difference(
            [difference.squares_in_words(shape, [corner[2:]])] if is_bite else own.clauses,  # type: ignore[list-item]
            [own.ways[0]._replace(handles=(corner,))],
        )
        for (key, own), corner in zip(found.items(), corners, strict=True)
    }


def drawn_ways(
    differences: Sequence[Difference | None], parts: list[list[Shape]]
) -> Iterator[tuple[int, Way]]:
    """Each after its move's place. A further way must not be another move's own."""
    every = [(i, own.ways) for i, own in enumerate(differences) if own and own.ways]
    claimed = {frozenset(ways[0].handles) for _, ways in every}
    for i, (first, *others) in every:
        free = [way for way in others if frozenset(way.handles) not in claimed]
        yield from ((i, way) for way in (first, *free) if is_drawn(way, parts))
