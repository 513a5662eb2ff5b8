"""Listing the losing cells of a table."""

import itertools

import numpy as np
import pytest
from routes import ran

import winlose as wl
from winlose.games import chocolate, euclid, kayles, wythoff


def three_piles(x, y, z):
    for dx, dy, dz in itertools.product((0, 1), repeat=3):
        k = 1
        while (dx or dy or dz) and k * dx <= x and k * dy <= y and k * dz <= z:
            yield tuple(sorted((x - k * dx, y - k * dy, z - k * dz)))
            k += 1


def halve(a, b):
    return [to for to in [(a // 2, b), (a, b - 1)] if to != (a, b) and to[1] >= 0]


def test_project_euler_260_needs_no_table():
    # A bit for each cell would take 3.5 MB.
    game = wl.game(three_piles, valid=lambda x, y, z: x <= y <= z, memory="2MB")
    found = game.losing(*[range(301)] * 3)
    assert found[found[:, 2] <= 100].sum() == 173895
    assert "with no table" in game.explain()


@pytest.mark.parametrize("memory", [None, "1MB"])
@pytest.mark.parametrize(
    ("game", "coords"),
    [
        (wl.game(three_piles), [range(30, 3, -2), 7, range(40)]),
        (wl.game(three_piles, misere=True), [range(12), range(4, 5), range(1, 30, 3)]),
        (wl.game(halve, valid=lambda a, b: a != b), [range(250), range(150)]),
        (wl.game(halve, compile=False), [range(20), range(30)]),
        (wl.game(halve, start=lambda n: (n, n // 3)), [range(200)]),
        (euclid, [range(-3, 200), range(190)]),
        (euclid.using(theorem=False), [range(30), range(40)]),
        (chocolate, [range(20), 1]),
        (kayles, [range(-2, 9)]),
        (wythoff, [np.arange(300)[:, None], np.arange(400, 0, -1)]),
        (wythoff, [np.array([3, 4, 3, 6]), np.array([5, 5, 5, 10], np.uint8)]),
        (wythoff, [range(0), range(5)]),
        (wythoff, [range(2**63 - 1, 0, -(2**63) + 2), 2]),
    ],
)
def test_it_lists_the_losses_of_the_table(game, coords, memory):
    lost = game.using().outcome(*coords, masked=True).filled(0) == -1
    axes = [axis for axis in coords if not isinstance(axis, int)]
    if isinstance(axes[0], range):
        axes = np.meshgrid(*(np.array(list(axis), np.int64) for axis in axes), indexing="ij")
    found = game.using(memory=memory).losing(*coords)
    assert found.dtype == np.int64
    assert np.array_equal(found, np.array([np.broadcast_to(a, lost.shape)[lost] for a in axes]).T)


def test_pieces_stand_in_for_a_table_that_does_not_fit():
    game = euclid.using(memory="1MB")
    assert len(game.losing(range(1, 40), range(100_000))) == np.sum(
        ~euclid.wins(range(1, 40), range(100_000))
    )
    assert ran(game) == {"theorem"}


def test_one_position_has_no_axes():
    assert (wythoff.losing(3, 5).shape, wythoff.losing(3, 4).shape) == ((1, 0), (0, 0))


def test_a_draw_is_no_loss():
    game = wl.game(lambda n: [n] if n % 2 else [])
    assert game.losing(range(6)).tolist() == [[0], [2], [4]]


def test_an_undecided_cell_is_an_error():
    with pytest.raises(wl.Undecided):
        wl.game(lambda n: [n + 1], bound=lambda n: n < 9).losing(range(5))


@pytest.mark.parametrize(
    ("coords", "error", "words"),
    [
        ([range(2**64, 2**64 + 3), 5], ValueError, "int64"),
        ([range(2**40), range(2**40)], wl.LimitError, r"2\*\*63 cells"),
        ([range(10**4), range(10**4)], wl.LimitError, "losing cells or more need"),
    ],
)
def test_what_cannot_be_listed_is_refused(coords, error, words):
    with pytest.raises(error, match=words):
        euclid.using(memory="1MB").losing(*coords)
