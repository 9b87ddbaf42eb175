"""The calculator."""

from functools import partial

import numpy as np
from scipy import linalg

import ssl_theory as st
from ssl_theory.model.mixture import simplex_means

from ..common import growth, race, seconds
from . import direct


def _toeplitz(p):
    return linalg.toeplitz(np.where(np.arange(p) < 30, 0.1 ** np.arange(p), 0)), 2 * np.eye(1, p)[0]


def _sizes(count):
    c_l, c_u = 10 ** np.random.default_rng(0).uniform(-1, 1, (2, count))
    return {"c_l": c_l, "c_u": c_u}


def sweeps():
    sizes, known = _sizes(10**5), direct.from_eigenvalues(*_toeplitz(150))
    some, model = np.transpose(list(sizes.values()))[:2000].tolist(), st.Mixture.toeplitz(0.1, 150)

    def loop():
        return [direct.best_accuracy(*known, *pair) for pair in some]

    def ours():
        return st.predict_centered(model, **sizes).accuracy

    assert np.allclose(loop(), ours()[:2000], rtol=0, atol=1e-6)
    job = "Best e at 10⁵ pairs, p = 150, a point"
    yield race(job, seconds(ours, 7) / 10**5, "scalar loop", seconds(loop) / 2000, 100)

    norms, asked = np.linspace(0.2, 2.5, 100), {"c_l": 0.7, "c_u": np.geomspace(0.1, 30, 100)}

    def diagram(build):
        found = st.sweep(build(), mu_norm=norms, **asked)
        return found.best, found.unlabelled_gain, [found[name] for name in found.methods]

    def by_model(build):
        for norm in norms:
            found = st.compare_methods(build(mu_norm=norm), **asked)
            _ = (
                found.best,
                found.unlabelled_gain,
                [at.accuracy for at in found.predictions.values()],
            )

    for name, build in (
        ("isotropic", st.Mixture.isotropic),
        ("Toeplitz", partial(st.Mixture.toeplitz, 0.3)),
    ):
        ours, theirs = (seconds(partial(way, build), 2) for way in (diagram, by_model))
        yield race(
            f"100 × 100 diagram, all methods, {name}", ours, "a loop over 100 models", theirs, 10
        )


def at_size():
    """The centered method at its best safe α, on a fresh model."""
    for classes, norm in ((2, 1), (10, 3)):
        means, sizes = simplex_means(100, norm, classes), {"n_l": 200, "n_u": 800}
        ours = seconds(lambda m=means, s=sizes: st.predict_centered(st.Mixture(m), **s).accuracy, 5)
        trials = partial(st.simulate, st.Mixture(means), **sizes, methods="centered", trials=100)
        yield race(
            f"A point at a size, {classes} classes",
            ours,
            "100 of our own trials",
            seconds(trials, 1),
            10,
        )


def races():
    def point(p):
        return st.predict_centered(st.Mixture.toeplitz(0.1, p), c_l=2, c_u=8).accuracy

    def textbook(p):
        return direct.best_accuracy(*direct.from_inverses(*_toeplitz(p)), 2, 8)

    for p, repeats in ((100, 30), (1000, 3)):
        assert abs(point(p) - textbook(p)) < 1e-8
        ours, theirs = (
            seconds(partial(point, p), 3 * repeats),
            seconds(partial(textbook, p), repeats),
        )
        yield race(
            f"One point with its model, p = {p}", ours, "an inverse at every step", theirs, 2
        )

    rng = np.random.default_rng(0)
    covariance, means = np.cov(rng.normal(size=(4000, 6000))), rng.normal(size=(2, 4000)) / 40
    ours = seconds(lambda: st.compare_methods(st.Mixture(means, covariance), c_l=2, c_u=8), 1)
    yield race(
        "All methods, dense p = 4000",
        ours,
        "one `eigh`",
        seconds(lambda: np.linalg.eigh(covariance), 1),
        1 / 1.5,
    )


def scaling():
    isotropic, toeplitz = st.Mixture.isotropic(), st.Mixture.toeplitz(0.1)
    unequal = st.Mixture(
        toeplitz.means, covariances=[_toeplitz(100)[0], np.linspace(0.9, 1.3, 100)]
    )
    sweeps = {
        "Best e": lambda sizes: st.predict_centered(toeplitz, **sizes),
        "Given e": lambda sizes: st.predict_centered(toeplitz, e=sizes["c_l"][::-1], **sizes),
        "Unequal dense covariances": lambda sizes: st.predict_centered(unequal, **sizes),
        "Quadratic": lambda sizes: st.predict_quadratic(toeplitz, **sizes),
        "Bayes": lambda sizes: st.predict_bayes(isotropic, **sizes),
    }
    for job, sweep in sweeps.items():
        for count in (10**4, 10**5):
            yield growth(job, f"{count:,} points", partial(sweep, _sizes(count)), 2)
    yield growth("Best e", "1,000,000 points", partial(sweeps["Best e"], _sizes(10**6)))
    for count in (10, 1000):
        targets = np.linspace(0.6, 0.83, count)
        job = partial(st.plan, toeplitz, target=targets, n_u=300, methods=["centered"])
        yield growth("Plan, fewest labels", f"{count:,} targets", job)

    def diagonal(p, spread):
        model = st.Mixture([np.zeros(p), np.full(p, 2 / p**0.5)], np.linspace(1, spread, p))
        return st.compare_methods(model, c_l=2, c_u=8)

    for job, spread in (("All methods, isotropic", 1), ("All methods, diagonal", 3)):
        for p in (10**5, 10**6):
            yield growth(job, f"p = {p:,}", partial(diagonal, p, spread))
    for count in (50, 500):
        yield growth(
            "Bayes",
            f"{count} digits",
            partial(st.bayes_to_digits, isotropic, c_l=2, c_u=8, digits=count),
        )
