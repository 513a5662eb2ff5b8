"""Finding the code that only names a move. No answer depends on it, so it is left out."""

import ast
import functools

from .source import FunctionNode
from .values import Unusable

#: What such code gives. If it is read after all, the rule is refused and never misread.
LEFT_OUT = Unusable("the name of a move, used for something else")
#: The place and the keyword of the name in a call of `Move`.
OF_MOVE: frozenset[int | str] = frozenset((3, "name"))
_CHANGING = frozenset(("next", "pop", "popleft", "popitem", "setdefault", "send"))


def _called(call: ast.Call) -> object:
    return getattr(call.func, "id", None) or getattr(call.func, "attr", None)


def is_harmless(node: ast.expr) -> bool:
    """Whether it seems to give a value and do nothing else."""
    return not any(
        isinstance(inner, ast.NamedExpr | ast.Yield | ast.YieldFrom)
        or (isinstance(inner, ast.Call) and _called(inner) in _CHANGING)
        for inner in ast.walk(node)
    )


@functools.lru_cache(maxsize=256)
def variables(function: FunctionNode) -> frozenset[str]:
    """Those that the function reads only to name a move."""
    naming: set[ast.AST] = set()
    for call in ast.walk(function):
        if isinstance(call, ast.Call) and _called(call) == "Move":
            given = [*call.args[3:], *(k.value for k in call.keywords if k.arg == "name")]
            naming.update(inner for node in filter(is_harmless, given) for inner in ast.walk(node))
    if not naming:
        return frozenset()
    read = {n for n in ast.walk(function) if isinstance(n, ast.Name) and type(n.ctx) is ast.Load}
    changed = [n.target for n in ast.walk(function) if isinstance(n, ast.AugAssign)]
    otherwise = {n.id for n in (*(read - naming), *changed) if isinstance(n, ast.Name)}
    return frozenset({n.id for n in read & naming} - otherwise)


def parameters(function: FunctionNode) -> frozenset[int | str]:
    """The places and keywords of the arguments that are such variables."""
    names, spec = variables(function), function.args
    places = (i for i, a in enumerate(spec.posonlyargs + spec.args) if a.arg in names)
    return frozenset((*places, *names))
