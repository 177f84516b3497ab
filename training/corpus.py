"""The corpus of real surveillance series, as dense panels."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from epivane.core.arrays import Floats
from epivane.core.periods import Calendar, Period

# Whole countries and diseases that design choices are judged on. The shipped weights see them too.
HELD_OUT = (
    "australia_nndss_monthly",
    "australia_state_monthly",
    "ecdc_erviss",
    "hongkong_flu",
    "india_covid_daily",
    "italy_influnet",
    "nigeria_lassa",
    "opendengue_admin1_monthly",
    "peru_lambayeque_ari",
    "singapore_polyclinic",
    "singapore_weekly",
    "taiwan_enterovirus",
    "yemen_cholera",
    "zika_americas",
)
_PERIODS = {"D": Period.DAY, "W": Period.WEEK, "M": Period.MONTH}


@dataclass(frozen=True)
class Epidemic:
    """One disease in some locations, by (location, period)."""

    source: str
    disease: str
    calendar: Calendar
    values: Floats
    is_rate: bool = False


def load(folder: Path) -> list[Epidemic]:
    epidemics = []
    for file in sorted(folder.glob("*.parquet")):
        rows = pl.read_parquet(file).drop_nulls("value").sort("disease", "unit", "freq", "location")
        groups = rows.partition_by("disease", "unit", "freq", as_dict=True)
        for (disease, unit, freq), group in groups.items():
            dates = group["date"].to_numpy()
            calendar = Calendar(_PERIODS[freq], dates.min().item())
            places, periods = group["location"].rle_id().to_numpy(), calendar.indices(dates)
            values = np.full((places.max() + 1, periods.max() + 1), np.nan, np.float32)
            values[places, periods] = group["value"].to_numpy()
            values[values < 0] = np.nan
            is_rate = unit in ("rate", "percent")
            epidemics.append(Epidemic(file.stem, disease, calendar, values, is_rate))
    return epidemics
