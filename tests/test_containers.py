"""Compiled rules on containers: packing, the heap, calls, and what is left to CPython."""

import enum
import random
from collections import defaultdict, namedtuple
from functools import cache, lru_cache

import numpy as np
import pytest
from routes import declined, forced, ran

import winlose as wl

Cell = namedtuple("Cell", "row column")
Colour = enum.Enum("Colour", "RED BLUE")


def agree(rule, *coordinates, questions=("outcome", "remoteness", "grundy"), **options):
    for question in questions:
        native, cpython = (forced(wl.game(rule, **options), way) for way in ("native", "cpython"))
        expected = getattr(cpython, question)(*coordinates)
        assert np.array_equal(getattr(native, question)(*coordinates), expected), question


def random_value(rng, depth=3):
    if depth == 0 or rng.random() < 0.3:
        edge = 1 << rng.choice([0, 4, 7, 8, 20, 29, 30, 60])
        plain = [edge, edge - 1, -edge, -edge - 1, None, Colour.RED, Colour.BLUE]
        return rng.choice([*plain, "", "a", "ab", "\0", "\U0001f600", chr(rng.randrange(300))])
    items = [random_value(rng, depth - 1) for _ in range(rng.choice([0, 1, 2, 2, 3, 5]))]
    if rng.random() < 0.1:
        return "".join(chr(rng.randrange(200)) for _ in range(rng.choice([2, 47, 48, 130])))
    return rng.choice([tuple, tuple, frozenset])(items)


def test_a_position_comes_back_from_its_key_and_shares_it_with_no_other():
    rng = random.Random(1)
    values = list(dict.fromkeys(random_value(rng) for _ in range(1500)))
    number = {value: place for place, value in enumerate(values)}

    def rule(value, left):
        if left is None:
            yield None, number[value] % 5
        elif left:
            yield None, left - 1

    found = forced(wl.game(rule), "native").remoteness(wl.Each([(v, None) for v in values]))
    assert found.tolist() == [1 + place % 5 for place in range(len(values))]


def test_sets_outgrow_their_bits():
    def rule(cells):
        for row, column in cells:
            yield frozenset((r, c) for r, c in cells if r < row or c < column - 30)

    agree(rule, frozenset((r, 7 * c) for r in range(3) for c in range(24)))


def test_slices_of_a_long_row_are_not_copied():
    def rule(row, lead):
        if not row:
            return wl.WIN if lead else wl.LOSS
        yield row[1:], (lead + row[0]) % 2
        yield row[:-1], (lead + row[-1]) % 2

    row = tuple(pow(5, k, 10**9 + 7) for k in range(1000))
    agree(rule, row[:90], 0, questions=["outcome", "remoteness"])
    assert wl.game(rule, memory=150 << 20, compile=True).remoteness(row, 0) == 1000


def test_named_tuples_and_enums_are_positions():
    def rule(cells, colour):
        for cell in cells:
            if (cell.row + cell.column) % 2 == (colour is Colour.RED):
                moved = {cell._replace(row=cell.row - 1)} if cell.row else set()
                yield cells - {cell} | moved, Colour.BLUE if colour is Colour.RED else Colour.RED

    agree(rule, frozenset({Cell(2, 1), Cell(3, 3), Cell(1, 0)}), Colour.RED)


def test_a_class_first_met_in_a_later_question_is_compiled_too():
    def rule(at):
        if at and at.row:
            yield at._replace(row=at.row - 1)

    other = namedtuple("Other", "column row")
    game = forced(wl.game(rule), "native")
    assert (game.remoteness(Cell(3, 5)), game.remoteness(other(3, 5))) == (3, 5)


def test_more_than_eight_integers_and_tables_of_them():
    def rule(*heaps):
        for i, heap in enumerate(heaps):
            if heap:
                yield *heaps[:i], heap // 2, *heaps[i + 1 :]

    agree(rule, 1, range(4), 0, 2, 1, 0, range(3), 1, 1, 3)


def test_integers_that_become_something_else():
    def rule(n, last=0):
        options = [(n - 1, None if n % 3 else 1), (n - 2, "two")]
        options.sort(key=lambda move: move[0])
        return [move for move in options if move[0] >= 0 and move[1] != last]

    agree(rule, range(30))


@pytest.mark.parametrize("method", ["sweep", "search"])
def test_a_table_of_integers_may_use_containers(method):
    def rule(n):
        return {n - int(digit) for digit in set(str(n)) - {"0"}}

    expected = forced(wl.game(rule), "cpython").grundy(range(3000))
    assert np.array_equal(forced(wl.game(rule), "native", method).grundy(range(3000)), expected)


def test_a_sum_of_any_number_of_parts():
    def rule(n):
        moves = [wl.Sum(*[n // d] * d) for d in range(2, n + 1) if n % d == 0]
        return moves + [wl.Sum(*(h for h in (n - 3, 1) if h > 0))] * (n > 2)

    agree(rule, range(60), questions=["grundy", "outcome"], valid=lambda n: n != 70)


@pytest.mark.parametrize("misere", [False, True])
def test_options_and_defaults_apply_to_objects(misere):
    def rule(word, last=""):
        moves = [(word[:i] + word[i + 1 :], c) for i, c in enumerate(word) if c != last]
        return moves + [(word[1:],)] * (len(word) == 3)

    words = wl.Each([("abca",), ("aabbc",), ("cab", "c"), ("",)])
    questions = ["outcome", "remoteness"]
    agree(rule, words, questions=questions, misere=misere, valid=lambda word, last: word != "ab")


def test_a_key_is_compiled_with_the_rule():
    def rule(board):
        for i, stones in enumerate(board):
            for left in range(stones):
                board[i] = left
                yield list(board)
            board[i] = stones

    game = forced(wl.game(rule, key=lambda board: tuple(sorted(board)), memory=8 << 20), "native")
    assert game.grundy([6] * 11 + [5]) == 3


@lru_cache(maxsize=None)  # noqa: UP033
def longest_chain(n):
    return max((1 + longest_chain(d) for d in range(1, n) if n % d == 0), default=0)


def is_even(n):
    return n == 0 or is_odd(n - 1)


def is_odd(n):
    return n != 0 and is_even(n - 1)


def test_cached_and_recursive_helpers():
    def rule(n):
        @cache
        def ways(k):
            return 1 if k < 2 else (ways(k - 1) + ways(k - 2) + n) % 7

        takes = longest_chain(n), ways(40), 1 + is_even(n % 50)
        return [n - take for take in takes if 0 < take <= n]

    agree(rule, range(200))


def test_a_global_defaultdict_is_a_graph():
    edges = defaultdict(list, {"a": ["b", "c"], "b": ["c"]})
    assert forced(wl.game(lambda node: edges[node]), "native").grundy("a") == 2


def first_member(cells):
    if cells:
        yield cells - {next(iter(cells))} - {1}


def popped_digit(n):
    if n:
        yield n - max(int(set(str(n)).pop()), 1)


def until_found(cells):
    for cell in cells:
        yield frozenset(other for other in cells if other < cell)
        if cell % 2:
            break


@pytest.mark.parametrize(
    "rule, position",
    [
        (first_member, frozenset({1, 8, 3})),
        (popped_digit, range(5000)),
        (until_found, frozenset({9, 2, 3})),
    ],
)
def test_a_rule_that_depends_on_the_order_of_a_set_is_left_to_cpython(rule, position):
    game = wl.game(rule)
    expected = forced(game, "cpython").remoteness(position)
    for _ in range(2):
        assert np.array_equal(game.remoteness(position), expected)
        assert "cpython" in ran(game) and "order" in declined(game)["native"]


def test_a_bool_is_never_printed_as_an_integer():
    def rule(n):
        if n:
            yield n - 1 if len(str([n > 2, n][n % 2])) < 3 else 0

    assert wl.game(rule).remoteness(range(6)).tolist() == [0, 1, 1, 2, 1, 2]


def too_deep(n):
    return too_deep(n + 1)


def holds_itself(word):
    items = []
    items.append(items)
    yield word[1:] if items == [items, 1] else items


def grows_while_read(word):
    letters = set(word)
    for letter in letters:
        letters.add(letter + "x")
    return []


@pytest.mark.parametrize(
    "rule, error",
    [
        (lambda word: [word[len(word)]], IndexError),
        (lambda word: [word + 1], TypeError),
        (lambda word: [list(word)], TypeError),
        (lambda word: word[1:], TypeError),
        (lambda word: [too_deep(0)], RecursionError),
        (holds_itself, TypeError),
        (grows_while_read, RuntimeError),
    ],
)
def test_mistakes_raise_what_they_do_under_cpython(rule, error):
    with pytest.raises(error):
        wl.game(rule).wins("ab")


def test_a_loop_after_the_settling_move_need_not_end():
    def rule(word):
        if word:
            yield ""
            while word:
                word = word[::-1]

    assert forced(wl.game(rule), "native").wins("ab")


def test_an_endless_game_is_refused_with_its_line_of_play():
    game = wl.game(lambda word, n: [(word[::-1], n + 1)], memory=20 << 20, compile=True)
    with pytest.raises(wl.LimitError, match=r"\('ab', 0\) -> \('ba', 1\)"):
        game.wins("ab", 0)


def test_what_a_move_leaves_behind_is_freed():
    def rule(row):
        for i in range(len(row) if len(row) > 1999 else 0):
            yield (len(row[:i] + row[i + 1 :]),)

    assert forced(wl.game(rule, memory=4 << 20), "native").grundy((1,) * 2000) == 1
