"""The load script runs, and each of its checks can fail."""

import asyncio
import contextlib
import dataclasses
import json
import sqlite3

import pytest

from tests.benchmarks import analysts, annotating, reporting, runs
from tests.benchmarks.annotating import Sitting
from tests.benchmarks.browser import Browser, Exchange, Kind, RequestError, Traffic
from tests.benchmarks.installs import Database, installed
from tests.benchmarks.saves import Edit, find_lost, replay, spots
from tests.services import LOOPBACK, free_port


@pytest.fixture(scope="module")
def wait():
    with asyncio.Runner() as runner:
        yield runner.run


@pytest.fixture(scope="module")
def unit(wait, sface):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DATABASE_URL", f"postgresql://nobody@{LOOPBACK}:{free_port()}/not_to_be_used")
        patch.setattr(analysts, "MEAN_SECONDS_ON_A_PAGE", 0.5)
        for name in ("SECONDS_TO_DRAG", "SECONDS_TO_SETTLE", "SAVE_PAUSE"):
            patch.setattr(annotating, name, 0)
        with installed(Database.SQLITE) as install:
            unit = wait(runs.staff(install, n_analysts=2, scale=0.02))
            yield unit
            wait(unit.close())


@pytest.fixture(scope="module")
def run(wait, unit):
    """Every step once, then a merge and a conflict on one face, and then a moment of a real shift."""
    for step in unit.analysts[0].steps():
        wait(step())
    first, second = (
        Sitting(each.browser, each.username, unit.shift.shared_faces[1], unit.shift) for each in unit.analysts
    )
    for sitting in (first, second):
        wait(sitting.open())
    x, y = spots(first.base)[36]
    wait(first.save(Edit({36: (x + 1, y)})))
    wait(second.save(Edit({}, (range(1000, 1006),))))
    wait(second.save(Edit({36: (x + 2, y)})))
    wait(first.save(Edit({36: (x + 3, y)})))
    earlier = [each for analyst in unit.analysts for each in analyst.browser.traffic.exchanges]
    run = wait(runs.measure(unit, 1))
    return dataclasses.replace(run, exchanges=earlier + run.exchanges)


def test_a_run_passes_and_reports(run):
    assert run.faults == []
    assert min(run.n_merged, run.count([409]), run.n_recoveries, len(run.seconds([Kind.PICTURE]))) >= 1
    assert run.cpu_seconds.web > 0
    tables = reporting.tables({Database.SQLITE: (run, run)})
    assert "| Saves lost | 0 | 0 |" in tables
    assert all(f"| {kind} |" in tables for kind in reporting.PAGES)


def test_the_seeded_logs_check(wait, unit):
    browser = unit.analysts[0].browser
    cases = wait(browser.call("GET", "/api/cases/"))["results"]
    verdicts = [wait(browser.call("GET", f"/api/cases/{case['id']}/log/check/")) for case in cases]
    assert len(verdicts) > 10
    assert all(verdict["intact"] for verdict in verdicts)


def test_slower_pages_fail_however_many_pictures_are_quick(run):
    def with_pages_of(seconds):
        exchanges = [Exchange(Kind.CASE, seconds, 200), *[Exchange(Kind.PICTURE, 0.01, 200)] * 100]
        return dataclasses.replace(run, exchanges=exchanges)

    assert reporting.faults_of({Database.SQLITE: (with_pages_of(1), with_pages_of(2))}) == []
    (fault,) = reporting.faults_of({Database.SQLITE: (with_pages_of(1), with_pages_of(2.1))})
    assert "All pages took 2.10 times" in fault


def test_a_save_over_an_unseen_one_is_a_loss(unit, run):
    *earlier, last = unit.shift.saves[:4]
    blind = dataclasses.replace(last, base=earlier[0].revision)
    stored = [save.revision for save in (*earlier, last)]
    assert list(replay([*earlier, last], stored, last.revision)) == []
    assert "overwrote point 36" in next(replay([*earlier, blind], stored, last.revision))


def test_a_changed_or_missing_revision_is_a_loss(wait, unit, run):
    readers, saves = {each.username: each.browser for each in unit.analysts}, unit.shift.saves[:4]
    key = saves[-1].revision["id"].replace("-", "")
    path = unit.install.folder / "frweb.sqlite3"
    with contextlib.closing(sqlite3.connect(path, timeout=30, isolation_level=None)) as database:
        before = json.dumps(saves[-1].base["points"])
        database.execute("UPDATE annotations_revision SET points = ? WHERE id = ?", [before, key])
        assert "is not the saves up to it" in wait(find_lost(readers, saves))[0]
        database.execute("DELETE FROM annotations_revision WHERE id = ?", [key])
        assert "cannot be read back" in wait(find_lost(readers, saves))[0]


def test_a_5xx_a_failed_connection_and_a_lost_result_are_faults(wait, unit, run):
    (files := unit.install.folder / "files").rename(files.with_name("gone"))
    files.touch()  # a missing file is only refused, but this breaks the store
    traffic = unit.analysts[0].browser.traffic = Traffic()
    for browser in (unit.analysts[0].browser, Browser(f"http://{LOOPBACK}:{free_port()}", traffic)):
        with pytest.raises(RequestError):
            wait(browser.fetch([f"/api/faces/{unit.shift.shared_faces[0]}/crop/"]))
    broken = wait(runs.conclude(unit, traffic, unit.install.cpu_seconds()))
    assert (broken.count(range(500, 600)), broken.count([0]), len(broken.request_faults)) == (1, 1, 2)
    assert len(broken.unfinished) == broken.n_recoveries
    assert {*broken.request_faults, *broken.unfinished} <= set(broken.faults)
