"""A magic's line, typed as people type, means what its clean form does or is refused in words.

For a long campaign: WINLOSE_ROUNDS=100 WINLOSE_SEED=1 pytest tests/campaign
"""

import itertools
import os
import random
import warnings
from unittest.mock import Mock

import pytest
from IPython.core.error import UsageError

from winlose import games
from winlose._magics.arguments import read_question
from winlose._magics.definition import define

ROUNDS = round(400 * float(os.environ.get("WINLOSE_ROUNDS", 1)))
SEED = int(os.environ.get("WINLOSE_SEED", 0))
RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
FULL_WIDTH = {letter: letter + 0xFEE0 for letter in b"0123456789"}
#: How many coordinates each takes.
GAMES = {"euclid": [2], "kayles": [1], "nim": [1, 2, 3, 4]}


def seeded():
    return (random.Random(f"{SEED} {i}") for i in range(ROUNDS))


def number(rng, notebook):
    """A value, and a way to write it."""
    a, b, k = rng.randint(1, 99), rng.randint(1, 99), rng.choice([2, 3, 6, 12, 23])
    variable, gap = f"N{len(notebook)}", rng.choice(["", " "])
    notebook[variable] = a
    return rng.choice(
        [
            *[(a, str(a))] * 4,
            (0, "0"),
            (a, str(a).translate(FULL_WIDTH)),
            (a, rng.choice(["", "$"]) + variable),
            (-a, f"{rng.choice('-−–')}{a}"),
            (a * 1000 + b, f"{a * 1000 + b:_}"),
            (a**k, f"{a}{gap}{rng.choice(['^', '**'])}{gap}{k}"),
            (a**k, f"{a}{str(k).translate(RAISED)}"),
            (a * 10**k, f"{a}{rng.choice(['e', 'E', 'e+'])}{k}"),
            ((10 * a + 5) * 10 ** (k - 1), f"{a}.5e{k}"),
            (15 * 10**4999, "1.5e5000"),
            (a * b, f"{a}{gap}{rng.choice('*×·⋅')}{gap}{b}"),
            (a + b, f"{variable}{gap}+{gap}{b}"),
            (a - b, f"{variable}{gap}{rng.choice('-−')}{gap}{b}"),
            ((a + b) // 2, f"({a} + {b}){gap}//{gap}2"),
        ]
    )


def coordinate(rng, notebook):
    if rng.random() < 0.7:
        return number(rng, notebook)
    (low, first), (high, last) = sorted(number(rng, notebook) for _ in range(2))
    dots = rng.choice(["..", " .. ", "...", "…", " … ", " to ", " TO ", ".. ", " .."])
    return range(low, high + 1), first + dots + last


def question(rng):
    """A line, the notebook that it is typed in, and what it means."""
    notebook, name = {}, rng.choice(list(GAMES))
    count = rng.choice(GAMES[name])
    values, words = zip(*(coordinate(rng, notebook) for _ in range(count)), strict=True)
    text = rng.choice([" ", "   ", "\t", ", ", " , ", "， ", " \u00a0", "\u3000"]).join(words)
    frames = [" {}", "  {}", ", {}", " {},", "\u00a0{}", "\u200b {}"]
    frames += ["({})", " ({})", " [{}]", "（{}）"] * (name != "kayles")
    line = rng.choice(["", " ", "\ufeff"]) + rng.choice([name, name.upper(), name.title()])
    line += rng.choice(frames).format(text)
    of = ["of=grundy", "of = grundy", "OF=Grundy", "of='grundy'", "of=“grundy”", "of=‘grundy’"]
    keywords = {"of": "grundy"} if rng.random() < 0.3 else {}
    line += f" {rng.choice(of)}" * len(keywords)
    line += rng.choice(["", "", " ", ";", "\r", "  # it's 1..2, (isn't it?", '; # "why'])
    return line, notebook, (getattr(games, name), values, keywords)


def read(line, notebook):
    with warnings.catch_warnings(action="error"):
        return read_question("%solve", line, notebook)


def test_every_spelling_means_the_same():
    for rng in seeded():
        line, notebook, meant = question(rng)
        try:
            found = read(line, notebook)
        except UsageError as error:
            pytest.fail(f"{line!r}: {error}")
        is_same = found == meant and list(map(type, found[1])) == list(map(type, meant[1]))
        assert is_same, ascii(line)


def doubtful(rng):
    """A word that has two readings or none, and what its refusal must say."""
    a, b, group = rng.randint(1, 40), rng.randint(41, 99), rng.randint(100, 999)
    gap = rng.choice(["", " "])
    space = rng.choice("\u00a0\u2009\u202f")
    return rng.choice(
        [
            (f"{a}{gap}{rng.choice(['-', '–', '—', '--'])}{gap}{b}", f"write {a}..{b}"),
            (f"{a}{rng.choice([':', '->', '~', '.'])}{b}", f"write {a}..{b}"),
            (f"{b}..{a}", "smaller end"),
            (f"{a},{group}", f"write {a}_{group}"),
            (f"{a}{space}{group}", f"write {a}_{group}"),
            (f"{a},0{b}", f"write {a}_0{b}"),
            (f"1..{a},000", f"write {a}_000"),
            (f"range({a},000)", f"write {a}_000"),
            (f"{a} 000", "starts with a zero"),
            (f"{a} 000+{b}", "starts with a zero"),
            (f"{a}..0{b}", "starts with a zero"),
            (f"{a}'{group}", "unmatched '"),
            (f"{a}..{b}..2", "for a step"),
            (f"{a}..{b}.5", "whole numbers"),
            (f"{a}{rng.choice('kx!')}", "cannot read"),
            (f"{a}({b})", f"cannot work out {a}({b})"),
            (f"{a}^{b}/0", "ZeroDivisionError"),
            (f"{b}^{b}^{b}", "millions of digits"),
            (f"{a} of=grundy of=wins", "twice"),
            (f"({a}", "not closed"),
            (f"{a},,{b}", "missing"),
        ]
    )


def test_a_doubtful_word_is_refused_with_its_cause():
    for rng in seeded():
        word, cause = doubtful(rng)
        line = rng.choice(["kayles {}", "euclid 7 {}", "euclid {} 7", "nim 3 {} 5"]).format(word)
        try:
            found = read(line, {})
        except UsageError as error:
            assert cause in str(error), ascii(line)
        else:
            pytest.fail(f"{line!r} was read as {found[1]}")


def test_a_slip_of_the_finger_never_gives_a_traceback():
    for rng in seeded():
        line, notebook, _ = question(rng)
        for _ in range(5):
            at = rng.randrange(len(line))
            slip = rng.choice(["", *"()[]{}'\"“.,:;=-+*/^%$#@!?\\_ e0jx²⁻½é\0"])
            line = line[:at] + slip + line[at + rng.randrange(2) :]
            try:
                read(line, notebook)
            except UsageError as error:
                assert str(error) and "\n" not in str(error), ascii(line)
                assert "_power" not in str(error), ascii(line)
            except Exception as error:
                pytest.fail(f"{line!r}: {error!r}")


def defined(line):
    shell = Mock(user_ns={"N": 3})
    shell.compile.cache.return_value = "<cell>"
    return define(shell, line, "if n:\n    yield n - 1")


def test_every_spelling_of_a_definition_means_the_same():
    for rng in itertools.islice(seeded(), ROUNDS // 10):
        misere, least = rng.random() < 0.5, rng.randint(1, 3)
        valid = rng.choice(["n >= {0}", "n − {0} >= 0", "n × N >= 3 * {0}", "n² >= {0}**2"])
        options = [f"misere={misere}", "compile = True", f"valid=lambda n: {valid.format(least)}"]
        rng.shuffle(options)
        line = rng.choice(["g(n)", "def g(n):", "g (n),", "g（n）", "\ufeff g( n )"])
        line += rng.choice([" ", "\u00a0"]) + rng.choice([" ", ", ", "\u00a0", "，"]).join(options)
        line += rng.choice(["", ";", "\r", " # it's (10^6)"])
        wins = defined(line).wins(range(least, least + 4)).tolist()
        assert wins == [misere, not misere] * 2, ascii(line)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("memory=10^9", r"write 10\*\*9"),
        ("bound=lambda n: n < 10 ^ 6", r"write 10\*\*6"),
        ("misere=true", "did you mean True"),
        ("misere=True misere=False", "twice"),
        ("misere", "misere=True"),
    ],
)
def test_a_doubtful_option_is_refused_with_its_cause(options, cause):
    with pytest.raises(UsageError, match=cause):
        defined(f"g(n) {options}")
