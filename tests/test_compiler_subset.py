"""Each construct of the subset compiles and means what it does in Python; the rest are refused."""

import runpy
from pathlib import Path
from textwrap import indent

import pytest
from random_rules import PRELUDE, defined, result
from routes import ran

import winlose as wl

HELPERS = """
def half(n, by=2):
    return n // by
def below(n):
    yield from range(max(n - 3, 0), n)
def stating(n):
    if n == 4:
        return wl.WIN
    yield from below(n)
def takes(n):
    if n % 3 == 0:
        return [1]
    return [k for k in range(1, n % 5 + 2)]
def forgetful(n):
    if n != 3:
        return True
"""

#: Integers that depend on `n`.
EXPRESSIONS = """
(n - 9) // 4 ; (n - 9) % -4 ; 7 // (n - 40) ; -n >> 1 ; n << 3 ; n >> 70 ; ~n & 5 | n ^ 2 ; n ** 3
2 ** (n % 9) ; (n > 3) + (n == 5) ; n % 3 and n or 7 ; 2 < n <= 9 ; not n % 4 ; n if n % 2 else -n
min(n, 7) + max(n, 3, 9) ; abs(n - 9) ; sum(divmod(n - 9, 4)) ; math.gcd(n - 9, 12) ; math.isqrt(n)
int(n ** 0.5) ; (n - 9).bit_length() ; (n - 9).bit_count() ; bin(n - 9).count("1") ; half(n, by=3)
T[n % 28 - 14] ; P[n % 4][-1] ; len(N[n % 5]) ; D[n % 4] ; D.get(n, -1) ; n in S ; (n % 3, 1) in E
any(n % k == 0 for k in range(2, n)) ; all(k < 5 for k in below(n)) ; sum(k * k for k in below(n))
sorted([n, 9, 20 - n])[1] ; sum(p * q for p, q in product(range(n % 4), (1, n)))
sum(p - 2 * q for p, q, _ in permutations((n, 1, 5))) ; max(n, 9, key=lambda v: v % 4)
min(range(n), key=lambda v: (v - 5) ** 2, default=3) ; sorted([(n % 3, 1), (1, n)])[0][1]
sorted([n, 4, 7], key=lambda v: v % 2, reverse=True)[1] ; len(list(below(n))) ; sum(takes(n))
len(tuple(k for k in range(n) if k % 3)) ; sum([k for k in range(n)] + [n, 2]) ; n in set([1, 4])
(2**63 - 1) // (n + 1) ; (-2**63 + n) >> 3 ; n < 10**30 ; n == -10**30
sum([1, 2] if n % 2 else [n]) ; sum(range(n) if n % 2 else range(3))
{0: [1], 1: [2, 3]}[n % 2][-1]
[[1, 2], [3]][n % 2][-1] ; sum(chain(below(n), T))"""

#: Bodies of `rule(n)`.
BODIES = {
    "while": "k = 1\nwhile k <= n:\n    yield n - k\n    k *= 3",
    "break": "for k in (1, 4, 6):\n    if k > n: break\n    yield n - k\nelse:\n    yield 0",
    "continue": "for k in range(n):\n    if k % 3: continue\n    yield k",
    "unpacking": "a, (b, *c) = n, (1, 2, 3)\nif a > 2: yield from (a - b, a - c[1])",
    "stated": "if n < 3: return wl.WIN if n else wl.DRAW\nyield n - 3\nyield n // 2",
    "sum": "for k in range(1, n): yield wl.Sum(k - 1, n - k - 1)",
    "aliases": "a = b = [n, 1]\nb[1] = 2\na += [3]\nif n > 4: yield n - a[1] - b.pop()",
    "returned list": "return [n - k for k in (1, 3, 4) if k <= n]",
    "conditional list": "return [n - 1, n // 2] if n else []",
    "returned tuple": "if n >= 40: return wl.LOSS\nreturn n + 1, n * 2 + 1",
    "returned tuples": "return (n - 1, n // 2) if n > 2 else (0,) if n else ()",
    "returned long tuple": "return tuple(k for k in range(n) if k % 3)",
    "returned range": "return range(n // 2, n)",
    "returned set": "return {n - 1, n // 2, n // 3} if n else set()",
    "returned set comprehension": "return {n // k for k in range(2, n + 2) if n}",
    "returned set call": "return frozenset(n - k for k in (1, 4) if k <= n)",
    "returned union": "return {k for k in below(n)} | set(range(n // 4))",
    "returned keys": "return D.keys() if n > 9 else iter(range(n))",
    "returned map": "return map(half, range(1, n))",
    "returned filter": "return filter(lambda m: m >= 0, map(lambda k: n - k, (1, 3, 4)))",
    "returned chain": "return chain(filter(None, below(n)), range(n // 5))",
    "returned generator": "return (k for k in below(n))",
    "returned generator's result": "return stating(n)",
    "append": "m = []\nfor k in range(1, n):\n    if n % k == 0: m.append(n - k)\nreturn m",
    "append, then test": "m = []\nif n > 2: m.append(n - 3)\nm += [k for k in range(n % 2)]\n"
    "if not m: return wl.WIN\nreturn m",
    "early return": "m = []\nfor k in range(n):\n    if k == 5: return m\n"
    "    m.append(k)\nreturn m",
    "result amid appends": "m = []\nfor k in range(n):\n    m.append(k)\n"
    "    if k == 9: return wl.LOSS\nreturn m",
    "variables after appends": "m, c = 0, 0\nm = []\nwhile c * c < n:\n"
    "    m.append(c)\n    c += 1\n"
    "c += 1\nfor k in m: yield (k + c) % n",
    "two lists": "a = []\nb = []\nfor k in range(n % 7):\n    a.append(k)\n"
    "    b.append(n - k - 1)\n"
    "return a + b",
    "stored generator": "d = 1\ng = (n - k - d for k in range(n % 4) if n > 5)\n"
    "d = 2\nyield from g",
    "eager comprehension": "d = 1\nm = [n - k - d for k in range(n % 4)]\nd = 0\nyield from m",
    "count": "for k in count(1):\n    if k * k > n: break\n    yield n - k * k",
    "import": "from math import isqrt\nif n: yield n - isqrt(n)",
    "inner function": "def f(k): return n - k\nif n > 1: yield from (f(1), f(2))",
    "order of a set": "s = {17, 1, 9, 33, 2}\nfor k in s:\n    if k <= n:\n        yield n - k\n"
    "        break",
}

#: Python raises, or changes a list through another name. Compiled or not, that must carry over.
CORNERS = {
    "error in a set": "return {0 // (k - 3) for k in range(n)}",
    "map read twice": "g = map(half, below(n))\nany(g)\nyield from g",
    "unread map": "g = map(half, n)\nif n: yield n - 1",
    "returned text": "return 'ab' if n == 7 else range(n)",
    "returned sum": "return wl.Sum(1, 2) if n == 7 else range(n)",
    "eager error": "m = [n // (k - 3) for k in range(n)]\nif n: yield 0",
    "error while appending": "m = []\nfor k in range(n): m.append(0 // (k - 3))\nreturn m",
    "unread attribute": "n.size\nif n: yield n - 1",
    "unread generator": "g = (k for k in n)\nif n: yield n - 1",
    "unread product": "for p in product([], n): yield 0",
    "missing method": "if n == 5: (5).count(1)\nif n: yield n - 1",
    "changed rows": "m = [[k] for k in range(n)]\nfor r in m: r[0] = 0\nfor r in m: yield r[0]",
    "shared row": "r = [1]\nm = [r for k in range(n)]\nr[0] = 0\nfor s in m: yield s[0] % n // 1",
    "late binding": "d = 1\nm = [lambda: d for k in range(n)]\nd = 0\nfor f in m: yield f() % n",
    "changed source": "a = [0, 1]\nm = [a.append(2) for k in a if k == 0]\n"
    "m = [a.pop() for k in a]\n"
    "if n > 3: yield n - len(m)",
    "one iterator, two names": "g = h = below(n)\nany(g)\nyield from h",
    "iterator as a default": "def f(g=below(n)): return sum(g)\nif n: yield (f() + 2 * f()) % n",
    "either row": "r = [1]\nm = [r if k else [0, 0] for k in range(n)]\nr[0] = 0\n"
    "for s in m: yield sum(s)",
    "read twice": "g = below(n)\nany(g)\nyield from g",
    "read in a loop": "g = below(n)\nfor k in range(n % 3):\n    for j in g: yield j // (k + 1)",
    "chosen list": "a, b = [1], [2]\nc = a if n % 2 else b\na[0] = 3\nif n > 2: yield n - c[0]",
    "earlier function": "def f(): return c\nc = 0\nm = []\nfor k in range(n):\n    c = k // 2\n"
    "    m.append(f())\nreturn m",
    "huge and unreached": "if n < 0: list(range(10**15)), zip(range(10**15))\nif n: yield n - 1",
}

REFUSALS = {
    "yield n / 2": "`/`",
    "yield len(repr(n))": "a call of repr",
    "yield len(f'{n:03}')": "the expression `{n:03}`",
    "del n": "the statement `del`",
}


def rule_of(body):
    source = f"{PRELUDE}{HELPERS}def rule(n):\n{indent(body, '    ')}\n"
    return defined(source, f"<{hash(body)}>")["rule"]


def agree(rule, compile, **options):
    """Gives the methods that ran."""
    game, reference = (wl.game(rule, compile=c, **options) for c in (compile, False))
    methods = set()
    for question in ("outcome", "remoteness", "grundy"):
        expected = result(reference, question, range(30), masked=True)
        assert result(game, question, range(30), masked=True) == expected
        methods |= ran(game)
    return methods


@pytest.mark.parametrize("expression", EXPRESSIONS.strip().replace("\n", " ; ").split(" ; "))
def test_expression(expression):
    # A heap of 100 + v is v plies from the end, so remoteness reveals the value.
    body = f"if n >= 100:\n    if n > 100: yield n - 1\nelse:\n    yield 100 + ({expression}) % 53"
    assert "cpython" not in agree(rule_of(body), compile=True)


@pytest.mark.parametrize("name", BODIES)
def test_statements(name):
    assert "cpython" not in agree(rule_of(BODIES[name]), compile=True)


@pytest.mark.parametrize("name", CORNERS)
def test_corner(name):
    agree(rule_of(CORNERS[name]), compile=None)


@pytest.mark.parametrize("role", ["valid", "bound"])
@pytest.mark.parametrize("test", ["n % 7 != 5", "n >= 0 and forgetful(n)", "n < 2 or forgetful(n)"])
def test_predicate(role, test):
    agree(rule_of("yield from below(n)"), compile=True, **{role: rule_of(f"return {test}")})


def test_range_inside_a_position():
    def rule(position):
        heaps, n = position
        if n:
            yield heaps, n - 1

    assert wl.game(rule).wins((range(3), 5))


@pytest.mark.parametrize("line", REFUSALS)
def test_refusal_names_line_and_construct(line):
    rule = rule_of(f"yield 0\n{line}")
    with pytest.raises(ValueError, match="compile=True") as raised:
        wl.game(rule, compile=True).wins(3)
    for words in (str(raised.value), wl.game(rule).explain()):
        assert REFUSALS[line] in words
        assert f"line {rule.__code__.co_firstlineno + 2}, `{line}`" in words


def test_most_integer_problems_compile():
    compiled = []
    for path in sorted((Path(__file__).parent / "problems").glob("*.py")):
        given = runpy.run_path(str(path))
        game = wl.game(given["moves"], misere=given.get("MISERE", False), bound=given.get("bound"))
        for coordinates, question, _ in given["EXPECT"][:1]:
            getattr(game, question)(*coordinates)
        if "native" in ran(game):
            compiled.append(path.stem)
    assert len(compiled) >= 24, compiled
