"""Predictions at a size, against simulation."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as draw
from scipy import linalg

import ssl_theory as st

DEFAULT = st.Mixture.isotropic()
MEANS = DEFAULT.means
HARMONIC = 1 / np.arange(1, 101) / np.mean(1 / np.arange(1, 101))


@pytest.mark.parametrize(
    ("model", "n_l", "n_u", "e", "simulated"),
    [
        (DEFAULT, 2, 800, 0.66, (51.9, 74.1, 74.1)),
        (st.Mixture(3 * np.eye(10, 100)), 20, 800, 0.16, (37.1, 55.6)),
        (st.Mixture.isotropic(100, 2, 0.1), 50, 800, 0.45, (69.7, 67.8, 67.7)),
        (st.Mixture(MEANS, covariances=[1, 1.3]), 20, 800, 0.78, (59.7, 89.4, 89.4)),
        (st.Mixture(3 * MEANS, HARMONIC), 100, 800, 0.62, (74.8, 75.0, 75.1)),
        (st.Mixture(2 * MEANS, [1, 5.2] + [1] * 98), 20, 800, 0.054, (89.0, 95.3, 90.8)),
    ],
)
def test_simulated_truths_where_the_limit_is_far_off(model, n_l, n_u, e, simulated):
    """The truths are means of thousands of runs, made independently of this code."""
    names = ["laplacian", "centered", "spectral"][: len(simulated)]
    found = st.compare_methods(model, n_l=n_l, n_u=n_u, e=e, rule="sign", methods=names)
    assert [100 * found[name].accuracy for name in names] == pytest.approx(simulated, abs=1)


@pytest.mark.parametrize(
    ("model", "n_l", "n_u"),
    [
        (st.Mixture.toeplitz(0.6, 50, 1.5, 0.25), 16, 200),
        (st.Mixture(2 * np.eye(3, 60), priors=[0.15, 0.25, 0.6]), 12, 200),
        (st.Mixture(1.3 * MEANS[:, :40], covariances=[1, 1.25]), 10, 150),
    ],
)
def test_every_method_under_the_best_rule(model, n_l, n_u):
    methods = st.compare_methods(model, n_l=n_l, n_u=n_u).predictions.keys() - {"bayes"}
    for each in st.simulate(
        model, n_l=n_l, n_u=n_u, methods=methods, trials=300, workers=1
    ).agreements:
        assert each.prediction.basis == "formula"
        assert each.simulated == pytest.approx(each.theory, abs=0.01 + 2 * each.standard_error)
        assert each.spread == pytest.approx(each.prediction.spread, rel=0.35, abs=0.003)


@pytest.mark.parametrize("method", ["centered", "quadratic"])
def test_the_recommended_setting_is_safe_and_the_limit_s_is_not(method):
    model, sizes = st.Mixture.isotropic(p=40), {"n_l": 4, "n_u": 200}
    run = st.simulate(model, **sizes, methods=method, trials=500, workers=1)[method]
    assert run.failed <= 5
    limit = st.compare_methods(model, c_l=0.1, c_u=5)[method].settings
    limit = {key: value for key, value in limit.items() if key in ("alpha", "a", "b")}
    run = st.simulate(model, **sizes, **limit, methods=method, trials=200, workers=1)[method]
    assert run.failed > 10
    assert not run.prediction.at_size.is_safe


def test_tuning_is_for_the_size():
    """At this spike the limit all but ignores the unlabelled points, which costs accuracy."""
    model, sizes = st.Mixture(2 * MEANS, [1, 5.2] + [1] * 98), {"n_l": 20, "n_u": 800}
    best = st.predict_centered(model, **sizes)
    others = st.predict_centered(model, alpha=best.alpha * np.array([1.1, 1.4, 2, 5]), **sizes)
    assert best.accuracy > others.accuracy.max() - 0.001
    assert best.limit == st.predict_centered(model, c_l=0.2, c_u=8).accuracy


@pytest.mark.parametrize("classes", [2, 4])
def test_a_large_size_reaches_the_limit(classes):
    model = st.Mixture(2 * np.eye(classes, 10**5), np.linspace(1, 2, 10**5))
    for found in st.compare_methods(model, n_l=10**5, n_u=5 * 10**5).predictions.values():
        assert found.accuracy == pytest.approx(found.limit, abs=0.004)


def test_what_no_formula_covers_is_simulated():
    rng = np.random.default_rng(0)
    apart = st.Mixture(
        MEANS[:, :20],
        covariances=[np.cov(rng.normal(size=(20, 60))), linalg.toeplitz(0.5 ** np.arange(20))],
    )
    for model, kernel in ((apart, None), (st.Mixture.isotropic(20), lambda u: 1 / (1 + u))):
        run = st.simulate(
            model, n_l=20, n_u=80, kernel=kernel, methods="centered", trials=400, rng=5, workers=1
        )
        assert run["centered"].prediction.basis == "simulation"
        assert run["centered"].simulated == pytest.approx(run["centered"].theory, abs=0.012)
        assert run["centered"].failed <= 4


def test_noisy_labels_at_a_size():
    model = st.Mixture(2 * np.eye(3, 50), np.linspace(0.5, 2, 50), priors=[0.2, 0.3, 0.5])
    run = st.simulate(
        model,
        n_l=60,
        n_u=200,
        label_noise=0.2,
        methods=["ridge", "quadratic"],
        trials=300,
        workers=1,
    )
    for each in run.agreements:
        assert each.simulated == pytest.approx(each.theory, abs=0.01)


def test_without_unlabelled_points_a_later_batch_is_judged():
    model = st.Mixture.toeplitz(0.5, 40, 1.5, 0.3)
    found = st.simulate(model, n_l=40, n_u=0, trials=400, workers=1)
    assert list(found.missing) == ["spectral", "self-training", "bayes"]
    for each in found.agreements:
        assert each.simulated == pytest.approx(each.theory, abs=0.01)


@settings(max_examples=settings().max_examples // 2)
@given(draw.integers(0, 2**32 - 1), draw.integers(2, 4), draw.integers(0, 9), draw.integers(0, 9))
def test_any_model_and_size_give_finite_figures(seed, classes, log_l, log_u):
    rng, p = np.random.default_rng(seed), 40
    variances = 10 ** rng.uniform(-0.3, 0.3, p) * 10 ** rng.uniform(-20, 20) * (rng.random(p) < 0.9)
    means = rng.normal(size=(classes, p)) * 10 ** rng.uniform(-4, 2) * variances.mean() ** 0.5
    model = st.Mixture(
        means, variances, priors=rng.dirichlet([0.5] * classes) * 0.996 + 0.004 / classes
    )
    found = st.compare_methods(model, n_l=classes * 10**log_l, n_u=log_u and 6 * 10**log_u)
    for row in found.to_rows():
        assert row["largest_share"] - 1e-3 <= row["accuracy"] <= 1
        undefined = {"theta", "xi"} | ({"spread"} if row["basis"] == "limit" else set())
        assert {key for key, value in row.items() if value != value} <= undefined


@pytest.mark.parametrize(
    ("method", "rho1", "wide", "n_l", "n_u"),
    [("quadratic", 0.8, 3, 10, 30), ("quadratic", 0.8, 1.35, 2, 30), ("centered", 0.95, 4, 2, 40)],
)
def test_settings_stay_safe_when_a_rare_class_is_the_wider(method, rho1, wide, n_l, n_u):
    model = st.Mixture(2 * MEANS, covariances=[1, wide], priors=[rho1, 1 - rho1])
    run = st.simulate(model, n_l=n_l, n_u=n_u, methods=method, trials=400, rng=9, workers=1)[method]
    assert run.failed <= 4
    assert run.simulated == pytest.approx(run.theory, abs=0.01 + 3 * run.standard_error)


def test_a_single_unlabelled_point_is_not_a_sure_guess():
    found = st.predict_ridge(DEFAULT, n_l=10, n_u=[0, 1])
    assert found.accuracy[1] == pytest.approx(found.accuracy[0], abs=0.01)


def test_many_classes_in_few_dimensions_with_few_labels():
    """The formulas are 3 to 5 points too high here."""
    means = np.random.default_rng(0).normal(size=(10, 28)) * 0.7
    model, sizes = st.Mixture(means, np.geomspace(0.15, 4, 28)), {"n_l": 16, "n_u": 100}
    run = st.simulate(model, **sizes, methods="ridge", trials=200, workers=1)["ridge"]
    assert run.theory == pytest.approx(run.simulated, abs=0.015)
