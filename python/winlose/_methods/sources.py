"""Choosing the engine for a rule."""

import inspect
from typing import Any

from winlose._model.text import brief
from winlose._rule.options import Options, is_function
from winlose._rule.signature import Signature, require_function

from .builtin import BuiltinEngine, BuiltinRule
from .classic import ClassicEngine, ShortcutEngine
from .cpython import InterpretedEngine
from .engine import Engine
from .shortcut import ClassicRule


def engine_for(rule: Any, options: Options) -> Engine:
    if (
        not is_function(rule)
        or inspect.iscoroutinefunction(rule)
        or inspect.isasyncgenfunction(rule)
    ):
        mend = "; change a game's options with game.using(...)" if hasattr(rule, "using") else ""
        if inspect.isgenerator(rule):
            mend = "; pass the function itself, without calling it"
        raise TypeError(
            f"a rule is a plain function that yields the next positions, not {brief(rule)}{mend}"
        )
    signature = Signature(rule, "the rule")
    if not signature.names and signature.rest is None:
        raise TypeError("the rule has no parameters; give it one for each coordinate of a position")
    for role, test in (("valid", options.valid), ("bound", options.bound)):
        if test is not None and signature.rest is None:
            require_function(role, test, signature.names)
    if isinstance(rule, ClassicRule):
        return ClassicEngine(rule, signature, options)
    if not isinstance(rule, BuiltinRule):
        engine = InterpretedEngine if options.compile is False else ShortcutEngine
        return engine(rule, signature, options)
    builtin = BuiltinEngine(rule, signature, options)
    if options.valid or options.bound:
        return InterpretedEngine(rule, signature, options, base=builtin)
    return builtin
