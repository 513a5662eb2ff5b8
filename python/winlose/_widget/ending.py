"""What a game is played for, and how a match has ended, in words."""

import re

from winlose._ask.solver import Solver
from winlose._display.summary import rules_of
from winlose._model.sum import is_sum
from winlose._model.text import brief

from .match import Match


def rules(solver: Solver) -> dict[str, str]:
    """Their first paragraph or else their source, and the goal."""
    (paragraphs, source), rule = rules_of(solver), solver.rule
    names = getattr(getattr(rule.function, "__code__", None), "co_names", ())
    states_results = bool({"WIN", "LOSS", "DRAW"} & set(names))
    stuck = f"whoever cannot move {'wins' if rule.options.misere else 'loses'}."
    if rule.options.scoring:
        goal = "Collect more than the solver."
    elif rule.options.misere:
        goal = f"Misère play: every result is reversed, so {stuck}"
    elif re.search(r"(?i)\b(win|los|draw)", "".join(paragraphs[:1])):
        goal = ""
    else:
        goal = f"Unless the rule states a result, {stuck}" if states_results else stuck.capitalize()
    return {"text": " ".join(filter(None, [*paragraphs[:1], goal])), "source": source}


def by_score(user: int, solver: int) -> tuple[str, str]:
    """The state, and its words."""
    by = brief(abs(user - solver))
    if user == solver:
        return "drawn", "The game is drawn."
    return ("won", f"You win by {by}!") if user > solver else ("lost", f"The solver wins by {by}.")


def by_outcome(match: Match[object], outcome: int) -> tuple[str, str]:
    """The outcome is that of the player to move."""
    rule, moves = match.solver.rule, match.line.moves
    if outcome == 0:
        return "drawn", "The game is drawn: the rules end it here with no winner."
    has_won = (outcome == 1) == match.users_turn
    if is_sum(match.position) or rule.reader.last_score(match.position) == 0:
        why = f"{'You have' if match.users_turn else 'The solver has'} no move left"
        why += ", which wins in misère play" * rule.options.misere
    else:
        is_users = bool(moves) and match.user_moves_at(len(moves) - 1)
        what = f"{'your' if is_users else 'its'} last move" if moves else "the start"
        what = what.replace("its", "the solver's") if has_won else what
        is_good = (has_won == is_users) if moves else has_won
        why = f"By the rules, {what} has {'won' if is_good else 'lost'} the game"
        why += ", as this is misère play" * rule.options.misere
    return ("won", f"You win! {why}.") if has_won else ("lost", f"The solver wins. {why}.")
