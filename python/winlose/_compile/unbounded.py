"""Programs over Python's own integers, for proofs: a game's, a claim's and a strategy's."""

import ast

from winlose._rule.options import Function, Options
from winlose._rule.signature import Signature

from .builder import Label
from .ir import Program
from .program import GameTranslator, Layout
from .scope import Scope


def _layout(signature: Signature, arity: int) -> Layout:
    return None if signature.bare else (None,) * arity


def of_game(rule: Function, signature: Signature, options: Options, arity: int) -> Program:
    layout = _layout(signature, arity)
    return GameTranslator(rule, signature, options, layout, is_unbounded=True).program()


def _no_moves(*coordinates: int) -> None:
    pass


def of_claim(claim: Function, signature: Signature, arity: int) -> Program:
    """Its guard ends in "impossible" where the claim is false."""
    return of_game(_no_moves, signature, Options(valid=claim), arity)


class _StrategyTranslator(GameTranslator):
    def _returned(self, node: ast.expr, scope: Scope, done: Label) -> None:
        value = self._translator.value(node, scope)
        if value is None:
            self._b.end("fail")
        self._yielded(value)


def of_strategy(strategy: Function, signature: Signature, arity: int) -> Program:
    """Its body makes one move, or fails."""
    layout = _layout(signature, arity)
    return _StrategyTranslator(strategy, signature, Options(), layout, is_unbounded=True).program()
