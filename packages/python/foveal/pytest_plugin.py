"""The `foveal_session` fixture, which gives each test a session, and keeps the record of one that fails."""

import hashlib
import re
import shutil
from collections.abc import Generator, Iterator
from contextlib import suppress
from pathlib import Path

import pytest

from . import FovealError, Session

_LONGEST_NAME = 80
# Where a test's record is kept if it fails, and whether it has.
_DESTINATION = pytest.StashKey[Path]()
_HAS_FAILED = pytest.StashKey[bool]()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("foveal").addoption(
        "--foveal-records",
        metavar="DIR",
        default="foveal-records",
        help="where to keep the records of failed tests (default: foveal-records); `none` records nothing",
    )


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if report.failed and report.when != "teardown" and _DESTINATION in item.stash:
        item.stash[_HAS_FAILED] = True
        report.sections.append(("foveal", f"The record is in {item.stash[_DESTINATION]}; `foveal view` shows it."))
    return report


def _folder_name(test: pytest.Item) -> str:
    digest = hashlib.sha256(test.nodeid.encode()).hexdigest()[:8]
    return f"{re.sub(r'[^A-Za-z0-9_]+', '-', test.name)[:_LONGEST_NAME].strip('-')}-{digest}"


@pytest.fixture
def foveal_session(request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Session]:
    """A session of this test's own, with nothing open yet."""
    test, records = request.node, request.config.getoption("foveal_records")
    if records == "none":
        with Session() as session:
            yield session
        return
    destination = request.config.invocation_params.dir / records / _folder_name(test)
    record = tmp_path_factory.mktemp("foveal") / "record"
    with Session() as session:
        session.record("start", out=record, goal=test.nodeid)
        test.stash[_DESTINATION], test.stash[_HAS_FAILED] = destination, False
        yield session
        if test.stash[_HAS_FAILED]:
            # This adds the last picture, unless the test has closed the session.
            with suppress(FovealError):
                session.record("stop")
    if test.stash[_HAS_FAILED]:
        shutil.rmtree(destination, ignore_errors=True)
        shutil.copytree(record, destination)
    shutil.rmtree(record, ignore_errors=True)
