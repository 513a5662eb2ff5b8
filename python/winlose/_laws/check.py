"""Testing a claim against a table."""

from collections.abc import Iterator, Sequence
from typing import Any

from numpy.typing import NDArray

from winlose._ask.answers import Answers
from winlose._ask.solver import Solver
from winlose._methods.job import Job
from winlose._model.cells import Cells, EachCells, opened
from winlose._model.question import Question
from winlose._model.sum import is_sum
from winlose._model.table import IMPOSSIBLE, Table
from winlose._model.text import brief, count
from winlose._model.verdict import Verdict
from winlose._rule.options import Function
from winlose._rule.signature import Signature, call, require_function


def _items(array: NDArray[Any]) -> Iterator[int]:
    flat = array.reshape(-1)
    for first in range(0, flat.size, 4096):
        yield from flat[first : first + 4096].tolist()


def holds(where: Function, coordinates: Sequence[object]) -> bool:
    if (verdict := call("where", where, coordinates)) is None:
        raise TypeError(
            f"where returned None at {brief(coordinates)}; it must return True or False"
        )
    return bool(verdict)


def check(
    solver: Solver,
    claim: Function,
    coords: Sequence[object],
    question: Question,
    where: Function | None,
) -> Verdict:
    if not callable(claim):
        raise TypeError(f"check takes the claim first, a function, not {brief(claim)}")
    cells, signature = solver.positions.cells(coords), solver.positions.signature
    if cells.count or not isinstance(cells, EachCells):
        given = cells.at(0) if isinstance(cells, EachCells) else coords
        require_function("the claim", claim, signature.first_names(len(given)))
        if where is not None:
            require_function("where", where, signature.first_names(len(given)))
    with solver.job(question) as job:
        table = Answers(question, solver.chooser, solver.positions, job).table(cells, masked=True)
        return _compare(claim, where, cells, table, signature, job)


def _compare(
    claim: Function,
    where: Function | None,
    cells: Cells,
    table: Table,
    signature: Signature,
    job: Job,
) -> Verdict:
    question = table.question
    tried = undecided = 0
    rows = zip(
        cells if cells.is_plain else map(opened, cells),
        _items(table.values),
        _items(table.gaps),
        strict=True,
    )
    for job.cells_done, (coordinates, truth, gap) in enumerate(rows):
        job.report()
        if gap == IMPOSSIBLE or (where and not holds(where, coordinates)):
            continue
        if gap:
            undecided += 1
            continue
        tried += 1
        said = question.claimed(call("the claim", claim, coordinates), coordinates)
        if said != truth:
            names = signature.first_names(len(coordinates))
            at = ", ".join(f"{n} = {brief(c)}" for n, c in zip(names, coordinates, strict=True))
            actual = question.scalar(truth)
            sentence = f"Refuted at {at}: the claim says {said}, but {question.name} is {actual}."
            is_whole = len(coordinates) == 1 and is_sum(coordinates[0])
            position = coordinates[0] if is_whole else signature.position(coordinates)
            return Verdict("refuted", sentence, position)
    if undecided:
        return Verdict(
            "unknown",
            f"Unknown: the claim holds on {count(tried, 'position')}, but the bound leaves "
            f"{undecided:,} undecided.",
        )
    if not tried:
        return Verdict("unknown", "Unknown: there was no possible position to try.")
    return Verdict("holds", f"The claim holds on the {count(tried, 'position')} tried.")
