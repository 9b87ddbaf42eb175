"""What must hold on every model."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as draw
from scipy import special, stats

import ssl_theory as st

seeds = draw.integers(0, 2**32 - 1)
ratios = draw.floats(-2, 2).map(lambda x: 10**x)
extremes = draw.one_of(draw.just(0.0), draw.floats(-18, 18).map(lambda x: 10**x))


def random_parts(seed, shared=False, p=12):
    rng = np.random.default_rng(seed)
    first, second = (np.cov(rng.normal(size=(p, 2 * p))) for _ in range(2))
    rho1 = rng.uniform(0.1, 0.9)
    covariances = [first, first if shared or seed % 2 else second]
    return rng.normal(size=(2, p)) / 2, np.array(covariances), np.array([rho1, 1 - rho1])


def build(means, covariances, priors):
    return st.Mixture(means, covariances=covariances, priors=priors)


def errors(model, c_l, c_u):
    found = st.compare_methods(model, c_l=c_l, c_u=c_u).predictions.values()
    return [each.error for each in found] + [
        st.predict_centered(model, c_l=c_l, c_u=c_u, e=1).error
    ]


@given(seeds, ratios, ratios)
def test_rotation_shift_units_and_class_order_change_nothing(seed, c_l, c_u):
    means, covariances, priors = random_parts(seed)
    turn = stats.ortho_group.rvs(12, random_state=seed)
    expected = errors(build(means, covariances, priors), c_l, c_u)
    for model in (
        build(means @ turn.T, turn @ covariances @ turn.T, priors),
        build(means + 1e6, covariances, priors),
        build(255 * means, 255**2 * covariances, priors),
        build(1e-9 * means, 1e-18 * covariances, priors),
        build(means[::-1], covariances[::-1], priors[::-1]),
    ):
        assert errors(model, c_l, c_u) == pytest.approx(expected, rel=1e-8)


@given(seeds)
def test_more_data_never_hurts_at_the_best_e(seed):
    """Proposition 5."""
    sizes = np.geomspace(1e-3, 1e3, 13)
    for predict in (st.predict_centered, st.predict_whitened):
        error = predict(build(*random_parts(seed)), c_l=sizes[:, None], c_u=sizes).error
        assert np.diff(error, axis=0).max() < 1e-13
        assert np.diff(error, axis=1).max() < 1e-13


@given(seeds, ratios, ratios)
def test_small_norm_recovers_laplacian(seed, c_l, c_u):
    """Proposition 6. The gap shrinks in proportion to e."""
    model = build(*random_parts(seed, shared=True))
    found = st.predict_centered(model, c_l=c_l, c_u=c_u, e=[0, 1e-14]).accuracy
    assert found == pytest.approx(st.predict_laplacian(model, c_l=c_l).accuracy, abs=1e-9)


@given(seeds, ratios, ratios)
def test_the_best_e_is_global(seed, c_l, c_u):
    model = build(*random_parts(seed))
    best = st.predict_centered(model, c_l=c_l, c_u=c_u)
    scan = st.predict_centered(model, c_l=c_l, c_u=c_u, e=[best.e, *np.geomspace(1e-6, 1e6, 200)])
    assert best.error == pytest.approx(scan.error[0], rel=1e-10)
    assert best.error <= scan.error.min() * (1 + 1e-12)


@given(ratios, ratios, ratios)
def test_isotropic_optimum_is_equation_61_and_below_bayes(snr, c_l, c_u):
    model = st.Mixture.isotropic(mu_norm=snr**0.5)
    best, bayes = (f(model, c_l=c_l, c_u=c_u) for f in (st.predict_centered, st.predict_bayes))
    q = bayes.q_centered
    c = c_l + c_u * q / (1 + q)
    assert q == pytest.approx(snr**2 * c / (1 + snr * c), rel=1e-12)
    assert best.error == pytest.approx(special.ndtr(-np.sqrt(q)), rel=1e-10, abs=0)
    assert best.e**2 == pytest.approx(q / (1 + q), rel=1e-8)
    assert best.error >= bayes.error * (1 - 1e-11)


@given(seeds, ratios, ratios, ratios)
def test_e_theta_and_alpha_determine_each_other(seed, c_l, c_u, e):
    model, sizes = build(*random_parts(seed)), {"c_l": c_l, "c_u": c_u}
    start = st.predict_centered(model, e=e, **sizes)
    assert st.predict_centered(model, theta=start.theta, **sizes).xi == pytest.approx(start.xi)
    # Near ξ_σ, α is stationary in ξ, so a float α fixes e to few digits or none.
    if start.xi < 0.999 * start.xi_sup:
        for name in ("theta", "alpha"):
            back = st.predict_centered(model, **{name: getattr(start, name)}, **sizes)
            assert (back.e, back.error) == pytest.approx((e, start.error), rel=1e-7)


@given(seeds, ratios, ratios)
def test_corollary_4_terms_add_up(seed, c_l, c_u):
    model = build(*random_parts(seed, shared=True))
    found = st.explain(model, c_l=c_l, c_u=c_u, e=0.3)
    terms = [found[f"term_{n}"] for n in ("unlimited_data", "finite_unlabelled", "finite_labels")]
    r = (found["sigma"] / found["m"]) ** 2
    assert sum(terms) == pytest.approx(r / model.priors.prod())
    assert terms[0] == pytest.approx(found["s"] / found["theta"] ** 2)


@given(seeds, ratios)
def test_best_threshold_beats_a_fine_scan(seed, c_l):
    found = st.predict_centered(build(*random_parts(seed)), c_l=c_l, c_u=3, e=1)
    laws = stats.norm(found.score_means, found.score_deviations)

    def error(t):
        below = laws.cdf(np.asarray(t)[..., None])
        return found.priors[0] * (1 - below[..., 0]) + found.priors[1] * below[..., 1]

    assert found.error_at_best_threshold == pytest.approx(error(found.best_threshold))
    assert found.error_at_best_threshold <= error(np.linspace(-8, 8, 4001)).min() + 1e-14


@given(seeds, extremes, extremes, draw.one_of(draw.none(), extremes), draw.integers(0, 7))
def test_nothing_is_nan_on_degenerate_models(seed, c_l, c_u, e, kind):
    rng = np.random.default_rng(seed)
    p = int(rng.integers(1, 6))
    variances = 10 ** rng.uniform(-8, 8, (2, p)) * (rng.random((2, p)) < 0.7)
    variances[0, 0] = 1
    means = 10 ** rng.uniform(-8, 6) * rng.normal(size=(2, p)) * (rng.random(p) < 0.6)
    model = build(means, variances[[0, kind % 2]], [0.5, 0.5] if kind < 4 else [0.01, 0.99])
    kernel = st.Kernel.gaussian(30 / model.tau) if kind % 4 > 1 else None
    arguments = {"c_l": c_l, "c_u": c_u, "e": e, "kernel": kernel}
    rows = st.compare_methods(model, **arguments).to_rows()
    assert all(0 <= row["error"] <= 0.5 + 1e-12 for row in rows)
    for row in rows + st.explain(model, **arguments).to_rows():
        assert not [key for key, value in row.items() if value != value]


@given(seeds)
def test_a_sweep_equals_its_single_points(seed):
    model = build(*random_parts(seed))
    c_l, c_u = np.array([[0], [0.1], [3]]), np.array([0, 0.2, 1, 40])
    sweep = st.compare_methods(model, c_l=c_l, c_u=c_u)
    i, j = seed % 3, seed % 4
    for name, single in st.compare_methods(model, c_l=c_l[i, 0], c_u=c_u[j]).predictions.items():
        assert type(single.accuracy) is float
        if "a" in single.settings:  # these weights are found from the error, not from its slope
            assert sweep[name].accuracy[i, j] == pytest.approx(single.accuracy, rel=1e-9)
            continue
        assert sweep[name].accuracy[i, j] == pytest.approx(single.accuracy, rel=1e-12)
        assert sweep[name].score_means[i, j] == pytest.approx(single.score_means, rel=1e-8)


@given(seeds, ratios, ratios, draw.floats(0.01, 0.99))
def test_the_stable_form_equals_the_printed_equations(seed, c_l, c_u, share):
    """`CenteredTheory` evaluates eqs. 14, 15 and 58 as printed; `predict_centered` does not."""
    model, sizes = build(*random_parts(seed)), {"c_l": c_l, "c_u": c_u}
    printed = st.CenteredTheory(model)
    xi = share * printed.xi_sup(c_u)
    fast = st.predict_centered(model, theta=printed.theta(xi), **sizes)
    assert np.diff(fast.score_means)[0] == pytest.approx(printed.m(xi, **sizes), rel=1e-9)
    assert fast.score_deviations == pytest.approx(printed.sigma_k(xi, **sizes), rel=1e-9)
    pooled = fast.score_deviations**2 @ model.priors
    assert pooled == pytest.approx(printed.sigma(xi, **sizes) ** 2, rel=1e-9)


@given(seeds, ratios, ratios)
def test_large_norm_recovers_spectral_clustering(seed, c_l, c_u):
    """Proposition 7, on the unlabelled points alone."""
    model = build(*random_parts(seed))
    found = st.predict_centered(model, c_l=c_l, c_u=c_u, e=1e14)
    assert found.accuracy == pytest.approx(st.predict_spectral(model, c=c_u).accuracy, abs=1e-6)
