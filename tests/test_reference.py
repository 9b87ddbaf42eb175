"""The library against high-precision answers."""

import json
import math
import os
from pathlib import Path

import mpmath
import numpy as np
import pytest
from scipy import stats

import ssl_theory as st
from oracle import Oracle, bayes_error, block_model, kernel_of, mp

# Computed independently of this project's code, and stored to 12 digits.
CASES = json.loads((Path(__file__).parent / "data" / "accuracy.json").read_text())
EXACT = {"rel": 1e-8, "abs": 0}


def rotation(p, seed):
    return stats.ortho_group.rvs(p, random_state=seed)


@pytest.mark.parametrize("rotated", [False, True])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_reference_values(case, rotated):
    model = block_model(case["blocks"], case["rho1"], rotation(100, 0) if rotated else None)
    given = {"c_l": case["c_l"], "c_u": case["c_u"], "kernel": kernel_of(case["beta"])}
    given["rule"] = "sign"
    at_e = st.predict_centered(model, e=case["e"], **given)
    found = {name: p.error for name, p in st.compare_methods(model, **given).predictions.items()}
    found |= {"centered_at_e": at_e.error, "centered_best": found["centered"]}
    assert {name: found[name] for name in case["error"]} == pytest.approx(case["error"], **EXACT)
    for name, value in case.get("at_e", {}).items():
        assert getattr(at_e, name) == pytest.approx(value, **EXACT)


def test_toeplitz_values():
    model = st.Mixture.toeplitz(0.1)
    found = st.compare_methods(model, c_l=2, c_u=8)
    assert found["laplacian"].accuracy == pytest.approx(0.7921170048, abs=1e-10)
    assert found["centered"].accuracy == pytest.approx(0.8182492282, abs=1e-10)
    assert found["centered"].e == pytest.approx(0.57840781, abs=1e-8)
    assert found["spectral"].accuracy == pytest.approx(0.8101163664, abs=1e-10)
    at_one = st.predict_centered(model, c_l=2, c_u=8, e=1)
    assert at_one.accuracy == pytest.approx(0.8169224116, abs=1e-10)


def random_blocks(rng):
    unit, unequal = 10 ** rng.uniform(-18, 18), rng.random() < 0.5
    blocks = []
    for _ in range(rng.integers(1, 4)):
        variance = unit * 10 ** rng.uniform(-1.5, 1.5)
        other = variance * rng.uniform(0.6, 1.6) if unequal else variance
        weight = unit * 10 ** rng.uniform(-2, 2) * (not blocks or rng.random() < 0.7)
        blocks.append([int(rng.integers(2, 30)), variance, other, weight])
    return blocks


@pytest.mark.parametrize("seed", range(int(os.environ.get("ORACLE_SEEDS", "40"))))
def test_random_models_match_the_oracle(seed):
    rng = np.random.default_rng(seed)
    blocks, rho1 = random_blocks(rng), rng.uniform(0.05, 0.95)
    c_l, c_u, e = 10 ** (rng.uniform(-1, 1, 3) * (9 if seed % 4 else 2))
    turn = rotation(sum(block[0] for block in blocks), seed) if seed % 3 == 0 else None
    model, oracle = block_model(blocks, rho1, turn), Oracle(blocks, rho1)

    def same_error(found, expected):  # in logarithms, since some rates underflow
        return found.log_error == pytest.approx(float(mp.log(expected)), abs=1e-8, rel=1e-12)

    xi = oracle.xi_e(e, c_l, c_u)
    at_e = st.predict_centered(model, c_l=c_l, c_u=c_u, e=e, rule="sign")
    assert same_error(at_e, oracle.error_at(xi, c_l, c_u))
    assert at_e.xi == pytest.approx(float(xi), **EXACT)
    assert at_e.theta == pytest.approx(float(oracle.sums(xi)[0]), **EXACT)
    assert at_e.alpha == pytest.approx(float(oracle.alpha(xi, c_u)), **EXACT)
    assert same_error(
        st.predict_centered(model, c_l=c_l, c_u=c_u, rule="sign"), oracle.best_error(c_l, c_u)
    )
    assert same_error(st.predict_laplacian(model, c_l=c_l, rule="sign"), oracle.laplacian(c_l))
    assert same_error(st.predict_spectral(model, c=c_u, rule="sign"), oracle.spectral(c_u))


@pytest.mark.parametrize("seed", range(8))
def test_bayes_matches_the_oracle(seed):
    rng = np.random.default_rng(seed)
    snr, (c_l, c_u) = 10 ** rng.uniform(-1, 1.3), 10 ** rng.uniform(-5, 5, 2)
    found = st.predict_bayes(st.Mixture.isotropic(mu_norm=math.sqrt(snr)), c_l=c_l, c_u=c_u)
    assert found.error == pytest.approx(float(bayes_error(snr, c_l, c_u)), rel=1e-11, abs=0)


def test_digits_are_all_right():
    found = st.bayes_to_digits(st.Mixture.isotropic(mu_norm=1.1), c_l=0.1, c_u="8/3", digits=30)
    with mpmath.workdps(45):
        expected = bayes_error(mpmath.mpf("1.21"), mpmath.mpf("0.1"), mpmath.mpf(8) / 3)
        # The oracle's integral stops at 12 deviations, which is good to 1e-32.
        assert abs(mpmath.mpf(found["bayes_error"]) - expected) < 1e-30


@pytest.mark.parametrize(
    ("mu_norm", "c_l", "c_u"),
    [(1, 0, 0), (1, 0, 1), (1, 0, 1.001), (1, 2, 0), (30, 1, 1), (1e-3, 1e-9, 1e9), (1, 1e9, 1e-9)],
)
def test_digits_do_not_depend_on_how_many_are_asked(mu_norm, c_l, c_u):
    model = st.Mixture.isotropic(mu_norm=mu_norm)
    few, many = (st.bayes_to_digits(model, c_l=c_l, c_u=c_u, digits=n) for n in (25, 70))
    for key in few:
        assert abs(mp.mpf(few[key]) - mp.mpf(many[key])) <= 1e-24 * abs(mp.mpf(many[key]))
    rough = st.predict_bayes(model, c_l=c_l, c_u=c_u)
    assert float(few["q_bayes"]) == pytest.approx(rough.q, rel=1e-9)


def test_g_has_its_known_maximum_and_limits():
    assert st.unlabelled_data_ratio(3.196374004) == pytest.approx(1.167861743, abs=1e-9)
    assert st.unlabelled_data_ratio(np.geomspace(1e-9, 1e9, 999)).max() <= 1.167861744
    assert st.unlabelled_data_ratio([0, 1e-12, 1e12]) == pytest.approx(1)


def test_dense_covariances_that_do_not_commute():
    """Every function of ξ against the printed formulas, with explicit inverses."""
    rng, p, priors, c_l, c_u = np.random.default_rng(1), 30, np.array([0.3, 0.7]), 1.5, 4.0
    covariances = [np.cov(rng.normal(size=(p, 90))) * scale for scale in (1, 1.2)]
    means = rng.normal(size=(2, p)) / 4
    model = st.Mixture(means, covariances=covariances, priors=priors)
    theory, rho, delta = st.CenteredTheory(model), priors.prod(), means[0] - means[1]
    xi = 0.8 * theory.xi_sup(c_u)
    pooled = np.tensordot(priors, covariances, 1)
    inverse = np.linalg.inv(np.eye(p) - xi * pooled)
    v, b = inverse @ delta, p / np.trace(sum(covariances))
    weight = b * np.trace(covariances[0] - covariances[1]) ** 2 / p
    norms = np.array([2 * b * np.trace(c @ c) / p for c in covariances])
    pole = 1 - xi * priors @ norms
    theta = rho * xi * (delta @ v + weight / pole)
    s_k = rho * xi**2 * (np.array([v @ c @ v for c in covariances]) + weight * norms / pole**2)
    q = xi**2 * np.sum((inverse @ pooled) ** 2) / p
    m = 2 * c_l * theta / (c_u * (1 - theta))
    gain, load = rho * (2 * c_l + m * c_u) ** 2, rho * (4 * c_l + m**2 * c_u)
    variance = (gain * priors @ s_k + load * q) / (c_u * (c_u - q))
    sizes = {"c_l": c_l, "c_u": c_u}
    assert [theory.theta(xi), theory.q(xi), theory.s(xi)] == pytest.approx(
        [theta, q, priors @ s_k], rel=1e-11
    )
    assert theory.s_k(xi) == pytest.approx(s_k, rel=1e-11)
    assert theory.m(xi, **sizes) == pytest.approx(m, rel=1e-11)
    assert theory.sigma(xi, **sizes) ** 2 == pytest.approx(variance, rel=1e-11)
    expected = (gain * s_k + (load + c_u * variance) * q) / c_u**2
    assert theory.sigma_k(xi, **sizes) ** 2 == pytest.approx(expected, rel=1e-11)
    e = np.sqrt(rho * m**2 + variance)
    assert theory.xi_e(e, **sizes) == pytest.approx(xi, rel=1e-11)
    assert theory.alpha(xi, c_u=c_u) == pytest.approx(
        st.predict_centered(model, e=e, **sizes).alpha
    )
    assert theory.theta(theory.xi_m) == pytest.approx(1)
    assert theory.q(theory.xi_sigma(c_u)) == pytest.approx(c_u)
    scan = st.predict_centered(model, e=np.geomspace(1e-3, 1e3, 20001), **sizes).error.min()
    assert 0 <= scan - st.predict_centered(model, **sizes).error < 1e-8
