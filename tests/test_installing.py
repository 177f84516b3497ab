"""Installed by pip from a wheel or a git address, epivane needs nothing from the checkout.

The libraries are this environment's, so nothing is downloaded.
"""

import os
import shutil
import subprocess
import sys
import zipfile
from html import unescape
from pathlib import Path

import pytest
import requests

from epivane.outputs.locales.languages import languages, wording_for
from epivane.web.words import words

ROOT = Path(__file__).parents[1]
ASCII_LOCALE = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


def pip(command, *arguments):
    offline = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir"]
    subprocess.run([sys.executable, "-m", "pip", command, *offline, *arguments], check=True)


def wheel(folder):
    """From a copy, since the build writes a file that other tests are reading."""
    copy = shutil.copytree(ROOT / "src", folder / "copy" / "src").parent
    for name in ("pyproject.toml", "hatch_build.py", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, copy)
    pip("wheel", "--wheel-dir", folder, copy)
    return next(folder.glob("*.whl"))


def git_address(_):
    """It installs the last commit."""
    if not (ROOT / ".git").exists():
        pytest.skip("needs a clone")
    return f"git+{ROOT.as_uri()}"


@pytest.fixture(scope="module", params=[wheel, git_address])
def start(request, tmp_path_factory):
    """Starts the installed command, in its own folder."""
    folder = tmp_path_factory.mktemp("installed")
    site = folder / "site"
    pip("install", "--no-compile", "--target", site, request.param(folder))
    assert {path.name.partition("-")[0] for path in site.iterdir()} == {"bin", "epivane"}
    environment = os.environ | ASCII_LOCALE | {"PYTHONPATH": str(site)}

    def start(*arguments):
        command = [site / "bin" / "epivane", *arguments]
        return subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.PIPE)

    return start


def test_the_demo_in_another_language_and_in_word(start, tmp_path):
    with start("demo", "--language", "pt", "--format", "docx", "--out", tmp_path) as demo:
        demo.communicate()
    assert demo.returncode == 0
    assert "em alerta" in (tmp_path / "report.html").read_text(encoding="utf-8").lower()
    with zipfile.ZipFile(tmp_path / "bulletin.docx") as document:
        assert b"Tainan City" in document.read("word/document.xml")
        assert any(name.endswith(".png") for name in document.namelist())
    assert "/site/epivane/" in (tmp_path / "run.toml").read_text(encoding="utf-8")


def test_the_app_in_every_language(start, tmp_path):
    with start("app", "--no-browser", "--projects", tmp_path) as app:
        try:
            client = requests.Session()
            client.trust_env = False
            origin = client.get(app.stdout.readline().decode().strip()).url.partition("/?")[0]
            assert "22 places" in client.post(f"{origin}/example").text
            assert all(client.get(f"{origin}/static/{name}").ok for name in ("app.js", "vega.js"))
            for code in languages():
                page = client.get(origin, headers={"Accept-Language": code}).text
                assert wording_for(code)(words()["welcome"]) in unescape(page)
        finally:
            app.terminate()
