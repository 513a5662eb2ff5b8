"""Questions about Dask arrays. Dask is used only once it is imported."""

import functools
import math
import sys
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from winlose._ask.solver import Facade, Solver, solver_of
from winlose._methods.worker import BLOCK
from winlose._model.cells import Many
from winlose._model.question import Question, question_named


def is_lazy(coordinates: Sequence[object]) -> bool:
    kind = getattr(sys.modules.get("dask.array"), "Array", None)
    return kind is not None and any(isinstance(value, kind) for value in coordinates)


def computed(coordinates: Sequence[Any]) -> tuple[Any, ...]:
    return tuple(_many(value.compute()) if is_lazy([value]) else value for value in coordinates)


def _many(block: Any) -> Any:
    """A masked array goes on to be refused, or else loses its empty mask."""
    return block if np.ma.is_masked(block) else np.asarray(block).view(Many)


def lazy_answer(game: Facade, question: Question, given: Sequence[object], masked: bool) -> Any:
    dask, da = sys.modules["dask"], sys.modules["dask.array"]
    solver = solver_of(game)
    solver.rule.require(question)
    checked = solver.positions.cells([_stand_in(v) if is_lazy([v]) else v for v in given]).values
    if solver.rule.options.start is None:
        solver.positions.of_cell(tuple(0 if isinstance(v, np.ndarray) else v for v in checked))
    arrays = {
        place: value if is_lazy([value]) else da.from_array(plain.copy(), chunks=-1)
        for place, (value, plain) in enumerate(zip(given, checked, strict=True))
        if is_lazy([value]) or isinstance(plain, np.ndarray)
    }
    values = tuple(None if place in arrays else value for place, value in enumerate(checked))
    dtype = np.dtype(question.dtype)
    most = dask.utils.parse_bytes(dask.config.get("array.chunk-size")) // dtype.itemsize
    split = _split(list(arrays.values()), most)

    # Pickled now, so that later changes to the rule's globals do not reach the answer.
    game_token = dask.base.tokenize(game)
    frozen = dask.delayed(game.__reduce__()[1], name=f"game-{game_token}", traverse=False)
    token = dask.base.tokenize(game_token, values, list(arrays), split, bool(masked))
    axes = tuple(range(max(array.ndim for array in split)))
    meta = np.empty((0,) * len(axes), dtype)
    with warnings.catch_warnings():
        # Dask is surprised that a row and a column make many more blocks than either has.
        warnings.simplefilter("ignore", da.PerformanceWarning)
        return da.blockwise(
            functools.partial(_answer_block, question.name, bool(masked), values, tuple(arrays)),
            axes,
            frozen,
            None,
            *(item for array in split for item in (array, axes[len(axes) - array.ndim :])),
            name=f"{question.name}-{token}",
            dtype=dtype,
            meta=np.ma.MaskedArray(meta) if masked else meta,
        )


def _stand_in(array: Any) -> Any:
    """A NumPy array of this shape and type that takes no memory, for the usual checks."""
    shape = [1 if math.isnan(length) else length for length in array.shape]
    dtype = int if array.dtype == object else array.dtype
    return _many(np.broadcast_to(np.zeros((), dtype), shape))


def _split(arrays: list[Any], most: int) -> list[Any]:
    """Cuts chunks so that a block has at most `most` cells: a small row and column span many."""
    if any(math.isnan(array.size) or not array.size for array in arrays):
        return arrays
    # Axes are counted from the end, as broadcasting does.
    longest: dict[int, int] = {}
    for array in arrays:
        for axis in range(-array.ndim, 0):
            if array.shape[axis] > 1:
                length = max(array.chunks[axis])
                longest[axis] = min(longest.get(axis, length), length)
    if math.prod(longest.values()) <= most:
        return arrays
    while math.prod(longest.values()) > max(most, 1):
        axis = max(longest, key=longest.__getitem__)
        longest[axis] = (longest[axis] + 1) // 2
    return [
        array.rechunk({axis % array.ndim: n for axis, n in longest.items() if -axis <= array.ndim})
        for array in arrays
    ]


@functools.lru_cache(maxsize=4)
def _thawed(frozen: tuple[str, bytes]) -> Solver:
    """One game for all the blocks that a process answers, so they share what is solved."""
    from .pickling import restore

    return solver_of(restore(*frozen))


def _answer_block(
    of: str,
    masked: bool,
    values: tuple[object, ...],
    places: tuple[int, ...],
    frozen: tuple[str, bytes],
    *blocks: Any,
) -> Any:
    question, coordinates = question_named(of), list(values)
    for place, block in zip(places, blocks, strict=True):
        coordinates[place] = _many(block)
    dtype = np.dtype(question.dtype)
    cells = math.prod(np.broadcast_shapes(*map(np.shape, blocks)))
    before = BLOCK.set(cells * (dtype.itemsize + masked))
    try:
        return np.asanyarray(_thawed(frozen).answer(question, coordinates, masked), dtype)
    finally:
        BLOCK.reset(before)
