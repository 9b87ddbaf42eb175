"""Predictions beside simulations."""
