"""The part of a game's tree that is to be drawn."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice

from winlose._ask.play import sign
from winlose._ask.solver import Solver
from winlose._model.errors import LimitError
from winlose._model.move import Move
from winlose._model.outcome import Outcome
from winlose._model.position import Position
from winlose._model.text import brief

MOST_NODES = 300


@dataclass(eq=False)
class Node:
    move: Move  # That which leads to it.
    depth: int
    mover: int  # 0 for the first player.
    children: list[Node] = field(default_factory=list)
    outcome: Outcome | None = None
    score: int | None = None
    repeated: bool = False  # Its moves are drawn at another node.
    cut: bool = False  # It has moves, but they lie beyond the depth.

    @property
    def position(self) -> Position:
        position: Position = self.move.position
        return position


def unfold(solver: Solver, position: Position, depth: int | None, winning_only: bool) -> list[Node]:
    """The nodes, breadth first. Only a position's first node gets its moves, so loops end."""
    winner = None
    if winning_only:
        if (outcome := solver.outcome(position)) in (Outcome.DRAW, None):
            why = "undecided within the bound" if outcome is None else "a draw"
            raise ValueError(f"winning_only needs a winner, but {brief(position)} is {why}")
        winner = 0 if outcome == Outcome.WIN else 1
    nodes = [Node(Move(position), 0, 0)]
    opened, name = set(), solver.rule.key_of or (lambda position: position)
    for node in nodes:
        # With scores, either player may come to move at one position.
        if (key := (name(node.position), node.mover == winner)) in opened:
            node.repeated = True
        elif node.depth == depth:
            node.cut = _has_moves(solver, node.position)
        else:
            moves = islice(_moves(solver, node.position, node.mover == winner), MOST_NODES)
            node.children = [Node(m, node.depth + 1, node.mover ^ (not m.again)) for m in moves]
            nodes += node.children
            if len(nodes) > MOST_NODES:
                raise LimitError(_too_large(position, node.depth, winning_only))
            if node.children:
                opened.add(key)
    # Solving comes last, so that a tree too large to draw is refused without it.
    for node in nodes:
        if solver.rule.options.scoring:
            with solver.player() as player:
                node.score = player.value(node.position)
        is_scored = node.score is not None
        node.outcome = (
            Outcome(sign(node.score or 0)) if is_scored else solver.outcome(node.position)
        )
    return nodes


def _has_moves(solver: Solver, position: Position) -> bool:
    return any(True for _ in solver.rule.moves(position))


def _moves(solver: Solver, position: Position, best_only: bool) -> Iterable[Move]:
    if best_only and _has_moves(solver, position):
        with solver.player() as player:
            return filter(None, [player.best_move(position, named=True)])
    return solver.rule.full_moves(position)


def _too_large(position: Position, fits: int, winning_only: bool) -> str:
    mend = f"depth={fits} fits" if fits else "only depth=0 fits, as the first moves are too many"
    if not winning_only:
        mend += ", and winning_only=True draws just the winner's strategy"
    return f"the tree of {brief(position)} has over {MOST_NODES} nodes, too many to draw: {mend}"
