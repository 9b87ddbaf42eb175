"""Models, kernels, and the theory at its edges."""

import math
import pickle
import tracemalloc

import mpmath
import numpy as np
import pytest
from scipy import linalg, special

import ssl_theory as st
from oracle import block_model

DEFAULT, SIZES = st.Mixture.isotropic(), {"c_l": 2, "c_u": 8}
MEANS = np.array([[-1.0, 0, 0], [1, 0, 0]])
UNEQUAL = block_model([[100, 1, 1.2, 4]], 0.3)


@pytest.mark.parametrize(
    ("covariance", "message"),
    [
        ([[1, 0.1, 0], [0.2, 1, 0], [0, 0, 1]], "not symmetric"),
        ([[1, 2, 0], [2, 1, 0], [0, 0, 1]], "indefinite"),
        ([[1e6, 0, 0], [0, 1, 2], [0, 2, 1]], "indefinite"),
        ([1, -1, 1], "semi-definite"),
        (np.ones((3, 2)), "not square"),
        (np.eye(4), "means have size 3"),
        ([1, np.nan, 1], "finite"),
        ("wide", "real numbers"),
        (0, "needs noise"),
    ],
)
def test_bad_covariances_say_what_is_wrong(covariance, message):
    with pytest.raises(st.InputError, match=message):
        st.Mixture(MEANS, covariance)


def test_rounded_covariances_are_accepted():
    rng = np.random.default_rng(0)
    exact, means = np.cov(rng.normal(size=(40, 20))), rng.normal(size=(2, 40)) / 4
    typed = np.round(exact + 1e-6 * rng.normal(size=exact.shape), 4)
    assert linalg.eigvalsh(typed)[0] < -1e-5
    assert (typed != typed.T).any()
    found, expected = (st.predict_centered(st.Mixture(means, c), **SIZES) for c in (typed, exact))
    assert found.accuracy == pytest.approx(expected.accuracy, abs=1e-4)


def test_a_model_is_immutable_and_owns_its_arrays():
    means = MEANS.copy()
    model = st.Mixture(means)
    means[0, 0] = 9
    assert model.means[0, 0] == -1
    with pytest.raises(ValueError, match="read-only"):
        model.means[0, 0] = 9
    with pytest.raises(AttributeError):
        model.priors = [0.1, 0.9]


def test_equal_means_or_no_data_give_chance():
    for model, sizes in ((st.Mixture.isotropic(mu_norm=0), SIZES), (DEFAULT, {"c_l": 0, "c_u": 0})):
        assert {row["accuracy"] for row in st.compare_methods(model, **sizes).to_rows()} == {0.5}


def test_a_diagonal_model_takes_memory_linear_in_p():
    p = 100_000
    tracemalloc.start()
    model = st.Mixture([np.zeros(p), np.full(p, 2 / p**0.5)], np.linspace(1, 1 + 1e-9, p))
    assert st.predict_centered(model, **SIZES).accuracy == pytest.approx(0.8217540454, abs=1e-8)
    assert tracemalloc.get_traced_memory()[1] < 500 * p
    tracemalloc.stop()


def test_a_huge_dense_model_is_refused_with_an_estimate():
    with pytest.raises(st.TooLargeError, match=r"GiB.*diagonal"):
        st.Mixture.toeplitz(0.1, p=10**6)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"c_l": -1}, "c_l"),
        ({"c_u": np.nan}, "c_u"),
        ({"c_u": "many"}, "c_u"),
        ({"c_u": 1e30}, "c_u"),
        ({"e": 1, "theta": 0.5}, "only one"),
        ({"c_l": [1, 2], "c_u": [1, 2, 3]}, "broadcast"),
        ({"theta": 1}, "0 <= theta < 1"),
        ({"theta": 0.9, "c_u": 0.25}, "theta < 0.5"),
        ({"alpha": 5}, "alpha > 5.46606"),
        ({"kernel": lambda u: u}, "must decrease"),
        ({"kernel": lambda u: (u - 2) ** 2 + 1}, "must decrease"),
        ({"kernel": lambda u: float(u < 2)}, "not smooth"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(st.InputError, match=message):
        st.predict_centered(DEFAULT, **SIZES | arguments)


def test_bayes_refuses_unequal_covariances():
    with pytest.raises(st.OutsideTheoryError, match="Bayes"):
        st.predict_bayes(UNEQUAL, **SIZES)


@pytest.mark.parametrize("exp", [math.exp, np.exp, mpmath.exp])
def test_a_callable_kernel_equals_the_built_in_one(exp):
    found, expected = (
        st.compare_methods(UNEQUAL, **SIZES, kernel=kernel).to_frame().select_dtypes(float)
        for kernel in (lambda u: exp(-0.7 * u), st.Kernel.gaussian(0.7))
    )
    assert found.to_numpy() == pytest.approx(expected.to_numpy(), rel=1e-9, nan_ok=True)


def test_theorem_2_with_a_kernel_that_is_not_gaussian():
    """Eqs. 7 and 8 for h(u) = 1/(1 + u), where κ = 1/(1 + τ)²."""
    slope, kappa, t, v, rho = -1 / 3.2, 1 / 3.2**2, -2, np.array([1, 1.2]), np.array([0.3, 0.7])
    means = (-2 * slope * 4 + kappa * t**2) * np.array([-0.7, 0.3])
    variances = 4 * slope**2 * (4 * v + v * (v / rho).sum() / 2) + 2 * (kappa * t * v) ** 2
    for kernel in (
        st.Kernel.from_callable(lambda u: 1 / (1 + u)),
        st.Kernel.from_derivatives(1 / 3.2, -1 / 3.2**2, 2 / 3.2**3),
        st.Kernel.from_derivatives(
            *(lambda u, k=k: math.factorial(k) * (-1) ** k / (1 + u) ** (k + 1) for k in range(3))
        ),
    ):
        found = st.predict_laplacian(UNEQUAL, c_l=2, kernel=kernel)
        assert found.score_means == pytest.approx(means, rel=1e-9)
        assert found.score_deviations**2 == pytest.approx(variances, rel=1e-9)


def test_a_concave_kernel_needs_equal_traces():
    kernel = st.Kernel.from_derivatives(1, -1, -0.1)
    assert st.predict_centered(DEFAULT, **SIZES, kernel=kernel).accuracy == pytest.approx(
        0.8217540454
    )
    with pytest.raises(st.OutsideTheoryError, match="concave"):
        st.predict_centered(UNEQUAL, **SIZES, kernel=kernel)


def test_unequal_priors_gain_from_the_best_threshold():
    found = st.predict_centered(st.Mixture.isotropic(rho1=0.1), **SIZES)
    assert (found.sign_accuracy, found.accuracy) == pytest.approx((0.5935, 0.9109), abs=5e-5)


def test_the_far_tail_keeps_its_logarithm():
    found = st.predict_laplacian(st.Mixture.isotropic(mu_norm=100), c_l=2)
    margin = 1e4 / np.sqrt(1e4 + 0.5)
    assert found.error == 0
    assert found.log_error == pytest.approx(special.log_ndtr(-margin))


def test_spectral_phase_transition():
    found = st.predict_spectral(st.Mixture.isotropic(mu_norm=0.5), c=[15.9, 16.1])
    assert found.threshold_ratio == pytest.approx(16)  # 1/‖μ‖⁴
    assert found.accuracy[0] == 0.5 < found.accuracy[1]


def test_distances_have_the_stated_mean_and_spread():
    """Proposition 1."""
    model = st.Mixture(
        [np.zeros(30), np.full(30, 0.6)], covariances=[linalg.toeplitz(0.5 ** np.arange(30)), 2]
    )
    law, rng = st.distance_concentration(model), np.random.default_rng(0)
    points = [
        rng.multivariate_normal(mean, c if c.ndim == 2 else np.diag(c), (2, 40_000))
        for mean, c in zip(model.means, model.covariances, strict=True)
    ]
    for a, b in ((0, 0), (0, 1), (1, 1)):
        distances = ((points[a][0] - points[b][1]) ** 2).mean(axis=1)
        # 1.5% is more than three standard errors of either.
        assert (law.mean[a, b], law.deviation[a, b]) == pytest.approx(
            (distances.mean(), distances.std()), rel=0.015
        )


def test_strain_is_reported_only_where_there_is_some():
    assert st.strain_notes(DEFAULT, n_l=200, n_u=800) == []
    assert "effective dimension" in st.strain_notes(st.Mixture(MEANS))[0]
    assert "too narrow" in st.strain_notes(DEFAULT, kernel=st.Kernel.gaussian(9))[0]
    assert "differ more" in st.strain_notes(block_model([[100, 1, 4, 4]], 0.5))[0]


def test_results_print_and_become_frames():
    found = st.compare_methods(DEFAULT, c_l=2, c_u=np.arange(20))
    assert found.to_frame().pivot(index="c_u", columns="method", values="accuracy").shape == (20, 8)
    assert "0.792892" in repr(found)
    assert "more rows" in found._repr_html_()
    assert "0.821754" in repr(st.predict_centered(DEFAULT, **SIZES))
    assert "prior" in repr(DEFAULT)


def test_models_and_results_can_be_sent_to_other_processes():
    model, found = pickle.loads(pickle.dumps((UNEQUAL, st.compare_methods(DEFAULT, **SIZES))))
    assert (model.t, found["centered"].xi_sup) == pytest.approx((-2, 0.5))


def test_models_and_kernels_compare_by_value_and_pickle():
    kernels = [
        st.Kernel.gaussian(),
        st.Kernel.gaussian(2),
        st.Kernel.linear(),
        st.Kernel.from_callable(math.cos),
        st.Kernel.from_derivatives(1, -1, 0.5),
    ]
    models = [DEFAULT, UNEQUAL, st.Mixture.isotropic(rho1=0.3), st.Mixture.toeplitz(0.1)]
    for group in (kernels, models):
        copies = pickle.loads(pickle.dumps(group))
        assert [[a == b for b in copies] for a in group] == np.eye(len(group), dtype=bool).tolist()
        assert len({*group, *copies}) == len(group)
    assert st.Mixture.isotropic() == DEFAULT
    assert copies[0].shared_covariance
    assert not copies[0].means.flags.writeable
