"""Answers come out of a kept table alike, however they are asked for."""

import numpy as np
import pytest
from routes import forced

import winlose as wl


def halve(a, b):
    if a:
        yield a // 2, b
    if b > 1:
        yield a, b - 2


@pytest.mark.parametrize("question", ["wins", "outcome", "grundy", "remoteness"])
@pytest.mark.parametrize("valid", [None, lambda a, b: a < 1400 or b % 2 == 0])
def test_reversed_stepped_transposed_and_masked(question, valid):
    game, rows, columns = wl.game(halve, valid=valid), np.arange(1500), np.arange(2201)
    ask = getattr(game, question)
    whole = ask(range(1500), range(2201), masked=True)
    gaps = (rows[:, None] >= 1400) & (columns % 2 == 1) & (valid is not None)
    assert (np.ma.getmaskarray(whole) == gaps).all()
    search = getattr(forced(game, "native", "search"), question)
    some = search(range(3, 1500, 101), range(0, 2201, 7), masked=True)
    assert some.tolist() == whole[3::101, ::7].tolist()
    for coordinates, expected in [
        ((range(1499, -1, -1), range(2200, 4, -1)), whole[::-1, :4:-1]),
        ((range(1, 1500, 3), range(2199, 0, -5)), whole[1::3, 2199:0:-5]),
        ((rows[None, :], columns[:99, None]), whole[:, :99].T),
        ((range(1500), 77), whole[:, 77]),
    ]:
        found = ask(*coordinates, masked=True)
        assert (np.ma.getmaskarray(found) == np.ma.getmaskarray(expected)).all()
        assert (found == expected).all()
