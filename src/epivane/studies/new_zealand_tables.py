"""Tables 3, 4 and 6 of the New Zealand paper, and our own in their layout."""

import polars as pl

from epivane.core.panel import Panel
from epivane.evaluation.ranking import league
from epivane.outputs.comparison import score_charts, series_charts, tables
from epivane.outputs.comparison.report import Figure, Section, Table
from epivane.studies import figures
from epivane.studies.results import YARDSTICKS, Printed, Results

COUNTRIES = ("New Zealand", "Australia", "China", "Germany", "Japan", "US")
MODELS = ("arima", "prophet", "lstm")
WINDOWS = {f"{weeks} weeks": 7 * weeks + 1 for weeks in (4, 8, 10, 20, 30, 40)} | {"full": 0}
TABLE_3 = {
    "4 weeks": (0.75510, 0.76415, 2.17299),
    "8 weeks": (1.07955, 1.68519, 0.62287),
    "10 weeks": (1.18422, 3.97344, 0.76199),
    "20 weeks": (0.72999, 7.46648, 0.55279),
    "30 weeks": (0.73083, 7.92632, 0.93250),
    "40 weeks": (0.73121, 7.85889, 0.67656),
    "full": (0.73193, 1.94344, 0.86377),
}
TABLE_4 = {
    "Australia": (0.46627, 0.6771, 0.62166),
    "China": (1.0756, 0.66136, 1.18792),
    "Germany": (1.6181, 1.54146, 1.90295),
    "Japan": (0.51331, 2.16344, 0.41369),
    "US": (0.73352, 6.24341, 0.91113),
}
TABLE_6 = {
    "arima": ("0.731 ± 0.05", "0.466 ± 0.03", "3.2% ± 0.5%", 0.03),
    "prophet": ("7.92 ± 1.10", "1.68 ± 0.06", "6.4% ± 1.2%", 0.10),
    "lstm": ("0.676 ± 0.04", "0.413 ± 0.02", "2.8% ± 0.4%", 0.02),
}
WINDOW_OF_TABLE_6 = "40 weeks"


def printed() -> list[Printed]:
    rows = {(window, COUNTRIES[0]): row for window, row in TABLE_3.items()}
    rows |= {("full", country): row for country, row in TABLE_4.items()}
    return [
        Printed(*key, "cases", model, "wsm", value)
        for key, row in rows.items()
        for model, value in zip(MODELS, row, strict=True)
    ]


def sections(results: Results, first: Panel, significance: pl.DataFrame) -> list[Section]:
    home, labels = first.locations[0].id, results.models
    titles = "WSM by training window", "Training window", "WSM"
    scores = results.scores.with_columns(
        panel="location", test=pl.col("test").str.replace(" weeks", "w")
    )
    spans = [
        (name, first.calendar.date(first.n_periods - days if days else 0), first.last_date)
        for name, days in WINDOWS.items()
    ]
    spans.append(("longest test", first.calendar.date(first.n_periods - 29), first.last_date))
    observed = first.to_frame().select("date", panel="location", observed="value")
    windows = series_charts.windows(
        observed, pl.DataFrame(spans, ["label", "date", "until"], orient="row"), "The windows"
    )
    return [
        Section(
            "Tables 3, 4 and 6",
            [
                table(results, "test", f"Table 3: WSM in {home}, by window", location=home),
                table(results, "location", "Table 4: WSM on the full series", test="full"),
                table_6(significance, home),
            ],
        ),
        Section(
            "Every country and window",
            [
                Figure(
                    "wsm-by-window",
                    score_charts.lines(scores, "test", "wsm", labels, titles, log=True),
                ),
                results.table("wsm", ["location", "test"], "WSM"),
            ],
        ),
        Section(
            f"Forecasts for {home}",
            [
                Figure("windows", windows, "Each window ends with its test days."),
                figures.rivals(
                    results, "forecasts", "One day ahead, by window", "{test}", location=home
                ),
                *figures.best_and_worst(results, "wsm", MODELS, location=home),
            ],
        ),
    ]


def table(results: Results, by: str, title: str, **where: str) -> Table:
    """In the paper's layout, with its column after each of ours."""
    ours = league(results.scores.filter(**where), by, "wsm")
    printed = results.beside_paper.filter(score="wsm", **where).drop_nulls("paper")
    if len(printed):
        paper = league(printed, by, "paper").drop("best", "worst")
        ours = ours.join(paper, by, "left", suffix=", paper", maintain_order="left")
    names = [
        name
        for model in (*MODELS, *YARDSTICKS)
        for name in (model, f"{model}, paper")
        if name in ours
    ]
    shown = tables.league(ours.select(by, *names, "best", "worst"), "wsm", title)
    return Table(shown.frame, title, shown.note, dict.fromkeys(names, "{:.5f}"))


def table_6(significance: pl.DataFrame, home: str) -> Table:
    rows = []
    for (model,), own in significance.partition_by("model", as_dict=True).items():
        paper = TABLE_6.get(model, [None] * 4)
        for at, style in enumerate((tables.SCORE, tables.SCORE, "{:.1%}")):
            span = tables.interval(own["lower"], own["upper"], style)[at]
            score, value, p_flat = own.select("score", "value", "p_flat").row(at)
            rows.append(
                (model, score.upper(), style.format(value), span, p_flat, paper[at], paper[3])
            )
    schema = ["Model", "Score", "Ours", "95% interval", "p vs flat", "Paper", "p, paper"]
    frame = pl.DataFrame(rows, schema, orient="row")
    return Table(
        frame, f"Table 6: {home}, {WINDOW_OF_TABLE_6}", formats={"p vs flat": tables.P_VALUE}
    )
