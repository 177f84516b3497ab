"""Which cases of a list died."""

from functools import partial

from epivane.core.arrays import Bools
from epivane.core.messages.message import Message
from epivane.reading.columns.roles import columns_named
from epivane.reading.formats.table import ROW, Table, is_blank
from epivane.reading.log import Log
from epivane.reading.periods.spellings import NO_DATE, stamp
from epivane.reading.questions import HINT, STRONG, Question
from epivane.reading.rows.cells import ticked
from epivane.reading.words import lexicon as lex
from epivane.reading.words.headings import count_kind, mentions, says_more_than, words
from epivane.reading.words.verdicts import is_denial, is_known_status

NONE = "none"
_DIED = lex.COUNTS["deaths"] | lex.vocabulary(
    "muerto muerta obito decede decedee mort morte fatal expired dcd doa rip fallecio fallecida die"
)
_ALIVE = lex.COUNTS["recovered"] | lex.vocabulary("alive released recuperado vivo cura gueri")
_OUTCOMES = (
    _DIED
    | _ALIVE
    | lex.vocabulary(
        "cured survived improved referred transferred absconded lama dama lost alta curado vivant "
        "sorti"
    )
)
_OF_OTHERS = (lex.PLACES - lex.vocabulary("hospital facility state estado etat")) | lex.vocabulary(
    "cause contact funeral age animal dog poultry bird birds livestock mother father parent baby "
    "fetus foetus fetal pregnancy household family familia famille relative contacto contato "
    "exposure epizootia source index"
)
_KIN = lex.vocabulary("mother father parent sibling brother sister wife husband madre padre")
# Over dates, DOA is that of admission.
_OTHER_DATES = lex.vocabulary("discharge discharged egreso alta sortie recovery transfer doa")
_OF_THE_CASE = (_DIED | _OUTCOMES | lex.OUTCOMES | lex.TIME_PARTS["date"]).union(
    lex.vocabulary(
        "patient paciente case caso final finale status estado statut vital hospital discharge "
        "clinical clinica disease illness maladie treatment current from this "
        "community facility arrival"
    )
)
_CIRCUMSTANCES = lex.vocabulary("cause causa place lugar lieu local").union(_DIED, lex.FILLER)
_MOST_OUTCOMES = 12


def deaths_columns(table: Table, times: list[str], log: Log) -> list[str]:
    """Those that say in words or by a date who died. One in codes is used on request."""
    if any(count_kind(column) == "deaths" for column in times):
        return []
    columns = [c for c in table.columns if c not in times and _may_tell(table, c)]
    own = [column for column in columns if _is_own(table, column)]
    choices = {
        ",".join(some): Message("deaths.column", "Deaths are in {column, quoted}.", column=some)
        for some in (own, *([column] for column in columns))
        if some
    }
    choices[NONE] = Message("deaths.none", "Deaths are not counted.")
    asks = Message("deaths.asks", "Which column of {name} tells of deaths?", name=table.name)
    question = Question("deaths_column", asks, choices, NONE, partial(columns_named, table, NONE))
    question.is_kept = False  # The first death may come next week.
    likely = [c for c in columns if _is_plain(table, c) or _is_lettered(table, c)]
    likely.sort(key=_describes_deaths)
    if own or likely:
        question.favour(",".join(own or likely[:1]), STRONG if own else HINT)
    if (choice := log.decide(question)) != NONE:
        chosen = table.named(choice)
        message = Message("deaths.counted", "Deaths are from {column, quoted}.", column=chosen)
        log.say("columns", message)
        _point_out_unknown(table, max(chosen, key=lambda c: died(table, c).sum()), log)
        return chosen
    for column in columns[:1]:
        message = Message(
            "deaths.unused",
            "{column, quoted} may tell of deaths, which were not counted.",
            column=column,
            advice=Message(
                "deaths.count", "To count them, add `answers=deaths_column={c}`.", c=column
            ),
        )
        log.say("columns", message)
    return []


def died(table: Table, column: str) -> Bools:
    """By an outcome such as `Died`, or by a yes or a date under a heading such as `death`."""
    if _describes_deaths(column):
        return table.labels(column).rows(_is_filled_in)
    is_headed = mentions(column, _DIED)
    is_dated = is_headed and not mentions(column, _OTHER_DATES)
    asks_if_alive = not is_headed and mentions(column, lex.SURVIVED)

    def says_so(text: str) -> bool:
        is_yes = (is_dated and _is_date(text)) or (asks_if_alive and text.lower() in lex.NO)
        return is_yes or _is_death(text) or (text.lower() == "d" and mentions(column, lex.OUTCOMES))

    return table.labels(column).rows(says_so) | (is_headed & ticked(table, column))


def _describes_deaths(column: str) -> bool:
    """`Cause of death` is filled in for the dead, though perhaps not for all of them."""
    said = set(words(column))
    return said <= _CIRCUMSTANCES and bool(said & _DIED and said - _DIED - lex.FILLER)


def _is_filled_in(text: str) -> bool:
    return not (is_blank(text) or mentions(text, _ALIVE | lex.NO - {"d"} | {"not"}))


def _is_date(text: str) -> bool:
    return len(text) > 5 and not NO_DATE.fullmatch(text) and stamp(text) is not None


def _is_own(table: Table, column: str) -> bool:
    """A yes under `Death in the compound` is somebody else's death."""
    if _describes_deaths(column):
        return False
    is_in_words = any(map(_is_death, table.labels(column).texts))
    return _is_plain(table, column) and (is_in_words or not says_more_than(column, _OF_THE_CASE))


def _is_plain(table: Table, column: str) -> bool:
    """A date or a word says who died, whatever stands for the living."""
    return any(_is_date(text) or _is_death(text) for text in table.labels(column).texts) or not (
        table.is_numeric(column) or _is_lettered(table, column)
    )


def _is_lettered(table: Table, column: str) -> bool:
    """D is dead beside A for alive, but discharged beside A for admitted."""
    return "d" in map(str.lower, table.labels(column).texts)


def _point_out_unknown(table: Table, column: str, log: Log) -> None:
    """An office has its own words for a death, which would else be lost without a trace."""

    def is_unknown(text: str) -> bool:
        is_known = is_known_status(text) or is_denial(text) or mentions(text, _OUTCOMES)
        return len(text) > 2 and text[0].isalpha() and not (is_known or is_blank(text))

    if len(rows := table.frame[ROW].filter(table.labels(column).rows(is_unknown))):
        message = Message(
            "deaths.unknown",
            "{count, plural, one {# cell} other {# cells}} of {column, quoted} (rows {rows, some}) "
            "could not be understood. To count such cases as deaths, add `rename=WORD=Died`.",
            count=len(rows),
            column=column,
            rows=rows.cast(str).to_list(),
        )
        log.warn("columns", message)


def _may_tell(table: Table, column: str) -> bool:
    """By its heading, or else by having a few labels of which one is a death."""
    if mentions(column, _OF_OTHERS) and not _describes_deaths(column):
        return False
    is_headed = mentions(column, _DIED | lex.SURVIVED | lex.OUTCOMES)
    is_labelled = len(set(table.sample(column))) <= _MOST_OUTCOMES and not table.is_numeric(column)
    return (is_headed or is_labelled) and bool(died(table, column).any())


def _is_death(text: str) -> bool:
    said = set(words(text))
    is_not = said & (_KIN | lex.SURVIVED | lex.vocabulary("no not non nao"))
    is_short = len(said) <= 3 or words(text)[0] in ("died", "fallecio", "decede")
    return is_short and bool(said & _DIED) and not is_not
