"""The paper's figures and the commands' pictures. Numbers and drawing are kept apart."""

from collections.abc import Callable
from functools import partial
from typing import Any

from .._internal import checks as check
from .blocks import table_1, table_1_plot
from .continuum import line_figure, square_figure
from .gaussian import figure_1, figure_2, figure_6, figure_7, figure_8
from .graphs import figure_on_data
from .plot import Plot
from .sweeps import phase_diagram, sweep_plot
from .views import (
    forecast_plot,
    plan_plot,
    simulation_plot,
    terms_plot,
    theta_terms_plot,
)

FIGURES: dict[int | str, Callable[..., Plot]] = {
    1: figure_1,
    2: figure_2,
    **{number: partial(figure_on_data, number) for number in (3, 4, 5)},
    6: figure_6,
    7: figure_7,
    8: figure_8,
    "line": line_figure,
    "square": square_figure,
}


def figure(number: int | str, *, ax: Any = None, **options: Any) -> Plot:
    """One of the paper's figures, or of the slides'.

    Parameters
    ----------
    number : int or str
        A key of `FIGURES`.
    ax : Axes or array of Axes, optional
        Where to draw it: one axes for each panel, or a single one to divide.
    **options
        Those of the function that `FIGURES` has for it.

    Returns
    -------
    Plot
    """
    check.choice("number", number, FIGURES)
    plot = FIGURES[number](**options)
    if ax is not None:
        plot.draw(ax)
    return plot


__all__ = [
    "FIGURES",
    "Plot",
    "figure",
    "forecast_plot",
    "phase_diagram",
    "plan_plot",
    "simulation_plot",
    "sweep_plot",
    "table_1",
    "table_1_plot",
    "terms_plot",
    "theta_terms_plot",
]
