"""Pointers for a call that went wrong, or that is unlikely to mean what it says."""

import dis
import inspect
import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from winlose._model.cells import Cells, is_axis, mend_for_packed
from winlose._model.place import warn
from winlose._model.position import OR_A_KEY, key_for
from winlose._model.text import brief, count
from winlose._rule.options import Options
from winlose._rule.rule import Rule

from .positions import Positions

_MAKE_ARRAYS = frozenset({"array", "asarray", "reshape"})
_CALLS = {
    "wins(...)": "solve win winning winner is_win is_winning can_win who_wins first_wins table",
    "wins(...), which is False where the mover does not win": (
        "lose loses losing is_loss is_losing losing_positions winning_positions p_positions "
        "n_positions is_p_position is_n_position"
    ),
    "outcome(...)": "result value evaluate minimax negamax is_draw draws outcomes",
    "score(...)": "scores points margin difference payoff best_score",
    "line(...).totals": "total totals",
    "grundy(...)": (
        "nimber nimbers sg g mex nim_value nim_values grundy_value grundy_values grundy_number "
        "sprague_grundy sg_value"
    ),
    "remoteness(...)": "depth distance plies length moves_to_win depth_to_mate",
    "moves(...)": (
        "legal_moves possible_moves get_moves options successors children next_positions "
        "next_moves is_over is_terminal"
    ),
    "best_move(...)": "move strategy optimal_move winning_move next_move get_move bestmove hint",
    "winning_moves(...)": "best_moves optimal_moves good_moves",
    "positions(...)": "reachable states all_positions all_states reachable_positions",
    "line(...)": "pv principal_variation best_line optimal_play playout",
    "plot(...)": "show draw heatmap visualize visualise",
    "guess(...)": "formula law pattern conjecture",
    "prove(claim)": "proof",
    "clear()": "reset cache_clear",
}


def for_attribute(name: str) -> str | None:
    """The call that someone who tried this name is after."""
    if name in vars(Options()):
        return f"it is an option, so write game.using({name}=...)"
    wanted = name.lower().replace("_", "")
    for call, names in _CALLS.items():
        if not name.startswith("_") and wanted in names.replace("_", "").split():
            return f"ask game.{call}"
    return None


def for_keywords(
    positions: Positions,
    method: Callable[..., object],
    given: Sequence[object],
    keywords: Mapping[str, object],
) -> str | None:
    """The right call, where coordinates or options were given to a method as keywords."""
    own, name, signature = (
        inspect.signature(method).parameters,
        method.__name__,
        positions.signature,
    )
    starred = [i for i, p in enumerate(own.values()) if p.kind is p.VAR_POSITIONAL]
    strays = {k: v for k, v in keywords.items() if k not in own or k in ("coords", "position")}
    if not starred or not strays:
        return None
    if options := [k for k in strays if k in vars(Options()) and k not in signature.names]:
        changes = ", ".join(f"{key}={brief(strays[key])}" for key in options)
        return f"{options[0]} is an option of the game: write game.using({changes}).{name}(...)"
    if unknown := [key for key in strays if key not in (*signature.names, signature.rest)]:
        return f"{name} has no keyword {unknown[0]}; give the coordinates {signature} in order"
    # Before the coordinates come `self`, and perhaps a claim or a strategy.
    words = [*list(own)[1 : starred[0]], *map(brief, given[starred[0] - 1 :])]
    defaults = dict(zip(signature.names[signature.required :], signature.defaults, strict=True))
    for coordinate in signature.names[len(given) - starred[0] + 1 :]:
        known = defaults | strays
        if coordinate not in defaults or strays.keys() & signature.names:
            words.append(brief(known[coordinate]) if coordinate in known else coordinate)
        strays.pop(coordinate, None)
    if signature.rest in strays:
        words.append(f"*{brief(strays[signature.rest])}")
    words += [f"{key}={brief(keywords[key])}" for key in keywords if _is_keyword(own.get(key))]
    call = f"game.{name}({', '.join(words)})"
    return f"coordinates are given in the order {signature}, without their names: write {call}"


def _is_keyword(parameter: inspect.Parameter | None) -> bool:
    return parameter is not None and parameter.kind is parameter.KEYWORD_ONLY


def for_packed_range(positions: Positions, given: Sequence[object]) -> str | None:
    """A range inside a tuple is a part of one position, which the rule has failed on."""
    for place, value in enumerate(given):
        is_packed = type(value) is tuple and any(
            isinstance(item, range) if positions.has_key else is_axis(item) for item in value
        )
        if is_packed and not positions.has_start:
            names = positions.signature.first_names(len(given))
            return (
                f"coordinate {names[place]} is the one value {brief(value)}, as a range inside a "
                f"tuple is no axis. {mend_for_packed(names, given)}"
            )
    return None


def for_arrays(positions: Positions, given: Sequence[object]) -> Iterator[str]:
    """The rule has failed on an integer, where it may have expected the whole array.

    Or, under a key, the other way round.
    """
    for name, value in zip(positions.signature.first_names(len(given)), given, strict=True):
        if not isinstance(value, np.ndarray) or not value.ndim:
            continue
        if not positions.has_key:
            yield _taken_as_many(name, value)
        elif value.ndim == 1:
            yield (
                f"with key=..., the array given as {name} is one value; for many positions write "
                "a range, or wl.Each(...)"
            )


def warn_of_boards(rule: Rule, cells: Cells) -> None:
    """A rule that calls `np.array` on a coordinate takes an integer for a board, without error."""
    code = getattr(rule.function, "__code__", None)
    if code is None or _MAKE_ARRAYS.isdisjoint(code.co_names) or rule.options.start:
        return
    loaded = [step.argval for step in dis.get_instructions(code) if step.opname.startswith("LOAD")]
    boards = [name for call, name in itertools.pairwise(loaded) if call in tuple(_MAKE_ARRAYS)]
    for name, value in zip(rule.signature.names, cells.values, strict=False):
        if isinstance(value, np.ndarray) and name in boards:
            warn(_taken_as_many(name, value))


def _taken_as_many(name: str, array: NDArray[Any]) -> str:
    return (
        f"the array given as {name} was taken as {count(array.size, 'position')}, each with one of "
        f"its integers. If it is one board, {OR_A_KEY.format(key_for(array))}"
    )
