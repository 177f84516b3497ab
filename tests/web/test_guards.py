"""The app holds patients' data."""

import html
import http.client
import re
from pathlib import Path

import psutil
import pytest

from epivane.web.uploads import safe_name
from tests.runs import command, files
from tests.web.conftest import TABLE, create, finished

HOSTILE = "<img src=x onerror=alert(1)>"


@pytest.fixture
def client(app):
    return app.client(app.address)


def problem(reply):
    return html.unescape(re.search(r'id="problem"[^>]*>(.*?)</p>', reply.text, re.S)[1])


def test_it_listens_on_loopback_only(app, client):
    listening = [c for c in psutil.Process(app.process.pid).net_connections() if not c.raddr]
    assert [tuple(connection.laddr) for connection in listening] == [("127.0.0.1", app.port)]


@pytest.mark.parametrize(
    "path", ["/", "/?token=wrong", "/?token=é", "/static/app.js", "/projects/x"]
)
def test_a_stranger_gets_nothing(app, path):
    stranger = app.client()
    assert stranger.get(app.origin + path).status_code == 403
    assert stranger.post(f"{app.origin}/example").status_code == 403


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "elsewhere.example"},
        {"Host": "127.0.0.1:1"},
        {"Origin": "http://elsewhere.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_another_site_cannot_use_the_browsers_cookie(app, client, headers):
    cookie = {"Cookie": "; ".join(f"{name}={value}" for name, value in client.cookies.items())}
    assert client.post(f"{app.origin}/example", headers=headers | cookie).status_code == 403
    assert client.get(app.origin, headers=cookie).status_code == 200


@pytest.mark.parametrize(
    "header", [("Content-Length", 3 * 10**9), ("Transfer-Encoding", "chunked")]
)
def test_a_body_past_the_limit_is_refused_before_it_is_sent(app, header):
    connection = http.client.HTTPConnection("127.0.0.1", app.port, timeout=20)
    connection.putrequest("POST", "/projects?" + app.address.partition("?")[2])
    connection.putheader(*header)
    connection.endheaders()
    assert connection.getresponse().status == 413
    connection.close()


@pytest.mark.parametrize(
    "name",
    ["../../up.csv", "..\\..\\up.csv", "/tmp/up.csv", "..", "run.toml", "*.csv", "jhu", "é" * 300],
)
def test_an_upload_stays_inside_its_project_whatever_its_name(app, client, name):
    before = set(files(app.home.parent))
    reply, _ = create(app, client, name)
    new = [Path(path) for path in set(files(app.home.parent)) - before]
    assert len({path.parts[:2] for path in new}) == 1
    assert sorted(len(path.parts) for path in new) == [3, 3, 5]
    assert "120 weeks" in reply.text


def test_a_name_is_one_that_windows_takes():
    names = ["CON.csv", "a:b?.csv ", "dengue 2024.xlsx"]
    assert list(map(safe_name, names)) == ["_CON.csv", "a_b_.csv", "dengue 2024.xlsx"]


def test_no_form_can_name_code_a_file_or_an_address(app, client):
    reply, name = create(app, client)
    elsewhere = "http://127.0.0.1:1/people.csv"
    refused = client.post(f"{reply.url}/settings", {"models": "mine.py:Model", "title": "Kept"})
    assert "“Model” cannot be" in problem(refused)
    assert 'value="Kept"' in refused.text
    client.post(f"{reply.url}/settings", {"population": elsewhere, "scheduler": elsewhere})
    assert "127.0.0.1" not in (app.home / name / "run.toml").read_text()
    attached = client.post(
        f"{reply.url}/attach", {"option": "load_model"}, files={"files": ("a", "")}
    )
    assert attached.status_code == 404


@pytest.mark.parametrize(
    "line", ['population = "http://127.0.0.1:1/a.csv"', 'map = "../other.json"', 'testing = "jhu"']
)
def test_a_project_from_someone_else_reads_nothing_outside_it(app, client, line):
    reply, name = create(app, client)
    (app.home / "other.json").write_text("{}")
    file = app.home / name / "run.toml"
    file.write_text(file.read_text().replace("[options]", f"[options]\n{line}"))
    assert "not inside it" in problem(client.get(reply.url))
    client.post(f"{reply.url}/delete")
    assert not (app.home / name).exists()


def test_names_stay_text_and_addresses_stay_inside(app, client):
    table = TABLE.replace("\nA,", f"\n{HOSTILE},")
    reply, _ = create(app, client, f"{HOSTILE}.csv", table)
    client.post(
        f"{reply.url}/settings", {"project": HOSTILE, "title": f'"{HOSTILE}', "models": "flat"}
    )
    client.post(f"{reply.url}/forecast")
    bulletin = app.origin + finished(client, reply.url)
    for address in (app.origin, reply.url, bulletin, f"{bulletin}/report.html"):
        page = client.get(address)
        assert (page.status_code, HOSTILE in page.text) == (200, False)
    assert page.headers["content-security-policy"].startswith("sandbox")
    for path in ("..%2F..%2Frun.toml", "..%5C..%5Crun.toml", "%2E%2E"):
        assert "[options]" not in client.get(f"{bulletin}/{path}").text
    assert client.get(f"{app.origin}/projects/%2E%2E%2Fprojects").status_code == 404


def test_a_wrong_map_is_named_at_once_and_without_its_folder(app, client):
    reply, _ = create(app, client)
    sent = client.post(f"{reply.url}/attach", {"option": "map"}, files={"files": ("m.json", "[]")})
    assert re.search(r"(^| )m\.json", problem(sent))


def test_the_command_line_runs_a_project(app, client, tmp_path):
    reply, name = create(app, client)
    client.post(f"{reply.url}/settings", {"models": "seasonal", "horizon": "2", "locations": "A"})
    client.post(f"{reply.url}/forecast")
    week = app.home / name / "bulletins" / finished(client, reply.url).rpartition("/")[2]
    command("forecast", "--config", app.home / name, "--out", tmp_path)
    assert files(tmp_path)["forecast.csv"] == files(week)["forecast.csv"]
    assert files(week)["forecast.csv"].count(b"seasonal") == 2


def test_a_taken_port_gets_one_message(app, capsys):
    with pytest.raises(SystemExit):
        command("app", "--no-browser", "--port", app.port)
    assert f"Port {app.port} cannot be used" in capsys.readouterr().err
