import shutil
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from benchmarks.figures import ROOT
from epivane.models import registry
from epivane.reading.sources.catalogue import SOURCES
from tests.docs import inputs


@pytest.fixture(scope="session")
def given(tmp_path_factory):
    folder = tmp_path_factory.mktemp("given")
    inputs.write_office_files(folder)
    inputs.write_hub_files(folder)
    inputs.write_study_files(folder)
    shutil.copy(ROOT / "docs" / "dengue-register.xlsx", folder)
    return folder


@pytest.fixture(scope="session")
def publisher(tmp_path_factory):
    """The address of a server on this machine, which stands in for the public sources' own."""
    folder = tmp_path_factory.mktemp("published")
    inputs.write_published_files(folder)
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def folder(given, publisher, tmp_path, monkeypatch):
    """A reader's working folder. Nothing that an example does reaches past it."""

    def local(url):
        return url and f"{publisher}/{url.rpartition('/')[2]}"

    for name, source in SOURCES.items():
        urls, population = tuple(map(local, source.urls)), local(source.population)
        monkeypatch.setitem(SOURCES, name, replace(source, urls=urls, population=population))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("EPIVANE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("EPIVANE_PROJECTS", str(tmp_path / "projects"))
    monkeypatch.setattr(registry, "_registered", {})
    monkeypatch.chdir(shutil.copytree(given, tmp_path / "work"))
    return tmp_path / "work"
