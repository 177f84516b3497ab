"""Each network, with its defaults, learns a process whose best forecast is known."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from epivane.core.panel import Target
from epivane.core.quantiles import LEVELS
from epivane.core.replay import Protocol, replay
from epivane.core.scores import covered, log_wis
from epivane.models.registry import BUILT_IN, create
from tests.panels import make_panel

NETWORKS = [name for name, home in BUILT_IN.items() if home.startswith("neural")]


@pytest.mark.parametrize("name", NETWORKS)
def test_it_comes_close_to_the_true_distribution_of_a_cycle(name):
    # Under three years, and at six places, the shapes are the conformance suite's.
    rng, periods, origins = np.random.default_rng(0), 150, tuple(range(125, 146, 2))
    waves = np.sin(2 * np.pi * (np.arange(periods) / 11 + rng.uniform(size=(6, 1))))
    means = rng.uniform(100, 300, (6, 1)) * np.exp(0.7 * waves)
    panel = make_panel(rng.poisson(means))
    past = replay(create(name), panel, Protocol(4, origins, refit_every=None))
    future = np.array([means[:, origin + 1 : origin + 5] for origin in origins])
    best = log_wis(stats.poisson.ppf(LEVELS, future[..., None]), past.observed).mean()
    assert not past.failures
    assert log_wis(past.grid, past.observed).mean() < 1.6 * best  # `flat` scores ten times it.
    assert covered(past.grid, past.observed, 0.95).mean() > 0.85


def test_narnn_learns_a_chaotic_map_that_no_linear_model_can():
    x = [0.3]
    for _ in range(400):
        x.append(3.9 * x[-1] * (1 - x[-1]))
    panel = make_panel(1000 * np.array(x))
    model = create("narnn", window=1, scaling="symmetric", epochs=200, patience=None)
    past = replay(model, panel, Protocol(2, tuple(range(380, 398)), refit_every=None))
    assert np.abs(past.point - past.observed).mean() < 0.05 * panel.values.std()


def test_deepar_forecasts_small_rates_without_rounding_them():
    rates = np.random.default_rng(0).normal(0.4, 0.02, (6, 70))
    panel = replace(make_panel(rates), targets=(Target("positivity", "rate"),))
    grid = create("deepar").fit(panel, 4).forecast(panel).at([0.025, 0.5, 0.975])
    np.testing.assert_allclose(grid.mean((0, 1)), [0.36, 0.4, 0.44], atol=0.015)
