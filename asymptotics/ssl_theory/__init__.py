"""Predict the accuracy of graph semi-supervised learning without running an experiment."""

from . import empirical
from .dataset import as_dataset
from .errors import (
    ConvergenceError,
    DisconnectedError,
    InputError,
    OutsideTheoryError,
    SslTheoryError,
    TooLargeError,
    UnreachedWarning,
)
from .estimation import Estimate, estimate_mixture
from .files import load_model, read_array, read_dataset, save_model
from .kernels import Kernel
from .mixture import Mixture
from .planning import plan
from .results import BayesPrediction, CenteredPrediction, Prediction, SpectralPrediction
from .simulation import simulate
from .theory.bayes import predict_bayes, unlabelled_data_ratio
from .theory.centered import predict_centered, predict_whitened
from .theory.concentration import distance_concentration, strain_notes
from .theory.explanation import explain
from .theory.functions import CenteredTheory
from .theory.laplacian import predict_laplacian
from .theory.methods import compare_methods
from .theory.precise import bayes_to_digits
from .theory.spectral import predict_spectral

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
    "distance_concentration",
    "empirical",
    "estimate_mixture",
    "explain",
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
