"""Faults met with public files and under stress. Each test stands for a kind."""

import gzip
import json
import os
import signal
import subprocess
import sys
import time
import unicodedata
import warnings
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import psutil
import pytest
from matplotlib.figure import Figure
from scipy import io, linalg, sparse, stats
from scipy.spatial import distance
from sklearn import datasets
from threadpoolctl import threadpool_info, threadpool_limits

import ssl_theory as st
from ssl_theory import empirical as em
from ssl_theory.figures.panels import simulated

DRAWN = em.sample_mixture(st.Mixture.isotropic(6, 1.5), n_l=50, n_u=30, rng=0)
ORDER = np.random.default_rng(0).permutation(80)
PILOT = pd.DataFrame(DRAWN.data[ORDER].round(3), columns=["Länge", *"bcdef"]).assign(
    label=np.where(ORDER < 50, np.array(["cat", "dog"])[DRAWN.classes[ORDER]], None)
)
CLEAN = st.as_dataset(PILOT, "label")
TEXT = PILOT.to_csv(index=False)


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(content, name="input.csv"):
    content = content.to_csv(index=False) if isinstance(content, pd.DataFrame) else content
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def assert_is_clean(found):
    assert found.features == pytest.approx(CLEAN.features, rel=1e-14)
    assert found.labelled.tolist() == CLEAN.labelled.tolist()
    assert found.codes.tolist() == CLEAN.codes.tolist()


def best(data):
    return next(row for row in st.estimate_mixture(data).forecast().rows if row["recommended"])


def arff_text():
    head = "".join(f"@attribute {name} numeric\n" for name in PILOT.columns[:-1])
    rows = PILOT.to_csv(index=False, header=False, na_rep="?")
    return f"% a note\n@relation pilot\n{head}@attribute label {{cat,dog}}\n@data\n{rows}"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", PILOT.to_csv(index=False, sep=";", decimal=",").encode("cp1252")),
        ("a.txt", PILOT.to_csv(index=False, sep="\t").encode("utf-16")),
        ("a.csv.gz", gzip.compress(TEXT.encode())),
        ("a.csv", "# a remark\n" * 300 + TEXT + "# the end\n"),
        ("a.parquet", PILOT.to_parquet()),
        ("a.arff", arff_text()),
    ],
    ids=["cp1252", "utf-16", "gzip", "comments", "parquet", "arff"],
)
def test_formats_give_the_clean_table(name, content):
    assert_is_clean(st.read_dataset(saved(content, name)))


def test_excel_pipes_and_sparse_formats():
    with pd.ExcelWriter("a.xlsx") as book:
        PILOT.to_excel(book, sheet_name="rows", index=False, startrow=2)
        PILOT.head().to_excel(book, sheet_name="other")
    assert_is_clean(st.read_dataset("a.xlsx:rows"))
    with pytest.raises(st.InputError, match="rows, other"):
        st.read_dataset("a.xlsx")
    line = [sys.executable, "-m", "ssl_theory_cli", "label", "-", "--method", "ridge"]
    assert subprocess.run(line, input=TEXT.encode(), capture_output=True).stdout.count(b"\n") == 81
    datasets.dump_svmlight_file(DRAWN.data, DRAWN.classes, "a.libsvm")
    sparse.save_npz("a.npz", sparse.csr_array(np.column_stack([DRAWN.data, DRAWN.classes])))
    for found in (st.read_dataset("a.libsvm"), st.read_dataset("a.npz", label_column="last")):
        assert found.features.toarray() == pytest.approx(DRAWN.data)
        assert found.codes.tolist() == DRAWN.classes.tolist()


def test_only_the_named_arrays_are_loaded():
    np.savez("a.npz", X=DRAWN.data, y=DRAWN.classes, notes=np.array([{}], dtype=object))
    assert st.read_array("a.npz:X").shape == st.read_dataset("a.npz").features.shape == (80, 6)
    with pytest.raises(st.InputError, match="pickled"):
        st.read_array("a.npz:notes")


@pytest.mark.parametrize(
    "column",
    [1.7e9 + 60.5 * np.arange(80), np.append(1234567, 1234567 + 7919 * ORDER[1:] % 99991)],
    ids=["time", "number"],
)
def test_a_column_s_units_do_not_decide_the_answer(column):
    found = st.read_dataset(saved(PILOT.assign(when=column)))
    assert "Column when varies" in found.notes[0]
    assert best(found)["accuracy"] == pytest.approx(best(CLEAN)["accuracy"], abs=0.03)


def test_a_stray_cell_is_named_and_does_not_spoil_the_forecast():
    table = PILOT.copy()
    table.iloc[10, 0] = -999
    found = st.read_dataset(saved(table))
    assert "row 12, column Länge holds -999" in found.notes[0]
    assert best(found)["accuracy"] == pytest.approx(best(CLEAN)["accuracy"], abs=0.03)


def test_whole_numbers_that_never_repeat_are_a_feature():
    table = PILOT.assign(b=(1e5 * PILOT.b).astype(int) + np.arange(80))
    assert st.read_dataset(saved(table)).features.shape == (80, 6)
    counted = np.column_stack([np.arange(80), CLEAN.features])
    assert st.as_dataset(counted, PILOT.label).features.shape == (80, 7)


def test_categories_gaps_and_dates_are_prepared_with_one_note():
    table = PILOT.assign(colour=["red", "green"] * 40, day=pd.date_range("2024-01-01", periods=80))
    table.iloc[3, 1] = np.nan
    for found in (st.read_dataset(saved(table)), st.as_dataset(table, "label")):
        assert found.features[:2, 6:].tolist() == [[0, 1], [1, 0]]
        assert found.features[3, 1] == pytest.approx(table.b.median())
        (note,) = found.notes
        assert all(part in note for part in ("dates in day", "gaps of b", "categories of colour"))
    words = "shape,size,class\n" + "round,big,a\nflat,small,b\nflat,big,\n" * 3
    assert st.read_dataset(saved(words)).features.shape == (9, 4)


@pytest.mark.parametrize(
    ("text", "option", "shapes"),
    [
        ("400,410,420,430\n2.5,0.1,0.3,1.5\n0.1,1.9,0.2,0.4\n", "header", [(3, 4), (2, 4)]),
        ("0,1,2,3\n4,5,6,7\n8,9,10,11\n", "header", [(3, 4), (2, 4)]),
        ("digit,x0,x1\n3,2.5,0.1\n5,0.1,1.9\n", "row_names", [(2, 3), (2, 2)]),
    ],
)
def test_a_file_with_two_readings_names_the_option_that_settles_it(cli, text, option, shapes):
    flag = "--" + option.replace("_", "-")
    assert flag in cli.refusal(f"accuracy --c-l 1 --c-u 1 --means {saved(text)}")
    assert [st.read_array("input.csv", **{option: v}).shape for v in (False, True)] == shapes
    cli(f"accuracy --c-l 1 --c-u 1 --means input.csv {flag} yes")


def test_a_numeric_header_does_not_become_a_row():
    table = PILOT.set_axis([*range(400, 460, 10), ""], axis=1)
    with pytest.raises(st.InputError, match="header"):
        st.read_dataset(saved(table), label_column="last")
    assert_is_clean(st.read_dataset("input.csv", label_column="last", header=True))


def test_errors_in_a_saved_model_name_its_key(cli):
    st.save_model(st.Mixture.isotropic(2), "m.json")
    for broken in ([None], [[1, -1]]):
        saved(
            json.dumps(json.loads(Path("m.json").read_text()) | {"covariances": broken}), "b.json"
        )
        assert 'key "covariances"' in cli.refusal("accuracy --c-l 1 --c-u 1 --model b.json")


def test_labels_that_look_alike():
    names = [unicodedata.normalize(form, "café au lait") for form in ("NFC", "NFD")]
    names += ["café  au\u200b lait ", "tea"]
    assert len(st.as_dataset(DRAWN.data, names * 20).classes) == 2
    assert "'M' and 'm'" in st.as_dataset(DRAWN.data, ["M", "m", "f", None] * 20).notes[0]
    with pytest.raises(st.InputError, match=r"'1\.1' and '1\.10'"):
        st.read_dataset(saved(PILOT.assign(label=["1.1", "1.10", "1.2", ""] * 20)))
    with pytest.raises(st.InputError, match="could be a class"):
        st.as_dataset(DRAWN.data, [np.nan, *[0, 1, -1] * 26, 0])


def test_masked_labels_are_unknown():
    labels = np.ma.array(DRAWN.classes, mask=np.arange(80) >= 50)
    assert st.as_dataset(DRAWN.data, labels).labelled.tolist() == list(range(50))
    assert em.solve_ridge(DRAWN.data, np.arange(80), labels, a=0).labelled.tolist() == list(
        range(50)
    )


def test_solvers_doubt_minus_one_and_judge_only_known_truth():
    with pytest.warns(st.DoubtfulWarning, match="-1 is taken as a class"):
        em.solve_ridge(DRAWN.data, [0, 1, 2], [0, -1, 1], a=0)
    found = em.solve_ridge(DRAWN.data, DRAWN.labelled, DRAWN.labels, a=0)
    assert found.accuracy(np.where(np.arange(80) < 70, found.predictions, np.nan)) == 1
    with pytest.raises(st.InputError, match="labels are like 0"):
        found.accuracy(DRAWN.classes.astype(str))


@pytest.mark.parametrize(("decay", "lead"), [(0.7, -0.01), (0, 0.015)])
def test_the_default_alpha_is_tuned_on_the_labels(decay, lead):
    model, gains = st.Mixture.toeplitz(decay), []
    for seed in range(5):
        drawn = em.sample_mixture(model, n_l=200, n_u=800, rng=seed)
        given = em.kernel_graph(drawn.data), drawn.labelled, drawn.labels
        ours, plain = (
            f(*given).accuracy(drawn.classes) for f in (em.solve_centered, em.solve_laplacian)
        )
        gains.append(ours - plain)
    assert np.mean(gains) > lead


def test_weights_that_span_many_orders():
    weights = np.zeros((4, 4))
    weights[[0, 2, 3], [2, 3, 1]] = 1e-10, 1, 3e-10
    found = em.solve_laplacian(weights + weights.T, [0, 1], [0, 1], a=0)
    assert found.scores[2:] == pytest.approx([0.5, 0.5])
    data, classes = (part[:600] for part in datasets.load_digits(return_X_y=True))
    weights = np.exp(-0.1 * distance.cdist(data, data, "sqeuclidean"))
    scores = em.solve_laplacian(weights, np.arange(60), classes[:60], a=0).scores
    np.fill_diagonal(weights, 0)
    assert scores[60:] == pytest.approx(weights[60:] @ scores / weights[60:].sum(axis=1)[:, None])
    assert np.mean(scores.argmax(axis=1)[60:] == classes[60:]) > 0.85


def test_repeated_eigenvalues_are_all_found():
    drawn = em.sample_mixture(st.Mixture(50 * np.eye(10)), n_l=30, n_u=900, rng=0)
    found = em.solve_eigenvector(em.knn_graph(drawn.data, 10), drawn.labelled, drawn.labels, s=9)
    assert found.accuracy(drawn.classes) == 1


def test_a_kernel_that_is_too_narrow_is_named():
    weights = em.kernel_graph(DRAWN.data, st.Kernel.gaussian(1e5))
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        em.solve_laplacian(weights, DRAWN.labelled, DRAWN.labels)
    assert any("kernel is so narrow" in str(each.message) for each in caught)


def test_neighbours_beside_a_huge_column():
    data = np.random.default_rng(0).normal(size=(200, 11))
    data[:100, 0] += 1.7e9
    expected = np.argsort(distance.cdist(data, data), axis=1)[:, 1:6]
    assert em.graphs.nearest_neighbours(data, 5).tolist() == expected.tolist()


@pytest.mark.parametrize("p", [30, 300])
def test_sparse_features_give_what_dense_ones_do(p):
    data = sparse.random_array((80, p), density=0.3, rng=0)
    for call in (
        lambda x: em.knn_graph(x, 4).toarray(),
        em.kernel_graph,
        lambda x: em.solve_whitened(x, DRAWN.labelled, DRAWN.labels, alpha=-1).scores,
    ):
        assert call(data) == pytest.approx(call(data.toarray()), abs=1e-9)


def test_harmless_underflow_does_not_raise():
    with np.errstate(all="raise"):
        for model in (st.Mixture.toeplitz(0.01, 200, 60), st.Mixture(40 * np.eye(3, 20))):
            assert st.compare_methods(model, c_l=2, c_u=8).to_rows()[0]["accuracy"] == 1
            assert st.compare_methods(model, n_l=20, n_u=80).to_rows()[0]["accuracy"] == 1
            assert st.explain(model, c_l=2, c_u=8).to_rows()
        assert em.kernel_graph(DRAWN.data, st.Kernel.gaussian(1e5)).min() == 0
        assert best(CLEAN)["accuracy"] > 0.8
        assert st.continuum.assess(1280, dim=2, exponent=20).to_rows()


def test_odd_arguments_are_input_errors():
    given, model = (
        (em.kernel_graph(DRAWN.data), DRAWN.labelled, DRAWN.labels),
        st.Mixture.isotropic(7),
    )
    for call in (
        lambda: em.solve_centered(*given, alpha=[]),
        lambda: em.solve_laplacian(*given, a=[]),
        lambda: st.predict_centered(model, c_l=1, c_u=1, e=[]),
        lambda: st.as_dataset(PILOT, "label", ignore=3),
        lambda: st.simulate(model, n_l=9, n_u=9, source=em.DataSource(DRAWN.data, DRAWN.classes)),
    ):
        with pytest.raises(st.InputError):
            call()


def test_a_trial_that_does_not_settle_is_counted(cli, monkeypatch):
    monkeypatch.setattr("ssl_theory.empirical.passing._MAX_SWEEPS", 60)
    rows = cli.by_method(
        "simulate --n-l 20 --n-u 200 --seed 1 --trials 100 --method bayes --method ridge"
        + " --workers 1"
    )
    assert 0 < rows["bayes"]["failed"] == 100 - rows["bayes"]["trials"]
    assert rows["ridge"]["trials"] == 100


def test_the_caller_s_joblib_settings_are_kept_and_nothing_leaks():
    def where(rng):
        time.sleep(0.01)
        return os.getpid()

    with threadpool_limits(2):
        before = threadpool_info(), list(warnings.filters), signal.getsignal(signal.SIGTERM)
        for config in ({"n_jobs": 1}, {"backend": "threading", "n_jobs": 4}):
            with joblib.parallel_config(**config):
                assert set(em.trials.run_trials([where], [170])[0]) == {os.getpid()}
        assert (threadpool_info(), warnings.filters, signal.getsignal(signal.SIGTERM)) == before


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
@pytest.mark.parametrize(("victim", "status"), [("parent", 143), ("worker", 1)])
def test_a_killed_run_stops_its_workers_with_one_line(victim, status):
    line = "-m ssl_theory_cli simulate --c-l 2 --c-u 8 --trials 99999 --workers 2 --method ridge"
    process = psutil.Popen([sys.executable, *line.split()], stderr=subprocess.PIPE, text=True)
    while len(workers := [c for c in process.children() if "LokyProcess" in str(c.cmdline())]) < 2:
        time.sleep(0.1)
    time.sleep(1)
    process.terminate() if victim == "parent" else workers[0].kill()
    complaints = process.communicate(timeout=30)[1]
    assert (process.returncode, psutil.wait_procs(workers, timeout=5)[1]) == (status, [])
    assert "Traceback" not in complaints
    assert ("Terminated." if victim == "parent" else "was killed") in complaints


def test_extreme_commands_give_a_result(cli):
    assert cli.rows("continuum simulate --n 100 --dim 2 --exponent 100 --trials 2")
    cli("simulate --p 10 --n-l 10 --n-u 1 --trials 2 --plot z.svg")
    assert len(st.figures.figure(1, ax=Figure().add_axes((0.1, 0.1, 0.8, 0.8))).panels) == 2
    assert [
        row["method"] for row in cli.rows("accuracy --c-l 2 --c-u 8 --digits 12 --method bayes")
    ] == ["bayes"]
    assert "laplacian" in list(st.simulate(st.Mixture.isotropic(9), n_l=9, n_u=30, trials=2))


def test_no_output_replaces_something_else(cli):
    pilot = saved(PILOT)
    assert "twice" in cli.refusal(f"estimate {pilot} --save x.csv --plot x.csv")
    assert "not a saved model" in cli.refusal(f"estimate {pilot} --save {saved('mine', 'notes')}")
    assert "also an input" in cli.refusal(f"label {pilot} --out {pilot}")
    result = cli(f"estimate {pilot} --save m.json --plot c.png --format json")
    assert "80 rows of 6 features; 50 labels in 2 classes" in result.stderr
    assert sorted(os.listdir()) == ["c.png", "input.csv", "m.json", "notes"]


def test_bands_use_student_s_t():
    trials = np.random.default_rng(0).normal(size=(5, 1))
    expected = stats.t.interval(0.99, 4, trials.mean(), stats.sem(trials[:, 0]))
    assert np.ravel(simulated("", [0], trials, 0).band) == pytest.approx(expected)


def test_a_graph_in_many_spellings():
    nodes, edges = (
        st.as_dataset(None, [0, 1, None, None]),
        np.array([[0, 1], [1, 2], [3, 2], [1, 0]]),
    )
    expected = linalg.toeplitz([0, 1, 0, 0])
    sparse.save_npz("g.npz", sparse.csr_array(np.triu(expected)))
    io.mmwrite("g.mtx", sparse.coo_array(expected))
    np.save("g.npy", edges.T)
    np.savetxt("g.txt", edges + 1, fmt="%d", header="edges of a path")
    saved(pd.DataFrame(edges, columns=["from", "to"]).assign(weight=2.5), "g.csv")
    for name in ("g.npz", "g.mtx", "g.npy", "g.txt", "g.csv"):
        assert st.read_graph(name, nodes).toarray().tolist() == expected.tolist()
    named = st.read_dataset(saved("id,label\nann,a\nbo,b\ncy,\ndi,\n"))
    found = st.read_graph(saved("source,target\nann,bo\nbo,cy\ndi,cy\n", "e.csv"), named)
    assert found.toarray().tolist() == expected.tolist()
    with pytest.raises(st.InputError, match="first_node"):
        st.read_graph(saved("1,2\n2,3\n"), nodes)
    with pytest.raises(st.InputError, match="'ed', which is not in"):
        st.read_graph(saved("ann,bo\nbo,ed\n"), named)


def test_an_edge_list_s_headings_name_its_columns(cli):
    Path("e.csv").write_text("Weight,Type,Target,Source\n0.5,undirected,1,0\n2,undirected,3,2\n")
    weights = st.read_graph("e.csv", st.as_dataset(None, [0, 1, 0, 1]))
    assert weights[[0, 2, 0], [1, 3, 2]].tolist() == [0.25, 1, 0]
    with pytest.raises(st.InputError, match="punctuation"):
        st.as_dataset(None, ["cat", "cat.", "dog"])


def test_cells_keep_their_spelling_and_no_row_is_lost(cli):
    rows = [
        f"{i:04},{['red', '#ff0000'][i % 2]},{['1', '2', '3', '4+'][i % 4]},"
        + f"0{i % 2}" * (i < 12)
        for i in range(60)
    ]
    Path("a.csv").write_text("id,colour,rooms,label\n" + "\n".join(rows))
    assert cli("label a.csv").stdout.splitlines()[-1].startswith("0059,01,")
    Path("b.csv").write_text(
        "colour,label\n" + "\n".join(",".join(row.split(",")[1::2]) for row in rows)
    )
    assert st.read_dataset("b.csv").features.shape == (60, 2)
    Path("c.arff").write_text(
        '@relation r\n@attribute day date "yyyy-MM-dd"\n@attribute x real\n@attribute class {a,b}\n'
        "@data\n2020-01-01,0.5,a\n2020-01-02,1.5,b\n"
    )
    assert st.read_dataset("c.arff").features.tolist() == [[0.5], [1.5]]


@pytest.mark.parametrize(
    "edges",
    [
        "a b {}\nc d {}",
        "a b\nc d",
        "a b {'weight': 2}\nc d {'weight': 2}",
        ",source,target\n0,a,b\n1,c,d",
    ],
)
def test_named_edges_as_tools_write_them(cli, edges):
    Path("n.csv").write_text("id,label\na,0\nb,\nc,1\nd,\ne,\n")
    Path("e.txt").write_text(edges)
    found = cli("label n.csv --graph e.txt")
    assert [line.split(",")[1] for line in found.stdout.splitlines()[1:5]] == list("0011")
    assert "e,0,0.5," in found.stdout and "No path joins 1 of them" in " ".join(
        found.stderr.split()
    )
