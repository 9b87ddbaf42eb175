"""Forecasts measured on a user's partly labelled data, and labels for its rows."""

from .estimate import Estimate, estimate_mixture
from .forecasts import Forecasts, load_estimate
from .labelling import label_rows

__all__ = ["Estimate", "Forecasts", "estimate_mixture", "label_rows", "load_estimate"]
