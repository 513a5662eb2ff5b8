"""Testing a strategy against every defence."""

import contextlib
from collections import Counter
from collections.abc import Hashable, Iterator

from winlose._ask.play import END, Player
from winlose._ask.solver import Solver
from winlose._model.errors import LimitError
from winlose._model.position import BadValue, Coordinates, Position, footprint, plain
from winlose._model.question import GRUNDY, OUTCOME
from winlose._model.sum import is_sum, map_parts
from winlose._model.text import brief, count, line_of_play
from winlose._model.verdict import Verdict
from winlose._rule.exact import exact, is_compared
from winlose._rule.options import Function
from winlose._rule.signature import call, require_function, signature_of

#: How often a line may come back to a key, each time with another position.
_MOST_RETURNS = 100


class _Circling(Exception):
    """The line keeps coming back to a key, but positions differ, as they do if they count moves."""


class _Refuted(Exception):
    """The argument says how the current line beats the strategy."""


def verify(solver: Solver, strategy: Function, line: list[Position], moves_first: bool) -> Verdict:
    """`line` holds the first position, and grows into the counterexample."""
    with solver.player() as player:
        return _StrategyCheck(player, strategy).run(line, moves_first)


class _StrategyCheck:
    """A depth-first search over the positions that the strategy hands to the opponent.

    What follows such a position depends on nothing before it, even for a strategy that looks at
    `previous`, so each is examined once. A strategy need not treat alike positions whose keys are
    equal, so here they are told apart.
    """

    def __init__(self, player: Player, strategy: Function) -> None:
        self._player, self._rule, self._job = player, player.rule, player.job
        self._strategy = strategy
        self._wants_previous = wants_previous(strategy)
        self._line: list[Position] = []
        #: For each position handed over: whether every defence from it has been beaten.
        self._beaten: dict[Hashable, bool] = {}
        #: The keys of those that are on the line.
        self._open: Counter[Hashable] = Counter()
        self._bytes = 0
        self._left_bound = False

    def run(self, line: list[Position], moves_first: bool) -> Verdict:
        [position] = line
        if is_sum(position):
            self._player.answer(GRUNDY, position)  # Raises where a sum has no meaning.
        else:
            names = self._rule.signature.first_names(len(self._coordinates(position)))
            keywords = {"previous": None} if self._wants_previous else {}
            require_function("the strategy", self._strategy, names, **keywords)
        self._line = line
        try:
            if not moves_first or self._reply(None):
                self._try_all_defences()
        except _Refuted as refuted:
            sentence = f"Refuted: after {line_of_play(self._line, arrow='→')}, {refuted}."
            return Verdict("refuted", sentence, self._line)
        except _Circling:
            return Verdict(
                "unknown",
                f"Unknown: in the line {line_of_play(self._line, arrow='→')}, the opponent comes "
                f"back {_MOST_RETURNS} times to one key, though no position is quite repeated.",
            )
        if self._left_bound:
            return Verdict("unknown", "Unknown: no defence was found, but play leaves the bound.")
        examined = count(len(self._beaten), "position")
        return Verdict(
            "holds",
            f"The strategy wins from {brief(position)} against every defence "
            f"({examined} examined).",
        )

    def _try_all_defences(self) -> None:
        line, rule = self._line, self._rule
        stack = [(len(line), self._defences())]
        while stack:
            length, defences = stack[-1]
            del line[length:]
            defence = next(defences, END)
            if defence is END:
                self._beaten[rule.exactly(line[-1])] = True
                if rule.key_of:
                    self._open[rule.key_of(line[-1])] -= 1
                stack.pop()
                continue
            line.append(defence)
            if self._reply(line[-2]) and not self._beaten.get(rule.exactly(line[-1])):
                stack.append((len(line), self._defences()))

    def _defences(self) -> Iterator[Position]:
        position = self._line[-1]
        if (exactly := self._rule.exactly(position)) in self._beaten:
            raise _Refuted("the opponent can repeat moves for ever")
        self._beaten[exactly] = False
        self._bytes += footprint(position) + 150
        if self._rule.key_of:
            self._bytes += footprint(exactly)
            self._open[key := self._rule.key_of(position)] += 1
            if self._open[key] > _MOST_RETURNS:
                raise _Circling
        if self._bytes + 500 * len(self._line) > self._job.memory:
            raise LimitError(
                f"checking the strategy outgrew {self._job.describe_memory()}, in the line "
                f"{line_of_play(self._line)}; start from a smaller position, fence the game in "
                "with bound=..., or raise the budget with game.using(memory=...)"
            )
        return iter(()) if self._is_over(wanted=-1) else self._player.moves(position, every=True)

    def _is_over(self, wanted: int) -> bool:
        """Whether the line ends here. It must end with `wanted` for the player to move."""
        position = self._line[-1]
        if self._rule.is_beyond(position):
            self._left_bound = True
            return True
        if next(self._player.moves(position), END) is not END:
            return False
        outcome = self._player.answer(OUTCOME, position)
        if outcome != wanted:
            raise _Refuted("the game is drawn" if outcome == 0 else "the strategy has lost")
        return True

    def _reply(self, previous: Position) -> bool:
        """Adds the strategy's move to the line. False if the line has ended."""
        if self._is_over(wanted=1):
            return False
        position = self._line[-1]
        keywords = {"previous": self._lent(previous)} if self._wants_previous else {}
        if is_sum(position):
            role = f"at {brief(position)} the strategy gets the whole Sum as one value, so it"
            require_function(role, self._strategy, ["position"], **keywords)
        given = self._coordinates(self._lent(position))
        move = call("the strategy", self._strategy, given, **keywords)
        legal = self._legal_twin(position, move)
        if legal is END:
            example = brief(next(self._player.moves(position)))
            raise _Refuted(
                f"the strategy answers {brief(move)}, which is not a legal move such as {example}"
            )
        self._line.append(legal)
        return True

    def _lent(self, position: Position) -> Position:
        """A strategy may make its move on the list that it is given."""
        if self._rule.key_of:
            with contextlib.suppress(TypeError):
                return self._rule.watch.objects.copy(position)
        return position

    def _coordinates(self, position: Position) -> Coordinates:
        return (position,) if is_sum(position) else self._rule.signature.coordinates(position)

    def _whole(self, move: Position) -> Position:
        signature = self._rule.signature
        move = plain(move, has_key=self._rule.key_of is not None)
        if isinstance(move, tuple) and not signature.bare and signature.fits(len(move)):
            return signature.position(move)
        return move

    def _legal_twin(self, position: Position, move: Position) -> Position:
        try:
            move = map_parts(self._whole, move)
        except BadValue as bad:
            raise TypeError(
                f"at {brief(position)} the strategy returned {brief(move)}, which is or holds {bad}"
            ) from None
        allowed = self._rule.allows(position, move)
        if allowed is not None:
            return move if allowed else END
        moves, key_of = self._player.moves(position, every=True), self._rule.key_of
        if key_of is None:
            return next((legal for legal in moves if legal == move), END)
        wanted, others = exact(move), []
        for legal in moves:
            if exact(legal) == wanted:
                return legal
            others.append(legal)
        # Objects that are the same move may still differ, as in the history that they keep.
        if is_compared(wanted):
            with contextlib.suppress(Exception):
                key = key_of(move)
                return next((legal for legal in others if key_of(legal) == key), END)
        return END


def wants_previous(strategy: Function) -> bool:
    try:
        parameter = signature_of(strategy).parameters.get("previous")
    except (TypeError, ValueError):
        return False
    return parameter is not None and parameter.kind is parameter.KEYWORD_ONLY
