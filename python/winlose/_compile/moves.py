"""Taking apart what a rule yields, be it a `Move` or just a position."""

from winlose._model.move import Move

from . import objects, tables
from .arithmetic import apply
from .builder import Builder, Label
from .constants import MoveRecord
from .heap import call
from .ir import Operand
from .sequences import truth
from .values import Boxed, Choice, Fixed, MoveOf, as_move


def taken_apart(b: Builder, item: object) -> tuple[object, Operand, Operand]:
    """Where it leads, its score, and an integer that is not zero for an extra turn."""
    if isinstance(item, Choice) and Move in map(type, item.options):
        rows = [as_move(option).fields for option in item.options]
        to, score, again = (_picked(b, column, item.index) for column in zip(*rows, strict=True))
        move = MoveOf(to, score, again)
    elif isinstance(item, Boxed) and MoveRecord in b.records:
        fields = b.block(lambda done: _unboxed(b, item, done))
        assert isinstance(fields, Fixed)
        to, score, again = fields.items
        move = MoveOf(to, score, again)
    else:
        move = as_move(item)
    return move.position, b.operand(move.score), truth(b, move.again)


def _picked(b: Builder, column: tuple[object, ...], index: Operand) -> object:
    is_alike = all(option is column[0] for option in column)
    return column[0] if is_alike else tables.pick(b, list(column), index)


def _unboxed(b: Builder, item: Boxed, done: Label) -> Fixed:
    plain = Fixed((item, 0, 0))
    b.leave_if(apply(b, "ne", call(b, "kind", item), objects.RECORD), done, plain)
    number = b.records.index(MoveRecord) + 1
    b.leave_if(apply(b, "ne", call(b, "class", item), number), done, plain)
    position, score, again = (call(b, "item", item, place) for place in range(3))
    return Fixed((position, b.operand(score), truth(b, again)))
