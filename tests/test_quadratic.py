"""Ridge, the quadratic family and the best decision rule, in the limit."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as draw
from scipy import linalg, optimize

import ssl_theory as st
from ssl_theory import empirical as em

SIZES = {"c_l": 2, "c_u": 8}
THREE = st.Mixture(
    2 * np.eye(100)[[0, 10, 20]], linalg.toeplitz(0.4 ** np.arange(100)), priors=[0.05, 0.15, 0.8]
)
seeds = draw.integers(0, 2**32 - 1)
ratios = draw.floats(-2, 2).map(lambda x: 10**x)


def random_model(seed, classes, p=15):
    rng = np.random.default_rng(seed)
    means = rng.normal(size=(classes, p)) * 10 ** rng.uniform(-1.5, 0)
    return st.Mixture(
        means, np.cov(rng.normal(size=(p, 2 * p))), priors=rng.dirichlet([2] * classes)
    )


@pytest.mark.parametrize(
    ("model", "a", "b", "noise", "sign", "best"),
    [
        (st.Mixture.toeplitz(0.7), -2, 0, 0, 0.857982, 0.857982),
        (st.Mixture.toeplitz(0.7), 0, -0.19, 0, 0.809056, 0.809056),
        (st.Mixture.toeplitz(0.4), -0.32, 0.035, 0, 0.799361, 0.799361),
        (st.Mixture.toeplitz(0.4), -0.067, 0.029, 0.2, 0.726964, 0.726964),
        (st.Mixture.isotropic(), 0, 0.049, 0.2, 0.814986, 0.814986),
        (st.Mixture.isotropic(100, 2, 0.1), 0, 0.041, 0, 0.683083, 0.984691),
    ],
)
def test_reference_values_of_the_quadratic_family(model, a, b, noise, sign, best):
    found = st.predict_quadratic(model, a=a, b=b, label_noise=noise, **SIZES)
    assert (found.sign_accuracy, found.accuracy) == pytest.approx((sign, best), abs=5e-7)


@pytest.mark.parametrize(("a", "b", "noise"), [(-1, 0.02, 0), (-1, -0.3, 0.1)])
def test_three_classes_against_the_formulas_with_explicit_inverses(a, b, noise):
    (c_l, c_u), rho, c, eye = SIZES.values(), THREE.priors, THREE.covariances[0], np.eye(3)

    def resolvent(delta):
        xi = c_l * a / (1 - a * delta) + c_u * b / (1 - b * delta)
        return xi, linalg.inv(np.eye(100) - xi * c)

    delta = optimize.fixed_point(lambda d: np.trace(c @ resolvent(d)[1]) / 100, 0.5, xtol=1e-13)
    (xi, q), u_l, u_u = resolvent(delta), 1 / (1 - a * delta), 1 / (1 - b * delta)
    flips = (1 - 1.5 * noise) * eye + noise / 2
    m, r, g = (THREE.means - rho @ THREE.means).T, np.diag(rho), flips.T @ rho
    targets, t = flips @ (eye - g), np.trace(c @ q @ c @ q) / 100
    gain = c_l * u_l * linalg.solve(eye - xi * m.T @ q @ m @ r, targets)
    means = m.T @ q @ m @ r @ gain
    h, cross = means.T @ r @ means, targets.T @ r @ means
    e = np.diag(g) - np.outer(g, g) + a * (cross + cross.T) + a**2 * h
    v = gain.T @ r @ m.T @ q @ c @ q @ m @ r @ gain + t * (
        c_l * u_l**2 * e + c_u * (b * u_u) ** 2 * h
    )
    v /= 1 - t * (c_l * (a * u_l) ** 2 + c_u * (b * u_u) ** 2)
    found = st.predict_quadratic(THREE, a=a, b=b, label_noise=noise, **SIZES)
    assert found.score_means == pytest.approx(u_u * means, rel=1e-8)
    assert found.scores.covariance * found.scale**2 == pytest.approx(u_u**2 * v, rel=1e-8)

    scores = means[:, None] + np.random.default_rng(0).multivariate_normal(np.zeros(3), v, 10**6)
    slopes = linalg.pinvh(v, rtol=1e-10) @ means.T
    lines = scores @ slopes - np.diag(means @ slopes) / 2 + np.log(rho)
    counted = [
        (np.arange(3) == each.argmax(axis=-1).T).mean(axis=0) @ rho for each in (scores, lines)
    ]
    assert [found.sign_accuracy, found.accuracy] == pytest.approx(counted, abs=1.5e-3)  # 4 errors


@given(seeds, ratios, ratios)
def test_the_family_holds_the_centered_method_with_the_linear_kernel(seed, c_l, c_u):
    model, sizes = random_model(seed, 2 + seed % 2), {"c_l": c_l, "c_u": c_u, "rule": "sign"}
    centered = st.predict_centered(model, e=0.1 * c_l**0.5, kernel=st.Kernel.linear(), **sizes)
    if centered.xi < 0.9 * centered.xi_sup:
        found = st.predict_quadratic(model, b=1 / centered.alpha, **sizes)
        assert found.error == pytest.approx(centered.error, rel=1e-6)


@given(seeds, ratios, ratios)
def test_the_best_weights_are_global(seed, c_l, c_u):
    model, sizes = random_model(seed, 2), {"c_l": c_l, "c_u": c_u, "rule": "sign"}
    best, ridge = st.predict_quadratic(model, **sizes), st.predict_ridge(model, **sizes)
    assert st.predict_quadratic(model, a=best.a, b=best.b, **sizes).error == pytest.approx(
        best.error
    )
    weights = -np.geomspace(1e-2, 1e2, 5)
    assert ridge.error <= st.predict_ridge(model, a=weights, **sizes).error.min() + 1e-9
    others = st.predict_quadratic(model, a=weights[:, None], b=weights[::2], **sizes).error.min()
    linear = st.predict_centered(model, kernel=st.Kernel.linear(), **sizes).error
    assert best.error <= min(others, linear, ridge.error) + 1e-9


@given(seeds, ratios, ratios, draw.integers(2, 4))
def test_no_best_setting_is_below_the_largest_share(seed, c_l, c_u, classes):
    model = random_model(seed, classes)
    for found in st.compare_methods(model, c_l=c_l, c_u=c_u).predictions.values():
        slack = 1e-12 if classes == 2 else 1e-4  # the quadrature's error
        assert found.accuracy >= max(model.priors.max(), found.sign_accuracy) - slack


def test_unequal_covariances_are_tuned_for_the_rule_in_force():
    model = st.Mixture(st.Mixture.toeplitz(0.3).means, covariances=[1, 1.4], priors=[0.2, 0.8])
    scan = st.predict_centered(model, e=np.geomspace(0.01, 10, 400), **SIZES).error
    assert 0 <= scan.min() - st.predict_centered(model, **SIZES).error < 1e-5


@pytest.mark.parametrize("p", [8, 60])
def test_the_solver_is_the_printed_formula(p):
    sample = em.sample_mixture(st.Mixture(np.eye(3, p)), n_l=12, n_u=20, rng=0)
    x, targets = sample.data - sample.data.mean(axis=0), np.eye(3)[sample.labels] - 1 / 3
    known = sample.labelled, sample.labels

    def printed(a, b):
        matrix = np.eye(p) - (a * x[:12].T @ x[:12] + b * x[12:].T @ x[12:]) / p
        return (x @ linalg.solve(matrix, x[:12].T @ targets / p))[12:]

    found = em.solve_quadratic(sample.data, *known, a=[-2, 0], b=[0.05, -1])
    assert found.scores[:, 12:] == pytest.approx(np.array([printed(-2, 0.05), printed(0, -1)]))
    assert em.solve_ridge(sample.data, *known, a=-3).scores[12:] == pytest.approx(printed(-3, 0))
    with pytest.raises(st.RefusedSettingError, match="not positive definite"):
        em.solve_quadratic(sample.data, *known, a=0, b=5)


def test_a_solution_applies_the_predicted_rule():
    sample = em.sample_mixture(THREE, n_l=200, n_u=4000, rng=0)
    at = st.predict_ridge(THREE, c_l=2)
    solution = em.solve_ridge(sample.data, sample.labelled, sample.labels, a=at.a)
    found = [each.accuracy(sample.classes) for each in (solution, solution.with_rule(at.rule))]
    assert found == pytest.approx([at.sign_accuracy, at.accuracy], abs=0.03)  # one run's scatter
    with pytest.raises(st.InputError, match="3 classes at one size"):
        solution.with_rule(st.predict_ridge(THREE, c_l=[1, 2]).rule)


def test_unlabelled_data_help_only_beyond_the_best_method_without_them():
    found = st.compare_methods(st.Mixture.toeplitz(0.7), **SIZES)
    assert found["whitened"].accuracy > found["laplacian"].accuracy + 0.05
    assert (found.labels_alone.best, round(found.unlabelled_gain, 3)) == ("ridge", 0)
