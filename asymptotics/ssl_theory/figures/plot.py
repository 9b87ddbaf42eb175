"""A figure as numbers, which can be drawn, saved or read as a table."""

import io
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .._internal.floats import underflow_ignored
from ..errors import InputError
from ..files.paths import PathLike, replacing, require_writable, write_rows
from ..results.tables import Row, Tabular, iter_rows
from .panels import Panel

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMATS = ("png", "pdf", "svg", "csv")


def checked_format(path: PathLike) -> str:
    """The format that the path's ending asks for, once the path is known to be writable."""
    if (suffix := Path(path).suffix.lower().lstrip(".")) not in FORMATS:
        raise InputError(f"Cannot write {path}: its name must end in .png, .pdf, .svg or .csv.")
    require_writable(path)
    return suffix


@underflow_ignored
@dataclass(frozen=True, eq=False, repr=False)
class Plot(Tabular):
    """Panels in reading order, `columns` to a row."""

    panels: list[Panel]
    columns: int = field(default=3, kw_only=True)

    def iter_rows(self) -> Iterator[Row]:
        for panel in self.panels:
            names = {"panel": panel.title, "x_label": panel.x_label, "y_label": panel.y_label}
            for series in panel.series:
                low, high = series.band or (None, None)
                numbers = {"x": series.x, "y": series.y, "z": series.z, "low": low, "high": high}
                rows = iter_rows(names | {"series": series.label, "kind": series.kind} | numbers)
                yield from (r for r in rows if r["y"] == r["y"] and r["z"] == r["z"])  # not NaN

    def draw(self, ax: Any = None) -> "Figure":
        """Draw on a new figure, on one axes for each panel, or in the place of a single axes.

        Parameters
        ----------
        ax : Axes or array of Axes, optional

        Returns
        -------
        matplotlib.figure.Figure
        """
        from .drawing import draw

        return draw(self.panels, self.columns, ax)

    def save(self, path: PathLike) -> None:
        """Write a PNG, PDF or SVG picture, or the numbers as CSV, whole or not at all.

        Parameters
        ----------
        path : path
            Its ending chooses the format.
        """
        kind = checked_format(path)
        if kind == "csv":
            write_rows(path, self.iter_rows())
            return
        with replacing(path) as temporary:
            self.draw().savefig(temporary, format=kind, dpi=160)

    def _repr_html_(self) -> None:  # type: ignore[override]
        """Notebooks show the picture, not the table."""

    def _repr_png_(self) -> bytes:
        buffer = io.BytesIO()
        self.draw().savefig(buffer, format="png", dpi=100)
        return buffer.getvalue()
