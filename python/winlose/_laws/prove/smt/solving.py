"""Running Z3 against the clock. It is given text, so what it checks is what gets exported."""

import contextlib
import threading
from collections.abc import Callable, Sequence

import z3

from winlose._model.deadline import Deadline
from winlose._model.measure import Found


def _plain(context: z3.Context) -> z3.Solver:
    return z3.SimpleSolver(ctx=context)


def _by_cases(context: z3.Context) -> z3.Solver:
    """Products of `min`, `max` and `abs` become polynomials, one for each case."""
    expand = z3.With("simplify", som=True, ctx=context)
    return z3.Then("simplify", "cofactor-term-ite", expand, "smt", ctx=context).solver()


def _default(context: z3.Context) -> z3.Solver:
    return z3.Solver(ctx=context)


def _eliminating(context: z3.Context) -> z3.Solver:
    """Complete for linear arithmetic under quantifiers."""
    return z3.Then("simplify", "qe", "smt", ctx=context).solver()


Tactic = Callable[[z3.Context], z3.Solver]
GROUND: tuple[Tactic, ...] = (_plain, _by_cases, _default)


def tactics_for(script: str) -> tuple[Tactic, ...]:
    if "(exists (" in script:
        return _plain, _eliminating
    return (_plain,) if "(forall (" in script else GROUND


def solve(
    script: str, unknowns: Sequence[str], clock: Deadline, tactic: Tactic = _plain, seed: int = 0
) -> Found:
    """Z3 works on a thread and in a context of its own, while this one waits for Ctrl-C."""
    context, answers, finished = z3.Context(), [], threading.Event()

    def work() -> None:
        try:
            solver = tactic(context)
            solver.set(ctrl_c=False, random_seed=seed)
            solver.add(z3.parse_smt2_string(script, ctx=context))
            result = solver.check()
            if result == z3.sat:
                model = solver.model()
                values = (model.eval(z3.Int(name, context), True) for name in unknowns)
                answers.append(Found(example=tuple(value.as_long() for value in values)))
            elif result == z3.unsat:
                answers.append(Found(is_impossible=True))
        except z3.Z3Exception:
            pass  # An interrupt, or a tactic that does not apply.
        finally:
            finished.set()

    threading.Thread(target=work, name="winlose-prove", daemon=True).start()
    try:
        while clock.left > 0:
            if finished.wait(min(clock.left, 0.05)):
                return answers[0] if answers else Found()
        # What an interrupted solver says is not trusted.
        return Found()
    finally:
        # An interrupt that comes before the search has begun is lost, so it is repeated.
        grace = Deadline(0.5)
        while not finished.is_set() and grace.left > 0:
            with contextlib.suppress(z3.Z3Exception):
                context.interrupt()
            finished.wait(0.005)
