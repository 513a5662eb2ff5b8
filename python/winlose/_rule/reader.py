"""Reading a user's rule, and naming the mistakes in it.

The Rust core reads ordinary moves by itself, and calls in here for all the rest.
"""

import contextlib
import sys
import types
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import islice
from typing import Any, NoReturn, Self

import numpy as np

from winlose import _core
from winlose._model.errors import LimitError
from winlose._model.outcome import Outcome
from winlose._model.place import describe_line, is_ours
from winlose._model.position import BadValue, Position, plain
from winlose._model.sum import Sum, is_sum, map_parts, parts_of
from winlose._model.text import brief, count, line_of_play

from .keys import Keys
from .objects import is_mutable
from .options import Function, Options
from .running import Moves, probed, read_ahead, rehearse
from .signature import Signature, add_position_note
from .watch import Disturbed, Watch

#: Gives equal values for positions that count as one.
Name = Callable[[Position], Hashable]


def _depth(value: object) -> int:
    return 1 + max(map(_depth, value), default=0) if isinstance(value, tuple | frozenset) else 0


def _list_depth(value: object) -> int:
    """By the first items, so that it costs little."""
    depth = 0
    while isinstance(value, list | tuple) and depth < _core.MAX_NESTING:
        if not value:
            return _core.MAX_NESTING
        value, depth = value[0], depth + 1
    return depth + (value.ndim if isinstance(value, np.ndarray) else 0)


def _is_placed(error: Exception, position: Position) -> bool:
    """Whether it names the position already, as when it comes by way of a watched call."""
    place = f"at the position {brief(position)}"
    notes = getattr(error, "__notes__", ())
    is_a_mistake = type(error) is TypeError and str(error).startswith(place)
    return is_a_mistake or any(note.endswith(place) for note in notes)


class Reader:
    generator_type = types.GeneratorType
    sum_type = Sum

    def __init__(
        self, rule: Function, signature: Signature, options: Options, watch: Watch
    ) -> None:
        self.rule, self._options, self._watch = rule, options, watch
        self._signature = signature
        self.bare = signature.bare
        self.least_length = len(signature.names)
        self.keys = Keys(options.key, signature, watch) if options.key else None
        self.key = self.keys and self.keys.of_part
        #: That of what the memo knows every position by, if those are tuples of one length.
        self.length = None if signature.bare or signature.rest or self.keys else self.least_length
        #: The identity of the latest error, and the position at which it arose.
        self._blamed: tuple[int, Position] = (0, None)

    @property
    def itself(self) -> Self:
        return self

    @property
    def valid(self) -> Function | None:
        return self._watch.uncached(self._options.valid)

    @property
    def bound(self) -> Function | None:
        return self._watch.uncached(self._options.bound)

    def _call(self, role: str, function: Function, position: Position) -> Any:
        self._watch.has_run = True
        try:
            return function(*self._signature.coordinates(position))
        except Exception as error:
            self.blame(error, role, position)
            raise

    def passes(self, role: str, position: Position) -> bool:
        """What the option `valid` or `bound` says of the position."""
        test = getattr(self, role)
        verdict = True if test is None else self._call(role, test, position)
        if verdict is None:
            self.no_verdict(role, position)
        return bool(verdict)

    def open(self, position: Position) -> tuple[Moves | Outcome, int]:
        """Calls the rule with due care. The core may then make so many calls by itself."""
        watch = self._watch
        if watch.is_due():
            moves: Moves | Outcome = probed(self._start, self._checked, position, watch)
        elif watch.reads_ahead:
            moves = read_ahead(self._start, self._checked, position, watch)
        else:
            moves = self._start(position)
        return moves, watch.calls_to_skip()

    def _start(self, position: Position) -> Moves | Outcome:
        given = self._call("the rule", self.rule, position)
        return given if isinstance(given, types.GeneratorType) else self.returned(position, given)

    def admit(self, position: Position) -> Position:
        """What the search may hold in place of a position that comes from outside it."""
        if not is_mutable(position):
            return position
        watch = self._watch
        rehearse(self._start, position, watch)
        if watch.objects.are_copied:
            copy = watch.objects.copy(position)
            return copy if self.keys else watch.objects.merged(copy)
        watch.adopt(position)
        return position

    def release(self) -> None:
        """Ends a search. What is kept under a key holds if the user goes on to change the board."""
        if self.keys and not self.keys.hold_objects:
            self._watch.release()

    def moves(self, position: Position, name: Name | None) -> Iterator[tuple[Hashable, Position]]:
        """The possible next positions, each after its name, without repeats of a name."""
        if is_mutable(position):
            rehearse(self._start, position, self._watch)
        seen: set[Position] = set()
        skipped, iterator = 0, None
        for iterator, yielded in self._yields(position):
            move = self._checked(position, iterator, yielded)
            parts = parts_of(move)
            is_valid = not self.valid or all(self.passes("valid", part) for part in parts)
            if not is_valid or (known := name(move) if name else move) in seen:
                skipped += 1
                if skipped == _core.MAX_MOVES:
                    break
            else:
                seen.add(known)
                yield known, move
        else:
            return
        raise LimitError(
            f"{self._where(position, iterator)} has yielded {_core.MAX_MOVES:,} repeated or "
            "impossible moves, which is the limit; a rule must stop yielding by itself, as "
            "valid=... and bound=... do not end its loops"
        )

    def _yields(self, position: Position) -> Iterator[tuple[Moves, object]]:
        """Each with its source. If the rule proves to need more care, it is called again."""
        watch, given = self._watch, 0
        while True:
            version, (moves, _), number = watch.version, self.open(position), 0
            if isinstance(moves, Outcome):
                return
            while version == watch.version:
                try:
                    yielded = next(moves)
                except StopIteration as stop:
                    if stop.value is not None:
                        self.stated(position, stop.value, number > 0)
                    return
                except Disturbed:
                    break
                except Exception as error:
                    self.blame(error, "the rule", position)
                    raise
                number += 1
                if number > given:
                    given = number
                    yield moves, yielded

    def blame(self, error: BaseException, role: str, position: Position) -> None:
        if isinstance(error, Exception) and not _is_placed(error, position):
            add_position_note(error, role, position)
            self._blamed = id(error), position

    def trace(self, error: BaseException, line: list[Position], length: int) -> None:
        """Notes how the search came to the position of an error."""
        (blamed, position), self._blamed = self._blamed, (0, None)
        # The search has not entered a position whose first call fails.
        if blamed == id(error) and line and line[-1] is not position:
            line, length = [*line, position], length + 1
        if not isinstance(error, Exception) or length < 2:
            return
        error.add_note(f"winlose: the search came there by {line_of_play(line, length)}")
        if self.bare and isinstance(line[-1], tuple | range) and isinstance(line[-2], int):
            error.add_note(
                f"winlose: the rule has the one coordinate {self._signature.names[0]}, so the "
                f"{type(line[-1]).__name__} it yielded at {brief(line[-2])} was taken as one "
                "value; yield a bare value, or use `yield from` for several moves, or wl.Sum(...) "
                "for independent parts"
            )

    def no_verdict(self, role: str, position: Position) -> NoReturn:
        raise TypeError(
            f"{role} returned None at the position {brief(position)}; it must return True or False"
        )

    def returned(self, position: Any, value: object) -> Moves | Outcome:
        """The moves, or the result, of a rule that is no generator."""
        if value is None or (type(value) is list and type(position) is not list):
            return iter(value or ())
        if isinstance(value, Iterable) and not self._could_be_position(value, position):
            return iter(value)
        return self.stated(position, value, has_yielded=False)

    def _could_be_position(self, value: Iterable[object], position: object) -> bool:
        if isinstance(value, list) and isinstance(position, list):
            # Moves are often returned as a list, so only a board's own likeness is refused.
            is_alike = len(value) == len(position) and not any(map(is_sum, value))
            return is_alike and _list_depth(value) == _list_depth(position) < _core.MAX_NESTING
        if isinstance(value, tuple):
            if not isinstance(position, tuple) or not (
                self.bare or self._signature.fits(len(value))
            ):
                return False
        elif not (isinstance(value, frozenset) and isinstance(position, frozenset)):
            return isinstance(value, str | bytes | Sum) or type(value) is type(position)
        # Several positions nest deeper than one.
        depth = _depth(position)
        return bool(value) and not any(is_sum(item) or _depth(item) >= depth for item in value)

    def stated(self, position: Position, value: object, has_yielded: bool) -> Outcome:
        if isinstance(value, Outcome) and not has_yielded:
            return value
        if isinstance(value, Outcome):
            mend = " after a yield; a result must come first, so test for the end before any yield"
        elif isinstance(value, int | float):
            mend = (
                "; a result is wl.WIN, wl.LOSS or wl.DRAW for the player to move, and a next "
                "position is given with yield"
            )
        elif isinstance(value, Iterable) and not self._could_be_position(value, position):
            mend = ", but it is a generator; write `yield from` in place of `return`"
        else:
            mend = ", which could be one position" * isinstance(value, tuple | frozenset | list) + (
                "; yield each next position, or return a list of them, or return wl.WIN, wl.LOSS "
                "or wl.DRAW"
            )
        error = TypeError(f"{self._where(position)} returned {brief(value)}{mend}")
        self._blamed = id(error), position
        raise error

    def tidy(self, position: Position, iterator: Iterator[object], yielded: object) -> Position:
        """What the search holds for a yielded position or sum."""
        move = self._checked(position, iterator, yielded)
        return move if self.keys else map_parts(self._watch.objects.merged, move)

    def _checked(self, position: Position, iterator: Moves, yielded: object) -> Position:
        """A yielded position or sum, with Python's own ints and its defaults filled in."""
        try:
            return map_parts(self._whole, yielded)
        except BadValue as bad:
            verb = "yielded" if isinstance(iterator, types.GeneratorType) else "listed"
            problem = f"{self._where(position, iterator)} {verb} {brief(yielded)}: {bad}"
        raise TypeError(problem + self._likely_meaning(yielded, iterator))

    def _likely_meaning(self, yielded: object, iterator: Iterator[object]) -> str:
        """A second mend, where the mistake may be in the number of moves or parts."""
        several = (list, set, Iterator)
        if is_sum(yielded):
            if len(yielded.parts) == 1 and isinstance(yielded.parts[0], several):
                return ". If those are the parts, unpack them: wl.Sum(*parts)"
            return ". Each part of a Sum is a whole position"
        if not isinstance(iterator, types.GeneratorType):
            return ". Each item of what is returned is a whole position"
        if isinstance(yielded, several):
            return ". If those are several moves, write `yield from`"
        return ""

    def _whole(self, yielded: object) -> Position:
        signature = self._signature
        try:
            position = plain(yielded, has_key=self.keys is not None)
        except BadValue as bad:
            raise BadValue(f"a position cannot be or hold {bad}") from None
        if signature.bare:
            return position
        if not isinstance(position, tuple):
            mend = f"yield {signature.describe_count()}"
            if signature.fits(1):
                mend = "a tuple of one is written (x,)"
            if signature.fits(1) and signature.defaults:
                mend += ", and a parameter that is only a setting goes after a star: (x, *, ...)"
            raise BadValue(f"that is one value, but a position is a tuple {signature}; {mend}")
        if not signature.fits(len(position)):
            raise BadValue(
                f"that has {count(len(position), 'coordinate')}, but a position is {signature}; "
                f"yield {signature.describe_count()}"
            )
        return signature.completed(tuple(position))

    def _where(self, position: Position, iterator: Any = None) -> str:
        while isinstance(getattr(iterator, "gi_yieldfrom", None), types.GeneratorType):
            iterator = iterator.gi_yieldfrom
        frame = getattr(iterator, "gi_frame", None)
        frame = None if frame and is_ours(frame.f_code.co_filename) else frame
        place = (frame.f_code.co_filename, frame.f_lineno) if frame else self._last_line(position)
        line = f" ({describe_line(*place)})" if place else ""
        return f"at the position {brief(position)} the rule{line}"

    def _last_line(self, position: Position) -> tuple[str, int] | None:
        """Runs the rule again to see where it returns: a finished frame keeps no line."""
        place = None

        def watch(frame: types.FrameType, event: str, _: object) -> Any:
            nonlocal place
            if event == "return" and not is_ours(frame.f_code.co_filename):
                place = frame.f_code.co_filename, frame.f_lineno
            return watch

        coordinates, tracer = self._signature.coordinates(position), sys.gettrace()
        with contextlib.suppress(Exception):
            try:
                sys.settrace(watch)
                given = self.rule(*coordinates)
                if isinstance(given, types.GeneratorType):
                    deque(islice(given, _core.MAX_MOVES), maxlen=0)
            finally:
                sys.settrace(tracer)
        return place
