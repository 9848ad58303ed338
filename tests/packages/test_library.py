"""The Python library, on the real binary. `e2e/packages` runs this."""

import asyncio
import multiprocessing
import os
import pickle
import signal
import subprocess
from pathlib import Path

import foveal
import pytest

PAGE = Path(__file__).with_name("page.html")
AWKWARD_TEXT = '${HOME} $${x} --all "é" \\ \U0001f600'
pytest_plugins = ["pytester"]


@pytest.fixture(scope="module")
def page():
    with foveal.open(PAGE) as session:
        yield session


def open_sessions():
    return sorted(it.parent.name for it in Path(os.environ["FOVEAL_HOME"]).glob("sessions/*/socket"))


def test_text_reaches_the_page_as_it_is(page):
    assert page.type("Note", AWKWARD_TEXT).target.r == "input"
    assert page.eval("note.value").result == AWKWARD_TEXT
    assert page.do([{"type": {"target": "Note", "text": "$${y}"}}]).steps[0]["value"] == "$${y}"
    page.assert_("Note", value="$${y}")


def test_results_are_whole_unless_a_budget_is_given(page):
    assert [row[0] for row in page.table().rows] == [str(at) for at in range(300)]
    assert len(page.find("Enough").elements) == 300
    assert "End 299" in page.markdown().markdown
    assert page.read().omitted is None
    assert page.table(budget=1000).omitted.count > 250


def test_a_field_that_was_left_out_is_empty_and_an_unknown_one_is_an_error(page):
    reply = page.hover("Fetch")
    assert (reply.downloads, reply.value, reply.target.t, reply.to_dict()["ok"]) == ([], None, "Fetch", True)
    with pytest.raises(AttributeError):
        _ = reply.rows


def test_a_refusal_has_its_code_hint_and_candidates(page):
    with pytest.raises(foveal.FovealError) as caught:
        page.click("Twin")
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.code, error.acted, [it.t for it in error.candidates]) == ("ambiguous", "no", ["Twin", "Twin"])
    assert error.hint in str(error)
    page.click(id=error.candidates[1].i)


@pytest.mark.parametrize("options", [{"dubble": True}, {"near": "\ud800"}, {"timeout": float("nan")}])
def test_bad_input_is_refused_and_the_session_goes_on(page, options):
    with pytest.raises(foveal.FovealError, match="bad_input"):
        page.click("Fetch", **options)
    assert page.eval("1").result == 1


def test_a_relative_path_counts_from_the_current_folder(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page.screenshot(out=Path("shot.png"))
    assert (tmp_path / "shot.png").read_bytes().startswith(b"\x89PNG")


def test_an_interrupted_call_leaves_the_session_usable(page):
    before = signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 0.2)
    with pytest.raises(KeyboardInterrupt):
        page.wait("Never", timeout=600)
    signal.signal(signal.SIGALRM, before)
    assert page.eval("2").result == 2


def test_forked_processes_get_their_own_replies(page):
    def ask(number):
        script = f"await new Promise((done) => setTimeout(done, {200 - number * 100})); {number}"
        assert page.eval(script).result == number

    workers = [multiprocessing.get_context("fork").Process(target=ask, args=[number]) for number in range(2)]
    for step in ("start", "join"):
        for worker in workers:
            getattr(worker, step)()
    assert [worker.exitcode for worker in workers] == [0, 0]
    assert page.eval("3").result == 3


def test_a_session_ends_with_its_block_with_close_and_with_a_failed_open():
    before = open_sessions()
    with foveal.open(PAGE):
        assert len(open_sessions()) == len(before) + 1
    assert open_sessions() == before
    kept = foveal.open(PAGE)
    kept.close()
    assert open_sessions() == before
    with pytest.raises(foveal.FovealError, match="navigation_failed"):
        foveal.open("http://127.0.0.1:1/")
    assert open_sessions() == before


def test_a_session_that_was_open_already_stays_open():
    subprocess.run([foveal.find_binary(), "open", PAGE, "--session", "theirs"], check=True, capture_output=True)
    with foveal.Session("theirs") as session:
        session.type("Note", "Kept")
    with foveal.Session("theirs") as session:
        assert session.eval("note.value").result == "Kept"
        session.close()
    assert "theirs" not in open_sessions()


def test_a_missing_binary_is_named(monkeypatch):
    monkeypatch.setenv("FOVEAL_BINARY", "/no/such/foveal")
    with pytest.raises(foveal.FovealError, match="unavailable.*/no/such/foveal"):
        foveal.open(PAGE)


def test_async_calls_run_side_by_side_and_can_be_cancelled():
    async def use():
        async with foveal.aio.open(PAGE) as page:
            arrived, _ = await asyncio.gather(page.wait("Arrived", timeout=60), page.click("Fetch"))
            assert arrived.target.t == "Arrived"
            with pytest.raises(asyncio.TimeoutError):
                await asyncio.wait_for(page.wait("Never", timeout=600), 0.1)
            with pytest.raises(foveal.FovealError, match="ambiguous"):
                await page.click("Twin")
            await page.eval("void setInterval(() => later.append('!'), 1000)")
            assert len((await page.observe(count=1, timeout=60)).events) == 1
            assert len((await page.table()).rows) == 300

    before = open_sessions()
    asyncio.run(use())
    assert open_sessions() == before


def test_the_fixture_keeps_the_record_of_a_failed_test_only(pytester):
    pytester.makepyfile(f"""
        import pytest

        def test_passes(foveal_session):
            foveal_session.open({str(PAGE)!r})
            foveal_session.type("Note", "First")

        @pytest.fixture
        def checked(foveal_session):
            yield
            foveal_session.click("Twin")

        def test_with_a_late_failure(checked):
            pass

        def test_fails(foveal_session):
            foveal_session.open({str(PAGE)!r})
            assert foveal_session.eval("note.value").result == ""
            foveal_session.click("Twin")
    """)
    outcome = pytester.runpytest_inprocess("-p", "foveal.pytest_plugin")
    outcome.assert_outcomes(passed=2, failed=1, errors=1)
    record, late = sorted((pytester.path / "foveal-records").iterdir())
    assert late.name.startswith("test_with_a_late_failure")
    assert record.name.startswith("test_fails") and str(record) in outcome.stdout.str()
    assert "ambiguous" in (record / "turns.jsonl").read_text() and (record / "report.html").is_file()
