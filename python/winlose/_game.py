"""The one class that users meet. It documents the questions and passes them on."""

import functools
import numbers
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, Literal, NoReturn, Unpack, cast, overload

from ._ask.advice import for_attribute
from ._ask.errors import entry_point
from ._ask.solver import Facade, Solver
from ._display import line_in
from ._laws.check import check
from ._laws.guess.fitting import guess
from ._laws.guess.law import Guess
from ._laws.verify import verify
from ._model.line import Line
from ._model.period import Period
from ._model.question import (
    GRUNDY,
    OUTCOME,
    REMOTENESS,
    SCORE,
    WINS,
    Question,
    QuestionName,
    question_named,
)
from ._model.text import Words, brief
from ._model.verdict import Verdict
from ._parallel.dask import computed, is_lazy, lazy_answer
from ._rule.declaration import Declaration
from ._rule.options import Function, OptionArgs, Options
from ._rule.rule import Rule
from ._rule.signature import name_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from ._display.svg import Svg
    from ._widget.widget import Explore, Play


class Game(Facade):
    """A two-player game, and the questions that can be asked about it.

    A coordinate of a question is a value, a `range` or a NumPy integer array. Each range adds an
    axis, and arrays broadcast together. With `masked=True` the answer is a masked array, masked
    where a position is impossible or undecided; without it such a position raises. Given a Dask
    array, the answer is a Dask array. `Each(positions)` is one axis of whole positions.

    >>> from winlose.games import euclid
    >>> euclid.wins(range(1, 4), range(1, 6)).astype(int)
    array([[1, 1, 1, 1, 1],
           [1, 1, 0, 1, 1],
           [1, 0, 1, 0, 1]])
    """

    __module__ = "winlose"

    @entry_point
    def __init__(self, rule: Function | Declaration, /, **options: Unpack[OptionArgs]) -> None:
        super().__init__(Solver(Rule(rule, Options().updated(options))))

    @property
    def name(self) -> str:
        """The name of the game's rule.

        >>> from winlose.games import peas
        >>> peas.name
        'peas'
        """
        return self._solver.rule.name

    @property
    def coordinates(self) -> tuple[str, ...]:
        """The names of the coordinates that questions take.

        >>> from winlose.games import peas
        >>> peas.coordinates
        ('mine', 'theirs', 'used')
        """
        signature = self._solver.positions.signature
        return signature.names + (f"*{signature.rest}",) * (signature.rest is not None)

    def __repr__(self) -> str:
        changes = self._solver.rule.options.changes()
        shown = (f"{n}={name_of(v) if callable(v) else brief(v)}" for n, v in changes.items())
        return f"<Game {', '.join([f'{self.name}{self._solver.positions.signature}', *shown])}>"

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        from ._display.summary import summary

        return summary(self._solver)

    def __call__(self, *coords: object, **keywords: object) -> NoReturn:
        """Always raises. A decorated rule looks like a function, so it gets called by mistake."""
        name = self.name if self.name.isidentifier() else "game"
        at = ", ".join(map(brief, coords)) or "..."
        raise TypeError(
            f"{name} is a game, not a function: ask {name}.wins({at}) for who wins, or "
            f"{name}.moves({at}) for the next positions; change its options with {name}.using(...)"
        )

    # Hidden from type checkers, which would otherwise take any name for an attribute.
    if not TYPE_CHECKING:

        def __getattr__(self, name):
            if pointer := for_attribute(name):
                raise AttributeError(f"a game has no attribute {name!r}: {pointer}", name=None)
            return object.__getattribute__(self, name)

    def __reduce__(self) -> tuple[object, ...]:
        from ._parallel.pickling import reduce

        return reduce(self)

    def __dask_tokenize__(self) -> str:
        from ._parallel.pickling import token

        return token(self)

    def __copy__(self, memo: object = None) -> "Game":
        # Unlike a pickle, a copy goes on reading the rule's own globals.
        return self.using()

    __deepcopy__ = __copy__

    @entry_point
    def using(self, **options: Unpack[OptionArgs]) -> "Game":
        """A new game with these options changed, and nothing solved yet.

        >>> from winlose.games import euclid
        >>> euclid.wins(1, 1), euclid.using(misere=True).wins(1, 1)
        (True, False)
        """
        rule = self._solver.rule
        return Game(rule.declared, **cast(OptionArgs, vars(rule.options) | options))

    def clear(self) -> None:
        """Frees what has been solved, which is otherwise kept for the next question.

        >>> from winlose.games import chocolate
        >>> chocolate.grundy(10)
        2
        >>> chocolate.clear()
        """
        self._solver.clear()

    @entry_point
    def explain(self) -> str:
        """Says how the last question was answered, and why other methods were passed over.

        Before any question, it says what would be tried.

        >>> from winlose.games import euclid
        >>> euclid.wins(25, 7)
        True
        >>> euclid.explain()  # doctest: +ELLIPSIS
        Who wins, and by which moves, comes from a theorem: ...
        """
        return Words(self._solver.explain())

    @entry_point
    def wins(self, *coords: object, masked: bool = False) -> Any:
        """Whether the player to move can force a win: a bool, or a bool array.

        >>> from winlose.games import chocolate
        >>> chocolate.wins(range(1, 7))
        array([ True, False, False,  True, False,  True])
        """
        return self._answer(WINS, coords, masked)

    @entry_point
    def outcome(self, *coords: object, masked: bool = False) -> Any:
        """`WIN`, `DRAW` or `LOSS` for the player to move, or an int8 array of 1, 0 and -1.

        >>> from winlose.games import peas
        >>> peas.outcome(10, 10)
        winlose.LOSS
        """
        return self._answer(OUTCOME, coords, masked)

    @entry_point
    def grundy(self, *coords: object, masked: bool = False) -> Any:
        """The Sprague–Grundy value: an int, or an int64 array. Needs normal play without loops.

        >>> from winlose.games import chocolate
        >>> chocolate.grundy(range(1, 11))
        array([1, 0, 0, 2, 0, 2, 0, 2, 2, 2])
        """
        return self._answer(GRUNDY, coords, masked)

    @entry_point
    def remoteness(self, *coords: object, masked: bool = False) -> Any:
        """Plies to the end, the winner hurrying and the loser stalling; -1 for a draw.

        >>> from winlose.games import euclid
        >>> euclid.remoteness(25, 7)
        5
        """
        return self._answer(REMOTENESS, coords, masked)

    @entry_point
    def score(self, *coords: object, masked: bool = False) -> Any:
        """The mover's total minus the opponent's under best play: an int, or an int64 array.

        >>> @wl.game(scoring=True)
        ... def take(n):
        ...     return [wl.Move(n - k, score=k) for k in (1, 2) if k <= n]
        >>> take.score(range(7))
        array([0, 1, 2, 1, 0, 1, 2])
        """
        return self._answer(SCORE, coords, masked)

    @entry_point
    def losing(self, *coords: object) -> Any:
        """The losing cells of a table in C order: an int64 array with a row for each, and a column
        for each range or array. Impossible cells are skipped. The table need not fit in memory.

        >>> from winlose.games import wythoff
        >>> wythoff.losing(range(5), range(8)).tolist()
        [[0, 0], [1, 2], [2, 1], [3, 5], [4, 7]]
        """
        return self._solver.losing(coords)

    @entry_point
    def moves(self, *position: object) -> Iterator[Any]:
        """A lazy iterator over the next positions, in the rule's order and without repeats.

        >>> from winlose.games import euclid
        >>> list(euclid.moves(25, 7))
        [(18, 7), (11, 7), (4, 7)]
        """
        return self._solver.rule.moves(self._solver.positions.one(position, "moves"))

    @entry_point
    def positions(self, *position: object) -> list[Any]:
        """All the positions that can be reached: this one first, and then the nearest first.

        >>> from winlose.games import euclid
        >>> euclid.positions(5, 2)
        [(5, 2), (3, 2), (1, 2), (1, 1), (1, 0), (0, 1)]
        """
        return self._solver.reachable(self._solver.positions.one(position, "positions"))

    @entry_point
    def winning_moves(self, *position: object) -> list[Any]:
        """The next positions by which the mover wins, in the rule's order.

        >>> from winlose.games import euclid
        >>> euclid.winning_moves(25, 7)
        [(11, 7)]
        """
        with self._solver.player() as player:
            return player.winning_moves(self._solver.positions.one(position, "winning_moves"))

    @entry_point
    def best_move(self, *position: object, fastest: bool = False) -> Any:
        """A next position that keeps the outcome, or the score, or None at the end of the game.

        It is the first such move that is sure to make progress. With `fastest=True` the winner
        hurries and the loser stalls, which needs a search for remoteness.

        >>> from winlose.games import chocolate
        >>> chocolate.best_move(35)
        (35, 5, 0, 0)
        """
        return self._solver.best_move(self._solver.positions.one(position, "best_move"), fastest)

    @entry_point
    def line(self, *position: object, fastest: bool = False) -> Line:
        """This position and those that `best_move` leads to, to the end or a draw's repetition.

        It is a list. `.moves` holds its `Move`s, and `.totals` what the first and the second player
        collect along it.

        >>> from winlose.games import euclid
        >>> euclid.line(25, 7)
        [(25, 7), (11, 7), (4, 7), (4, 3), (1, 3), (1, 0)]
        """
        with self._solver.player() as player:
            at = self._solver.positions.one(position, "line")
            return line_in(self._solver, player.line(at, fastest))

    @entry_point
    def check(
        self,
        claim: Function,
        /,
        *coords: object,
        of: QuestionName = "wins",
        where: Function | None = None,
    ) -> Verdict:
        """Tests a function of the given coordinates that predicts the question `of`.

        With `where`, another such function, the claim is made only where that is true.

        >>> from winlose.games import peas
        >>> peas.check(lambda mine, theirs: mine > theirs, range(10), range(10))
        The claim holds on the 100 positions tried.
        """
        return check(self._solver, claim, coords, question_named(of), where)

    @entry_point
    def verify(
        self, strategy: Function, /, *position: object, player: Literal["first", "second"] = "first"
    ) -> Verdict:
        """Plays a strategy, from coordinates to the next position, against every defence.

        A keyword-only parameter `previous` receives the position before the opponent's last move.
        The strategy must win, or in a scoring game do as well as best play.

        >>> from winlose import games, strategies
        >>> games.peas.verify(strategies.pairs, 5, 5, player="second").status
        'holds'
        """
        if player not in ("first", "second"):
            raise ValueError(f'player must be "first" or "second", not {brief(player)}')
        players = ("strategy", "opponent") if player == "first" else ("opponent", "strategy")
        line = line_in(
            self._solver, Line([self._solver.positions.one(position, "verify")]), players
        )
        return verify(self._solver, strategy, line, player == "first")

    @entry_point
    def guess(self, *coords: object, of: QuestionName = "wins", timeout: float = 5) -> Guess | None:
        """The simplest law that fits a table of one to six axes, or None if none convinces.

        It is fitted to part of the table, and confirmed on the rest and on larger positions. It is
        a formula, or else an automaton. With `Each`, it is a law of whole lists, strings or sets.

        >>> from winlose.games import chocolate
        >>> chocolate.using(theorem=False).guess(range(1, 60))  # doctest: +ELLIPSIS
        The mover loses exactly when n is prime. Fitted to 44 positions and confirmed on ...
        """
        return guess(self._solver, question_named(of), coords, timeout)

    @entry_point
    def prove(
        self,
        claim: Function | None = None,
        /,
        strategy: Function | None = None,
        timeout: float = 30,
        *,
        of: QuestionName = "wins",
        where: Function | None = None,
    ) -> Verdict:
        """Proves who wins, or the Grundy value, for all positions of non-negative integers.

        The claim is a `Guess`, which is proved on its own domain, or a function as for `check`.
        With none, the law is guessed first, and is the verdict's `.law`. With `where` the claim is
        made only where that is true. Rules beyond linear arithmetic need the extra `prove`, and
        may need a strategy that names the winning move. After `timeout` seconds the verdict is
        "unknown".

        >>> from winlose.games import nim
        >>> nim.prove(lambda a, b, c: a ^ b ^ c).status
        'proved'
        """
        from ._laws.prove.proof import prove

        return prove(self._solver, claim, strategy, timeout, question_named(of), where)

    @entry_point
    def period(self, limit: int | None = None) -> Period | None:
        """The proved period of a heap game's Grundy values, or None if `limit` heaps prove none.

        It serves octal and finite subtraction games, and any rule that the compiler proves to be
        one. By default it tries 2**25 heaps, or about a minute's work if that comes first.

        >>> from winlose.games import octal
        >>> octal("0.4").period(), octal("0.6").period(limit=10_000)
        (Period(period=34, preperiod=54), None)
        """
        if limit is not None:
            if isinstance(limit, bool) or not isinstance(limit, numbers.Integral):
                raise TypeError(f"limit must be an integer, such as 10**6, not {brief(limit)}")
            if limit < 0:
                raise ValueError(f"limit is a number of heaps, so it cannot be {brief(limit)}")
        if self._solver.rule.options.misere:
            raise ValueError("period is that of the Grundy values, which a misère game lacks")
        if self._solver.rule.options.scoring:
            raise ValueError(
                "period is that of the Grundy values, which a game with scoring=True lacks; look "
                'for a pattern in the scores with guess(..., of="score")'
            )
        with self._solver.job() as job:
            return self._solver.chooser.period(None if limit is None else int(limit), job)

    @entry_point
    def plot(self, *coords: object, of: QuestionName = "wins", ax: "Axes | None" = None) -> "Axes":
        """Draws the question `of` over one or two axes, the first of them across.

        >>> from winlose.games import euclid
        >>> euclid.plot(range(1, 40), range(1, 40)).get_xlabel()
        'm'
        """
        from ._display.plot import plot

        return plot(self._solver, computed(coords), question_named(of), ax)

    @entry_point
    def tree(
        self,
        *position: object,
        depth: int | None = None,
        winning_only: bool = False,
        ax: "Axes | None" = None,
    ) -> "Axes":
        """Draws the game tree to `depth` plies, with the winning moves marked.

        With `winning_only=True` the winner has one move in each position, and the loser all.

        >>> from winlose.games import peas
        >>> ax = peas.tree(3, 3, winning_only=True)
        """
        from ._display.tree import tree

        return tree(
            self._solver, self._solver.positions.one(position, "tree"), depth, ax, winning_only
        )

    @entry_point
    def board(self, *position: object) -> "Svg":
        """The position as SVG: a string that a notebook shows as a picture, with `.save(path)`.

        >>> from winlose.games import chocolate
        >>> chocolate.board(7, 2).startswith("<svg")
        True
        """
        from ._display.board import board

        return board(self._solver, self._solver.positions.one(position, "board"))

    @entry_point
    def play(self, *position: object) -> "Play":
        """A notebook widget in which you play against the solver. It needs the extra `widget`.

        >>> from winlose.games import euclid
        >>> euclid.play(25, 7)
        <Playing euclid at 25, 7. Your move. A running notebook shows the board.>
        """
        start = self._solver.positions.one(position, "play")
        from ._widget.widget import Play

        return Play(self._solver, start)

    @entry_point
    def explore(self, *coords: object, of: QuestionName = "wins") -> "Explore":
        """A notebook widget of a table with one or two axes. It needs the extra `widget`.

        Pointing at a cell shows its value and its moves, and a click plays from there.

        >>> from winlose.games import euclid
        >>> euclid.explore(range(1, 40), range(1, 40))
        <A table of euclid. A running notebook lets you explore it.>
        """
        from ._widget.widget import Explore

        return Explore(self._solver, computed(coords), question_named(of))

    def _answer(self, question: Question, coords: tuple[object, ...], masked: bool) -> object:
        if masked is False and (known := self._solver.recall(question.name, coords)) is not None:
            return question.scalar(known)
        if is_lazy(coords):
            return lazy_answer(self, question, coords, masked)
        return self._solver.answer(question, coords, masked)


@overload
def game(rule: Function, /, **options: Unpack[OptionArgs]) -> Game: ...
@overload
def game(**options: Unpack[OptionArgs]) -> Callable[[Function], Game]: ...
@entry_point
def game(rule: Any = None, /, **options: Unpack[OptionArgs]) -> Any:
    """Makes a game of a rule: a function of the coordinates that yields the next positions.

    A player with no move loses, and endless play is a draw. Before any yield the rule may return
    `WIN`, `LOSS` or `DRAW` for the player to move. It serves as a decorator, with options or not.
    A `Move` gives a move a name, an extra turn or, with `scoring=True`, a score.

    >>> @wl.game(misere=True)
    ... def take(n):
    ...     for k in (1, 2, 3):
    ...         if k <= n:
    ...             yield n - k
    >>> [n for n in range(14) if not take.wins(n)]
    [1, 5, 9, 13]
    """
    if rule is None:
        Options().updated(options)
        return functools.partial(Game, **options)
    return Game(rule, **options)
