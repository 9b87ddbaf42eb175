"""Limits against runs. A gap is simulation less theory, in points, with its standard error."""

import numpy as np

import ssl_theory as st
from ssl_theory import figures
from ssl_theory.model.families import standard_model


def _gap(each):
    limit = each.prediction.limit
    return f"{limit:.3f}, {100 * (each.simulated - limit):+.2f} ± {100 * each.standard_error:.2f}"


def figure_2():
    for name, model in (
        ("identity", st.Mixture.isotropic()),
        ("Toeplitz", st.Mixture.toeplitz(0.1)),
    ):
        for c_u in (2, 4, 8):
            methods = ["laplacian", "centered", "spectral"]
            found = st.simulate(model, c_l=2, c_u=c_u, methods=methods, trials=4000 // c_u, rng=c_u)
            yield {"C": name, "c_u": c_u} | {each.method: _gap(each) for each in found.agreements}


def ceiling():
    """Message passing and self-training at p = 400, c_l = 1 and c_u = 4."""
    e, two, skewed = np.eye(400), np.repeat([1, 8], [360, 40]), [0.2, 0.3, 0.5]
    spread = np.outer([-1, 1], np.full(400, 200**-0.5))
    for name, model, noise in (
        ("isotropic", st.Mixture.isotropic(400), 0),
        ("ρ₁ = 0.2", st.Mixture.isotropic(400, 1, 0.2), 0),
        ("20% of labels wrong", st.Mixture.isotropic(400), 0.2),
        ("variances 1 and 3", st.Mixture(spread, np.repeat([1, 3], [360, 40])), 0),
        ("Toeplitz 0.1", st.Mixture.toeplitz(0.1, 400), 0),
        ("one spike of 2.5", standard_model(400, spike=2.5), 0),
        ("Toeplitz 0.5, ρ₁ = 0.3, 10% wrong", st.Mixture.toeplitz(0.5, 400, 1, 0.3), 0.1),
        (
            "3 classes, variances 1 and 8, 20% wrong",
            st.Mixture([2 * e[0], 2 * e[1], 6 * e[-1]], two, priors=skewed),
            0.2,
        ),
        ("5 classes", st.Mixture(3 * e[:5]), 0),
    ):
        asked = {"c_l": 1, "c_u": 4, "label_noise": noise}
        methods = st.compare_methods(model, **asked).predictions.keys() & {"bayes", "self-training"}
        found = st.simulate(model, **asked, methods=sorted(methods), trials=40)
        yield {"model": name} | {each.method: _gap(each) for each in found.agreements}


def blocks():
    """At the safe α, on 100 graphs."""
    for n, q_in, q_out, n_l, more in (
        (1000, 0.014, 0.007, 100, {}),
        (1000, 0.035, 0.015, 50, {"activity": [0.3, 0.5, 0.5, 1]}),
        (1500, 0.016, 0.006, 150, {"classes": 3}),
        (500, 0.43, 0.37, 50, {}),
        (20_000, 0.00025, 0.00005, 1000, {}),
    ):
        bayes, centered = st.predict_blocks(
            n=n, q_in=q_in, q_out=q_out, n_l=n_l, trials=100, **more
        ).rows
        row = {
            "n": n,
            "q_in, q_out": f"{q_in:g}, {q_out:g}",
            "n_l": n_l,
            "with": next(iter(more), None),
        }
        for each in (bayes, centered):
            gap = 100 * (each["simulated"] - each["accuracy"])
            row[each["method"]] = (
                f"{each['accuracy']:.3f}, {gap:+.1f} ± {100 * each['standard_error']:.1f}"
            )
        yield row | {"refused": centered["failed"]}


def table_1():
    rows = figures.table_1(trials=100).to_frame()
    for (case, share), part in rows.groupby(["case", "labelled_share"]):
        cells = {r.method: f"{r.accuracy:.3f}" for r in part.itertuples()}
        told = {key: f"{part[key].max():.3f}" for key in ("theory", "bayes")}
        yield {"case": case, "labelled": f"{share:.0%}"} | cells | told
