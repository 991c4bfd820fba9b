import csv
import shutil
from pathlib import Path

import pytest

from recovery_engine.deformation.virtual_views import Prototype
from recovery_engine.io.records import read_record
from recovery_engine.research.benchmarks import explanations, suite
from recovery_engine.research.evaluation import every_matcher
from recovery_engine.research.training import finders
from recovery_engine.settings import MatcherName


def table(path):
    with Path(path).open() as file:
        return list(csv.DictReader(file))


def copy_london(shared, folder, n_people, names):
    for person in sorted((shared / "data/london/train").iterdir())[:n_people]:
        Path(folder, person.name).mkdir(parents=True)
        for name in names:
            shutil.copy(person / name, Path(folder, person.name))


def test_a_gallery_is_ranked_with_no_decision(frweb, shared):
    copy_london(shared, "known", 3, ["neutral_front.jpg"])
    copy_london(shared, "asked", 1, ["smiling_front.jpg"])
    search = "match", "--gallery", "known", "--probes", "asked", "--out", "leads.csv", "--matcher"
    for name in ("link-matching", "deformation"):
        run = frweb(*search, name)
        assert (run.exit_code, "scores only" in run.stderr) == (0, True)
        assert table("leads.csv")[0]["reference"] == "001/neutral_front.jpg"
        assert {(row["decision"], row["false_match_rate"]) for row in table("leads.csv")} == {
            ("unsuitable", "")
        }
    assert "far weaker" in run.output


@pytest.mark.slow
def test_one_table_has_every_matcher(frweb, shared, sface):
    copy_london(shared, "set", 2, ["neutral_front.jpg"])
    shutil.copy(shared / "data/london/train/001/smiling_front.jpg", "set/001")
    assert frweb("evaluate", "set", "--protocol", "matchers", "--out", "out").exit_code == 0
    rows = {row["matcher"]: row for row in table("out/matchers.csv")}
    assert set(rows) == {*MatcherName, "deformation, residual alone", "deformation, warp alone"}
    assert {rows[name]["expression_first"] for name in ("default", "deformation", "link-matching")} == {"100"}


def test_a_pair_with_no_face_counts_as_two_people(frweb, save, head, monkeypatch):
    monkeypatch.setattr(every_matcher, "_entrants", every_matcher._entrants.__wrapped__)
    monkeypatch.setattr(every_matcher, "MatcherName", [MatcherName.PIXELS])
    for name, picture in (("a/a_0001", head), ("a/a_0002", head[:, ::-1]), ("b/b_0001", head[:16, :16] * 0)):
        save(f"set/{name}.jpg", picture)
    Path("set/pairs.txt").write_text("2 1\n" + "a 1 2\na 1 b 1\n" * 2)
    assert frweb("evaluate", "set", "--protocol", "matchers", "--out", "out").exit_code == 0
    (row,) = table("out/matchers.csv")
    assert (row["no_face"], float(row["auc"])) == ("2", 1)


def test_a_folder_of_neither_layout_is_refused(frweb, save, head):
    save("set/a.png", head)
    run = frweb("evaluate", "set", "--protocol", "matchers", "--out", "out")
    assert (run.exit_code, "pairs.txt" in run.stderr) == (1, True)


def test_the_finders_are_measured_against_the_london_points(frweb, shared):
    run = frweb(
        "evaluate", shared / "data/london/test", "--protocol", "landmarks", "--limit", 1, "--out", "out"
    )
    assert run.exit_code == 0
    clear = next(row for row in table("out/landmarks.csv") if row["photo"] == "clear")
    assert all(2 < float(clear[name]) < 10 for name in ("start", "appearance_model", "pictorial_structure"))


def test_an_explanation_is_timed_against_a_recovery(frweb, monkeypatch):
    monkeypatch.setattr(suite, "_N_PHOTOS", 1)
    monkeypatch.setattr(explanations, "best_time", lambda work: (2.0, work()))
    assert frweb("bench", "--part", "explanation", "--out", "out").exit_code == 0
    assert [row["work"] for row in table("out/explanation.csv")] == ["recovery", "explanation", "geodesic"]


@pytest.mark.slow
def test_what_ships_can_be_learnt_again(frweb, shared, monkeypatch):
    copy_london(shared, "people", 4, ["neutral_front.jpg", "smiling_front.jpg"])
    Path("portraits").mkdir()
    for photo in sorted(shared.glob("data/portraits/train/canada/*.jpg"))[:5]:
        shutil.copy(photo, "portraits")
    train = "models", "train-matchers", "portraits", "--people", "people", "--groups", ".", "--out", "out"
    assert frweb(*train, "--only", "deformation", "--only", "metrics").exit_code == 0
    assert sorted(each.name for each in Path("out").iterdir()) == [
        "baselines.npz",
        "deformation.npz",
        "metrics.npz",
    ]
    assert read_record(Path("out/baselines.npz"), "virtual-views", Prototype).flows.shape == (2, 64, 64, 2)
    run = frweb("models", "train-finders", "portraits", "--out", "out/finders.npz")
    assert (run.exit_code, "5 were found" in run.stderr) == (1, True)
    monkeypatch.setattr(finders, "_FEWEST_FACES", 5)
    assert frweb("models", "train-finders", "portraits", "--out", "out/finders.npz").exit_code == 0
