"""The steps of a proof, in the words that both kinds of proof use."""

import dataclasses
from collections.abc import Callable, Sequence
from typing import Literal

NO_SUCH_END = {
    "fail": "the rules and the claim raise no exception",
    "beyond": "every position is within the bound",
    "DRAW": "no position is a stated draw",
}
LOOPS_END = "a `while` loop comes to an end"
NATURAL = "no move makes a coordinate negative"
RESULTS_AGREE = "the claim agrees with each result that the rule states"
LOSERS_CAN_MOVE = "each position without a move is winning"
LOSERS_STAY_LOST = "no move joins two losing positions"
WINNERS_CAN_WIN = "each winning position has a move to a losing one"
HAS_VALUE = "no value is negative"
VALUE_CHANGES = "no move keeps the value"
SMALLER_VALUES = "each smaller value is one move away"
#: The steps that fail only if the claim is false.
OF_THE_CLAIM = (
    RESULTS_AGREE, LOSERS_CAN_MOVE, LOSERS_STAY_LOST, WINNERS_CAN_WIN,
    HAS_VALUE, VALUE_CHANGES, SMALLER_VALUES,
)  # fmt: skip
FOLLOWS = "the claim follows from the whole law"
NO_MEASURE = "no measure was found that every move lowers, so play may never end"


def closed(limits: Sequence[str]) -> str:
    return f"every move keeps to {', '.join(limits)}"


def play_ends(measure: str) -> str:
    return f"play ends, as every move lowers {measure}"


@dataclasses.dataclass(frozen=True)
class Obligation:
    """One step of a proof: its `statement` in words, its `status`, and its `smtlib` script.

    >>> from winlose.games import nim
    >>> step = nim.prove(lambda a, b: a != b).obligations[-1]
    >>> step.statement, step.status
    ('each winning position has a move to a losing one', 'proved')
    """

    statement: str
    #: "failed": the solver found a position that seems to break it. "open": it found no answer.
    status: Literal["proved", "failed", "open"]
    #: A proof by automata has none, and gives the steps of one by Z3 if they are asked for.
    _script: str | Callable[[], Sequence["Obligation"]] = dataclasses.field(
        repr=False, compare=False
    )

    @property
    def smtlib(self) -> str:
        """Asserts the opposite of the statement, so a solver that agrees answers `unsat`."""
        if isinstance(self._script, str):
            return self._script
        stem = self.statement.partition(",")[0]
        own = (step.smtlib for step in self._script() if step.statement.startswith(stem))
        return next(own, "(assert false)\n")

    def __reduce__(self) -> tuple[object, ...]:
        script = self._script if isinstance(self._script, str) else _left_behind
        return Obligation, (self.statement, self.status, script)


def _left_behind() -> Sequence[Obligation]:
    raise ValueError("a pickled proof by automata has no SMT-LIB; export it before pickling")


def with_scripts(steps: Sequence[Obligation]) -> Sequence[Obligation]:
    script = steps[0]._script
    return steps if isinstance(script, str) else script()
