"""Random code on strings, tuples, lists, sets and dicts, and what CPython makes of it."""

import linecache
import random
import re

from routes import forced

import winlose as wl
from winlose._methods.stops import Declined

PRELUDE = """\
import enum, math, operator
from collections import Counter, defaultdict, deque, namedtuple
from functools import cache, reduce
from itertools import *
from typing import NamedTuple

class Span(NamedTuple):
    low: int
    high: int
    name: str = "span"
    def grown(self, by):
        return self._replace(high=self.high + by)
    @property
    def width(self):
        return self.high - self.low

class Side(enum.Enum):
    LEFT = 1
    RIGHT = 2

WORDS = ["ab", "", "b", "abc", "ba.a"]
GRAPH = {0: [1, 2], 1: [2], 2: [], -1: [0]}
NAMES = {"a": 1, "b": 2, "ab": 3, (0, 1): 4}
CELLS = frozenset(product(range(3), repeat=2))

@cache
def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)

def total(tree):
    return tree if isinstance(tree, int) else sum(total(branch) for branch in tree)

def subsets(items):
    if not items:
        yield ()
        return
    for rest in subsets(items[1:]):
        yield rest
        yield (items[0], *rest)

def spread(first, *others):
    return first - len(others)

def reach(start, allowed):
    seen = set()
    def visit(at):
        if at in allowed and at not in seen:
            seen.add(at)
            visit(at + 1)
            visit(at - 2)
    visit(start)
    return seen
"""

#: A capital stands for an expression: Int, Bool, Str, Tuple, List, Frozenset, a Cell, a set of them
#: (Z), a Dict, Rows, a named tuple (N), or Anything.
FORMS = {
    "I": """i | j | 0 | 1 | 2 | -1 | 3 | 130 || I + I | I - I | I * I | I // I | I % I | I ^ I
        | abs(I) | len(S) | len(T) | len(L) | len(F) | len(Z) | len(D) | len(R) | T[I] | L[I]
        | C[0] | C[I] | T[0] + T[-1] | T[0] * L[0] | T[0] & T[-1] | T[0].bit_length() | sum(T)
        | sum(F) | max(T) | min(L) | max(F) | min(T, default=I) | max(I, T[0])
        | min(T[0], T[-1]) | max(*T, I) | max(T, key=lambda v: v % 3)
        | min((v + I for v in T if v), default=7) | S.count(S) | S.find(S) | S.rfind(S)
        | S.find(S, I) | S.rfind(S, I, I) | S.index(S) | S.count(S, I, I) | T.count(I)
        | L.index(I) | T.index(I, I) | R.count(T) | ord(S[I]) | int(str(I)) | int(S)
        | int(bin(abs(I))[2:], 2) | D[I] | D.get(I, I) | Counter(T)[I] | Counter(S)[S]
        | reduce(operator.xor, T, 0) | reduce(lambda a, b: 2 * a - b, L) | math.prod(T[:3])
        | math.gcd(*T) | fibonacci(I % 20) | total(R) | spread(*T) | spread(I, *L) | N.low
        | N.width | N[1] | NAMES.get(S, 0) | NAMES.get(C, 9) | len(GRAPH[I]) | (I if B else I)
        | next((v for v in T if v > I), -5) | sum(a * b for a, b in zip(T, L)) | (o or I)
        | sum(k * v for k, v in D.items()) | sum(r - c for r, c in Z)
        | sum(1 for _ in subsets(T[:4]))""",
    "B": """i < j | o is None || I < I | S < S | S <= S | T < T | L >= L | C < C | R < R
        | F < F | F <= F | Z >= Z | A == A | A != A | S == S | T == T | F == F | Z == Z
        | C == T | N == T | I in T | I in F | I in L | I in D | S in S | C in Z | C in CELLS
        | T in R | S in WORDS | A in (A, A) | S[I] in 'ab' | I in [I, I] | I in {I, I} | not A
        | bool(A) | B and B | B or B | any(T) | all(L) | all(v in F for v in T)
        | S.startswith(S) | S.endswith((S, S)) | S.isdigit() | S.isalpha() | S.islower()
        | S.isupper() | F.issubset(T) | F.isdisjoint(L) | F.issuperset(F)
        | isinstance(A, tuple) | isinstance(A, (int, str)) | A is None | side is Side.LEFT
        | S.startswith(S, I) | A in Y""",
    "S": """s | 'a' | '' | 'ab' | '.' | 'é' || S + S | S * (I % 4) | S[I] | S[I:] | S[:I]
        | S[I:I] | S[::-1] | S[I:I:I] | S[I::2] | S.join(S) | ''.join(sorted(S))
        | ''.join(reversed(S)) | str(I) | S.join(map(str, T)) | S.replace(S + 'a', S)
        | S.replace('a', S, I) | S.strip(S) | S.lstrip('a') | S.rstrip() | S.ljust(I % 9)
        | S.rjust(I % 9, '.') | str(abs(I)).zfill(4) | s.upper() | s.swapcase()
        | S.split('a')[I] | '-'.join(s.split()) | '|'.join(S.split('.', I)) | WORDS[I]
        | max(S, S) | min(S) | chr(97 + I % 3) | f'{i}:{s}{j}' | (S if B else S) | N.name
        | bin(I) | ''.join(c * n for c, n in zip(S, range(3)))
        | max(WORDS, key=lambda w: w.count(S))""",
    "T": """t | () | (1, 2) | (i, j, 0) || (I,) | (I, I) | T + T | T * (I % 3) | T[I:] | T[:I]
        | T[I:I:I] | T[::-1] | tuple(L) | tuple(sorted(F)) | (*T, I) | (I, *L, *T)
        | tuple(v + I for v in T) | tuple(v for v in T if v != I) | R[I] | (T if B else T)
        | (T or T) | tuple(N)[:2] | max(T, T) | sum(R, ()) | tuple(range(I % 5))
        | tuple(chain(T, L)) | tuple(chain.from_iterable(R)) | tuple(map(operator.sub, T, L))
        | tuple(map(len, R)) | tuple(filter(None, T)) | tuple(D)
        | tuple(b - a for a, b in pairwise(T)) | tuple(reversed(L)) | tuple(deque(T)) | min(R)""",
    "L": """xs | [] | [i, 2] || list(T) | L + L | L * (I % 3) | L[I:I] | L[::I] | sorted(T)
        | sorted(F) | sorted(T, reverse=B) | sorted(L, key=lambda v: v % 2)
        | sorted(T, key=abs, reverse=True) | [v * k for k, v in enumerate(T)] | [I] * (I % 4)
        | [*T, *L] | L.copy() | list(D.values()) | [ord(c) for c in S]
        | [v for row in R for v in row] | GRAPH[I][:] | (L if B else L)""",
    "F": """f | frozenset() | frozenset((1, 2)) || frozenset(T) | F ~ F | F & F | F - F | F ^ F
        | F ~ {I} | F - {I, I} | F.union(T, L) | F.intersection(T)
        | F.difference(v + 1 for v in T) | frozenset(v * 100 for v in F)
        | frozenset({v - 2 for v in T}) | frozenset(reach(I, F))
        | frozenset(range(I % 7, 300, 2)) | frozenset(D) | frozenset(r for r, c in Z)
        | frozenset({*T, I})""",
    "C": """(i, j) | (0, 1) || (I, I) | min(Z) | divmod(I, 3) | (C[1], C[0]) | (I << 30, I)""",
    "Z": """z | CELLS || Z ~ {C} | Z - {C} | Z & Z | Z ^ Z | frozenset(product(T, L))
        | frozenset(zip(T, L)) | frozenset((c, r) for r, c in Z) | frozenset(enumerate(T))""",
    "Y": """seen | {s, t} || {A, A} | Y ~ Y | Y - Y | Y & Y | {F, Z, S} | set(R) | set(S)""",
    "D": """d | {} || {I: I, I: I} | {v: k for k, v in enumerate(T)} | dict(zip(T, L))
        | D.copy() | dict(D)""",
    "R": """rows | (t, t) || (T, T) | R + (T,) | R[I:] | tuple(zip(*R)) | tuple(sorted(R))
        | tuple(zip(T, T)) | tuple(combinations(T[:5], I % 4)) | tuple(permutations(T[:3]))
        | tuple(product(T[:3], repeat=2)) | tuple(combinations_with_replacement(L[:3], 2))
        | tuple(subsets(T[:3])) | tuple(product(*R[:2])) | tuple(sorted(Z))
        | tuple(sorted(D.items())) | tuple(sorted(R, key=len))""",
    "N": """Span(i, j) || Span(I, I, S) | Span(high=I, low=I) | N.grown(I) | N._replace(name=S)
        | Span(*C)""",
    "A": """o | side | None || I | S | T | F | C | Z | R | N | (A, A) | (A if B else A)""",
}
STATEMENTS = """xs.append(I) | xs.extend(T) | xs += L | xs.insert(I, I) | i = xs.pop()
    | j = xs.pop(I) | xs.remove(I) | xs[I] = I | xs[I] += I | xs[I:I] = T | del xs[I]
    | del xs[I:] | xs.sort() | xs.reverse() | xs.sort(key=lambda v: -v % 3) | xs = L
    | ys = xs; ys.append(I) | xs[0], xs[-1] = xs[-1], xs[0]
    | xs.extend(v for v in T if v not in xs) | xs.clear() | seen.add(A) | seen.discard(A)
    | seen ~= Y | seen.remove(I) | seen -= Y | seen.update(T) | seen.update(v + 1 for v in T)
    | d[I] = I | d[I] += 1 | d.pop(I, 0) | del d[I] | d.setdefault(I, I) | d.update(D) | s = S
    | s += S | t = T | t += T | f = F | f ~= F | z = Z | i = I | j += I
    | o = (None if B else I) | i, j = C | i, *xs = T | *xs, i, j = L | i, j = T | rows = R
    | side = Side.RIGHT if B else side | q = deque(T); q.appendleft(I); i = q.popleft()
    | g = defaultdict(list); g[I].append(I); xs = g[I] | nest = [xs, L]; nest[I].append(I)"""
HEADS = (
    "if B: | for i in T: | for j in L[:4]: | for s in S[:3]: | for i in range(I % 4): | for t in R:"
)
_HOLE = re.compile(r"(?<![\w.'])[IBSTLFCZYDRNA](?![\w'])")


def _split(forms):
    """A bar parts the forms, so the operator is written with a tilde."""
    return [form.strip().replace("~", "|") for form in re.split(r"\s\|\s", forms)]


def _filled(rng, form, depth):
    def expression(hole):
        # Now and then the type is wrong, and both sides must refuse.
        kind = rng.choice("ISTLF") if rng.random() < 0.01 else hole[0]
        leaves, others = FORMS[kind].split("||")
        chosen = rng.choice(_split(others if rng.random() < 0.4 * depth else leaves))
        return f"({_filled(rng, chosen, depth - 1)})"

    return _HOLE.sub(expression, form)


def _statements(rng, indent, count):
    for _ in range(count):
        if indent < 3 and rng.random() < 0.3:
            yield "    " * indent + _filled(rng, rng.choice(_split(HEADS)), 1)
            yield from _statements(rng, indent + 1, rng.randint(1, 2))
        else:
            yield "    " * indent + _filled(rng, rng.choice(_split(STATEMENTS)), 1)


def source(rng):
    body = "\n".join(_statements(rng, 1, rng.randint(0, 3)))
    result = _filled(rng, rng.choice("IIBBSSTTLFZYRN"), 3)
    return f"""{PRELUDE}
def work(i, j, s, t, f, z, rows, o, side):
    xs, seen, d = list(t), {{i, s}}, {{i: j, 1: 2}}
{body}
    return {result}, i, j, s, t, f, z, xs, seen, list(d.items()), o

def rule(case, given):
    return LOSS if work(*given) != EXPECTED[case] else WIN
"""


def _inputs(rng, side):
    def integers(most):
        return tuple(rng.choice([0, 1, 1, 2, 3, -1, 5, 200]) for _ in range(rng.randint(0, most)))

    text = "".join(rng.choices("aab. 1B", k=rng.choice([0, 1, 2, 3, 5, 6, 60])))
    cells = frozenset(zip(integers(5), integers(5), strict=False))
    rows = tuple(integers(3) for _ in range(rng.randint(0, 3)))
    numbers = integers(rng.choice([2, 5, 5]))
    i, j, other = rng.randint(-2, 3), rng.randint(0, 2), rng.choice([None, 0, 2])
    return i, j, text, numbers, frozenset(integers(6)), cells, rows, other, rng.choice(list(side))


def compare(seed, cases=12):
    """Gives for how many cases CPython has a value, and for how many compiled code has too."""
    rng = random.Random(seed)
    text, name = source(rng), f"<containers {seed}>"
    linecache.cache[name] = len(text), None, text.splitlines(keepends=True), name
    scope = {"WIN": wl.WIN, "LOSS": wl.LOSS, "EXPECTED": []}
    exec(compile(text, name, "exec"), scope)
    inputs, raised = [_inputs(rng, scope["Side"]) for _ in range(cases)], set()
    for case, given in enumerate(inputs):
        try:
            scope["EXPECTED"].append(scope["work"](*given))
        except Exception:
            scope["EXPECTED"].append(None)
            raised.add(case)
    game, answered = forced(wl.game(scope["rule"]), "native"), 0
    for case, given in enumerate(inputs):
        try:
            is_right = game.wins(case, given)
        except Declined:
            continue
        expected = "an exception" if case in raised else scope["EXPECTED"][case]
        assert is_right, f"{given} should give {expected}\n{text[len(PRELUDE) :]}"
        answered += 1
    return cases - len(raised), answered
