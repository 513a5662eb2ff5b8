"""A law as a readable Python function."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence

from winlose._model.formula import FEATURE_NAMES, Feature, Node, Operation, Recognised, walk

from .forms import READABLE, write

_WIDTH = 96
_MODULES = {"gcd": "math", "isqrt": "math", "is_prime": "winlose", "reduce": "functools"} | {
    "xor": "operator",
    "groupby": "itertools",
}
_HELPERS = {
    "is_square": """
        def is_square(x):
            return x >= 0 and isqrt(x) ** 2 == x
    """,
    "is_fibonacci": """
        def is_fibonacci(x):
            a, b = 0, 1
            while a < x:
                a, b = b, a + b
            return a == x
    """,
    "is_power": """
        def is_power(x, base):
            while x > 1 and x % base == 0:
                x //= base
            return x == 1
    """,
    "first_digit": """
        def first_digit(x, base):
            while x >= base:
                x //= base
            return x
    """,
    "least_fibonacci_term": """
        def least_fibonacci_term(x):
            term = 0
            while x > 0:
                term, larger = 1, 2
                while larger <= x:
                    term, larger = larger, term + larger
                x -= term
            return term
    """,
    "prime_factors": """
        def prime_factors(x):
            factors, trial = [], 2
            while trial * trial <= x:
                while x % trial == 0:
                    factors.append(trial)
                    x //= trial
                trial += 1
            return factors + [x] * (x > 1)
    """,
}


def _wrapped(text: str, indent: str = "    ") -> str:
    return textwrap.fill(text, _WIDTH, initial_indent=indent, subsequent_indent=indent)


def _automaton(law: Recognised) -> str:
    numeration = law.numeration
    rows = " ".join(f"{list(row)},".replace(" ", "\0") for row in law.rows)
    outputs = " ".join(f"{bool(x) if law.is_test else x}," for x in law.outputs)
    following = f"{numeration.a} * places[-1] + {numeration.b} * places[-2]"
    following = (
        following.replace(" + 0 * places[-2]", "").replace(" 1 * ", " ").removeprefix("1 * ")
    )
    return textwrap.dedent(
        """\
        NEXT = [
        {rows}
        ]
        OUTPUT = [
        {outputs}
        ]


        def automaton(*numbers):
            \"\"\"Reads their digits side by side, the highest first.\"\"\"
            places, state = [1, {second}], 0
            while places[-1] <= max(numbers):
                places.append({following})
            for place in reversed(places):
                digits, numbers = zip(*(divmod(x, place) for x in numbers))
                state = NEXT[state][sum(d * {radix}**i for i, d in enumerate(digits))]
            return OUTPUT[state]"""
    ).format(
        rows=_wrapped(rows).replace("\0", " "),
        outputs=_wrapped(outputs),
        second=numeration.second,
        following=following,
        radix=numeration.radix,
    )


def _called(law: Node, hidden: Sequence[str]) -> set[str]:
    """The names that its code needs."""
    names = set()
    for node in walk(law):
        if isinstance(node, Feature):
            names |= {
                name
                for name in FEATURE_NAMES
                if f"{name}(" in node.code or f"({name}," in node.code
            }
        elif isinstance(node, Operation) and node.op in READABLE:
            is_plain_slope = node.op == "slope" and not node.numbers[1]
            names |= set() if is_plain_slope else {READABLE[node.op][0]}
    return (names | {"isqrt"} if "is_square" in names else names) - set(hidden)


def _cases(law: Node) -> Iterator[tuple[Node | None, Node]]:
    while isinstance(law, Operation) and law.op == "if":
        yield law.args[0], law.args[1]
        law = law.args[2]
    yield None, law


def function_of(
    name: str,
    coordinates: Sequence[str],
    law: Node,
    answers: tuple[int, int] | None,
    exceptions: tuple[str, Mapping[object, int]],
) -> str:
    """`exceptions` has the text of what its keys are. A test gives `answers`, if there are any."""
    parameters = list(
        dict.fromkeys(f"*{c.partition('[')[0]}" if "[" in c else c for c in coordinates)
    )
    hidden, (key, listed), lines = [p.lstrip("*") for p in parameters], exceptions, []
    for value in dict.fromkeys(listed.values()):
        places = [at for at, own in listed.items() if own == value]
        test = f"== {places[0]}" if len(places) == 1 else f"in {tuple(places)}"
        lines += [f"if {key} {test}:", f"    return {value}"]
    for test_node, result in _cases(law):
        text = write(result, "code", hidden=hidden)
        text = f"return {answers[1]} if {text} else {answers[0]}" if answers else f"return {text}"
        lines += (
            [text]
            if test_node is None
            else [f"if {write(test_node, 'code', hidden=hidden)}:", f"    {text}"]
        )
    called = sorted(_called(law, hidden))
    modules = sorted({_MODULES[each] for each in called if each in _MODULES})
    imports = (
        f"from {m} import {', '.join(c for c in called if _MODULES.get(c) == m)}" for m in modules
    )
    parts = [
        "\n".join(imports),
        *(textwrap.dedent(_HELPERS[each]).strip() for each in called if each in _HELPERS),
        _automaton(law) if isinstance(law, Recognised) else "",
        "\n    ".join([f"def {name}({', '.join(parameters)}):", *lines]),
    ]
    return "\n\n\n".join(filter(None, parts))
