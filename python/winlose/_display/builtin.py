"""The built-in games' own boards."""

import dataclasses
import importlib


@dataclasses.dataclass(frozen=True)
class BuiltinBoard:
    """The option `board` of a built-in game. The module that draws it is imported on first use."""

    name: str

    def __call__(self, position: object) -> object:
        return importlib.import_module(f"{__package__}.{self.name}").draw(position)
