"""Random rules from the compiler's subset, and their comparison with CPython."""

import linecache
import random

import numpy as np
from routes import compiles, ran

import winlose as wl

PRELUDE = """\
import math
from itertools import chain, count, permutations, product
import winlose as wl
K = 3
T = [3, -1, 4, 1, -5, 9, 2, 6, 0, 3, 5, 8, -9, 7]
N = [[1, 2], [3], [], [2, -4, 7], [5, 1]]
P = ((1, 0), (0, 2), (2, 1), (-1, 3))
S = {0, 2, 3, 7, 11, -4, 10**12}
D = {0: 2, 1: 5, 2: -3, 3: 1, 5: 0, -1: 4}
E = {(0, 1): [1, 2], (1, 1): [3], (2, 0): []}
"""
HUGE = ["2**63 - 1", "-2**63", "2**62", "2**63 - 2", "1 - 2**63", "2**32", "3037000500"]
NUMBERS = """\
({e} + {e}) ; ({e} - {e}) ; ({e} * {e}) ; ({e} // {d}) ; ({e} % {d}) ; ({e} & {e}) ; ({e} | {e})
({e} ^ {e}) ; ({e} << {s}) ; ({e} >> {s}) ; (-{e}) ; (~{e}) ; ({e} ** {s}) ; abs({e}) ; ({c})
min({e}, {e}) ; max({e}, {e}, {e}) ; divmod({e}, {d})[{e} % 2] ; math.gcd({e}, {e}) ; int({c})
math.isqrt({n}) ; int({n} ** 0.5) ; ({e}).bit_length() ; ({e}).bit_count() ; bin({e}).count("1")
({e} if {c} else {e}) ; ({e} and {e}) ; ({e} or {e}) ; T[{e} % 28 - 14] ; T[{s}] ; len(N[{e} % 5])
P[{e} % 4][{e} % 2 - 1] ; D.get({e}, {e}) ; D[{s} % 4] ; sum({i}) ; sum({g}) ; len({l})
max({i}, default={e}) ; min({g}, default={e}) ; sorted([{e}, {e}, {e}])[{e} % 3] ; {f}
({e}, {e}, {e})[{e} % 6 - 3] ; max({e}, {e}, key=lambda v: v % 3) ; max(({e}, {e}), ({e}, {e}))[1]
min({i}, key=abs, default=1) ; sorted([{e}, {e}, {e}], key=lambda v: v % 2, reverse=True)[1]
sorted([({e}, {e}), ({e}, {e})])[0][1] ; [{e}, {e}].count({e}) ; (lambda v, w=2: v - w)({e})"""
TESTS = """\
{e} < {e} ; {e} <= {e} ; {e} == {e} ; {e} != {e} ; {e} > {e} ; {e} <= {e} < {e} ; not {e} ; {e} % 2
({c} and {c}) ; ({c} or {c}) ; not ({c}) ; {e} in S ; {e} not in T ; {e} in D ; {e} in {i}
({e}, {e}) in P ; ({e} % 3, {e} % 2) in E ; any({g}) ; all({g}) ; ({e}, {e}) < ({e}, {e})
{e} in {{1, {e}}} ; [{e}, {e}] == [{e}, 1] ; bool({l}) ; D.get({e}) is None"""
LISTS = """\
[{e}, {e}] ; N[{e} % 5] ; list({r}) ; {m} ; {m} ; list({g}) ; ({l} + {l}) ; ([{e}] if {c} else {m})
sorted([{e}, {e}]) ; E.get(({e} % 3, {e} % 2), []) ; T[2:5] ; {h}"""
ITERABLES = """\
{r} ; {r} ; {r} ; {l} ; {l} ; {g} ; ({e}, {e}) ; T ; D ; D.values()
reversed(range({s}, {e} % 9, 2))
{{9, 1, 17}}
{y} ; chain({i}, {i}) ; ({r} if {c} else {r})"""
RANGES = """\
range({e} % 5) ; range({e} % 4 - 2, {e} % 7) ; range({e} % 9, -2, -2) ; range(3) ; range(1, 15, 4)
range({s}, {s}, {d} % 5 - 2 or 1)"""
PAIRS = """\
P ; enumerate({i}) ; D.items() ; product({r}, {r}) ; permutations(({e}, {e})) ; zip(T, ({e}, {e}))
product((0, 1), repeat=2)"""


def defined(source, filename):
    """Runs the source as a notebook would, and gives its globals."""
    space = {"__name__": "generated"}
    linecache.cache[filename] = 0, None, source.splitlines(keepends=True), filename
    exec(compile(source, filename, "exec"), space)
    return space


class Writer:
    """Each grammar above is a list of templates, whose fields are other symbols."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        #: How often an operand is left free to raise or overflow.
        self.danger = self.random.choice([0, 0, 0.03, 0.15])
        self.names, self.helpers, self.depth, self.serial = [], {}, 0, 0

    def chance(self, probability):
        return self.random.random() < probability

    def pick(self, grammar):
        return self.fill(self.random.choice(grammar.replace("\n", " ; ").split(" ; ")))

    def fill(self, template):
        self.depth += 1
        text = template.format_map(self)
        self.depth -= 1
        return text

    def fresh(self):
        self.serial += 1
        return f"v{self.serial}"

    def __getitem__(self, symbol):
        is_deep = self.depth > self.random.choice([1, 2, 2, 3])
        match symbol:
            case "e" if self.chance(self.danger / 3):
                return f"({self.random.choice(HUGE)})"
            case "e" if is_deep:
                constant = f"({self.random.randint(-4, 7)})"
                return self.random.choice([*self.names, *self.names, constant, constant, "K"])
            case "d" | "n" if self.chance(self.danger):
                return self["e"]
            case "s":
                return self.pick("({e} % 70 - 2)" if self.chance(self.danger) else "({e} % 4)")
            case "d":
                return self.pick("({e} or 3) ; 2 ; (-3) ; 5 ; (-1)")
            case "n":
                return self.fill("abs({e})")
            case "g" | "m":
                return ("({})" if symbol == "g" else "[{}]").format(self.comprehension())
            case "f" | "y" | "h" if symbol in self.helpers:
                return self.fill(self.helpers[symbol] + "({e}, {e})")
            case "f":
                return self["e"]
            case "y" | "h":
                return self.fill("[{e}]")
            case "c" if is_deep:
                return self.pick("({e} < {e}) ; ({e} % 2) ; ({e} != {e})")
            case "c":
                return f"({self.pick(TESTS)})"
            case "l" | "i" if self.depth > 3:
                return self.pick("[{e}, {e}] ; N[{e} % 5]")
        return self.pick({"e": NUMBERS, "l": LISTS, "i": ITERABLES, "r": RANGES}[symbol])

    def comprehension(self):
        name, source = self.fresh(), self["i"]
        self.names.append(name)
        text = f"{self['e']} for {name} in {source}" + self.pick(" if {c} ; ")
        self.names.remove(name)
        return text

    def block(self, emit, level, in_loop=False, bound=()):
        outer = self.names
        self.names = [*outer, *bound]
        count = self.random.randint(1, 3 if level < 2 else 2)
        lines = [line for _ in range(count) for line in self.statement(emit, level + 1, in_loop)]
        self.names = outer
        return [f"    {line}" for line in lines]

    def statement(self, emit, level, in_loop):
        kinds = ["emit"] * 4 + ["assign"] * 3 + ["alias", "jump", "raise"]
        kinds += ["if", "if", "for", "for", "pairs", "while", "stored", "fill"] * (level < 3)
        v, w = self.fresh(), self.fresh()

        def otherwise():
            return ["else:", *self.block(emit, level, in_loop)] if self.chance(0.3) else []

        match self.random.choice(kinds):
            case "assign":
                forms = "x = {e} ; y = {e} ; x += {e} ; y ^= {e} ; x, y = y, {e} ; x, *_ = {e}, 1"
                changes = " ; L[{e} % 4 - 2] = {e} ; M[0] -= {e} ; L.sort()"
                return [self.pick(forms + changes * self.may_change_lists)]
            case "alias" if self.may_change_lists:
                copy = self.pick("L ; L[:] ; list(M) ; M.copy()")
                return [f"{v} = {copy}", self.fill(v + "[{e} % 2] = {e}"), f"y = {v}[0] - M[1]"]
            case "jump" if in_loop:
                return [self.fill("if {c}:"), self.pick("    break ;     continue")]
            case "raise" if self.chance(4 * self.danger):
                return [self.pick("assert {c} or {c} ; if {e} == 5: raise KeyError(x)")]
            case "if":
                return [self.fill("if {c}:"), *self.block(emit, level, in_loop), *otherwise()]
            case "for":
                head = f"for {v} in {self.pick('{i} ; {i} ; {i} ; L')}:"
                return [head, *self.block(emit, level, True, [v]), *otherwise()]
            case "pairs":
                head = f"for {v}, {w} in {self.pick(PAIRS)}:"
                return [head, *self.block(emit, level, True, [v, w])]
            case "while":
                head = [self.fill(v + " = {e} % 6"), f"while {v} > 0:", f"    {v} -= 2"]
                return [*head, *self.block(emit, level, True, [v]), *otherwise()]
            case "stored":
                head = [f"{w} = {self['i']}", self.fill("x = {e}"), f"for {v} in {w}:"]
                return [*head, *self.block(emit, level, True, [v])]
            case "fill":
                filling = [self.fill(f"for {v} in {{r}}:"), f"    if {self['c']}:"]
                filling += [f"        {w}.append({v} + x)", self.pick("    x += 1 ;     pass")]
                reading = [f"for {v} in {w}:", *self.block(emit, level, True, [v])]
                return [self.fill(w + " = [{e}]"), *filling, *reading]
        return [emit()]

    def function(self, name, parameters, emit, first=(), last=()):
        # The statements that fill a list of unknown length may not change an older list.
        self.may_change_lists = not any(line.endswith("= []") for line in first)
        self.names = list(parameters)
        lines = [self.fill("x, y = {e}, {e}"), self.fill("L = M = [{e}, {e}]")]
        self.names += ["x", "y", "L[0]", "M[-1]"]
        lines += [self.fill(line) for line in first]
        body = self.block(emit, 0)
        ending = [f"    {line() if callable(line) else self.fill(line)}" for line in last]
        head = f"def {name}({', '.join(parameters)}):"
        return "\n".join([head, *(f"    {line}" for line in lines), *body, *ending, ""])

    def helper(self, symbol):
        emit, first, last = {
            "f": ("if {c}: return {e}", [], ["return {e}"]),
            "y": ("yield {e} ; if {c}: return ; yield from {i}", [], ["yield x"]),
            "h": ("out.append({e}) ; out += {l}", ["out = []"], ["return out"]),
        }[symbol]
        text = self.function(f"help_{symbol}", ["p", "q"], lambda: self.pick(emit), first, last)
        self.helpers[symbol] = f"help_{symbol}"
        return text


class Case:
    """A random rule, whose play stays near a box of `size` on each axis."""

    def __init__(self, seed, is_large=False):
        self.seed, self.writer = seed, Writer(seed)
        w = self.writer
        self.axes = "abc"[: w.random.choice([1, 2, 2, 3])]
        self.size = ([20_500, 145, 28] if is_large else [24, 7, 4])[len(self.axes) - 1]
        self.has_sums = w.chance(0.15)
        self.has_loops = not self.has_sums and w.chance(0.25)
        self.options = {"misere": w.chance(0.05 if self.has_sums else 0.3)}
        helpers = [w.helper(symbol) for symbol in "fyh" if w.chance(0.3)]
        self.source = "\n".join([PRELUDE, *helpers, self.rule(), *self.predicates()])
        space = defined(self.source, f"<rule {seed} {is_large}>")
        self.function = space["rule"]
        self.options |= {role: space[role] for role in ("valid", "bound") if role in space}

    def position(self):
        w = self.writer
        falling = w.random.choice(self.axes)
        parts = []
        for axis in self.axes:
            if self.has_loops and w.chance(0.3):
                parts.append(w.fill(f"({axis} + {{e}} % 5 - 2) % {self.size}"))
            elif axis == falling:
                parts.append(
                    w.pick(f"{axis} - 1 - {{e}} % 3 ; {{e}} % ({axis} or 1) - ({axis} < 1)")
                )
            else:
                parts.append(w.pick(f"{axis} ; {axis} ; {axis} - {{e}} % 2"))
        return f"({', '.join(parts)})"

    def move(self):
        if self.has_sums and self.writer.chance(0.5):
            parts = [self.position() for _ in range(self.writer.random.randint(0, 3))]
            return f"wl.Sum({', '.join(parts)})"
        return self.position()

    def rule(self):
        w = self.writer
        results = ["wl.LOSS"] * 3 + ["wl.WIN", "wl.DRAW"] * (not self.has_sums)
        first = [f"if {' or '.join(f'{axis} < 0' for axis in self.axes)}: return"]
        if w.chance(0.3):
            first.append(f"if {{e}} % 7 == 3: return {w.random.choice(results)}")
        if w.chance(0.3):
            add = lambda: f"moves.append({self.move()})"  # noqa: E731
            return w.function("rule", self.axes, add, [*first, "moves = []"], [add, "return moves"])

        def emit():
            return "if x == 2: return wl.LOSS" if w.chance(w.danger) else f"yield {self.move()}"

        last = [lambda: f"yield {self.move()}"]
        if w.chance(0.8):
            return w.function("rule", self.axes, emit, first, last)
        inner = w.function("inner", self.axes, emit, first, last)
        return f"{inner}\nrule = lambda {', '.join(self.axes)}: inner({', '.join(self.axes)})"

    def predicates(self):
        w = self.writer
        w.names = list(self.axes)
        for role in ("valid", "bound"):
            if w.chance(0.2):
                yield w.fill(f"{role} = lambda {', '.join(self.axes)}: {{e}} % 9 != 4 or {{c}}")

    def game(self, **options):
        return wl.game(self.function, progress=False, **self.options, **options)


def result(game, question, *coordinates, **keywords):
    try:
        answer = getattr(game, question)(*coordinates, **keywords)
    except Exception as error:
        return "raised", type(error).__name__, str(error)
    return "gave", answer.tolist() if isinstance(answer, np.ndarray) else answer


def questions(case, is_large):
    pick, box = case.writer.random, [range(case.size)] * len(case.axes)
    # Playing a sum out, move by move, takes exponential time.
    plies = [] if case.has_sums else ["remoteness"]
    for question in ("wins", "outcome", "grundy", *plies):
        if not is_large or pick.random() < 0.5:
            yield question, box, {"masked": True}
    if not is_large:
        yield "outcome", [range(-2, case.size, 2)] * len(box), {}
        plays = ["best_move", "line"] if plies else []
        for question in ("wins", "outcome", "grundy", "winning_moves", *plies, *plays):
            yield question, [pick.randrange(case.size) for _ in box], {}


def compare(seed, is_large=False):
    """Gives how the rule ran: "refused", "cpython", "search", "sweep", "lanes" or "rows"."""
    case = Case(seed, is_large)
    games = [case.game(threads=threads) for threads in (1, 2)]
    if not compiles(games[0]):
        return "refused"
    references = [case.game(compile=False, threads=1)]
    methods = set()
    for question, coordinates, keywords in questions(case, is_large):
        expected = result(references[0], question, *coordinates, **keywords)
        for game in games:
            found = result(game, question, *coordinates, **keywords)
            assert found == expected, (
                f"seed {seed}, large={is_large}: {question}{coordinates} with {case.options}: "
                f"{str(found)[:300]}, not {str(expected)[:300]}\n{case.source[len(PRELUDE) :]}"
            )
        methods |= ran(games[0])
    return next(
        (method for method in ("cpython", "rows", "lanes", "sweep") if method in methods), "search"
    )
