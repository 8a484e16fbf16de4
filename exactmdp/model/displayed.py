"""The display hooks that models and results share: the one call from the lower layers up to `display`."""

from __future__ import annotations

from typing import Any

GLANCE = 30  # the rows of a table that a notebook or the prompt shows


class Displayed:
    """Prints as tables: plain in a terminal, typeset in a notebook."""

    def render(self, format: str = "text", *, states: Any = None, q: bool = False, most: int | None = None) -> str:
        """This as "text", "markdown", "latex", "latex-document", "csv", "json" or "html".

        `states` picks the states to show, `q` adds the Q-values, and `most` cuts each table to so many rows.
        """
        from ..display.render import render

        return render(self, format, states=states, q=q, most=most)

    def __str__(self) -> str:
        return self.render()

    def _repr_html_(self) -> str:
        return self.render("html", most=GLANCE)
