"""Settings that leave a model as the papers' own libraries have it."""

from typing import Any

NETWORK: dict[str, Any] = {
    "pooled": False,
    "context": False,
    "calendar": None,
    "inputs": None,
    "dense": (),
    "dropout": 0,
    "loss": "mse",
    "scaling": "min-max",
    "learning_rate": 0.001,
    "clip": None,
    "batch": 32,
    "batches": None,
    "final_epochs": 0,
    "update_epochs": None,
}
"""A network as Keras builds one by default, without what epivane adds for forecasting."""

STATISTICS: dict[str, Any] = {"transform": "none", "history": 0}
"""A statistical model of all the values as they are, not of the logs of the recent ones."""

PROPHET = STATISTICS | {"anchor": False}

ARIMA = STATISTICS | {"season": False, "estimation": "ml"}
SEARCHED_ARIMA = ARIMA | {"test": "adf", "criterion": "aic"}
