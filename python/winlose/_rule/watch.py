"""Keeping track of edits to what a rule reads, and of what the rule itself changes."""

import collections
import functools
import gc
import inspect
import itertools
from collections.abc import Callable, Iterator
from typing import Any

from winlose._model.position import Position

from .objects import Objects, is_mutable
from .options import Function
from .snapshot import Change, Checks, Snapshot, is_exhausted

#: The first calls of a rule are probed: so many, or fewer if they would compare so many items.
_PROBED_CALLS, _PROBED_ITEMS = 12, 20_000
#: After that one call is probed in so many, and in so many more for each item compared.
_SKIPPED_CALLS, _SKIPPED_PER_ITEM = 5000, 100
#: The answers for objects are dropped once this many have been asked about.
_MAX_ASKED = 500
#: Iterators that rules have used up, so that asking again meets the same refusal.
_SPENT: collections.deque[object] = collections.deque(maxlen=100)
_NO_CHECKS: Checks = [], []


class Disturbed(Exception):
    """What has been read of the rule cannot be trusted, so the reading starts again."""


def _gives_iterators(cache: Any) -> bool:
    if inspect.isgeneratorfunction(cache.__wrapped__):
        return True
    held = gc.get_referents(cache)
    tables = [table.values() for table in held if type(table) is dict]
    results = [result for table in tables for result in itertools.islice(table, 100)]
    return any(isinstance(result, Iterator) for result in held[:100] + results)


def _used_up(name: str) -> TypeError:
    return TypeError(
        f"{name or 'something that the rule reads'} is or holds an iterator, which is used up by "
        "one reading, so later positions would miss their moves; make it again as a list, "
        "with list(...)"
    )


class Watch:
    """A rule is run lazily and on its own objects, until it is seen to need more care."""

    def __init__(self, functions: list[Function]) -> None:
        self._functions = functions
        self.objects = Objects()
        self.objects.may_merge = bool(functions)
        #: The state that the kept answers are for, that of the objects asked about, and the latest.
        self._snapshot: Snapshot | None = None
        self._asked: Snapshot | None = None
        self._latest: Snapshot | None = None
        self._asked_about: list[Position] = []
        #: Counts the fresh starts.
        self.edits = 0
        #: The user's code has run since the snapshot was last compared.
        self.has_run = False
        #: The rule changes what its calls share, so no call may run while another is suspended.
        self.reads_ahead = False
        #: Some call has been left suspended.
        self.has_suspended = False
        #: Goes up whenever earlier readings prove unsound.
        self.version = 0
        self.on_doubt: Callable[[], None] = lambda: None
        #: Cached functions that give iterators.
        self._caches: list[Any] = []
        #: How often each name has been seen to change while the rule ran.
        self._sightings: collections.Counter[str] = collections.Counter()
        self._cached_before = 0
        #: Kept because a search passes over errors where it reads more than it must.
        self._refusal: TypeError | None = None
        self._probes_left = _PROBED_CALLS if functions else 0
        self._calls = self._calls_probed = self._calls_reviewed = 0

    def is_stale(self) -> bool:
        if self._snapshot is None:
            return bool(self._functions)
        if self._asked and not (len(self._asked_about) < _MAX_ASKED and self._asked.is_current()):
            return True
        return not self._snapshot.is_current()

    def checks(self) -> Checks | None:
        """They pass while the answers kept for plain data hold, if any checks can tell."""
        if self._snapshot is None:
            return None if self._functions else _NO_CHECKS
        return self._snapshot.checks if self._snapshot.is_complete else None

    def expire(self) -> None:
        self._snapshot = None

    def start_afresh(self) -> None:
        self.edits += 1
        self.has_run, self._probes_left = False, _PROBED_CALLS
        self._asked_about = []
        self._take_snapshots()

    def _take_snapshots(self) -> None:
        self._latest = None
        self._snapshot = self.latest()
        self._asked = Snapshot(self._asked_about) if self._asked_about else None
        self.objects.asked = self._asked.objects if self._asked else {}

    def latest(self) -> Snapshot:
        """The state of what the rule reads, at this moment."""
        if self._latest is None or self._latest.changes():
            self._latest = snapshot = Snapshot(self._functions)
            self.objects.in_rule = snapshot.objects
            if snapshot.caches or "id" in snapshot.names.read or not snapshot.is_complete:
                self._stop_merging()
        self._cached_before = _cached(self._latest)
        return self._latest

    def adopt(self, position: Position) -> None:
        """The user holds the position's objects, and may change them before the next question."""
        self._asked = self._asked or Snapshot([])
        before = len(self._asked.objects)
        self._asked.extend(position if type(position) is tuple else [position])
        if len(self._asked.objects) > before:
            self._asked_about.append(position)
        self.objects.asked = self._asked.objects
        if not self._asked.is_complete:
            self._stop_merging()

    def release(self) -> None:
        """The kept answers do not depend on the objects that were asked about."""
        self._asked, self._asked_about, self.objects.asked = None, [], {}

    def snapshots_of(self, positions: list[Position]) -> list[Snapshot]:
        """Between them they hold the present state of the positions' objects."""
        if not (roots := list(filter(is_mutable, positions))):
            return []
        if self._asked and not self._asked.changes():
            return [self._asked, Snapshot(roots, apart_from=self._asked.objects)]
        return [Snapshot(roots, apart_from=())]

    def _changes(self) -> list[Change]:
        return [c for s in (self._snapshot, self._asked) if s for c in s.changes()]

    def accept_own_changes(self) -> bool:
        """A rule may fill a cache or count its calls. False if anything else has changed."""
        self.has_run = False
        if not (changes := self._changes()):
            return True
        names = [s.names for s in (self._snapshot, self._asked) if s]

        def is_own(change: Change) -> bool:
            name = change.place.name
            return (
                change.how == "advanced"
                or self._sightings[name] > 1
                or (change.how == "grown" and isinstance(change.thing, collections.defaultdict))
                or any(name in (n.written if change.how == "rebound" else n.mutated) for n in names)
            )

        if self._snapshot is None or not all(map(is_own, changes)):
            return False
        self._take_snapshots()
        return True

    def is_due(self) -> bool:
        """Counts a call of the rule, and says whether to probe it."""
        self._calls += 1
        if self._probes_left <= 0 and self._calls - self._calls_probed < self._interval():
            return False
        self._calls_probed = self._calls
        return bool(self._functions)

    def _interval(self) -> int:
        size = sum(s.size for s in (self._latest, self._asked) if s)
        return _SKIPPED_CALLS + _SKIPPED_PER_ITEM * size

    @property
    def is_probing(self) -> bool:
        return self._probes_left > 0

    def count_probe(self, items: int) -> None:
        self._probes_left -= min(1 + items * _PROBED_CALLS // _PROBED_ITEMS, _PROBED_CALLS // 2)

    def calls_to_skip(self) -> int:
        if self.reads_ahead or self.is_probing:
            return 0
        self.has_suspended = True
        return self._interval()

    def before_search(self) -> int:
        """Gives the version."""
        snapshot, self._refusal = self._snapshot, None
        if snapshot and (snapshot.iterators or snapshot.caches):
            for place, iterator in snapshot.iterators:
                is_looped = place.name in snapshot.names.looped
                if (is_looped and is_exhausted(iterator)) or any(iterator is s for s in _SPENT):
                    raise _used_up(place.name)
        return self.version

    def was_sound(self, version: int) -> bool:
        """Whether a search that began at this version has read the rule with enough care."""
        if self._refusal:
            raise self._refusal
        snapshot = self._snapshot
        if snapshot and version == self.version and self._calls != self._calls_reviewed:
            self._calls_reviewed = self._calls
            self.review(snapshot, self._asked.changes() if self._asked else [], is_step=False)
        return version == self.version

    def review(self, before: Snapshot, in_positions: list[Change], is_step: bool = True) -> None:
        """Takes more care from here on, if what the rule has changed calls for it."""
        changes = [c for c in before.changes() if not before.is_write_only(c.place)]
        self._refuse_iterators(before, changes, is_step)
        if is_step:
            self._sightings.update({change.place.name for change in changes})
        if changes or in_positions:
            self._stop_merging()
        altered = [c for c in changes if c.how != "advanced" and not c.is_filling]
        changing = {kind for change in altered for kind in change.place.owners}
        is_news = self.objects.are_copied and not changing <= self.objects.changing
        self.objects.changing |= changing
        if not (self.objects.are_copied or all(change.spares_position for change in in_positions)):
            is_news = self.objects.are_copied = True
        for cache in before.caches:
            if cache not in self._caches and _gives_iterators(cache):
                self._caches.append(cache)
                is_news = True
        if is_news or (altered and not self.reads_ahead):
            self.reads_ahead = True
            self._doubt(is_news or self.has_suspended or not is_step)

    def _doubt(self, is_unsound: bool) -> None:
        if is_unsound:
            self.version += 1
            self.on_doubt()

    def _stop_merging(self) -> None:
        objects = self.objects
        if objects.may_merge:
            objects.may_merge = False
            self._doubt(objects.has_merged and not objects.are_copied)

    def _refuse_iterators(self, before: Snapshot, changes: list[Change], is_step: bool) -> None:
        """A rule may draw on an iterator by `next`, or to extend a table that it keeps."""
        cached = _cached(before) - (self._cached_before if is_step else 0)
        is_kept = cached > 0 or any(
            c.how != "advanced" and not (c.how == "rebound" and type(c.thing) is int)
            for c in changes
        )
        for (name, _), how, thing in changes:
            if name in before.names.stepped:
                continue
            spent: list[object] = []
            if how == "grown" and isinstance(thing, dict):
                spent = [value for value in thing.values() if hasattr(value, "__next__")]
            elif how == "advanced":
                is_emptied = name in before.names.looped and is_exhausted(thing)
                if is_emptied or not (is_kept or isinstance(thing, itertools.count)):
                    spent = [thing]
            if spent:
                _SPENT.append(spent[0])
                self.expire()
                self._refusal = _used_up(name)
                raise self._refusal

    def clear_caches(self) -> None:
        for cache in self._caches:
            cache.cache_clear()

    def check_caches(self) -> None:
        for cache in self._caches:
            if cache.cache_info().hits:
                raise TypeError(
                    f"{cache.__name__} gives an iterator, so its cache hands back one that is "
                    "used up; remove the cache, or return a tuple"
                )

    def uncached(self, test: Function | None) -> Function | None:
        """`valid` or `bound`, such that it meets no iterator from an earlier call."""
        if test is None or not self._caches:
            return test

        @functools.wraps(test)
        def afresh(*coordinates: object) -> object:
            self.clear_caches()
            verdict = test(*coordinates)
            self.check_caches()
            return verdict

        return afresh


def _cached(snapshot: Snapshot) -> int:
    return sum(cache.cache_info().currsize for cache in snapshot.caches)
