"""Reading means, covariances, data sets and saved models, and writing without half-done files."""

from .arrays import read_array, read_dataset
from .dataset import as_dataset
from .graphs import read_graph
from .models import load_model, save_model

__all__ = ["as_dataset", "load_model", "read_array", "read_dataset", "read_graph", "save_model"]
