"""Imports point one way only, in Python and in Rust, and a game's insides are its own."""

import ast
import graphlib
import re
from importlib.util import resolve_name
from pathlib import Path

import pytest

from winlose.games import nim

ROOT = Path(__file__).parent.parent

# From the top down. Those on one line may use one another, as long as no circle comes of it.
PYTHON_LAYERS = [
    "__init__",
    "games strategies _magics",
    "_game",
    "_widget",
    "_display _parallel",
    "_laws",
    "_ask",
    "_methods",
    "_automata",
    "_compile",
    "_rule",
    "_model",
    "_core",
]
RUST_LAYERS = [
    "lib",
    "bindings",
    "games cpython compile",
    "plan",
    "search sweep laws automata",
    "store",
    "value",
    "structure rules",
    "budget fork reserve key number stop vector",
]
MAY_LOOK_INSIDE_A_GAME = {"_game.py", "_ask/solver.py"}


def sources(folder, suffix):
    paths = sorted((ROOT / folder).rglob(f"*{suffix}"))
    return {path.relative_to(ROOT / folder).as_posix(): path.read_text("utf-8") for path in paths}


PYTHON, RUST = sources("python/winlose", ".py"), sources("src", ".rs")


def python_imports(files):
    """The files that each one imports, be it at the top, in a function or just for types."""
    paths = {"winlose._core": "_core.pyi"}
    for path in files:
        paths[f"winlose/{path[:-3]}".removesuffix("/__init__").replace("/", ".")] = path

    def imported(path):
        package = ".".join(["winlose", *path.split("/")[:-1]])
        for node in ast.walk(ast.parse(files[path])):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                module = resolve_name("." * node.level + (node.module or ""), package)
                for alias in node.names:
                    yield inner if (inner := f"{module}.{alias.name}") in paths else module

    return {path: {paths[name] for name in imported(path) if name in paths} for path in files}


def rust_imports(files):
    """The top modules that each file names, apart from its tests."""

    def imported(path):
        code = re.sub(r"//.*", "", files[path])
        code = re.sub(r"(?ms)^#\[cfg\(test\)\]\nmod \w+ \{$.*?^\}$", "", code)
        depth = len(path.removesuffix("/mod.rs").split("/"))
        root = rf"(?m)(?:\bcrate::|^(?:pub )?use (?:super::){{{depth}}})"
        yield from re.findall(root + r"(\w+)", code)
        for group in re.findall(root + r"\{([^;]*)\};", code):
            yield from re.findall(r"(?<![\w:])\w+", without_braces(group))

    return {path: set(imported(path)) for path in files if not path.endswith("/tests.rs")}


def without_braces(text):
    inner = re.sub(r"\{[^{}]*\}", "", text)
    return text if inner == text else without_braces(inner)


def top(path):
    return re.split(r"[/.]", path)[0]


def pointing_up(imports, layers):
    """A folder that is in no layer is a `KeyError`."""
    depth = {name: i for i, layer in enumerate(layers) for name in layer.split()}
    return [
        f"{path} uses {target}"
        for path, targets in imports.items()
        for target in sorted(targets)
        if depth[top(target)] < depth[top(path)]
    ]


def circle(imports):
    try:
        graphlib.TopologicalSorter(imports).prepare()
    except graphlib.CycleError as error:
        return error.args[1]
    return []


def among_folders(imports):
    folders = {top(path): set() for path in imports}
    for path, targets in imports.items():
        folders[top(path)] |= set(map(top, targets)) - {top(path)}
    return folders


def looks_inside_a_game(files):
    private = {name for name in dir(nim) if re.fullmatch(r"_\w*[^_]", name)}

    def is_a_look(node):
        match node:
            case ast.Attribute(value=ast.Name(id="self")):
                return False
            case ast.Attribute(value=owner, attr=name):
                is_game = ast.unparse(owner).endswith("game")
                return name in private or (is_game and re.fullmatch(r"_\w*[^_]", name))
            case ast.Call(args=[_, ast.Constant(value=name), *_], func=ast.Name(id=function)):
                return function.endswith("attr") and name in private
        return False

    return [
        f"{path}:{node.lineno}: {ast.unparse(node)}"
        for path in sorted(files.keys() - MAY_LOOK_INSIDE_A_GAME)
        for node in ast.walk(ast.parse(files[path]))
        if is_a_look(node)
    ]


def test_python_imports_point_down():
    assert pointing_up(python_imports(PYTHON), PYTHON_LAYERS) == []


def test_python_modules_form_no_circle():
    assert circle(python_imports(PYTHON)) == []


def test_nothing_looks_inside_a_game():
    assert looks_inside_a_game(PYTHON) == []


def test_rust_imports_point_down():
    assert pointing_up(rust_imports(RUST), RUST_LAYERS) == []


def test_rust_folders_form_no_circle():
    assert circle(among_folders(rust_imports(RUST))) == []


@pytest.mark.parametrize(
    "code",
    [
        "import winlose._game",
        "import winlose as wl",
        "from winlose import Game",
        "from .. import _game",
        "from .._ask.solver import Solver",
        "def lazy():\n    from winlose._game import Game",
        "if TYPE_CHECKING:\n    from winlose._game import Game",
    ],
)
def test_a_python_import_that_points_up_is_found(code):
    files = dict.fromkeys(PYTHON, "") | {"_rule/rule.py": code}
    assert len(pointing_up(python_imports(files), PYTHON_LAYERS)) == 1


@pytest.mark.parametrize(
    "code",
    [
        "use crate::plan::Route;",
        "use crate::{rules::{Outcome, Rules}, plan::Route};",
        "use super::super::plan;",
        "#[cfg(test)]\nmod tests {\n    use crate::games;\n}\nfn f() { crate::plan::solve() }",
    ],
)
def test_a_rust_import_that_points_up_is_found(code):
    imports = rust_imports({"store/memo.rs": code})
    assert pointing_up(imports, RUST_LAYERS) == ["store/memo.rs uses plan"]


def test_a_circle_is_found():
    files = {"_ask/a.py": "from . import b", "_ask/b.py": "def f():\n    from .a import g"}
    assert set(circle(python_imports(files))) == set(files)
    files = {"search/a.rs": "use crate::sweep::B;", "sweep/b.rs": "use crate::search::A;"}
    assert set(circle(among_folders(rust_imports(files)))) == {"search", "sweep"}


@pytest.mark.parametrize("code", ["it._solver", "self.game._new", "getattr(it, '_solver', None)"])
def test_a_look_inside_a_game_is_found(code):
    assert looks_inside_a_game({"_display/plot.py": code})
