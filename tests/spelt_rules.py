"""Random linear rules, in the many ways that people spell loops, tests and targets."""

import random

from random_rules import defined

import winlose as wl

PRELUDE = """\
import math
from itertools import count
import winlose as wl
TAKES = list(range(1, 200, 3))
def digit_sum(n):
    total = 0
    while n > 0:
        total += n % 10
        n //= 10
    return total
def is_prime(n):
    for d in range(2, n):
        if n % d == 0:
            return False
    return n > 1
"""
#: Each counts `k` upwards from about 1 to about the limit, round its body.
LOOPS = [
    "for k in range(1, {limit} + 1):\n    {body}",
    "for k in range(1, {limit} + 1):\n    {body}",
    "for k in range({limit}, 0, -1):\n    {body}",
    "for k in range({first}, {limit} + 1, {stride}):\n    {body}",
    "for left in range({limit}):\n    k = {limit} - left\n    {body}",
    "k = {first}\nwhile k <= {limit}:\n    {body}\n    k += {stride}",
    "k = 0\nwhile True:\n    k += 1\n    if k > {limit}:\n        break\n    {body}",
    "for k in count(1):\n    {body}\n    if k >= {limit}:\n        break",
    "for k in range(1, {limit} + 1):\n    if k > {limit}:\n        break\n    {body}",
    "for k in range(1, {limit} + 1):\n    if not ({test}):\n        continue\n    {body}",
    "k = 1\nwhile k <= {limit} or k <= {limit}:\n    {body}\n    k += 1",
    "k = 1\nwhile k <= {limit}:\n    {body}\n    k *= 2",
    "k, later = 1, 2\nwhile k <= {limit}:\n    {body}\n    k, later = later, k + later",
    "for root in range(1, math.isqrt(max({limit}, 0)) + 1):\n    k = root * root\n    {body}",
    "for k in TAKES:\n    if k > {limit}:\n        break\n    {body}",
    "for k in (1, 2, 5):\n    {body}",
    "for k in range(1, {limit} + 1):\n    if {x} % k == 0:\n        {deeper}",
    "for k in range(1, 4):\n    for j in range({limit} - k):\n        k2 = k + j\n        {twice}",
]
CHOICES = {
    "limit": "{x} ; {x} ; {x} ; min({x}, {x}) ; max({x}, {x}) ; {x} // 2 ; {x} - {x} ; min({x}, 7)"
    " ; {x} // max({x}, 1) ; abs({x} - {x}) ; 2 * {x} ; {x} + 2 ; digit_sum({x})",
    "first": "1 ; 1 ; 2 ; 3",
    "stride": "1 ; 2 ; 3 ; max({x}, 1)",
    "test": "k <= {x} ; 2 * k < {x} ; k % 2 ; k % 3 != 1 ; k != 3 ; {x} > {x} ; ({x} - k) % 4"
    " ; {x} % 2 == 0 ; k > 2 and {x} != 5 ; k < 3 or k > {x} - 2",
    "end": "{x} == 0 ; {x} + {x} == 3 ; {x} < 2 ; {x} % 7 == 6 ; {x} == {x} + 1 ; is_prime({x})",
    "valid": "{x} != 4 ; {x} <= {x} ; {x} + {x} != 7 ; {x} % 5 != 3",
}


class Spelt:
    """Every move lowers the sum of the coordinates, or else the first of them, so play ends."""

    def __init__(self, seed, arity=None):
        self.random = pick = random.Random(seed)
        self.axes = "abc"[: arity or pick.choice([1, 2, 2, 2, 3])]
        self.floor = pick.choice([0, 0, 0, 0, 1, -3])
        self.sorts = len(self.axes) > 1 and pick.random() < 0.25
        self.splits = len(self.axes) == 1 and self.floor == 0 and pick.random() < 0.25
        self.by_valid = pick.random() < 0.3
        names = ", ".join(self.axes)
        lines = []
        if pick.random() < 0.3:
            result = "LOSS" if self.splits else pick.choice(["LOSS", "WIN"])
            lines += [f"if {self['end']}:", f"    return wl.{result}"]
        for _ in range(pick.randint(1, 3)):
            lines += pick.choice(LOOPS).format_map(self).split("\n")
        valid = [f"min({names}, 0) >= 0".replace("0) >= 0", f"99) >= {self.floor}")] * self.by_valid
        valid += [self["valid"]] * (pick.random() < 0.2)
        self.source = "\n    ".join([f"def rule({names}):", *lines])
        self.source += f"\nvalid = lambda {names}: {' and '.join(valid)}" * bool(valid)
        space = defined(f"{PRELUDE}{self.source}\n", f"<spelt rule {seed} {arity}>")
        self.function = space["rule"]
        misere = not self.splits and pick.random() < 0.3
        self.options = {"valid": space.get("valid"), "misere": misere, "progress": False}

    def game(self, **options):
        return wl.game(self.function, **self.options | options)

    def __getitem__(self, symbol):
        if symbol == "x":
            return self.random.choice(self.axes)
        if symbol in CHOICES:
            return self.random.choice(CHOICES[symbol].split(" ; ")).format_map(self)
        indent = "\n" + " " * (4 if symbol == "body" else 8)
        moves = [self._move() for _ in range(self.random.choice([1, 1, 2]))]
        text = indent.join(moves)
        return text.replace("* k", "* k2") if symbol == "twice" else text

    def _move(self):
        pick = self.random
        falls = [pick.choice([0, 0, 1, 1, 2]) for _ in self.axes]
        falls[pick.randrange(len(falls))] = pick.choice([1, 1, 2])
        if len(falls) > 1 and falls[0] and not self.sorts and pick.random() < 0.15:
            falls[-1] = -1
        parts = [f"{axis} - {fall} * k" for axis, fall in zip(self.axes, falls, strict=True)]
        tests = [f"{part} >= {self.floor}" for part, fall in zip(parts, falls, strict=True) if fall]
        tests = tests * (not self.by_valid) + [f"({self['test']})"] * (pick.random() < 0.25)
        target = f"({', '.join(parts)})"
        if self.splits and pick.random() < 0.6:
            target, tests = "wl.Sum(1 * k - 1, a - 1 * k)", [*tests, "a - 1 * k >= 0"]
        if self.sorts:
            target = f"tuple(sorted({target}))"
        return f"if {' and '.join(tests)}: yield {target}" if tests else f"yield {target}"
