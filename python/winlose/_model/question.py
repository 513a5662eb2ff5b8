"""What can be asked of a position. Each question's twin in the core is in `src/value/`."""

import dataclasses
import numbers
from collections.abc import Callable
from typing import Literal, TypeAlias

import numpy as np

from .outcome import DRAW, LOSS, Outcome
from .text import brief

QuestionName: TypeAlias = Literal["wins", "outcome", "grundy", "remoteness", "score"]
_TRUTH = bool | np.bool_


@dataclasses.dataclass(frozen=True, eq=False)
class Question:
    #: As `of=` and the core know it.
    name: str
    noun: str
    dtype: type[np.generic] = np.int64
    #: Makes the user's answer of the core's integer.
    scalar: Callable[[int], object] = int
    #: Its answers at a loss and at a win, if the outcome is all that it asks.
    loss_and_win: tuple[int, int] | None = None
    #: It exists only in normal play that always ends.
    needs_normal_play: bool = False
    #: What a figure calls it, if it is a number. Otherwise figures show the outcome.
    quantity: str | None = None
    #: The one number that a figure shows as an outcome.
    special: tuple[int, Outcome] | None = None
    #: A figure's scale diverges about zero.
    is_signed: bool = False
    #: What a claim about it returns, in words and as a test.
    claim_returns: str = "a number"
    is_claim: Callable[[object], bool] = lambda said: isinstance(said, numbers.Real | _TRUTH)

    @property
    def follows_from_grundy(self) -> bool:
        return self is GRUNDY or self.loss_and_win is not None

    def in_core(self, scoring: bool) -> str:
        """In a scoring game, who wins is a question about the score."""
        return f"score {self.name}" if scoring and self is not SCORE else self.name

    def of_grundy(self, value: int) -> int:
        """The answer at a position with this Grundy value."""
        return self.loss_and_win[value != 0] if self.loss_and_win else value

    def claimed(self, said: object, coordinates: object) -> object:
        """What a claim returned, fit to be compared with the answer."""
        if not self.is_claim(said):
            raise TypeError(
                f"the claim returned {brief(said)} at {brief(coordinates)}, but with "
                f"of={self.name!r} it must return {self.claim_returns}"
            )
        return bool(said) if self.scalar is bool else said


WINS = Question(
    "wins",
    "who wins",
    np.bool_,
    bool,
    loss_and_win=(0, 1),
    claim_returns="True or False",
    is_claim=lambda said: said is not None and not isinstance(said, Outcome),
)
OUTCOME = Question(
    "outcome",
    "the outcome",
    np.int8,
    Outcome,
    loss_and_win=(-1, 1),
    claim_returns="wl.WIN, wl.DRAW or wl.LOSS",
    is_claim=lambda said: isinstance(said, numbers.Real) and not isinstance(said, _TRUTH),
)
GRUNDY = Question(
    "grundy", "the Grundy value", needs_normal_play=True, quantity="Grundy value", special=(0, LOSS)
)
REMOTENESS = Question("remoteness", "the remoteness", quantity="remoteness", special=(-1, DRAW))
SCORE = Question("score", "the score", quantity="score", is_signed=True)

#: For best play: the worst and the best outcome that the bound allows, two bits each.
BOUNDS = Question("bounds", "the outcome", loss_and_win=(0b0000, 0b1010))
#: The same, but always with a look for loops along the first winning moves.
PROGRESS = Question("progress", "the outcome", loss_and_win=BOUNDS.loss_and_win)
#: For best play: an order of positions in which the opponent's quickest loss is least.
THREAT = Question("threat", "the best move")

QUESTIONS = {question.name: question for question in (WINS, OUTCOME, GRUNDY, REMOTENESS, SCORE)}


def question_named(of: object) -> Question:
    if not isinstance(of, str) or of not in QUESTIONS:
        raise ValueError(f"of must be one of {', '.join(map(repr, QUESTIONS))}, not {brief(of)}")
    return QUESTIONS[of]
