"""The numbers behind the pictures of the continuum regime."""

import numpy as np

from .._internal import checks as check
from .._internal.arrays import Array, Progress, Seed
from .._internal.floats import underflow_ignored
from ..continuum import connection_probability, connection_radius, continuum_minimiser, simulate
from ..continuum.geometry import standard_points
from ..continuum.simulation import solve_standard
from ..continuum.survival import label_positions
from .panels import Panel, Series, with_band
from .plot import Plot

_SLIDES_LINE, _SLIDES_SQUARE = 0.023, (0.058, 0.09, 0.2)  # the radii of their pictures


@underflow_ignored
def line_figure(
    *,
    n: int = 1280,
    exponent: float = 2,
    epsilon: float | None = None,
    trials: int = 40,
    rng: Seed = 0,
    workers: int | None = None,
    progress: Progress = None,
) -> Plot:
    """Error and connectivity against ε on the interval, and ten minimisers at `epsilon`.

    Parameters
    ----------
    n : int, optional
        The number of points.
    exponent : float
        The p of the p-Laplacian, above 1.
    epsilon : float, optional
        By default the slides' 0.023, or wider if the samples would fall apart.
    trials, rng, workers, progress
        As in `ssl_theory.simulate`.

    Returns
    -------
    Plot
    """
    generator = check.generator(rng)
    low = min(connection_radius(n, 1, 0.05), 0.1)
    radii, models = np.geomspace(low, min(16 * low, 0.24), 16), ("original", "improved")
    rows = simulate(
        n,
        dim=1,
        exponent=exponent,
        epsilon=radii,
        models=models,
        trials=trials,
        rng=generator,
        workers=workers,
        progress=progress,
    ).rows
    panels = []
    for colour, model in enumerate(models):
        mean, error, theory, connected = (
            np.array([row[key] for row in rows if row["model"] == model], dtype=float)
            for key in ("rms_simulated", "rms_standard_error", "rms_theory", "connected_simulated")
        )
        seen, told = ~np.isnan(mean) & (connected >= 0.25), ~np.isnan(theory)
        series = [
            with_band(
                "Simulated",
                radii[seen],
                mean[seen],
                error[seen],
                (trials * connected[seen]).round(),
                colour,
            ),
            Series("Predicted (heuristic)", radii[told], theory[told], 7, "dashed"),
        ]
        title = f"{model.capitalize()} model, n = {n}, exponent {exponent:g}"
        panels.append(Panel(title, "ε", "RMS error", series, y_group="error"))
    fine = np.linspace(0.7 * low, 3 * low, 80)
    near = radii <= fine[-1]
    series = [
        Series("Simulated", radii[near], connected[near], 2, "points"),
        Series("Predicted (exact)", fine, [connection_probability(n, 1, r) for r in fine], 7),
    ]
    panels.append(Panel("Connectivity", "ε", "Share of graphs connected", series))
    radius = min(
        max(
            _SLIDES_LINE if epsilon is None else epsilon,
            1.3 * connection_radius(n, 1, 0.999) * (epsilon is None),
        ),
        0.24,
    )
    clouds = [standard_points(n, 1, generator) for _ in range(10)]
    return Plot(
        panels + [_minimisers(model, clouds, exponent, radius, i) for i, model in enumerate(models)]
    )


def _minimisers(
    model: str, clouds: list[Array], exponent: float, epsilon: float, colour: int
) -> Panel:
    series = [Series("Continuum minimiser", [0, 1], [0, 1], 7, "dashed")]
    for k, points in enumerate(clouds):
        order, values = (
            np.argsort(points[:, 0]),
            solve_standard(model, points, exponent, epsilon).values,
        )
        series.append(
            Series(
                f"Sample {k + 1}", points[order, 0], values[order], colour, "thin", in_legend=False
            )
        )
    return Panel(f"{model.capitalize()} model, ten samples, ε = {epsilon:.3g}", "x", "f", series)


@underflow_ignored
def square_figure(
    *, n: int = 1280, exponent: float = 4, epsilon: float | None = None, rng: Seed = 0
) -> Plot:
    """Solutions on the square at the slides' three radii, at exponent 2, and in the continuum.

    Parameters
    ----------
    n : int, optional
        The number of points.
    exponent : float
        The p of the p-Laplacian, above 1.
    epsilon : float, optional
        One radius, in place of the slides' three.
    rng : int or Generator, optional

    Returns
    -------
    Plot
    """
    limit = continuum_minimiser(label_positions(2), [0, 1], exponent=exponent, cells=80)
    least = connection_radius(n, 2, 0.5 if n >= 1280 else 0.999)
    radii = (
        [epsilon]
        if epsilon is not None
        else [r * max(least / _SLIDES_SQUARE[0], 1) for r in _SLIDES_SQUARE]
    )
    points, grid = standard_points(n, 2, rng), np.indices((41, 41)).reshape(2, -1).T / 40
    surfaces = [
        (
            f"Exponent {p:g}, n = {n}, ε = {r:.3g}",
            points,
            solve_standard("original", points, p, r).values,
        )
        for p, r in [*((exponent, r) for r in radii), (2, radii[min(1, len(radii) - 1)])]
    ]
    surfaces.append((f"Continuum minimiser, exponent {exponent:g}", grid, np.asarray(limit(grid))))
    return Plot(
        [
            Panel(title, "x₁", "x₂", [Series("f", at[:, 0], at[:, 1], kind="surface", z=values)])
            for title, at, values in surfaces
        ]
    )
