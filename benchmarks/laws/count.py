"""How many games go from table to theorem, by `game.prove(game.guess(...))`."""

import statistics
import sys
import time
from collections.abc import Iterable, Sequence

import winlose as wl

from .families import sample
from .theorems import THEOREMS

_SEED = 1
Trial = tuple[wl.Game, Sequence[range], str]


def _row(title: str, trials: Iterable[Trial], least: int) -> tuple[str, ...]:
    guessed, proved, seconds = 0, 0, []
    for game, axes, of in trials:
        start, quiet = time.perf_counter(), game.using(progress=False)
        law = quiet.guess(*axes, of=of)
        guessed += law is not None
        proved += law is not None and bool(quiet.prove(law, timeout=5))
        seconds.append(time.perf_counter() - start)
    print(f"{title}: {proved} of {len(seconds)} proved", file=sys.stderr)
    median = statistics.median(seconds)
    verdict = "met" if proved >= least and median < 1 else "**missed**"
    figures = len(seconds), guessed, proved, f"{median:.2f} s", f"{least}, in 1 s: {verdict}"
    return title, *map(str, figures)


def rows() -> list[tuple[str, ...]]:
    """The first is the heading."""
    cases = sample(100, _SEED, misere=0.3)
    sampled = ((wl.game(c.rule, valid=c.valid, misere=c.misere), c.axes, "wins") for c in cases)
    return [
        ("games", "tried", "guessed", "proved", "median time", "goal"),
        _row("published theorems", (theorem[:3] for theorem in THEOREMS.values()), len(THEOREMS)),
        _row("random members of families, 30% of them misère", sampled, 85),
    ]
