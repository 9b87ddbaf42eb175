"""From the model options to a model, a kernel, and a line that says what was assumed."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import click
import numpy as np

import ssl_theory as st
from ssl_theory import InputError, Kernel, Mixture
from ssl_theory.model.families import COVARIANCES, standard_means
from ssl_theory.model.mixture import two_priors

from .options import take
from .sweeps import NUMBERS, Sweep, grid

Reader = Callable[[str], np.ndarray]
_NUMBERS = ("p", "mu_norm", "rho1", "label_noise")
_OPTIONS = (
    "p",
    "mu_norm",
    "rho1",
    "cov",
    "cov2",
    "mu1",
    "mu2",
    "classes",
    "means",
    "priors",
    "model",
)


@dataclass(frozen=True)
class Setting:
    """What the options describe. Where they sweep, `model` is the first of the models."""

    model: Mixture
    kernel: Kernel
    description: str
    is_default: bool
    label_noise: float
    swept: dict[str, np.ndarray]
    build: Callable[..., Mixture]  # from swept values, as `sweep` calls it


def take_model(options: dict[str, Any], *, may_sweep: bool = False) -> Setting:
    """Remove the model options, and build what they describe."""
    given, kernel = take(options, *_OPTIONS, "label_noise"), _kernel(options.pop("kernel"))
    layout = take(options, "header", "row_names")
    read = cache(lambda path: st.read_array(path, **layout))  # the readers load only if needed
    lists = {name: v for name, v in given.items() if name in _NUMBERS}
    lists |= _family("cov", given.get("cov", ""))
    values = grid(lists)[0]
    swept = {name: v for name, v in values.items() if len(v) > 1}
    if swept and not may_sweep:
        name = "cov" if (first := next(iter(swept))) in COVARIANCES else first
        raise InputError(f"`{name}` takes one value here; only accuracy sweeps over models.")
    given |= {name: v[0].item() for name, v in values.items()}
    noise = given.pop("label_noise", 0.0)
    if "model" in given:
        _refuse_beside("model", given, _OPTIONS[:-1])
        from ssl_theory.files.models import Saved, gaussian_part

        saved = Saved.read(given["model"])
        model, names = gaussian_part(saved, given["model"]), saved.classes
        parts = [f"from {given['model']}"]
        if names:
            parts.append("classes " + ", ".join(f"{k} = {name}" for k, name in enumerate(names, 1)))
    else:
        given |= {"mu_norm": 1.0} if "mu_norm" in swept else {}
        model, parts = _build(given, read)
        parts[0] = (
            "means at the swept distance from their center" if "mu_norm" in swept else parts[0]
        )

    def build(**own: float) -> Mixture:
        return _build(given | own, read)[0] if own else model

    shares = ", ".join(f"{prior:.3g}" for prior in model.priors)
    parts = [
        f"{model.n_classes} Gaussian classes" + f" in p = {model.p}" * ("p" not in swept),
        *parts,
        *["equal priors" if np.ptp(model.priors) == 0 else f"priors {shares}"]
        * ("rho1" not in swept),
        *[f"{100 * noise:g}% of labels wrong"] * bool(noise and "label_noise" not in swept),
        f"kernel {kernel.name}",
    ]
    return Setting(
        model, kernel, "Model: " + "; ".join(parts) + ".", not given, noise, swept, build
    )


def _family(name: str, text: str) -> dict[str, Sweep]:
    """The parameter of a covariance such as toeplitz:0.1, by its family."""
    kind, _, argument = text.lower().partition(":")
    if kind not in COVARIANCES:
        return {}
    try:
        return {kind: NUMBERS.convert(argument, None, None)}
    except click.BadParameter:
        raise InputError(
            f"`{name}` {text!r} needs a number, a list or a range, as in {kind}:0.1."
        ) from None


def _refuse_beside(name: str, given: dict[str, Any], others: tuple[str, ...]) -> None:
    for other in others:
        if other in given:
            raise InputError(
                f"`{name}` already fixes what `{other}` would set; give only one of them."
            )


def _build(given: dict[str, Any], read: Reader) -> tuple[Mixture, list[str]]:
    spreads = {name: _covariance(name, given, read) for name in ("cov", "cov2") if name in given}
    means = _means_from_files(given, read)
    if means is None:
        sized = [len(c) for c in spreads.values() if isinstance(c, np.ndarray) and c.ndim]
        norm = given.get("mu_norm", 1.0)
        classes = given.get("classes", len(given["priors"]) if "priors" in given else 2)
        family = next((kind for kind in COVARIANCES if kind in given), None)
        means = standard_means(given.get("p", sized[0] if sized else 100), norm, classes, family)
        where = f"means at distance {norm:g} from their center"
    else:
        where = "means from " + " and ".join(
            given[k] for k in ("mu1", "mu2", "means") if k in given
        )
    priors = given["priors"].values() if "priors" in given else None
    if "rho1" in given:
        _refuse_beside("rho1", given, ("priors",))
        if len(means) != 2:
            raise InputError(f"`rho1` is for two classes; for {len(means)}, give `priors`.")
        priors = two_priors(given["rho1"])
    found = {name: c(means.shape[1]) if callable(c) else c for name, c in spreads.items()}
    spread, first = f"covariance {given.get('cov', 'identity')}", found.get("cov", 1.0)
    if "cov2" not in found:
        return Mixture(means, first, priors=priors), [where, spread]
    if len(means) != 2:
        raise InputError(f"`cov2` is defined for two classes only; this model has {len(means)}.")
    model = Mixture(means, covariances=[first, found["cov2"]], priors=priors)
    return model, [where, f"{spread} in class 1 and {given['cov2']} in class 2"]


def _means_from_files(given: dict[str, Any], read: Reader) -> np.ndarray | None:
    if "means" in given:
        _refuse_beside("means", given, ("mu1", "mu2", "mu_norm", "classes"))
        means = read(given["means"])
    elif "mu1" in given or "mu2" in given:
        if "mu1" not in given or "mu2" not in given:
            raise InputError("Give both `mu1` and `mu2`.")
        _refuse_beside("mu1", given, ("mu_norm", "classes"))
        first, second = (np.atleast_1d(read(given[name])) for name in ("mu1", "mu2"))
        if first.ndim != 1 or first.shape != second.shape:
            raise InputError(
                f"`mu1` and `mu2` must be vectors of one size; their shapes are {first.shape} "
                f"and {second.shape}."
            )
        means = np.array([first, second])
    else:
        return None
    if means.ndim != 2:
        raise InputError(f"`means` must have one row a class; its shape is {means.shape}.")
    if given.get("p", means.shape[1]) != means.shape[1]:
        raise InputError(f"`p` is {given['p']:g}, but the means have size {means.shape[1]}.")
    return means


def _number(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return None


def _covariance(name: str, given: dict[str, Any], read: Reader) -> Any:
    """A number, an array, or a function of the dimension."""
    text = given[name]
    if text.lower() == "identity":
        return 1.0
    if (variance := _number(text)) is not None:
        return variance
    for kind, values in _family(name, text).items():
        if name == "cov2" and len(values) > 1:
            raise InputError("`cov2` takes one value; only `cov` can be swept.")
        return partial(COVARIANCES[kind], given[kind] if name == "cov" else values.values()[0])
    try:
        return read(text)
    except InputError as error:
        absent = isinstance(error.__cause__, FileNotFoundError)
        hint = " It takes identity, a variance, toeplitz:0.1, power:1, spike:5, or a file." * absent
        raise InputError(f"`{name}` {error}{hint}") from None


def _kernel(text: str | None) -> Kernel:
    if text is None or text.lower() in ("default", "gaussian"):
        return Kernel.gaussian()
    if text.lower() == "linear":
        return Kernel.linear()
    beta = _number(text.lower().removeprefix("gaussian:"))
    if beta is None or not 0 < beta < np.inf:
        raise InputError(
            f"`kernel` must be default, linear, or gaussian:BETA with BETA above 0; got {text!r}."
        )
    return Kernel.gaussian(beta)


def take_sizes(options: dict[str, Any]) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    """Remove the size and tuning options; return their values, and those shaped into a grid."""
    return grid(take(options, "c_l", "n_l", "c_u", "n_u", "e", "theta", "alpha", "a", "b"))
