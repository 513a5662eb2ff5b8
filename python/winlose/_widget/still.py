"""The picture that a saved notebook shows where the widget cannot run."""

from html import escape

# In JupyterLab, a widget without its kernel is an output of bare text: "model not found".
_DEAD = ".jp-OutputArea-child:not(:has(.jp-OutputArea-output > *))"
_SWAP = (
    f"{_DEAD} + * .wl-stand-in {{display:block !important}}"
    f"{_DEAD}:has(+ * .wl-stand-in) {{display:none}}"
)


def still(address: str, width: float, caption: str, advice: str) -> str:
    """As HTML, since Jupyter hides SVG in a notebook that is not trusted, but keeps images."""
    return (
        f'<img src="{address}" alt="{escape(caption)}" width="{round(width)}" '
        f'style="max-width:100%"><div>This is a still picture. {escape(advice)}</div>'
    )


def stand_in(html: str) -> str:
    """For the output after a widget, and hidden unless that widget has lost its kernel.

    JupyterLab prefers even a dead widget to any picture in the same output.
    """
    return f'<style>{_SWAP}</style><div class="wl-stand-in" style="display:none">{html}</div>'
