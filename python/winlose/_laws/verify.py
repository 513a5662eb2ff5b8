"""Testing a strategy against every defence."""

import inspect
from collections.abc import Iterator
from typing import Any

from winlose._ask.play import END, Player, footprint
from winlose._methods.engine import Engine
from winlose._methods.job import Job
from winlose._model.errors import LimitError
from winlose._model.position import BadValue, plain
from winlose._model.sum import Sum
from winlose._model.text import brief, count, line_of_play
from winlose._model.verdict import Verdict
from winlose._rule.options import Function
from winlose._rule.signature import call, require_function


class _Refuted(Exception):
    """The argument says how the current line beats the strategy."""


class StrategyCheck:
    """A depth-first search over the positions that the strategy hands to the opponent.

    What follows such a position depends on nothing before it, even for a strategy that looks at
    `previous`, so each is examined once.
    """

    def __init__(self, engine: Engine, strategy: Function, job: Job) -> None:
        self._engine, self._strategy, self._job = engine, strategy, job
        self._player = Player(engine, job)
        self._wants_previous = wants_previous(strategy)
        self._line: list[Any] = []
        #: For each position handed over: whether every defence from it has been beaten.
        self._beaten: dict[Any, bool] = {}
        self._bytes = 0
        self._left_bound = False

    def run(self, line: list[Any], moves_first: bool) -> Verdict:
        """`line` holds the first position, and grows into the counterexample."""
        [position] = line
        if type(position) is Sum:
            self._player.answer("grundy", position)  # Raises where a sum has no meaning.
        else:
            names = self._engine.signature.first_names(len(self._coordinates(position)))
            keywords = {"previous": None} if self._wants_previous else {}
            require_function("the strategy", self._strategy, names, **keywords)
        self._line = line
        try:
            if not moves_first or self._reply(None):
                self._try_all_defences()
        except _Refuted as refuted:
            sentence = f"Refuted: after {line_of_play(self._line)}, {refuted}."
            return Verdict("refuted", sentence, self._line)
        if self._left_bound:
            return Verdict("unknown", "Unknown: no defence was found, but play leaves the bound.")
        examined = count(len(self._beaten), "position")
        return Verdict(
            "holds",
            f"The strategy wins from {brief(position)} against every defence "
            f"({examined} examined).",
        )

    def _try_all_defences(self) -> None:
        line = self._line
        stack = [(len(line), self._defences())]
        while stack:
            length, defences = stack[-1]
            del line[length:]
            defence = next(defences, END)
            if defence is END:
                self._beaten[line[-1]] = True
                stack.pop()
                continue
            line.append(defence)
            if self._reply(line[-2]) and not self._beaten.get(line[-1]):
                stack.append((len(line), self._defences()))

    def _defences(self) -> Iterator[Any]:
        position = self._line[-1]
        if position in self._beaten:
            raise _Refuted("the opponent can repeat moves for ever")
        self._beaten[position] = False
        self._bytes += footprint(position) + 100
        if self._bytes + 500 * len(self._line) > self._job.memory:
            raise LimitError(
                f"checking the strategy outgrew {self._job.describe_memory()}, in the line "
                f"{line_of_play(self._line)}; start from a smaller position, fence the game in "
                "with bound=..., or raise the budget with game.using(memory=...)"
            )
        return iter(()) if self._is_over(wanted=-1) else self._player.moves(position)

    def _is_over(self, wanted: int) -> bool:
        """Whether the line ends here. It must end with `wanted` for the player to move."""
        position = self._line[-1]
        if self._player.is_beyond(position):
            self._left_bound = True
            return True
        if next(self._player.moves(position), END) is not END:
            return False
        outcome = self._player.answer("outcome", position)
        if outcome != wanted:
            raise _Refuted("the game is drawn" if outcome == 0 else "the strategy has lost")
        return True

    def _reply(self, previous: Any) -> bool:
        """Adds the strategy's move to the line. False if the line has ended."""
        if self._is_over(wanted=1):
            return False
        position = self._line[-1]
        keywords = {"previous": previous} if self._wants_previous else {}
        if type(position) is Sum:
            role = f"at {brief(position)} the strategy gets the whole Sum as one value, so it"
            require_function(role, self._strategy, ["position"], **keywords)
        move = call("the strategy", self._strategy, self._coordinates(position), **keywords)
        legal = self._legal_twin(position, move)
        if legal is END:
            example = brief(next(self._player.moves(position)))
            raise _Refuted(
                f"the strategy answers {brief(move)}, which is not a legal move such as {example}"
            )
        self._line.append(legal)
        return True

    def _coordinates(self, position: Any) -> tuple[Any, ...]:
        return (
            (position,) if type(position) is Sum else self._engine.signature.coordinates(position)
        )

    def _whole(self, move: Any) -> Any:
        move, signature = plain(move), self._engine.signature
        if isinstance(move, tuple) and not signature.bare and signature.fits(len(move)):
            return signature.position(move)
        return move

    def _legal_twin(self, position: Any, move: Any) -> Any:
        try:
            move = Sum(*map(self._whole, move)) if type(move) is Sum else self._whole(move)
        except BadValue as bad:
            raise TypeError(
                f"at {brief(position)} the strategy returned {brief(move)}, which is or holds {bad}"
            ) from None
        allowed = None if type(position) is Sum else self._engine.allows(position, move)
        if allowed is not None:
            return move if allowed else END
        return next((legal for legal in self._player.moves(position) if legal == move), END)


def wants_previous(strategy: Function) -> bool:
    try:
        parameter = inspect.signature(strategy).parameters.get("previous")
    except (TypeError, ValueError):
        return False
    return parameter is not None and parameter.kind is parameter.KEYWORD_ONLY
