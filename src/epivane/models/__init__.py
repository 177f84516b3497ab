"""Forecasting models, one family a file."""
