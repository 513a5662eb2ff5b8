"""Questions about Dask arrays, on threads and on a cluster of worker processes."""

import linecache
import os
import signal
import time

import dask
import dask.array as da
import numpy as np
import pytest
from distributed import Client, LocalCluster, as_completed

import winlose as wl
from winlose._ask.solver import solver_of
from winlose.games import chocolate, euclid, peas

CELL = """
import winlose as wl

MOST = 3

def amounts(n):
    return range(1, min(n, MOST) + 1)

@wl.game(compile=True)
def take(n):
    for k in amounts(n):
        yield n - k
"""


def notebook():
    space = {"__name__": "__main__"}
    # As IPython keeps a cell: in this process only.
    name = f"<cell of {__name__}>"
    linecache.cache[name] = len(CELL), None, CELL.splitlines(keepends=True), name
    exec(compile(CELL, name, "exec"), space)
    return space


def never_computed(dtype=int):
    return da.from_delayed(dask.delayed(pytest.fail)("computed"), (6,), dtype)


@pytest.mark.parametrize("masked", [False, True])
@pytest.mark.parametrize("question", ["wins", "outcome", "grundy", "remoteness"])
def test_same_as_numpy(question, masked):
    ask, first = getattr(euclid, question), -2 if masked else 1
    m, n = np.arange(first, 20)[:, None], np.arange(1, 15)
    lazy_m, lazy_n = da.from_array(m, chunks=7), da.from_array(n, chunks=4)
    for lazy, eager in [
        ((lazy_m, lazy_n), (m, n)),
        ((m, lazy_n), (m, n)),
        ((lazy_m, 5), (m, 5)),
        ((lazy_n, lazy_n.rechunk(5)[::-1]), (n, n[::-1])),
        ((lazy_n[:0], 5), (n[:0], 5)),
    ]:
        answer, expected = ask(*lazy, masked=masked), ask(*eager, masked=masked)
        assert isinstance(answer, da.Array)
        assert (answer.shape, answer.dtype) == (expected.shape, expected.dtype)
        assert answer.compute().tolist() == expected.tolist()
        assert not expected.size or type(answer.compute()) is type(expected)


def test_unusual_coordinates():
    n = da.arange(1, 9, chunks=3)
    assert euclid.outcome(n.max(), 5).compute() == euclid.outcome(8, 5)
    assert chocolate.wins(n[n % 2 == 1]).compute().tolist() == [True, False, False, False]
    huge = euclid.wins(n.astype(object) * 10**30, 3 * 10**30)
    assert huge.compute().tolist() == euclid.wins(range(1, 9), 3).tolist()
    used = frozenset({1, 2})
    assert peas.wins(n, 4, used).compute().tolist() == peas.wins(range(1, 9), 4, used).tolist()
    # Dask would take this tuple for a task.
    game = wl.game(lambda n, tag: [(n - 1, tag)] if n and tag == (len, "ab") else [])
    assert game.wins(n, (len, "ab")).sum().compute() == 4


def test_nothing_is_computed_until_asked():
    assert euclid.wins(never_computed(), 3).shape == (6,)


def test_a_table_larger_than_memory():
    n = da.arange(10**6)
    table = euclid.wins(n[:, None], np.arange(10**6))
    assert table.nbytes == 10**12
    assert np.prod(table.chunksize) <= 2**27
    corner = range(10**6 - 3, 10**6)
    assert table[-3:, -3:].compute().tolist() == euclid.wins(corner, corner).tolist()


@pytest.mark.parametrize(
    ("coordinates", "kind", "words"),
    [
        ((never_computed(float), 3), TypeError, "coordinate m is an array of float64"),
        ((never_computed(), range(3)), TypeError, "ranges and arrays do not mix"),
        ((never_computed(),), TypeError, "takes 2 coordinates"),
        ((never_computed(), [1]), TypeError, "coordinate n is a list"),
        ((never_computed(), "a"), TypeError, "coordinate n must be an integer"),
        ((never_computed(), np.arange(4)), ValueError, "do not broadcast"),
    ],
)
def test_mistakes_are_raised_at_once(coordinates, kind, words):
    with pytest.raises(kind, match=words):
        euclid.wins(*coordinates)


def test_the_question_is_fixed_when_it_is_asked():
    space, n, other = notebook(), da.arange(12, chunks=5), np.arange(12)
    before, diagonal = space["take"].grundy(n), euclid.wins(n + 1, other[::-1])
    assert space["take"].grundy(n).name == before.name
    space["MOST"] = 4
    other[:] = 0
    before, after = dask.compute(before, space["take"].grundy(n))
    assert before.tolist() == [k % 4 for k in range(12)]
    assert after.tolist() == [k % 5 for k in range(12)]
    assert diagonal.compute().tolist() == [euclid.wins(k + 1, 11 - k) for k in range(12)]


def test_other_calls():
    n = da.arange(1, 9, chunks=3)
    assert peas.check(lambda mine, theirs: mine > theirs, n[:, None], n)
    assert euclid.plot(n[:, None], n).get_xlabel() == "m"
    for call in (euclid.moves, euclid.best_move, euclid.line, euclid.board):
        with pytest.raises(TypeError, match="takes one position"):
            call(n, 3)


@pytest.fixture(scope="module")
def cluster():
    with LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        memory_limit="1GB",
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    ) as cluster:
        yield cluster


@pytest.fixture
def client(cluster):
    with Client(cluster) as client:
        client.wait_for_workers(2, timeout=60)
        yield client


def test_a_notebooks_rule_arrives_compiled(client):
    space = notebook()
    take = space["take"]
    assert "compiled to native code" in client.submit(wl.Game.explain, take).result()
    assert take.grundy(da.arange(1000, chunks=100)).sum().compute() == 1500
    first = client.submit(take.wins, 4)
    assert first.result() is False
    space["MOST"] = 4
    assert client.submit(take.wins, 4).result() is True
    assert client.submit(take.using, misere=True).result().wins(0)


def test_a_survey(client):
    games = [wl.games.kayles, wl.games.octal("0.6"), wl.games.subtraction({1, 3, 4})]
    found = client.gather(client.map(wl.Game.period, games, limit=1000))
    assert found == [wl.Period(12, 71), None, wl.Period(7, 0)]
    n = da.arange(100, chunks=30)
    assert (~wl.games.nim.wins(n[:, None], n, 0)).sum().compute() == 100


def test_errors_come_back(client):
    with pytest.raises(ValueError, match="not a possible position.*masked=True"):
        euclid.wins(da.arange(-1, 5), 3).compute()
    with pytest.raises(wl.Undecided):
        wl.game(lambda n: [n + 1], bound=lambda n: n < 9).wins(da.arange(3)).compute()
    with pytest.raises(ZeroDivisionError) as caught:
        client.submit(wl.game(lambda n: [1 // n]).wins, 0).result()
    assert "at the position 0" in caught.value.__notes__[0]


def test_a_task_keeps_to_its_share(client):
    def budget(game):
        with solver_of(game).job() as job:
            job._next_report = 0
            job.report()
            return *job.for_core([])[:2], job._bar is None

    assert client.submit(budget, euclid).result() == (500_000_000, 1, True)
    chosen = euclid.using(memory="2GB", threads=3, progress=True)
    assert client.submit(budget, chosen).result() == (2_000_000_000, 3, False)
    with pytest.raises(wl.LimitError, match="500 MB .one Dask task's share"):
        client.submit(euclid.wins, range(10**5), range(10**5)).result()


def test_a_worker_is_killed_midway(client):
    def slowly(block):
        time.sleep(0.05)
        return block

    n = da.arange(4000, chunks=100).map_blocks(slowly, dtype=int)
    table = notebook()["take"].grundy(n).persist()
    blocks = client.futures_of(table)
    done = next(as_completed(blocks))
    [victim] = client.who_has([done])[done.key]
    pid = client.run(os.getpid)[victim]
    assert not all(block.done() for block in blocks)
    os.kill(pid, signal.SIGKILL)
    assert table.compute().tolist() == [k % 4 for k in range(4000)]
    assert pid not in client.run(os.getpid).values()
