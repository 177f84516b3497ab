"""From forecasts to decisions: thresholds, exceedance, trend and peak."""
