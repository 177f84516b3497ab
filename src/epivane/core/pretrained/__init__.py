"""A small network, trained once on many epidemics, that forecasts a new series in one pass.

The default model and the nowcast both rest on it.
"""
