"""Forecasts and labels from pilots, against runs and against the model that made them."""

import json
import pickle
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import datasets
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import ssl_theory as st
from oracle import block_model
from ssl_theory import empirical as em
from ssl_theory.empirical import green, machines
from ssl_theory.empirical.space import Space
from ssl_theory.estimation.checking import correction
from ssl_theory.estimators import GraphClassifier

MEASURED = [name for name, method in st.METHODS.items() if method.machines]


def pilot(model, seed=0, n_l=100, n_u=300):
    drawn = em.sample_mixture(model, n_l=n_l, n_u=n_u, rng=seed)
    return drawn.data, np.where(np.arange(n_l + n_u) < n_l, drawn.classes, np.nan)


def hidden(classes, count, seed):
    labels, rows = np.full(len(classes), -1), np.random.default_rng(seed).permutation(len(classes))
    labels[rows[:count]] = classes[rows[:count]]
    return labels


def recommended(found, **sizes):
    rows = found.table(
        found.levels(*found.sizes(sizes.get("n_l"), sizes.get("n_u"))), None, details=False
    ).rows
    return next(row for row in rows if row["recommended"])


def run(method, data, classes, labels):
    return np.mean((GraphClassifier(method).fit(data, labels).transduction_ == classes)[labels < 0])


SMALL = em.sample_mixture(st.Mixture(np.eye(3, 12) * 2), n_l=18, n_u=42, rng=0)
SPACE = Space.of_table(SMALL.data.shape, SMALL.data.__getitem__)
TARGETS = np.eye(3)[SMALL.labels]


@pytest.mark.parametrize("method", MEASURED)
def test_the_closed_form_is_leaving_one_out(method):
    machine, rows = st.METHODS[method].machines(SPACE, 3)[0], SMALL.labelled
    found = machine.held_out(rows, TARGETS)
    expected = [
        machine.scores(np.delete(rows, i), machines.centered(np.delete(TARGETS, i, 0)))[i]
        for i in rows
    ]
    assert found == pytest.approx(np.array(expected), rel=1e-6, abs=1e-9)


@pytest.mark.parametrize(
    "method",
    ["centered", "whitened", "ridge", "quadratic", "laplacian", "knn-poisson", "knn-centered"],
)
def test_a_machine_is_its_solver_up_to_scale(method):
    record = st.METHODS[method]
    machine = record.machines(SPACE, 3)[0]
    tau = 2 * SPACE.variance / 12
    given = {"none": SMALL.data, "dense": em.kernel_graph(SMALL.data, tau=tau), "knn": SPACE.graph}
    settings = {
        key: value for key, value in machine.settings.items() if (method, key) != ("ridge", "b")
    }
    solved = record.solve(given[record.graph], SMALL.labelled, SMALL.labels, **settings).scores[18:]
    scores = machine.scores(SMALL.labelled, machines.centered(TARGETS))[18:]
    assert (
        np.corrcoef(machines.centered(solved).ravel(), machines.centered(scores).ravel())[0, 1]
        > 0.999
    )


@pytest.mark.parametrize("setting", [{}, {"clamped": False}, {"is_centered": True}])
def test_large_graphs_and_many_labels_take_other_routes_to_the_same_scores(setting, monkeypatch):
    def scores(cached):
        machine = green.Diffusion(Space(60, graph=SPACE.graph), 1.01, **setting)
        if cached:
            machine.blocks(SMALL.labelled)
        return machine.scores(SMALL.labelled, machines.centered(TARGETS))

    expected = scores(True)
    monkeypatch.setattr(green, "_DENSE_ROWS", 0)
    for cached in (True, False):
        assert scores(cached) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("name", ["iris", "skewed"])
def test_forecasts_are_true_and_their_intervals_cover(name):
    skewed = em.sample_mixture(st.Mixture.isotropic(20, 1.5, 0.1), n_l=2, n_u=298, rng=0)
    data, classes = (
        datasets.load_iris(return_X_y=True) if name == "iris" else (skewed.data, skewed.classes)
    )
    rows = [
        recommended(st.estimate_mixture(data, hidden(classes, 60, s), unlabelled=-1))
        for s in range(10)
    ]
    truth = {
        method: np.mean([run(method, data, classes, hidden(classes, 60, s)) for s in range(20, 28)])
        for method in {row["method"] for row in rows}
    }
    assert np.mean([row["accuracy"] - truth[row["method"]] for row in rows]) == pytest.approx(
        0, abs=0.02
    )
    assert sum(row["low"] <= truth[row["method"]] <= row["high"] for row in rows) >= 7


def test_the_two_regimes_are_told_apart():
    data, classes = datasets.make_moons(400, noise=0.07, random_state=0)
    moons = st.estimate_mixture(data, hidden(classes, 20, 0), unlabelled=-1)
    row = recommended(moons)
    assert (row["method"][:3], row["unlabelled_helps"]) == ("knn", True)
    assert moons.regime(row["method"]).startswith("Neighbours are informative")
    cloud = st.estimate_mixture(*pilot(st.Mixture.isotropic(200, 1.5), n_l=60, n_u=700))
    row = recommended(cloud)
    assert (st.METHODS[row["method"]].graph != "knn", row["unlabelled_helps"]) == (True, True)
    assert cloud.regime(row["method"]).startswith("Distances concentrate")


def test_shuffled_labels_reach_chance():
    lows = []
    for seed in range(6):
        data, labels = pilot(st.Mixture.isotropic(30), seed, n_u=100)
        lows.append(
            recommended(st.estimate_mixture(data, np.random.default_rng(seed).permutation(labels)))[
                "low"
            ]
        )
    assert np.median(lows) == 0.5


@pytest.mark.parametrize(
    "model", [st.Mixture.toeplitz(0.4), block_model([[10, 8, 8, 0.9], [90, 1, 1, 8.1]], 0.5)]
)
def test_the_gaussian_model_is_unbiased(model):
    from ssl_theory.estimation.gaussian import gaussian_model
    from ssl_theory.estimation.learners import Labels

    def accuracy(model):
        return st.predict_centered(model, c_l=2, c_u=10).accuracy

    found = []
    for seed in range(20):
        drawn = em.sample_mixture(model, n_l=200, n_u=1000, rng=seed)
        space = Space.of_table(drawn.data.shape, drawn.data.__getitem__)
        found.append(
            accuracy(gaussian_model(space.components, Labels(drawn.labelled, drawn.labels, 2)))
        )
    assert np.mean(found) == pytest.approx(accuracy(model), abs=0.015)


def test_other_numbers_of_rows():
    model = st.Mixture.isotropic(100, 1.2)
    found = st.estimate_mixture(*pilot(model, n_l=100, n_u=500))
    table = found.forecast(n_l=30, n_u=[60, 570, 5000], methods=["centered", "knn-laplace"])
    fewer, same, more = (row["accuracy"] for row in table.rows[:3])
    assert fewer + 0.03 < same < more
    assert [row["n_u"] for row in table.rows[3:]] == [60, 570]
    assert "beyond 900 rows" in table.notes[0]
    assert table.rows[1]["theory"] == pytest.approx(same, abs=0.05)


def test_the_order_of_columns_and_the_names_of_classes_change_nothing():
    data, labels = pilot(st.Mixture(2 * np.eye(3, 12)), n_l=45, n_u=90)
    data = data.round()  # so that neighbours tie
    first, second = (
        st.estimate_mixture(x, y).forecast(n_l=[20, 200]).to_frame()[["accuracy", "low", "theory"]]
        for x, y in ((data, labels), (data[:, ::-1], (labels + 1) % 3))
    )
    assert second.to_numpy() == pytest.approx(first.to_numpy(), abs=1e-5, nan_ok=True)


def test_arrays_frames_sparse_tables_and_indices_agree():
    data, labels = pilot(st.Mixture.isotropic(20), n_l=40, n_u=100)
    names = [None if np.isnan(v) else "ab"[int(v)] for v in labels]
    frame = pd.DataFrame(data).assign(kind=names, sample_id=np.arange(140) * 3)
    found = [
        st.estimate_mixture(data, labels),
        st.estimate_mixture(sparse.csr_array(data), labels[:40], labelled=np.arange(40)),
        st.estimate_mixture(frame, label_column="kind"),
    ]
    assert [recommended(each)["accuracy"] for each in found] == pytest.approx(
        [recommended(found[0])["accuracy"]] * 3
    )
    assert found[-1].classes.tolist() == ["a", "b"]
    assert "sample_id" in found[-1].dataset.notes[0]


def test_given_priors_undo_balanced_labelling():
    drawn = em.sample_mixture(st.Mixture.isotropic(20, 1, 0.15), n_l=2, n_u=900, rng=0)
    labels = np.full(902, -1)
    for k in (0, 1):
        labels[np.flatnonzero(drawn.classes == k)[:60]] = k
    plain, told = (
        GraphClassifier("ridge", priors=p).fit(drawn.data, labels) for p in (None, [0.15, 0.85])
    )
    right = [np.mean((each.transduction_ == drawn.classes)[labels < 0]) for each in (plain, told)]
    assert right[1] > right[0] + 0.03


def test_rare_classes_get_a_forecast_but_one_label_a_class_cannot():
    data, classes = (part[:400] for part in datasets.load_digits(return_X_y=True))
    labels = np.where(np.arange(400) < 40, classes, -1)
    row = st.estimate_mixture(data, labels, unlabelled=-1).forecast(methods="knn-poisson").rows[0]
    assert row["low"] < run("knn-poisson", data, classes, hidden(classes, 40, 0)) < row["high"]
    with pytest.raises(st.InputError, match="holds labels out"):
        st.estimate_mixture(data, classes[:10], labelled=np.arange(10))


def test_the_check_agrees_and_overrules_a_false_forecast(monkeypatch):
    found = st.estimate_mixture(*pilot(st.Mixture(2.2 * np.eye(3, 20)), n_l=300, n_u=0))
    (row,) = found.check(n_l=40, n_u=100, methods="ridge", trials=10).rows
    assert (row["overruled"], row["check_n_l"], row["check_n_u"]) == (False, 40, 100)
    assert row["simulated"] == pytest.approx(row["accuracy"], abs=0.03)
    monkeypatch.setattr("ssl_theory.estimation.curves._OPTIMISM", (4, 0))
    (row,) = found.check(n_l=40, n_u=100, methods="ridge", trials=10).rows
    assert row["overruled"]
    assert row["accuracy"] == pytest.approx(row["simulated"])


def test_a_saved_estimate_gives_the_same_plan(cli):
    data, labels = pilot(st.Mixture.isotropic(20, 1.5), n_l=60, n_u=200)
    pd.DataFrame(data).assign(label=labels).to_csv("pilot.csv")
    for sizes in ("", "--n-u 50", "--n-u 4000"):
        rows = cli.rows(f"estimate pilot.csv --target 0.85,0.995 {sizes} --save m.json")
        assert cli.rows(f"plan --model m.json --target 0.85,0.995 {sizes}") == rows
    easy, hard = (row for row in rows if row["recommended"])
    assert easy["n_l_low"] <= easy["n_l"] <= easy["n_l_high"]
    assert hard["n_l_high"] is None
    assert json.loads(Path("m.json").read_text())["version"] == 2
    assert cli.by_method("accuracy --model m.json --c-l 1 --c-u 5")["centered"]["accuracy"] > 0.85


def test_a_file_from_the_first_release_opens_whole(cli):
    path = Path(__file__).parent / "data" / "format_1.json"
    saved, model = json.loads(path.read_text()), st.load_model(path)
    assert [model.means.tolist(), model.priors.tolist()] == [saved["means"], saved["priors"]]
    assert [model.covariances[0].tolist()] == saved["covariances"]
    assert "1 = cat, 2 = dog" in " ".join(
        cli(f"plan --model {path} --n-l 9 --n-u 40 --method ridge").stdout.split()
    )


def test_label_writes_every_row_with_calibrated_probabilities(cli):
    drawn = em.sample_mixture(st.Mixture(1.6 * np.eye(3, 15)), n_l=150, n_u=600, rng=0)
    names = np.array(["=a", "b", "c"])[drawn.classes]
    pd.DataFrame(drawn.data).assign(label=np.where(np.arange(750) < 150, names, "")).to_csv(
        "in.csv"
    )
    cli("label in.csv --out out.csv")
    found = pd.read_csv("out.csv")
    right = found.label.str.removeprefix("'") == names
    assert right[:150].all() and (found.probability[:150] == 1).all()
    assert found.probability[150:].mean() == pytest.approx(right[150:].mean(), abs=0.05)
    assert right[150:].mean() > 0.72  # known means give 0.78


def test_a_given_graph(cli):
    classes = np.arange(300) % 3
    weights, labels = em.block_model(classes, q_in=0.12, q_out=0.01, rng=0), hidden(classes, 30, 0)
    pd.DataFrame({"label": labels}).to_csv("nodes.csv", index=False)
    np.savetxt("edges.txt", np.transpose(sparse.triu(weights).coords), fmt="%d")
    rows = cli.rows("estimate nodes.csv --unlabelled -1 --graph edges.txt --save g.json")
    assert {(row["method"][:3], row["unlabelled_helps"]) for row in rows} == {("knn", None)}
    found = GraphClassifier(graph=weights).fit(None, labels).transduction_
    assert np.mean(found == classes) > max(row["low"] for row in rows) > 0.85
    cli("label nodes.csv --unlabelled -1 --graph edges.txt --out out.csv")
    assert pd.read_csv("out.csv").label.tolist() == found.tolist()
    assert "no Gaussian model" in cli.refusal("accuracy --model g.json --c-l 1 --c-u 1")
    again = st.load_estimate("g.json").forecast().rows
    assert [row["low"] for row in again] == pytest.approx([row["low"] for row in rows])


def test_forecasts_on_a_given_graph_are_not_too_low():
    """Scores fade with the distance from a label, which must not pass for doubt."""
    images, digits = datasets.load_digits(return_X_y=True)
    weights, classes = em.knn_graph(images[:600], 10), digits[:600] // 8
    gaps = []
    for seed in range(10):
        labels = hidden(classes, 60, seed)
        known = np.flatnonzero(labels >= 0)
        estimate = st.estimate_mixture(None, labels[known], labelled=known, graph=weights)
        row = recommended(estimate)
        found = GraphClassifier(row["method"], graph=weights).fit(None, labels).transduction_
        gaps.append(row["accuracy"] - np.delete(found == classes, known).mean())
    assert abs(np.mean(gaps)) < 0.025  # twice the standard error


def test_a_long_table_needs_no_square_matrix():
    data, labels = pilot(st.Mixture.isotropic(8, 1.5), n_l=150, n_u=9000)
    tracemalloc.start()
    row = recommended(st.estimate_mixture(data, labels))
    assert tracemalloc.get_traced_memory()[1] < 0.3 * 8 * len(data) ** 2
    tracemalloc.stop()
    assert row["low"] < 0.933 < row["high"]  # Φ(1.5)


@pytest.mark.parametrize("method", ["auto", *MEASURED])
def test_new_rows_in_a_pipeline(method):
    data, classes = datasets.load_wine(return_X_y=True)
    seen = np.arange(len(data)) % 4 > 0
    pipeline = make_pipeline(StandardScaler(), GraphClassifier(method))
    pipeline.fit(data[seen], hidden(classes[seen], 40, 0))
    assert pickle.loads(pickle.dumps(pipeline)).score(data[~seen], classes[~seen]) > 0.85


@parametrize_with_checks([GraphClassifier()])
def test_scikit_learn_s_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ([1] * 20 + [None] * 20, "two classes"),
        ([0, 1, -1, -1] * 10, "unlabelled"),
        (["cat", "Cat", "dog", None] * 10, "only in case"),
        ([0, 1] * 10, "40 are needed"),
    ],
)
def test_bad_labels_are_refused(labels, message):
    with pytest.raises(st.InputError, match=message):
        st.estimate_mixture(np.random.default_rng(0).normal(size=(40, 5)), labels)


def test_a_clean_sweep_of_few_rows_contradicts_nothing():
    assert correction(0.96, 1.0, 0.0, 40) == 0
    assert correction(0.7, 1.0, 0.0, 40) < 0 < correction(0.96, 0.8, 0.05, 40)


def test_the_leader_is_named_where_it_has_no_forecast():
    data, classes = datasets.make_moons(200, noise=0.07, random_state=0)
    found = st.estimate_mixture(data, hidden(classes, 30, 0), unlabelled=-1)
    assert [recommended(found, n_u=n)["likely_better"] is None for n in (170, 2000)] == [
        True,
        False,
    ]


def test_doubt_at_very_few_labels_does_not_lower_the_labels_needed():
    estimate = st.estimate_mixture(*pilot(st.Mixture.isotropic(8, 1.2), n_l=80, n_u=300))
    rows = estimate.forecast(n_l=np.arange(2, 30), methods="knn-poisson").rows
    highs = np.array([row["high"] for row in rows])
    target = highs.min() + 0.002
    assert highs[0] > target
    (row,) = estimate.plan(target=target, methods="knn-poisson").rows
    assert row["n_l_low"] > rows[highs.argmin()]["n_l"]
