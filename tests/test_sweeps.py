"""Sweeps over models, their tables of polynomials, and phase diagrams."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as draw

import ssl_theory as st
from ssl_theory.model.families import standard_model, varied
from ssl_theory.results import orthant


@settings(max_examples=settings().max_examples // 3)
@given(draw.integers(0, 10**6))
def test_many_signals_at_once_equal_a_loop_over_models(seed):
    rng = np.random.default_rng(seed)
    family = {
        ["toeplitz", "power", "spike"][seed % 3]: rng.uniform(0, 0.9) * (1 + 9 * (seed % 3 == 2))
    }
    model = standard_model(30, rng.choice([0.5, 0.2]), **family)
    norms, c_u = (
        np.append(0, 10 ** rng.uniform(-1, 0.7, 3)),
        np.append(0, 10 ** rng.uniform(-1, 2, 2)),
    )
    asked = {"c_l": 10 ** rng.uniform(-2, 1), "c_u": c_u, "label_noise": rng.choice([0, 0.1])}
    found = st.sweep(model, mu_norm=norms, **asked)
    for i, norm in enumerate(norms):
        alone = st.compare_methods(varied(model, norm), **asked)
        assert found.unlabelled_gain[i] == pytest.approx(alone.unlabelled_gain, abs=1e-7)
        for name, at in alone.predictions.items():
            assert found[name][i] == pytest.approx(at.accuracy, abs=1e-7, nan_ok=True)
        alphas = found.of_method("centered", lambda at: at.alpha)
        assert alphas[i] == pytest.approx(alone["centered"].alpha, rel=1e-6)


def test_a_long_sweep_agrees_with_its_single_points():
    model, (c_l, c_u) = (
        st.Mixture.toeplitz(0.3),
        10 ** np.random.default_rng(0).uniform(-4, 4, (2, 5000)),
    )
    for predict in (st.predict_centered, st.predict_whitened):
        whole, some = (predict(model, c_l=c_l[::step], c_u=c_u[::step]) for step in (1, 100))
        assert whole.error[::100] == pytest.approx(some.error, rel=1e-11)
        assert whole.e[::100] == pytest.approx(some.e, rel=1e-8)


def test_each_swept_quantity_is_a_key_of_the_rows(cli):
    line = "accuracy --c-l 1 --c-u 4 --method centered"
    rows = cli.rows(
        f"{line} --mu-norm 1,2 --rho1 0.3,0.5 --p 20,30 --label-noise 0,0.1 --cov spike:1:4:2"
    )
    assert (
        len(
            {
                tuple(row[k] for k in ("mu_norm", "rho1", "p", "label_noise", "spike"))
                for row in rows
            }
        )
        == 32
    )
    (one,) = cli.rows(f"{line} --mu-norm 2 --rho1 0.5 --p 30 --label-noise 0.1 --cov spike:4")
    assert rows[-1]["accuracy"] == pytest.approx(one["accuracy"])
    power = cli.rows(f"{line} --cov power:0,1")
    assert power[0]["accuracy"] == pytest.approx(cli.rows(line)[0]["accuracy"])
    assert power[1]["accuracy"] == pytest.approx(st.sweep(power=1, c_l=1, c_u=4)["centered"])
    assert "only accuracy sweeps" in cli.refusal("plan --target 0.8 --n-u 100 --rho1 0.3,0.5")


def test_a_phase_diagram(cli):
    found = st.sweep(mu_norm=np.linspace(0.3, 2, 6), c_l=0.5, c_u=np.geomspace(0.1, 30, 7))
    # On isotropic data the spectral transition is at c‖μ‖⁴ = 1.
    assert found.transition == pytest.approx(
        np.outer(found.axes["mu_norm"] ** 4, 0.5 + found.axes["c_u"])
    )
    plot = st.figures.phase_diagram(found)
    winner, gain, *maps = plot.panels
    assert (winner.log_x, winner.log_y, winner.series[-1].label) == (
        True,
        False,
        "Spectral transition",
    )
    assert (sum(each.z for each in winner.series[:-1]) == 1).all()
    assert gain.series[0].z == pytest.approx(100 * found.unlabelled_gain)
    assert len({panel.scale for panel in maps}) == 1
    cli("accuracy --c-l 1 --c-u 4 --rho1 0.1:0.5:5 --cov toeplitz:0:0.8:5 --p 20 --plot a.csv")
    assert "Gain from unlabelled data" in set(pd.read_csv("a.csv").panel)


@pytest.mark.parametrize("distance", [1.0, 4.0, 30.0])
def test_three_ways_to_count_the_mistakes_of_many_classes(distance):
    means, root = distance * np.eye(24)[None], np.eye(24)[None]
    exact, sampled = (
        np.logaddexp.reduce(route(means, root), axis=None)
        for route in (orthant.refined_log_mistakes, orthant._refined)
    )
    assert sampled == pytest.approx(exact, abs=0.008)  # three standard errors of its sampling
    assert orthant.chance_right(means, root, 2**13).mean() == pytest.approx(
        1 - np.exp(exact) / 24, abs=5e-4
    )
