"""Rules that share a scratch board or use up an iterator, and edits while a question runs."""

import itertools
import site
import sys
import threading
from functools import cache, lru_cache

import pytest

import winlose as wl
from winlose._rule import snapshot

NIM = [[a ^ b for b in range(5)] for a in range(5)]
ONE_THREE_FOUR = [0, 1, 0, 1, 2, 3, 2, 0]


def on_a_list(since=0):
    scratch = []

    def rule(*heaps):
        board = scratch if sum(heaps) >= since else []
        board[:] = heaps
        for i, take in [(j, k) for j in range(2) for k in range(1, heaps[j] + 1)]:
            board[i] -= take
            yield tuple(board)
            board[i] += take

    return rule


def on_a_set():
    stones = set()

    def rule(a, b):
        stones.clear()
        stones.update((0, k) for k in range(a))
        stones.update((1, k) for k in range(b))
        for heap, left in sorted(stones):
            other = sum(h != heap for h, _ in stones)
            yield (other, left) if heap else (left, other)

    return rule


def on_a_variable():
    at = None

    def rule(a, b):
        nonlocal at
        at = a, b
        yield from ((left, at[1]) for left in range(a))
        yield from ((at[0], left) for left in range(b))

    return rule


def on_a_returned_list():
    moves = []

    def rule(a, b):
        moves.clear()
        moves.extend([(k, b) for k in range(a)] + [(a, k) for k in range(b)])
        return moves

    return rule


@pytest.mark.parametrize("make", [on_a_list, on_a_set, on_a_variable, on_a_returned_list])
def test_a_shared_scratch_board(make):
    assert [[wl.game(make()).grundy(a, b) for b in range(5)] for a in range(5)] == NIM
    assert wl.game(make()).grundy(range(5), range(5)).tolist() == NIM
    assert wl.game(make()).winning_moves(3, 4) == [(3, 3)]
    assert wl.game(make()).grundy(2, 100) == 102
    game = wl.game(make())
    pairs = zip(game.moves(1, 1), game.moves(2, 0), strict=True)
    assert list(pairs) == list(zip([(0, 1), (1, 0)], list(make()(2, 0)), strict=True))


def test_a_scratch_board_that_is_seldom_used():
    game = wl.game(on_a_list(since=12))
    assert game.grundy(range(4), range(4)).max() == 3
    assert game.grundy(9, 7) == 14


@pytest.mark.parametrize("rest", [lambda: itertools.repeat(0), lambda: [1 // 0]])
def test_a_scratch_rule_is_not_held_to_moves_that_are_never_needed(rest):
    scratch = [None]

    @wl.game
    def game(n):
        scratch[0] = n
        if scratch[0]:
            yield 0
            yield from rest()

    assert game.wins(range(4)).tolist() == [False, True, True, True]


def test_a_rule_that_counts_its_calls_stays_lazy():
    calls, read = 0, []

    @wl.game
    def game(n):
        nonlocal calls
        calls += 1
        for left in range(n):
            read.append(left)
            yield left

    assert game.wins(1000) and (calls, read) == (2, [0])


@pytest.mark.parametrize("cached", [cache, lru_cache(100)])
@pytest.mark.parametrize("role", ["rule", "generator", "iterator", "valid"])
def test_a_cached_iterator(cached, role):
    def plain(n):
        yield from (n - k for k in (1, 3, 4) if k <= n)

    generator, takes = cached(plain), cached(lambda: map(int, "134"))
    game = {
        "rule": lambda: wl.game(generator),
        "generator": lambda: wl.game(lambda n: generator(n)),
        "iterator": lambda: wl.game(lambda n: [n - k for k in takes() if k <= n]),
        "valid": lambda: wl.game(plain, valid=lambda n: 4 in takes()),
    }[role]()
    assert game.grundy(7) == 0 and game.grundy(range(8)).tolist() == ONE_THREE_FOUR
    assert game.winning_moves(8) == [7] and game.remoteness(8) == 5


def test_a_cached_iterator_read_twice_in_one_call():
    @cache
    def takes():
        yield from (1, 2)

    game = wl.game(lambda n: [n - j - k for j in takes() for k in takes() if j + k <= n])
    with pytest.raises(TypeError, match="takes gives an iterator"):
        game.wins(9)


HOLDERS = {
    "global": "TAKES = {}\ngame = wl.game(lambda n: [n - k for k in TAKES if k <= n])",
    "closure": "game = (lambda TAKES: wl.game(lambda n: (n - k for k in TAKES if k <= n)))({})",
    "default": "game = wl.game(lambda n, *, TAKES={}: [n - k for k in sorted(TAKES) if k <= n])",
    "attribute": "class C: pass\nc = C()\nc.TAKES = {}\n"
    "game = wl.game(lambda n: [n - k for k in c.TAKES if k <= n])",
    "item": "TAKES = [{}]\ngame = wl.game(lambda n: [n - k for k in TAKES[0] if k <= n])",
    "valid": "TAKES = {}\ngame = wl.game(lambda n: range(n), valid=lambda n: n not in TAKES)",
    "bound": "TAKES = {}\ngame = wl.game(lambda n: range(n), bound=lambda n: n < 9 + sum(TAKES))",
    "memo": "TAKES = dict()\ndef rule(n):\n if 0 not in TAKES: TAKES[0] = {}\n"
    " return (n - k for k in TAKES[0] if k <= n)\ngame = wl.game(rule)",
}
ITERATORS = ["map(int, '1 3 4'.split())", "(k for k in (1, 3, 4))", "reversed(range(1, 4))"]


@pytest.mark.parametrize("holder", HOLDERS)
@pytest.mark.parametrize("iterator", ITERATORS)
@pytest.mark.parametrize("at", [7, range(8)], ids=str)
def test_an_iterator_that_is_used_up_is_named_every_time(holder, iterator, at):
    space = {"wl": wl, "__name__": "__main__"}
    exec(HOLDERS[holder].format(iterator), space)
    for game in (space["game"], space["game"], space["game"].using()):
        with pytest.raises(TypeError, match="TAKES is or holds an iterator"):
            game.wins(at)


@pytest.mark.parametrize("by_next", [True, False])
def test_a_rule_may_extend_a_table_from_an_iterator(by_next):
    source, squares, ticket = (k * k for k in itertools.count(2)), [1], itertools.count()

    @wl.game
    def game(n):
        next(ticket)
        while squares[-1] < n:
            squares.extend([next(source)] if by_next else itertools.islice(source, 1))
        return [n - square for square in squares if square <= n]

    assert [n for n in range(21) if not game.wins(n)] == [0, 2, 5, 7, 10, 12, 15, 17, 20]


@pytest.mark.parametrize("compile", [True, False])
def test_an_edit_while_a_question_runs(compile, monkeypatch):
    allowed = [1]
    game = wl.game(lambda n: [n - k for k in allowed if k <= n], compile=compile)
    run = wl._methods.kept.Kept.run

    def run_then_edit(*arguments, **keywords):
        result = run(*arguments, **keywords)
        editor = threading.Thread(target=allowed.append, args=[2])
        editor.start()
        editor.join()
        return result

    with monkeypatch.context() as patch:
        patch.setattr(wl._methods.kept.Kept, "run", run_then_edit)
        game.remoteness(range(6))
    assert game.remoteness(range(6)).tolist() == [0, 1, 1, 2, 3, 3]


def test_a_cache_filled_under_another_name_keeps_the_work():
    memo, calls = {}, []

    def remember(table, n):
        return table.setdefault(n, range(n))

    game = wl.game(lambda n: calls.append(n) or remember(memo, n))
    assert game.grundy(9) == game.grundy(9) == 9 and len(calls) == 10


@pytest.mark.parametrize("folder", ["python/games", "python/Lib/site-packages-of-mine"])
def test_a_folder_beside_the_libraries_is_the_users(folder, tmp_path, monkeypatch):
    sites = [str(tmp_path / "python"), str(tmp_path / "python/Lib/site-packages")]
    monkeypatch.setattr(site, "getsitepackages", lambda: sites)
    monkeypatch.setattr(snapshot, "_library_folders", snapshot._library_folders.__wrapped__)
    (tmp_path / folder).mkdir(parents=True)
    (tmp_path / folder / "mine.py").write_text("MOST = 3\ndef most(): return MOST")
    monkeypatch.syspath_prepend(tmp_path / folder)
    mine = __import__("mine")
    del sys.modules["mine"]
    monkeypatch.setitem(sys.modules, "mine", mine)
    game = wl.game(lambda n: range(max(n - mine.most(), 0), n))
    assert not game.wins(4)
    mine.MOST = 4
    assert game.wins(4)
