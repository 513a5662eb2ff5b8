"""What a move changes in the picture: how to say it, and where to click for it."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from os.path import commonprefix
from typing import NamedTuple

from winlose._display.labels import compact, ordinal
from winlose._display.squares import EMPTY, Cell
from winlose._model.text import brief

from .shapes import Heaps, Items, Reader, Shape, Squares, runs_taken

#: A part of the position, one of its shapes, and a stone, square or item of that.
Place = tuple[Hashable, ...]
#: Of a larger heap, only the last few stones are drawn.
MOST_STONES, _LAST_STONES = 60, 20
_JUST_A_HEAP = re.compile(r"[abcdmn]|\w\d|.*]")
_PAST = {
    "take": "took",
    "add": "added",
    "move": "moved",
    "split": "split",
    "remove": "removed",
    "change": "changed",
}


class Way(NamedTuple):
    """One way to click for a move."""

    handles: tuple[Place, ...]
    #: What the move changes, and for a square, to what.
    lit: dict[Place, str]
    #: A handle that must be clicked, even if the others leave no doubt.
    goal: Place | None = None

    def within(self, *outer: Hashable) -> "Way":
        lit = {(*outer, *place): piece for place, piece in self.lit.items()}
        handles = tuple((*outer, *place) for place in self.handles)
        return Way(handles, lit, self.goal and (*outer, *self.goal))


class Difference(NamedTuple):
    #: Each begins with a verb, or else names squares.
    clauses: list[str]
    #: The first is the rule's own. Any others make the same move on an equal heap, or in a mirror.
    ways: list[Way]

    @property
    def order(self) -> str:
        return ", and ".join(self.clauses)

    @property
    def deed(self) -> str:
        def past(clause: str) -> str:
            verb, _, rest = clause.partition(" ")
            return f"{_PAST[verb]} {rest}" if verb in _PAST else f"played {clause}"

        return ", and ".join(map(past, self.clauses))


def between(
    before: list[list[Shape]], after: list[list[Shape]], reader: Reader
) -> Difference | None:
    """None unless one part has changed into one that is drawn alike."""
    changed = [
        i for i, part in enumerate(before) if before[: i + 1].count(part) > after.count(part)
    ]
    new = [part for i, part in enumerate(after) if after[: i + 1].count(part) > before.count(part)]
    if len(changed) != 1 or len(new) != 1:
        return None
    [part], clauses, ways = changed, [], list[Way]()
    if list(map(type, before[part])) != list(map(type, new[0])):
        return None
    for number, (old, now) in enumerate(zip(before[part], new[0], strict=True)):
        if old != now and (own := _of_shape(old, now, reader)):
            clauses += own.clauses
            ways = ways or [way.within(part, number) for way in own.ways]
    if len(before) > 1 and clauses:
        clauses[-1] += f" in the {ordinal(part)} part"
    return Difference(clauses, ways) if clauses else None


def _of_shape(old: Shape, new: Shape, reader: Reader) -> Difference | None:
    match old, new:
        case Heaps(), Heaps():
            return _of_heaps(old, new.sizes, reader)
        case Squares(), Squares():
            return _of_squares(old, new)
        case Items(), Items():
            return _of_items(old.held, new.held)
    return None


def _listed(words: Sequence[str]) -> str:
    if len(words) > 4:
        return f"{', '.join(words[:2])} and {len(words) - 2} more"
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def heap_name(heaps: Heaps, place: int, reader: Reader) -> str:
    """Such as "red" or "the first heap". The usual letters for heaps read poorly in a sentence."""
    if heaps.names and not any(map(_JUST_A_HEAP.fullmatch, heaps.names)):
        return heaps.names[place]
    return f"the {ordinal(place)} {'row' if reader.splits else 'heap'}"


def drawn_stones(size: int) -> range:
    """Those of a heap, and the empty places after them, that may be drawn."""
    return range(size - _LAST_STONES if size > MOST_STONES else 0, size + _LAST_STONES)


def _stones(heap: int, size: int, first: int, end: int) -> dict[Place, str]:
    """Those of a run that may be drawn."""
    drawn = drawn_stones(size)
    return {(heap, i): "" for i in range(max(first, drawn.start), min(end, drawn.stop))}


def _of_heaps(heaps: Heaps, after: tuple[int, ...], reader: Reader) -> Difference | None:
    before = heaps.sizes
    pairs = enumerate(zip(before, after, strict=False))
    changes = {place: new for place, (old, new) in pairs if old != new}
    if len(before) == len(after) and not (reader.orders or reader.splits):
        return _of_changes(heaps, changes, reader)
    gone, come = Counter(before) - Counter(after), Counter(after) - Counter(before)
    del gone[0], come[0]
    parts = sorted(come.elements(), key=after.index)
    if gone.total() == 1 and len(parts) <= 2 and sum(parts) <= (size := min(gone)):
        equals = [place for place, own in enumerate(before) if own == size]
        equals.sort(key=lambda place: place != min(changes, default=len(after)))
        return _of_one_heap(heaps, equals, parts, reader)
    if len(before) == len(after) and len(changes) <= max(gone.total(), len(parts)):
        return _of_changes(heaps, changes, reader)
    if not gone or len(parts) > gone.total():
        return None
    places = [i for i, size in enumerate(before) if before[: i + 1].count(size) <= gone[size]]
    sizes = [0] * (len(places) - len(parts)) + sorted(parts)
    places.sort(key=before.__getitem__)
    return _of_changes(heaps, dict(sorted(zip(places, sizes, strict=True))), reader)


def _of_one_heap(heaps: Heaps, equals: list[int], parts: list[int], reader: Reader) -> Difference:
    size, name = heaps.sizes[equals[0]], heap_name(heaps, equals[0], reader)
    taken, (left, right) = size - sum(parts), [*parts, 0, 0][:2]
    is_alone, leaving = len(heaps.sizes) == 1, f"{brief(left)} and {brief(right)}"
    if taken:
        words = f"take {brief(taken)}" + f" from {name}" * (not is_alone)
        words += f", leaving {leaving}" * bool(right)
    else:
        words = f"split {'it' if is_alone else name} into {leaving}"
    ways = []
    for heap in equals[:MOST_STONES]:
        for first in dict.fromkeys((left, right)[: 1 + reader.splits]):
            last = first + taken - 1 if reader.splits and taken else first
            handles = tuple(dict.fromkeys([(heap, first), (heap, last)]))
            ways.append(Way(handles, _stones(heap, size, first, first + taken if taken else size)))
    return Difference([words], ways)


def _of_changes(heaps: Heaps, changes: dict[int, int], reader: Reader) -> Difference | None:
    amounts = {place: new - heaps.sizes[place] for place, new in changes.items()}
    takers, givers = ([p for p, by in amounts.items() if by * sign > 0] for sign in (-1, 1))

    def clause(verb: str, link: str, places: list[int]) -> Iterator[str]:
        sizes = [brief(abs(amounts[place])) for place in places]
        names = [heap_name(heaps, place, reader) for place in places]
        if len(places) == len(heaps.sizes) and len(set(sizes)) == 1:
            every = {1: "", 2: f" {link} both heaps"}.get(len(places), f" {link} every heap")
            yield f"{verb} {sizes[0]}{every}"
        elif places:
            each = [f"{size} {link} {name}" for size, name in zip(sizes, names, strict=True)]
            yield f"{verb} {_listed(each)}"

    clauses = [*clause("take", "from", takers), *clause("add", "to", givers)]
    if len(takers) == len(givers) == 1 and not sum(amounts.values()):
        source, goal = (heap_name(heaps, places[0], reader) for places in (takers, givers))
        clauses = [f"move {brief(amounts[givers[0]])} from {source} to {goal}"]
    lit: dict[Place, str] = {}
    for place, new in changes.items():
        lit |= _stones(place, heaps.sizes[place], *sorted((new, heaps.sizes[place])))
    handles = [(p, changes[p]) for p in takers] + [(p, changes[p] - 1) for p in givers]
    return Difference(clauses, [Way(tuple(handles), lit)]) if changes else None


def column_name(column: int) -> str:
    return "a" * (column // 26) + chr(ord("a") + column % 26)


def row_name(board: Squares, row: int) -> str:
    return str(len(board.rows) - row if board.counts_upwards else row + 1)


def _square(board: Squares, cell: Cell) -> str:
    if len(board.rows) == 1:
        return f"square {cell[1] + 1}"
    return column_name(cell[1]) + row_name(board, cell[0])


def _pieces(board: Squares) -> dict[Cell, str]:
    cells = (((i, j), piece) for i, row in enumerate(board.rows) for j, piece in enumerate(row))
    return {cell: "" if piece in EMPTY or piece == "0" else piece for cell, piece in cells}


def _changed(before: dict[Cell, str], after: dict[Cell, str]) -> dict[Cell, str]:
    """A rule that shows the board from the mover's side exchanges the two kinds of piece."""
    kinds = sorted({*before.values(), *after.values()} - {""})
    swap = dict(zip(kinds, kinds[::-1], strict=True)) if len(kinds) == 2 else {}
    plain = {cell: piece for cell, piece in after.items() if piece != before[cell]}
    swapped = {c: own for c, piece in after.items() if (own := swap.get(piece, piece)) != before[c]}
    return swapped if 0 < len(swapped) < len(plain) else plain


def _of_squares(old: Squares, new: Squares) -> Difference | None:
    if list(map(len, old.rows)) != list(map(len, new.rows)):
        return _of_row(old.rows[0], new.rows[0]) if len(old.rows) == len(new.rows) == 1 else None
    before = _pieces(old)
    if not (changes := _changed(before, _pieces(new))):
        return None
    lit: dict[Place, str] = dict(changes.items())
    emptied = [cell for cell, piece in changes.items() if not piece]
    arrivals = [cell for cell, piece in changes.items() if piece]
    filled = [cell for cell in arrivals if not before[cell]]
    if emptied and len(arrivals) == 1:
        [goal] = arrivals
        sources = [cell for cell in emptied if before[cell] == changes[goal]] or emptied
        # What lies between them has been jumped over.
        source = max(sources, key=lambda cell: abs(cell[0] - goal[0]) + abs(cell[1] - goal[1]))
        words = f"{_square(old, source)} to {_square(old, goal)}"
        return Difference([words], [Way((source, goal), lit, goal)])
    cells = filled if filled and not emptied else list(changes)
    return Difference([squares_in_words(old, cells)], [Way(tuple(cells), lit)])


def squares_in_words(board: Squares, cells: Iterable[Cell]) -> str:
    names = [_square(board, cell) for cell in cells]
    if len(board.rows) == 1 and len(names) > 1:
        return "squares " + _listed([name.removeprefix("square ") for name in names])
    return _listed(names)


def _run(pieces: list[str]) -> str:
    return ("" if all(len(x) == 1 for x in pieces) else ", ").join(pieces)


def _of_row(before: list[str], after: list[str]) -> Difference:
    """One run of it is replaced. If it is just taken out, equal pieces may leave open which."""
    taken = len(before) - len(after)
    firsts = runs_taken(before, after)
    new: list[str] = []
    if not firsts:
        firsts = [first := len(commonprefix([before, after]))]
        kept = len(commonprefix([before[first:][::-1], after[first:][::-1]]))
        taken, new = len(before) - first - kept, after[first : len(after) - kept]
    old, first = _run(before[firsts[0] : firsts[0] + taken]), firsts[0]
    where = "at the end" if first == len(before) else f"at square {first + 1}"
    what = (
        f"change {old} to {_run(new)}"
        if old and new
        else f"add {_run(new)}"
        if new
        else f"remove {old}"
    )
    runs = ([(0, i) for i in range(first, first + max(taken, 1))] for first in firsts)
    ways = [Way(tuple(dict.fromkeys([run[0], run[-1]])), dict.fromkeys(run, "")) for run in runs]
    return Difference([f"{what} {where}"], ways)


def _of_items(before: frozenset[Hashable], after: frozenset[Hashable]) -> Difference:
    changes = {"take": sorted(before - after, key=repr), "add": sorted(after - before, key=repr)}
    clauses = [f"{verb} {_listed([*map(compact, xs)])}" for verb, xs in changes.items() if xs]
    places = tuple((item,) for items in changes.values() for item in items)
    return Difference(clauses, [Way(places, dict.fromkeys(places, ""))])
