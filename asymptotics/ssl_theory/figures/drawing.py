"""Panels onto Matplotlib axes. No pyplot, so no display is needed and no state is shared."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.tri import Triangulation

from ..errors import InputError
from .panels import Panel, Series

# Okabe and Ito's colours; markers and dashes repeat the distinction for print in grey.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#777777", "#000000")
_MARKERS = "os^DvP<x"
_DASHES = ((0, (5, 1.5)), "-", (0, (5, 1.5, 1, 1.5)), (0, (1, 1.2)), "-", "-", "-", "-")
_PLAIN: dict[str, Any] = {"parse_math": False}  # users' text may hold dollar signs


def draw(panels: list[Panel], columns: int, ax: Any = None) -> Figure:
    """The figure that holds the panels."""
    columns = min(columns, len(panels))
    rows = -(-len(panels) // columns)
    axes = [] if ax is None else list(np.ravel(ax))
    if len(axes) != len(panels):
        if len(axes) > 1:
            raise InputError(f"`ax` must be one axes or {len(panels)}; got {len(axes)}.")
        if axes:
            figure, grid = axes[0].figure, axes[0].get_subplotspec().subgridspec(rows, columns)
            axes[0].set_axis_off()
        else:
            width = 6.0 if columns == 1 else 4.6 * columns
            figure = Figure(figsize=(width, 3.9 * rows), layout="constrained")
            grid = figure.add_gridspec(rows, columns)
        axes = [
            figure.add_subplot(grid[i], projection="3d" if _is_surface(panel) else None)
            for i, panel in enumerate(panels)
        ]
    for panel, axis in zip(panels, axes, strict=True):
        _draw_panel(panel, axis)
    return axes[0].figure


def _is_surface(panel: Panel) -> bool:
    return panel.series[0].kind == "surface"


def _draw_panel(panel: Panel, ax: Any) -> None:
    ax.set_title(panel.title, fontsize=10, **_PLAIN)
    ax.set_xlabel(panel.x_label, **_PLAIN)
    ax.set_ylabel(panel.y_label, **_PLAIN)
    if _is_surface(panel):
        _draw_surface(panel.series[0], ax)
        return
    ax.set(xscale="log" if panel.log_x else "linear", yscale="log" if panel.log_y else "linear")
    for series in panel.series:
        _draw_series(series, ax)
    ax.grid(alpha=0.25, linewidth=0.5)
    ax.spines[["top", "right"]].set_visible(False)
    if ax.get_legend_handles_labels()[0]:
        for text in ax.legend(fontsize=8, framealpha=0.85, edgecolor="none").get_texts():
            text.set(**_PLAIN)


def _draw_surface(series: Series, ax: Any) -> None:
    if ax.name != "3d":
        raise InputError("`ax` must have projection='3d' for a surface.")
    mesh = Triangulation(np.ravel(series.x), np.ravel(series.y))
    ax.plot_trisurf(mesh, np.ravel(series.z), cmap="viridis", vmin=0, vmax=1, antialiased=False)
    ax.set(zlim=(0, 1), zlabel=series.label, xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])
    ax.view_init(elev=18, azim=-105)
    ax.set_box_aspect(None, zoom=0.92)


def _draw_series(series: Series, ax: Any) -> None:
    index = series.colour % len(_COLOURS)
    x, y, colour = series.x, series.y, _COLOURS[index]
    shared = {"color": colour, "label": series.label if series.in_legend else None}
    if series.kind == "contour":
        if np.ptp(series.z) > 1e-9:
            levels = np.unique(np.round(np.quantile(series.z, np.linspace(0.05, 0.95, 8)), 3))
            lines = ax.contour(x, y, series.z, levels, colors="#555555", linewidths=0.7)
            ax.clabel(lines, fontsize=7)
        ax.pcolormesh(x, y, series.z, cmap="Blues", alpha=0.45, shading="gouraud", rasterized=True)
    elif series.kind == "bars":
        ax.fill_between(x, y, step="mid", alpha=0.4, linewidth=0, **shared)
    else:
        styles: dict[str, dict[str, Any]] = {
            "line": {"linestyle": _DASHES[index], "marker": "o" if np.size(x) == 1 else None},
            "dashed": {"linestyle": ":", "linewidth": 1.3},
            "points": {"linestyle": "", "marker": _MARKERS[index], "markersize": 4},
            "joined": {"linewidth": 1, "marker": _MARKERS[index], "markersize": 3.5},
            "circle": {"linestyle": "", "marker": "o", "markersize": 10, "fillstyle": "none"},
            "cross": {"linestyle": "", "marker": "x", "markersize": 9, "markeredgewidth": 1.5},
        }
        ax.plot(x, y, **shared, **styles[series.kind])
    if series.band is not None and np.size(x) == 1:
        ax.vlines(x, *series.band, color=colour, alpha=0.5)
    elif series.band is not None:
        ax.fill_between(x, *series.band, color=colour, alpha=0.16, linewidth=0)
