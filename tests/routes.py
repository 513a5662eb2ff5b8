"""Forcing a method, and learning which ones answered."""

from winlose._ask.solver import solver_of

#: The methods among which the core chooses, for "native" and "builtin".
IN_CORE = ("kept", "ranked", "rows", "lanes", "offsets", "splits", "retrograde", "sweep", "search")
#: The other methods that solve.
OUTSIDE_CORE = ("theorem", "period", "cpython")


def forced(game, method, in_core=None):
    """A copy of the game that has just this method, and raises `Declined` if that declines."""
    copy = game.using()
    solver_of(copy).chooser.force(method, in_core)
    return copy


def ran(game):
    """The methods that worked on the last question."""
    return {method for method, has_run in solver_of(game).route if has_run}


def declined(game):
    """The methods that were passed over for the last question, and why."""
    return {method: why for (method, has_run), why in solver_of(game).route.items() if not has_run}


def compiles(game):
    """Whether the compiler takes the rule, for positions of integers."""
    return ("native", True) in solver_of(game).chooser.likely_route()
