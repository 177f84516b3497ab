from importlib.util import find_spec

import numpy as np
import pytest

from epivane.core.errors import ModelError
from epivane.models.chronos import Chronos
from tests.panels import make_panel, seasonal_counts

INSTALLED = find_spec("chronos") is not None
needs_extra = pytest.mark.skipif(not INSTALLED, reason="needs the chronos extra")
SMALL = "amazon/chronos-bolt-tiny"


@pytest.mark.skipif(INSTALLED, reason="the chronos extra is installed")
def test_without_the_extra_it_says_how_to_install_it():
    with pytest.raises(ModelError, match=r"pip install .*\[chronos\]"):
        Chronos().fit(make_panel([1, 2, 3]), 1)


@needs_extra
def test_its_quantiles_are_the_checkpoints_own():
    import torch
    from chronos import BaseChronosPipeline

    panel, levels = make_panel(seasonal_counts()), [0.1, 0.5, 0.9]
    ours = Chronos(checkpoint=SMALL, transform="none").fit(panel, 4).forecast(panel)
    theirs, _ = BaseChronosPipeline.from_pretrained(SMALL).predict_quantiles(
        torch.tensor(panel.values).float(), prediction_length=4, quantile_levels=levels
    )
    np.testing.assert_allclose(ours.at(levels), theirs, rtol=1e-4)


@needs_extra
def test_chronos_2_uses_a_covariate_that_is_known_ahead():
    rain = np.random.default_rng(0).normal(size=(1, 200))
    panel = make_panel(100 * np.exp(0.5 * rain), covariates={"rain": rain})
    past = panel.until(195, known_ahead=4)
    forecast = Chronos().fit(past, 4).forecast(past)
    np.testing.assert_allclose(forecast.point, panel.values[:, 196:], rtol=0.15)


@needs_extra
def test_a_folder_without_a_checkpoint_gets_a_clear_error(tmp_path):
    with pytest.raises(ModelError, match="cannot be loaded"):
        Chronos(checkpoint=str(tmp_path)).fit(make_panel([1, 2, 3]), 1)


def test_a_covariate_that_is_steady_within_its_history_is_pointed_out():
    panel = make_panel(seasonal_counts(1), covariates={"rain": (np.arange(156.0) < 50)[None] * 1.0})
    assert [each.code for each in Chronos(history=100).idle_settings(panel, 4)] == ["idle.steady"]
    assert not list(Chronos().idle_settings(panel, 4))
