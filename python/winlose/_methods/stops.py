"""Calling the core, and putting into words why it gave up."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from winlose import _core
from winlose._core import Reason
from winlose._model.errors import LimitError
from winlose._model.position import Position
from winlose._model.table import Gap
from winlose._model.text import count, line_of_play, size

from .job import CoreJob, Job, OnDeepLine, Steps
from .machine import memory_ceiling
from .shutdown import in_core

T = TypeVar("T")
#: Makes a position of the form that it has in the core.
AsPosition = Callable[[Any], Position]

OUTGROWN = "a number outgrew 64 bits, or the rule raised an exception"
_FENCE = (
    "If the game is not meant to go on like that, mend the rule's conditions, or say which "
    "positions are possible with valid=...; if it is infinite, fence it in with bound=..."
)
_LIMITS = {
    Reason.MEMORY: "the search outgrew {memory}; ask about smaller positions, or raise the budget "
    "with game.using(memory=...).",
    Reason.DEPTH: f"a line of play is longer than the limit of {_core.MAX_DEPTH:,} moves; ask for "
    "a range that leads up to the position, so that it is solved from the end.",
    Reason.MOVES: f"a position has more than the limit of {_core.MAX_MOVES:,} moves; ask about "
    "smaller positions, or let the rule yield fewer, and see that its loops end.",
    Reason.SIZE: f"a position is larger than the limit of {size(_core.MAX_POSITION_BYTES)}, or "
    f"nests over {_core.MAX_NESTING} deep.",
}
_NO_MORE_MEMORY = (
    "the search outgrew the memory that this process may use, which is less than the budget; ask "
    "about smaller positions, or raise the limit set by ulimit or by the container."
)
_NOT_NORMAL_PLAY = {
    Reason.MISERE: "this game is misère",
    Reason.LOOP: "play can loop",
    Reason.STATED_WIN: "the rule returns wl.WIN",
    Reason.STATED_DRAW: "the rule returns wl.DRAW",
    Reason.AGAIN: "a move has again=True",
}


class Declined(Exception):
    """A method cannot answer, so the next is tried. The argument is the reason."""


class Unsuited(Declined):
    """The method is not for this kind of rule, so `explain()` leaves it out."""


class TimedSum(Exception):
    """The remoteness of a sum is wanted, and it does not follow from that of the parts."""


class OutOfMemory(Exception):
    """`error` is for the user, unless freeing what is kept makes room."""

    def __init__(self, error: Exception) -> None:
        self.error = error


def call_core(
    work: Callable[[CoreJob], T],
    job: Job,
    first_cell: int = 0,
    as_position: AsPosition | None = None,
    held: int | None = None,
    on_deep_line: OnDeepLine = None,
) -> T:
    """Adds the core's route to the job's. `held` is the bytes that the caller could free."""
    steps: Steps = []
    core_job = job.for_core(steps, (held or 0) + _beyond_reach(job), on_deep_line)
    try:
        return in_core(lambda: work(core_job))
    except _core.Stopped as stopped:
        stop: _core.Stop = stopped.args[0]
    finally:
        job.route.update((step[:2], step[2]) for step in steps if not isinstance(step, int))
        job.slow_yields = [step for step in steps if isinstance(step, int)]
    match stop.reason:
        case Reason.GAP:
            raise Gap(first_cell + (stop.cell or 0))
        case Reason.REFUSED:
            raise LimitError(stop.words)
        case Reason.DECLINED:
            raise Declined(stop.words)
        case Reason.OVERFLOW:
            raise Declined(OUTGROWN)
        case Reason.TIMED_SUM:
            raise TimedSum
    line = list(map(as_position, stop.line)) if as_position else stop.line
    error = error_for(stop.reason, line, job, stop.length)
    raise OutOfMemory(error) if stop.reason == Reason.MEMORY and held is not None else error


def _beyond_reach(job: Job) -> int:
    """The bytes of the budget that the system would not give."""
    return 0 if job.has_default_memory else max(job.memory - memory_ceiling(), 0)


def error_for(reason: Reason, line: Sequence[Position], job: Job, length: int = 1) -> Exception:
    """Of a long line of play, `line` holds just the two ends."""
    shown = line_of_play(line, length)
    if reason in _LIMITS:
        limit = _LIMITS[reason].format(memory=job.describe_memory())
        if reason == Reason.MEMORY and _beyond_reach(job):
            limit = _NO_MORE_MEMORY
        what = f"The line of play, {count(length, 'position')} long"
        place = f" {'The position' if length == 1 else what}: {shown}. {_FENCE}"
        return LimitError(limit + place if line else limit)
    if reason == Reason.SCORE_LOOP:
        return ValueError(
            f"with scoring=True play must end, but it can loop: {shown}. Put what ends it into "
            "the position, such as a count of the passes or of the moves that are left"
        )
    where = "" if not line else f" (at {shown})" if length == 1 else f": {shown}"
    mend = (
        "In place of a Sum, write a rule with wl.game that keeps all the parts in one position, "
        "such as a sorted tuple"
    )
    if job.question and job.question.needs_normal_play:
        mend += f". In place of {job.question.name}, ask for wins, outcome or remoteness"
    return ValueError(
        "Grundy values and sums need normal play that always ends in a loss for the player to "
        f"move, but {_NOT_NORMAL_PLAY[reason]}{where}. {mend}"
    )
