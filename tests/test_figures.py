"""Figures: their numbers, and that they draw."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import ssl_theory as st
from ssl_theory import figures


def series(plot, panel, label):
    return next(each for each in plot.panels[panel].series if each.label == label)


def test_figure_1_circles_the_top_of_each_curve():
    for panel in figures.figure(1).panels:
        for curve, circle in zip(panel.series[::2], panel.series[1::2], strict=True):
            assert 0 <= circle.y - curve.y.max() < 1e-5


def test_figure_2_has_the_theory_inside_the_simulated_band():
    plot = figures.figure(2, model=st.Mixture.isotropic(p=40), trials=12, workers=1)
    theory, found = series(plot, 0, "Centered"), series(plot, 0, "Centered, simulated")
    assert np.interp(8, theory.x, theory.y) == pytest.approx(0.8217540454)
    predicted = np.interp(found.x, theory.x, theory.y)
    assert np.sum((found.band[0] < predicted) & (predicted < found.band[1])) >= 8


def test_figures_6_and_8():
    plot = figures.figure(6)
    assert (
        0
        < np.max(series(plot, 0, "Bayes, ‖μ‖² = 1").y - series(plot, 0, "Centered, ‖μ‖² = 1").y)
        < 0.003
    )
    assert figures.figure(8).to_frame().y.max() == pytest.approx(1.16786, abs=1e-4)


def test_figure_7_and_table_1_put_the_centered_method_ahead_of_the_iterated_one():
    plot = figures.figure(7, model=st.Mixture.isotropic(p=30), trials=15, workers=1)
    assert series(plot, 0, "c_l = 1, best").y > series(plot, 1, "c_l = 1, best").y
    table = figures.table_1(trials=2, workers=1)
    means = table.to_frame().groupby("method").accuracy.mean()
    assert means["centered"] > means["iterated"] > means["laplacian"]
    assert len(figures.table_1_plot(table).draw().axes) == 2


def test_noise_concentrates_the_distances_of_figure_4():
    drawn = st.empirical.sample_mixture(
        st.Mixture(4 * np.eye(2, 50), np.geomspace(9, 0.01, 50)), n_l=70, n_u=0, rng=0
    )
    plot = figures.figure(
        4, data=st.as_dataset(drawn.data, drawn.classes), snr_db=[20, -10], trials=2, workers=1
    )
    clean, noisy = (np.ptp(plot.panels[i].series[0].x) for i in (0, 1))
    assert noisy < 0.7 * clean


def test_figures_draw_on_given_axes():
    axes = Figure().subplots(1, 3)
    figures.figure(2, theory_only=True, ax=axes[:2])
    assert [len(ax.lines) for ax in axes] == [3, 3, 0]
    figures.figure(1, ax=axes[2])
    assert len(axes[0].figure.axes) == 5


@pytest.mark.parametrize(
    "line",
    [
        "accuracy --c-l 1,2 --c-u 0:10:11 --plot",
        "accuracy --c-l 0.1:2:14 --c-u 0:10:15 --plot",
        "accuracy --c-l 1 --c-u 4 --e 0.01:10:9:log --classes 3 --plot",
        "explain --c-l 1 --c-u 4 --plot",
        "explain --c-l 1 --c-u 4 --classes 3 --plot",
        "explain --c-l 1 --c-u 1:9:5 --cov2 1.1 --plot",
        "simulate --p 20 --c-l 1 --c-u 4 --trials 3 --plot",
        "simulate --p 20 --c-l 1 --c-u 2,4 --trials 3 --classes 3 --plot",
        "plan --target 0.82 --n-l 50 --plot",
        "continuum figure line --n 200 --trials 3 --out",
        "continuum figure square --n 300 --out",
    ],
)
def test_every_picture_draws_and_exports_its_numbers(cli, line):
    cli(f"{line} a.pdf")
    cli(f"{line} a.csv")
    assert Path("a.pdf").read_bytes().startswith(b"%PDF")
    assert np.isfinite(pd.read_csv("a.csv")[["x", "y"]]).all(axis=None)
