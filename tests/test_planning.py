"""Plans against the forward predictions, brute force, and runs."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as draw

import ssl_theory as st
from oracle import block_model

DEFAULT = st.Mixture.isotropic()
MODELS = [
    DEFAULT,
    st.Mixture.toeplitz(0.2, rho1=0.4),
    block_model([[10, 8, 8, 1], [90, 1, 1.1, 8]], 0.5),
]
NOISE = 0.003  # of a difference between two predictions at a size


def accuracy(model, method, n_l, n_u):
    return st.compare_methods(model, n_l=n_l, n_u=n_u, methods=method)[method].accuracy


def check_round_trip(model, target, method, **fixed):
    row = st.plan(model, target=target, methods=method, **fixed)[method]
    if not row["reachable"]:
        assert row["accuracy"] < target
        return
    assert accuracy(model, method, row["n_l"], row["n_u"]) == row["accuracy"] >= target
    sought = "n_u" if "n_l" in fixed else "n_l"
    if (20 if "n_l" in fixed else model.n_classes) < row[sought] < 500:
        fewer = {"n_l": row["n_l"], "n_u": row["n_u"]} | {sought: row[sought] - 1}
        assert accuracy(model, method, **fewer) < target


@settings(max_examples=settings().max_examples // 2)
@given(
    draw.sampled_from(MODELS),
    draw.floats(0.51, 0.9),
    draw.sampled_from(["laplacian", "centered", "spectral", "whitened", "ridge", "quadratic"]),
    draw.sampled_from(["n_l", "n_u"]),
    draw.integers(51, 3000),
)
def test_n_reaches_the_target_and_one_fewer_does_not(model, target, method, fixed, size):
    check_round_trip(model, target, method, **{fixed: size})


def test_three_classes_round_trip():
    check_round_trip(st.Mixture(2 * np.eye(3, 50)), 0.8, "centered", n_u=200)


def test_a_higher_target_never_needs_less():
    rows = st.plan(DEFAULT, target=np.linspace(0.78, 0.8, 21), n_u=300, methods="centered").rows
    assert np.diff([row["n_l"] for row in rows]).min() >= 0


def test_an_unreachable_target_gives_the_ceiling():
    """Known means give Φ(1)."""
    for row in st.plan(DEFAULT, target=0.9, n_u=800, methods=["centered", "ridge"]).rows:
        assert (row["reachable"], row["n_l"]) == (False, None)
        assert row["accuracy"] == pytest.approx(0.8413447461, abs=NOISE)


def test_guessing_reaches_a_target_below_the_largest_share():
    found = st.plan(st.Mixture.isotropic(rho1=0.1), target=0.85, n_u=800)
    assert {(row["n_l"], round(row["accuracy"], 3)) for row in found.rows} == {(2, 0.9)}


@pytest.mark.parametrize(
    ("model", "question"),
    [
        (DEFAULT, {"target": 0.8, "n_u": 400}),
        (st.Mixture.toeplitz(0.5, 40, 1.5, 0.25), {"target": 0.88, "n_l": 30}),
        (st.Mixture(2 * np.eye(3, 40)), {"target": 0.8, "label_price": 1, "unlabelled_price": 0.1}),
    ],
)
def test_a_plan_run_as_printed_reaches_its_target(model, question):
    rows = [row for row in st.plan(model, **question).rows if row["reachable"]]
    assert len(rows) >= 2
    for row in rows:
        given = {key: row[key] for key in ("n_l", "n_u", "alpha", "a", "b")}
        run = st.simulate(model, **given, methods=row["method"], trials=100, workers=1)
        found = run[row["method"]]
        assert found.simulated > row["target"] - 0.015
        assert found.failed <= 2


@pytest.mark.parametrize(("model", "price"), [(MODELS[0], 0.05), (MODELS[1], 0.3), (MODELS[2], 2)])
def test_mixes_are_as_good_as_brute_force(model, price):
    prices, labels = {"label_price": 1, "unlabelled_price": price}, np.arange(10, 401, 15)
    row = st.plan(model, budget=400, methods="quadratic", **prices)["quadratic"]
    every = accuracy(model, "quadratic", labels, np.floor((400 - labels) / price + 1e-9))
    assert row["cost"] <= 400 + 1e-9
    assert row["accuracy"] > every.max() - NOISE
    cheapest = st.plan(model, target=row["accuracy"] - NOISE, methods="quadratic", **prices)
    assert cheapest["quadratic"]["cost"] <= 400


def test_a_label_is_worth_what_equation_61_says_unless_labels_are_few():
    """In the limit an unlabelled point counts as q/(1 + q) of a label."""
    found = st.plan(DEFAULT, n_l=200, n_u=800)
    q = st.predict_bayes(DEFAULT, c_l=2, c_u=8).q_centered
    assert found["centered"]["label_worth"] == pytest.approx((1 + q) / q, rel=2e-3)
    assert found["laplacian"]["label_worth"] == np.inf
    assert st.plan(DEFAULT, n_l=2, n_u=800, methods="spectral")["spectral"]["label_worth"] > 100


def test_no_plan_rests_on_an_unsupported_limit():
    model, kernel = st.Mixture.isotropic(p=30), st.Kernel.from_callable(lambda u: 1 / (1 + u))
    with pytest.raises(st.OutsideTheoryError, match="only its limit is known"):
        st.plan(model, target=0.8, n_u=10**5, kernel=kernel, methods="centered")
    found = st.compare_methods(model, n_l=2, n_u=10**5, kernel=kernel)
    assert (found["centered"].basis, found.best) == ("limit", None)


@pytest.mark.parametrize(
    ("question", "message"),
    [
        ({"target": 0.4, "n_u": 1}, "between 1/2 and 1"),
        ({"target": 85, "n_u": 1}, "pass 0.85"),
        ({"target": 0.8}, "Give"),
        ({"target": 0.8, "n_u": 1.5}, "whole"),
        ({"budget": 1, "label_price": 1, "unlabelled_price": 1}, "a label a class"),
        ({"budget": 9, "label_price": 1, "unlabelled_price": 0}, "unlabelled_price"),
    ],
)
def test_bad_questions_are_refused(question, message):
    with pytest.raises(st.InputError, match=message):
        st.plan(DEFAULT, **question)
