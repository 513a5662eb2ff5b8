"""All the positions that can be reached from one."""

import itertools

from winlose._methods.runaway import endless_from
from winlose._model.errors import LimitError
from winlose._model.position import Position, footprint
from winlose._model.text import brief, line_of_play, size

from .sums import Asker

#: What the list may take unless `memory` is given, so that an endless game is refused in seconds.
_USUAL_ROOM = 250 * 10**6
#: A position's places in the list and in the set of those seen, just after both have grown.
_PLACES = 140
#: With so many positions, and with each further doubling, the game may be proved endless.
_FIRST_DOUBT = 4096
_MOVES_A_REPORT = 64
_FENCE = "if the game is infinite, fence it in with bound=..."


def reachable(asker: Asker, position: Position) -> list[Position]:
    """Breadth first. A position beyond the bound is listed, and its moves are not followed."""
    reader, watch = asker.rule.reader, asker.rule.watch
    try:
        while True:
            version = watch.before_search()
            reader.admit(position)
            found = _listed(asker, position, version)
            # Otherwise the rule has proved to need more care than it was given.
            if watch.was_sound(version):
                return found
    finally:
        reader.release()


def _listed(asker: Asker, start: Position, version: int) -> list[Position]:
    rule, job = asker.rule, asker.job
    room = min(job.memory, _USUAL_ROOM) if job.has_default_memory else job.memory
    name, is_keyed = rule.namer(), rule.options.key is not None
    found, seen, taken, doubt = [start], {name(start)}, 0, _FIRST_DOUBT
    moves_read = itertools.count(1)
    for position in found:
        if rule.watch.version != version:
            break
        if rule.options.bound and rule.is_beyond(position):
            continue
        for key, move in rule.named_moves(position, name):
            if not next(moves_read) % _MOVES_A_REPORT:
                job.step(_MOVES_A_REPORT)
            if key not in seen:
                seen.add(key)
                found.append(move)
                taken += _PLACES + footprint(move) + (footprint(key) if is_keyed else 0)
                if taken > room:
                    raise _too_many(asker, found, room)
        if len(found) >= doubt:
            doubt *= 2
            if line := endless_from(rule, found[-1]):
                raise LimitError(
                    f"there is no end to the positions that can be reached from {brief(start)}: "
                    f"the rule always has another move in {line_of_play(line[:4])} -> ... "
                    f"Give each move a test that stops it; {_FENCE}"
                )
    return found


def _too_many(asker: Asker, found: list[Position], room: int) -> LimitError:
    limit = asker.job.describe_memory()
    if room < asker.job.memory:
        limit = f"{size(room)}, which is the limit unless memory is given"
    return LimitError(
        f"the positions that can be reached from {brief(found[0])} are too many to list: the first "
        f"{len(found):,}, as far as {brief(found[-1])}, take {limit}. Start nearer the end, or "
        f"raise the budget with game.using(memory=...); {_FENCE}{asker.rule.watch.objects.advice()}"
    )
