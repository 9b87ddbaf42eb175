"""The numbers behind the pictures of the continuum regime."""

import numpy as np

from .._internal.arrays import Progress, Seed
from .._internal.floats import underflow_ignored
from ..continuum import connection_probability, connection_radius, continuum_minimiser, simulate
from ..continuum.geometry import standard_points
from ..continuum.simulation import solve_standard
from ..continuum.survival import label_positions
from .panels import Panel, Series, with_band
from .plot import Plot


@underflow_ignored
def line_figure(
    *,
    n: int = 1280,
    exponent: float = 2,
    trials: int = 40,
    rng: Seed = 0,
    workers: int | None = None,
    progress: Progress = None,
) -> Plot:
    """Error and connectivity against ε on the interval, for the original and improved models."""
    low = min(connection_radius(n, 1, 0.05), 0.1)
    radii, models = np.geomspace(low, min(16 * low, 0.24), 16), ("original", "improved")
    rows = simulate(
        n,
        dim=1,
        exponent=exponent,
        epsilon=radii,
        models=models,
        trials=trials,
        rng=rng,
        workers=workers,
        progress=progress,
    ).rows
    panels = []
    for colour, model in enumerate(models):
        mean, error, theory, connected = (
            np.array([row[key] for row in rows if row["model"] == model], dtype=float)
            for key in ("rms_simulated", "rms_standard_error", "rms_theory", "connected_simulated")
        )
        seen, told = ~np.isnan(mean), ~np.isnan(theory)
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
    return Plot([*panels, Panel("Connectivity", "ε", "Share of graphs connected", series)])


@underflow_ignored
def square_figure(
    *, n: int = 1280, exponent: float = 4, epsilon: float | None = None, rng: Seed = 0
) -> Plot:
    """Solutions on the square at exponent 2 and at `exponent`, beside the continuum minimiser."""
    limit = continuum_minimiser(label_positions(2), [0, 1], exponent=exponent, cells=80)
    radius = 1.25 * connection_radius(n, 2, 0.99) if epsilon is None else epsilon
    points, grid = standard_points(n, 2, rng), np.indices((41, 41)).reshape(2, -1).T / 40
    surfaces = [
        (
            f"Exponent {p:g}, n = {n}, ε = {radius:.3g}",
            points,
            solve_standard("original", points, p, radius).values,
        )
        for p in (2, exponent)
    ]
    surfaces.append((f"Continuum minimiser, exponent {exponent:g}", grid, np.asarray(limit(grid))))
    return Plot(
        [
            Panel(title, "x₁", "x₂", [Series("f", at[:, 0], at[:, 1], kind="surface", z=values)])
            for title, at, values in surfaces
        ]
    )
