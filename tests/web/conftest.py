"""The real server, in a process of its own."""

import subprocess
import sys
import time
from contextlib import suppress
from urllib.parse import urlsplit

import psutil
import pytest
import requests

from tests.runs import cases

TABLE = cases().write_csv()


class App:
    def __init__(self, home, *options):
        self.home = home
        words = ["-m", "epivane", "app", "--no-browser", "--projects", home, *options]
        self.process = subprocess.Popen([sys.executable, *words], stdout=subprocess.PIPE, text=True)
        self.address = self.process.stdout.readline().strip()
        self.port = urlsplit(self.address).port
        self.origin = f"http://127.0.0.1:{self.port}"

    def client(self, address=None):
        session = requests.Session()
        session.trust_env = False
        if address:
            session.get(address).raise_for_status()
        return session

    def stop(self):
        self.process.terminate()
        self.process.wait(60)
        self.process.stdout.close()

    def crash(self):
        """As in a power cut, its workers go too."""
        # The server goes first, or it could see its workers die and end the run in good order.
        for process in (self.process, *psutil.Process(self.process.pid).children()):
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.stop()


def create(app, client, name="cases.csv", content=TABLE):
    reply = client.post(f"{app.origin}/projects", files={"files": (name, content)})
    return reply, reply.url.removeprefix(f"{app.origin}/projects/")


def finished(client, project):
    while "next" not in (state := client.get(f"{project}/progress").json()):
        time.sleep(0.05)
    return state["next"]


@pytest.fixture(scope="session")
def start_app():
    started = []

    def start(home, *options):
        started.append(App(home, *options))
        return started[-1]

    yield start
    for app in started:
        if app.process.poll() is None:
            app.stop()


@pytest.fixture(scope="module")
def app(start_app, tmp_path_factory):
    app = start_app(tmp_path_factory.mktemp("app") / "projects")
    yield app
    app.stop()
