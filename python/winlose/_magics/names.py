"""The names that a magic knows: the notebook's, then those that need no import."""

import difflib
import sys
import warnings
from collections.abc import Iterable
from typing import Any

from IPython.core.error import UsageError

from winlose import games
from winlose._game import Game
from winlose._model.move import Move
from winlose._model.outcome import DRAW, LOSS, WIN
from winlose._model.sum import Sum

Namespace = dict[str, Any]

# The package that loaded the magics. They hand it to the notebook, and use nothing from it.
_PACKAGE = sys.modules["winlose"]
_EXAMPLES = {"octal": 'octal("0.77")', "subtraction": "subtraction({1, 3, 4})"}
_BUILT_IN = "range", "True", "False", "None"
_IPYTHONS_OWN = {"In", "Out", "exit", "quit", "open", "get_ipython"}


def provided(notebook: Namespace) -> Namespace:
    """What needs no import. The notebook's own variables come first."""
    names = {"wl": _PACKAGE, "WIN": WIN, "LOSS": LOSS, "DRAW": DRAW, "Sum": Sum, "Move": Move}
    return {name: value for name, value in names.items() if name not in notebook}


def game_names(notebook: Namespace) -> list[str]:
    own = (n for n, value in notebook.items() if isinstance(value, Game) and n[0] != "_")
    return sorted({*own, *games.__all__})


def _nearest(name: str, known: Iterable[str]) -> str | None:
    spelt = {other.lower(): other for other in known}
    near = difflib.get_close_matches(name.lower(), spelt, n=1)
    near = near or [other for other in spelt if len(name) > 2 and other.startswith(name.lower())]
    return spelt[near[0]] if near else None


def look_up(name: str, notebook: Namespace) -> Any:
    """The game, or whatever leads to one, that the first name on a line stands for."""
    built_in = name.lower() in games.__all__
    # A variable such as `peas = 10` hides no game, but a function of that name may be meant as one.
    if name in notebook and (not built_in or callable(notebook[name])):
        return notebook[name]
    if built_in:
        return getattr(games, name.lower())
    if name == "wl":
        return _PACKAGE
    known = game_names(notebook)
    near = _nearest(name, known)
    hint = f"did you mean {near}?" if near else f"the games are {', '.join(known)}"
    raise UsageError(f"there is no game {name!r}; {hint}")


def require_game(written: str, value: object) -> Game:
    if isinstance(value, Game):
        return value
    for name, example in _EXAMPLES.items():
        if value is getattr(games, name):
            raise UsageError(f"{name} is a family of games; choose one, such as {example}")
    hint = "; make a game of a rule with @wl.game or %%game" * callable(value)
    raise UsageError(f"{written} is not a game, but of type {type(value).__name__}{hint}")


def evaluate(expression: str, notebook: Namespace, typed: str = "", /, **names: Any) -> Any:
    """Lambdas in the expression read the notebook's variables live. Errors show it as `typed`."""
    names, typed = provided(notebook) | names, typed or expression
    try:
        # Python would warn of `2(3)` before it raises.
        with warnings.catch_warnings(action="ignore", category=SyntaxWarning):
            return eval(f"lambda {', '.join(names)}: ({expression})", notebook)(**names)
    except SyntaxError:
        raise UsageError(f"cannot read {typed!r}") from None
    except NameError as error:
        known = [
            n for n in [*notebook, *names, *_BUILT_IN] if n[0] != "_" and n not in _IPYTHONS_OWN
        ]
        near = _nearest(error.name or "", known)
        mend = f"did you mean {near}?" if near else "if it is a string, put it in quotes"
        raise UsageError(f"{error}; {mend}") from None
    except (ArithmeticError, AttributeError, LookupError) as error:
        raise UsageError(f"{typed} raises {type(error).__name__}: {error}") from None
