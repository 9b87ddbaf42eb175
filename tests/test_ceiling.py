"""The general Bayes bound and self-training: reference values, other routes, and runs."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as draw

import ssl_theory as st
from ssl_theory.theory.ceiling.matrix import Matrix

E, TWO = np.eye(400), np.repeat([1, 8], [360, 40])
SKEWED = [0.2, 0.3, 0.5]
# Computed independently of this code: the model, its sizes, the accuracy and the free energy.
REFERENCE = [
    (st.Mixture.isotropic(400, 1, 0.2), {}, 0.85234405, 0.170372),
    (st.Mixture.isotropic(400), {"label_noise": 0.2}, 0.79924145, 0.273171),
    (st.Mixture([0 * E[0], np.full(400, 0.1)], TWO), {}, 0.79169128, 0.386510),
    (st.Mixture.toeplitz(0.5, 400, 1, 0.3), {"label_noise": 0.1, "c_l": 0.5}, 0.86590105, 0.428610),
    (st.Mixture([2 * E[0], 2 * E[1], 2.5 * E[2]], priors=SKEWED), {}, 0.87591071, 2.636422),
    (
        st.Mixture([2 * E[0], 2 * E[1], 6 * E[-1]], TWO, priors=SKEWED),
        {"label_noise": 0.2},
        0.85335173,
        1.827409,
    ),
    (st.Mixture(3 * E[:5]), {"c_l": 0.25}, 0.92497889, 5.373426),
]


@pytest.mark.parametrize(("model", "sizes", "accuracy", "energy"), REFERENCE)
def test_reference_values_of_the_ceiling(model, sizes, accuracy, energy):
    found = st.predict_bayes(model, **{"c_l": 1, "c_u": 4} | sizes)
    assert (found.accuracy, found.free_energy) == pytest.approx((accuracy, energy), abs=1e-6)
    assert found.is_optimum == (model.covariances[0].ndim == 1)


@pytest.mark.parametrize(("model", "sizes", "accuracy", "energy"), REFERENCE[::2] + REFERENCE[5:6])
def test_message_passing_reaches_the_ceiling(model, sizes, accuracy, energy):
    sizes = {"c_l": 1, "c_u": 4} | sizes
    run = st.simulate(model, **sizes, methods="bayes", trials=10, workers=1)["bayes"]
    assert run.simulated == pytest.approx(accuracy, abs=0.01)


def test_the_free_energy_chooses_among_roots(cli):
    rare = st.predict_bayes(st.Mixture.isotropic(400, 8**0.5, 0.01), c_l=0, c_u=8)
    assert (rare.accuracy, rare.algorithmic_accuracy) == pytest.approx((0.9987438, 0.99), abs=1e-6)
    found = [st.predict_bayes(st.Mixture(d**0.5 * E[:20]), c_l=0, c_u=2) for d in (12.06, 13, 14.2)]
    assert [each.accuracy for each in found[:2]] == pytest.approx([0.05, 0.6427], abs=1e-4)
    assert [each.algorithmic_accuracy > 0.1 for each in found] == [False, False, True]
    shown = cli("accuracy --c-l 0 --c-u 8 --mu-norm 2.83 --rho1 0.01").stdout
    assert "message passing reaches only 0.9900" in shown


def test_the_matrix_iteration_agrees_with_the_symmetric_formula():
    model = st.Mixture(2 * np.eye(4, 50))
    q = Matrix(model, 0.0).roots(0.5, 3)[0]
    scores = st.predict_bayes(model, c_l=0.5, c_u=3).scores
    assert q == pytest.approx(scores.covariance, abs=2e-3)  # Sobol's error


def test_the_prior_is_matched_to_each_eigenspace():
    """An isotropic prior after whitening would give 0.7195, below the centered method."""
    model = st.Mixture([np.zeros(100), 32**0.5 * np.eye(100)[-1]], np.repeat([1, 8], [90, 10]))
    found = st.compare_methods(model, c_l=0.25, c_u=1)
    assert (found["centered"].accuracy, found["bayes"].accuracy) == pytest.approx(
        (0.824704, 0.826440), abs=1e-6
    )


@given(draw.integers(0, 10**6))
def test_no_method_is_above_the_ceiling(seed):
    rng = np.random.default_rng(seed)
    classes, p = rng.choice([2, 2, 2, 3, 4]), 40
    levels = rng.choice([1, 2, 40])
    variances = np.exp(rng.normal(size=levels)).repeat(p // levels)
    means = (
        rng.normal(size=(classes, p)) * variances ** rng.uniform(-0.5, 1) * rng.uniform(0.05, 0.4)
    )
    model = st.Mixture(means, variances, priors=rng.dirichlet([4] * classes) if seed % 2 else None)
    c_l, c_u = 10 ** rng.uniform([-1.5, -0.5], [1, 2])
    found = st.compare_methods(model, c_l=c_l, c_u=c_u, label_noise=0.2 * (seed % 3 == 0))
    slack = 1e-7 if classes == 2 else 3e-4  # the quadrature's error
    assert found[found.best].accuracy <= found["bayes"].accuracy + slack


def test_self_training_meets_its_reference_values_and_its_runs():
    spread = st.Mixture(np.outer([-1, 1], np.full(400, 200**-0.5)), np.repeat([1, 3], [360, 40]))
    for model, c_l, c_u, accuracy in (
        (spread, 0.5, 4, 0.782867),
        (st.Mixture.isotropic(400, 2**0.5), 0.1, 2, 0.887787),
        (st.Mixture.isotropic(400), 0.5, 4, 0.796024),
    ):
        assert st.predict_self_training(model, c_l=c_l, c_u=c_u).accuracy == pytest.approx(
            accuracy, abs=1e-6
        )
    run = st.simulate(model, c_l=0.5, c_u=4, methods="self-training", trials=15, workers=1)
    assert run["self-training"].simulated == pytest.approx(accuracy, abs=0.01)


def test_self_training_is_refused_where_its_conditions_fail():
    for model, c_u in ((st.Mixture.isotropic(), [0.2, 4]), (st.Mixture.isotropic(rho1=0.3), 4)):
        with pytest.raises(st.OutsideTheoryError, match="Self-training"):
            st.predict_self_training(model, c_l=0.5, c_u=c_u)
    rows = st.compare_methods(st.Mixture.isotropic(), c_l=0.5, c_u=[0.2, 4]).to_rows()
    assert [row["c_u"] for row in rows if row["method"] == "self-training"] == [4]


@pytest.mark.parametrize("priors", [[0.3, 0.7], SKEWED])
def test_label_noise_in_the_kernel_methods_is_the_quadratic_family_s(priors):
    model, asked = (
        st.Mixture(1.5 * np.eye(len(priors), 30), priors=priors),
        {"c_l": 2, "c_u": 8, "label_noise": 0.2},
    )
    centered = st.predict_centered(model, alpha=25, kernel=st.Kernel.linear(), **asked)
    same = st.predict_quadratic(model, b=1 / 25, **asked)
    assert centered.accuracy == pytest.approx(same.accuracy, abs=1e-5)
    assert 25 * centered.score_means == pytest.approx(same.score_means)
    plain = st.predict_quadratic(model, a=0, **asked).accuracy
    assert st.predict_laplacian(model, **asked).accuracy == pytest.approx(plain, abs=1e-5)


def test_label_noise_is_planned_for_and_simulated(cli):
    line = "plan --p 40 --target 0.8 --n-u 200 --method centered"
    clean, noisy = (cli.rows(line + more)[0]["n_l"] for more in ("", " --label-noise 0.2"))
    assert noisy > 2 * clean
    for row in cli.rows(f"simulate --p 40 --n-l {noisy} --n-u 200 --label-noise 0.2 --trials 80"):
        assert row["simulated"] == pytest.approx(row["theory"], abs=0.015)


def test_at_a_size_the_ceiling_stays_below_that_of_known_means(cli):
    line = "accuracy --p 50 --cov power:1 --mu-norm 1.5 --method bayes"
    (small,), (known,) = (
        cli.rows(f"{line} --n-l 20 --n-u 200"),
        cli.rows(f"{line} --c-l 1e9 --c-u 0"),
    )
    assert (small["basis"], small["accuracy"] < known["accuracy"]) == ("limit", True)
    assert "bayes" in cli.by_method("accuracy --c-l 0 --c-u 4 --classes 3 --mu-norm 2")
