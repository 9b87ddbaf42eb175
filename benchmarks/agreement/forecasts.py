"""Forecasts and labels on real data, from random pilots of 100 labels.

The truth is the mean accuracy of the named classifier over fresh random sets of labels.
"""

import warnings
from functools import cache

import numpy as np
from joblib import Parallel, delayed
from scipy import optimize, sparse
from scipy.sparse import csgraph
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler
from sklearn.semi_supervised import LabelSpreading

import ssl_theory as st
from ssl_theory.empirical import graphs
from ssl_theory.estimation.estimate import Estimate
from ssl_theory.estimation.learners import Classifier, Labels, Table, methods_for
from ssl_theory.estimation.measuring import Pilot
from ssl_theory.estimators import GraphClassifier

from ..panel import HELD_OUT, PANEL, extra_file, load, random_labels

_PILOT, _PILOTS = 100, 24
_TRUTHS = (40, 40), (100, 24), (400, 6)  # sizes, and runs at each


def _power_law(learners, labels, sizes, rng):
    """The rival: cross-validated accuracy on subsets of the labels, and a fit of a + b·m⁻ᶜ."""
    counts, curves = np.array([25, 40, 60, 80]), []
    for count in counts:
        runs = []
        for _ in range(5):
            chosen = labels.some(max(count, labels.classes), rng)
            rest = labels.part(np.delete(np.arange(_PILOT), chosen))
            called = (
                Classifier([each.on(labels.part(chosen))]).probabilities[rest.rows].argmax(axis=1)
                for each in learners
            )
            runs.append([np.mean(each != rest.codes) for each in called])
        curves.append(np.mean(runs, axis=0))

    def extended(errors):
        fits = []
        for power in np.linspace(0.1, 1, 10):
            (floor, slope), miss = optimize.nnls(
                np.column_stack([counts**0, counts**-power]), errors
            )
            fits.append((miss, 1 - floor - slope * np.array(sizes) ** -power))
        return min(fits, key=lambda fit: fit[0])[1]

    return np.transpose([extended(errors) for errors in np.transpose(curves)])


def _peers(data, classes, pilots):
    import graphlearning

    standard, weights = (
        StandardScaler().fit_transform(data),
        graphs.weighted_graph(*graphs.search_neighbours(data, 10)),
    )
    thin = (
        data
        if data.shape[1] <= 1000
        else st.empirical.space.Space.of_table(data.shape, data.__getitem__).components.coordinates
    )

    def spreading(rows):
        given = np.where(np.isin(np.arange(len(data)), rows), classes, -1)
        return LabelSpreading(kernel="knn", n_neighbors=10).fit(thin, given).transduction_

    def on_graph(kind):
        return lambda rows: kind(sparse.csr_matrix(weights)).fit_predict(rows, classes[rows])

    peers = {
        "logistic": lambda rows: (
            LogisticRegression(max_iter=1000).fit(standard[rows], classes[rows]).predict(standard)
        ),
        "LDA": lambda rows: (
            LinearDiscriminantAnalysis(solver="lsqr", shrinkage="auto")
            .fit(thin[rows], classes[rows])
            .predict(thin)
        ),
        "LabelSpreading": spreading,
        "Laplace": on_graph(graphlearning.ssl.laplace),
        "Poisson": on_graph(graphlearning.ssl.poisson),
    }
    return {
        name: np.mean([np.delete(peer(rows) != classes, rows).mean() for rows in pilots])
        for name, peer in peers.items()
    }


def _one_set(name, truths, repeats):
    """The table is prepared once, since that does not depend on the labels at this size."""
    warnings.simplefilter("ignore")
    data, classes = load(name)
    rng, methods = np.random.default_rng(5), methods_for(None, True)
    sizes = {min(size, 3 * len(classes) // 4): runs for size, runs in truths}

    def drawn(count):
        rows = random_labels(classes, count, rng)
        return Labels(rows, classes[rows], classes.max() + 1)

    def error(classifier):
        wrong = classifier.probabilities.argmax(axis=1) != classes
        return np.delete(wrong, classifier.learners[0].labels.rows).mean()

    def tuned(labels):
        return [table.tuned(method, labels) for method in methods]

    table = Table.of(data, drawn(_PILOT))
    runs = (
        [[1 - error(Classifier([each])) for each in tuned(drawn(size))] for _ in range(count)]
        for size, count in sizes.items()
    )
    truth = np.array([np.mean(each, axis=0) for each in runs])
    found = {
        "sizes": list(sizes),
        "truth": truth,
        "rows": [],
        "rival": [],
        "auto": [],
        "curves": [],
    }
    pilots = [drawn(_PILOT) for _ in range(repeats)]
    for seed, labels in enumerate(pilots):
        pilot = Pilot(table, labels, tuned(labels), seed)
        estimate = Estimate(None, None, pilot)
        found["rows"].append(
            estimate.table(estimate.levels(np.array(list(sizes)), None), None, details=False).rows
        )
        found["rival"].append(_power_law(pilot.learners, labels, list(sizes), rng))
        found["auto"].append(error(pilot.vote))
        found["curves"].append(pilot.curves)
    return found | {
        "peers": _peers(data, classes, [labels.rows for labels in pilots[:12]]),
        "label": np.mean(found["auto"][:12]),
    }


@cache
def _results(names, truths=_TRUTHS, repeats=_PILOTS):
    present = [name for name in names if load(name) is not None]
    found = Parallel(-1)(delayed(_one_set)(name, truths, repeats) for name in present)
    return dict(zip(present, found, strict=True))


def _judged(found):
    """For each pilot and size: our gap, cover and loss, the rival's gap, and the verdict."""
    methods, truth = methods_for(None, True), found["truth"]
    uses = np.array([method.uses_unlabelled for method in methods])
    gains = truth[:, uses].max(axis=1) - truth[:, ~uses].max(axis=1)
    for rows, rival in zip(found["rows"], found["rival"], strict=True):
        for i, row in enumerate(
            sorted((r for r in rows if r["recommended"]), key=lambda r: r["n_l"])
        ):
            true, helps = (
                truth[i, [m.name for m in methods].index(row["method"])],
                row["unlabelled_helps"],
            )
            wrong = (helps is True and gains[i] <= 0) or (helps is False and gains[i] > 0.01)
            theirs = rival[i].max() - truth[i, rival[i].argmax()]
            yield (
                row["accuracy"] - true,
                row["low"] <= true <= row["high"],
                truth[i].max() - true,
                theirs,
                helps is not None,
                wrong,
            )


def _summary(results):
    judged = np.array([list(_judged(found)) for found in results.values()], dtype=float)
    gap, covered, loss, theirs, given, wrong = judged.reshape(len(results), -1, 3, 6).transpose(
        3, 0, 1, 2
    )
    for i, size in enumerate([*next(iter(results.values()))["sizes"], "all"]):
        part = np.s_[..., i] if i < 3 else np.s_[...]
        biases = 100 * gap[part].reshape(len(results), -1).mean(axis=1)
        worst = np.abs(biases).argmax()
        yield {
            "labels": size,
            "miss": f"{100 * np.abs(gap[part]).mean():.2f}",
            "cross-validation's miss": f"{100 * np.abs(theirs[part]).mean():.2f}",
            "bias": f"{biases.mean():+.2f}",
            "worst set's bias": f"{biases[worst]:+.1f} ({list(results)[worst]})",
            "covered": f"{covered[part].mean():.0%}",
            "loss": f"{100 * loss[part].mean():.2f}",
            "verdict given": f"{given[part].mean():.0%}",
            "verdict wrong": f"{wrong[part].sum() / given[part].sum():.1%}",
        }


def panel():
    yield from _summary(_results(PANEL))


def held_out():
    yield from _summary(_results(HELD_OUT))


def few_labels():
    """On two-class sets that did not shape the allowance for few labels."""
    names = "USPS", "g241c", "australian", "chess", "pima", "ring", "mushroom", "crx"
    yield from _summary(_results(names, ((6, 40), (12, 30), (20, 20)), 8))


def labels():
    """Mean error in per cent at 100 labels."""
    for title, names in (("panel", PANEL), ("held out", HELD_OUT)):
        results = _results(names).values()
        peers = {
            name: np.mean([each["peers"][name] for each in results])
            for name in next(iter(results))["peers"]
        }
        ours = np.mean([each["label"] for each in results])
        row = {"sets": title, "label": f"{100 * ours:.1f}"} | {
            name: f"{100 * error:.1f}" for name, error in peers.items()
        }
        yield row | {"below the best peer": f"{1 - ours / min(peers.values()):.0%}"}


def _citation_graphs():
    for name in ("cora", "citeseer"):
        if (content := extra_file(name)) is not None:
            whole = graphs.undirected(len(content["y"]), *content["edges"].T)
            component = csgraph.connected_components(whole)[1]
            kept = np.flatnonzero(component == np.bincount(component).argmax())
            yield name, whole[kept][:, kept], content["y"][kept].astype(int)


def given_graphs(pilots=40):
    """Forecasts at the pilot's size, from a graph alone."""
    halves = np.arange(1000) % 2
    blocks = st.empirical.block_model(halves, q_in=0.016, q_out=0.005, rng=0)
    for name, weights, classes in (*_citation_graphs(), ("block model", blocks, halves)):
        rng, rows, runs = np.random.default_rng(0), [], []
        for _ in range(pilots):
            known = random_labels(classes, _PILOT, rng)
            found = st.estimate_mixture(None, classes[known], labelled=known, graph=weights)
            rows += [row for row in found.forecast().rows if row["recommended"]]
            given = np.where(np.isin(np.arange(len(classes)), known), classes, -1)
            fits = {m: GraphClassifier(m, graph=weights).fit(None, given) for m in found.methods}
            runs.append(
                {m: np.mean((f.transduction_ == classes)[given < 0]) for m, f in fits.items()}
            )
        truth = [np.mean([run[row["method"]] for run in runs]) for row in rows]
        low, forecast, high = np.transpose(
            [[row[k] for k in ("low", "accuracy", "high")] for row in rows]
        )
        yield {
            "graph": name,
            "miss": f"{100 * np.abs(forecast - truth).mean():.1f}",
            "bias": f"{100 * np.mean(forecast - truth):+.1f}",
            "covered": f"{np.mean((low <= truth) & (truth <= high)):.0%}",
        }


def citations(trials=60):
    """On the largest component, against GraphLearning's Poisson learning."""
    import graphlearning

    for name, weights, classes in _citation_graphs():
        rng = np.random.default_rng(0)
        for each in (1, 5, 20):
            runs = []
            for _ in range(trials):
                rows = np.concatenate(
                    [
                        rng.choice(np.flatnonzero(classes == k), each, replace=False)
                        for k in range(classes.max() + 1)
                    ]
                )
                given = np.where(np.isin(np.arange(len(classes)), rows), classes, -1)
                ours = GraphClassifier(graph=weights).fit(None, given).transduction_
                theirs = graphlearning.ssl.poisson(sparse.csr_matrix(weights)).fit_predict(
                    rows, classes[rows]
                )
                runs.append(
                    [100 * np.delete(found == classes, rows).mean() for found in (ours, theirs)]
                )
            (ours, theirs), gaps = np.mean(runs, axis=0), np.subtract(*np.transpose(runs))
            yield {
                "graph": name,
                "labels a class": each,
                "GraphClassifier": f"{ours:.1f}",
                "Poisson": f"{theirs:.1f}",
                "gap": f"{gaps.mean():+.1f} ± {gaps.std(ddof=1) / trials**0.5:.1f}",
            }
