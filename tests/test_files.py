"""Files as people really save them."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as draw
from scipy.io import savemat

import ssl_theory as st

HALF = [[1, 0.5], [0.5, 1]]


@pytest.fixture
def file(tmp_path):
    def write(content, name="input.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    "text",
    [
        "1,0.5\n0.5,1",
        "1\t0.5\n0.5\t1\n",
        "1;0.5\n0.5;1\n",
        "1;0,5\n0,5;1\n",
        "1 0,5\n0,5 1\n",
        '1,"0,5"\n"0,5",1\n',
        "  1.0e0   5e-1\n  .5   1\n",
        "1, 0.5,\n0.5, 1,\n,,\n",
        "\ufeff1,0.5\r\n\r\n0.5,1\r\n\r\n",
        "Covariance of run 7\n\na,b\n1,0.5\n0.5,1\n",
        "Covariance,\n,\n1,0.5\n0.5,1\n",
        "# made by numpy\n# class means\n1 0.5\n0.5 1\n",
        ",0,1\n0,1.0,0.5\n1,0.5,1.0\n",
        "0,1\n1.0,0.5\n0.5,1.0\n",
        ",a,b\na,1,0.5\nb,0.5,1\n",
        '"","V1","V2"\n"1",1,0.5\n"2",0.5,1\n',
        '"V1" "V2"\n"1" 1 0.5\n"2" 0.5 1\n',
        '"";"a";"b"\n"a";1;0,5\n"b";0,5;1\n',
        "a 1 0.5\nb 0.5 1\n",
        "label,a,b\n4,1,0.5\n9,0.5,1\n",
    ],
)
def test_one_matrix_in_many_spellings(file, text):
    assert st.read_array(file(text)).tolist() == HALF


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# class means\n1 0 0\n-1 0 0\n", [[1, 0, 0], [-1, 0, 0]]),
        ("class means\n1 0 0\n-1 0 0\n", [[1, 0, 0], [-1, 0, 0]]),
        ("0,0,0\n1,1,1\n", [[0, 0, 0], [1, 1, 1]]),
        ("0,1\n1,0\n1,1\n", [[0, 1], [1, 0], [1, 1]]),
        ("1,2\n2,5\n", [[1, 2], [2, 5]]),
        ("x0,x1\n0.0,0.0\n1.0,0.0\n2.0,1.5\n", [[0, 0], [1, 0], [2, 1.5]]),
        (",0\n0,1\n1,0\n2,0\n", [1, 0, 0]),
        ("0,1,2,3,4\n", [0, 1, 2, 3, 4]),
        ("0\n1\n0.5\n", [0, 1, 0.5]),
        ('"x"\n"1" 0.5\n"2" 2\n', [0.5, 2]),
        ("id,mean\n1,0.5\n2,1.5\n", [0.5, 1.5]),
        ("mean\n0,5\n-1,25\n2,75\n", [0.5, -1.25, 2.75]),
        ("0,5\n1\n−2,05\n", [0.5, 1, -2.05]),
        ("Mean of class 1\n3\n4\n", [3, 4]),
        ('Means\n""\nmean\n3\n   \n4\n', [3, 4]),
        ("a,b,c\nm,m,kg\n1,2,3\n", [1, 2, 3]),
        ("2.5", 2.5),
    ],
)
def test_data_are_not_mistaken_for_names(file, text, expected):
    assert st.read_array(file(text)).tolist() == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("1,O.5\n0.5,1\n", "row 1, column 2 holds 'O.5'"),
        ("abc,0.5\n0.5,1\n", "row 1, column 1"),
        ("a,b\n\n1,0.5\n0.5,\n", "row 4, column b is empty"),
        ("#DIV/0!,0.5\n0.5,1\n", "row 1, column 1"),
        ("mean\nabout 0.5\n1\n", "row 2"),
        ("NaN\n0.5\n1\n", "row 1"),
        ('1.0\n""\n2.5\n', "row 2"),
        ("nan,0.5,1\n", "row 1, column 1"),
        ("1,,2\n", "column 2 is empty"),
        ("1.234,5;0\n0;1\n", "row 1, column 1"),
        ("1,234\t2\n2\t5,678\n", "decimals or thousands"),
        ("1,2\n3,4\n5,6,7\n8,9\n", "row 3 has 3 cells"),
        ("0\n0.5\n-1.25\n", "heading or a value"),
        ("C =\n\n   1.0e+03 *\n\n  1.0  0.5\n  0.5  1.0\n", "display scale"),
        ("", "empty"),
        (b"1,\0\1", "not text"),
    ],
)
def test_bad_text_is_refused_with_its_place(file, content, message):
    with pytest.raises(st.InputError, match=f"input.csv: .*{message}"):
        st.read_array(file(content))


def test_binary_formats(tmp_path):
    np.save(tmp_path / "c.npy", HALF)
    np.savez(tmp_path / "c.npz", HALF)
    savemat(tmp_path / "c.mat", {"C": HALF})
    savemat(tmp_path / "both.mat", {"C": HALF, "mu": [1, 2]})
    for name in ("c.npy", "c.npz", "c.mat", "both.mat:C"):
        assert st.read_array(tmp_path / name).tolist() == HALF
    with pytest.raises(st.InputError, match=r"C \(2, 2\), mu.*FILE:NAME"):
        st.read_array(tmp_path / "both.mat")


def test_pickles_and_new_matlab_files_are_refused(file, tmp_path):
    np.save(tmp_path / "objects.npy", np.array([{}], dtype=object))
    np.savez(tmp_path / "objects.npz", np.array([{}], dtype=object))
    for path in (
        tmp_path / "objects.npy",
        tmp_path / "objects.npz",
        file(pickle.dumps(HALF), "p.npy"),
    ):
        with pytest.raises(st.InputError, match=r"pickled.*numpy\.save"):
            st.read_array(path)
    with pytest.raises(st.InputError, match="'-v7'"):
        st.read_array(file(b"MATLAB 7.3 MAT-file".ljust(600), "new.mat"))


FEATURES = np.random.default_rng(0).normal(size=(40, 3)).round(3)
LABELS = np.array([-1, 1, np.nan, np.nan] * 10)


def assert_is_the_table(found):
    assert found.features == pytest.approx(FEATURES, rel=1e-15)  # pandas 2 may miss the last bit
    assert found.labelled.tolist() == np.flatnonzero(~np.isnan(LABELS)).tolist()
    assert found.classes[found.codes].tolist() == [-1, 1] * 10


@pytest.mark.parametrize("missing", ["", "NA", "."])
@pytest.mark.parametrize(
    "options", [{}, {"sep": ";", "decimal": ","}, {"sep": "\t"}, {"quoting": 1}]
)
@pytest.mark.parametrize("columns", [None, ["a", "b", "c"], [400, 410, 420]])
@pytest.mark.parametrize("index", [True, False])
def test_data_sets_from_pandas(file, missing, options, columns, index):
    text = (
        pd.DataFrame(FEATURES, columns=columns)
        .assign(label=LABELS)
        .to_csv(na_rep=missing, index=index, **options)
    )
    found = st.read_dataset(file(text))
    assert_is_the_table(found)
    assert len(found.notes) == index


@pytest.mark.parametrize(
    ("name", "ids"),
    [
        ("n", np.arange(40)[::-1]),
        ("patient_id", np.arange(40) // 2),
        ("file", [f"s{i}" for i in range(40)]),
    ],
)
def test_an_id_column_is_never_silently_a_feature(file, name, ids):
    path = file(
        pd.DataFrame(FEATURES, columns=list("abc"))
        .assign(**{name: ids}, y=LABELS)
        .to_csv(index=False)
    )
    found = st.read_dataset(path)
    assert_is_the_table(found)
    assert name in found.notes[0]
    if name != "file":
        assert st.read_dataset(path, keep=[name]).features.shape == (40, 4)


def test_shuffled_row_names_from_r(file):
    found = st.read_dataset(
        file('"a" "b" "label"\n"52" 0.1 0.2 0\n"7" 0.3 0.4 1\n"9" 0.5 0.6 NA\n')
    )
    assert found.features.tolist() == [[0.1, 0.2], [0.3, 0.4], [0.5, 0.6]]


def test_data_sets_in_binary_and_without_a_header(tmp_path):
    table = np.column_stack([FEATURES, LABELS])
    np.save(tmp_path / "d.npy", table)
    np.savetxt(tmp_path / "d.txt", table)
    np.savetxt(tmp_path / "h.txt", table, header="a b c label")
    np.savez(tmp_path / "d.npz", X=FEATURES, y=LABELS)
    savemat(tmp_path / "d.mat", {"X": FEATURES.T, "y": LABELS})
    for name, column in (
        ("d.npy", "last"),
        ("d.txt", 4),
        ("h.txt", None),
        ("d.npz", None),
        ("d.mat", "y"),
    ):
        assert_is_the_table(st.read_dataset(tmp_path / name, label_column=column))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b,label\n0.1,0.2,0\n0.3,high,1\n", "row 3, column b holds 'high'"),
        ("a,b,kind\n0.1,0.2,0\n0.3,0.4,1\n", "The columns are a, b, kind"),
        ("a,label\n0.1,x\n0.3,y\n0.4,None\n", "could be a class"),
    ],
)
def test_bad_data_sets(file, text, message):
    with pytest.raises(st.InputError, match=message):
        st.read_dataset(file(text))


def test_a_row_of_totals_is_refused():
    with pytest.raises(st.InputError, match="Row 41 holds the totals"):
        st.as_dataset(np.vstack([FEATURES, FEATURES.sum(axis=0)]), [*LABELS, np.nan])


def test_infinity_is_found_in_narrow_floats():
    data = FEATURES.astype("float32")
    assert st.as_dataset(data, LABELS).features.dtype == "float32"
    data[3, 2] = np.inf
    with pytest.raises(st.InputError, match="row 4, column 3"):
        st.as_dataset(data, LABELS)


def test_a_saved_model_opens_unchanged(tmp_path):
    model = st.Mixture(FEATURES[:2], covariances=[np.cov(FEATURES.T), 1 / 3], priors=[0.25, 0.75])
    st.save_model(model, tmp_path / "m.json")
    back = st.load_model(tmp_path / "m.json")
    for a, b in zip(
        (model.means, model.priors, *model.covariances),
        (back.means, back.priors, *back.covariances),
        strict=True,
    ):
        assert a.tolist() == b.tolist()


def test_format_version_1_opens_and_a_later_one_is_refused(file):
    saved = {
        "format": "ssl-theory model",
        "version": 1,
        "classes": ["a", "b"],
        "priors": [0.5, 0.5],
    }
    saved |= {"means": [[-1, 0], [1, 0]], "covariances": [[1, 2]]}
    assert st.load_model(file(json.dumps(saved))).tau == 3
    for text, message in (
        (json.dumps(saved | {"version": 3}), "Upgrade"),
        (json.dumps(saved)[:-9], "not a whole"),
    ):
        with pytest.raises(st.InputError, match=message):
            st.load_model(file(text))


def test_a_failed_write_leaves_the_old_file(file, monkeypatch):
    path = file("an old ssl-theory model")

    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(st.InputError, match="No space"):
        st.save_model(st.Mixture.isotropic(), path)
    assert [each.read_text() for each in path.parent.iterdir()] == ["an old ssl-theory model"]


PIECES = [
    "0",
    "1",
    "2",
    "-3.5",
    "1,5",
    "1e999",
    "9" * 30,
    "nan",
    "a",
    "label",
    "id",
    "#",
    '"',
    ",",
    ";",
    "\t",
    " ",
    "\n",
    "\n",
    "\r",
    "\0",
    "é",
    "٣",
    "|",
    "True",
]


@settings(
    suppress_health_check=[HealthCheck.function_scoped_fixture],
    max_examples=10 * settings().max_examples,
)
@given(
    draw.lists(draw.sampled_from(PIECES), max_size=30).map("".join),
    draw.sampled_from([".csv"] * 8 + [".npy", ".npz", ".mat"]),
)
def test_any_bytes_give_finite_numbers_or_a_message(file, text, suffix):
    path = file(text, f"fuzz{suffix}")
    for read in (
        st.read_array,
        lambda p: st.read_dataset(p, label_column="last").features,
        st.load_model,
    ):
        try:
            assert np.isfinite(read(path)).all()
        except st.InputError as error:
            assert path.name in str(error)
