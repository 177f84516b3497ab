"""Records that share a case id: updates of one case, or different people."""

import numpy as np
import polars as pl

from epivane.core.messages.message import Message
from epivane.reading.columns.layout import Layout
from epivane.reading.formats.table import Table, count_distinct
from epivane.reading.log import Log
from epivane.reading.questions import HINT, SIGN, STRONG, Question
from epivane.reading.words import lexicon as lex
from epivane.reading.words.headings import Role, mentions


def once_each(table: Table, layout: Layout, log: Log) -> Table:
    column = layout.ids[0]
    ids = table.frame[column]
    different = count_distinct(ids.hash().to_numpy().view(np.int64))
    if different + max(ids.null_count() - 1, 0) == len(ids):
        return table
    key = pl.struct(column, *layout.categories)
    is_filled = pl.col(column).cast(pl.String).str.contains("[0-9A-Za-z]{2}|[0-9]").fill_null(False)
    is_filled &= ~pl.col(column).cast(pl.String).str.to_lowercase().is_in(lex.MISSING)
    is_earlier = table.frame.select(~key.is_last_distinct() & is_filled).to_series().to_numpy()
    if not is_earlier.any():
        return table
    choices = {
        "once": Message("repeats.once", "One case each: the last record stands."),
        "all": Message("repeats.all", "Each record is a case of its own."),
    }
    asks = Message(
        "repeats.asks",
        "In {name}, some records share their {column, quoted}. Are they one case each?",
        name=table.name,
        column=column,
    )
    question = Question("repeated_ids", asks, choices)
    _weigh_repeats(question, table.frame.filter(key.is_duplicated() & is_filled), layout)
    if log.decide(question) == "all":
        return table
    log.say(
        "duplicates",
        Message(
            "repeats.dropped",
            "{name}: dropped {count, plural, one {# row} other {# rows}} whose {column, quoted} "
            "comes again later.",
            name=table.name,
            count=int(is_earlier.sum()),
            column=column,
            advice=Message("repeats.count_all", "To count them, add `answers=repeated_ids=all`."),
        ),
    )
    # A later record may hold only what is new, such as a test's result.
    used = {
        *layout.when.used,
        *layout.when.others,
        *layout.where.levels,
        *layout.having(Role.STRATUM),
    }
    gaps = [own for own in table.columns if own in used and table.frame[own].has_nulls()]
    if gaps:
        merged = (
            pl.when(is_filled).then(pl.col(gaps).forward_fill().over(key)).otherwise(pl.col(gaps))
        )
        table = table.with_frame(table.frame.with_columns(merged))
    return table.filter(~is_earlier)


def _weigh_repeats(question: Question, repeats: pl.DataFrame, layout: Layout) -> None:
    """An update keeps the person and the date. Ids that start again in each district do not."""
    person = [c for c in layout.having(Role.STRATUM) if mentions(c, lex.AGES | lex.SEXES)]
    person += layout.where.levels[:1]

    def agree(columns: list[str]) -> pl.Expr:
        return pl.all_horizontal(True, *(pl.col(c).drop_nulls().n_unique() <= 1 for c in columns))

    groups = repeats.group_by(layout.ids[0], *layout.categories).agg(
        same_person=agree(person), same_day=agree(layout.when.used)
    )
    same_person, same_day = (float(groups[c].to_numpy().mean()) for c in groups.columns[-2:])
    why = Message(
        "repeats.alike",
        "Of such records, {person, percent} agree on the person and {day, percent} on the date.",
        person=same_person,
        day=same_day,
    )
    if same_person >= 0.8:
        question.favour("once", STRONG if same_day >= 0.8 else SIGN, why)
    else:
        is_clear = same_person < 0.3 and same_day < 0.3 and len(groups) > 4
        question.favour("all", STRONG if is_clear else HINT, why)
