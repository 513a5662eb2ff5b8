"""The option `key`, which says when two positions are one."""

from collections.abc import Hashable

from winlose._model.position import BadValue, Position, plain
from winlose._model.sum import map_parts
from winlose._model.text import brief

from .objects import is_mutable
from .options import Function
from .signature import Signature, call
from .watch import Watch

#: Positions with which the function is tried, to see whether it changes them.
_TRIALS = 32
_PLAIN = frozenset({int, str, bytes, bool})


class Keys:
    """Calls the user's function, and names the mistakes in it."""

    def __init__(self, function: Function, signature: Signature, watch: Watch) -> None:
        self._function, self._signature, self._watch = function, signature, watch
        self._trials = _TRIALS
        #: It changes what it is given, as one that sorts a list in place does.
        self._gets_copies = False
        #: Some key has held an object, so answers depend on the state of that object.
        self.hold_objects = False

    def of(self, position: Position) -> Hashable:
        """For a possible position, or a sum of them."""
        return map_parts(self.of_part, position)

    def of_part(self, position: Position) -> Hashable:
        if self._trials and is_mutable(position):
            self._try(position)
        given = self._watch.objects.copy(position) if self._gets_copies else position
        self._watch.has_run = True
        key: Hashable = call("key", self._function, self._signature.coordinates(given))
        if type(key) in _PLAIN or (type(key) is tuple and _PLAIN.issuperset(map(type, key))):
            return key
        return self._checked(key, position)

    def _try(self, position: Position) -> None:
        self._trials -= 1
        try:
            copy = self._watch.objects.copy(position)
            before = self._watch.snapshots_of([copy])
            self._function(*self._signature.coordinates(copy))
        except Exception:  # If the function is at fault, the real call says so.
            return
        if not all(change.spares_position for snapshot in before for change in snapshot.changes()):
            self._gets_copies, self._trials = True, 0

    def _checked(self, key: object, position: Position) -> Hashable:
        try:
            if key is None:
                raise BadValue("None, as a function without a return gives")
            if hasattr(key, "__self__") and callable(key):
                raise BadValue("a method; call it, with ()")
            checked = plain(key, is_key=True)
        except BadValue as bad:
            raise TypeError(
                f"at the position {brief(position)} key returned {brief(key)}, but a key cannot "
                f"be or hold {bad}"
            ) from None
        if not is_mutable(checked):
            return checked
        self.hold_objects = True
        return self._watch.objects.merged(checked)
