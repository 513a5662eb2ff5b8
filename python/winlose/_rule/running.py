"""Ways to call a rule that may change what it shares with other calls, or its own positions.

A search reads a move, solves it, and only then reads the next. That is sound only if the calls in
between leave alone whatever the suspended one relies on.
"""

import contextlib
import dataclasses
from collections import deque
from collections.abc import Callable, Generator, Iterator
from itertools import islice
from typing import TypeAlias, cast

from winlose._model.move import retargeted, target
from winlose._model.position import Position

from .watch import Disturbed, Watch

Moves: TypeAlias = Iterator[object]
#: What a rule states at the end of a game: an `Outcome`, or the last score.
Result: TypeAlias = int
#: Calls the rule.
Start: TypeAlias = Callable[[Position], Moves | Result]
#: Checks what was yielded, while its line can still be named.
Check: TypeAlias = Callable[[Position, Moves, object], Position]
#: Like a rule's own generator, it may return a result.
Reading: TypeAlias = Generator[object, None, object]

#: The moves of a call that are probed.
_PROBED_MOVES = 3
#: The moves that are read in one go at first. More take a new call, which reads further.
_AHEAD, _FURTHER = 64, 4
#: A call that is given up is run this much further, so that it takes back the move it has made.
_MAX_DRAINED = 10_000


@dataclasses.dataclass
class _Call:
    """One call of the rule, a move at a time."""

    start: Start
    check: Check
    position: Position
    watch: Watch
    moves: list[Position] = dataclasses.field(default_factory=list)
    is_over: bool = False
    result: object = None
    #: Raised only if the search comes to need the move in whose place it stands.
    error: Exception | None = None
    source: Moves | None = None

    def __post_init__(self) -> None:
        self._copies = self.watch.objects.are_copied
        self._given = self.watch.objects.copy(self.position) if self._copies else self.position
        self.watch.clear_caches()

    def step(self) -> None:
        try:
            if self.source is None:
                started = self.start(self._given)
                if isinstance(started, Result):
                    raise StopIteration(started)
                self.source = started
            move = self.check(self.position, self.source, next(self.source))
            self.moves.append(retargeted(self.watch.objects.copy, move) if self._copies else move)
        except StopIteration as stop:
            self.is_over, self.result = True, stop.value
        except Exception as error:
            self.is_over, self.error = True, error

    def probe(self) -> None:
        """A step, with a look at what it changes."""
        watch = self.watch
        held = [] if self._copies else [self.position, *map(target, self.moves[-1:])]
        positions = watch.snapshots_of(held)
        before = watch.latest()
        is_first = self.source is None
        self.step()
        # A finished game does not show what a move does to the board.
        if is_first and (self.moves or not positions):
            watch.count_probe(sum(snapshot.size for snapshot in (before, *positions)))
        watch.review(before, [change for snapshot in positions for change in snapshot.changes()])

    def read(self, count: int, probes: int = 0) -> None:
        while not self.is_over and len(self.moves) < count:
            if len(self.moves) < probes:
                self.probe()
            else:
                self.step()

    def drain(self) -> None:
        with contextlib.suppress(Exception):
            deque(islice(self.source or (), _MAX_DRAINED), maxlen=0)

    def end(self) -> object:
        if self.error:
            raise self.error
        return self.result


def read_ahead(start: Start, check: Check, position: Position, watch: Watch) -> Reading:
    """The moves, from calls that nothing interrupts."""
    return _ahead(_Call(start, check, position, watch), 0)


def _ahead(call: _Call, probes: int) -> Reading:
    watch, given, count = call.watch, 0, _AHEAD
    while True:
        version = watch.version
        call.read(count, probes)
        if version != watch.version:
            call.drain()
            raise Disturbed
        watch.check_caches()
        yield from call.moves[given:]
        if call.is_over:
            return call.end()
        given, count, probes = count, count * _FURTHER, 0
        call = _Call(call.start, call.check, call.position, watch)


def probed(start: Start, check: Check, position: Position, watch: Watch) -> Reading:
    """The moves, with the first few read under watch."""
    call, version = _Call(start, check, position, watch), watch.version
    if watch.reads_ahead:
        return (yield from _ahead(call, _PROBED_MOVES))
    for number in range(_PROBED_MOVES):
        if version == watch.version:
            call.probe()
        if version != watch.version:
            call.drain()
            raise Disturbed
        if watch.reads_ahead:
            return (yield from _ahead(call, _PROBED_MOVES))
        if call.is_over:
            return call.end()
        watch.has_suspended = True
        yield call.moves[number]
    return (yield from cast(Reading, call.source))


def rehearse(start: Start, position: Position, watch: Watch) -> None:
    """Tries the rule on a copy, so that one which changes its position spares the user's own."""
    if not watch.is_probing or watch.objects.are_copied:
        return
    try:
        copy = watch.objects.copy(position)
    except TypeError:
        return
    call = _Call(start, lambda _, __, move: move, copy, watch)
    call.read(_PROBED_MOVES, _PROBED_MOVES)
    if watch.reads_ahead:
        call.drain()
