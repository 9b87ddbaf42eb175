"""Predict the accuracy of graph semi-supervised learning without running an experiment."""

from .errors import (
    ConvergenceError,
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
from .theory.explanation import explain
from .theory.functions import CenteredTheory
from .theory.laplacian import predict_laplacian
from .theory.methods import compare_methods
from .theory.precise import bayes_to_digits
from .theory.spectral import predict_spectral
from .planning import plan
from .simulation import simulate
from . import empirical
from .estimation import Estimate, estimate_mixture
from .files import load_model, read_array, read_dataset, save_model
