"""Rules written with no thought for speed, to be raced against expert.cpp.

Each workload makes its game, asks, and returns the checksum that expert.cpp prints for the same name
and size. A board's size is written as digits: 56 is 5 x 6.
"""

# ruff: noqa: E501, I001
# The spelling is what is measured, so no tool may tidy it.
# fmt: off

import math

import numpy as np
import winlose as wl

WORK = {}
count = np.count_nonzero


def work(kind):
    def register(function):
        WORK[function.__name__] = kind, function
        return function

    return register


def game(rule, **options):
    return wl.game(rule, progress=False, **options)


def randoms(seed):
    while True:
        seed = seed * 48271 % 2147483647
        yield seed


def dominoes(rows, columns):
    across = [3 << r * columns + c for r in range(rows) for c in range(columns - 1)]
    down = [(1 | 1 << columns) << r * columns + c for r in range(rows - 1) for c in range(columns)]
    return across, down


@work("table")
def divisors(size=10_000_000):
    def rule(n):  # Take one stone, or subtract or divide by a divisor 1 < d < n.
        if n > 1:
            yield n - 1
        for d in range(2, math.isqrt(n) + 1):
            if n % d == 0:
                yield n - d
                yield n - n // d
                yield d
                yield n // d

    return count(game(rule).wins(range(1, size)))


@work("table")
def half(size=200_000_000):
    def rule(n):  # Take up to half.
        for k in range(1, n // 2 + 1):
            yield n - k

    return count(game(rule).wins(range(size)))


@work("table")
def transfer(size=12_000):
    def rule(a, b):  # Move stones from a to b, take from b, or take equally from both.
        for k in range(1, a + 1):
            yield a - k, b + k
        for k in range(1, b + 1):
            yield a, b - k
        for k in range(1, min(a, b) + 1):
            yield a - k, b - k

    return count(game(rule).wins(range(size), range(size)))


@work("table")
def pe260_sorted(size=1000):
    def rule(x, y, z):
        for n in range(1, z + 1):
            for dx, dy, dz in [(n, 0, 0), (0, n, 0), (0, 0, n), (n, n, 0), (n, 0, n), (0, n, n), (n, n, n)]:
                if dx <= x and dy <= y and dz <= z:
                    yield tuple(sorted((x - dx, y - dy, z - dz)))

    r = range(size + 1)
    return int(game(rule, valid=lambda x, y, z: x <= y <= z).losing(r, r, r).sum())


@work("table")
def wythoff_grundy(size=3000):
    def rule(a, b):
        for k in range(1, a + 1):
            yield a - k, b
        for k in range(1, b + 1):
            yield a, b - k
        for k in range(1, min(a, b) + 1):
            yield a - k, b - k

    return int(game(rule).grundy(range(size), range(size)).sum())


@work("table")
def queen_remote(size=6000):
    def rule(a, b):
        for k in range(1, max(a, b) + 1):
            for x, y in (a - k, b), (a, b - k), (a - k, b - k):
                if x >= 0 and y >= 0:
                    yield x, y

    return int(game(rule).remoteness(range(size), range(size)).sum())


@work("table")
def window_grundy(size=30_000_000):
    def rule(n):  # Take up to the square root.
        for k in range(1, math.isqrt(n) + 1):
            yield n - k

    return int(game(rule).grundy(range(size)).sum())


@work("table")
def splitting(size=30_000):
    def rule(n):  # Knock down 2 or 7 adjacent pins.
        for take in (2, 7):
            for left in range(n - take + 1):
                yield wl.Sum(left, n - take - left)

    return int(game(rule).grundy(range(size)).sum())


@work("table")
def remote_1d(size=2_500_000):
    def rule(n):  # Subtract a triangular number.
        k = 1
        while k * (k + 1) // 2 <= n:
            yield n - k * (k + 1) // 2
            k += 1

    return int(game(rule).remoteness(range(size)).sum())


@work("table")
def remote_2d(size=7000):
    def rule(a, b):  # Halve a heap, or take 1 from one and 2 from the other.
        if a:
            yield a // 2, b
        if b:
            yield a, b // 2
        if a >= 1 and b >= 2:
            yield a - 1, b - 2
        if a >= 2 and b >= 1:
            yield a - 2, b - 1

    return int(game(rule).remoteness(range(size), range(size)).sum())


@work("table")
def one_or_halve(size=100_000_000):
    def rule(n):  # Take one stone, or halve the heap.
        if n:
            yield n - 1
            yield n // 2

    return count(game(rule).wins(range(size)))


@work("table")
def add_or_double(size=5000):
    def rule(a, b):  # Add 1 to a heap or double it. Whoever brings the total to `size` wins.
        if a + b >= size:
            return wl.LOSS
        yield from [(a + 1, b), (2 * a, b), (a, b + 1), (a, 2 * b)]

    return int(game(rule).remoteness(range(1, size), range(1, size)).sum())


@work("questions")
def loop_2d(size=7000):
    def rule(a, b):
        if a:
            yield a // 2, b
        if b:
            yield a, b // 2
        if a >= 1 and b >= 2:
            yield a - 1, b - 2
        if a >= 2 and b >= 1:
            yield a - 2, b - 1

    g, r = game(rule), randoms(3)
    return sum(g.wins(next(r) % size, next(r) % size) for _ in range(100_000))


@work("bits")
def krk(size=10):
    steps = [(dx, dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1) if dx or dy]

    def on_board(x, y):
        return 0 <= x < size and 0 <= y < size

    def near(x, y, u, v):
        return abs(x - u) <= 1 and abs(y - v) <= 1

    def attacked(x, y, kx, ky, rx, ry):
        if (x, y) == (rx, ry):
            return False
        if x == rx:
            return not (kx == x and min(y, ry) < ky < max(y, ry))
        if y == ry:
            return not (ky == y and min(x, rx) < kx < max(x, rx))
        return False

    def valid(black, kx, ky, rx, ry, bx, by):
        if near(kx, ky, bx, by) or (kx, ky) == (rx, ry):
            return False
        return black == 1 or not attacked(bx, by, kx, ky, rx, ry)

    def rule(black, kx, ky, rx, ry, bx, by):
        if (rx, ry) == (bx, by):
            return wl.DRAW  # The rook has been taken.
        if black:
            free = [
                (bx + dx, by + dy)
                for dx, dy in steps
                if on_board(bx + dx, by + dy)
                and not near(bx + dx, by + dy, kx, ky)
                and not attacked(bx + dx, by + dy, kx, ky, rx, ry)
            ]
            if not free:
                return wl.LOSS if attacked(bx, by, kx, ky, rx, ry) else wl.DRAW
            for x, y in free:
                yield 0, kx, ky, rx, ry, x, y
        else:
            for dx, dy in steps:
                x, y = kx + dx, ky + dy
                if on_board(x, y) and not near(x, y, bx, by) and (x, y) != (rx, ry):
                    yield 1, x, y, rx, ry, bx, by
            for dx, dy in [(1, 0), (-1, 0), (0, 1), (0, -1)]:
                x, y = rx + dx, ry + dy
                while on_board(x, y) and (x, y) != (kx, ky) and (x, y) != (bx, by):
                    yield 1, kx, ky, x, y, bx, by
                    x, y = x + dx, y + dy

    r = range(size)
    plies = game(rule, valid=valid).remoteness(0, r, r, r, r, r, r, masked=True).filled(-1)
    return int(plies[plies > 0].sum())


@work("bits")
def domineering(size=56):
    across, down = dominoes(*divmod(size, 10))

    def rule(board, turn):
        for domino in across if turn else down:
            if not board & domino:
                yield board | domino, 1 - turn

    return int(game(rule).wins(0, 0))


@work("bits")
def connect4(size=54):
    width, height = divmod(size, 10)

    def has_four(b):
        return any(b & b >> s & b >> 2 * s & b >> 3 * s for s in (1, height, height + 1, height + 2))

    def rule(mine, theirs):
        if has_four(theirs):
            return wl.LOSS
        if (mine | theirs).bit_count() == width * height:
            return wl.DRAW
        for column in range(width):
            for row in range(height):
                bit = 1 << column * (height + 1) + row
                if not (mine | theirs) & bit:
                    yield theirs, mine | bit
                    break

    return int(game(rule).outcome(0, 0)) + 1


@work("bits")
def pick_numbers(size=23):
    target = size * (size + 1) // 2 * 5 // 7

    def rule(used, total):  # Whoever brings the total to the target wins.
        if total >= target:
            return wl.LOSS
        for k in range(1, size + 1):
            if not used >> k & 1:
                yield used | 1 << k, total + k

    return int(game(rule).wins(0, 0))


@work("containers")
def digits_str(size=20_000_000):
    def rule(n):  # Subtract the largest or the smallest nonzero digit.
        digits = [int(c) for c in str(n) if c != "0"]
        if digits:
            yield n - max(digits)
            yield n - min(digits)

    return count(game(rule).wins(range(size)))


@work("containers")
def chomp_rows(size=1012):
    def rule(rows):
        for i, length in enumerate(rows):
            for j in range(length):
                if i or j:
                    yield rows[:i] + tuple(min(r, j) for r in rows[i:])

    rows, columns = divmod(size, 100)
    return sum(sum(move) for move in game(rule).winning_moves((columns,) * rows))


@work("containers")
def tictactoe(size=2):  # size: squares already filled
    lines = [[4 * r + c for c in range(4)] for r in range(4)]
    lines += [[4 * r + c for r in range(4)] for c in range(4)]
    lines += [[0, 5, 10, 15], [3, 6, 9, 12]]

    def rule(board):
        me, other = "XO" if board.count("X") == board.count("O") else "OX"
        if any(all(board[i] == other for i in line) for line in lines):
            return wl.LOSS
        if "." not in board:
            return wl.DRAW
        for i, square in enumerate(board):
            if square == ".":
                yield board[:i] + me + board[i + 1 :]

    return int(game(rule).outcome(("XO" * 8)[:size].ljust(16, "."))) + 1


@work("containers")
def peas(size=60):
    def rule(mine, theirs, used=frozenset()):
        for k in range(1, mine + 1):
            if k not in used:
                yield theirs + k, mine - k, used | {k}

    return int(game(rule).wins(size, size))


@work("scoring")
def ends(size=10_000):
    row = [pow(5, k, 1009) for k in range(size)]

    def rule(i, j):  # Keep the number at either end of row[i:j].
        if i < j:
            yield wl.Move((i + 1, j), score=row[i])
            yield wl.Move((i, j - 1), score=row[j - 1])

    return game(rule, scoring=True).score(0, size)
