"""Reference values of the continuum regime that are too slow for the tests.

Sample s is `standard_points(n, dim, s)`. Disconnected samples are dropped from the averages.
"""

from contextlib import suppress
from itertools import product

import numpy as np
from scipy.sparse import csgraph

import ssl_theory as st
from ssl_theory import continuum as co
from ssl_theory.continuum.geometry import Graph
from ssl_theory.continuum.measuring import measured_share
from ssl_theory.continuum.simulation import solve_standard
from ssl_theory.continuum.survival import label_positions


def _row(quantity, found, expected, tolerance):
    found = np.atleast_1d(found)
    met = bool((np.abs(found - expected) <= tolerance).all())
    shown = [", ".join(f"{v:.4g}" for v in np.atleast_1d(values)) for values in (found, expected)]
    return {
        "quantity": quantity,
        "measured": shown[0],
        "reference": shown[1],
        "within tolerance": met,
    }


def _uniform(n, dim, count):
    return (np.random.default_rng(s).random((n, dim)) for s in range(count))


def _runs(model, dim, exponent, epsilon, count, limit=None, n=1280):
    """Mean amplitude and RMS error."""
    found = []
    for seed in range(count):
        points = co.standard_points(n, dim, seed)
        with suppress(st.DisconnectedError):
            solved = solve_standard(model, points, exponent, epsilon)
            if csgraph.connected_components(solved.graph.matrix)[0] == 1:
                truth = limit(points) if limit else points[:, 0]
                found.append(
                    [solved.amplitude(0, 1), np.sqrt(np.mean((solved.values - truth) ** 2))]
                )
    return np.mean(found, axis=0)


def _connecting_radius(points):
    graph = Graph.of(points, 2 * co.connection_radius(*points.shape), None, lambda r: 2 - r)
    lengths = graph.matrix
    lengths.data = (2 - lengths.data) * graph.epsilon
    return csgraph.minimum_spanning_tree(lengths).max()


def _energies():
    found = [
        np.mean(
            [co.discrete_energy(x, x[:, 0], exponent=p, epsilon=eps) for x in _uniform(n, d, 10)]
        )
        / co.sigma_eta(d, p)
        for d, p, n, eps in ((1, 2, 4000, 0.02), (2, 4, 8000, 0.05), (3, 4, 8000, 0.1))
    ]
    yield _row("Eₙ/σE∞ for f = x₁, dim 1, 2, 3", found, [0.986, 0.951, 0.879], 0.015)
    limit = co.continuum_energy(np.square, dim=1, exponent=3, density=lambda x: x + 0.5)
    samples = [np.sqrt(0.25 + 2 * u[:, 0]) - 0.5 for u in _uniform(4000, 1, 10)]
    found = [
        np.mean(
            [co.discrete_energy(x, x**2, exponent=3, epsilon=eps, profile=name) for x in samples]
        )
        / (limit * co.sigma_eta(1, 3, name))
        for name, eps in (("indicator", 0.01), ("gaussian", 0.005))
    ]
    yield _row("The same for f = x², ρ = x + ½, both profiles", found, [0.974, 0.970], 0.035)


def _connectivity():
    radii = [np.diff(np.sort(co.standard_points(1280, 1, s)[:, 0])).max() for s in range(40_000)]
    cases = [(1, radii, [0.005886, 0.007882], 0.01)]
    for dim, count, expected, share in (
        (2, 1000, [0.0498, 0.0608], 0.03),
        (3, 600, [0.133, 0.158], 0.04),
    ):
        cases.append(
            (dim, list(map(_connecting_radius, _uniform(1280, dim, count))), expected, share)
        )
    for dim, radii, expected, share in cases:
        yield _row(
            f"Radius that connects 50%, 95%, dim {dim}",
            np.quantile(radii, [0.5, 0.95]),
            expected,
            share * np.array(expected),
        )


def _line():
    cases = (
        (2, 100, [0.01, 0.0125, 0.02, 0.05], [0, 2, 3], [0.934, 0.755, 0.314], 0.015),
        (1.5, 40, [0.01, 0.015, 0.023, 0.05], [0, 2], [0.806, 0.166], [0.05, 0.03]),
    )
    errors = {
        (2, "original"): ([0.037, 0.039, 0.071, 0.195], 0.008),
        (2, "improved"): ([0.035, 0.032, 0.032, 0.055], 0.008),
        (1.5, "original"): ([0.117, 0.174, 0.254, 0.299], [0.05, 0.03, 0.03, 0.03]),
        (1.5, "improved"): ([0.110, 0.070, 0.060, 0.067], [0.06, 0.025, 0.025, 0.025]),
    }
    for exponent, count, radii, listed, shares, tolerance in cases:
        for model in ("original", "improved"):
            found = np.array([_runs(model, 1, exponent, eps, count) for eps in radii])
            if model == "original":
                yield _row(f"Share, line, exponent {exponent}", found[listed, 0], shares, tolerance)
            yield _row(
                f"RMS, line, exponent {exponent}, {model}", found[:, 1], *errors[exponent, model]
            )


def _square():
    for exponent, expected, tolerance in (
        (2, [0.571, 0.291, 0.053], 0.035),
        (4, [0.833, 0.703, 0.395], 0.015),
    ):
        found = [
            _runs("original", 2, exponent, eps, count)[0]
            for eps, count in ((0.058, 40), (0.09, 10), (0.2, 5))
        ]
        yield _row(f"Share, square, exponent {exponent}", found, expected, tolerance)
    yield _row(
        "Share, square, exponent 2, n = 5120",
        _runs("original", 2, 2, 0.058, 5, n=5120)[0],
        0.210,
        0.035,
    )
    problem = label_positions(2), [0, 1]
    limits = [co.continuum_minimiser(*problem, exponent=4, cells=cells) for cells in (40, 80, 160)]
    for eps, counts, expected, tolerance in (
        (
            0.058,
            {"original": 40, "improved": 10, "game": 10},
            [0.027, 0.096, 0.043],
            [0.01, 0.01, 0.025],
        ),
        (0.2, {"original": 5, "game": 10}, [0.079, 0.055], 0.005),
    ):
        found = [_runs(model, 2, 4, eps, count, limits[-1])[1] for model, count in counts.items()]
        yield _row(f"RMS, square, ε = {eps}: {', '.join(counts)}", found, expected, tolerance)
    yield _row(
        "Least E∞ at 40, 80, 160 cells",
        [each.energy for each in limits],
        [1.168130, 1.112032, 1.078014],
        1e-5,
    )
    yield _row("Its limit", co.limit_energy(*problem, exponent=4), 1.023, 0.003)
    yield _row("f(0.35, 0.5), f(0, 0)", limits[-1]([[0.35, 0.5], [0, 0]]), [0.28780, 0.29720], 1e-4)


def _higher_order(epsilon, seed):
    """The least-squares multiple of the limiting solution."""
    x, k = (
        np.concatenate([[0.25, 0.75], np.random.default_rng(seed).random(1278)]),
        np.arange(1, 400),
    )
    modes = np.cos(np.pi * np.outer(x, k))
    limit = modes @ ((modes[1] - modes[0]) / (np.pi**2 * k**2 + 1) ** 2)
    limit /= limit[1]
    return (
        co.solve_higher_order(x, [0, 1], [-1, 1], order=2, epsilon=epsilon).values
        @ limit
        / (limit @ limit)
    )


def _transport():
    found = np.mean([co.infinity_distance(x) for x in _uniform(1280, 1, 2000)]) * 1280**0.5
    yield _row("√n d∞, dim 1", found, 0.868, 0.025)
    found = []
    for dim, side in ((2, 32), (3, 10)):
        grid = (np.indices([side] * dim).reshape(dim, -1).T + 0.5) / side
        distances = [co.infinity_distance(x, grid) for x in _uniform(len(grid), dim, 10)]
        found.append(np.mean(distances) / co.transport_rate(len(grid), dim))
    yield _row("d∞/ℓₙ, dim 2, 3", found, [0.46, 0.72], 0.07)


def reference_values():
    for part in (_energies, _connectivity, _line, _square, _transport):
        yield from part()
    found = [np.mean([_higher_order(eps, seed) for seed in range(6)]) for eps in (0.05, 0.1, 0.2)]
    yield _row("Higher order, share kept", found, [0.976, 0.831, 0.247], 0.025)


def other_exponents():
    """The share's heuristic at the corners of the range in which it is printed."""
    for dim, exponent in (*product([1], (2, 3, 6, 12)), *product([2], (2, 3, 6))):
        gaps = []
        for n in (300, 1280, 4000):
            for epsilon in np.geomspace(
                co.connection_radius(n, dim, 0.9), 0.2 if n < 4000 else 0.06, 3
            ):
                (row,) = co.simulate(n, dim=dim, exponent=exponent, epsilon=epsilon, trials=8).rows
                if row["share_theory"] is not None:
                    gaps.append(row["share_simulated"] - row["share_theory"])
        yield {
            "dim": dim,
            "exponent": exponent,
            "simulated less predicted": f"{min(gaps):+.2f} to {max(gaps):+.2f}",
        }


def label_rates():
    """The measured share against the label rate over εᵖ, at n = 4,000."""
    for dim, exponent, epsilon in (
        (1, 2, 0.02),
        (2, 2, 0.1),
        (3, 2, 0.18),
        (2, 1.5, 0.06),
        (2, 3, 0.1),
    ):
        row = {"dim": dim, "exponent": exponent, "ε": epsilon}
        for ratio in (0.03, 0.1, 0.3, 1, 3, 10, 30):
            labels = round(ratio * 4000 * epsilon**exponent)
            row[str(ratio)] = None
            if 3 <= labels <= 3900:
                share = measured_share(4000, dim, exponent, epsilon, labels, None)
                row[str(ratio)] = f"{share:.2f}"
        yield row
