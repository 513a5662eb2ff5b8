"""Games and their answers survive pickling, here and in a process that has never seen them."""

import copy
import functools
import linecache
import os
import pickle
import subprocess
import sys
import threading
import types

import cloudpickle
import numpy as np
import pytest
from dask.base import tokenize

import winlose as wl
from winlose._ask.solver import solver_of
from winlose.games import chocolate, euclid, peas

TAKE = [1, 2]

NOTEBOOK = """
import collections, dataclasses, enum, functools, math
import numpy as np
import winlose as wl

STEPS = {1, 3, 4}
NAMES = {"left", "right", "up", "down"}
TABLE = np.array([1, 2])

def fits(k, n):
    return k * k <= n + math.isqrt(n)

@wl.game(compile=True, valid=lambda n: n >= 0)
def sticks(n):
    for k in STEPS:
        if fits(k, n):
            yield n - k

@functools.cache
def fibonacci(k):
    return 1 if k < 2 else fibonacci(k - 1) + fibonacci(k - 2)

class Turn(enum.Enum):
    ME, YOU = 1, 2

@dataclasses.dataclass(frozen=True)
class Heap:
    size: int

    def smaller(self):
        return [Heap(self.size - k) for k in sorted(STEPS) if k <= self.size]

Pair = collections.namedtuple("Pair", "heap turn")

@wl.game(start=lambda n: Pair(Heap(n), Turn.ME))
def objects(pair):
    for heap in pair.heap.smaller():
        if heap.size != fibonacci(len(NAMES)) + TABLE[0]:
            yield Pair(heap, Turn(3 - pair.turn.value))
"""


def notebook():
    space = {"__name__": "__main__"}
    # As IPython keeps a cell: in this process only.
    name = f"<cell of {__name__}>"
    linecache.cache[name] = len(NOTEBOOK), None, NOTEBOOK.splitlines(keepends=True), name
    exec(compile(NOTEBOOK, name, "exec"), space)
    return space


def elsewhere(code, given=None, **environment):
    """Runs code in a new process, with `given` unpickled, and gives what it prints."""
    start = "import pickle, sys; given = pickle.load(sys.stdin.buffer)\n"
    done = subprocess.run(
        [sys.executable, "-P", "-c", start + code],
        input=pickle.dumps(given),
        capture_output=True,
        env=os.environ | environment,
    )
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode().strip()


@pytest.fixture(
    params=[pickle.dumps, functools.partial(pickle.dumps, protocol=0), cloudpickle.dumps],
    ids=["pickle", "protocol-0", "cloudpickle"],
)
def again(request):
    return lambda thing: pickle.loads(request.param(thing))


def amounts():
    return TAKE


@wl.game
def take(n):
    for k in amounts():
        if k <= n:
            yield n - k


def closure(most):
    return wl.game(lambda n: [n - k for k in range(1, min(n, most) + 1)])


def two_that_refer_to_each_other():
    @wl.game
    def normal(n, step=2):
        if n >= step and list(misere.moves(0)) == list(normal.moves(0)):
            yield n - step, step

    misere = normal.using(misere=True)
    return normal


class Rule:
    def __call__(self, n):
        return [n - 1] * (n > 0)


USERS = {
    "decorated": take,
    "closure": closure(3),
    "options": take.using(misere=True, valid=lambda n: n != 4, start=lambda k: 2 * k + 1),
    "bound": wl.game(lambda n: [n + 1] * (n % 5 > 0), bound=lambda n: n < 50, memory="1GB"),
    "partial": wl.game(functools.partial(lambda k, n: [n - k] * (n >= k), 3)),
    "object": wl.game(Rule()),
    "other game": wl.game(lambda n: [k for k in range(n) if euclid.wins(n, k) or take.wins(k)]),
    "itself": two_that_refer_to_each_other(),
}


@pytest.mark.parametrize("game", USERS.values(), ids=USERS)
def test_users_game(game, again):
    twin = again(game)
    assert (repr(twin), twin.__doc__) == (repr(game), game.__doc__)
    assert twin.wins(range(30)).tolist() == game.wins(range(30)).tolist()
    assert tokenize(twin) == tokenize(game)


@pytest.mark.parametrize(
    "options", [{}, {"theorem": False, "misere": True}, {"valid": lambda *at: at[0] != 3}]
)
def test_built_in_game(name, options, again):
    game = getattr(wl.games, name).using(**options)
    twin = again(game)
    assert solver_of(twin).rule.function is solver_of(game).rule.function
    assert (repr(twin), twin.board(7, 2)) == (repr(game), game.board(7, 2))
    at = range(1, 8), range(4)
    assert twin.wins(*at, masked=True).tolist() == game.wins(*at, masked=True).tolist()


CLASSICS = [
    (wl.games.nim, (range(6), 3, 5)),
    (wl.games.wythoff, (range(9), 5)),
    (wl.games.fibonacci_nim, (range(9), 2)),
    (wl.games.grossman, (range(1, 9), 5)),
    (wl.games.chomp, ((4, 3),)),
    (wl.games.kayles, (range(9),)),
    (wl.games.grundys_game, (range(9),)),
    (wl.games.subtraction(k * k for k in (1, 2, 3)), (range(20),)),
    (wl.games.octal("4.07"), (range(9),)),
]


@pytest.mark.parametrize("options", [{}, {"theorem": False}, {"bound": lambda *at: True}])
@pytest.mark.parametrize(("game", "at"), CLASSICS, ids=[game.name for game, _ in CLASSICS])
def test_classic(game, at, options, again):
    game = game.using(**options)
    twin = again(game)
    assert (repr(twin), twin.__doc__, tokenize(twin)) == (repr(game), game.__doc__, tokenize(game))
    assert np.array_equal(twin.grundy(*at), game.grundy(*at))
    assert "bound" in options or len(pickle.dumps(game)) < 500


def test_results(again):
    results = [
        wl.DRAW,
        wl.games.kayles.period(),
        wl.Sum((1, 2), (3, 4)),
        euclid.explain(),
        chocolate.board(5),
        peas.line(3, 3),
        euclid.check(lambda m, n: m > n, range(1, 9), range(1, 9)),
        peas.verify(wl.strategies.pairs, 4, 4, player="second"),
    ]
    for result in results:
        twin = again(result)
        assert (type(twin), twin, repr(twin)) == (type(result), result, repr(result))
    table = chocolate.grundy(range(5), range(5), masked=True)
    assert again(table).tolist() == table.tolist()


@pytest.mark.parametrize(
    ("ask", "kind"),
    [
        (lambda: euclid.wins(range(10**8), range(10**8)), wl.LimitError),
        (lambda: wl.game(lambda n: [n + 1], bound=lambda n: n < 9).wins(0), wl.Undecided),
        (lambda: euclid.wins(-1, 1), ValueError),
        (lambda: wl.game(lambda n: [1 // n]).wins(0), ZeroDivisionError),
    ],
)
def test_errors(ask, kind, again):
    with pytest.raises(kind) as caught:
        ask()
    twin = again(caught.value)
    assert (type(twin), twin.args, vars(twin)) == (kind, caught.value.args, vars(caught.value))


def test_notebooks_games_in_another_process():
    space = notebook()
    games = [space["sticks"], space["objects"], take.using(compile=True), euclid.using(misere=True)]
    code = "print([g.wins(range(40), *[7][:len(g.coordinates) - 1]).tolist() for g in given])"
    tables = [g.wins(range(40), *[7][: len(g.coordinates) - 1]).tolist() for g in games]
    assert elsewhere(code, games) == str(tables)


def test_solved_work_stays_and_does_not_travel():
    def stores_of(game):
        return solver_of(game).chooser.kept.stores

    game = closure(5)
    size, token = len(pickle.dumps(game)), tokenize(game)
    game.grundy(5000)
    stores = stores_of(game)
    assert (len(pickle.dumps(game)), tokenize(game)) == (size, token)
    game.grundy(5000)
    assert stores and stores_of(game) is stores
    assert not stores_of(pickle.loads(pickle.dumps(game)))


def test_a_pickle_keeps_the_globals_and_a_copy_follows_them(monkeypatch):
    frozen, copies = pickle.loads(pickle.dumps(take)), [copy.copy(take), copy.deepcopy(take)]
    token = tokenize(take)
    monkeypatch.setitem(globals(), "TAKE", [1, 2, 3])
    assert [game.wins(3) for game in [frozen, take, *copies]] == [False, True, True, True]
    assert tokenize(frozen) == token != tokenize(take)


def test_a_users_module_travels_as_far_as_it_is_read(monkeypatch):
    settings = types.ModuleType("settings_of_a_game")
    settings.step, settings.lock = 2, threading.Lock()
    monkeypatch.setitem(sys.modules, settings.__name__, settings)
    game = wl.game(lambda n: [n - settings.step] if n >= settings.step else [])
    assert elsewhere("print(given.remoteness(12))", game) == "6"
    token = tokenize(game)
    settings.step = 3
    assert tokenize(game) != token


def test_unpickling_leaves_the_users_classes_alone():
    space = notebook()
    method, token = space["Heap"].smaller, tokenize(space["objects"])
    pickle.loads(pickle.dumps(space["objects"]))
    assert space["Heap"].smaller is method
    assert tokenize(space["objects"]) == token
    space["STEPS"].add(2)
    assert tokenize(space["objects"]) != token


def test_tokens_tell_games_apart():
    tables = [wl.game(lambda n, *, t=t: t[:n].tolist()) for t in (np.arange(9), -np.arange(9))]
    games = [euclid, peas, euclid.using(misere=True), closure(2), closure(3), take, *tables]
    games += [wl.games.octal("0.07"), wl.games.octal("0.7"), wl.games.subtraction([1, 2])]
    assert len({tokenize(game, ensure_deterministic=True) for game in games}) == len(games)
    assert tokenize(closure(2)) == tokenize(closure(2))


def test_tokens_are_the_same_in_every_process():
    code = "exec(given); print(sticks.__dask_tokenize__(), objects.__dask_tokenize__())"
    assert len({elsewhere(code, NOTEBOOK, PYTHONHASHSEED=seed) for seed in "12"}) == 1


LOCK = threading.Lock()


def guarded(n):
    with LOCK:
        return n - 1


def test_what_cannot_be_pickled(again):
    assert again(wl.game(lambda n: [guarded(n)] if n else [])).wins(3)
    lock = threading.Lock()
    with pytest.raises(pickle.PicklingError, match="the game <lambda> cannot be pickled.*lock"):
        pickle.dumps(wl.game(lambda n: [0] if n and lock else []))


def test_another_python_is_refused():
    restore, (_, pickled) = take.__reduce__()
    with pytest.raises(pickle.UnpicklingError, match="pickled by Python 3.2 "):
        restore("3.2", pickled)


def test_dask_is_never_imported():
    code = "given.wins(range(5)); pickle.dumps(given); print('dask' in sys.modules)"
    assert elsewhere(code, take) == "False"
