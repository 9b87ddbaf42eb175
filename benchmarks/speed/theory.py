"""The calculator."""

from functools import partial

import numpy as np
from scipy import linalg

import ssl_theory as st

from ..common import growth, race, seconds
from . import direct


def _toeplitz(p):
    return linalg.toeplitz(np.where(np.arange(p) < 30, 0.1 ** np.arange(p), 0)), 2 * np.eye(1, p)[0]


def _sizes(count):
    c_l, c_u = 10 ** np.random.default_rng(0).uniform(-1, 1, (2, count))
    return {"c_l": c_l, "c_u": c_u}


def races():
    sizes, model, known = (
        _sizes(10**5),
        st.Mixture.toeplitz(0.1),
        direct.from_eigenvalues(*_toeplitz(100)),
    )
    some = np.transpose(list(sizes.values()))[:1000].tolist()

    def loop():
        return [direct.best_accuracy(*known, *pair) for pair in some]

    assert np.allclose(
        loop(), st.predict_centered(model, **sizes).accuracy[:1000], rtol=0, atol=1e-8
    )
    ours = seconds(lambda: st.predict_centered(model, **sizes).accuracy) / 10**5
    yield race(
        "Best e at 10⁵ pairs, p = 100, a point",
        ours,
        "scalar loop, eigenvalues known",
        seconds(loop) / 1000,
        50,
    )

    def point(p):
        return st.predict_centered(st.Mixture.toeplitz(0.1, p), c_l=2, c_u=8).accuracy

    def textbook(p, trimmed):
        return direct.best_accuracy(*direct.from_inverses(*_toeplitz(p), trimmed), 2, 8)

    for p, repeats, target in ((100, 30, 2), (1000, 3, 20)):
        ours = seconds(partial(point, p), 3 * repeats)
        for trimmed, name in enumerate(
            ("inverse at every step", "the same, less its matrix product")
        ):
            assert abs(point(p) - textbook(p, trimmed)) < 1e-8
            theirs = seconds(partial(textbook, p, trimmed), repeats)
            yield race(f"One point with its model, p = {p}", ours, name, theirs, target)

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

    means, covariance = 3 * np.eye(10, 200), linalg.toeplitz(0.3 ** np.arange(200))
    ours = seconds(
        lambda: st.predict_centered(st.Mixture(means, covariance), c_l=1, c_u=9).accuracy
    )
    trials = partial(
        st.simulate, st.Mixture(means, covariance), c_l=1, c_u=9, methods=["centered"], trials=100
    )
    yield race(
        "Ten classes with best α, p = 200",
        ours,
        "100 of our own trials, n = 2000",
        seconds(trials, 1),
        10,
    )


def scaling():
    isotropic, toeplitz = st.Mixture.isotropic(), st.Mixture.toeplitz(0.1)
    unequal = st.Mixture(
        toeplitz.means, covariances=[_toeplitz(100)[0], np.linspace(0.9, 1.3, 100)]
    )
    sweeps = {
        "Best e": lambda sizes: st.predict_centered(toeplitz, **sizes),
        "Given e": lambda sizes: st.predict_centered(toeplitz, e=sizes["c_l"][::-1], **sizes),
        "Given θ": lambda sizes: st.predict_centered(
            toeplitz, theta=sizes["c_l"][::-1] / 50, **sizes
        ),
        "Unequal dense covariances": lambda sizes: st.predict_centered(unequal, **sizes),
        "Whitened": lambda sizes: st.predict_whitened(toeplitz, **sizes),
        "Bayes": lambda sizes: st.predict_bayes(isotropic, **sizes),
    }
    for job, sweep in sweeps.items():
        for count in (10**4, 10**5):
            yield growth(job, f"{count:,} points", partial(sweep, _sizes(count)), 2)
    yield growth("Best e", "1,000,000 points", partial(sweeps["Best e"], _sizes(10**6)))
    for count in (10**3, 10**4):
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
