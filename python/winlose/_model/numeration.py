"""Ways of writing a number in digits. Their twin in the core is in `src/automata/`."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple


class Numeration(NamedTuple):
    """Each place is worth `a` times the one below it and `b` times the one below that."""

    a: int
    b: int = 0

    @property
    def radix(self) -> int:
        return self.a + (self.b > 0)

    @property
    def second(self) -> int:
        """The worth of the second place."""
        return self.a + (self.b > 1 or self.a == 1)

    @property
    def name(self) -> str:
        if self.b == 0:
            return "binary" if self.a == 2 else f"base {self.a}"
        places = ", ".join(map(str, self.places(self.second**4)[:4]))
        return "Zeckendorf's numeration" if self.a == 1 else f"the numeration {places}, …"

    def places(self, most: int) -> list[int]:
        """The worth of each from the lowest, up to the first that exceeds `most`."""
        places = [1, self.second]
        while places[-1] <= most:
            places.append(self.a * places[-1] + self.b * places[-2])
        return places

    def digits(self, number: int, most: int | None = None) -> list[int]:
        """The highest first, and as many as `most` has."""
        digits = []
        for place in self.places(number if most is None else most)[-2::-1]:
            digit, number = divmod(number, place)
            digits.append(digit)
        return digits

    def letters(self, tracks: int) -> Iterator[tuple[int, ...]]:
        """Each choice of a digit for every track, in the order of an automaton's rows."""
        return (digits[::-1] for digits in itertools.product(range(self.radix), repeat=tracks))


BINARY, ZECKENDORF = Numeration(2), Numeration(1, 1)
