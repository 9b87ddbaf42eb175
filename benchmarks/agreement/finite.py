"""Predictions at a finite size, safe settings and plans, on seeded random models."""

from collections import defaultdict

import numpy as np
from scipy import linalg

import ssl_theory as st


def random_problem(seed):
    """A model of 2 to 10 classes in 20 to 250 dimensions, with 1 to 60 labels a class."""
    rng = np.random.default_rng([seed, 7])
    classes, p = int(rng.choice([2, 2, 2, 2, 3, 3, 5, 10])), int(np.exp(rng.uniform(3, 5.5)))
    variances = [
        np.ones(p),
        linalg.eigvalsh(linalg.toeplitz(rng.uniform(0.2, 0.8) ** np.arange(p))),
        np.arange(1, p + 1) ** -rng.uniform(0.3, 1),
        np.where(np.arange(p) < rng.integers(1, 6), rng.uniform(3, 10), 1),
    ][seed % 4]
    variances = variances / variances.mean()
    means = rng.normal(size=(classes, p)) * variances ** rng.choice([0, 0.5])
    means *= rng.uniform(1, 2.2) * classes**0.25 / np.linalg.norm(means, axis=1).mean()
    priors = rng.dirichlet(np.full(classes, 3.0)) if rng.random() < 0.6 else None
    spreads = [variances] * classes
    if classes == 2 and rng.random() < 0.3:
        spreads[1] = variances * rng.uniform(1.05, 1.3)
    n_l, n_u = classes * int(np.exp(rng.uniform(0, 4.1))), int(np.exp(rng.uniform(4.6, 6.6)))
    return st.Mixture(means, covariances=spreads, priors=priors), n_l, n_u


def _points(gaps):
    return f"{100 * np.mean(np.abs(gaps)):.2f} ({100 * np.max(np.abs(gaps)):.1f})"


def at_size(models=60, trials=200):
    """Each method at its recommended setting: mean (worst) gap to simulation, in points."""
    found = defaultdict(list)
    for seed in range(models):
        model, n_l, n_u = random_problem(seed)
        rule = "sign" if seed % 3 == 0 else "best"
        asked = {"n_l": n_l, "n_u": n_u, "rule": rule, "label_noise": 0.15 * (seed % 5 == 0)}
        methods = st.compare_methods(model, **asked).predictions.keys() - {"bayes"}
        for each in st.simulate(model, **asked, methods=sorted(methods), trials=trials).agreements:
            found[each.method].append(each)
    for method, runs in found.items():
        ratios = [each.prediction.spread / each.spread for each in runs if each.spread > 1e-3]
        yield {
            "method": method,
            "models": len(runs),
            "at the size": _points([each.theory - each.simulated for each in runs]),
            "the limit": _points([each.prediction.limit - each.simulated for each in runs]),
            "spread, predicted over simulated": "{:.2f} to {:.2f}".format(
                *np.percentile(ratios, [5, 95])
            ),
            "most refused": f"{max(each.failed for each in runs) / trials:.1%}",
        }


def plans(count=30):
    """Random questions. Every reachable row of up to 2,000 points is run as printed."""
    shortfalls = defaultdict(list)
    for seed in range(100, 100 + count):
        model, n_l, n_u = random_problem(seed)
        target = st.predict_centered(model, n_l=n_l, n_u=n_u).accuracy - 0.01
        given = [{"n_u": n_u}, {"n_l": n_l}, {"label_price": 1, "unlabelled_price": 0.05}][seed % 3]
        for row in st.plan(model, target=max(target, 1.05 / model.n_classes), **given).rows:
            if row["reachable"] and row["n_l"] + row["n_u"] <= 2000 and row["method"] != "bayes":
                sizes = {key: row[key] for key in ("n_l", "n_u")}
                trials = int(np.clip((row["spread"] / 0.004) ** 2, 50, 2000))
                run = st.simulate(model, **sizes, methods=row["method"], trials=trials)
                shortfalls[row["method"]].append(row["target"] - run[row["method"]].simulated)
    for method, short in shortfalls.items():
        yield {
            "method": method,
            "plans": len(short),
            "worst shortfall, points": round(100 * max(short), 2),
        }
