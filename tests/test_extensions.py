"""More than two classes, and whitening."""

import numpy as np
import pytest
from scipy import linalg, special, stats

import ssl_theory as st
from oracle import Oracle, block_model, mp
from ssl_theory.model.sizes import Sizes
from ssl_theory.results import orthant
from ssl_theory.theory.centered import centered_limit
from ssl_theory.theory.multiclass import MulticlassResolvent

THREE = st.Mixture(
    np.eye(3, 150) * [[2], [2], [2.5]],
    linalg.toeplitz(0.1 ** np.arange(150)),
    priors=[0.2, 0.3, 0.5],
)
SPIKED = [[10, 8, 8, 0.9], [90, 1, 1, 8.1]]


@pytest.mark.parametrize("e", [None, 0, 0.05, 1, 20])
@pytest.mark.parametrize("rho1", [0.5, 0.2])
def test_the_multiclass_formulas_reduce_to_two_classes(rho1, e):
    model = st.Mixture.toeplitz(0.1, rho1=rho1)
    general = MulticlassResolvent(model, st.Kernel.gaussian().expand(model.tau), "positive", 0)
    found = centered_limit(general, Sizes.of(100, 2, 8), {} if e is None else {"e": e})
    expected = st.predict_centered(model, c_l=2, c_u=8, e=e, rule="sign")
    assert found.confusion == pytest.approx(expected.confusion, rel=1e-8)
    assert found.alpha == pytest.approx(expected.alpha, rel=1e-4 if e is None else 1e-8)


def test_multiclass_whitening_reduces_to_two_classes():
    model = block_model(SPIKED, 0.4)
    general = MulticlassResolvent(model, st.Kernel.linear().expand(1), "negative", 0)
    expected = st.predict_whitened(model, c_l=1, c_u=8, rule="sign").error
    assert centered_limit(general, Sizes.of(100, 1, 8), {}).error == pytest.approx(
        expected, rel=1e-8
    )


@pytest.mark.parametrize(("xi", "accuracy"), [(0.05, 0.819), (0.2, 0.851), (0.3, 0.802)])
def test_three_classes_against_the_printed_formulas(xi, accuracy):
    c_l, c_u, priors, c = 1, 6, THREE.priors, THREE.covariances[0]
    m, r, t = (THREE.means - priors @ THREE.means).T, np.diag(priors), np.eye(3) - priors
    inverse = linalg.inv(np.eye(150) - xi * c)
    theta, s = xi * m.T @ inverse @ m @ r, xi**2 * m.T @ inverse @ c @ inverse @ m
    q, g = xi**2 * np.sum((inverse @ c) ** 2) / 150, c_l * linalg.solve(np.eye(3) - theta, t)
    a = (g - c_l * t) / c_u
    v = (g.T @ r @ s @ r @ g + q * (c_l * t.T @ r @ t + c_u * a.T @ r @ a)) / (c_u * (c_u - q))
    top = linalg.eigvals(theta).real.max()
    found = st.predict_centered(THREE, c_l=c_l, c_u=c_u, theta=top, rule="sign")
    assert (found.xi, found.e**2 / 2) == pytest.approx((xi, np.trace(a.T @ r @ a + v)), rel=1e-9)
    assert found.score_means == pytest.approx(a)
    assert found.scores.covariance * found.e**2 == pytest.approx(v, rel=1e-9)
    assert found.accuracy == pytest.approx(accuracy, abs=5e-4)
    noise = np.random.default_rng(0).multivariate_normal(np.zeros(3), v, 400_000)
    counted = [np.bincount((row + noise).argmax(axis=1), minlength=3) / len(noise) for row in a]
    assert found.confusion == pytest.approx(np.array(counted), abs=3e-3)  # four standard errors


@pytest.mark.parametrize("gap", [0.0, 2.0, 8.0, 30.0])
def test_orthant_probabilities_keep_their_digits_in_the_tail(gap):
    """For independent scores the chance of a mistake is a one-dimensional integral."""
    classes, z = 6, np.linspace(-12, 45, 60001)
    logs = stats.norm.logpdf(z) + special.log_ndtr(z - gap) + (classes - 2) * special.log_ndtr(z)
    expected = special.logsumexp(logs) + np.log(z[1] - z[0])
    found = orthant.log_mistakes(gap * np.eye(classes)[None], np.eye(classes)[None], 4096)
    assert found[0, 0, 1:] == pytest.approx(expected, abs=1e-3)


def test_the_multiclass_best_is_global_repeatable_and_invariant():
    sizes = {"c_l": 1, "c_u": 6}
    best = st.predict_centered(THREE, **sizes)
    scan = st.predict_centered(THREE, e=np.geomspace(1e-3, 30, 40), **sizes)
    assert best.error <= scan.error.min() + 1e-6
    order = [2, 0, 1]
    moved = st.Mixture(
        9 * THREE.means[order] + 1e3, 81 * THREE.covariances[0], priors=THREE.priors[order]
    )
    assert st.predict_centered(moved, **sizes).error == pytest.approx(best.error, abs=1e-6)
    assert st.predict_centered(THREE, **sizes).error == best.error
    assert best.is_extension


def test_two_class_results_are_refused_by_name():
    for name, call in {
        "Spectral": lambda: st.predict_spectral(THREE, c=3),
        "threshold": lambda: st.predict_laplacian(THREE, c_l=1).best_threshold,
        "CenteredTheory": lambda: st.CenteredTheory(THREE),
        "covariances": lambda: st.Mixture(np.eye(3), covariances=[1, 1, 2]),
    }.items():
        with pytest.raises(st.OutsideTheoryError, match=f"{name}.*two classes"):
            call()


def test_whitening_is_section_3_at_negative_xi():
    oracle, model = Oracle(SPIKED, 0.5, beta=1e-40), block_model(SPIKED, 0.5)
    found = st.predict_whitened(model, c_l=1, c_u=8)
    assert found.error == pytest.approx(float(oracle.error_at(mp.mpf(found.xi), 1, 8)), rel=1e-10)
    assert all(
        oracle.error_at(-mp.mpf(x), 1, 8) >= found.error for x in np.geomspace(1e-3, 1e3, 60)
    )
    assert found.accuracy == pytest.approx(0.797, abs=5e-4)
    assert st.predict_whitened(model, c_l=1, c_u=8, alpha=found.alpha).xi == pytest.approx(found.xi)
    assert found.accuracy > st.predict_centered(model, c_l=1, c_u=8).accuracy + 0.04


def test_whitening_stays_below_the_eigenvalue_that_centering_leaves():
    """With n < p, Ŵ_uu has one eigenvalue far below the rest, which bounds α."""
    model = st.Mixture([np.zeros(3000), np.full(3000, 0.2)], np.r_[[300.0] * 3, np.ones(2997)])
    found = st.predict_whitened(model, c_l=20 / 3000, c_u=100 / 3000)
    data = st.empirical.sample_mixture(model, n_l=20, n_u=100, rng=0).data
    rest = (data - data.mean(axis=0))[20:]
    lowest, second = linalg.eigvalsh(rest @ rest.T / 3000)[:2]
    assert found.alpha < lowest < second / 2
    with pytest.raises(st.InputError, match="admissible"):
        st.predict_whitened(model, c_l=20 / 3000, c_u=100 / 3000, alpha=lowest)


@pytest.mark.parametrize("digits", [4, 8])
def test_rounding_a_singular_covariance_gives_whitening_no_free_signal(digits):
    factor = np.random.default_rng(0).standard_normal((100, 5))
    exact, means = factor @ factor.T / 5, [np.zeros(100), factor[:, 0]]
    found, expected = (
        st.predict_whitened(st.Mixture(means, c), c_l=2, c_u=8)
        for c in (exact.round(digits), exact)
    )
    assert found.accuracy == pytest.approx(expected.accuracy, abs=1e-4)


def test_the_search_for_many_classes_finds_the_best():
    model = st.Mixture(3.5 * np.eye(24, 60))
    best = st.predict_centered(model, c_l=2, c_u=20)
    near = st.predict_centered(model, c_l=2, c_u=20, theta=best.theta * np.array([0.9, 1.1]))
    assert best.error < near.error.min()


@pytest.mark.parametrize("gap", [0.5, 2.0, 3.5])
def test_many_classes_keep_three_digits_with_few_points(gap):
    classes, z = 30, np.linspace(-12, 25, 40001)
    right = np.trapezoid(stats.norm.pdf(z - gap) * special.ndtr(z) ** (classes - 1), z)
    found = orthant.refined_log_mistakes(gap * np.eye(classes)[None], np.eye(classes)[None])
    assert np.exp(found).sum(axis=-1) == pytest.approx(1 - right, abs=5e-4)
