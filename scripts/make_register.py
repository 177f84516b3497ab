"""Make the walk-through's workbook: a simulated register of dengue, with an office's usual faults.

The districts are fictional. Riverside has an outbreak in the last six weeks.
"""

import datetime as dt
from pathlib import Path

import numpy as np
import polars as pl
import xlsxwriter

FILE = Path(__file__).parents[1] / "docs" / "dengue-register.xlsx"
FIRST, LAST = dt.date(2021, 1, 4), dt.date(2024, 6, 30)
WEEKLY_CASES = {"Hillcrest": 3, "Lakeview": 5, "Old Town": 7, "Riverside": 5, "Westport": 2}
_OUTBREAK_DAYS, _OUTBREAK_RISE = 42, 12
_MEAN_DELAY = 5


def cases(rng):
    """A row for each case that had been reported by the last day."""
    days = np.arange((LAST - FIRST).days + 1)
    season = np.exp(0.7 * np.cos(2 * np.pi * (days - 230) / 365.25))
    mean = np.outer(list(WEEKLY_CASES.values()), season / 7)
    mean[list(WEEKLY_CASES).index("Riverside"), -_OUTBREAK_DAYS:] *= np.geomspace(
        1, _OUTBREAK_RISE, _OUTBREAK_DAYS
    )
    place, onset = np.divmod(np.repeat(np.arange(mean.size), rng.poisson(mean).ravel()), len(days))
    count, names = len(place), np.array(list(WEEKLY_CASES))
    report = onset + rng.negative_binomial(2, 2 / (2 + _MEAN_DELAY), count)
    # A third of all patients go to the hospital in Old Town.
    notifier = np.where(rng.random(count) < 1 / 3, "Old Town", names[place])
    table = pl.DataFrame(
        {
            "Date of onset": np.datetime64(FIRST) + onset,
            "Date reported": np.datetime64(FIRST) + report,
            "District of residence": names[place],
            "Notifying district": notifier,
            "Age": rng.gamma(2.5, 11, count).clip(max=90).astype(int),
            "Sex": rng.choice(["F", "M"], count),
            "Classification": rng.choice(
                ["Confirmed", "Probable", "Discarded", "NC"], count, p=[0.6, 0.25, 0.08, 0.07]
            ),
        }
    )
    known = table.filter(pl.col("Date reported") <= LAST).sort("Date reported", maintain_order=True)
    return known.with_row_index("Case ID", 1001)


def as_typed(table, rng):
    """Dates as text, some onsets unknown, names in capitals, and records entered twice."""

    def sometimes(share, then, column):
        is_struck = pl.lit(pl.Series(rng.random(len(table)) < share))
        return pl.when(is_struck).then(then).otherwise(column).alias(column)

    typed = table.with_columns(pl.col(pl.Date).dt.strftime("%d/%m/%Y")).with_columns(
        sometimes(0.01, None, "Date of onset"),
        sometimes(
            0.05, pl.col("District of residence").str.to_uppercase(), "District of residence"
        ),
    )
    return pl.concat([typed, typed.sample(25, seed=0)]).sort("Case ID")


if __name__ == "__main__":
    generator = np.random.default_rng(1)
    register = as_typed(cases(generator), generator)
    with xlsxwriter.Workbook(FILE) as book:
        book.set_properties({"created": dt.datetime.combine(LAST, dt.time())})
        sheet = book.add_worksheet("Register")
        sheet.write_column(0, 0, ["Dengue case register (simulated)", "Extracted on 30 June 2024"])
        for number, row in enumerate([register.columns, *register.rows()], 3):
            sheet.write_row(number, 0, row)
        sheet.write(len(register) + 5, 0, "NC: not a case after review")
        sheet.set_column(1, 7, 20)
