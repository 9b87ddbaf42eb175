"""Panels onto Matplotlib axes. No pyplot, so no display is needed and no state is shared."""

import re
from typing import Any

import numpy as np
from matplotlib import colormaps, ticker
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.tri import Triangulation

from ..errors import InputError
from .panels import Panel, Series

# Okabe and Ito's colours; markers and dashes repeat the distinction for print in grey.
_COLOURS = (
    "#0072B2",
    "#D55E00",
    "#009E73",
    "#CC79A7",
    "#E69F00",
    "#56B4E9",
    "#777777",
    "#000000",
    "#882255",
    "#999933",
    "#332288",
    "#6A3D9A",
)
_MARKERS = "os^DvP<x>h*d"
_DASHES = (
    (0, (5, 1.5)),
    "-",
    (0, (5, 1.5, 1, 1.5)),
    (0, (4, 1, 1, 1, 1, 1)),
    (0, (3, 1)),
    (0, (7, 2)),
    *"-----",
    (0, (1, 1)),
)
_SYMBOLS = {"Cᵢⱼ = 0.1^|i−j|": "$C_{ij} = 0.1^{|i-j|}$", "λ_max": r"$\lambda_{\max}$"}


def _typeset(text: str) -> str:
    """Set the paper's symbols as mathematics, and keep users' dollar signs as they are."""
    if "$" in text:
        return text.replace("$", r"\$")
    for plain, mathematics in _SYMBOLS.items():
        text = text.replace(plain, mathematics)
    return re.sub(r"\b[cn]_[lu]\b", r"$\g<0>$", text)


def draw(panels: list[Panel], columns: int, ax: Any = None) -> Figure:
    """The figure that holds the panels."""
    columns = min(columns, len(panels))
    rows = -(-len(panels) // columns)
    axes = [] if ax is None else list(np.ravel(ax))
    if len(axes) != len(panels):
        if len(axes) > 1:
            raise InputError(f"`ax` must be one axes or {len(panels)}; got {len(axes)}.")
        axes = _divided(axes[0] if axes else None, panels, rows, columns)
    leaders: dict[str, Any] = {}
    for panel, axis in zip(panels, axes, strict=True):
        if ax is None and panel.y_group and leaders.setdefault(panel.y_group, axis) is not axis:
            axis.sharey(leaders[panel.y_group])
        _draw_panel(panel, axis)
    return axes[0].figure


def _divided(ax: Any, panels: list[Panel], rows: int, columns: int) -> list[Any]:
    """One axes a panel, in the place of `ax` or on a new figure."""
    if ax is None:
        width = 6.0 if columns == 1 else 4.6 * columns
        figure = Figure(figsize=(width, 3.9 * rows), layout="constrained")
        grid = figure.add_gridspec(rows, columns)
    else:
        figure, cell, box = ax.figure, ax.get_subplotspec(), ax.get_position()
        sides = {"left": box.x0, "right": box.x1, "bottom": box.y0, "top": box.y1}
        grid = (
            cell.subgridspec(rows, columns) if cell else figure.add_gridspec(rows, columns, **sides)
        )
        ax.set_axis_off()
    kinds = ("3d" if _is_surface(panel) else None for panel in panels)
    return [figure.add_subplot(grid[i], projection=kind) for i, kind in enumerate(kinds)]


def _is_surface(panel: Panel) -> bool:
    return panel.series[0].kind == "surface"


def _draw_panel(panel: Panel, ax: Any) -> None:
    ax.set_title(_typeset(panel.title), fontsize=10)
    ax.set_xlabel(_typeset(panel.x_label))
    ax.set_ylabel(_typeset(panel.y_label))
    if _is_surface(panel):
        _draw_surface(panel.series[0], ax)
        return
    ax.set_xscale("log" if panel.log_x else "linear")
    ax.set_yscale("log" if panel.log_y else "linear")
    is_map = panel.series[0].kind in ("map", "region")
    for series in panel.series:
        _draw_layer(panel, series, ax) if is_map else _draw_series(series, ax)
    for axis, is_log, name in ((ax.xaxis, panel.log_x, "x"), (ax.yaxis, panel.log_y, "y")):
        values = np.concatenate([np.ravel(getattr(series, name)) for series in panel.series])
        if is_log and len(values) and values.max() < 2000 * values.min():
            axis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5)))
            axis.set(major_formatter="{x:g}", minor_formatter=ticker.NullFormatter())
        elif not is_log and values.dtype.kind == "i":
            axis.set_major_locator(ticker.MaxNLocator(integer=True))
    if not is_map:
        ax.grid(alpha=0.25, linewidth=0.5)
    ax.spines[["top", "right"]].set_visible(False)
    if is_map and ax.get_legend_handles_labels()[0]:
        ax.legend(
            fontsize=8,
            frameon=False,
            ncols=3,
            loc="upper center",
            bbox_to_anchor=(0.5, -0.17),
            columnspacing=1,
            handletextpad=0.3,
        )
    elif ax.get_legend_handles_labels()[0]:
        ax.legend(fontsize=8, framealpha=0.7, edgecolor="none")


def _draw_surface(series: Series, ax: Any) -> None:
    if ax.name != "3d":
        raise InputError("`ax` must have projection='3d' for a surface.")
    mesh = Triangulation(np.ravel(series.x), np.ravel(series.y))
    ax.plot_trisurf(mesh, np.ravel(series.z), cmap="viridis", vmin=0, vmax=1, antialiased=False)
    ax.set(zlim=(0, 1), zlabel=series.label, xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])
    ax.view_init(elev=18, azim=-105)
    ax.set_box_aspect(None, zoom=0.92)


def _edges(centers: Any, is_log: bool) -> Any:
    """Of the cells about these values, which end at the first and the last."""
    middles = np.sqrt(centers[1:] * centers[:-1]) if is_log else (centers[1:] + centers[:-1]) / 2
    return np.concatenate([centers[:1], middles, centers[-1:]])


def _draw_layer(panel: Panel, series: Series, ax: Any) -> None:
    """A map of values, a method's region, or the line on which a ratio is 1."""
    colour, label = (
        _COLOURS[series.colour % len(_COLOURS)],
        series.label if series.in_legend else None,
    )
    edges = _edges(series.x[0], panel.log_x), _edges(series.y[:, 0], panel.log_y)
    if series.kind == "boundary":
        ax.contour(
            series.x, series.y, series.z, [1], colors=colour, linestyles="--", linewidths=1.2
        )
        ax.plot([], [], "--", color=colour, label=label)
    elif series.kind == "region":
        inside = np.ma.masked_equal(series.z, 0)
        ax.pcolormesh(*edges, inside, cmap=ListedColormap([colour]), rasterized=True)
        ax.plot([], [], "s", color=colour, label=label)
    elif panel.scale:
        quantity, low, high = panel.scale
        shades = colormaps["viridis" if quantity == "Accuracy" else "Oranges"].with_extremes(
            bad="#dddddd"
        )
        mesh = ax.pcolormesh(
            *edges, series.z, cmap=shades, vmin=low, vmax=max(high, low + 1e-3), rasterized=True
        )
        ax.figure.colorbar(mesh, ax=ax, label=quantity)


def _draw_contours(series: Series, ax: Any) -> None:
    """Levels that share the area evenly, since accuracy is flat over most of it."""
    grid = series.x, series.y, series.z
    levels = np.unique(np.round(np.quantile(series.z, np.linspace(0.1, 0.95, 8)), 3))
    shades = colormaps["Blues"](np.linspace(0.02, 0.45, len(levels) + 1))
    ax.contourf(*grid, [-1e9, *levels, 1e9], colors=shades)
    if np.ptp(series.z) > 1e-3:
        lines = ax.contour(*grid, levels, colors="#222222", linewidths=0.6)
        for label in ax.clabel(lines, fontsize=8):
            label.set(clip_on=False, in_layout=False)
    else:
        ax.text(0.5, 0.5, f"{levels[0]:.3f} throughout", ha="center", transform=ax.transAxes)


def _draw_series(series: Series, ax: Any) -> None:
    index = series.colour % len(_COLOURS)
    x, y, colour = series.x, series.y, _COLOURS[index]
    shared = {"color": colour, "label": _typeset(series.label) if series.in_legend else None}
    if series.kind == "contour":
        _draw_contours(series, ax)
    elif series.kind == "bars":
        ax.fill_between(x, y, step="mid", alpha=0.4, linewidth=0, **shared)
    else:
        styles: dict[str, dict[str, Any]] = {
            "line": {"linestyle": _DASHES[index], "marker": "o" if np.size(x) == 1 else None},
            "thin": {"linewidth": 0.7, "alpha": 0.6},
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
