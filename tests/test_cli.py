"""The command line, as a user meets it."""

import csv
import io
import json
import os
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as draw

import ssl_theory as st
from ssl_theory.results.tables import write_csv
from ssl_theory_cli.main import main

MAIN = "accuracy --c-l 2 --c-u 8"
PROGRAM = [sys.executable, "-m", "ssl_theory_cli"]
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")


def test_the_main_job(cli):
    shown, rows = cli(MAIN).stdout, cli.by_method(MAIN)
    assert shown.startswith("Best method: self-training, with accuracy 0.8227")
    expected = {"laplacian": 0.7928919109, "centered": 0.8217540454, "spectral": 0.8171438519}
    for method, accuracy in (expected | {"bayes": 0.8227852083}).items():
        assert rows[method]["accuracy"] == pytest.approx(accuracy, abs=5e-11)
        assert f"{accuracy:.4f}" in shown


def test_formats_agree_and_counts_show_the_limit(cli):
    rows = cli.rows("accuracy --c-l 1,2 --c-u 0:10:3 --e 0.5,1")
    counted = cli.rows("accuracy --n-l 100,200 --n-u 0:1000:3 --e 0.5,1")
    assert [row["limit"] for row in counted] == [
        row["accuracy"] for row in rows if row["method"] != "self-training"
    ]
    assert sum(row["method"] == "centered" for row in rows) == 12
    table = list(
        csv.DictReader(
            io.StringIO(cli("accuracy --c-l 1,2 --c-u 0:10:3 --e 0.5,1 --format csv").stdout)
        )
    )
    assert [float(row["error"]) for row in table] == [row["error"] for row in rows]
    assert cli.by_method(MAIN)["whitened"]["alpha"] is None  # infinite


def test_the_table_explains_itself(cli):
    shown = " ".join(cli(f"{MAIN} --cov toeplitz:0.6 --rho1 0.3").stdout.split())
    for text in (
        "Always calling the largest class gives 0.7000",
        "may be out of reach",
        "balanced sign_rule",
        "threshold = -",
        "extension",
    ):
        assert text in shown
    assert "e-784" in cli(f"{MAIN} --mu-norm 60").stdout
    assert "Confusion matrix" in cli(f"{MAIN} --classes 3").stdout


def test_digits_take_sizes_exactly(cli):
    (row,) = cli.rows("explain --n-l 100 --c-u 0.1 --p 300 --digits 30")
    assert (
        row["q_bayes"]
        == st.bayes_to_digits(st.Mixture.isotropic(), c_l="1/3", c_u="1/10", digits=30)["q_bayes"]
    )
    assert cli.by_method(f"{MAIN} --digits 12")["bayes"]["accuracy"] == "0.822785208312"


def test_models_from_files(cli):
    model = st.Mixture.toeplitz(0.3, p=30)
    np.savetxt("c.csv", model.covariances[0], delimiter=",")
    np.savez("m.npz", a=model.means[0], b=model.means[1], both=model.means)
    st.save_model(model, "m.json")
    expected = [row["error"] for row in cli.rows(f"{MAIN} --p 30 --cov toeplitz:0.3")]
    for options in (
        "--cov c.csv",
        "--cov c.csv --mu1 m.npz:a --mu2 m.npz:b",
        "--cov c.csv --means m.npz:both",
        "--model m.json",
    ):
        assert [row["error"] for row in cli.rows(f"{MAIN} {options}")] == pytest.approx(
            expected, rel=1e-12
        )
    assert "--cov has size 30" in cli.refusal(f"{MAIN} --cov c.csv --p 5")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("accuracy --c-l -1 --c-u 8", "--c-l must be 0 or more; got -1"),
        ("accuracy --c-l nan --c-u 8", "--c-l"),
        ("accuracy --c-l 2 --c-u lots", "--c-u"),
        ("accuracy --n-l 2.5 --c-u 8", "--n-l must be a whole number"),
        ("accuracy --c-l 2 --n-u 10,000", "one number with commas"),
        ("accuracy --c-l 2 --c-u 0:10:0.5", "START:STOP:COUNT"),
        ("accuracy --c-l 0:1:9999 --c-u 0:1:9999", "the limit is"),
        ("accuracy --c-l 2", "--c-u"),
        (f"{MAIN} --n-l 5", "--c-l and --n-l"),
        (f"{MAIN} --rho1 30", "--rho1 is the share"),
        (f"{MAIN} --e 1 --theta 0.5", "--e and --theta"),
        (f"{MAIN} --alpha 2", "alpha > 5.466"),
        (f"{MAIN} --cov toeplitz", "toeplitz:0.1"),
        (f"{MAIN} --cov2 -1", "--cov2 must be positive"),
        (f"{MAIN} --cov nowhere.csv", "Cannot read"),
        (f"{MAIN} --cov toeplitz:0.1 --p 1000000", "GiB"),
        (f"{MAIN} --kernel cubic", "--kernel"),
        (f"{MAIN} --classes 3 --method spectral", "two classes"),
        (f"{MAIN} --rho1 0.3 --digits 20", "equal priors"),
        (f"{MAIN} --plot a.png", "needs a sweep"),
        ("plan --target 85 --n-u 800", "between 1/2 and 1"),
        ("simulate --c-l 2 --c-u 1e6", "GiB"),
        ("simulate --c-l 2 --c-u 8 --trials 1000000 --plot nowhere/a.png", "Cannot write"),
        ("figure 2 --out a.jpg", ".png, .pdf"),
        ("figure 8 --p 3", "does not take a model"),
        ("figure 3", "--data"),
        ("continuum --n 100 --dim 2 --exponent 1", "--exponent must be above 1"),
    ],
)
def test_bad_input_exits_with_one_message(cli, line, message):
    assert message in cli.refusal(line)
    assert not os.listdir()


def test_each_command_has_its_documented_keys(cli):
    assert {"theory", "simulated", "standard_error"} <= cli.rows(
        "simulate --c-l 1 --c-u 1 --trials 2"
    )[0].keys()
    assert cli.by_method("plan --target 0.82 --n-u 800")["centered"]["reachable"]
    assert cli.rows("explain --c-l 2 --c-u 8")[0]["xi_sup"] == pytest.approx(0.5)
    assert cli.rows("continuum --n 1280 --dim 2 --exponent 4")[0]["value"] == "well-posed"


def write_pilot(classes=("=a", "b$c$"), labelled=120):
    drawn = st.empirical.sample_mixture(
        st.Mixture(2 * np.eye(len(classes), 30)), n_l=labelled, n_u=60, rng=0
    )
    labels = np.where(np.arange(labelled + 60) < labelled, np.array(classes)[drawn.classes], "")
    pd.DataFrame(drawn.data).assign(kind=labels).to_csv("pilot.csv")
    return "pilot.csv --label-column kind"


@pytest.mark.parametrize("classes", [("a", "b"), ("a", "b", "c")])
def test_from_a_pilot_to_a_plan(cli, classes):
    pilot = write_pilot(classes)
    row = cli.by_method(f"estimate {pilot} --n-l 40 --n-u 70 --check --trials 5 --save m.json")[
        "ridge"
    ]
    assert row["low"] < row["accuracy"] < row["high"]
    assert row["simulated"] == pytest.approx(row["accuracy"], abs=0.1)
    saved = cli.by_method("accuracy --model m.json --n-l 40 --n-u 70")["ridge"]
    assert saved["accuracy"] == pytest.approx(row["theory"], abs=0.005)  # the formulas' noise
    assert cli.by_method("plan --model m.json --target 0.7 --n-u 100")["centered"]["reachable"]
    assert cli(f"estimate {pilot}").stdout.startswith("With 120 labels and 60 unlabelled rows, use")
    assert "also an input" in cli.refusal(f"estimate {pilot} --save pilot.csv")


def test_class_names_stay_text(cli):
    # As paths, text leaves only a comment, which holds the source whether or not it was typeset.
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        cli(f"figure 3 --data {write_pilot()} --trials 2 --out a.svg --out a.csv")
    assert "b$c$" in Path("a.csv").read_text(encoding="utf-8")
    drawn = ElementTree.parse("a.svg").iter("{http://www.w3.org/2000/svg}text")
    titles = ["".join(element.itertext()) for element in drawn]
    assert "Classes =a, b$c$" in titles
    stream = io.StringIO()
    write_csv([{"class": "=1+1", "score": -1.5}], stream)
    assert stream.getvalue() == "class,score\n'=1+1,-1.5\n"


def test_an_unnamed_output_is_never_replaced(cli):
    cli("figure 8")
    assert "exists" in cli.refusal("figure 8")


WORDS = [
    "0",
    "1",
    "2",
    "0.5",
    "-1",
    "1e-30",
    "1e30",
    "1e999",
    "nan",
    "inf",
    ":",
    ":3",
    ":log",
    ",",
    " ",
    "x",
    "٣",
    "toeplitz:",
    "gaussian:",
    "",
]
OPTIONS = [
    "--c-l",
    "--c-u",
    "--n-l",
    "--n-u",
    "--e",
    "--theta",
    "--alpha",
    "--p",
    "--mu-norm",
    "--rho1",
    "--cov",
    "--cov2",
    "--kernel",
    "--priors",
    "--target",
]
values = draw.lists(draw.sampled_from(WORDS), min_size=1, max_size=3).map("".join)


@settings(max_examples=5 * settings().max_examples)
@given(
    draw.sampled_from(["accuracy --c-l 2", "explain --c-l 2", "plan --target 0.8 --method ridge"]),
    draw.dictionaries(draw.sampled_from(OPTIONS), values, min_size=1, max_size=2),
)
def test_any_options_give_numbers_or_a_message(command, options):
    words = [
        *command.split(),
        "--c-u",
        "8",
        "--p",
        "19",
        *(word for pair in options.items() for word in pair),
    ]
    result = CliRunner().invoke(main, [*words, "--format", "csv"], catch_exceptions=False)
    assert result.exit_code in (0, 2)
    assert "nan" not in result.stdout.replace(",", " ").split()
    assert result.stdout if result.exit_code == 0 else "Error: " in result.stderr


def test_help_and_the_main_job_import_only_what_they_need():
    for line, unwanted in (
        ("--help", "numpy"),
        (MAIN, "matplotlib pandas mpmath joblib tqdm scipy.stats"),
    ):
        code = "import sys; from ssl_theory_cli.main import main; "
        code += f"main({line.split()}, standalone_mode=False); print(*sys.modules)"
        loaded = subprocess.run(
            [sys.executable, "-c", code], capture_output=True, text=True, check=True
        ).stdout
        assert not set(unwanted.split()) & set(loaded.splitlines()[-1].split())


def test_version_and_completion(cli):
    assert cli("--version").stdout.startswith("ssl-theory, version 0.")
    request = {
        "_SSL_THEORY_COMPLETE": "bash_complete",
        "COMP_WORDS": "ssl-theory ac",
        "COMP_CWORD": "1",
    }
    assert "accuracy" in CliRunner().invoke(main, env=request, prog_name="ssl-theory").stdout


@posix
def test_a_closed_pipe_ends_quietly():
    line = shlex.join(PROGRAM) + " accuracy --c-l 2 --c-u 0:9:9999 --format csv | head -1"
    result = subprocess.run(line, shell=True, capture_output=True, text=True)
    assert (result.stdout[:7], result.stderr) == ("method,", "")


@posix
@pytest.mark.parametrize("workers", ["1", "2"])
def test_ctrl_c_leaves_nothing_behind(tmp_path, workers):
    words = [
        "simulate",
        "--c-l",
        "2",
        "--c-u",
        "8",
        "--trials",
        "99999",
        "--plot",
        "a.png",
        "--workers",
        workers,
    ]
    process = subprocess.Popen(
        PROGRAM + words,
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    time.sleep(4)
    os.killpg(process.pid, signal.SIGINT)
    complaints = process.communicate(timeout=30)[1]
    assert (process.returncode, list(tmp_path.iterdir())) == (130, [])
    assert "Traceback" not in complaints


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_limits_follow_a_memory_cap():
    def run(options):
        line = "ulimit -v 2000000; OPENBLAS_NUM_THREADS=1 "
        line += f"{shlex.join(PROGRAM)} {options} --format json"
        return subprocess.run(line, shell=True, capture_output=True, text=True)

    assert json.loads(run(f"{MAIN} --p 1000000").stdout)[1]["accuracy"] == pytest.approx(
        0.8217540454
    )
    for options in (f"{MAIN} --p 12000 --cov toeplitz:0.1", "simulate --n-l 10 --n-u 20000"):
        result = run(options)
        assert (result.returncode, "GiB can be used" in result.stderr) == (2, True)
