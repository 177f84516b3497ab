"""Tables of one source, each of which replaces the one before and is added to none of them."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import SequenceMatcher

import numpy as np

from epivane.core.arrays import Bools, Floats
from epivane.reading.columns.records import Records

_ALIKE, _NEARLY_THE_SAME, _SETTLED = 0.5, 0.9, 0.05
_MOST_SOURCES, _FEWEST_SUMS = 20, 6


@dataclass
class Lineage:
    """A source's tables, from the oldest, and what they come to by place and period."""

    tables: list[Records]
    values: Floats

    def kinship(self, table: Records, new: Floats) -> float:
        """Above 1 if a table repeats the numbers; with no period in common, how like its name."""
        likeness = SequenceMatcher(None, table.name, self.tables[-1].name).ratio()
        likeness = max(likeness, SequenceMatcher(None, table.name, self.tables[0].name).ratio())
        if not (cells := self.values + new > 0).any():
            return likeness
        # The latest period alone may have been revised everywhere.
        is_resent = cells.any(0).sum() == 1 and likeness > _NEARLY_THE_SAME
        is_same = self.values == new
        if is_resent or is_same[cells].mean() > _ALIKE:
            return 1 + likeness
        # In a short rolling export, only the oldest period may have settled.
        oldest = np.s_[:, cells.any(0).argmax()]
        gap, size = (np.nansum(x[oldest]) for x in (np.abs(self.values - new), self.values + new))
        is_rolling = table.first_day > self.tables[-1].first_day and gap < _SETTLED * size
        return likeness if is_rolling else 0


def lineages(tables: Iterable[tuple[Records, Floats, Bools]]) -> list[Lineage]:
    """From each table with its values and its places; none if there would be very many."""
    found: list[Lineage] = []
    for table, new, places in tables:
        scores = [each.kinship(table, new) for each in found]
        if max(scores, default=0) >= _ALIKE:
            own = found[int(np.argmax(scores))]
            own.values = replaced(own.values, new, table, places)
            own.tables.append(table)
        elif len(found) == _MOST_SOURCES:
            return []
        else:
            found.append(Lineage([table], new))
    return found


def replaced(old: Floats, new: Floats, later: Records, its_places: Bools) -> Floats:
    """An earlier table's values, brought up to date by a later one of the same source."""
    had, has = ~np.isnan(old), ~np.isnan(new)
    values, periods = np.where(has, new, old), np.asarray(has.any(0))
    if later.omits_zeros:
        span = np.logical_or.accumulate(periods) & np.logical_or.accumulate(periods[::-1])[::-1]
        due = had & its_places[:, None] & span
        # An export has most of its cells again, unlike a few corrections.
        if 3 * np.count_nonzero(due & has) > 2 * np.count_nonzero(due):
            values[due & ~has] = np.nan if (new == 0).any() else 0
    gone, come = np.asarray(had.any(1) & ~has.any(1)), has.any(1) & ~had.any(1)
    both = had.any(0) & periods
    lost, gained = np.nansum(old[gone][:, both], 0), np.nansum(new[come][:, both], 0)
    # Places that were renamed, split or merged have their cases under the new names.
    if np.count_nonzero((lost == gained) & (lost > 0)) > max(np.count_nonzero(lost) / 2, 2):
        values[np.ix_(gone, periods)] = np.nan
    # The row of all places, which a correction of one of them leaves out.
    whole = int(np.nansum(old, 1).argmax())
    is_sum = 2 * old[whole] == np.nansum(old, 0)
    if gone[whole] and is_sum.mean() > _ALIKE and (old[whole, is_sum] > 0).sum() >= _FEWEST_SUMS:
        values[whole, is_sum] = np.nansum(np.delete(values, whole, 0), 0)[is_sum]
    return values
