"""A method from outside the package is predicted, simulated, planned and plotted like any other."""

import numpy as np
import pandas as pd
import pytest
from scipy import special

import ssl_theory as st

MODEL = st.Mixture.isotropic(p=40, mu_norm=1.5)


def predict_nearest_mean(question):
    """For isotropic noise and equal priors, the margin is M/√(M + 1/c_l)."""
    snr = np.sum(question.model.means[0] ** 2)
    margin = snr / np.sqrt(snr + 1 / question.sizes.c_l)
    means = margin[..., None] * [-1, 1]
    scores = st.BinaryScores(means, np.ones(means.shape))
    return st.Prediction(sizes=question.sizes.ratios, priors=question.model.priors, scores=scores)


def solve_nearest_mean(data, labelled, labels):
    direction = data[labelled][labels == 1].mean(axis=0) - data[labelled][labels == 0].mean(axis=0)
    scores = (data - data.mean(axis=0)) @ direction
    return st.empirical.Solution(scores, np.arange(2), labelled, labels)


@pytest.fixture
def toy():
    st.register(
        st.Method(name="toy", predict=predict_nearest_mean, solve=solve_nearest_mean, graph="none")
    )
    yield
    st.unregister("toy")


def test_a_toy_method_is_known_everywhere(toy, cli):
    expected = special.ndtr(2.25 / np.sqrt(3.25))
    assert st.compare_methods(MODEL, c_l=1, c_u=2)["toy"].accuracy == pytest.approx(expected)
    run = st.simulate(MODEL, n_l=40, n_u=200, methods="toy", workers=2)["toy"]
    assert run.simulated == pytest.approx(expected, abs=0.01)
    # The limit reaches 0.87 at 23 labels. The plan simulates, and is good to 0.3 points.
    answers = st.plan(MODEL, target=0.87, n_u=200, methods="toy")
    assert answers["toy"]["n_l"] == pytest.approx(23, abs=3)
    assert st.figures.plan_plot(MODEL, answers).panels[0].title == "toy"

    cli("accuracy --p 40 --mu-norm 1.5 --c-l 1 --c-u 1,2 --method toy --plot toy.csv")
    drawn = pd.read_csv("toy.csv")
    assert (set(drawn.series), drawn.y.tolist()) == ({"toy"}, pytest.approx([expected] * 2))
    sample = st.empirical.sample_mixture(MODEL, n_l=100, n_u=200, rng=0)
    found = st.estimate_mixture(sample.data, sample.labels, labelled=sample.labelled)
    (row,) = found.forecast(n_l=40, methods="toy").rows
    assert row["low"] < expected < row["high"]
    assert "toy" in cli("plan --help").stdout


def test_a_method_without_theory_is_simulated_but_not_predicted(cli):
    (row,) = cli.rows("simulate --p 20 --mu-norm 2 --c-l 1 --c-u 4 --method eigenvector --trials 5")
    assert row["theory"] is None
    assert row["simulated"] > 0.9
    assert "eigenvector" not in st.compare_methods(MODEL, c_l=1, c_u=1).predictions
    with pytest.raises(st.OutsideTheoryError, match="no theory"):
        st.compare_methods(MODEL, c_l=1, c_u=1, methods="eigenvector")


def test_an_unknown_or_repeated_name_is_an_error(cli):
    for study in (st.compare_methods, st.simulate, st.plan):
        with pytest.raises(st.InputError, match=r"centered.*got 'toy'"):
            study(MODEL, n_l=10, n_u=10, methods=["toy"])
    assert "'toy' is not one of" in cli.refusal("accuracy --c-l 1 --c-u 1 --method toy")
    with pytest.raises(st.InputError, match="already"):
        st.register(st.METHODS["centered"])
