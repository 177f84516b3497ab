"""What a status, a result or a remark says of a record: whether it is a case."""

import re
from itertools import pairwise
from typing import Literal

from epivane.core.places.names import folded, plain
from epivane.reading.words import lexicon as lex
from epivane.reading.words.headings import (
    count_kind,
    mentions,
    names_disease,
    says_more_than,
    words,
)
from epivane.reading.words.labels import UNDECIDED, is_no_place
from epivane.reading.words.lexicon import vocabulary

Finding = Literal["discarded", "negative", "positive"]
_DISCARDED = vocabulary(
    "discarded descartado descartada descartados ecarte rejete loaitru nocase infirme cancelado "
    "duplicidade revoked voided отменен 已删除卡 notacase noncase noncas nocaso ruledout excluded "
    "forecast projected predicted "
    "rejected denotified deleted duplicate duplicado cancelled notapproved void invalidated "
    "verworfen scartato anulado annule doublon"
)
_NEGATIVE = vocabulary(
    "negative notisolated amtinh nogrowth nichtnachgewiesen необнаружено negatief neg negativo "
    "negativa negatif negativ notdetected undetected nodetectado naodetectado naodetectavel "
    "nonreactive noreactivo naoreagente nonedetected nonefound noneisolated nopathogen 陰性 阴性"
)
_POSITIVE = vocabulary(
    "positive duongtinh pozitif pos positivo positiva positif positiv detected detectado "
    "detectavel reactive reactivo reagente confirmed confirmado confirmada confirme 陽性 阳性"
)
_RULED_OUT = re.compile(
    r"\b(discarded|descartad[oa]|se descarta|ecartee?|infirmee?|pas un cas|ruled out|not a case"
    r"|duplicated?|duplicad[oa]|doublon"
    r"|(entered|recorded) (twice|in error)|(test|dummy) (record|entry)|^repetid[oa]$"
    r"|(no cumple|nao atende|(does )?not meet(ing)?|ne repond pas)\D{0,12}defini\w+)\b"
)
_MEASURED = re.compile(r"[\d.,]*[1-9][\d.,]*")
_NOT_THE_CASE = lex.SAMPLES | vocabulary(
    "no not non nao swab tube possible possibly probable posible possivel check if"
)
_THE_CASE = vocabulary("case caso record registro entry patient paciente later negative negativo")
_NOTHING = vocabulary("none nil ninguno ninguna nenhum aucun")
_PATHOGENS = vocabulary("pathogen organism virus agent agente germe")
_DENIALS = vocabulary("no not non nao nicht sem sin pas aucun tidak")
_RETURN_VISITS = vocabulary(
    "revisit reattendance followup followupvisit repeatvisit returnvisit old oldcase subsecuente "
    "retorno control controle seguimiento reconsulta suivi ancien anciencas"
)
LOADS = vocabulary(
    "parasite parasites parasitaemia parasitemia parasitemie parasitaire parasitaria"
)
_CYCLES = vocabulary("ct cq")
_MOST_GRADES = 8
_CASE_STATUSES = lex.UNCONFIRMED | vocabulary("sospechoso suspeito provavel")
_STATUSES = vocabulary(
    "pending pendiente possible compatible linked lab laboratory laboratorio clinical clinico open "
    "closed investigation estudio reported complete completed sospechoso suspeito provavel nexo "
    "isolation treatment inconclusive indeterminate bestatigt wahrscheinlich verdacht"
)


def finding(label: str) -> Finding | None:
    """A short label's verdict on a record. A sentence is a remark, whatever words it holds."""
    # A system's own code, such as Go.Data's, has its meaning at the end.
    said = words(label) if " " in label else words(label)[-4:]
    if len(said) > 4:
        return None
    found = {"".join(said[-3:]), folded(label), *said, *map("".join, pairwise(said))}
    if found & _DISCARDED:
        return "discarded"
    if found & _NEGATIVE:
        return "negative"
    return "positive" if found & _POSITIVE and not found & {"not", "no", "non", "nao"} else None


def findings(labels: list[str], heading: str) -> list[Finding | None]:
    """The verdict of each label in a column. Some have one only beside the others."""
    said = set(map(folded, labels))
    marks: dict[str, Finding] = {}
    if said & {"case", "caso", "cas"}:
        marks |= dict.fromkeys(vocabulary("contact contacto contato control"), "discarded")
    if (mentions(heading, lex.RESULTS) and said & {"+", "p"}) or {"+", "-"} <= set(labels):
        marks |= {"+": "positive", "p": "positive", "-": "negative", "n": "negative"}
    marks |= {"+ve": "positive", "-ve": "negative"}
    if said & {"r", "reactive"}:
        marks |= {"r": "positive", "nr": "negative"}
    if mentions(heading, lex.REMARKS):
        return ["discarded" if _rules_out(label) else None for label in labels]
    if mentions(heading, _PATHOGENS):
        marks |= dict.fromkeys(_NOTHING, "negative")
    if mentions(heading, _CYCLES):
        marks |= dict.fromkeys(("undetermined", "undet", "no ct", "nd"), "negative")
    if mentions(heading, LOADS):
        marks["0"] = "negative"
    found = {
        label: marks.get(label.lower()) or finding(label)
        for label in labels
        if not _MEASURED.fullmatch(label)
    }
    # A test may give a figure, such as a density, wherever it finds something.
    is_measured = {"negative"} == {*found.values()} - {None} and has_figures(labels)
    return [found.get(label, "positive" if is_measured else None) for label in labels]


def has_figures(labels: list[str]) -> bool:
    """Whether some are measurements, and not codes or grades."""
    figures = list(filter(_MEASURED.fullmatch, labels))
    return len(figures) > _MOST_GRADES or not all(map(str.isdecimal, figures))


def _rules_out(remark: str) -> bool:
    """`Discarded by the laboratory` does, but not `Sample discarded` or `Malaria ruled out`."""
    before, *after = _RULED_OUT.split(plain(remark), 1)
    rest = " ".join([before, *after[-1:]])
    is_about_the_case = after and not says_more_than(before, _THE_CASE)
    is_plain = not mentions(re.sub(r"\bno\W*\d", "", rest), _NOT_THE_CASE) and not names_disease(
        rest
    )
    return bool(is_about_the_case and is_plain) or folded(remark) in _DISCARDED


def is_denial(label: str) -> bool:
    """`No parasites seen` and `Entered in error` are probably no cases; `Not known` may be one."""
    said = words(label)
    is_led = len(said) > 1 and said[0] in _DENIALS and said[1] not in UNDECIDED
    return is_led or "error" in said or folded(label) in _RETURN_VISITS


def finds_nothing(label: str) -> bool:
    """`No parasites seen` names no disease, whereas `Non-bloody diarrhoea` does."""
    return is_denial(label) and words(label)[0] in vocabulary("no nao pas aucun")


def is_case_status(label: str) -> bool:
    return len(words(label)) <= 3 and mentions(label, _CASE_STATUSES)


def is_known_status(label: str) -> bool:
    if is_denial(label):
        return False
    is_usual = mentions(label, _STATUSES | _CASE_STATUSES | UNDECIDED) or names_disease(label)
    return is_usual or bool(finding(label) or count_kind(label)) or is_no_place(label)


def is_code_word(label: str) -> bool:
    is_short = label.isascii() and label.isalnum() and len(label) <= 2
    return is_short or label.lower() in ("yes", "true", "false")
