"""Forecasts from pilots, against the truth of the model that made them."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest

import ssl_theory as st
from oracle import block_model

MODELS = {
    "identity": st.Mixture.isotropic(),
    "toeplitz": st.Mixture.toeplitz(0.4),
    "spiked": block_model([[10, 8, 8, 0.9], [90, 1, 1, 8.1]], 0.5),
}


def pilot(model, seed=0, n_l=200, n_u=1000):
    drawn = st.empirical.sample_mixture(model, n_l=n_l, n_u=n_u, rng=seed)
    return drawn.data, np.where(np.arange(n_l + n_u) < n_l, drawn.classes, np.nan)


def accuracy(model, n_l=200, n_u=1000):
    return st.predict_centered(model, n_l=n_l, n_u=n_u).accuracy


def centered_row(estimate, **sizes):
    return estimate.forecast(**{"n_l": 200, "n_u": 1000} | sizes, methods=["centered"]).rows[0]


@pytest.mark.parametrize("name", MODELS)
def test_forecasts_are_unbiased_and_their_intervals_cover(name):
    truth = accuracy(MODELS[name])
    rows = [centered_row(st.estimate_mixture(*pilot(MODELS[name], s), rng=s)) for s in range(30)]
    assert np.mean([row["accuracy"] for row in rows]) == pytest.approx(truth, abs=0.015)
    # A true 90% covers fewer than 23 of 30 with chance below 1%.
    assert sum(row["low"] <= truth <= row["high"] for row in rows) >= 23
    assert np.mean([row["high"] - row["low"] for row in rows]) < 0.1


def test_shuffled_labels_reach_chance():
    lows = []
    for seed in range(10):
        data, labels = pilot(MODELS["identity"], seed)
        np.random.default_rng(seed).shuffle(labels)
        lows.append(centered_row(st.estimate_mixture(data, labels))["low"])
    assert np.mean(np.array(lows) <= 0.5) >= 0.8


def test_far_more_features_than_rows_need_no_square_matrix():
    model = st.Mixture.isotropic(p=20_000, mu_norm=5)
    data, labels = pilot(model, n_l=60, n_u=140)
    tracemalloc.start()
    found = st.estimate_mixture(data, labels)
    assert tracemalloc.get_traced_memory()[1] < 6 * data.nbytes
    tracemalloc.stop()
    assert accuracy(found.model, 10, 0) == pytest.approx(accuracy(model, 10, 0), abs=0.05)


def test_constant_columns_shifts_and_units_change_nothing():
    data, labels = pilot(MODELS["toeplitz"])
    padded = np.column_stack([255 * data + 1e6, np.full((len(data), 30), 0.1)])
    plain, moved = (centered_row(st.estimate_mixture(x, labels)) for x in (data, padded))
    assert moved["accuracy"] == pytest.approx(plain["accuracy"], abs=1e-7)


def test_arrays_frames_and_indices_agree():
    data, labels = pilot(MODELS["identity"], n_l=40, n_u=100)
    names = [None if np.isnan(v) else "ab"[int(v)] for v in labels]
    frame = pd.DataFrame(data).assign(kind=names, sample_id=np.arange(140) * 3)
    found = [
        st.estimate_mixture(data, labels),
        st.estimate_mixture(data, np.nan_to_num(labels, nan=-1), unlabelled=-1),
        st.estimate_mixture(data, labels[:40], labelled=np.arange(40)),
        st.estimate_mixture(frame, label_column="kind"),
    ]
    assert [accuracy(each.model) for each in found] == pytest.approx([accuracy(found[0].model)] * 4)
    assert found[-1].classes.tolist() == ["a", "b"]
    assert "sample_id" in found[-1].dataset.notes[0]


def test_given_priors_undo_balanced_labelling():
    model, forecasts = st.Mixture.isotropic(rho1=0.25), []
    for seed in range(10):
        drawn = st.empirical.sample_mixture(model, n_l=2, n_u=2000, rng=seed)
        rows = np.concatenate([np.flatnonzero(drawn.classes == k)[:150] for k in (0, 1)])
        found = st.estimate_mixture(
            drawn.data, drawn.classes[rows], labelled=rows, priors=[0.25, 0.75]
        )
        forecasts.append(accuracy(found.model))
    assert np.mean(forecasts) == pytest.approx(accuracy(model), abs=0.015)


def test_four_classes_and_the_check():
    model = st.Mixture(2.2 * np.eye(4, 60), np.linspace(0.5, 2, 60))
    found = st.estimate_mixture(*pilot(model, n_l=800, n_u=0))
    row = centered_row(found, n_l=100, n_u=400)
    assert row["low"] < accuracy(model, 100, 400) < row["high"]
    run = found.check(n_l=100, n_u=400, methods=["centered"], trials=20, workers=1)
    assert run["centered"].simulated == pytest.approx(row["accuracy"], abs=0.015)


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ([1] * 20 + [None] * 20, "two classes"),
        ([1] * 20 + [2] * 2 + [None] * 18, "needs 5"),
        ([0, 1, -1, -1] * 10, "unlabelled"),
        (["cat", "Cat", "dog", None] * 10, "only in case"),
        ([0, 1] * 10, "40 are needed"),
    ],
)
def test_bad_labels_are_refused(labels, message):
    with pytest.raises(st.InputError, match=message):
        st.estimate_mixture(np.random.default_rng(0).normal(size=(40, 5)), labels)


@pytest.mark.parametrize("scale", [100, 1e4])
def test_a_useless_feature_on_a_huge_scale_does_not_hide_the_signal(scale):
    model = st.Mixture([np.zeros(20), 3 * np.eye(20)[0]], [1, scale**2] + [1] * 18)
    truth = st.predict_whitened(model, c_l=5, c_u=40).accuracy
    for seed in range(5):
        found = st.estimate_mixture(*pilot(model, seed)).model
        assert st.predict_whitened(found, c_l=5, c_u=40).accuracy == pytest.approx(truth, abs=0.04)


def test_spikes_near_the_noise_are_not_shrunk_away():
    """They compete with the signal, so losing them would flatter the centered method."""
    variances = np.r_[np.linspace(3, 1.5, 10), np.ones(590)]
    model = st.Mixture([np.zeros(600), np.r_[0, 0, 1, 1.5, 1, 1, np.zeros(594)]], variances)
    found = [st.estimate_mixture(*pilot(model, s, 700, 0)).model for s in range(8)]
    assert np.mean([accuracy(m, 40, 500) for m in found]) == pytest.approx(
        accuracy(model, 40, 500), abs=0.015
    )


def test_separable_classes_have_a_tight_interval():
    found = st.estimate_mixture(*pilot(st.Mixture.isotropic(20, 10), n_l=50, n_u=450))
    assert centered_row(found)["low"] > 0.99


def test_shuffled_labels_reach_chance_on_a_long_tailed_spectrum():
    model, lows = st.Mixture(np.zeros((2, 300)), np.geomspace(1, 1e-6, 300)), []
    for seed in range(10):
        found = st.estimate_mixture(*pilot(model, seed, 100, 900))
        lows.append(found.forecast(n_l=40, n_u=500, methods=["whitened"]).rows[0]["low"])
    assert np.mean(np.array(lows) <= 0.5) >= 0.8
