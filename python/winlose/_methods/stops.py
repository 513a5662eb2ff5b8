"""Why a solver gave up, in words."""

from typing import Any

from winlose import _core
from winlose._model.errors import LimitError
from winlose._model.text import count, line_of_play, size

from .job import Job

_FENCE = (
    "If the game is not meant to go on like that, mend the rule's conditions, or say which "
    "positions are possible with valid=...; if it is infinite, fence it in with bound=..."
)
_NEEDS = "Grundy values and sums need normal play that always ends"


class TimedSum(Exception):
    """The remoteness of a sum is wanted, and it does not follow from that of the parts."""


class Overflow(Exception):
    """Native code cannot go on, and CPython must take the question over."""


def explain_stop(reason: str, details: tuple[Any, ...], job: Job) -> Exception:
    if reason == "refused":
        return LimitError(details[0])
    if reason == "overflow":
        return Overflow()
    if reason == "timed sum":
        return TimedSum()
    line, length = details
    shown = line_of_play(line, length)
    following = f" The line of play, {count(length, 'position')} long: {shown}." if line else ""
    if length == 1:
        following = f" The position: {shown}."
    if reason in ("memory", "depth", "moves", "size"):
        limit = {
            "memory": f"the search outgrew {job.describe_memory()}; ask about smaller positions, "
            "or raise the budget with game.using(memory=...).",
            "depth": f"a line of play is longer than the limit of {_core.MAX_DEPTH:,} moves; ask "
            "for a range that leads up to the position, so that it is solved from the end.",
            "moves": f"a position has more than the limit of {_core.MAX_MOVES:,} moves; ask about "
            "smaller positions, or let the rule yield fewer, and see that its loops end.",
            "size": f"a position is larger than the limit of {size(_core.MAX_POSITION_BYTES)}, or "
            f"nests over {_core.MAX_NESTING} deep.",
        }[reason]
        return LimitError(f"{limit}{following} {_FENCE}" if line else limit)
    cause = {
        "misere": "this game is misère",
        "loop": "play can loop",
        "WIN": "the rule returns wl.WIN",
        "DRAW": "the rule returns wl.DRAW",
    }[reason]
    where = "" if not line else f" (at {shown})" if length == 1 else f": {shown}"
    return ValueError(
        f"{_NEEDS} in a loss for the player to move, but {cause}{where}. In place of a Sum, keep "
        "all its parts in one position, such as a tuple. In place of grundy, ask for wins, outcome "
        "or remoteness"
    )
