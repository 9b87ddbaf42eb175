"""Predict the accuracy of graph semi-supervised learning without running an experiment."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import (
    ConvergenceError,
    DisconnectedError,
    InputError,
    OutsideTheoryError,
    SslTheoryError,
    TooLargeError,
    UnreachedWarning,
)
from .kernels import Kernel
from .mixture import Mixture
from .results import BayesPrediction, CenteredPrediction, Prediction, SpectralPrediction
from .theory.bayes import predict_bayes, unlabelled_data_ratio
from .theory.centered import predict_centered, predict_whitened
from .theory.concentration import distance_concentration, strain_notes
from .theory.laplacian import predict_laplacian
from .theory.methods import compare_methods
from .theory.spectral import predict_spectral

if TYPE_CHECKING:
    from . import continuum, empirical, figures
    from .dataset import as_dataset
    from .estimation import Estimate, estimate_mixture
    from .files import load_model, read_array, read_dataset, save_model
    from .planning import plan
    from .simulation import simulate
    from .theory.explanation import explain
    from .theory.functions import CenteredTheory
    from .theory.precise import bayes_to_digits

# Where each name lives that a plain prediction does not need. These load on first use.
_LAZY = {
    "CenteredTheory": "theory.functions",
    "bayes_to_digits": "theory.precise",
    "explain": "theory.explanation",
    "Estimate": "estimation",
    "as_dataset": "dataset",
    "estimate_mixture": "estimation",
    "load_model": "files",
    "plan": "planning",
    "read_array": "files",
    "read_dataset": "files",
    "save_model": "files",
    "simulate": "simulation",
}


def __getattr__(name: str) -> Any:
    if name in ("continuum", "empirical", "figures"):
        return import_module(f".{name}", __name__)
    if name in _LAZY:
        return getattr(import_module(f".{_LAZY[name]}", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__


__all__ = [
    "BayesPrediction",
    "CenteredPrediction",
    "CenteredTheory",
    "ConvergenceError",
    "DisconnectedError",
    "Estimate",
    "InputError",
    "Kernel",
    "Mixture",
    "OutsideTheoryError",
    "Prediction",
    "SpectralPrediction",
    "SslTheoryError",
    "TooLargeError",
    "UnreachedWarning",
    "as_dataset",
    "bayes_to_digits",
    "compare_methods",
    "continuum",
    "distance_concentration",
    "empirical",
    "estimate_mixture",
    "explain",
    "figures",
    "load_model",
    "plan",
    "predict_bayes",
    "predict_centered",
    "predict_laplacian",
    "predict_spectral",
    "predict_whitened",
    "read_array",
    "read_dataset",
    "save_model",
    "simulate",
    "strain_notes",
    "unlabelled_data_ratio",
]
