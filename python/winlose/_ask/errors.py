"""What happens to an error on its way out to the user."""

import functools
import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import ParamSpec, TypeVar

from winlose._model.tracebacks import is_from_users_function, shorten

from . import advice
from .solver import Facade, solver_of

P = ParamSpec("P")
T = TypeVar("T")


def entry_point(function: Callable[P, T]) -> Callable[P, T]:
    """For what users call: its errors get advice, and a traceback without our frames."""

    @functools.wraps(function)
    def entered(*args: P.args, **keywords: P.kwargs) -> T:
        try:
            return function(*args, **keywords)
        except BaseException as error:
            if args and isinstance(args[0], Facade):
                _advise(error, function, args[0], args[1:], keywords)
            if _never_began(error):
                error.__traceback__ = None
            else:
                shorten(error)
            # A bare `raise` does not put this frame back.
            raise

    return entered


def _never_began(error: BaseException) -> bool:
    """Python refused the arguments."""
    here = error.__traceback__
    return isinstance(error, TypeError) and here is not None and here.tb_next is None


def _advise(
    error: BaseException,
    method: Callable[..., object],
    game: Facade,
    given: Sequence[object],
    keywords: Mapping[str, object],
) -> None:
    kinds = [p.kind for p in inspect.signature(method).parameters.values()]
    if inspect.Parameter.VAR_POSITIONAL not in kinds:
        return
    positions = solver_of(game).positions
    coords = given[kinds.index(inspect.Parameter.VAR_POSITIONAL) - 1 :]
    if _never_began(error):
        if words := advice.for_keywords(positions, method, given, keywords):
            error.args = (words,)
    elif is_from_users_function(error) and positions.signature.fits(len(coords)):
        if type(error) is TypeError and (words := advice.for_packed_range(positions, coords)):
            error.args = (f"{error}; {words}",)
        if isinstance(error, TypeError | AttributeError | IndexError | ValueError):
            for words in advice.for_arrays(positions, coords):
                error.add_note(f"winlose: {words}")
