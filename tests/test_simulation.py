"""The theory against the solvers, which share nothing with it but the model."""

import gc
import tracemalloc

import joblib
import numpy as np
import pytest
from scipy import linalg

import ssl_theory as st
from oracle import block_model
from ssl_theory import empirical as em

DEFAULT = st.Mixture.isotropic()


def solved(model, n_l, n_u, seed, kernel=None, solve=em.solve_centered, **setting):
    sample = em.sample_mixture(model, n_l=n_l, n_u=n_u, rng=seed)
    weights = em.kernel_graph(sample.data, kernel, tau=model.tau)
    return solve(weights, sample.labelled, sample.labels, **setting), sample.classes


@pytest.mark.parametrize("model", [DEFAULT, st.Mixture.toeplitz(0.1)])
def test_figure_2_models_land_within_a_point(model):
    for each in st.simulate(model, c_l=2, c_u=5, trials=80, workers=1).agreements:
        assert each.simulated == pytest.approx(each.theory, abs=0.01)
        # Finite p leaves a few percent in the scores and in α.
        assert each.score_means == pytest.approx(each.predicted_means, rel=0.06)
        assert each.score_deviations == pytest.approx(each.predicted_deviations, rel=0.06)
        if each.alpha is not None:
            assert each.alpha == pytest.approx(each.prediction.alpha, rel=0.03)


def test_message_passing_reaches_the_bayes_bound():
    model = st.Mixture(3 * st.Mixture.isotropic(p=400).means + 7, 9)
    found = st.simulate(model, c_l=0.5, c_u=4, methods=["bayes"], trials=60, workers=1)["bayes"]
    assert found.simulated == pytest.approx(found.theory, abs=0.005)


def test_theorem_8_as_corrected_predicts_each_class_variance():
    model = block_model([[400, 1, 1.1, 4]], 0.3)
    run = st.simulate(model, c_l=1, c_u=2, e=0.5, methods=["centered"], trials=20, workers=1)
    found = run["centered"]
    assert found.score_deviations == pytest.approx(found.predicted_deviations, rel=0.04)
    limit = st.predict_centered(model, c_l=1, c_u=2, e=0.5)
    assert found.score_deviations == pytest.approx(limit.score_deviations, rel=0.04)


def test_the_norm_coordinate_caps_xi():
    """Theorem 3 alone would say 0.82."""
    model, kernel = block_model([[200, 3, 3, 12]], 0.5), st.Kernel.gaussian(1)
    limit = st.predict_centered(model, c_l=2, c_u=8, e=1, kernel=kernel)
    assert limit.accuracy == pytest.approx(0.602, abs=1e-3)
    runs = [solved(model, 400, 1600, seed, kernel, e=1) for seed in range(8)]
    assert np.mean([each.accuracy(truth) for each, truth in runs]) == pytest.approx(0.602, abs=0.03)


def test_the_limit_s_scores_have_the_solvers_own_scale():
    """Theorem 2's factor, and the α that a given e takes."""
    runs = [solved(DEFAULT, 200, 500, seed, e=0.6) for seed in range(20)]
    alpha = st.predict_centered(DEFAULT, c_l=2, c_u=5, e=0.6).alpha
    assert np.mean([each.alpha for each, _ in runs]) == pytest.approx(alpha, rel=0.03)
    runs = [solved(DEFAULT, 200, 500, seed, solve=em.solve_laplacian) for seed in range(20)]
    gaps = [2 * each.scores[200:] @ (2 * truth[200:] - 1) / 500 for each, truth in runs]
    gap = np.diff(st.predict_laplacian(DEFAULT, c_l=2).score_means)[0]
    assert np.mean(gaps) * 100 * 7 / (2 * 0.25 * 2) == pytest.approx(gap, rel=0.06)


def five_classes(covariance):
    means = np.random.default_rng(0).normal(size=(5, 200)) * 0.22
    return st.Mixture(means, covariance, priors=[0.1, 0.15, 0.2, 0.25, 0.3])


def test_five_classes_land_within_a_point():
    model = five_classes(linalg.toeplitz(0.3 ** np.arange(200)))
    for each in st.simulate(model, n_l=200, n_u=600, trials=50, workers=1).agreements:
        assert each.simulated == pytest.approx(each.theory, abs=0.01)


def test_ten_tied_classes_fall_short_of_their_limit():
    """The limit says 0.801, three points too many."""
    model = st.Mixture(3 * np.eye(10, 200), linalg.toeplitz(0.1 ** np.arange(200)))
    run = st.simulate(model, n_l=200, n_u=1000, methods=["centered"], trials=40, workers=1)
    assert run["centered"].simulated == pytest.approx(run["centered"].theory, abs=0.01)


def test_whitening_gains_what_it_promises_on_a_spiked_model():
    found = st.simulate(five_classes(np.repeat([12, 1], [10, 190])), n_l=200, n_u=600, workers=1)
    assert found["whitened"].simulated == pytest.approx(found["whitened"].theory, abs=0.01)
    assert found["whitened"].simulated > found["centered"].simulated + 0.05


def small_run(**options):
    return st.simulate(st.Mixture.isotropic(p=20), n_l=20, n_u=[30, 60], trials=5, **options)


def test_a_seed_gives_the_same_result_for_any_number_of_workers():
    seen = []
    alone = small_run(rng=7, workers=1, progress=lambda *done: seen.append(done)).to_rows()
    assert seen[-1] == (10, 10)
    assert small_run(rng=7, workers=2).to_rows() == alone
    assert small_run(rng=8, workers=1).to_rows() != alone


def test_a_dask_cluster_gives_the_same_result(cli):
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with distributed.LocalCluster(
        host="127.0.0.1", scheduler_kwargs={"dashboard_address": "127.0.0.1:0"}, **options
    ) as cluster:
        with distributed.Client(cluster) as client, joblib.parallel_config(backend="dask"):
            with distributed.get_task_stream(client) as stream:
                remote = small_run(rng=7).to_rows()
            assert stream.data
        line = "simulate --p 20 --c-l 1 --c-u 2 --trials 6 --seed 3"
        assert cli.rows(f"{line} --dask {cluster.scheduler_address}") == cli.rows(line)
    assert remote == small_run(rng=7, workers=1).to_rows()


def test_oracle_tuning_is_labelled_and_flatters():
    plain, tuned = (
        small_run(oracle=oracle, methods=["laplacian"], workers=1).agreements[0]
        for oracle in (False, True)
    )
    assert (plain.tuning, tuned.tuning) == ("none", "oracle")
    assert (tuned.accuracies >= plain.accuracies).all()
    assert tuned.simulated > plain.simulated


def test_memory_does_not_grow_with_the_trials():
    gc.disable()
    tracemalloc.start()
    try:
        st.simulate(DEFAULT, c_l=2, c_u=8, trials=12, workers=1)
        assert tracemalloc.get_traced_memory()[1] < 4 * 8 * 1000**2  # four weight matrices
    finally:
        tracemalloc.stop()
        gc.enable()


def test_impossible_simulations_are_refused_at_once():
    with pytest.raises(st.TooLargeError, match="GiB"):
        st.simulate(DEFAULT, c_l=2, c_u=1e5)
    with pytest.raises(st.InputError, match="c_l"):
        st.simulate(DEFAULT, c_l=0, c_u=1)
