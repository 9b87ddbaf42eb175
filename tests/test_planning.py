"""Plans against the forward theory and against brute force."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as draw

import ssl_theory as st
from oracle import block_model

DEFAULT = st.Mixture.isotropic()
MODELS = [
    DEFAULT,
    st.Mixture.toeplitz(0.2, rho1=0.4),
    block_model([[10, 8, 8, 1], [90, 1, 1.1, 8]], 0.5),
]


def accuracy(model, method, n_l, n_u):
    return st.compare_methods(model, n_l=n_l, n_u=n_u, methods=method)[method].accuracy


def check_round_trip(model, target, **fixed):
    for row in st.plan(model, target=target, **fixed).rows:
        if not row["reachable"]:
            assert row["accuracy"] < target
            continue
        assert accuracy(model, row["method"], row["n_l"], row["n_u"]) >= target
        fewer = (row["n_l"] - ("n_u" in fixed), row["n_u"] - ("n_l" in fixed))
        if fewer[0] >= model.n_classes and fewer[1] >= 0:
            assert accuracy(model, row["method"], *fewer) < target


@given(
    draw.sampled_from(MODELS),
    draw.floats(0.51, 0.9),
    draw.sampled_from(["n_l", "n_u"]),
    draw.integers(2, 3000),
)
def test_n_reaches_the_target_and_one_fewer_does_not(model, target, fixed, size):
    check_round_trip(model, target, **{fixed: size})


def test_three_classes_round_trip():
    check_round_trip(st.Mixture(2 * np.eye(3, 50)), 0.8, n_u=200)


def test_an_unreachable_target_gives_the_ceiling():
    for row in st.plan(DEFAULT, target=0.9, n_u=800).rows:
        assert (row["reachable"], row["n_l"]) == (False, None)
        assert row["accuracy"] == pytest.approx(0.8413447461)


def test_an_easy_target_needs_one_label_a_class():
    assert st.plan(DEFAULT, target=0.8, n_u=800)["centered"]["n_l"] == 2


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("price", [0.03, 0.3, 2])
def test_mixes_equal_brute_force(model, price):
    prices = {"label_price": 1, "unlabelled_price": price}
    labels = np.arange(2, 401)
    for row in st.plan(model, budget=400, **prices).rows:
        every = accuracy(model, row["method"], labels, np.floor((400 - labels) / price + 1e-9))
        assert row["cost"] <= 400 + 1e-9
        assert row["accuracy"] == pytest.approx(every.max(), abs=1e-12)
    cheapest = st.plan(model, target=0.75, methods=["centered"], **prices)["centered"]
    every = st.plan(model, target=0.75, n_l=labels, methods=["centered"]).rows
    assert cheapest["cost"] == pytest.approx(
        min(r["n_l"] + price * r["n_u"] for r in every if r["reachable"])
    )


def test_a_label_is_worth_what_equation_61_says():
    """An unlabelled point counts as q/(1 + q) of a label."""
    found = st.plan(DEFAULT, n_l=200, n_u=800)
    q = st.predict_bayes(DEFAULT, c_l=2, c_u=8).q_centered
    assert found["centered"]["label_worth"] == pytest.approx((1 + q) / q, rel=2e-3)
    assert found["laplacian"]["label_worth"] == np.inf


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
