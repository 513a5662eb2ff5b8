"""The stages of the search for a formula, each with the terms that it builds on."""

import functools
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from .tidy import CoreTree


class Round(NamedTuple):
    seeds: Sequence[CoreTree]
    #: That of the largest terms, a seed counting as 1.
    size: int
    #: The stage is left out if a law of so few bits is known.
    enough: int


#: Any law will do.
ANY = 2**31


def column(place: int, length: int = 0) -> CoreTree:
    return "coordinate", [place, length], []


def _call(op: str, *args: CoreTree | int) -> CoreTree:
    return op, [], [("constant", [x], []) if isinstance(x, int) else x for x in args]  # type: ignore[return-value]


def _over(op: str, terms: Iterable[CoreTree]) -> CoreTree:
    return functools.reduce(functools.partial(_call, op), terms)


def _wholes(terms: Sequence[CoreTree]) -> Iterator[CoreTree]:
    """What is made of all the heaps, or of every other one."""
    for part in (terms, terms[::2], terms[1::2]):
        if len(part) > 1:
            yield from (_over(op, part) for op in ("xor", "add", "max", "min"))


def _of_each(axes: Sequence[CoreTree]) -> Iterator[CoreTree]:
    """Sums of heaps: the xor of one function of each."""
    functions: list[Callable[[CoreTree], CoreTree]] = [
        lambda x: _call("sub", _call("bitlength", _call("lowbit", x)), 1),
        *(functools.partial(_call, op) for op in ("bitlength", "primefactors", "distinctfactors")),
    ]
    for op, numbers in (("add", (1, 2)), ("sub", (1,)), ("mod", range(2, 9)), ("div", (2, 3, 4))):
        functions += [functools.partial(_with_constant, op, number) for number in numbers]
    yield from (_over("xor", map(function, axes)) for function in functions)
    gaps = [_call("sub", b, a) for a, b in itertools.pairwise(axes)]
    for part in (gaps[::2], [axes[0], *gaps[1::2]]) if len(axes) > 2 else ():
        yield _over("xor", part)
    if len(axes) > 3:
        yield _over("xor", (_call("mul", _call("mod", x, 2), i) for i, x in enumerate(axes) if i))


def _with_constant(op: str, number: int, x: CoreTree) -> CoreTree:
    return _call(op, x, number)


def _quotients(axes: Sequence[CoreTree]) -> Iterator[CoreTree]:
    """Residues and roots of quotients, where the divisor is made of coordinates."""
    for x, y in itertools.permutations(axes, 2):
        others = [z for z in axes if z not in (x, y)]
        sums = [_call("add", y, z) for z in others if axes.index(z) > axes.index(y)]
        moduli = [y, _call("mul", y, 2), *sums]
        for modulus in [*moduli, *(_call("add", each, 1) for each in moduli)]:
            yield from (_call("mod", top, modulus) for top in (x, _call("sub", x, 1)))
        yield _call("isqrt", _call("div", x, y))
        squares = _call("div", _call("mul", x, x), _call("mul", y, y))
        yield from (_call("isqrt", _call(op, squares, 2)) for op in ("div", "mul"))


def by_residues(periods: Sequence[int | None]) -> list[Round]:
    """For a table that repeats along some of its axes."""
    if len(periods) < 2 or not any(period and period > 1 for period in periods):
        return []
    rests = [
        _call("mod", column(i), p) if p else column(i) for i, p in enumerate(periods) if p != 1
    ]
    return [Round([*rests, *_wholes(rests)], 1, 20), Round(rests, 3, 36)]


def quick(count: int, periods: Sequence[int | None]) -> list[Round]:
    """For so many axes. These take a few tenths of a second."""
    axes = list(map(column, range(count)))
    rounds = [Round(axes, size, 7 * (size - 1)) for size in (1, 2, 3)]
    if count > 1:
        rounds.insert(2, Round([*axes, *_wholes(axes), *_of_each(axes)], 1, 14))
    if 1 < count <= 3:
        rounds.append(Round([*axes, *_quotients(axes)], 1, 21))
    if count == 2:
        shares = (_call("div", x, k) for x in axes for k in (2, 3, 4, 5))
        rounds.append(Round([*axes, *shares], 3, 21))
    return rounds + by_residues(periods)


def slow(count: int, is_known: bool) -> list[Round]:
    axes = list(map(column, range(count)))
    return [Round(axes, 4, 21)] + [Round(axes, 5, ANY)] * (count <= 3 and not is_known)
