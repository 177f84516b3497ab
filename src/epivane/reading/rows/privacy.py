"""Keeping a line list's own words out of the names of places and diseases, which are published."""

import re
from itertools import compress

import numpy as np
import polars as pl

from epivane.core.arrays import Bools
from epivane.core.messages.message import Message
from epivane.reading.columns import profiles
from epivane.reading.formats.table import NUMBER, ROW, Table, is_blank
from epivane.reading.log import Log
from epivane.reading.questions import HINT, Question
from epivane.reading.words import lexicon as lex
from epivane.reading.words.headings import Role, mentions, words
from epivane.reading.words.labels import identity, is_disease_name, sex_of

_RARE, _RARE_SHARE, _FAR_FROM_ONE = 3, 0.01, 8
_GOSSIP = lex.vocabulary(
    "call called says said told mother father son daughter wife husband sister brother neighbour "
    "neighbor patient madre padre mae pai contact"
)
_OF_PLACES = (lex.PLACES - lex.FACILITIES) | lex.vocabulary(
    "north south east west central upper lower norte sur sul nord sud"
)
_MOST_WORDS, _MOST_LETTERS = 9, 80


def screened(
    table: Table, columns: list[str], spare: dict[str, Role], log: Log, are_diseases: bool = False
) -> Table:
    """With those cells of some columns emptied that may be a person's name, address or notes."""
    for column in columns:
        texts, codes = table.labels(column)
        uses = np.bincount(codes, minlength=len(texts))
        withheld, doubtful = _judged(table, column, uses, spare, are_diseases)
        withheld |= _unapproved(column, texts, doubtful, log)
        if withheld.any():
            rows = pl.Series(withheld[codes])
            log.warn(
                "privacy",
                Message(
                    "privacy.withheld",
                    "{name}: {count, plural, one {# cell} other {# cells}} of {column, quoted} may "
                    "hold a person's details, and went under 'Unknown' (rows {rows, some}).",
                    name=table.name,
                    count=int(rows.sum()),
                    column=column,
                    rows=[str(row) for row in table.frame[ROW].filter(rows)],
                ),
            )
            cells = pl.Series(column, texts).gather(codes).set(rows, None)
            table = table.with_frame(table.frame.with_columns(cells))
    return table


def _judged(
    table: Table, column: str, uses: np.ndarray, spare: dict[str, Role], are_diseases: bool
) -> tuple[Bools, Bools]:
    """By label, whether it is plainly no name, and whether only a person can tell."""
    texts, codes = table.labels(column)
    by_name: dict[str, int] = {}
    for text, count in zip(texts, uses.tolist(), strict=True):
        by_name[identity(text)] = by_name.get(identity(text), 0) + count
    uses = np.array([by_name[identity(text)] for text in texts])
    is_safe = np.array([is_blank(t) or (are_diseases and is_disease_name(t)) for t in texts])
    is_rare = (uses <= max(_RARE, min(_RARE_SHARE * len(table), np.median(uses) / 20))) & ~is_safe
    is_minor = (uses <= max(_RARE, 0.02 * len(table))) & ~is_safe
    withheld = np.array([_is_personal(text, are_diseases) for text in texts]) & ~is_safe
    if are_diseases:
        withheld |= np.array([_is_remark(text) for text in texts])
    if not is_minor.any():
        return withheld, np.zeros(len(texts), dtype=bool)
    private = [c for c, role in spare.items() if _is_private(table, c, role)]
    withheld |= is_minor & _are_found_in(table, private, texts, is_minor)
    usual = [text for text, rare in zip(texts, is_rare | is_safe, strict=True) if not rare]
    if usual:
        shapes = set(map(_shape, usual))
        withheld |= is_rare & np.array([_shape(t) not in shapes | {"", "letters"} for t in texts])
    rare_rows = is_rare[codes]
    withheld[codes[rare_rows][_are_misaligned(table, rare_rows, spare)]] = True
    # Where many labels are rare and nobody is named, one more is no surprise.
    is_expected = not private and np.count_nonzero(uses <= 2 * _RARE) >= 10 and uses.max() > 1
    is_wordy = np.array([could_be_a_person(text) for text in texts])
    if not any(text[0].islower() for text in usual):
        is_wordy |= np.array([text[:1].islower() for text in texts])
    is_wordy |= bool(private and usual) and np.count_nonzero(is_rare) <= len(usual) + 5
    # A small place has others nearly as small beside it; a name in the wrong column stands alone.
    if usual and not are_diseases and uses[(uses > 1) & ~is_safe].min() >= _FAR_FROM_ONE:
        is_wordy |= np.array([text.isalpha() for text in texts])
    return withheld, is_rare & is_wordy & ~withheld & (not is_expected)


def _unapproved(column: str, texts: list[str], doubtful: Bools, log: Log) -> Bools:
    key = f"rare:{column}"
    if not (new := log.judge.uncovered(key, compress(texts, doubtful))):
        return np.zeros(len(texts), dtype=bool)
    asks = Message(
        "privacy.asks",
        "{column, quoted} has {labels} on very few rows. May those be published?",
        column=column,
        labels=[f"'{text}'" for text in new],
    )
    choices = {
        "withhold": Message("privacy.withhold", "No: count their rows under 'Unknown'."),
        "publish": Message("privacy.publish", "Yes: they are names of places or diseases."),
    }

    question = Question(key, asks, choices, is_kept=False)
    question.covers = lambda choice: new if choice == "publish" else ()
    why = Message("privacy.why", "A patient's name in the wrong column would look the same.")
    question.favour("withhold", HINT, why)
    return np.isin(texts, new) & (log.decide(question) == "withhold")


def _is_personal(text: str, is_disease: bool) -> bool:
    allowance = 2 if is_disease else 1
    is_long = len(text) > _MOST_LETTERS * allowance or len(text.split()) > _MOST_WORDS * allowance
    has_title = re.match(r"(?i)(mr|mrs|ms|miss|mme|sra)\.? ", text) is not None
    return is_long or has_title or profiles.is_address(text)


def _is_remark(text: str) -> bool:
    """`Contact of a dengue case` names a disease, but is not the name of one."""
    return mentions(text, _GOSSIP) and len(words(text)) > 2


def _is_private(table: Table, column: str, role: Role) -> bool:
    if table.is_numeric(column) and role not in (Role.PRIVATE, Role.IDENTIFIER):
        return False
    if mentions(column, lex.PLACES | lex.CATEGORIES):
        return table.share(column, profiles.is_address) > 0.3
    is_named = mentions(column, lex.NAMES) and role is not Role.IDENTIFIER
    return (
        role is Role.PRIVATE
        or is_named
        or (role is Role.UNKNOWN and profiles.is_free_text(table, column))
    )


def _are_found_in(table: Table, private: list[str], texts: list[str], wanted: Bools) -> Bools:
    """Whether each label is also a whole cell of a column of names, addresses or notes."""
    labels = pl.Series(
        [text.lower() for text, is_wanted in zip(texts, wanted, strict=True) if is_wanted]
    )
    found: set[str] = set()
    for column in private:
        cells = table.frame[column].cast(pl.String).str.strip_chars().str.to_lowercase()
        found.update(cells.filter(cells.is_in(labels.implode())))
    return np.array([text.lower() in found for text in texts])


def _are_misaligned(table: Table, rows: Bools, spare: dict[str, Role]) -> Bools:
    """Of some rows, those with words for an age, or with no sex where the sex should be."""
    misfits = np.zeros(int(rows.sum()), dtype=bool)
    for column in (column for column, role in spare.items() if role is Role.STRATUM):
        for fits in (NUMBER.match, sex_of):
            if len(misfits) and table.share(column, fits) > 0.8:
                texts, codes = table.labels(column)
                is_odd = np.array(
                    [len(t) > 13 or not (is_blank(t) or fits(t) or len(t) == 1) for t in texts]
                )
                misfits |= is_odd[codes[rows]]
    return misfits


def _shape(text: str) -> str:
    """Codes of one column are alike: letters, or so many digits, or letters with a number."""
    if text.isdecimal():
        return "digits" if len(text) < 4 else f"{len(text)} digits"
    if any(map(str.isdigit, text)) and not (len(words(text)) == 2 and mentions(text, lex.PLACES)):
        return "mixed" if len(text.split()) < 3 else "long and mixed"
    return "letters" if text else ""


def could_be_a_person(text: str) -> bool:
    has_two_names = sum(len(word) > 1 and word.isalpha() for word in words(text)) > 1
    return has_two_names and " " in text and not mentions(text, _OF_PLACES)
