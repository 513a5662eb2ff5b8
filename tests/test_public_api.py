"""The public names and signatures are a promise: they may grow, and never change."""

import dataclasses
import inspect
import types
from pathlib import Path

import pytest

import winlose as wl

PINNED = Path(__file__).parent / "public_api.txt"


def public():
    """Every public name with its object, class members included."""
    for module in (wl, wl.games, wl.strategies):
        for name in module.__all__:
            thing = getattr(module, name)
            yield f"{module.__name__}.{name}", thing
            for member, value in vars(thing).items() if isinstance(thing, type) else ():
                if not member.startswith("_") and (callable(value) or hasattr(value, "__get__")):
                    yield f"{module.__name__}.{name}.{member}", value


def described(thing):
    if isinstance(thing, wl.Game):
        return f": Game({', '.join(thing.coordinates)})"
    if dataclasses.is_dataclass(thing):
        return ": " + ", ".join(f.name for f in dataclasses.fields(thing) if f.name[0] != "_")
    if not inspect.isfunction(thing):
        return ""
    bare = [p.replace(annotation=p.empty) for p in inspect.signature(thing).parameters.values()]
    return str(inspect.Signature(bare))


def listing():
    options = ", ".join(
        f"{name}={value}" for name, value in vars(wl._rule.options.Options()).items()
    )
    return [*sorted(name + described(thing) for name, thing in public()), f"options: {options}"]


def test_names_and_signatures_are_as_pinned():
    assert listing() == PINNED.read_text().splitlines()


@pytest.mark.parametrize("module", [wl, wl.games, wl.strategies])
def test_nothing_else_looks_public(module):
    names = {name for name, value in vars(module).items() if not inspect.ismodule(value)}
    hooks = {"load_ipython_extension", "unload_ipython_extension"}
    assert {name for name in names if not name.startswith("_")} - hooks <= set(module.__all__)


def test_every_public_name_has_an_example():
    exempt = types.ModuleType, types.MemberDescriptorType
    documented = [(name, thing) for name, thing in public() if not isinstance(thing, exempt)]
    assert [name for name, thing in documented if ">>>" not in (thing.__doc__ or "")] == []
