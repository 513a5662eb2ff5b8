"""Remoteness where games split. It does not follow from the parts, so sums are searched whole."""

import dataclasses
from collections import Counter
from collections.abc import Generator, Hashable
from typing import Any

from winlose._methods.cpython import CPython
from winlose._methods.job import Job
from winlose._model.move import Move, retargeted
from winlose._model.outcome import Outcome
from winlose._model.position import Position
from winlose._model.question import GRUNDY, OUTCOME, Question
from winlose._model.sum import is_sum, parts_of
from winlose._rule.rule import Rule

from .chooser import Chooser

#: Whether it is a sum; then the position, or the sum's parts with their counts.
_State = tuple[bool, Position]
_NONE = object()
_NAME = "whole sums"


def ask_whole(chooser: Chooser, question: Question, position: Position, job: Job) -> int | None:
    """Answers in a game of its own, whose positions are those of the rule and sums of them."""
    rule = chooser.rule

    #: Under the option `key`, states hold keys, and here is a position for each.
    known: dict[Hashable, Position] = {}

    def name(part: Position) -> Hashable:
        if rule.key_of is None:
            return part
        known.setdefault(key := rule.key_of(part), part)
        return key

    def named(held: Hashable) -> Position:
        return known[held] if rule.key_of else held

    def has_move(part: Position) -> bool:
        return rule.is_beyond(part) or next(rule.moves(part), _NONE) is not _NONE

    def state(position: Position) -> _State:
        if not is_sum(position):
            return False, name(position)
        for part in position:
            chooser.ask(GRUNDY, part, job)  # Raises where a sum has no meaning.
        return joined(Counter(), position)

    def joined(others: Counter[Position], move: Position) -> _State:
        parts = Counter(map(name, filter(has_move, parts_of(move))))
        return True, frozenset((others + parts).items())

    def moves(has_parts: bool, held: Any) -> Generator[_State | Move, None, Outcome | None]:
        if has_parts:
            parts = Counter(dict(held))
            for part in parts:
                others = parts - Counter([part])
                yield from (joined(others, move) for move in rule.moves(named(part)))
        elif has_move(named(held)):
            yield from (retargeted(state, move) for move in rule.full_moves(named(held)))
        else:
            return Outcome(chooser.ask(OUTCOME, named(held), job) or 0)
        return None

    def bound(has_parts: bool, held: Any) -> bool:
        return not any(map(rule.is_beyond, map(named, dict(held) if has_parts else [held])))

    fence = rule.options.bound and bound
    options = dataclasses.replace(rule.options, valid=None, bound=fence, key=None)
    try:
        whole = CPython(Rule(moves, options, is_watched=False), chooser.kept)
        return whole.ask(question, state(position), job, _NAME)
    finally:
        # What was asked of the parts on the way would only confuse the account.
        job.route.clear()
        job.route[_NAME, True] = (
            "remoteness does not follow from the parts of a sum, so CPython searched each sum as "
            "one position"
        )
