"""Plain text prints under cp1252, as redirected output on Windows is; notebooks keep symbols."""

import ast
import re
from pathlib import Path

import pytest
from test_public_api import public

import winlose as wl
from winlose._model.text import plainly
from winlose.games import euclid, grossman, wythoff

ROOT = Path(__file__).parent.parent
#: Their symbols are read from users, or are drawn. None is printed.
NEVER_PRINTED = {
    "_magics/words.py": "⁻∗⋅、−‐‑，（）⁰⁴⁵⁶⁷⁸⁹",
    "games/_heap_games.py": "⋅∙・",
    "_display/labels.py": "−",
    "_display/squares.py": "●○",
    "_widget/picture.py": "✕",
    "_widget/shapes.py": "■−",
    "_display/strip.py": "→",
    "_display/svg.py": "\ud800\udfff\ufffd\ufffe\uffff",
    "_display/ticks.py": "−",
    "_model/verdict.py": "✓∎✗",
}
#: Their symbols go into a verdict, a guess, a theorem or `say`, which print through `plainly`.
SPELLED_OUT = ("_laws/", "games/", "_model/text.py", "_model/limit.py", "_magics/preview.py")


def unprintable(text):
    return {c for c in text if not c.encode("cp1252", "ignore")}


def strings(node, is_error=False):
    """Each string but the docstrings, and whether it is part of an error or a warning."""
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.value, is_error
    is_call = isinstance(node, ast.Call)
    is_error |= is_call and bool(re.search("Error$|note$|warn$|print$", ast.unparse(node.func)))
    for child in ast.iter_child_nodes(node):
        yield from strings(child, is_error or isinstance(node, ast.Raise))


def faults(name, source):
    found = set()
    for text, is_error in strings(ast.parse(source)):
        if is_error:
            found |= unprintable(text)
        else:
            shown = plainly(text) if name.startswith(SPELLED_OUT) else text
            found |= unprintable(shown) - set(NEVER_PRINTED.get(name, ""))
    return found


def test_no_message_in_the_source_is_unprintable():
    package = ROOT / "python/winlose"
    files = {p.relative_to(package).as_posix(): p.read_text("utf-8") for p in package.rglob("*.py")}
    found = {name: faults(name, source) for name, source in files.items()}
    for path in (ROOT / "src").rglob("*.rs"):
        found[str(path)] = unprintable(re.sub("//.*", "", path.read_text("utf-8")))
    assert {name: symbols for name, symbols in found.items() if symbols} == {}


def test_a_new_message_would_be_caught():
    assert faults("_ask/new.py", 'words = f"{n} ≥ 0"') == {"≥"}
    assert faults("_laws/new.py", 'raise ValueError("n ≥ 0")') == {"≥"}
    assert faults("_laws/new.py", 'words = "n ≥ 0, so ∀n"') == {"∀"}


def test_public_docstrings_print():
    assert [name for name, thing in public() if unprintable(thing.__doc__ or "")] == []


def test_results_print_and_notebooks_keep_their_symbols():
    take = wl.game(lambda n: [n - k for k in (1, 4) if k <= n])
    law = take.guess(range(2, 100), timeout=60)
    assert str(law).startswith("With n >= 2, the mover loses exactly when n mod 5 in {0, 2}.")
    assert r"\in" in law._repr_latex_()
    for result, plain, symbol in [
        (take.prove(law), "n >= 2", "n ≥ 2"),
        (take.verify(lambda n: n - 1, 4), "4 -> 3", "4 → 3"),
        (euclid.using().explain(), "m >= n", "m ≥ n"),
        (wythoff.using().explain(), "floor(r·phi)", "⌊r·φ⌋"),
        (grossman.using().explain(), "floor(|m/n - n/m|)", "⌊|m/n − n/m|⌋"),
    ]:
        assert plain in str(result) and not unprintable(f"{result} {result!r}")
        assert symbol in result._repr_html_()


def test_an_error_with_a_line_of_play_prints():
    with pytest.raises(ValueError, match="2 -> 0 -> 1 -> 2"):
        wl.game(lambda n: [(n + 1) % 3]).grundy(2)


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("⌊√(n)⌋ ≠ ⌊2√5·m⌋", "floor(sqrt(n)) != floor(2·sqrt(5)·m)"),
        ("a ≤ φ⁻¹·b", "a <= phi^-1·b"),
        ("Wythoff's '→' → \"−'\"", "Wythoff's '→' -> \"−'\""),
    ],
)
def test_symbols_are_spelled_out_except_in_a_users_strings(text, plain):
    assert plainly(text) == plain
