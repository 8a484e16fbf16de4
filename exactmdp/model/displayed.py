"""The display hooks that models and results share: the one call from the lower layers up to `display`."""

from __future__ import annotations

from typing import Any


class Displayed:
    """Prints as tables: plain in a terminal, typeset in a notebook."""

    def render(self, format: str = "text", *, states: Any = None) -> str:
        """This as "text", "markdown", "latex", "csv", "json" or "html", for all states or just the given ones."""
        from ..display.render import render

        return render(self, format, states=states)

    def __str__(self) -> str:
        return self.render()

    def _repr_html_(self) -> str:
        return self.render("html")
