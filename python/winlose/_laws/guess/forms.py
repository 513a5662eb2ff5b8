"""A law's tree written out: as Python, in words, and as LaTeX."""

import math
import re
from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple

from winlose._model.formula import (
    Constant,
    Coordinate,
    Feature,
    Node,
    Op,
    Operation,
    Recognised,
    operands,
)

Style = Literal["python", "code", "words", "latex"]
_MATH = '__import__("math")'
#: The builtins that the long Python forms cannot do without.
_BUILTINS = {"all", "any", "next", "pow", "range", "len", "sum", "set", "list", "enumerate"}
#: The strong test to these bases is exact below 3 × 10²⁴.
PRIME_BASES = (2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41)
#: For the style "code": the function that an operation calls, and the call. It may use its numbers.
READABLE: dict[Op, tuple[str, str]] = {
    "gcd": ("gcd", "gcd({0}, {1})"),
    "isqrt": ("isqrt", "isqrt({0})"),
    "slope": ("isqrt", ""),
    "prime": ("is_prime", "is_prime({0})"),
    "square": ("is_square", "is_square({0})"),
    "fibonacci": ("is_fibonacci", "is_fibonacci({0})"),
    "power": ("is_power", "is_power({0}, NUMBER)"),
    "leadingdigit": ("first_digit", "first_digit({0}, NUMBER)"),
    "zeckendorf": ("least_fibonacci_term", "least_fibonacci_term({0})"),
    "primefactors": ("prime_factors", "len(prime_factors({0}))"),
    "distinctfactors": ("prime_factors", "len(set(prime_factors({0})))"),
}
_IMPORTED = {
    "reduce(": '__import__("functools").reduce(',
    "(xor,": "(int.__xor__,",
    "groupby(": '__import__("itertools").groupby(',
}

# How tightly things bind.
_IF, _OR, _AND, _NOT, _COMPARE, _BITS, _SUM, _PRODUCT, _ATOM = range(9)


class _Form(NamedTuple):
    python: str
    words: str
    latex: str
    binding: int = _ATOM
    #: The least binding that each argument may have without brackets.
    needs: tuple[int, ...] = (_IF, _IF, _IF)


def _infix(python: str, words: str, latex: str, binding: int, *needs: int) -> _Form:
    between = "{{0}} {} {{1}}".format
    return _Form(between(python), between(words), between(latex), binding, needs)


def _named(python: str, name: str, arguments: str = "{0}", needs: int = _IF) -> _Form:
    latex = rf"\operatorname{{{{{name}}}}}({arguments})".replace(" ", r"\,")
    return _Form(python, f"{name}({arguments})", latex, _ATOM, (needs, needs))


def _property(python: str, what: str, negated: bool, binding: int = _ATOM) -> _Form:
    verb = "is not" if negated else "is"
    if negated:
        python, binding = f"not {python}" if binding == _ATOM else f"not ({python})", _NOT
    latex = rf"{{0}}\text{{{{ {verb} {what}}}}}"
    return _Form(python, f"{{0}} {verb} {what}", latex, min(binding, _COMPARE), (_SUM,))


_LEAST_TERM = (
    "(lambda x, f=[1, 2]: ([f.append(f[-1] + f[-2]) for _ in range(2 * x.bit_length())], "
    "([t for t in f[::-1] if t <= x and (x := x - t) >= 0] or [0])[-1])[1])({0})"
)
_FACTORS = (
    "(lambda x: (lambda found: found + [x // "
    + _MATH
    + ".prod(found)] * (x > "
    + _MATH
    + ".prod(found)))"
    "([d for d in range(2, "
    + _MATH
    + ".isqrt(x if x > 0 else 0) + 1) if x % d == 0 and all(d % e for e in range(2, d)) "
    "for k in range(1, x.bit_length()) if x % d ** k == 0]))({0})"
)
_TERMS: dict[Op, _Form] = {
    "add": _infix("+", "+", "+", _SUM, _SUM, _SUM),
    "sub": _infix("-", "−", "-", _SUM, _SUM, _PRODUCT),
    "mul": _infix("*", "·", r"\cdot", _PRODUCT, _ATOM, _ATOM),
    "mod": _infix("%", "mod", r"\bmod", _PRODUCT, _ATOM, _ATOM),
    "xor": _infix("^", "xor", r"\oplus", _BITS, _ATOM, _ATOM),
    "bitand": _infix("&", "&", r"\mathbin{{\&}}", _BITS, _ATOM, _ATOM),
    "bitor": _infix("|", "|", r"\mathbin{{|}}", _BITS, _ATOM, _ATOM),
    "div": _Form(
        "{0} // {1}", "⌊{0} / {1}⌋", r"\lfloor {0} / {1} \rfloor", _PRODUCT, (_ATOM, _ATOM)
    ),
    "distance": _Form("abs({0} - {1})", "|{0} − {1}|", "|{0} - {1}|", _ATOM, (_SUM, _PRODUCT)),
    "abs": _Form("abs({0})", "|{0}|", "|{0}|"),
    "min": _named("min({0}, {1})", "min", "{0}, {1}"),
    "max": _named("max({0}, {1})", "max", "{0}, {1}"),
    "gcd": _named(_MATH + ".gcd({0}, {1})", "gcd", "{0}, {1}"),
    "isqrt": _Form(_MATH + ".isqrt({0})", "⌊√({0})⌋", r"\lfloor\sqrt{{{0}}}\rfloor"),
    "lowbit": _named("({0} & -{0})", "lowest set bit", needs=_ATOM),
    "oddpart": _named("({0} // ({0} & -{0} or 1))", "odd part", needs=_ATOM),
    "bitlength": _named("{0}.bit_length()", "bit length", needs=_ATOM),
    "bitcount": _named("{0}.bit_count()", "bit count", needs=_ATOM),
    "zeckendorf": _named(_LEAST_TERM, "least Fibonacci term"),
    "primefactors": _named(f"len({_FACTORS})", "number of prime factors"),
    "distinctfactors": _named(f"len(set({_FACTORS}))", "number of different prime factors"),
    "if": _Form(
        "{1} if {0} else {2}",
        "{1} if {0}, else {2}",
        r"{1}\text{{ if }}{0}\text{{, else }}{2}",
        _IF,
        (_OR, _OR, _OR),
    ),
}
#: For a game with a coordinate named like the builtin that an operation calls.
_WITHOUT_BUILTIN: dict[Op, tuple[str, str, tuple[int, ...]]] = {
    "min": ("min", "{0} if {0} <= {1} else {1}", (_BITS, _BITS)),
    "max": ("max", "{0} if {0} >= {1} else {1}", (_BITS, _BITS)),
    "abs": ("abs", "{0} if {0} >= 0 else -{0}", (_ATOM,)),
    "distance": ("abs", "{0} - {1} if {0} >= {1} else {1} - {0}", (_PRODUCT, _PRODUCT)),
}
_IS_PRIME = (
    "(lambda x: x > 1 and all(x == p or (lambda s: pow(p, x - 1 >> s, x) == 1 or "
    "any(pow(p, x - 1 >> i, x) == x - 1 for i in range(1, s + 1)))"
    f"((x - 1 & 1 - x).bit_length() - 1) for p in {PRIME_BASES}))({{0}})"
)
_IS_SQUARE = f"(lambda x: x >= 0 and {_MATH}.isqrt(x) ** 2 == x)({{0}})"
_IS_FIBONACCI = (
    f"(lambda x: x == 0 or x > 0 and any({_MATH}.isqrt(y) ** 2 == y "
    "for y in (5 * x * x - 4, 5 * x * x + 4)))({0})"
)


def _slope_names(p: int, d: int, q: int) -> tuple[str, str]:
    """`(p + √d) / q` in words and in LaTeX."""
    golden = {
        (1, 5, 2): ("φ", r"\varphi"),
        (3, 5, 2): ("φ²", r"\varphi^2"),
        (-1, 5, 2): ("φ⁻¹", r"\varphi^{{-1}}"),
    }
    if (p, d, q) in golden:
        return golden[p, d, q]
    outside = max(k for k in range(1, math.isqrt(d) + 2) if d % (k * k) == 0)
    factor, inside = "" if outside == 1 else outside, d // outside**2
    roots = (f"{factor}√{inside}", rf"{factor}\sqrt{{{{{inside}}}}}") if d else ("", "")
    words, latex = (" + ".join(filter(None, [str(p or ""), root])) for root in roots)
    if p and d:
        words, latex = f"({words})", latex if q > 1 else f"({latex})"
    return (words, latex) if q == 1 else (f"({words}/{q})", rf"\tfrac{{{{{latex}}}}}{{{{{q}}}}}")


def _times(factor: int, text: str) -> str:
    return text if factor == 1 else f"{factor} * {text}"


def _numbered_term(op: Op, numbers: Sequence[int]) -> _Form:
    if op == "lookup":
        entries, size = ", ".join(map(str, numbers)), len(numbers)
        latex = rf"({entries})_{{{{{{0}} \bmod {size}}}}}"
        return _Form(
            f"({entries})[{{0}} % {size}]", f"({entries})[{{0}} mod {size}]", latex, _ATOM, (_ATOM,)
        )
    if op == "leadingdigit":
        base = numbers[0]
        python = (
            f"(lambda x: next(x // {base} ** k for k in range(x.bit_length() + 1) "
            f"if x // {base} ** k < {base}))({{0}})"
        )
        return _named(python, f"first base {base} digit")
    p, d, q = numbers
    parts = [_times(p, "{0}")] * (p != 0) + [f"{_MATH}.isqrt({d} * {{0}} ** 2)"] * (d != 0)
    python = f"({' + '.join(parts)})" + f" // {q}" * (q > 1)
    words, latex = _slope_names(p, d, q)
    return _Form(python, f"⌊{words}·{{0}}⌋", rf"\lfloor {latex}\,{{0}} \rfloor", _PRODUCT, (_ATOM,))


def _boundary(numbers: Sequence[int], negated: bool, has_abs: bool) -> _Form:
    """`a ≤ αb`, without a root."""
    p, d, q = numbers
    sign, words, latex = (">", ">", ">") if negated else ("<=", "≤", r"\le")
    gap = _times(q, "{0}") + (f" {'-' if p > 0 else '+'} {_times(abs(p), '{1}')}" if p else "")
    size = f"abs({gap})" if has_abs else f"({gap}) * (1 if {gap} > 0 else -1)"
    python = (
        f"({gap}) * {size} {sign} {d} * {{1}} ** 2"
        if d
        else f"{_times(q, '{0}')} {sign} {_times(p, '{1}')}"
    )
    name, symbol = _slope_names(p, d, q)
    return _Form(
        python,
        f"{{0}} {words} {name}·{{1}}",
        rf"{{0}} {latex} {symbol}\,{{1}}",
        _COMPARE,
        (_ATOM, _ATOM),
    )


def _test(op: Op, numbers: Sequence[int], negated: bool) -> _Form:
    if op in ("equal", "atmost"):
        signs = {
            "equal": [("==", "=", "="), ("!=", "≠", r"\ne")],
            "atmost": [("<=", "≤", r"\le"), (">", ">", ">")],
        }
        return _infix(*signs[op][negated], _COMPARE, _SUM, _SUM)
    if op == "residue":
        modulus, listed = numbers[0], ", ".join(map(str, numbers[1:]))
        if len(numbers) == 2:
            ends = [
                f"{sign} {listed}"
                for sign in (("!=", "≠", r"\ne") if negated else ("==", "=", "="))
            ]
        else:
            python, words, latex = ("not in", "∉", r"\notin") if negated else ("in", "∈", r"\in")
            ends = [
                f"{python} ({listed})",
                f"{words} {{{{{listed}}}}}",
                rf"{latex} \{{{{{listed}\}}}}",
            ]
        start = "{{0}} {} {} {}".format
        python, words, latex = map(start, ("%", "mod", r"\bmod"), [modulus] * 3, ends)
        return _Form(python, words, latex, _COMPARE, (_ATOM,))
    if op == "power":
        base = numbers[0]
        python = f"(lambda x: any({base} ** k == x for k in range(x.bit_length())))({{0}})"
        return _property(python, f"a power of {base}", negated)
    python, what = {
        "prime": (_IS_PRIME, "prime"),
        "square": (_IS_SQUARE, "a square"),
        "fibonacci": (_IS_FIBONACCI, "a Fibonacci number"),
    }[op]
    return _property(python, what, negated)


def _connective(op: Op, negated: bool) -> _Form:
    if op == "differ":
        words = "exactly one of ({0}) and ({1}) holds"
        latex = r"\text{{exactly one of }}({0})\text{{ and }}({1})\text{{ holds}}"
        return _Form("({0}) != ({1})", words, latex, _COMPARE)
    word, binding = ("and", _AND) if (op == "and") != negated else ("or", _OR)
    return _infix(word, word, rf"\text{{{{ {word} }}}}", binding, _NOT, _NOT)


def _with_builtins(
    template: str, hidden: Collection[str], names: Collection[str] = _BUILTINS
) -> str:
    for name in set(names).intersection(hidden):
        template = re.sub(rf"(?<![.\w]){name}\(", f'__import__("builtins").{name}(', template)
    return template


def _feature(node: Feature, style: Style, hidden: Collection[str], needs: int) -> str:
    names = [arg.name for arg in node.args]
    if style not in ("python", "code"):
        return node.words.format(*names) if needs < _ATOM else f"({node.words.format(*names)})"
    code = _with_builtins(node.code, hidden, _BUILTINS | {"min", "max"})
    for short, whole in _IMPORTED.items():
        if style == "python" or short.strip("(,") in hidden:
            code = code.replace(short, whole)
    return (f"({code})" if code.endswith(" else 0") and needs > _IF else code).format(*names)


def _automaton(node: Recognised, style: Style, negated: bool) -> str:
    is_test = node.is_test
    names, numeration = ", ".join(write(arg, "python") for arg in node.args), node.numeration
    if style == "code":
        return f"automaton({names})"
    if style != "python":
        machine = f"an automaton of {len(node.rows):,} states"
        digits = f"{names} in {numeration.name}"
        return (
            f"{machine} {'does not accept' if negated else 'accepts'} {digits}"
            if is_test
            else f"what {machine} gives for {digits}"
        )
    outputs = tuple(map(bool, node.outputs)) if is_test else node.outputs
    letter = " + ".join(f"x[{i}] // u * {numeration.radix**i}" for i in range(len(node.args)))
    # The places rise to beyond the numbers, and then each is taken off in turn.
    return (
        f"(lambda x, s=0, U=[1, {numeration.second}]: (U := U[:2], "
        f"[U.append({numeration.a} * U[-1] + {numeration.b} * U[-2]) "
        f"for _ in f'{{{' | '.join(f'x[{i}]' for i in range(len(node.args)))}:b}}' * 2], "
        f"[(s := {node.rows}[s][{letter}], "
        f"x := ({''.join(f'x[{i}] % u, ' for i in range(len(node.args)))})) "
        f"for u in U[::-1]], {outputs}[s])[-1])(({names},))"
    )


def _readable(form: _Form, node: Operation, negated: bool) -> _Form:
    call = READABLE[node.op][1].replace("NUMBER", str([*node.numbers, 0][0]))
    if not call:
        return form._replace(python=form.python.replace(f"{_MATH}.", ""))
    return form._replace(python=f"not {call}" if negated else call)


def write(
    node: Node, style: Style, negated: bool = False, hidden: Collection[str] = (), needs: int = _IF
) -> str:
    """Negations are pushed down into the tests. Coordinates have taken the names `hidden`."""
    if isinstance(node, Coordinate):
        escaped = node.name.replace("_", r"\_")
        return rf"\mathit{{{escaped}}}" if style == "latex" else node.name
    if isinstance(node, Constant):
        value = not node.value if negated else node.value
        return f"({value})" if value < 0 and needs > _SUM else str(value)
    if isinstance(node, Feature):
        return _feature(node, style, hidden, needs)
    if isinstance(node, Recognised):
        return _automaton(node, style, negated)
    op, args, flips = node.op, node.args, [False] * len(node.args)
    if op == "not":
        return write(args[0], style, not negated, hidden, needs)
    if op in _WITHOUT_BUILTIN and _WITHOUT_BUILTIN[op][0] in hidden:
        _, python, least = _WITHOUT_BUILTIN[op]
        form = _TERMS[op]._replace(python=python, binding=_IF, needs=least)
    elif op in ("min", "max") and len(args := tuple(operands(node, op))) > 2:
        form = _named(f"{op}({{0}})", op)
        listed = ", ".join(write(arg, style, hidden=hidden) for arg in args)
        return str(getattr(form, "python" if style == "code" else style)).format(listed)
    elif op in _TERMS:
        form = _TERMS[op]
        flips = [False, negated, negated] if op == "if" else flips
        if op in ("xor", "bitand", "bitor") and isinstance(args[0], Operation) and args[0].op == op:
            form = form._replace(needs=(_BITS, _ATOM))
    elif op in ("lookup", "leadingdigit", "slope"):
        form = _numbered_term(op, node.numbers)
    elif op in ("and", "or", "differ"):
        form, flips = _connective(op, negated), [negated, negated and op != "differ"]
    elif op == "boundary":
        form = _boundary(node.numbers, negated, "abs" not in hidden)
    else:
        form = _test(op, node.numbers, negated)
    is_python = style in ("python", "code")
    if style == "code" and op in READABLE and READABLE[op][0] not in hidden:
        form = _readable(form, node, negated)
    template = _with_builtins(form.python if is_python else getattr(form, style), hidden)
    is_call = not is_python and form.words.endswith("({0})")
    inner = zip(args, flips, form.needs, strict=False)
    text = template.format(
        *(write(arg, style, flip, hidden, _IF if is_call else need) for arg, flip, need in inner)
    )
    is_bracketed = not is_python and op in ("div", "slope")
    return f"({text})" if form.binding < needs and not is_bracketed else text
