"""Forecasts from pilots, against the truth of a model or a simulation on MNIST."""

from functools import partial
from itertools import combinations

import numpy as np

import ssl_theory as st
from ssl_theory import empirical as em
from ssl_theory.empirical.sampling import DataSource, ModelSource
from ssl_theory.empirical.trials import run_trials

from ..common import digits, spiked

_TUNED = ("centered", "whitened")


def _estimate(source, n_l, n_u, rng, shuffle=False):
    pilot = source.draw(n_l, n_u, rng)
    labels = rng.permutation(pilot.labels) if shuffle else pilot.labels
    return st.estimate_mixture(pilot.data, labels, labelled=pilot.labelled, rng=rng)


def _gaussian_pilot(source, shuffle, rng):
    rows = (
        _estimate(source, 200, 1000, rng, shuffle).forecast(n_l=200, n_u=1000, methods=_TUNED).rows
    )
    return [[row[key] for key in ("accuracy", "low", "high")] for row in rows]


def gaussian_pilots():
    cases = {
        "identity": st.Mixture.isotropic(),
        "Toeplitz 0.4": st.Mixture.toeplitz(0.4),
        "spiked": spiked(),
        "one spike of 10 across δ": st.Mixture(st.Mixture.isotropic().means, [1] * 99 + [10]),
        "four classes": st.Mixture(2.2 * np.eye(4, 100), np.linspace(0.5, 2, 100)),
        "shuffled labels": st.Mixture.isotropic(),
    }
    for name, model in cases.items():
        shuffle, pilots = name == "shuffled labels", 400 if model.n_classes == 2 else 100
        found = np.array(
            run_trials([partial(_gaussian_pilot, ModelSource(model), shuffle)], [pilots], rng=0)[0]
        )
        for method, (value, low, high) in zip(_TUNED, found.transpose(1, 2, 0), strict=True):
            truth = 0.5 if shuffle else st.compare_methods(model, c_l=2, c_u=10)[method].accuracy
            row = {
                "model": name,
                "method": method,
                "truth": f"{truth:.3f}",
                "mean forecast": f"{value.mean():.3f}",
            }
            yield row | {
                "deviation": f"{value.std():.3f}",
                "covered": f"{np.mean((low <= truth) & (truth <= high)):.0%}",
            }


def _mnist_pilot(source, pilot, sizes, trials, rng):
    """Each method's forecast, its accuracy at the recommended α, and how often α was refused."""
    estimate = _estimate(source, *pilot, rng)
    rows = estimate.forecast(n_l=sizes[0], n_u=sizes[1], methods=_TUNED).rows
    found = {row["method"]: row for row in rows}
    results, refused = [], 0
    for _ in range(trials):
        drawn = source.draw(*sizes, rng)
        weights, known = (
            em.kernel_graph(drawn.data, estimate.kernel),
            (drawn.labelled, drawn.labels),
        )
        try:
            centered = em.solve_centered(weights, *known, alpha=found["centered"]["alpha"])
        except st.InputError:
            centered, refused = (
                em.solve_centered(weights, *known, e=found["centered"]["e"]),
                refused + 1,
            )
        whitened = em.solve_whitened(drawn.data, *known, alpha=found["whitened"]["alpha"])
        results.append([each.accuracy(drawn.classes) for each in (centered, whitened)])
    return [
        [found[method]["accuracy"] for method in _TUNED],
        np.mean(results, axis=0),
        [refused / trials] * 2,
    ]


def _on_mnist(classes, snr_db=None, pilot=(100, 900), sizes=(40, 500), pilots=20, trials=20):
    task = partial(_mnist_pilot, DataSource(*digits(*classes), snr_db), pilot, sizes, trials)
    return np.transpose(run_trials([task], [pilots], rng=0)[0], (1, 2, 0))


def _summary(forecast, simulated, refused):
    row = {}
    for method, told, seen in zip(_TUNED, forecast, simulated, strict=True):
        row[f"{method}: forecast"], row[f"{method}: simulated"] = (
            f"{told.mean():.3f}",
            f"{seen.mean():.3f}",
        )
        row[f"{method}: miss"] = f"{100 * np.abs(told - seen).mean():.1f}"
    return row | {"α refused": f"{refused.mean():.0%}"}


def mnist_pairs():
    for snr_db in (None, -5, -10):
        for a, b in ((3, 5), (4, 9), (7, 8)):
            yield {"digits": f"{a} v {b}", "noise, dB": snr_db} | _summary(
                *_on_mnist((a, b), snr_db)
            )


def mnist_classes():
    yield {"digits": "7, 8, 9"} | _summary(
        *_on_mnist((7, 8, 9), None, (150, 1350), (60, 750), 10, 10)
    )
    yield {"digits": "all ten"} | _summary(
        *_on_mnist(range(10), None, (500, 4500), (200, 2000), 6, 5)
    )


def all_mnist_pairs():
    for a, b in combinations(range(10), 2):
        forecast, simulated, refused = _on_mnist((a, b), sizes=(100, 600), pilots=6, trials=8)
        row = {
            key: value
            for key, value in _summary(forecast, simulated, refused).items()
            if key[-4:] != "miss"
        }
        yield (
            {"digits": f"{a} v {b}"}
            | row
            | {"gain": f"{100 * np.diff(simulated.mean(axis=1))[0]:+.1f}"}
        )
