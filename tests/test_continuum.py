"""The continuum regime: reference values, optimality conditions and refusals."""

import itertools

import numpy as np
import pytest
from scipy import integrate, linalg, stats
from scipy.spatial import distance

import ssl_theory as st
from ssl_theory import continuum as co
from ssl_theory.continuum import factor
from ssl_theory.continuum.geometry import standard_points

SQUARE, ENDS = co.standard_points(1280, 2, 0), ([0, 1], [0, 1])


@pytest.mark.parametrize(
    ("dim", "exponent", "indicator", "gaussian"),
    [(1, 1.5, 0.8, 2.15580055), (2, 4, 0.392699082, 18.84955592), (3, 4, 0.359039160, 47.24882984)],
)
def test_sigma(dim, exponent, indicator, gaussian):
    assert co.sigma_eta(dim, exponent) == pytest.approx(indicator, abs=1e-8)
    assert co.sigma_eta(dim, exponent, lambda r: 1) == pytest.approx(indicator, abs=1e-8)
    assert co.sigma_eta(dim, exponent, "gaussian") == pytest.approx(gaussian, abs=1e-7)


def test_connection_radii():
    found = [co.connection_radius(1280, dim, q) for dim in (1, 2, 3) for q in (0.5, 0.95)]
    assert found == pytest.approx([0.005879, 0.007892, 0.0478, 0.0597, 0.137, 0.162], rel=3e-3)


@pytest.mark.parametrize(("n", "epsilon"), [(3, 0.7), (10, 0.25), (10, 0.1), (200, 0.025)])
def test_the_exact_chance_of_connection_on_the_line(n, epsilon):
    points = np.sort(np.random.default_rng(0).random((20_000, n - 2)))
    counted = np.mean(np.diff(points, prepend=0, append=1).max(axis=1) <= epsilon)
    assert co.connection_probability(n, 1, epsilon) == pytest.approx(counted, abs=0.012)


def test_predicted_shares():
    cases = [
        (1, 2, 0.01),
        (1, 2, 0.05),
        (1, 1.5, 0.023),
        (2, 2, 0.058),
        (2, 2, 0.2),
        (2, 4, 0.058),
        (2, 4, 0.2),
    ]
    found = [co.surviving_share(1280, *case) for case in cases]
    assert found == pytest.approx([0.921, 0.308, 0.133, 0.519, 0.056, 0.813, 0.389], abs=6e-4)
    found = [co.higher_order_share(1280, 1, 2, epsilon) for epsilon in (0.05, 0.1, 0.2)]
    assert found == pytest.approx([0.987, 0.829, 0.235], abs=6e-4)


def test_simulated_share_and_error_on_the_line():
    rows = co.simulate(
        1280, dim=1, exponent=2, epsilon=0.05, models=["original", "improved"], workers=1
    ).rows
    assert rows[0]["share_simulated"] == pytest.approx(0.314, abs=0.015)
    assert [row["rms_simulated"] for row in rows] == pytest.approx([0.195, 0.055], abs=0.008)


@pytest.mark.parametrize(
    ("exponent", "energy"), [(1.5, 0.22586282), (2, 0.28899084), (4, 0.23121487), (20, 1.13477602)]
)
@pytest.mark.parametrize("band", [0, 10**6], ids=["sparse", "banded"])
def test_least_energy_on_the_square(exponent, energy, band, monkeypatch):
    monkeypatch.setattr(factor, "_WIDEST_BAND", band)
    found = co.solve_p_laplacian(SQUARE, *ENDS, exponent=exponent, epsilon=0.058)
    assert len(found.graph.eta) == 8194
    assert found.energy == pytest.approx(energy, abs=1e-6)


def random_problem(seed):
    rng, dim = np.random.default_rng(100 + seed), 1 + seed % 3
    labelled = rng.choice(200, rng.integers(2, 9), replace=False)
    graph = {"k": 20} if seed % 2 else {"epsilon": co.connection_radius(200, dim, 0.999)}
    return rng.random((200, dim)), labelled, 10 * rng.normal(size=len(labelled)), graph


@pytest.mark.parametrize("exponent", [1.1, 1.5, 3, 8, 20])
@pytest.mark.parametrize("seed", range(6))
def test_no_node_can_lower_the_energy(seed, exponent):
    """The force on each node changes sign across its value, in flat regions too."""
    points, labelled, values, graph = random_problem(seed)
    found = co.solve_p_laplacian(points, labelled, values, exponent=exponent, **graph)
    weights, f = found.graph.matrix.toarray(), found.values
    assert (f[labelled] == values).all()
    for side in (-1, 1):
        gaps = f[:, None] + side * 1e-6 * np.ptp(values) - f
        force = (weights * np.sign(gaps) * np.abs(gaps) ** (exponent - 1)).sum(axis=1)
        assert (side * np.delete(force, labelled) >= 0).all()
    # Near exponent 1 whole plateaus must move together, so try every level set too.
    for level in np.quantile(f, np.linspace(0.05, 0.95, 10)):
        move = 1e-4 * np.ptp(values) * (f > level)
        move[labelled] = 0
        assert min(found.graph.energy(f + s * move, exponent) for s in (-1, 1)) >= found.energy * (
            1 - 1e-7
        )


@pytest.mark.parametrize("exponent", [2, 4, 20])
@pytest.mark.parametrize("seed", range(6))
def test_the_game_equation_holds(seed, exponent):
    points, labelled, values, graph = random_problem(seed)
    found = co.solve_game(points, labelled, values, exponent=exponent, **graph)
    near = np.where(found.graph.matrix.toarray() > 0, found.values, np.nan)
    beta = (points.shape[1] + 2) / (points.shape[1] + exponent)
    image = beta * np.nanmean(near, 1) + (1 - beta) * (np.nanmax(near, 1) + np.nanmin(near, 1)) / 2
    assert np.delete(image - found.values, labelled) == pytest.approx(0, abs=1e-10)


def test_the_game_has_the_variational_limit():
    points = np.sqrt(0.25 + 2 * (np.arange(4000) + 0.5) / 4000) - 0.5
    exact = co.continuum_minimiser([0, 1], [0, 1], exponent=4, density=lambda x: x + 0.5)(points)
    ends = np.flatnonzero(np.abs(points - 0.5) > 0.48)
    found = co.solve_game(points, ends, exact[ends], exponent=4, epsilon=0.02)
    assert np.abs(found.values - exact).max() == pytest.approx(0.0024, abs=0.001)


def test_the_improved_model_fixes_whole_balls():
    found = co.solve_p_laplacian(SQUARE, *ENDS, exponent=4, epsilon=0.058, improved=True)
    assert ((found.values == 1) == (linalg.norm(SQUARE - SQUARE[1], axis=1) < 0.116)).all()


@pytest.mark.parametrize(("order", "tau"), [(1, 0), (2, 1), (1.5, 2), (2, 0)])
def test_higher_order_against_a_dense_solve(order, tau):
    points = np.random.default_rng(0).random((120, 2))
    weights = (distance.cdist(points, points) <= 0.25) / 0.25**2
    operator = 2 * (np.diag(weights.sum(0)) - weights) / (np.pi / 4 * 120 * 0.25**2)
    penalty = linalg.fractional_matrix_power(operator + tau**2 * np.eye(120), order).real
    expected = np.r_[1, -1, 2, -linalg.solve(penalty[3:, 3:], penalty[3:, :3] @ [1, -1, 2])]
    found = co.solve_higher_order(points, [0, 1, 2], [1, -1, 2], order=order, epsilon=0.25, tau=tau)
    assert found.values == pytest.approx(expected, abs=1e-7)
    assert found.energy == pytest.approx(expected @ penalty @ expected / 240)


def test_the_discrete_energy_tends_to_the_continuum_one():
    limit = co.sigma_eta(1, 2) * co.continuum_energy(lambda x: x, dim=1, exponent=2)
    samples = (np.random.default_rng(s).random(4000) for s in range(10))
    found = np.mean([co.discrete_energy(x, x, exponent=2, epsilon=0.02) for x in samples])
    assert found / limit == pytest.approx(0.986, abs=0.015)
    expected = integrate.dblquad(lambda y, x: (x * x + y * y) ** 1.5 * (x + 0.5) ** 2, 0, 1, 0, 1)[
        0
    ]
    found = co.continuum_energy(lambda x, y: x * y, dim=2, exponent=3, density=lambda x, y: x + 0.5)
    assert found == pytest.approx(expected, rel=1e-8)


def test_continuum_minimisers():
    assert co.continuum_minimiser(SQUARE[:2], [0, 1], exponent=4, cells=40).energy == pytest.approx(
        1.168130, abs=1e-5
    )
    line = co.continuum_minimiser([0, 1], [0, 1], exponent=4, density=lambda x: x + 0.5)
    assert (line(0.5), line.energy) == pytest.approx((0.587725, 0.856375), abs=1e-6)
    sides = co.region_minimiser(
        lambda x, y: np.where((x == 0) | (x == 1), x, np.nan),
        exponent=4,
        density=lambda x, y: x + 0.5,
        cells=40,
    )
    assert (sides([0.5, 0.3]), sides.energy) == pytest.approx((0.587715, 0.856488), abs=1e-5)
    steps = co.continuum_minimiser([0.6, 0.2, 0.4], [0, 1, 3], exponent=2)
    assert steps([0, 0.3, 0.5, 1]) == pytest.approx([1, 2, 1.5, 0])
    assert steps.energy == pytest.approx(65)


def test_transport_distances():
    x = np.array([1, 3, 5, 7]) / 8
    for exponent, expected in ((1, 0.5), (2, 0.559016994)):
        assert co.tlp_distance(x, 2 * x, x, 2 - 2 * x, exponent=exponent) == pytest.approx(
            expected, abs=1e-9
        )
    rng = np.random.default_rng(0)
    a, b, weights = rng.random(7), rng.random(12), rng.random(7)
    found = co.tlp_distance(a, 0 * a, b, 0 * b, exponent=1, x_weights=weights)
    assert found == pytest.approx(stats.wasserstein_distance(a, b, weights))
    assert co.infinity_distance(a) == pytest.approx(stats.kstest(a, "uniform").statistic)
    for first, second in rng.random((10, 2, 6, 2)):
        costs = distance.cdist(first, second)
        best = min(costs[range(6), order].max() for order in itertools.permutations(range(6)))
        assert co.infinity_distance(first, second) == pytest.approx(best)


@pytest.mark.parametrize(
    ("dim", "exponent", "epsilon", "verdict", "basis"),
    [
        (2, 4, 0.07, "well-posed", "heuristic"),
        (2, 4, 0.2, "degenerate", "heuristic"),
        (3, 2, None, "degenerate", "theorem"),
        (2, 2, None, "degenerate", "unconfirmed"),
        (1, 2, 0.004, "disconnected", "derived"),
    ],
)
def test_verdicts_say_what_supports_them(dim, exponent, epsilon, verdict, basis):
    found = co.assess(1280, dim=dim, exponent=exponent, epsilon=epsilon)
    assert (found["verdict"], found.basis("verdict")) == (verdict, basis)


def test_the_windows_on_the_line():
    found = co.assess(1280, dim=1, exponent=2)
    assert found["proven_epsilon_low"] is None
    assert found["practical_epsilon_high"] == pytest.approx((1.5 / 1280) ** 0.5, rel=0.02)


@pytest.mark.parametrize("n", [3, 50, 10**4, 10**12])
@pytest.mark.parametrize("dim", [1, 2, 3, 10, 100])
def test_the_calculator_is_finite_everywhere(n, dim):
    for exponent, epsilon in itertools.product((1.001, 2, 100), (None, 1e-15, 0.3, 100)):
        values = [
            row["value"]
            for row in co.assess(n, dim=dim, exponent=exponent, epsilon=epsilon).to_rows()
        ]
        assert np.isfinite([value for value in values if isinstance(value, float)]).all()


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"exponent": 1}, st.InputError, "above 1"),
        ({"epsilon": 0.02}, st.DisconnectedError, "without a label"),
        ({"epsilon": 0.16, "improved": True}, st.InputError, "conflicting labels.*0.15"),
        ({"max_steps": 3}, st.ConvergenceError, "did not converge"),
        ({"k": 5}, st.InputError, "only one"),
    ],
)
def test_refusals(change, error, message):
    with pytest.raises(error, match=message):
        co.solve_p_laplacian(SQUARE, *ENDS, **{"exponent": 4, "epsilon": 0.058} | change)


def test_other_refusals():
    with pytest.raises(st.OutsideTheoryError, match="no minimiser"):
        co.continuum_minimiser(SQUARE[:2], [0, 1], exponent=2)
    with pytest.raises(st.ConvergenceError):
        co.solve_game(SQUARE, *ENDS, exponent=4, epsilon=0.058, max_steps=2)


def test_transport_between_unequal_clouds_at_a_high_exponent():
    x, z = np.split(np.random.default_rng(3).random(90), [30])
    expected = (2 * np.mean(np.abs(np.sort(x).repeat(2) - np.sort(z)) ** 20)) ** (1 / 20)
    assert co.tlp_distance(x, x, z, z, exponent=20) == pytest.approx(expected)


def test_the_limiting_energy_falls_as_labels_part():
    found = [
        co.limit_energy([[0.5 - d, 0.5], [0.5 + d, 0.5]], [0, 1], exponent=4)
        for d in (0.1625, 0.17, 0.3)
    ]
    assert found[0] > found[1] > found[2] == pytest.approx(1.023, abs=0.003)


def test_no_theorem_is_claimed_outside_its_conditions():
    assert co.assess(500, dim=3, exponent=4, epsilon=2)["game_verdict"] == "degenerate"
    assert (
        co.assess(1280, dim=1, exponent=2, epsilon=0.01).basis("improved_verdict") == "unconfirmed"
    )


def test_a_share_outside_the_checked_range_is_measured_or_unknown(cli):
    found = co.assess(1280, dim=1, exponent=1.2)
    assert (found["verdict"], found.basis("surviving_share")) == ("well-posed", "measured")
    assert found["surviving_share"] == pytest.approx(0.56, abs=0.1)  # the formula says 0.012
    huge = co.assess(10**7, dim=4, exponent=6)
    assert (huge["verdict"], huge["surviving_share"]) == ("unknown", None)
    assert co.assess(50, dim=2, exponent=3, epsilon=5)["mean_degree"] == 49
    line = "continuum --n 1280 --dim 2 --exponent 4"
    assert "is well-posed" in cli(line).stdout.splitlines()[0]
    assert ["sigma_eta" in cli(line + more).stdout for more in ("", " --full")] == [False, True]


def test_the_label_rate_decides_for_laplace_learning():
    few, many = (co.assess(1500, dim=2, exponent=2, epsilon=0.12, labels=m) for m in (3, 250))
    assert (few["verdict"], many["verdict"]) == ("degenerate", "well-posed")
    assert few["surviving_share"] < 0.2 < 0.8 < many["surviving_share"]
    few, many = (co.assess(10**7, dim=2, exponent=2, epsilon=0.01, labels=m) for m in (30, 10**5))
    assert (few["verdict"], many["verdict"], many.basis("verdict")) == (
        "degenerate",
        "well-posed",
        "theorem",
    )


@pytest.mark.parametrize("seed", [15, 18])
def test_newton_converges_on_a_barely_connected_graph(seed):
    """Its dead ends are nearly flat, where an old factor of the Hessian is no guide."""
    points = standard_points(300, 2, np.random.default_rng(seed))
    found = co.solve_p_laplacian(points, [0, 1], [0, 1], exponent=6, epsilon=0.105).values
    gaps = (found[:, None] - found) * (distance.cdist(points, points) <= 0.105)
    assert np.abs((gaps**5).sum(axis=1)[2:]).max() < 1e-9
