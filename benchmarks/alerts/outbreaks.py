"""Detection beside Farrington's method: on simulated series, on real ones, and on the RKI's."""

import time
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.lib.stride_tricks import sliding_window_view
from scipy import stats

import epivane
from benchmarks.alerts.harness import COMMAND, from_r, panel_of
from benchmarks.figures import report
from benchmarks.tasks import FOLDER, SHARED
from epivane.core.arrays import Bools, Floats, interpolate
from epivane.surveillance.methods.farrington import Farrington
from epivane.surveillance.thresholds import Cells

WEEKS, JUDGED = 364, 49
_FARRINGTON = """suppressMessages(library(surveillance))
judge <- function(y, range, b) suppressWarnings(farringtonFlexible(sts(observed = y), list(
  range = range, b = b, w = 3, noPeriods = 10, pastWeeksNotIncluded = 26, weightsThreshold = 2.58,
  pThresholdTrend = 1, alpha = 0.01, limit54 = c(0, 4), thresholdMethod = "nbPlugin")))"""
_TIMED = 8
_SOURCES = (
    "france_sentinelles germany_gastro germany_survstat germany_survstat_county japan_notifiable "
    "japan_sentinel peru_lambayeque_ari singapore_weekly taiwan_enterovirus tycho_us "
    "us_nndss_state_enteric"
)
_FROM_EACH, _SEED = 200, 2
_RKI = "m1 m2 m3 m4 m5 s1 s2 s3 k1 n1 n2 q1_nrwh q2 h1_nrwrp"
_FORMATS = {
    "False alarms": "{:.2%}",
    **dict.fromkeys(("Sharp found", "Growing found", "Still ahead"), "{:.0%}"),
    "CPU a series": "{:.2f} ms",
    "Speed over R's Farrington": "{:,.0f}×",
}


@dataclass(frozen=True)
class Outbreaks:
    """One in each series. `extra` and `during` are by (series, judged week)."""

    values: Floats
    extra: Floats
    during: Bools
    is_growing: Bools

    @property
    def quiet(self) -> Bools:
        """The weeks outside the outbreak and the two after it."""
        padded = np.pad(self.during, ((0, 0), (2, 0)))
        return np.asarray(~sliding_window_view(padded, 3, axis=1).any(-1))

    def scores(self, alarms: Bools) -> dict[str, float]:
        hits = alarms & self.during
        found, is_later = hits.any(1), np.arange(JUDGED) > hits.argmax(1)[:, None]
        ahead = found * (self.extra * is_later).sum(1) / np.maximum(self.extra.sum(1), 1)
        return {
            "False alarms": alarms[self.quiet].mean(),
            "Sharp found": found[~self.is_growing].mean(),
            "Growing found": found[self.is_growing].mean(),
            "Still ahead": ahead[self.is_growing].mean(),
        }

    def detected(self, method: str, column: str = "alarm") -> Floats:
        table = epivane.detect(panel_of(self.values), periods=JUDGED, threshold=method)
        return table[column].to_numpy().reshape(-1, JUDGED)


def simulated() -> None:
    """The simulated series of Noufaily and others, with R's alarms and its time."""
    table = pl.read_parquet(FOLDER / "outbreaks.parquet")
    column = {name: table[name].to_numpy().reshape(-1, WEEKS) for name in table.columns}
    judged = {name: values[:, -JUDGED:] for name, values in column.items()}
    is_growing = judged["shape"][:, 0] == "growing"
    known = Outbreaks(column["value"], judged["extra"], judged["during"], is_growing)
    script = f"""{_FARRINGTON}
    time <- system.time(for (y in given) judge(y, {WEEKS - JUDGED + 1}:{WEEKS}, 5))
    found <- data.frame(seconds = time[[1]] + time[[2]])"""
    sample = known.values[:: len(known.values) // _TIMED][:_TIMED]
    in_r = from_r(script, pl.DataFrame(sample.T), cached=False).item() / _TIMED
    rows = []
    for method in ("auto", "farrington", "ears"):
        started = time.process_time()
        alarms = known.detected(method).astype(bool)
        seconds = (time.process_time() - started) / len(alarms)
        unlike = int((alarms != judged[method]).sum()) if method in judged else None
        speed = {"CPU a series": 1000 * seconds, "Speed over R's Farrington": in_r / seconds}
        scores = known.scores(alarms) | speed | {"Alarms unlike R's": unlike}
        rows.append({"Method": f"`{method}`", **scores})
    unlike = known.detected("farrington", "threshold") != judged["farrington_threshold"]
    rows[1]["Thresholds unlike R's"] = unlike.sum()
    report("alerts-simulated", rows, _FORMATS, command=f"{COMMAND} simulated")


def real(seed: int = _SEED) -> None:
    """Real weekly series with an outbreak added to each, at an equal rate of false alarms."""
    rng = np.random.default_rng(seed)
    known = _with_outbreaks(
        np.concatenate([_backgrounds(name, rng) for name in _SOURCES.split()]), rng
    )
    ours, latest = known.detected("auto").astype(bool), known.values[:, -JUDGED:]
    cells = Cells.of(panel_of(known.values), np.arange(WEEKS - JUDGED, WEEKS))
    mean, dispersion = Farrington().expected(cells)
    excess = np.maximum(dispersion - 1, 1e-9)
    chances = stats.nbinom.sf(latest - 1, mean / excess, 1 / (1 + excess))
    alpha = np.quantile(chances[known.quiet], ours[known.quiet].mean())
    alarms = {"`auto`": ours, "`farrington`, with α raised to match": chances <= alpha}
    alarms["`farrington`"] = chances <= 0.01
    rows = [
        {"Method": name, "Series": len(each), **known.scores(each)} for name, each in alarms.items()
    ]
    report("alerts-real", rows, _FORMATS, command=f"{COMMAND} real", save=seed == _SEED)


def rki() -> None:
    """The 14 labelled series in R's `surveillance`, from when Farrington has two years to go on."""
    script = f"""{_FARRINGTON}
    found <- do.call(rbind, lapply(strsplit("{_RKI}", " ")[[1]], function(name) {{
      data(list = name); d <- get(name); y <- as.vector(d$observed)[1:209]
      data.frame(name, y, state = as.vector(d$state)[1:209] == 1,
                 farrington = c(rep(NA, 107), alarms(judge(y, 108:209, 2))))
    }}))"""
    table = from_r(script).with_columns(week=pl.int_range(pl.len()).over("name"))
    series = table.partition_by("name")
    alarms = [epivane.detect(panel_of(each["y"].to_numpy()[None]), periods=209) for each in series]
    table = table.with_columns(auto=pl.concat(alarms)["alarm"], spell=pl.col("state").rle_id())
    spans = {"108 to 209": (107, ["auto", "farrington"]), "8 to 209": (7, ["auto"])}
    rows = []
    for span, (first, methods) in spans.items():
        kept = table.filter(pl.col("week") >= first)
        for method in methods:
            alarm = pl.col(method).fill_null(False)
            found = kept.filter("state").group_by("name", "spell").agg(alarm.any())[method]
            false = kept.filter(~pl.col("state")).select(alarm.mean()).item()
            counts = {"Outbreaks": len(found), "Found": found.sum(), "False alarms": false}
            rows.append({"Weeks": span, "Method": f"`{method}`", **counts})
    report("alerts-rki", rows, {"False alarms": "{:.1%}"}, command=f"{COMMAND} rki")


def _backgrounds(source: str, rng: np.random.Generator) -> Floats:
    """Some stretches of seven years before the pandemic, with few gaps and at least some cases."""
    table = pl.read_parquet(SHARED / "corpus" / f"{source}.parquet")
    table = table.filter(pl.col("freq") == "W", pl.col("date") < pl.date(2020, 3, 1))
    stretches = []
    for series in table.partition_by("disease", "location", "unit"):
        values = series["value"].to_numpy().astype(float)
        stretches += [values[end - WEEKS : end] for end in range(len(values), WEEKS - 1, -104)]
    every = np.array(stretches)
    every = every[np.isnan(every).mean(1) < 0.03]
    is_count = (np.nan_to_num(every) % 1 == 0).all(1) & ~(every < 0).any(1)
    every = every[is_count & (np.nanmean(every, axis=1) > 0.5)]
    return np.rint(interpolate(rng.permutation(every)[:_FROM_EACH]))


def _with_outbreaks(values: Floats, rng: np.random.Generator) -> Outbreaks:
    """Sharp and growing in turn, sized in standard deviations about the local level."""
    level = sliding_window_view(np.pad(values, ((0, 0), (4, 4)), "reflect"), 9, axis=1).mean(-1)
    dispersion = np.maximum(((values - level) ** 2).sum(1) / level.sum(1), 1)
    spread = np.sqrt(np.maximum(level, 0.5) * dispersion[:, None])[:, -JUDGED:]
    extra, during = np.zeros(spread.shape), np.zeros(spread.shape, dtype=bool)
    is_growing = np.arange(len(values)) % 2 == 1
    for row, start in enumerate(rng.integers(JUDGED - 11, size=len(values))):
        if is_growing[row]:
            peak = rng.choice([2, 3, 4, 6, 8]) * spread[row, start]
            cases = rng.poisson(peak * 1.4 ** np.arange(-9, 1))
        else:
            size = max(rng.poisson(rng.choice([2, 3, 5, 7, 10]) * spread[row, start]), 1)
            cases = np.bincount(rng.lognormal(0, 0.5, size).astype(int))[:10]
        extra[row, start : start + len(cases)] = cases
        during[row, start : start + len(cases)] = True
    return Outbreaks(
        values + np.pad(extra, ((0, 0), (WEEKS - JUDGED, 0))), extra, during, is_growing
    )
