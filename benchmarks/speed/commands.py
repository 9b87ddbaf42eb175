"""Each command as a user runs it, start-up included."""

import compileall
import shlex
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import ssl_theory
import ssl_theory_cli

from ..common import digits, duration, race, seconds

_PROGRAM = str(Path(sys.executable).with_name("ssl-theory"))
_LINES = """
accuracy --c-l 1:5:20 --c-u 0:10:1000 --cov toeplitz:0.3 --format csv
accuracy --c-l 2 --c-u 8 --p 1000000
accuracy --c-l 1 --c-u 4 --p 1500 --cov toeplitz:0.2 --cov2 1.05
accuracy --c-l 1 --c-u 9 --classes 10 --mu-norm 3
accuracy --c-l 2 --c-u 8 --classes 100 --mu-norm 4 --cov toeplitz:0.3
accuracy --n-l 200 --n-u 800
accuracy --c-l 0.5 --c-u 0.1:30:100:log --mu-norm 0.2:2:100 --plot phases.png
explain --c-l 2 --c-u 8
simulate --c-l 2 --c-u 8
simulate --c-l 2 --c-u 8 --p 400 --trials 20
plan --target 0.82 --n-u 800
plan --target 0.83 --label-price 1 --unlabelled-price 0.4 --plot plan.png
plan --target 0.8 --n-u 800 --classes 10 --mu-norm 3
plan --target 0.8 --label-price 1 --unlabelled-price 0.1 --classes 10 --mu-norm 3
blocks --n 1000 --q-in 0.014 --q-out 0.007 --n-l 100
label small.csv --out labels.csv
estimate small.csv
estimate large.csv
figure 2 --theory-only --out figure.png
table 1 --trials 10
continuum --n 1280 --dim 2 --exponent 4
continuum simulate --n 5000 --dim 2 --exponent 3
continuum figure square --out figure.png
"""


def _run(*words, folder=None):
    subprocess.run(words, check=True, capture_output=True, cwd=folder)


def races():
    for package in (ssl_theory, ssl_theory_cli):  # as pip does on installing
        compileall.compile_dir(package.__path__[0], quiet=1)
    jobs = [
        partial(_run, sys.executable, "-c", "import scipy.optimize, click"),
        partial(_run, _PROGRAM, "accuracy", "--c-l", "2", "--c-u", "8"),
        partial(_run, _PROGRAM, "--help"),
    ]
    floor, main, usage = np.min([[seconds(job, 1) for job in jobs] for _ in range(15)], axis=0)
    baseline = "`import scipy.optimize, click`"
    yield race("`accuracy --c-l 2 --c-u 8`", main, baseline, floor, 1 / 1.25)
    yield race("`--help`", usage, baseline, floor, 2)


def times():
    with tempfile.TemporaryDirectory() as folder:
        for name, classes, step in (("small", (2, 6), 10), ("large", range(10), 1)):
            data, labels = digits(*classes)
            labels = np.where(np.arange(len(data)) % step, "", labels.astype(str))
            pd.DataFrame(data.astype(int)).assign(label=labels).to_csv(Path(folder, f"{name}.csv"))
        for line in _LINES.strip().splitlines():
            job = partial(_run, _PROGRAM, *shlex.split(line), folder=folder)
            yield {"command": f"`{line}`", "time": duration(seconds(job, 1))}
