"""Testing a claim against a table."""

import numbers
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from winlose._methods.job import Job
from winlose._model.cells import Cells
from winlose._model.outcome import Outcome
from winlose._model.table import UNDECIDED, Table
from winlose._model.text import brief, count
from winlose._model.verdict import Verdict
from winlose._rule.options import Function
from winlose._rule.signature import Signature, call


def _items(array: NDArray[Any]) -> Iterator[Any]:
    flat = array.reshape(-1)
    for first in range(0, flat.size, 4096):
        yield from flat[first : first + 4096].tolist()


def prediction(of: str, said: Any, coordinates: tuple[Any, ...]) -> Any:
    if of == "wins" and said is not None and not isinstance(said, Outcome):
        return bool(said)
    is_truth = isinstance(said, bool | np.bool_)
    if (
        of != "wins"
        and isinstance(said, numbers.Real | np.bool_)
        and not (is_truth and of == "outcome")
    ):
        return said
    wanted = {"wins": "True or False", "outcome": "wl.WIN, wl.DRAW or wl.LOSS"}.get(of, "a number")
    raise TypeError(
        f"the claim returned {brief(said)} at {brief(coordinates)}, but with of={of!r} it must "
        f"return {wanted}"
    )


def check(
    claim: Function, of: str, cells: Cells, table: Table, signature: Signature, job: Job
) -> Verdict:
    tried = 0
    rows = zip(cells, _items(table.values), _items(table.gaps), strict=True)
    for job.cells_done, (coordinates, truth, gap) in enumerate(rows):
        if gap:
            continue
        tried += 1
        job.report()
        said = prediction(of, call("the claim", claim, coordinates), coordinates)
        if said != truth:
            names = signature.first_names(len(coordinates))
            where = ", ".join(f"{n} = {brief(c)}" for n, c in zip(names, coordinates, strict=True))
            actual = Outcome(truth).name if of == "outcome" else truth
            sentence = f"Refuted at {where}: the claim says {said}, but {of} is {actual}."
            return Verdict("refuted", sentence, signature.position(coordinates))
    undecided = int(np.count_nonzero(table.gaps == UNDECIDED))
    if undecided:
        return Verdict(
            "unknown",
            f"Unknown: the claim holds on {count(tried, 'position')}, but the bound leaves "
            f"{undecided:,} undecided.",
        )
    if not tried:
        return Verdict("unknown", "Unknown: there was no possible position to try.")
    return Verdict("holds", f"The claim holds on the {count(tried, 'position')} tried.")
