"""What a comparison's report says, in the order in which it is read."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import polars as pl

from epivane.evaluation.comparison import Comparison
from epivane.evaluation.scoring.metrics import TITLES, loss_title
from epivane.evaluation.scoring.sensitivity import reweighted_wsm
from epivane.outputs.comparison import explained, score_charts, summary, tables
from epivane.outputs.comparison.fits import MOST_MODELS, View
from epivane.outputs.kit.chart import Chart
from epivane.outputs.kit.report import Figure, Report, Section
from epivane.outputs.kit.table import Table

_SPREAD = 20
_WIS = (
    "WIS, the weighted interval score, charges a forecast for wide intervals and for missing the "
    "observation. Log WIS does so on log(1 + x), so that large and small places weigh alike."
)
_COMMON = "Scores cover only the forecasts that every ranked model made."
_PAIRED = (
    "Each model's scores cover its own forecasts. Its rank is by relative skill: the geometric "
    "mean, over all models, of its score as a multiple of theirs on the forecasts that both made."
)
_TESTS = (
    "Intervals of scores come from resampling blocks of origins. p-values are from the "
    "Diebold–Mariano test, corrected for small samples and, by Holm's method, for the number of "
    "models. The effect size is Hedges' g: the mean gap to the baseline, in standard deviations of "
    "the gap from origin to origin.",
    "The best of several models on one test usually does a little worse afterwards.",
)


def report(
    comparison: Comparison, explain: bool, places: Sequence[str] = (), log: bool | None = None
) -> Report:
    verdicts = comparison.verdicts
    sections = []
    for verdict in verdicts:
        own = list(_sections(View(comparison, verdict.target, places, log), explain))
        sections += own if len(verdicts) == 1 else [_prefixed(s, verdict.target) for s in own]
    if len(comparison.failures):
        intro = "A failed forecast is never scored. failures.csv lists each one."
        sections.append(Section("Failures", [intro, tables.failures(comparison)]))
    sections.append(
        Section(
            "Method",
            [
                (
                    *summary.how_models_were_fitted(comparison),
                    _WIS,
                    _PAIRED if comparison.is_paired else _COMMON,
                    *_TESTS,
                )
            ],
        )
    )
    if len(verdicts) == 1:
        title, lead = verdicts[0].headline, [" ".join(verdicts[0].details)]
    else:
        title = f"{len(comparison.leaders())} models compared on {len(verdicts)} targets"
        lead = [" ".join((f"{v.target}:", v.headline, *v.details)) for v in verdicts]
    return Report(
        subject="Comparison of models",
        title=title.removesuffix("."),
        lead=[*lead, summary.what_was_tested(comparison)],
        cautions=list(dict.fromkeys(text for verdict in verdicts for text in verdict.cautions)),
        sections=sections,
    )


def figures(view: View) -> Iterator[Figure]:
    """Those that need further fits come last, and are made only if they are reached."""
    for section in _sections(view, explain=True):
        yield from section.figures()


def _sections(view: View, explain: bool) -> Iterator[Section]:
    comparison, target = view.comparison, view.target
    if not comparison.sheet(target).common.any():
        return
    yield Section("Ranking", list(_ranking(comparison, target)))
    yield Section("Back-test", list(_back_test(view)))
    yield Section("Scores", [*_scores(view), *_intervals(view)])
    if len(weighted := reweighted_wsm(comparison.sheet(target))):
        yield Section("WSM's weights", list(_weights(view, weighted)))
    if comparison.forecasts:
        yield Section("Forecast", [view.forecast()])
    if explain and (models := list(_explanations(comparison, target))):
        intro = (
            "Each model was fitted once more, to the latest data. The tables are in explanations/."
        )
        yield Section("What the models learned", [intro, *models])


def _ranking(comparison: Comparison, target: str) -> Iterator[Table | Figure]:
    yield tables.ranking(comparison, target)
    ranked = tables.named(comparison, comparison.ranking.filter(target=target)).drop_nulls("rank")
    if (ranked["relative"] > 0).any():
        score, baseline = loss_title(comparison.scoring.rank_by), comparison.scoring.baseline
        chart = score_charts.ranking(ranked, f"{score} against {baseline}: {target}", baseline)
        tested = ranked["relative_lower"].is_not_null().any()
        caption = (
            "Lines are 95% intervals, each on its own; p-values allow for the number of models."
        )
        yield Figure("ranking", chart, caption if tested else "")


def _back_test(view: View) -> Iterator[str | Figure | Section]:
    comparison = view.comparison
    if len(comparison.panel.locations) > len(view.locations) and not view.places:
        yield f"The {len(view.locations)} busiest locations; predictions.csv has them all."
    if len(comparison.leaders(view.target)) > len(view.leaders):
        yield f"The best {MOST_MODELS} models are drawn, and the baseline."
    yield from view.together()
    predictions = list(view.predictions())
    yield from predictions[:1]
    if predictions[1:]:
        yield Section("The other models", predictions[1:])
    for figure in view.best_and_worst():
        yield Section("Each model's best and worst fit", [figure])
    if not comparison.is_paired:
        yield view.windows()


def _scores(view: View) -> Iterator[Table | Figure]:
    comparison, target = view.comparison, view.target
    sheet, score = comparison.sheet(target), comparison.scoring.rank_by
    title, leaders = TITLES[score], sheet.labels(view.leaders)
    yield tables.all_scores(comparison, target)
    yield tables.extremes(comparison, target)
    yield from tables.leagues(comparison, target)

    def lines(scores: pl.DataFrame, along: str, across: str, best: str | None = None) -> Chart:
        values = scores[score].to_numpy()
        # One wild model would flatten the rest.
        log = bool(score != "r2" and 0 < _SPREAD * values.min() < values.max())
        titles = f"{title} by {across.lower()}: {target}", across, title
        return score_charts.lines(scores, along, score, view.labels, titles, log, best)

    if len(comparison.windows) > 1:
        scores = (
            comparison.by_window(target)
            .join(leaders, "model", "semi", maintain_order="left")
            .drop_nulls(score)
        )
        own, varies = pl.col(score), pl.col(score).n_unique() > 1
        scores = scores.with_columns(
            best=((own == (own.max() if score == "r2" else own.min())) & varies).over("model")
        )
        if len(scores):
            yield Figure(
                "window",
                lines(scores, "window", "Training window", "best"),
                "A ring marks each model's best.",
            )
    by_horizon = (
        sheet.table(along="horizon")
        .join(leaders, leaders.columns, "semi", maintain_order="left")
        .drop_nulls(score)
    )
    if by_horizon["horizon"].n_unique() > 1:
        ahead = f"{comparison.panel.calendar.period}s ahead".capitalize()
        yield Figure("horizon", lines(by_horizon, "horizon", ahead))


def _intervals(view: View) -> Iterator[Table | Figure]:
    comparison, target = view.comparison, view.target
    yield tables.calibration(comparison, target)
    leaders = comparison.sheet(target).labels(view.leaders)
    if len(
        shares := comparison.calibration(target).join(
            leaders, ["model", "window"], "semi", maintain_order="left"
        )
    ):
        chart = score_charts.calibration(shares, view.labels, f"Calibration: {target}")
        yield Figure(
            "calibration",
            chart,
            "Below the diagonal, intervals are too narrow; above it, too wide.",
        )
    ranked = tables.named(comparison, comparison.ranking.filter(target=target)).drop_nulls("wis")
    yield Figure("wis-parts", score_charts.wis_parts(ranked, f"What WIS charges for: {target}"))


def _weights(view: View, weighted: pl.DataFrame) -> Iterator[str | Table | Figure]:
    comparison, target = view.comparison, view.target
    table, weights = tables.sensitivity(comparison, target), comparison.scoring.weights
    best = table.frame.row(0, named=True)
    share = best["First under"]
    yield (
        "WSM = {:g} (1 − R²) + {:g} MAPE + {:g} NRMSE. ".format(*weights)
        + f"By this measure {best['Model']} is first, and it stays first under "
        + ("all other weights." if share == 1 else f"{share:.0%} of all possible weights.")
    )
    yield table
    labels = list(dict.fromkeys([*view.labels, *weighted.filter(rank=1)["model"]]))
    chart = score_charts.winners(weighted, weights, labels, f"First by WSM: {target}")
    yield Figure(
        "sensitivity", chart, "NRMSE has the remaining weight. The ring marks the weights used."
    )


def _explanations(comparison: Comparison, target: str) -> Iterator[Section]:
    for label, explanation in comparison.explanations.items():
        if items := list(explained.items(label, explanation, target)):
            yield Section(label, items)


def _prefixed(section: Section, target: str) -> Section:
    """With the target in its title and in the names of its charts."""

    def within(outer: Section) -> Section:
        items = [
            replace(item, name=f"{target}-{item.name}")
            if isinstance(item, Figure)
            else (within(item) if isinstance(item, Section) else item)
            for item in outer.items
        ]
        return replace(outer, items=items)

    return replace(within(section), title=f"{section.title}: {target}")
