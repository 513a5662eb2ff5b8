"""What is measured. A new workload is one more entry in WORKLOADS, or a function in race/."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from inspect import signature
from math import isqrt

import numpy as np
from numpy.typing import ArrayLike

import winlose as wl
from winlose import games

from . import contest, peers, recursions, rules
from .contenders import HERE, Contender, Cpp, Python, Work, python
from .goals import Goal, faster, fits, memory_within, time_within, within
from .race import spellings
from .race.rules import WORK
from .samples import SAMPLES, Sample, primes

LIMIT, LONG_LIMIT = 10, 60  # seconds
EXPERT, NAIVE, CACHE = "expert's C++", "naive C++", "functools.cache"
KINDS = {
    "table": "whole tables",
    "questions": "many single questions",
    "bits": "boards in integers",
    "containers": "strings, tuples and sets",
    "scoring": "scoring games",
    "spellings": "one game in several spellings",
    "compiled": "compiled rules beside naive loops",
    "choice": "the choice of method, and what is kept",
    "contest": "contest problems and board games",
    "samples": "published problems",
    "olympiad": "the three olympiad games",
    "heaps": "heap games and Chomp",
    "cpython": "rules that CPython runs",
}


@dataclass(frozen=True)
class Workload:
    kind: str
    name: str
    title: str  # {n} stands for the size
    size: int
    ours: Python
    rivals: Sequence[Contender] = ()
    goals: Sequence[Goal] = ()
    known: Callable[[int], int | None] = lambda size: None  # a checksum from outside the run
    limit: float = LIMIT


us = partial(python, "winlose", ours=True)
cached = partial(python, CACHE)
naive = partial(Cpp, "naive.cpp", name=NAIVE)
interpreted = partial(wl.game, compile=False, progress=False)
compiled = partial(wl.game, compile=True, progress=False)


def search(game: wl.Game) -> wl.Game:
    return game.using(theorem=False, progress=False)


def square(make: Callable[[], wl.Game]) -> Work:
    return lambda n: make().wins(range(n), range(n))


def smaller(name: str, work: Work, divisor: float) -> Python:
    return python(name, lambda n: work(int(n / divisor)), solves=False, ours=True)


def golden(n: int) -> int:
    return (n + isqrt(5 * n * n)) // 2


def wythoff_wins(size: int) -> int:
    """The winning cells of a table, from the closed form of the losing ones."""
    return size * size - (2 * sum(golden(r) + r < size for r in range(size)) - 1)


def euclid_wins(size: int) -> int:
    """Equal heaps win, and so do those whose ratio is above the golden one."""
    return sum(1 + 2 * max(0, size - 1 - golden(small)) for small in range(1, size))


# A table's axes, and the bytes of a cell of its result.
SHAPES = {
    "divisors": (1, 1),
    "half": (1, 1),
    "transfer": (2, 1),
    "pe260_sorted": (2, 3),  # 121,060 rows of 24 bytes at 1,000: about 3 bytes times its square
    "wythoff_grundy": (2, 8),
    "queen_remote": (2, 8),
    "window_grundy": (1, 8),
    "splitting": (1, 8),
    "remote_1d": (1, 8),
    "remote_2d": (2, 8),
    "one_or_halve": (1, 1),
    "add_or_double": (2, 8),
}
LINEAR = {"divisors", "half", "transfer", "remote_2d"}  # the expert's time grows as the cells do
RESULTS = {"krk": 18}  # MB for the masked table of remoteness, and its filled copy
SUMMARIES = 16  # MB for the summaries of lines, and the compiler


def race(name: str, kind: str, work: Work) -> Workload:
    size = signature(work).parameters["size"].default
    rivals: list[Contender] = [Cpp("race/expert.cpp", name, name=EXPERT)]
    goals = [time_within(4, of=EXPERT)] if kind == "questions" else []
    if kind == "scoring":
        goals.append(time_within(2, of=EXPERT))
    if kind == "bits":
        goals.append(memory_within(4, of=EXPERT, besides=SUMMARIES + RESULTS.get(name, 0)))
    if name in SHAPES:
        axes, cell = SHAPES[name]
        allowed = 1.5 * cell * size**axes / 1e6 + SUMMARIES
        goals.append(fits(allowed, f"(1.5× the result, and {SUMMARIES} MB)"))
        if name in LINEAR:
            rivals.append(smaller("a tenth of the cells", work, 10 ** (1 / axes)))
            goals.append(time_within(13, of=rivals[-1].name))
    return Workload(kind, name, f"`{name}`, size {{n:,}}", size, us(work), rivals, goals)


def spelt(
    game: str, group: Mapping[str, Callable[..., wl.Game]], wins: Callable[[int], int]
) -> Iterator[Workload]:
    for spelling, make in group.items():
        name = f"spelling {game} {spelling}".lower().replace(" ", "-")
        title, ours = f"{game} {{n:,}}², {spelling}", us(square(partial(make, progress=False)))
        yield Workload("spellings", name, title, 10_000, ours, known=wins)


def beside_loops(name: str, title: str, size: int, work: Work, loop: str, times: int) -> Workload:
    """A compiled rule beside the C++, and the same loop for numba where that is installed."""

    def jitted(size: int) -> Callable[[], ArrayLike]:
        function = getattr(import_module("benchmarks.loops"), loop)
        function(1)  # As with the C++, its compilation is not timed.
        return partial(function, size)

    rivals = [naive(loop), *([Python(jitted, name="numba")] if find_spec("numba") else [])]
    goals = [faster(times, than=NAIVE)]
    return Workload("compiled", f"compiled-{name}", title, size, us(work), rivals, goals)


def growth(size: int) -> Workload:
    """Four times the cells should take about four times as long."""
    quarter = smaller("a quarter of the cells", wythoff, 2)
    name, goals = f"growth-{size}", [time_within(5.2, of=quarter.name)]
    title = "Wythoff {n:,}², compiled"
    return Workload("compiled", name, title, size, us(wythoff), [quarter], goals, wythoff_wins)


def in_pieces(size: int, piece: int = 20_000) -> int:
    game, firsts = compiled(rules.sticks), range(0, size, piece)
    return sum(int(game.grundy(range(n, min(n + piece, size))).sum()) for n in firsts)


def asked_again(size: int) -> Callable[[], ArrayLike]:
    game = compiled(rules.knight)
    game.wins(range(100), range(100))
    return lambda: sum(game.wins(n % 100, n % 97) for n in range(size))


def five_piles(make: Callable[..., wl.Game]) -> Work:
    return lambda n: make(rules.other_pile).wins((n,) * 5, -1)


def sample(problem: Sample) -> Workload:
    def prepare(size: int, compile: bool | None = None) -> Callable[[], ArrayLike]:
        return partial(problem.solve, problem.load(size), size, compile)

    ours = Python(prepare, name="winlose", ours=True)
    cpython = Python(partial(prepare, compile=False), name="CPython", ours=True)
    name, title = f"sample-{problem.name}", f"{problem.name}: {problem.title}"
    goals = [faster(1, than=cpython.name)]
    return Workload("samples", name, title, problem.size, ours, [cpython], goals)


def problem(name: str, is_large: bool) -> Workload:
    ours = Python(lambda _: contest.prepare(name, is_large), name="winlose", ours=True)
    title, most = (f"{name}, `LARGE`", 1) if is_large else (f"{name}, all of `EXPECT`", 30)
    goals = [within(most)]
    return Workload(
        "contest", f"contest-{name}", title, 1, ours, [], goals, lambda _: 1, LONG_LIMIT
    )


def heaps(
    name: str,
    title: str,
    size: int,
    work: Work,
    known: int,
    rivals: Sequence[Contender] = (),
    times: int = 3,
) -> Workload:
    goals = [faster(times, than=rival.name) for rival in rivals]
    checksum = {size: known}.get
    return Workload("heaps", name, title, size, us(work), rivals, goals, checksum, LONG_LIMIT)


def period(code: str, size: int, rivals: Sequence[Contender] = ()) -> Workload:
    """Its answer is held to the published row."""

    def work(size: int) -> int:
        found = games.octal(code).using(progress=False).period(limit=size)
        return peers.period_checksum(found.preperiod, found.period) if found else 0

    lines = (HERE.parent / "tests" / "octal_periods.tsv").read_text().splitlines()
    _, preperiod, length = next(row for row in map(str.split, lines) if row[:1] == [code])
    known = peers.period_checksum(int(preperiod), int(length))
    title = f"the period of {code}, within {{n:,}} heaps"
    return heaps(f"period-{code}", title, size, work, known, rivals)


def squarest(squares: int) -> tuple[int, int]:
    """The rows and columns of a bar: 10 and 12 for 120 squares."""
    rows = max(k for k in range(1, isqrt(squares) + 1) if squares % k == 0)
    return rows, squares // rows


def chomp_value(squares: int) -> ArrayLike:
    rows, columns = squarest(squares)
    return int(games.chomp.using(progress=False).grundy((columns,) * rows))


def chomp_bars(size: int) -> ArrayLike:
    """Bars of three rows of length a above three of length b, for all b ≤ a ≤ size."""
    game = interpreted(rules.chomp, misere=True, start=lambda a, b: (a,) * 3 + (b,) * 3)
    a, b = np.tril_indices(size)
    return np.asarray(game.wins(a + 1, b + 1))


def beside_cache(name: str, title: str, size: int, work: Work, recursion: Work) -> Workload:
    name, title = f"cpython-{name}", f"{title}, rule in CPython"
    goals = [faster(2, than=CACHE), memory_within(0.5, of=CACHE)]
    return Workload("cpython", name, title, size, us(work), [cached(recursion)], goals)


def scaling(name: str, title: str, size: int, work: Work) -> Workload:
    """The work beside a tenth of itself. Fixed costs and cache misses blur the ratio of 10."""
    name, title = f"scaling-{name}", f"take 1, 3 or 4, {title}, rule in CPython"
    tenth = smaller("a tenth of the size", work, 10)
    goals = [time_within(13, of=tenth.name), memory_within(13, of=tenth.name)]
    return Workload("cpython", name, title, size, us(work), [tenth], goals)


wythoff = square(lambda: compiled(rules.wythoff))
euclid = "Euclid {n:,}², by search"
euclid_search = us(square(lambda: search(games.euclid)))
chocolate = "chocolate 1…{n:,}, by search"
chocolate_search = us(lambda n: search(games.chocolate).wins(range(1, n + 1)))
olympiad = partial(Workload, "olympiad")

SPELLINGS = [
    list(spelt("Wythoff", spellings.WYTHOFF, wythoff_wins)),
    list(spelt("Euclid", spellings.EUCLID, euclid_wins)),
]
WORKLOADS = [
    *(race(name, kind, work) for name, (kind, work) in WORK.items()),
    *(workload for group in SPELLINGS for workload in group),
    beside_loops("wythoff", "Wythoff {n:,}², compiled", 2000, wythoff, "wythoff", 100),
    *map(growth, (5000, 10_000, 20_000)),
    beside_loops(
        "square",
        "subtract-a-square below {n:,}, compiled",
        5_000_000,
        lambda n: compiled(rules.subtract_square).wins(range(n)),
        "squares",
        3,
    ),
    beside_loops(
        "knight",
        "knight {n:,}², compiled",
        10_000,
        square(lambda: compiled(rules.knight)),
        "knight",
        2,
    ),
    beside_loops(
        "euclid",
        "Euclid {n:,}², compiled",
        4000,
        square(lambda: compiled(rules.euclid)),
        "euclid",
        1,
    ),
    Workload(
        "compiled",
        "compiled-first",
        "first answer from a new rule, a heap of {n:,}",
        100,
        us(lambda n: compiled(rules.sticks).wins(n)),
        goals=[within(0.02)],
        known=lambda n: int(n % 7 not in (0, 2)),
    ),
    Workload(
        "compiled",
        "compiled-first-board",
        "first answer from a new rule, tic-tac-toe",
        1,
        Python(lambda _: contest.prepare("board_tictactoe", False), name="winlose", ours=True),
        goals=[within(0.05)],
        known=lambda _: 1,
    ),
    Workload(
        "choice",
        "choice-piles",
        "Codeforces 1396B, five piles of {n}",
        18,
        us(five_piles(compiled)),
        [python("CPython", five_piles(interpreted), ours=True)],
        [faster(5, than="CPython")],
        known=lambda n: n % 2,
    ),
    Workload(
        "choice",
        "choice-pieces",
        "take 1, 3 or 4, Grundy values below {n:,} in pieces of 20,000",
        20_000_000,
        us(in_pieces),
        [
            python("one question", lambda n: in_pieces(n, n), ours=True),
            smaller("a tenth of the size", in_pieces, 10),
        ],
        [time_within(4, of="one question"), time_within(13, of="a tenth of the size")],
    ),
    Workload(
        "choice",
        "choice-solved",
        "{n:,} single questions that are solved already",
        100_000,
        Python(asked_again, name="winlose", ours=True),
        goals=[within(0.5)],
    ),
    Workload(
        "scoring",
        "slices",
        "CSES 1097 with slices, a row of {n:,}",
        5000,
        Python(contest.row_of_slices, name="winlose", ours=True),
        goals=[within(10), fits(2000)],
        known=contest.score_of_row,
        limit=LONG_LIMIT,
    ),
    *(problem(name, is_large=True) for name in contest.names("LARGE")),
    *(problem(name, is_large=False) for name in contest.names("board_")),
    *map(sample, SAMPLES),
    olympiad(
        "euclid-theorem",
        "Euclid {n:,}², by theorem",
        10_000,
        us(square(lambda: games.euclid)),
        [python("np.ones", lambda n: np.ones((n, n), bool), solves=False), naive("euclid")],
        [time_within(2, of="np.ones")],
    ),
    olympiad(
        "euclid-search",
        euclid,
        10_000,
        euclid_search,
        [naive("euclid")],
        [faster(10, than=NAIVE), fits(130, "(1.3× the result)")],
    ),
    olympiad("euclid-small", euclid, 2000, euclid_search, [cached(recursions.euclid)]),
    olympiad(
        "peas-search",
        "peas ({n}, {n}), by search",
        60,
        us(lambda n: search(games.peas).wins(n, n)),
        [naive("peas"), cached(recursions.peas)],
        [faster(3, than=NAIVE)],
    ),
    olympiad("chocolate-small", chocolate, 100, chocolate_search, [cached(recursions.chocolate)]),
    olympiad(
        "chocolate",
        chocolate,
        300,
        chocolate_search,
        [naive("chocolate")],
        [faster(10, than=NAIVE), memory_within(0.25, of=NAIVE)],
        limit=LONG_LIMIT,
    ),
    olympiad(
        "chocolate-large",
        chocolate,
        1000,
        chocolate_search,
        goals=[fits(2000)],
        known=lambda n: n - len(primes(n + 1)),
    ),
    heaps(
        "octal-0.6",
        "Grundy values of 0.6 up to {n:,}",
        1_000_000,
        lambda n: games.octal("0.6").using(progress=False).grundy(n),
        180,
        peers.peer("ogsolve", lambda n: f"0.6 -n {n} -m rc2", peers.nimber),
    ),
    period(
        "0.354", 20_200_000, peers.peer("ogsolve", lambda n: f"0.354 -n {n} -m rc", peers.period)
    ),
    period("0.376", 4_600_000),
    heaps(
        "chomp",
        "Grundy value of Chomp, the squarest bar of {n} squares",
        120,
        chomp_value,
        75,
        peers.peer(
            "igsolve", lambda n: "-m def chomp -r {} -c {}".format(*squarest(n)), peers.nimber
        ),
        times=5,
    ),
    beside_cache(
        "wythoff",
        "Wythoff {n:,}²",
        270,
        square(lambda: interpreted(rules.wythoff)),
        recursions.wythoff,
    ),
    beside_cache(
        "square",
        "subtract-a-square below {n:,}",
        150_000,
        lambda n: interpreted(rules.subtract_square).wins(range(n)),
        recursions.subtract_square,
    ),
    beside_cache("chomp", "Chomp on 6 rows of up to {n}", 16, chomp_bars, recursions.chomp),
    scaling(
        "table", "a table of {n:,}", 3_000_000, lambda n: interpreted(rules.sticks).wins(range(n))
    ),
    scaling("deep", "one heap of {n:,}", 1_000_000, lambda n: interpreted(rules.sticks).wins(n)),
]
