"""The `foveal_session` fixture, which gives each test a session, and keeps the record of one that fails."""

import hashlib
import re
import shutil
from collections.abc import Generator, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import pytest

from . import FovealError, Session

_LONGEST_NAME = 80


@dataclass
class _Record:
    written_to: Path
    kept_in: Path
    has_failed: bool = False


_RECORD = pytest.StashKey[_Record]()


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
    record = item.stash.get(_RECORD, None)
    if record and report.failed:
        record.has_failed = True
        report.sections.append(("foveal", f"The record is in {record.kept_in}; `foveal view` shows it."))
    if record and report.when == "teardown":
        if record.has_failed:
            shutil.rmtree(record.kept_in, ignore_errors=True)
            shutil.copytree(record.written_to, record.kept_in)
        shutil.rmtree(record.written_to, ignore_errors=True)
        del item.stash[_RECORD]
    return report


def _folder_name(test: pytest.Item) -> str:
    digest = hashlib.sha256(test.nodeid.encode()).hexdigest()[:8]
    return f"{re.sub(r'[^A-Za-z0-9_]+', '-', test.name)[:_LONGEST_NAME].strip('-')}-{digest}"


@pytest.fixture
def foveal_session(request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Session]:
    """A session of this test's own, with nothing open yet."""
    test, folder = request.node, request.config.getoption("foveal_records")
    with Session() as session:
        if folder == "none":
            yield session
            return
        kept_in = request.config.invocation_params.dir / folder / _folder_name(test)
        record = _Record(tmp_path_factory.mktemp("foveal") / "record", kept_in)
        session.record("start", out=record.written_to, goal=test.nodeid)
        test.stash[_RECORD] = record
        yield session
        if record.has_failed:
            # This adds the last picture, unless the test has closed the session.
            with suppress(FovealError):
                session.record("stop")
