"""A rule's native code: one for each shape of integers, and one for positions of any other kind."""

import dataclasses

from winlose import _core
from winlose._compile.constants import Classes
from winlose._compile.heap import Heap
from winlose._compile.ir import Place, Program, may_be_linear, places_in_loops
from winlose._compile.packed import PackedTranslator
from winlose._compile.program import Layout, layout_of, translate
from winlose._compile.values import Unsupported
from winlose._model.place import describe_line
from winlose._model.position import Position
from winlose._rule.rule import Rule

from .stops import Declined

_TOO_MUCH = "the compiler does not take constants that are so large, or of such mixed kinds"


class NotCompiled(Declined):
    """The rule or the position is outside the subset."""


@dataclasses.dataclass
class IntegerCode:
    layout: Layout
    native: _core.Native
    #: For each move, its place if a loop makes it.
    places: list[Place]
    makes_objects: bool
    is_linear: bool


class Codes:
    def __init__(self, rule: Rule) -> None:
        self._rule = rule
        self._classes = Classes()
        #: Each is the code, or why there is none.
        self._for_integers: dict[Layout, IntegerCode | str] = {}
        self._for_objects: _core.Packed | str = ""
        self._version: object = None

    def for_integers(self, position: Position) -> IntegerCode:
        """The code for positions of this shape."""
        if self._rule.options.key:
            raise NotCompiled("its positions are known by their keys")
        try:
            layout = layout_of(position)
        except Unsupported as unsupported:
            raise NotCompiled(self._in_words(unsupported)) from None
        if layout not in self._for_integers:
            self._for_integers[layout] = self._compile_integers(layout)
        if isinstance(code := self._for_integers[layout], str):
            raise NotCompiled(code)
        return code

    def _compile_integers(self, layout: Layout) -> IntegerCode | str:
        try:
            program = self._translate(layout)
            native = _core.Native(program)
        except Unsupported as unsupported:
            return self._in_words(unsupported)
        except _core.Stopped:
            return _TOO_MUCH
        places = list(places_in_loops(program.body))
        return IntegerCode(layout, native, places, bool(program.objects), may_be_linear(program))

    def _translate(self, layout: Layout) -> Program:
        rule = self._rule
        parts = rule.function, rule.signature, rule.search_options, layout
        try:
            return translate(*parts)
        except Unsupported:
            return self._classes.settled(lambda: translate(*parts, Heap(self._classes, False)))

    def for_objects(self, positions: object, sample: Position) -> tuple[_core.Packed, _core.Data]:
        """The code for any position, and some positions as it takes them."""
        rule, classes = self._rule, self._classes
        parts = rule.function, rule.signature, rule.search_options, classes
        try:
            data = classes.data(positions)
        except Unsupported as unsupported:
            raise NotCompiled(self._in_words(unsupported)) from None
        if self._version != classes.version:
            try:
                program = classes.settled(lambda: PackedTranslator(*parts).packed_program())
                self._for_objects = _core.Packed(program, classes.data(sample), classes)
            except Unsupported as unsupported:
                self._for_objects = self._in_words(unsupported)
            except _core.Stopped:
                self._for_objects = _TOO_MUCH
            self._version = classes.version
        if isinstance(code := self._for_objects, str):
            raise NotCompiled(code)
        return code, data

    def give_up(self, reason: str) -> None:
        """For a rule whose code has proved unfit as it ran."""
        self._for_objects, self._version = reason, self._classes.version
        for layout, code in self._for_integers.items():
            if isinstance(code, IntegerCode) and code.makes_objects:
                self._for_integers[layout] = reason

    def prefer_objects(self, layout: Layout) -> None:
        self._for_integers[layout] = "its moves lead to positions that are not integers"

    def _in_words(self, unsupported: Unsupported) -> str:
        code = getattr(self._rule.function, "__code__", None)
        place = unsupported.place or (code and (code.co_filename, code.co_firstlineno))
        where = f" ({describe_line(*place)})" if place else ""
        return f"the compiler does not take {unsupported}{where}"
