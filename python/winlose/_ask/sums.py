"""Remoteness where games split. It does not follow from the parts, so sums are searched whole."""

import dataclasses
from collections import Counter
from collections.abc import Generator
from typing import Any

from winlose._methods.cpython import InterpretedEngine
from winlose._methods.engine import Engine
from winlose._methods.job import Job
from winlose._model.outcome import Outcome
from winlose._model.sum import Sum
from winlose._rule.signature import Signature

#: Whether it is a sum; then the position, or the sum's parts with their counts.
_State = tuple[bool, Any]
_NONE = object()


def ask_whole(engine: Engine, question: str, position: Any, job: Job) -> int | None:
    """Answers in a game of its own, whose positions are those of `engine` and sums of them."""

    def has_move(part: Any) -> bool:
        return engine.is_beyond(part) or next(engine.moves(part), _NONE) is not _NONE

    def state(position: Any) -> _State:
        if type(position) is not Sum:
            return False, position
        for part in position:
            engine.ask("grundy", part, job)  # Raises where a sum has no meaning.
        return joined(Counter(), position)

    def joined(others: Counter[Any], move: Any) -> _State:
        parts = Counter(filter(has_move, move if type(move) is Sum else [move]))
        return True, frozenset((others + parts).items())

    def rule(is_sum: bool, held: Any) -> Generator[_State, None, Outcome | None]:
        if is_sum:
            parts = Counter(dict(held))
            for part in parts:
                others = parts - Counter([part])
                yield from (joined(others, move) for move in engine.moves(part))
        elif has_move(held):
            yield from map(state, engine.moves(held))
        else:
            return Outcome(engine.ask("outcome", held, job) or 0)
        return None

    def bound(is_sum: bool, held: Any) -> bool:
        return not any(map(engine.is_beyond, dict(held) if is_sum else [held]))

    options = dataclasses.replace(engine.options, valid=None, bound=engine.options.bound and bound)
    whole = InterpretedEngine(rule, Signature(rule, "the rule"), options)
    whole.stores, whole.store = engine.stores, "whole sums"
    return whole.ask(question, state(position), job)
