"""The peer libraries at work. This file runs in their environment, without epivane.

Usage: `python peers.py FUNCTION JOB ANSWER`, where the last two are files of pickled data.
"""

import logging
import os
import pickle
import sys
import time
import warnings
from pathlib import Path

import numpy as np

QUIET = {"enable_progress_bar": False, "enable_model_summary": False, "logger": False}
BUDGET = {"max_steps": 700, "windows_batch_size": 64, "learning_rate": 0.003, "num_lr_decays": 2}


def keras_curves(job: dict) -> tuple[list, float]:
    """Validation losses by (restart, epoch), and the CPU seconds after the imports."""
    import keras
    import tensorflow as tf

    started = time.process_time()
    windows = np.lib.stride_tricks.sliding_window_view(job["scaled"], job["window"] + 1, axis=1)
    parts = np.split(windows.astype(np.float32), [-job["held_out"]], axis=1)
    training, validation = (
        tf.data.Dataset.from_tensor_slices((rows[:, :-1, None], rows[:, -1]))
        for rows in (part.reshape(-1, job["window"] + 1) for part in parts)
    )
    training = training.shuffle(len(training)).batch(job["batch"])
    validation = validation.batch(len(validation)).cache()

    def network(seed: int) -> keras.Model:
        keras.utils.set_random_seed(seed)
        layers = [keras.layers.LSTM(job["units"], unroll=True), keras.layers.Dense(1)]
        return keras.Sequential([keras.Input((job["window"], 1)), *layers])

    # Keras at its fastest: compiled once for all the restarts, and a whole epoch to a call.
    model, optimizer = network(0), keras.optimizers.Adam(job["learning_rate"])
    model.compile(optimizer, "mse", steps_per_execution=len(training))
    optimizer.build(model.trainable_variables)
    fresh, curves = [variable.numpy() for variable in optimizer.variables], []
    for restart in range(job["restarts"]):
        model.set_weights(network(restart).get_weights())
        optimizer.set_weights(fresh)
        fit = model.fit(training, epochs=job["epochs"], validation_data=validation, verbose=0)
        curves.append(fit.history["val_loss"])
    return curves, time.process_time() - started


def neuralforecast_curves(job: dict) -> tuple[list, float]:
    """Validation losses by (restart, epoch), and the CPU seconds after the imports."""
    from neuralforecast import NeuralForecast
    from neuralforecast.losses.pytorch import MSE
    from neuralforecast.models import LSTM

    started = time.process_time()
    series, periods = job["scaled"].shape
    steps = -(-series * (periods - job["window"] - job["held_out"]) // job["batch"])
    curves = []
    for restart in range(job["restarts"]):
        model = LSTM(
            h=1,
            input_size=job["window"],
            encoder_n_layers=1,
            encoder_hidden_size=job["units"],
            decoder_layers=1,
            loss=MSE(),
            scaler_type="identity",
            learning_rate=job["learning_rate"],
            windows_batch_size=job["batch"],
            max_steps=steps * job["epochs"],
            val_check_steps=steps,
            random_seed=restart,
            **QUIET,
        )
        fitted = NeuralForecast([model], freq=1)
        fitted.fit(_frame(job["scaled"]), val_size=job["held_out"])
        curves.append([loss for step, loss in fitted.models[0].valid_trajectories if step])
    return curves, time.process_time() - started


def neuralforecast_grids(job: dict) -> tuple[list, float]:
    """Quantiles (series, horizon, level) of log(1 + x) at each origin, and the CPU seconds."""
    from neuralforecast import NeuralForecast

    started, grids = time.process_time(), []
    for origin in job["origins"]:
        logs, calendar = origin["logs"], origin["calendar"]
        horizon = len(calendar) - logs.shape[1]
        whole = _frame(np.pad(logs, ((0, 0), (0, horizon))), calendar)
        past, ahead = whole[whole.ds < logs.shape[1]], whole[whole.ds >= logs.shape[1]]
        if origin["refit"]:
            window = min(origin["window"], logs.shape[1] // 2)
            model = _forecaster(job, horizon, window, list(whole.columns[3:]))
            fitted = NeuralForecast([model], freq=1)
            fitted.fit(past)
        answer = fitted.predict(past, futr_df=ahead.drop(columns="y"))
        quantiles = answer.iloc[:, -len(job["levels"]) :].to_numpy()
        grids.append(np.sort(quantiles).reshape(len(logs), horizon, -1))
    return grids, time.process_time() - started


def one_forecast(job: dict) -> tuple[None, float]:
    """The seconds on the clock that one forecast of these logs takes, once the library is warm."""
    logs, horizon = job["logs"], job["horizon"]
    if job["model"] == "Chronos-2":
        from chronos import Chronos2Pipeline

        pipeline = Chronos2Pipeline.from_pretrained("amazon/chronos-2", device_map="cpu")

        def work(rows: np.ndarray) -> None:
            pipeline.predict_quantiles(rows[:, None].astype(np.float32), horizon)
    else:
        from statsforecast import StatsForecast
        from statsforecast.models import AutoARIMA

        def work(rows: np.ndarray) -> None:
            whole = _frame(
                np.pad(rows, ((0, 0), (0, horizon))), _two_waves(rows.shape[1] + horizon)
            )
            past, ahead = whole[whole.ds < rows.shape[1]], whole[whole.ds >= rows.shape[1]]
            engine = StatsForecast([AutoARIMA()], freq=1, n_jobs=-1)
            engine.forecast(horizon, past, ahead.drop(columns="y"), level=[50, 95])

    work(logs[:1])
    started = time.perf_counter()
    work(logs)
    return None, time.perf_counter() - started


def rolling(job: dict) -> tuple[np.ndarray, float]:
    """Quantiles (series, origin, horizon, level) of a rolling test, and the seconds it took."""
    logs, horizon, levels = job["logs"], job["horizon"], job["levels"]
    frame = _frame(logs, _two_waves(logs.shape[1]))
    windows = {"n_windows": job["origins"], "step_size": horizon, "refit": job["refit_every"]}
    widths = [round(100 - 200 * level) for level in levels[: len(levels) // 2]]
    if job["model"] == "lstm":
        from neuralforecast import NeuralForecast

        started = time.perf_counter()
        model = _forecaster(job | {"scaler": "standard"}, horizon, 26, list(frame.columns[3:]))
        table = NeuralForecast([model], freq=1).cross_validation(frame, **windows)
        seconds = time.perf_counter() - started
    elif job["model"] == "xgboost":
        from mlforecast import MLForecast
        from mlforecast.utils import PredictionIntervals
        from xgboost import XGBRegressor

        def week_of_year(weeks):
            return weeks % 52.18

        started = time.perf_counter()
        trees = XGBRegressor(learning_rate=0.1, max_depth=4)
        engine = MLForecast([trees], 1, [*range(1, 9), 52], date_features=[week_of_year])
        errors = PredictionIntervals(n_windows=8, h=horizon)
        table = engine.cross_validation(
            frame.iloc[:, :3],
            h=horizon,
            prediction_intervals=errors,
            level=widths,
            **windows,
        )
        seconds = time.perf_counter() - started
    else:
        from statsforecast import StatsForecast
        from statsforecast.models import AutoARIMA, AutoETS

        def run(model, jobs: int) -> tuple:
            started = time.perf_counter()
            engine = StatsForecast([model], 1, n_jobs=jobs)
            table = engine.cross_validation(horizon, frame, level=widths, **windows)
            return table, time.perf_counter() - started

        # Smoothing is so quick that it may do better without workers, or once it is warm.
        ways = [(AutoARIMA(), -1)] if job["model"] == "arima" else [(AutoETS(), 1), (AutoETS(), -1)]
        table, seconds = min((run(*way) for way in ways), key=lambda done: done[1])
    ordered = table.sort_values(["unique_id", "ds"]).drop(
        columns=["unique_id", "ds", "cutoff", "y"]
    )
    return np.sort(ordered.to_numpy()).reshape(len(logs), job["origins"], horizon, -1), seconds


def _two_waves(weeks: int) -> np.ndarray:
    angles = 2 * np.pi * np.outer(np.arange(weeks), [1, 2]) / 52.18
    return np.hstack([np.sin(angles), np.cos(angles)])


def _forecaster(job: dict, horizon: int, window: int, calendar: list[str]):
    from neuralforecast import models
    from neuralforecast.losses.pytorch import DistributionLoss, MQLoss

    shared = {"h": horizon, "input_size": window, "scaler_type": job["scaler"], **BUDGET, **QUIET}
    pinball = MQLoss(quantiles=job["levels"])
    if job["model"] == "nbeats":
        return models.NBEATS(loss=pinball, mlp_units=3 * [[128, 128]], **shared)
    shared["futr_exog_list"] = calendar
    if job["model"] == "lstm":
        sizes = {"encoder_n_layers": 1, "encoder_hidden_size": 64, "decoder_hidden_size": 64}
        return models.LSTM(loss=pinball, **sizes, **shared)
    sizes = {"lstm_n_layers": 1, "lstm_hidden_size": 64, "lstm_dropout": 0}
    student = DistributionLoss("StudentT", quantiles=job["levels"])
    return models.DeepAR(loss=student, valid_loss=pinball, h_train=horizon, **sizes, **shared)


def _frame(values: np.ndarray, calendar: np.ndarray | None = None):
    import pandas as pd

    series, periods = np.indices(values.shape).reshape(2, -1)
    known = {} if calendar is None else {f"x{at}": x[periods] for at, x in enumerate(calendar.T)}
    return pd.DataFrame({"unique_id": series, "ds": periods, "y": values.ravel(), **known})


if __name__ == "__main__":
    os.environ["TF_CPP_MIN_LOG_LEVEL"] = "3"
    logging.disable(logging.WARNING)
    warnings.simplefilter("ignore")
    function, job_file, answer_file = sys.argv[1:]
    answer = globals()[function](pickle.loads(Path(job_file).read_bytes()))
    Path(answer_file).write_bytes(pickle.dumps((*answer, time.process_time())))
