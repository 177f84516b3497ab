import datetime as dt
from itertools import product

import numpy as np
import polars as pl
import pytest
import scoringrules

import epivane
from epivane.cli.app import main
from epivane.core.errors import EpivaneError
from epivane.core.quantiles import LEVELS, normal_scores
from tests.evaluation.toys import Mean, noise
from tests.panels import make_panel

PANEL = make_panel(noise(2, 60))
ROUNDS = range(40, 56, 2)


def entry(model, centre, rounds=ROUNDS, levels=LEVELS):
    """As FluSight has it, for an origin's next two weeks."""
    day = PANEL.calendar.date
    rows = [
        (
            model,
            day(origin + 1),
            "wk inc",
            horizon,
            day(origin + 1 + horizon),
            place,
            "quantile",
            level,
            centre + 10 * score,
        )
        for origin, horizon, place in product(rounds, (0, 1), "AB")
        for level, score in zip(levels, normal_scores(levels), strict=True)
    ]
    names = "model_id reference_date target horizon target_end_date location output_type"
    names += " output_type_id value"
    return pl.DataFrame(rows, names.split(), orient="row")


def by_hand(entries, observed, log=False):
    """Mean WIS and scaled relative skill by model, from scoringrules and plain joins."""
    keys = ["reference_date", "target_end_date", "location"]
    rows = entries.filter(pl.col("horizon") >= 0).join(observed, ["target_end_date", "location"])
    seen, value = (np.log1p(rows[name]) if log else rows[name] for name in ("observed", "value"))
    loss = scoringrules.quantile_score(
        *(each.cast(float).to_numpy() for each in (seen, value, rows["output_type_id"]))
    )
    cells = rows.with_columns(wis=2 * loss).group_by("model_id", *keys).agg(pl.mean("wis"))
    pairs = cells.join(cells, keys).group_by("model_id", "model_id_right")
    ratios = pairs.agg(ratio=pl.mean("wis") / pl.mean("wis_right"))
    skill = ratios.group_by("model_id").agg(pl.col("ratio").log().mean().exp())
    return dict(cells.group_by("model_id").agg(pl.mean("wis")).rows()), dict(skill.rows())


def assert_agrees(ranking, score, baseline, means, skill):
    assert ranking["model"].to_list() == sorted(skill, key=skill.get)
    for row in ranking.to_dicts():
        assert row[score] == pytest.approx(means[row["model"]])
        assert row["relative_skill"] == pytest.approx(skill[row["model"]])
        assert row["relative"] == pytest.approx(skill[row["model"]] / skill[baseline])


def observations(panel):
    return panel.to_frame().select("location", target_end_date="date", observed="value")


@pytest.mark.parametrize("score", ["wis", "log_wis"])
def test_flusights_entries_are_scored_as_by_hand(shared, score):
    folder, data = (
        shared / "hub" / "model-output",
        shared / "hub" / "target-hospital-admissions.csv",
    )
    files = sorted(folder.glob("*/*.parquet"))
    entries = pl.concat(
        [pl.read_parquet(file).with_columns(model_id=pl.lit(file.parent.name)) for file in files],
        how="diagonal_relaxed",
    )
    observed = pl.read_csv(
        data, schema_overrides={"location": pl.String}, null_values="NA", try_parse_dates=True
    )
    observed = observed.select("location", target_end_date="date", observed="value")
    result = epivane.score(folder, data, rank_by=score)
    assert_agrees(
        result.ranking, score, "FluSight-baseline", *by_hand(entries, observed, score == "log_wis")
    )
    assert result.ranking.filter(model="UMass-flusion")["failed"].item() == 53 * 4


def test_skipping_the_hard_rounds_does_not_help_a_team():
    values = PANEL.values.copy()
    values[:, 51:] += 200
    panel = PANEL.with_values(values)
    entries = pl.concat([entry("baseline", 80), entry("good", 100), entry("shy", 90, ROUNDS[:5])])
    result = epivane.score(entries, panel, rank_by="wis")
    assert_agrees(result.ranking, "wis", "baseline", *by_hand(entries, observations(panel)))
    assert result.ranking["model"][0] == "good"
    assert result.ranking.sort("wis")["model"][0] == "shy"
    alone = epivane.score(
        entries.filter(
            pl.col("model_id") != "good", pl.col("reference_date") <= PANEL.calendar.date(50)
        ),
        panel,
        rank_by="wis",
    )
    shy = [
        each.significance().filter(model="shy")["p_unadjusted"].item() for each in (result, alone)
    ]
    assert shy[0] == pytest.approx(shy[1])


def test_fewer_quantiles_are_scored_as_they_are():
    levels = [0.025, 0.25, 0.5, 0.75, 0.975]
    entries = pl.concat([entry("baseline", 80), entry("few", 100, levels=levels)])
    result = epivane.score(entries, PANEL, rank_by="wis")
    shared = entries.filter(pl.col("output_type_id").is_in(levels))
    assert_agrees(result.ranking, "wis", "baseline", *by_hand(shared, observations(PANEL)))
    assert result.ranking["cover_80"].is_null().all()
    assert "5 of the hubs' 23" in " ".join(result.verdicts[0].cautions)


def test_compare_runs_its_own_models_on_the_entries_rounds():
    result = epivane.compare(PANEL, {"mean": Mean()}, entries=entry("team", 130), jobs=1)
    assert result.ranking["model"].to_list() == ["mean", "flat", "team"]
    origins = result.predictions.group_by("model").agg(pl.col("origin").unique().sort())["origin"]
    assert origins.to_list() == [[PANEL.calendar.date(origin) for origin in ROUNDS]] * 3
    assert set(result.forecast["model"]) == {"mean"}
    with pytest.raises(EpivaneError, match="Leave out `step`"):
        epivane.compare(PANEL, "flat", entries=entry("team", 130), step=3)


@pytest.mark.parametrize("exported", ["model-output", "prediction-quantiles.csv"])
def test_a_back_test_exported_and_scored_again_ranks_the_same(tmp_path, capsys, exported):
    PANEL.to_frame().write_csv(data := tmp_path / "cases.csv")
    first = epivane.compare(data, "linear", 2, origins=5, jobs=1)
    first.save(tmp_path / "first", format="hubverse", charts="none", explain=False)
    out = tmp_path / "again"
    main(
        [
            "score",
            str(tmp_path / "first" / exported),
            str(data),
            "--out",
            str(out),
            "--charts",
            "none",
        ]
    )
    assert "Test of submitted forecasts" in capsys.readouterr().out
    again, columns = (
        pl.read_csv(out / "ranking.csv"),
        ["log_wis", "wis", "cover_95", "relative", "p_flat"],
    )
    np.testing.assert_allclose(
        again[columns].to_numpy(), first.ranking[columns].to_numpy(), rtol=1e-4
    )
    assert epivane.run(epivane.load_spec(out)).result.ranking["model"].equals(again["model"])


def test_a_round_in_mid_week_is_dated_by_its_horizons():
    wednesdays = pl.col("reference_date") + dt.timedelta(4)
    entries = (
        entry("team", 100)
        .with_columns(pl.col("horizon") + 1, origin_date=wednesdays)
        .drop("reference_date")
    )
    made = epivane.score(entries, PANEL).predictions.filter(model="team")
    assert made["origin"].min() == PANEL.calendar.date(ROUNDS[0])
    assert set(made["horizon"]) == {1, 2}


def test_what_cannot_be_scored_is_left_out_and_named():
    team = entry("team", 100, range(40, 62, 2))
    crossing = pl.when(pl.int_range(pl.len()) == 3).then(999).otherwise("value")
    shares = team.with_columns(target=pl.lit("share"), value=pl.col("value") / 1e4)
    entries = pl.concat(
        [team.with_columns(value=crossing), shares, team.with_columns(location=pl.lit("Z"))]
    )
    said = " ".join(epivane.score(entries, PANEL).verdicts[0].cautions)
    for part in ("have them: Z", "have them: 'share'", "runs only from", "1 forecast by team had"):
        assert part in said


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda table: table.drop("output_type_id"), "no column quantile"),
        (lambda table: table.drop("horizon", "target_end_date"), "no column"),
        (lambda table: table.with_columns(pl.col("output_type_id") * 100), "from 0 to 1"),
        (lambda table: table.filter(pl.col("output_type_id") != 0.5), "median"),
        (lambda table: table.with_columns(location=pl.lit("Z")), "None of the entries"),
        (lambda table: table.with_columns(pl.col("target_end_date") + dt.timedelta(2)), "Monday"),
        (lambda table: table.with_columns(pl.col(pl.Date) + dt.timedelta(700)), "covers none"),
        (lambda table: table.with_columns(pl.col("value") / 1000), "not clear which"),
        (
            lambda table: pl.concat([table, table.with_columns(pl.col("value") + 1)]),
            "two different",
        ),
        (lambda table: table.with_columns(output_type=pl.lit("sample")), "no quantiles"),
        (lambda table: table.with_columns(target=pl.lit("wk inc death")), "not clear which"),
        (
            lambda table: table.select(
                pl.exclude("^.*date$"), forecast_date=pl.col("reference_date") + dt.timedelta(2)
            ),
            "middle of a period",
        ),
        (lambda table: "nowhere.csv", "no file or folder"),
    ],
)
def test_bad_entries_get_a_clear_error(spoil, message):
    with pytest.raises(EpivaneError, match=message):
        epivane.score(spoil(entry("team", 100)), PANEL)


def test_a_guess_at_the_target_and_a_weak_test_are_owned_up_to():
    (verdict,) = epivane.score(entry("team", 99, range(40, 48)), PANEL).verdicts
    assert "'wk inc' is taken to be the data's 'cases'" in str(verdict)
    assert "That says little: 8 origins" in str(verdict)


def test_a_round_in_mid_week_without_horizons_starts_from_the_week_that_has_ended():
    mondays = pl.col("reference_date") - dt.timedelta(5)
    entries = (
        entry("team", 100).with_columns(forecast_date=mondays).drop("reference_date", "horizon")
    )
    assert set(epivane.score(entries, PANEL).predictions["horizon"]) == {1, 2}


def test_exports_keep_their_baseline_and_totals_are_not_taken_for_counts():
    swept = epivane.compare(PANEL, {"mean": Mean()}, 2, origins=4, windows="9w,all", jobs=1)
    assert set(epivane.score(swept.quantiles, PANEL).ranking["model"]) == {
        "flat",
        "mean (9w)",
        "mean (all)",
    }
    totals = epivane.compare(PANEL.until(8), "flat", 1, origins=2, scale="cumulative")
    with pytest.raises(EpivaneError, match="cumulative cases"):
        epivane.score(totals.quantiles, PANEL)


def test_entries_without_a_target_are_told_which_they_were_matched_to():
    both = make_panel(
        np.repeat(PANEL.values, 2, 0) * [[1], [0.01], [1], [0.01]], targets=("cases", "deaths")
    )
    scored = epivane.score(entry("team", 100).drop("target"), both)
    assert set(scored.predictions["target"]) == {"cases"}
    assert "entries.unnamed_by_size" in {each.code for each in scored.notes}
