import polars as pl
import pytest

from epivane.cli.app import main
from epivane.core.errors import EpivaneError
from epivane.reading.sources.catalogue import SOURCES
from epivane.studies import new_zealand_covid
from epivane.studies.catalogue import NAMES, load, run_study
from epivane.studies.india_diarrhoea_dengue import weekly_reports
from epivane.studies.papers.new_zealand_covid import TABLE_3
from epivane.studies.rerun import Rerun, jhu
from tests.panels import make_panel


def rerun(data=None, locations=(), models=()):
    budget = {"full": False, "seed": 0, "jobs": 1, "checkpoints": None}
    return Rerun(data=data, locations=list(locations), models=list(models), **budget)


@pytest.mark.parametrize(
    ("window", "order"),
    [
        ("4 weeks", (1, 0, 0)),
        ("8 weeks", (1, 0, 1)),
        ("10 weeks", (2, 0, 2)),
        ("20 weeks", (2, 1, 1)),
    ],
)
def test_new_zealands_arima_scores_are_the_papers(shared, window, order):
    run = rerun(shared / "studies", ["New Zealand"], ["arima"])
    (country,) = new_zealand_covid.countries(run)
    days = country.since(country.n_periods - new_zealand_covid.WINDOWS[window])
    comparison, chosen = new_zealand_covid.back_test(run, days)
    assert chosen == order
    wsm = comparison.ranking.filter(model="arima")["wsm"].item()
    assert wsm == pytest.approx(TABLE_3[window][0], abs=0.005)


def test_the_authors_repair_by_hand():
    panel = new_zealand_covid.as_in_program(make_panel([0, 0, 3, 0, 9, -2, 7, 0, 0, 4]))
    assert panel.values[0].tolist() == [3, 4, 5, 3, 4, 0, 2, 2]


def test_the_weekly_series_sums_both_archives(shared):
    panel = weekly_reports(rerun(shared / "studies", ["diarrhoea", "dengue"]))
    assert (panel.n_periods, panel.n_series) == (711, 4)
    raw = pl.read_csv(
        shared / "studies/idsp_dataful_2022_2025/idsp.csv",
        encoding="utf8-lossy",
        infer_schema=False,
    )
    last = raw.filter(
        pl.col("disease_illness_name").str.contains("(?i)dengue"), year="2024", week="33"
    )
    assert panel.cube[1, 0, -1] == last["cases"].cast(int).sum() > 0


def test_a_narrowed_study_writes_its_folder_and_resumes(shared, tmp_path, capsys):
    command = ["study", "covid-hybrid", "-c", "brazil", "-m", "ARIMA", "--charts", "none"]
    command += ["--data", str(shared / "studies"), "--jobs", "1", "--out", str(tmp_path)]
    main(command)
    results = pl.read_csv(tmp_path / "results.csv").filter(score="rmse")
    assert results.columns[-4:] == ["paper", "ours", "flat", "auto"]
    assert results.select("location", "model").rows() == [("Brazil", "arima")] * 3
    assert (results.select("ours", "flat", "auto").to_numpy() > 0).all()
    assert "does not judge" in " ".join(capsys.readouterr().out.split())
    assert "JHU has revised" in (tmp_path / "report.html").read_text(encoding="utf-8")
    kept = {path: path.stat().st_mtime_ns for path in (tmp_path / "checkpoints").iterdir()}
    main(["study", "--config", str(tmp_path / "run.toml"), "--jobs", "1", "--out", str(tmp_path)])
    assert kept == {path: path.stat().st_mtime_ns for path in (tmp_path / "checkpoints").iterdir()}
    assert pl.read_csv(tmp_path / "results.csv").filter(score="rmse").equals(results)


@pytest.mark.parametrize(
    ("name", "place"), [("india-covid-deep", "Kerala"), ("koronadal-dengue", "Iquitos")]
)
def test_the_yardsticks_alone_run_through_a_protocol(shared, tmp_path, name, place):
    findings = run_study(name, shared / "studies", locations=place, models="flat", jobs=1)
    findings.write(tmp_path, "none")
    scores = pl.read_csv(tmp_path / "scores.csv")
    assert set(scores["model"]) == {"flat", "auto"}
    if name == "india-covid-deep":
        assert scores.filter(model="flat")["forecasts"].to_list() == [20, 7, 14, 21]


def test_without_data_public_files_have_addresses_and_others_are_named():
    assert jhu(rerun(), "deaths") == SOURCES["jhu"].urls[1]
    assert jhu(rerun(), "recovered") == SOURCES["jhu-recovered"].urls[0]
    with pytest.raises(EpivaneError, match=r"dengai/labels\.csv, which has no public address"):
        rerun().file("dengai", "labels.csv")


@pytest.mark.parametrize("name", NAMES)
def test_a_missing_file_or_a_wrong_name_is_refused_clearly(name, tmp_path):
    study, _ = load(name)
    with pytest.raises(EpivaneError, match="does not exist"):
        run_study(name, tmp_path)
    with pytest.raises(EpivaneError, match=f"Choose from: {study.models[0]}"):
        run_study(name, tmp_path, models="oracle")
    with pytest.raises(EpivaneError, match=f"Choose from: {study.locations[0]}"):
        run_study(name, tmp_path, locations="Atlantis")
