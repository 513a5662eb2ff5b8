"""Writing HTML that suits any theme: inherited ink, translucent greys and inline styles."""

from html import escape

FAINT = "opacity:0.72"
GREY = "#8c8c8c"
GREEN, RED, AMBER = "#2e9e5b", "#d9534f", "#d69a1e"
_WASH = "background:rgba(128,128,128,0.13);color:inherit;border-radius:4px"


def tag(name: str, body: str, style: str = "") -> str:
    """One element. `body` is markup."""
    return f'<{name} style="{style}">{body}</{name}>' if style else f"<{name}>{body}</{name}>"


def words(text: str, style: str = "") -> str:
    """A paragraph of plain text."""
    return tag("div", escape(text), f"margin:4px 0;max-width:52em;overflow-wrap:anywhere;{style}")


def code(text: str) -> str:
    return tag("code", escape(text), f"{_WASH};padding:1px 5px")


def listing(text: str) -> str:
    return tag("pre", escape(text), f"{_WASH};margin:6px 0;padding:8px 10px;max-width:52em")


def block(body: str, style: str = "") -> str:
    """The outermost element. Its classes keep MathJax from typesetting a user's `$`."""
    return f'<div class="tex2jax_ignore mathjax_ignore" style="{style}">{body}</div>'


def panel(body: str, colour: str) -> str:
    return block(body, f"border-left:4px solid {colour};padding:2px 0 2px 12px;line-height:1.5")
