"""The numbers behind the pictures of sweeps, explanations, simulations and plans."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from .._internal.arrays import Array
from .._internal.floats import underflow_ignored
from ..errors import InputError
from ..methods.centered import predict_centered
from ..methods.registry import METHODS
from ..model.kernels import KernelLike, as_kernel
from ..model.mixture import Mixture
from ..model.sizes import FEWEST_RESCALED
from ..results.predictions import CenteredPrediction
from ..results.tables import Table
from ..studies.explanation import TERMS, Explanation, explain
from ..studies.planning import Plan
from ..studies.simulation import Simulation
from .panels import AXES, MOST_PANELS, N_L, N_U, Panel, Series, with_band
from .plot import Plot
from .sweeps import grid_plot

_TERM_NAMES = (
    "Left with unlimited data",
    "Cost of finite unlabelled data",
    "Cost of finite labels",
)


def theta_curve(model: Mixture, c_l: float, c_u: float, kernel: KernelLike) -> CenteredPrediction:
    """The centered method along its whole range of θ."""
    sizes: dict[str, Any] = {"c_l": c_l, "c_u": c_u, "kernel": kernel, "rule": "sign"}
    end = predict_centered(model, e=1e6 if model.n_classes == 2 else 1e2, **sizes).theta
    return predict_centered(
        model, theta=end * np.linspace(0, 0.999, 200 if model.n_classes == 2 else 50), **sizes
    )


def terms_plot(explanation: Explanation, axes: Mapping[str, Array]) -> Plot:
    """Corollary 4's terms over a grid, or the accuracy where the corollary does not apply.

    Parameters
    ----------
    explanation : Explanation
    axes : mapping
        The values along each axis of its grid, named as the arguments are.

    Returns
    -------
    Plot
    """
    if not any(TERMS[0] in section for section in explanation.sections.values()):
        return grid_plot(axes, [("Centered", 1, explanation["accuracy"])], "Accuracy")
    names = {"r_over_rho": "Total"} | dict(zip(TERMS, _TERM_NAMES, strict=True))
    curves = [
        (label, colour, explanation[key])
        for (key, label), colour in zip(names.items(), (7, 0, 2, 3), strict=True)
    ]
    return grid_plot(axes, curves, "Noise over signal, r/ϱ")


def theta_terms_plot(model: Mixture, c_l: float, c_u: float, kernel: KernelLike = None) -> Plot:
    """Corollary 4's terms against θ at one size.

    Parameters
    ----------
    model : Mixture
    c_l, c_u : float
        Points per dimension, above 0.
    kernel : Kernel or callable, optional
        By default exp(−2u/τ).

    Returns
    -------
    Plot
    """
    if not (c_l and c_u):
        raise InputError("`plot` draws against theta, which needs both kinds of data.")
    theta = np.asarray(theta_curve(model, c_l, c_u, kernel).theta)
    theta = theta[: len(theta) * 19 // 20]  # the terms may diverge at the end
    axes = {"c_l": np.array([c_l]), "c_u": np.array([c_u]), "theta": theta}
    return terms_plot(explain(model, c_l=c_l, c_u=c_u, theta=theta, kernel=kernel), axes)


def agreement_series(simulation: Simulation, method: str, x: Array) -> Series:
    """One method's simulated means, with their 99% band."""
    found = [each for each in simulation.agreements if each.method == method]
    mean, error = np.array([(each.simulated, each.standard_error) for each in found]).T
    name = METHODS[method].solver_label
    label = f"{name}, simulated" + (" (oracle)" if found[0].tuning == "oracle" else "")
    return with_band(
        label,
        x,
        mean,
        error,
        [len(each.accuracies) for each in found],
        METHODS[method].colour,
        "points",
    )


@underflow_ignored
def simulation_plot(simulation: Simulation, axis: tuple[str, Array] | None = None) -> Plot:
    """Score histograms under the predicted Gaussians; or, for a sweep along `axis`, accuracies.

    Parameters
    ----------
    simulation : Simulation
    axis : (str, ndarray), optional
        The name of the swept argument, and its values.

    Returns
    -------
    Plot
    """
    if axis is not None:
        name, x = axis
        series = []
        for method in simulation:
            theory = [each.theory for each in simulation.agreements if each.method == method]
            if None not in theory:
                series.append(Series(METHODS[method].label, x, theory, METHODS[method].colour))
            series.append(agreement_series(simulation, method, x))
        return Plot([Panel("Theory and simulation", AXES[name], "Accuracy", series)])
    panels = []
    for each in simulation.agreements:
        series, two = [], len(each.scores) == 2
        edges = np.histogram_bin_edges(np.concatenate(each.scores).round(9), 60)
        x = (edges[1:] + edges[:-1]) / 2
        for k, scores in enumerate(each.scores):
            density = np.histogram(scores, edges)[0] / (max(len(scores), 1) * np.diff(edges))
            series.append(Series(f"Class {k + 1}", x, density, k, "bars"))
            mean, deviation = each.predicted_means[k], each.predicted_deviations[k]
            if deviation > 0 and each.tuning != "oracle":
                bell = np.exp(-(((x - mean) / deviation) ** 2) / 2) / (
                    deviation * np.sqrt(2 * np.pi)
                )
                series.append(Series(f"Class {k + 1}, predicted", x, bell, k, in_legend=two))
        told = "" if each.theory is None else f"theory {each.theory:.3f}, "
        title = f"{METHODS[each.method].label}\n{told}simulated {each.simulated:.3f}"
        panels.append(
            Panel(title, "Score" if two else "Score for the true class", "Density", series)
        )
    return Plot(panels)


def plan_plot(model: Mixture, answers: Plan, *, kernel: KernelLike = None) -> Plot:
    """Each method's accuracy contours over (n_l, n_u), with the answers marked.

    Parameters
    ----------
    model : Mixture
    answers : Plan
    kernel : Kernel or callable, optional
        By default the plan's.

    Returns
    -------
    Plot
    """
    panels, question = [], answers.question
    question = replace(question, model=model, kernel=as_kernel(kernel or question.kernel))
    for method in dict.fromkeys(row["method"] for row in answers.rows):
        rows = [row for row in answers.rows if row["method"] == method]
        most_l, most_u = (
            max(2 * max(row[key] or 0 for row in rows), usual * model.p)
            for key, usual in (("n_l", 0.5), ("n_u", 5))
        )
        squares = np.linspace(0, 1, 4 if rows[0]["basis"] == "simulation" else 6) ** 2
        labels = np.round(model.n_classes + most_l * squares)  # accuracy changes fastest near zero
        points = np.round(FEWEST_RESCALED + most_u * squares)[:, None]
        asked = question.at(labels, points if METHODS[method].uses_unlabelled else points[-2])
        n_l, n_u, accuracy = np.broadcast_arrays(
            labels, points, METHODS[method].answer(asked).accuracy
        )
        series = [Series("Accuracy", n_l, n_u, kind="contour", z=accuracy)]
        title = METHODS[method].label
        if reached := [row for row in rows if row["reachable"]]:
            x, y = ([row[key] for row in reached] for key in ("n_l", "n_u"))
            label = (
                "Answers"
                if len(reached) > 1
                else f"n_l = {x[0]:,}, n_u = {y[0]:,}: {reached[0]['accuracy']:.4f}"
            )
            series.append(Series(label, x, y, 1, "cross"))
        else:
            title += f"\nout of reach: at most {rows[0]['accuracy']:.4f}"
        panels.append(Panel(title, N_L, N_U, series))
    return Plot(panels)


def forecast_plot(forecast: Table) -> Plot:
    """Learning curves with their 90% bands, dotted beyond the pilot.

    Parameters
    ----------
    forecast : Table
        From `Estimate.learning_curves` or `Estimate.forecast`.

    Returns
    -------
    Plot
        Against n_l, or against n_u if that takes more values. Only the leading methods have bands.
    """
    rows = forecast.rows
    along, fixed = sorted(("n_l", "n_u"), key=lambda key: -len({row[key] for row in rows}))
    pairs = {(row[along], row[fixed]) for row in rows}
    one_panel = len(pairs) == len({x for x, _ in pairs})
    along = "n_l" if len({row["n_l"] for row in rows}) == len(pairs) else along
    panels = []
    for value in [None] if one_panel else sorted({row[fixed] for row in rows})[:MOST_PANELS]:
        inside = sorted(
            (row for row in rows if value in (None, row[fixed])), key=lambda row: row[along]
        )
        measured = [row for row in inside if not row["beyond_pilot"]] or inside
        leaders = {
            [row for row in part if row["recommended"]][-1]["method"] for part in (measured, inside)
        }
        series = []
        for name in dict.fromkeys(row["method"] for row in rows):
            own = [
                [row[k] for k in (along, "accuracy", "low", "high", "beyond_pilot")]
                for row in inside
                if row["method"] == name
            ]
            x, y, low, high, beyond = np.reshape(np.array(own, dtype=float), (-1, 5)).T
            method, split = METHODS[name], np.count_nonzero(beyond == 0)
            kind: Any
            for part, kind in ((slice(split), "line"), (slice(max(split - 1, 0), None), "dashed")):
                if len(x[part]) and (kind == "line" or split < len(x)):
                    band = (low[part], high[part]) if name in leaders else None
                    shown = kind == "line" or not split
                    series.append(
                        Series(
                            method.label,
                            x[part],
                            y[part],
                            method.colour,
                            kind,
                            band,
                            in_legend=shown,
                        )
                    )
        title = "Dotted beyond the pilot" if value is None else f"{fixed} = {value}"
        panels.append(
            Panel(
                title,
                AXES[along],
                "Forecast accuracy (90% band)",
                series,
                log_x=inside[0][along] > 0,
            )
        )
    return Plot(panels)
