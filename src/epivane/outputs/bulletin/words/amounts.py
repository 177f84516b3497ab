"""Numbers in words. They are already rounded, by `rounding`, and are never rounded again."""

from typing import Literal

from epivane.core.messages.message import Message, ReaderMessage

Measure = Literal["cases", "deaths", "count", "rate"]
"""What a target's numbers are. A `count` is of anything else, such as admissions."""


def amount(value: float) -> str:
    """With as many decimals as it has: 1,250 or 0.0314."""
    return f"{value + 0:,.12f}".rstrip("0").removesuffix(".") if value < 1 else f"{value:,.12g}"


def counted(value: float | Message, measure: Measure) -> Message:
    return ReaderMessage(
        "amount.counted",
        "{measure, select, cases {{count, plural, one {# case} other {# cases}}} "
        "deaths {{count, plural, one {# death} other {# deaths}}} "
        "other {{count}}}",
        count=value,
        measure=measure,
    )


def spread(lower: float | Message, upper: float | Message) -> Message:
    return ReaderMessage("amount.spread", "95% range {lower} to {upper}", lower=lower, upper=upper)


def chance(share: float) -> Message:
    """Never 0% or 100%: a sample of paths cannot show certainty."""
    if share < 0.01:
        return ReaderMessage("chance.under", "<{share, percent}", share=0.01)
    if share > 0.99:
        return ReaderMessage("chance.over", ">{share, percent}", share=0.99)
    return ReaderMessage("chance.share", "{share, percent}", share=share)


def chance_in_words(share: float) -> Message:
    """For a sentence."""
    if share < 0.01:
        return ReaderMessage("chance.words_under", "under {share, percent}", share=0.01)
    if share > 0.99:
        return ReaderMessage("chance.words_over", "over {share, percent}", share=0.99)
    return chance(share)


def fine_share(share: float) -> Message:
    """With the decimals that a case fatality needs."""
    return percentage(float(f"{100 * share:.2g}"))


def percentage(number: float) -> Message:
    return ReaderMessage("amount.percent", "{number}%", number=number)


def part_of(part: int, whole: int) -> Message:
    return ReaderMessage("amount.part_of", "{part} of {whole}", part=part, whole=whole)
