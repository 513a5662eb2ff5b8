"""Testing a strategy against every defence."""

import contextlib
import dataclasses
import math
from collections import Counter
from collections.abc import Hashable, Iterator
from itertools import islice
from typing import NoReturn

from winlose._ask.play import END, Player
from winlose._ask.solver import Solver
from winlose._model.errors import LimitError
from winlose._model.line import Line, cut, extend, finish
from winlose._model.move import Move, target
from winlose._model.position import BadValue, Coordinates, Position, footprint, plain
from winlose._model.question import GRUNDY
from winlose._model.sum import is_sum, map_parts
from winlose._model.text import brief, count, line_of_play
from winlose._model.verdict import Verdict
from winlose._rule.exact import exact, is_compared
from winlose._rule.options import Function
from winlose._rule.signature import call, require_function, signature_of

#: How often a line may come back to a key, each time with another position.
_MOST_RETURNS = 100
#: Moves that are read after the strategy's, for one to the same position with another turn.
_FURTHER = 1000


class _Circling(Exception):
    """The line keeps coming back to a key, but positions differ, as they do if they count moves."""


class _Refuted(Exception):
    """The argument says how the current line beats the strategy."""


@dataclasses.dataclass
class _Turn:
    """A position of the line at which the opponent is to move."""

    length: int
    #: The strategy's total minus the opponent's, so far.
    lead: int
    defences: Iterator[Move]
    #: The least lead at the end of play, over the defences tried.
    least: int | None = None


def verify(solver: Solver, strategy: Function, line: Line, moves_first: bool) -> Verdict:
    """`line` holds the first position, and grows into the counterexample."""
    with solver.player() as player:
        return _StrategyCheck(player, strategy, line).run(moves_first)


class _StrategyCheck:
    """A depth-first search over the positions that the strategy hands to the opponent.

    What follows such a position depends on nothing before it, even for a strategy that looks at
    `previous`, so each is examined once. A strategy need not treat alike positions whose keys are
    equal, so here they are told apart.
    """

    def __init__(self, player: Player, strategy: Function, line: Line) -> None:
        self._player, self._rule, self._job = player, player.rule, player.job
        self._strategy, self._line = strategy, line
        self._wants_previous = wants_previous(strategy)
        self._scoring = self._rule.options.scoring
        self._turns: list[_Turn] = []
        #: The strategy's lead on the line, and what best play ends with. Without scores both are 0.
        self._lead = self._target = 0
        #: For each position handed over: the least that the strategy gains from there. It is None
        #: if all play leaves the bound.
        self._gains: dict[Hashable, int | None] = {}
        self._on_line: set[Hashable] = set()
        #: The keys of those that are on the line.
        self._open: Counter[Hashable] = Counter()
        self._bytes = 0
        self._left_bound = False

    def run(self, moves_first: bool) -> Verdict:
        [position] = self._line
        if is_sum(position):
            self._player.answer(GRUNDY, position)  # Raises where a sum has no meaning.
        else:
            names = self._rule.signature.first_names(len(self._coordinates(position)))
            keywords = {"previous": None} if self._wants_previous else {}
            require_function("the strategy", self._strategy, names, **keywords)
        if self._scoring:
            if (score := self._player.value(position)) is None:
                return Verdict("unknown", "Unknown: the bound leaves the best score undecided.")
            self._target = score if moves_first else -score
        try:
            self._go_on(is_strategys_turn=moves_first, previous=None)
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
        examined = count(len(self._gains), "position")
        feat = "wins"
        if self._scoring:
            feat = f"does as well as best play, a score of {brief(self._target)},"
        return Verdict(
            "holds",
            f"The strategy {feat} from {brief(position)} against every defence "
            f"({examined} examined).",
        )

    def _try_all_defences(self) -> None:
        line, rule, turns = self._line, self._rule, self._turns
        while turns:
            turn = turns[-1]
            cut(line, turn.length)
            if (defence := next(turn.defences, None)) is not None:
                extend(line, defence)
                self._lead = turn.lead - defence.score
                self._go_on(is_strategys_turn=not defence.again, previous=line[-2])
                continue
            self._on_line.remove(exactly := rule.exactly(line[-1]))
            self._gains[exactly] = None if turn.least is None else turn.least - turn.lead
            if rule.key_of:
                self._open[rule.key_of(line[-1])] -= 1
            turns.pop()
            self._record(turn.least)

    def _record(self, final_lead: int | None) -> None:
        if self._turns and final_lead is not None:
            turn = self._turns[-1]
            turn.least = final_lead if turn.least is None else min(turn.least, final_lead)

    def _go_on(self, is_strategys_turn: bool, previous: Position) -> None:
        """Lets the strategy move for as long as it is its turn, and opens the opponent's."""
        line, seen = self._line, set()
        while is_strategys_turn:
            if self._is_over(side=1):
                return
            extend(line, move := self._reply(previous))
            self._lead += move.score
            if is_strategys_turn := move.again:
                if (exactly := self._rule.exactly(line[-1])) in seen:
                    self._loop("the strategy repeats its extra turns for ever")
                seen.add(exactly)
                self._require_room(footprint(line[-1]))
        position = line[-1]
        if (exactly := self._rule.exactly(position)) in self._gains:
            gain = self._gains[exactly]
            # Otherwise this way here has cost too much, and the search goes on to show the end.
            if gain is None or self._lead + gain >= self._target:
                self._record(None if gain is None else self._lead + gain)
                return
        if exactly in self._on_line:
            self._loop("the opponent can repeat moves for ever")
        self._on_line.add(exactly)
        if self._rule.key_of:
            self._bytes += footprint(exactly)
            self._open[key := self._rule.key_of(position)] += 1
            if self._open[key] > _MOST_RETURNS:
                raise _Circling
        self._require_room(footprint(position) + 150)
        self._turns.append(turn := _Turn(len(line), self._lead, iter(())))
        if not self._is_over(side=-1):
            turn.defences = self._player.every_move(position)

    def _loop(self, how: str) -> NoReturn:
        if self._scoring:
            raise ValueError(
                f"a game with scoring=True must end, but play can loop: {line_of_play(self._line)}"
                "; add a coordinate that counts the moves left"
            )
        raise _Refuted(how)

    def _require_room(self, more: int) -> None:
        self._bytes += more
        if self._bytes + 500 * len(self._line) > self._job.memory:
            raise LimitError(
                f"checking the strategy outgrew {self._job.describe_memory()}, in the line "
                f"{line_of_play(self._line)}; start from a smaller position, fence the game in "
                "with bound=..., or raise the budget with game.using(memory=...)"
            )

    def _is_over(self, side: int) -> bool:
        """Whether the line ends here. `side` is 1 if the strategy is to move, and otherwise -1."""
        position = self._line[-1]
        if self._rule.is_beyond(position):
            self._left_bound = True
            return True
        if next(self._player.moves(position), END) is not END:
            return False
        value = self._player.value(position) or 0
        if not self._scoring:
            if value != side:
                raise _Refuted("the game is drawn" if value == 0 else "the strategy has lost")
        elif (lead := self._lead + side * value) < self._target:
            finish(self._line, value)
            raise _Refuted(
                f"the strategy has a score of {brief(lead)}, where best play makes sure of "
                f"{brief(self._target)}"
            )
        else:
            self._record(lead)
        return True

    def _reply(self, previous: Position) -> Move:
        position = self._line[-1]
        keywords = {"previous": self._lent(previous)} if self._wants_previous else {}
        if is_sum(position):
            role = f"at {brief(position)} the strategy gets the whole Sum as one value, so it"
            require_function(role, self._strategy, ["position"], **keywords)
        given = self._coordinates(self._lent(position))
        move = call("the strategy", self._strategy, given, **keywords)
        legal = self._legal_twin(position, move)
        if legal is None:
            example = brief(next(self._player.moves(position)))
            raise _Refuted(
                f"the strategy answers {brief(move)}, which is not a legal move such as {example}"
            )
        return legal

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

    def _legal_twin(self, position: Position, answer: object) -> Move | None:
        """The move that the strategy means by a position, or by a `Move`."""
        try:
            to = map_parts(self._whole, target(answer))
        except BadValue as bad:
            raise TypeError(
                f"at {brief(position)} the strategy returned {brief(answer)}, which is or holds "
                f"{bad}"
            ) from None
        said = answer if type(answer) is Move else Move(to)
        allowed = self._rule.allows(position, to)
        found = list(self._moves_to(position, to)) if allowed is None else [Move(to)] * allowed
        if type(answer) is Move:
            # Whatever it states must be so, and it may leave out the rest.
            found = [move for move in found if _agrees(said, move)]
            found = [m for m in found if (m.score, m.again) == (said.score, said.again)] or found
        if len({move.again for move in found}) == 1:
            return max(found, key=lambda move: move.score)
        return max(found, key=self._merit, default=None)

    def _merit(self, move: Move) -> tuple[float, bool]:
        """Of moves to one position, a strategy is taken to mean the best."""
        worth = self._player.worth(move)
        return -math.inf if worth is None else worth, not move.again

    def _moves_to(self, position: Position, to: Position) -> Iterator[Move]:
        key_of, moves = self._rule.key_of, self._player.every_move(position)
        wanted, others = exact(to) if key_of else to, []

        def leads_there(move: Move) -> bool:
            return (exact(move.position) if key_of else move.position) == wanted

        for move in moves:
            if leads_there(move):
                yield move
                yield from filter(leads_there, islice(moves, None if self._scoring else _FURTHER))
                return
            if key_of:
                others.append(move)
        # Objects that are the same move may still differ, as in the history that they keep.
        if key_of and is_compared(wanted):
            with contextlib.suppress(Exception):
                key = key_of(to)
                yield from (move for move in others if key_of(move.position) == key)


def _agrees(said: Move, legal: Move) -> bool:
    return (
        said.score in (0, legal.score)
        and (not said.again or legal.again)
        and (said.name is None or legal.name is None or str(said.name) == str(legal.name))
    )


def wants_previous(strategy: Function) -> bool:
    try:
        parameter = signature_of(strategy).parameters.get("previous")
    except (TypeError, ValueError):
        return False
    return parameter is not None and parameter.kind is parameter.KEYWORD_ONLY
