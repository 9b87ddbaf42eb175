"""A model, and forecasts with intervals, from partly labelled data."""

from .forecast import Estimate, estimate_mixture

__all__ = ["Estimate", "estimate_mixture"]
