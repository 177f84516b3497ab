"""What a column's heading says about time: which part of a date it holds, and of what event."""

import re
from functools import cache, lru_cache
from typing import Literal

from epivane.core.places.names import plain
from epivane.reading.words.headings import mentions, time_part, words
from epivane.reading.words.lexicon import START
from epivane.reading.words.time_words import PARTS, part_named

Event = Literal["unrelated", "bookkeeping", "outcome", "onset", "report", "care", "period", "other"]

# A star stands for the rest of a word. Thai and East Asian words are matched anywhere.
_WORDS = {
    "date": "dates *startdate *enddate *reportdate fec fch fecha* tanggal tgl tarikh "
    "tarih* tarehe дата תאריך تاريخ التاريخ "
    "تاریخ datum* dato pvm 日期 日付 年月日 날짜 일자 วันที่ तारीख मिति তারিখ ημερομηνια",
    "week": "ew epiwk morbweek mw *woche *week weeknum* numsem sepi semepi 週 周 주차 สัปดาห์",
    "month": "yearmonth yearmon ym *monat 月 월 เดือน",
    "year": "*jahr fy 年 년 연도 ปี",
    "unrelated": "birth* born dob nasc* nacimiento naissance nac nto geburt* lahir sinh рожден* "
    "vaccin* vacun* vacin* vac vax dose* dosis immuni* impf* travel* viaje viagem voyage arrival "
    "departure exposure infection lmp expiry "
    "الميلاد 出生 生年 接種 接种 생년 접종 เกิด",
    "bookkeeping": "updated update lastupdated created modified extracted extraction download* "
    "export* actualizacion atualizacao digita* entry entered corte datenstand 更新",
    "entry": "digita* entry entered created captura saisie grabacion carga cadastro inclusao "
    "enregistr*",
    "edit": "last edit* mod modif* ajust* aju altera* save* mise status ultim* dernier*",
    "receipt": "receiv* receipt recep* recib* recebi* recu",
    "outcome": "death* died deceased dod def defuncion obito deces fallecimiento muerte "
    "sterbe* discharge* alta egreso sortie recover* recuperacion outcome evolucao evoluca encerra* "
    "closed meninggal смерти 死亡 退院 出院 사망 เสียชีวิต",
    "onset": "*onset* symptom* sintoma* sint sin fis signes signos sinais erkrankung* refdatum "
    "gejala sakit phat الأعراض заболеван* 発症 発病 發病 发病 발병 증상 เริ่มป่วย datesick",
    "report": "report* submi* notif* not declar* melde* lapor* pelaporan regist* регистрац* bao "
    "signalement الإبلاغ 報告 报告 通報 届出 公表 신고 รายงาน",
    "care": "sampl* specimen collect* test* lab result* diagnos* confirm* admission admit* "
    "hospital* hos consult* con visit* seen muestra coleta prelevement ingreso interna* "
    "investig* invest 確診 确诊 確定 診断 诊断 研判 採檢 입원 확진 진단 วินิจฉัย",
    "quantity": "age ages edad idade umur usia alter gestation* gestacion* gestante pregnan* "
    "embarazo duration stay delay lag since ago last past per current previous prior this same "
    "cum cumulative total actual anterior 年齢 年齡 年龄 อายุ",
    "filler": "start* begin* end ending ended from to of the id name code iso epi epidemiolog* "
    "mmwr cdc calendar number no num inicio ini fin fim debut de du ymd target truth reference",
    "sunday": "mmwr cdc epidemiologica* sinan",
    "fiscal": "fiscal financial fy 年度 ปีงบประมาณ",
    "ethiopian": "efy ec ethiopian",
}
_EVENTS: tuple[Event, ...] = ("unrelated", "bookkeeping", "outcome", "onset", "report", "care")
_FIRST_UNSPACED = "\N{THAI CHARACTER KO KAI}"
_TOKENS = re.compile(r"[^\s\d_.,;:/()\[\]#\-]+")


@lru_cache(maxsize=2**14)
def says(heading: str, topic: str) -> bool:
    spaced = f" {_spaced(heading)} "
    return any(piece in spaced for piece in _pieces(topic))


@lru_cache(maxsize=4096)
def part_of(heading: str) -> str | None:
    """`date`, or the finest of week, day, month and year that a heading speaks of."""
    if (part := time_part(heading)) == "date":
        return part
    if says(heading, "quantity") and not says(heading, "date"):
        return None
    if part:
        return part
    if says(heading, "date"):
        return "date"
    tokens = _spaced(heading).split()
    named = {part_named(token) for token in tokens if len(token) > 2 or len(tokens) == 1}
    named = named if len(tokens) <= 3 and len(heading) > 1 else set()
    return next((p for p in PARTS if p in named or (p in _WORDS and says(heading, p))), None)


@lru_cache(maxsize=4096)
def event_of(heading: str) -> Event:
    """What the dates of a column are dates of. `period` is for a heading that names no event."""
    if event := next((event for event in _EVENTS if says(heading, event)), None):
        return event
    tokens = [token for token in _spaced(heading).split() if len(token) > 1 or not token.isascii()]
    rest = [token for token in tokens if not says(token, "filler")]
    is_timely = part_of(heading) or mentions(heading, START)
    return "period" if is_timely and all(map(part_of, rest)) else "other"


@lru_cache(maxsize=4096)
def _spaced(heading: str) -> str:
    return " ".join(words(heading) if heading.isascii() else _TOKENS.findall(plain(heading)))


@cache
def _pieces(topic: str) -> list[str]:
    """Each word with a space at the ends at which it must stop."""
    return [
        word if word[0] >= _FIRST_UNSPACED else f" {word} ".replace(" *", "").replace("* ", "")
        for word in plain(_WORDS[topic]).split()
    ]
