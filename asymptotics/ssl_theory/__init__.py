"""Predict the accuracy of graph semi-supervised learning without running an experiment."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import (
    ConvergenceError,
    DisconnectedError,
    DoubtfulWarning,
    InputError,
    OutsideTheoryError,
    RefusedSettingError,
    SslTheoryError,
    TooLargeError,
    UnreachedWarning,
)
from .methods import METHODS, Method, Question, register, unregister
from .methods.bayes import predict_bayes
from .methods.centered import predict_centered
from .methods.laplacian import predict_laplacian
from .methods.quadratic import predict_quadratic
from .methods.ridge import predict_ridge
from .methods.self_training import predict_self_training
from .methods.spectral import predict_spectral
from .methods.whitened import predict_whitened
from .model.kernels import Kernel
from .model.mixture import Mixture
from .results.predictions import (
    BayesPrediction,
    CenteredPrediction,
    Prediction,
    QuadraticPrediction,
    SpectralPrediction,
)
from .results.rules import DecisionRule
from .results.scores import BinaryScores, MulticlassScores
from .studies.comparison import compare_methods
from .theory.bayes import unlabelled_data_ratio
from .theory.concentration import distance_concentration, strain_notes

if TYPE_CHECKING:
    from . import continuum, empirical, estimators, figures
    from .estimation import Estimate, estimate_mixture, label_rows, load_estimate
    from .files import as_dataset, load_model, read_array, read_dataset, read_graph, save_model
    from .studies.blocks import predict_blocks
    from .studies.explanation import explain
    from .studies.planning import plan
    from .studies.simulation import simulate
    from .studies.sweeping import sweep
    from .theory.functions import CenteredTheory
    from .theory.precise import bayes_to_digits

# Where each name lives that a plain prediction does not need. These load on first use.
_LAZY = {
    "CenteredTheory": "theory.functions",
    "bayes_to_digits": "theory.precise",
    "explain": "studies.explanation",
    "Estimate": "estimation",
    "as_dataset": "files",
    "estimate_mixture": "estimation",
    "label_rows": "estimation",
    "load_estimate": "estimation",
    "load_model": "files",
    "read_graph": "files",
    "plan": "studies.planning",
    "read_array": "files",
    "read_dataset": "files",
    "save_model": "files",
    "simulate": "studies.simulation",
    "sweep": "studies.sweeping",
    "predict_blocks": "studies.blocks",
}


def __getattr__(name: str) -> Any:
    if name in ("continuum", "empirical", "estimators", "figures"):
        return import_module(f".{name}", __name__)
    if name in _LAZY:
        return getattr(import_module(f".{_LAZY[name]}", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__


__all__ = [
    "METHODS",
    "BayesPrediction",
    "BinaryScores",
    "CenteredPrediction",
    "CenteredTheory",
    "ConvergenceError",
    "DecisionRule",
    "DisconnectedError",
    "DoubtfulWarning",
    "Estimate",
    "InputError",
    "Kernel",
    "Method",
    "Mixture",
    "MulticlassScores",
    "OutsideTheoryError",
    "Prediction",
    "QuadraticPrediction",
    "Question",
    "RefusedSettingError",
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
    "estimators",
    "explain",
    "figures",
    "label_rows",
    "load_estimate",
    "load_model",
    "plan",
    "predict_bayes",
    "predict_blocks",
    "predict_centered",
    "predict_laplacian",
    "predict_quadratic",
    "predict_ridge",
    "predict_self_training",
    "predict_spectral",
    "predict_whitened",
    "read_array",
    "read_dataset",
    "read_graph",
    "register",
    "save_model",
    "simulate",
    "strain_notes",
    "sweep",
    "unlabelled_data_ratio",
    "unregister",
]
