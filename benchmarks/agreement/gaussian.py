"""On Gaussian models. A gap is simulation less theory, in points, with its standard error."""

import numpy as np
from scipy import linalg

import ssl_theory as st
from ssl_theory import figures

from ..common import spiked


def _gap(each):
    return f"{100 * (each.simulated - each.theory):+.2f} ± {100 * each.standard_error:.2f}"


def _gaps(model, **options):
    found = st.simulate(model, **options).agreements
    return {each.method: f"{each.theory:.3f}, {_gap(each)}" for each in found}


def figure_2():
    for name, model in (
        ("identity", st.Mixture.isotropic()),
        ("Toeplitz", st.Mixture.toeplitz(0.1)),
    ):
        for c_u in (2, 3, 4, 6, 8, 10):
            methods = ["laplacian", "centered", "spectral"]
            yield {"C": name, "c_u": c_u} | _gaps(
                model, c_l=2, c_u=c_u, methods=methods, trials=4000 // c_u, rng=c_u
            )


def message_passing():
    for snr, c_l, c_u in ((1, 2, 8), (2, 0.5, 2), (1, 0.5, 4)):
        model = st.Mixture.isotropic(p=400, mu_norm=snr**0.5)
        yield {"‖μ‖²": snr, "c_l": c_l, "c_u": c_u} | _gaps(
            model, c_l=c_l, c_u=c_u, methods=["bayes"], trials=200
        )


def unequal_covariances():
    for p, trials in ((100, 1000), (400, 200), (1600, 30)):
        means = st.Mixture.isotropic(p).means
        model = st.Mixture(means, covariances=[1, 1 + 2 / p**0.5], priors=[0.3, 0.7])
        options = {"e": 0.5, "kernel": st.Kernel.gaussian(1), "methods": ["laplacian", "centered"]}
        yield {"p": p} | _gaps(model, c_l=1, c_u=4, trials=trials, **options)


def classes():
    covariance = linalg.toeplitz(0.1 ** np.arange(200))
    for k in (3, 5, 10):
        for name, weights in (("equal", np.ones(k)), ("unequal", np.linspace(1, 2.5, k))):
            priors = weights / weights.sum()
            n_l = int(np.ceil(20 / priors[0]))
            model = st.Mixture(3 * np.eye(k, 200), covariance, priors=priors)
            yield {"K": k, "priors": name, "n_l": n_l} | _gaps(model, n_l=n_l, n_u=1000, trials=200)


def whitening():
    rng = np.random.default_rng(0)
    toeplitz, spikes = linalg.toeplitz(0.7 ** np.arange(200)), spiked(200).covariances[0]
    models = {
        "spiked": spiked(200),
        "Toeplitz 0.7": st.Mixture(0.13 * rng.normal(size=(2, 200)), toeplitz),
        "spiked, K = 5": st.Mixture(0.25 * rng.normal(size=(5, 200)), spikes),
        "Toeplitz 0.7, K = 5": st.Mixture(0.2 * rng.normal(size=(5, 200)), toeplitz),
    }
    for name, model in models.items():
        for each in (20, 100):
            n_l = each * model.n_classes
            yield {"model": name, "n_l": n_l} | _gaps(
                model, n_l=n_l, n_u=1000, methods=["centered", "whitened"], trials=300
            )


def table_1():
    rows = figures.table_1(trials=100).to_frame()
    for (case, share), part in rows.groupby(["case", "labelled_share"]):
        cells = {r.method: f"{r.accuracy:.3f} ± {r.standard_error:.3f}" for r in part.itertuples()}
        yield {"case": case, "labelled": f"{share:.0%}"} | cells
