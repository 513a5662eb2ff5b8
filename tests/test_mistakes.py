"""A beginner's mistake gets a message with the position, the rule's line and the mend."""

import traceback
from dataclasses import dataclass

import pytest

import winlose as wl


@dataclass
class Heap:
    size: int


def too_many(a, b):
    yield a - 1, b, 0


def too_few(a, b):
    yield a - 1


def a_setting(n, steps=(1, 2)):
    yield n - steps[0]


def a_list(a, b):
    yield [a - 1, b]


def a_set(n, used):
    yield n, {used}


def a_float(n):
    yield n / 2


def a_dataclass(n):
    yield Heap(n)


def a_generator(n):
    yield (n - k for k in (1, 2))


def a_map(n):
    yield map(abs, (n, 1))


def a_list_of_parts(n):
    yield wl.Sum([1, n - 1])


def flat_parts(w, h):
    yield wl.Sum(1, w - 1)


def an_outcome(n):
    yield wl.WIN


def zero(n):
    if n:
        return 0
    yield 0


def true(n):
    return True


def a_word(n):
    return "LOSS"


def a_position(a, b):
    return a - 1, b


def a_list_from_a_generator(n):
    if n:
        return [0]
    yield 0


def late_result(n):
    if n < 7:
        return wl.WIN
    yield 0
    return wl.LOSS


def in_a_helper(n):
    yield from a_float(n)


MISTAKES = [
    (too_many, (7, 4), "yield a - 1, b, 0", "yield 2 coordinates"),
    (too_few, (7, 4), "yield a - 1", "yield 2 coordinates"),
    (a_setting, (7, (1,)), "yield n - steps[0]", "after a star"),
    (a_list, (7, 4), "yield [a - 1, b]", "tuple(...)"),
    (a_set, (7, 4), "yield n, {used}", "frozenset(...)"),
    (a_float, (7,), "yield n / 2", "// in place of /"),
    (a_dataclass, (7,), "yield Heap(n)", "frozen=True"),
    (a_generator, (7,), "yield (n - k for k in (1, 2))", "yield from"),
    (a_map, (7,), "yield map(abs, (n, 1))", "tuple(...)"),
    (a_list_of_parts, (7,), "yield wl.Sum([1, n - 1])", "wl.Sum(*parts)"),
    (flat_parts, (7, 4), "yield wl.Sum(1, w - 1)", "Each part of a Sum"),
    (an_outcome, (7,), "yield wl.WIN", "return wl.WIN"),
    (zero, (7,), "return 0", "wl.WIN, wl.LOSS or wl.DRAW"),
    (true, (7,), "return True", "wl.WIN, wl.LOSS or wl.DRAW"),
    (a_word, (7,), 'return "LOSS"', "wl.LOSS"),
    (a_position, (7, 4), "return a - 1, b", "yield each next position"),
    (a_list_from_a_generator, (7,), "return [0]", "yield from"),
    (late_result, (7,), "return wl.LOSS", "before any yield"),
    (in_a_helper, (7,), "yield n / 2", "//"),
]


@pytest.mark.parametrize("rule, at, line, mend", MISTAKES, ids=[m[0].__name__ for m in MISTAKES])
@pytest.mark.parametrize("question", ["wins", "remoteness", "winning_moves"])
def test_a_mistake_is_named(rule, at, line, mend, question):
    with pytest.raises(TypeError) as caught:
        getattr(wl.game(rule), question)(*at)
    position = at if len(at) > 1 else at[0]
    for words in (f"at the position {position}", f"of test_mistakes.py, `{line}`", mend):
        assert words in str(caught.value)


def report(error, work, *arguments):
    with pytest.raises(error) as caught:
        work(*arguments)
    return "".join(traceback.format_exception(caught.value))


def dividing(n):
    yield n - 1 + 0 // n


@pytest.mark.parametrize("rule", [dividing, lambda n: [n - 1 + 0 // n]])
@pytest.mark.parametrize("coordinate", [3, range(3, 9)])
def test_an_exception_arrives_as_itself(rule, coordinate):
    text = report(ZeroDivisionError, wl.game(rule).wins, coordinate)
    assert "0 // n" in text and "the rule at the position 0" in text and "3 -> 2 -> 1 -> 0" in text


@pytest.mark.parametrize("role", ["valid", "bound", "start"])
def test_an_exception_in_an_option_names_it(role):
    game = wl.game(lambda n: [n - 1], **{role: lambda n: 6 // (n - 2)})
    assert f"{role} at the position 2" in report(ZeroDivisionError, game.wins, range(2, 5))


@pytest.mark.parametrize("role", ["valid", "bound"])
def test_a_test_that_forgets_to_return(role):
    assert "True or False" in report(TypeError, wl.game(dividing, **{role: print}).wins, 3)


@pytest.mark.parametrize("several", [(1, 2), range(2)])
def test_several_values_yielded_for_one_coordinate(several):
    text = report(TypeError, wl.game(lambda n: [several] if n > 0 else []).wins, 3)
    assert "taken as one value" in text and "yield from" in text


def test_an_unhashable_default():
    text = report(TypeError, wl.game, lambda n, steps=[1, 2]: [])
    assert "coordinate steps" in text and "tuple(...)" in text and "*, steps=" in text


@pytest.mark.parametrize(
    "rule, options, cause",
    [
        (lambda n: [(n + 1) % 3], {}, "play can loop: 2 -> 0 -> 1 -> 2"),
        (lambda n: list(range(n)), {"misere": True}, "misère (at "),
        (lambda n: [n - 1] if n else wl.WIN, {}, "wl.WIN: 2 -> 1 -> 0"),
        (lambda n: [n - 1] if n else wl.DRAW, {}, "wl.DRAW: 2 -> 1 -> 0"),
    ],
)
def test_no_grundy_values(rule, options, cause):
    game = wl.game(rule, **options)
    for question, position in [("grundy", 2), ("wins", wl.Sum(2, 1)), ("line", wl.Sum(2, 1))]:
        text = report(ValueError, getattr(game, question), position)
        assert cause in text and "In place of a Sum" in text
        assert ("ask for wins" in text) == (question == "grundy")
    game.outcome(2)


def test_a_strategy_that_cannot_take_a_sum():
    game = wl.game(lambda w, h: [wl.Sum((1, h), (w - 1, h))] if w > 1 else [])
    text = report(TypeError, game.verify, lambda w, h: wl.Sum((1, h), (w - 1, h)), 4, 3)
    assert "whole Sum as one value" in text


@pytest.mark.parametrize(
    "given, mend", [(dividing(3), "without calling it"), (lambda: [], "no parameters")]
)
def test_what_is_no_rule(given, mend):
    assert mend in report(TypeError, wl.game, given)


def test_calling_a_game():
    assert "ask too_few.wins(7, 4)" in report(TypeError, wl.game(too_few), 7, 4)
    assert "ask game.wins(7)" in report(TypeError, wl.game(lambda n: []), 7)


def test_a_game_in_place_of_a_function():
    game = wl.game(lambda n: list(range(n)))
    assert ".using(...)" in report(TypeError, lambda: wl.game(game, misere=True).wins(3))
    assert ".wins(3)" in report(TypeError, game.check, game, 3)
    assert "valid must be a function" in report(TypeError, lambda: game.using(valid=game))


@pytest.mark.parametrize(
    "given, is_array",
    [([1, 2], True), ([[1], [2]], True), (["ab", "c"], False), ([(1, 2)], False), ([0.5], False)],
)
def test_only_a_list_of_integers_is_told_to_become_an_array(given, is_array):
    with pytest.raises(TypeError, match="coordinate row is a list: write a tuple") as caught:
        wl.game(lambda row: []).wins(given)
    assert ("np.array" in str(caught.value)) == is_array


@pytest.mark.parametrize("question", ["wins", "best_move"])
@pytest.mark.parametrize("rule, first", [(lambda *heaps: [], ()), (lambda k, *heaps: [], (2,))])
def test_a_list_of_heaps_is_told_to_unpack(question, rule, first):
    assert "*[3, 4, 5]" in report(TypeError, getattr(wl.game(rule), question), *first, [3, 4, 5])


@pytest.mark.parametrize("question", ["wins", "best_move", "line", "winning_moves"])
def test_masking_is_advised_only_where_it_is_taken(question):
    game = wl.game(lambda n: [n + 1], bound=lambda n: n < 5)
    with pytest.raises(wl.Undecided, match="bound=") as caught:
        getattr(game, question)(1)
    assert ("masked=True" in str(caught.value)) == (question == "wins")
