"""Every test runs in a scratch home folder, with an environment that holds nothing else."""

import contextlib
import os
import shutil
from unittest import mock

import psutil
import pytest
from hypothesis import HealthCheck, settings

from tests.support.home import CHECKOUT, NETWORK, SHARED, Home
from tests.support.terminal import Terminal

IN_CI = bool(os.environ.get("CI"))
TOOLS_PATH = f"{CHECKOUT}/.tools/powershell/bin:{CHECKOUT}/.tools/python/bin:{os.environ['PATH']}"

collect_ignore = [] if SHARED.is_dir() else ["agents/test_captured.py", "agents/test_real.py"]

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path_factory):
    made = Home(tmp_path_factory.mktemp("h") / "home")
    with mock.patch.dict(os.environ, made.env, clear=True):
        yield made
    # A picker whose terminal was just closed is still clearing up its folder in /tmp.
    for process in psutil.wait_procs(list(made.processes()), timeout=0.3)[1]:
        with contextlib.suppress(psutil.Error):
            process.kill()
    shutil.rmtree(made.path, ignore_errors=True)


@pytest.fixture
def terminal(home):
    opened = []

    def open_terminal(*arguments, **options):
        opened.append(Terminal(home, *arguments, **options))
        return opened[-1]

    yield open_terminal
    for each in opened:
        each.close()


@pytest.fixture
def network():
    return NETWORK


@pytest.fixture(scope="session")
def tool():
    """The path of a program that not every machine has."""
    return lambda name: (
        shutil.which(name, path=TOOLS_PATH) or pytest.skip(f"{name} is not installed")
    )


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if IN_CI and report.skipped:
        report.outcome, report.longrepr = "failed", f"skipped in CI: {report.longrepr}"
    return report
