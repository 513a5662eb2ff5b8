"""Programs over Python's own integers, for proofs: a game's, a claim's and a strategy's."""

import ast
import contextlib
from collections.abc import Iterator

from winlose._rule.options import Function, Options
from winlose._rule.signature import Signature

from .builder import Label
from .ir import UNBOUNDED, Program
from .program import Layout, _Game, translate
from .scope import Scope
from .values import Unsupported


@contextlib.contextmanager
def _unbounded() -> Iterator[None]:
    token = UNBOUNDED.set(True)
    try:
        yield
    except RecursionError:
        raise Unsupported("code that is nested too deeply") from None
    finally:
        UNBOUNDED.reset(token)


def _layout(signature: Signature, arity: int) -> Layout:
    return None if signature.bare else (None,) * arity


def of_game(rule: Function, signature: Signature, options: Options, arity: int) -> Program:
    with _unbounded():
        return translate(rule, signature, options, _layout(signature, arity))


def _no_moves(*coordinates: int) -> None:
    pass


def of_claim(claim: Function, signature: Signature, arity: int) -> Program:
    """Its guard ends in "impossible" where the claim is false."""
    return of_game(_no_moves, signature, Options(valid=claim), arity)


class _Strategy(_Game):
    def _returned(self, node: ast.expr, scope: Scope, done: Label) -> None:
        value = self._translator.value(node, scope)
        if value is None:
            self._b.end("fail")
        self._yielded(value)


def of_strategy(strategy: Function, signature: Signature, arity: int) -> Program:
    """Its body makes one move, or fails."""
    with _unbounded():
        return _Strategy(strategy, signature, Options(), _layout(signature, arity), arity).program()
