"""Property-based tests of what the web half parses. The engine's are in tests/engine/limits."""

import contextlib
import io
import json
from urllib.parse import urlsplit

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from rest_framework.exceptions import ParseError

from frweb.core.errors import RefusedError
from frweb.core.parsers import BoundedJSONParser
from frweb.reports.bundle.archive import Bundle
from frweb.reports.bundle.log import check_log
from frweb.reports.bundle.replaying import Verdict, replay_all
from frweb.server import public
from frweb.standalone import bookmarks, folders
from frweb.viewer.results import page_context, returns_in_words
from recovery_engine.inputs import View
from recovery_engine.pipeline import replay
from recovery_engine.settings import Pose
from tests.engine.limits.making import picture, zipped
from tests.mutating import changed_documents, damaged
from tests.web import viewing
from tests.web.reporting.reading import members
from tests.web.reporting.test_verify import FILES, sealed

leaves = (
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(exclude_categories=[]))
)
documents = st.recursive(leaves, lambda part: st.lists(part) | st.dictionaries(st.text(), part), max_leaves=6)
ENTRY = {"number": "1", "at": "2026-01-01T00:00:00+00:00", "previous_sha256": "0" * 64, "sha256": ""}
STEP = {"subject": "Item 1", "kind": "correction", "original": "a.png", "result": "a.png"}
STEP["correction"] = {"field": "top", "pixel_aspect": 1.0, "turn": 0}


def faults(bundle):
    try:
        return list(Bundle(io.BytesIO(bundle), "It").faults())
    except RefusedError as error:
        return [str(error)]


def opened(**parts):
    bundle = Bundle(io.BytesIO(sealed(**parts)), "It")
    assert not list(bundle.faults())
    return bundle


@given(documents)
def test_json_that_is_let_in_is_unchanged_and_can_be_stored(document):
    content = json.dumps(document).encode()
    with contextlib.suppress(ParseError):
        parsed = BoundedJSONParser().parse(io.BytesIO(content))
        assert parsed == json.loads(content)
        stored = json.dumps(parsed, ensure_ascii=False, allow_nan=False).encode()
        assert rb"\u0000" not in stored.replace(rb"\\", b"")


@given(st.lists(st.sampled_from([*"aZ.:/[]@1 -²\n", "::1", "443", "99999", "9" * 5000]), max_size=6))
def test_a_public_address_is_an_origin_or_is_refused(parts):
    with contextlib.suppress(RefusedError):
        origin = public.parse("https://" + "".join(parts))
        split = urlsplit(origin)
        assert (public.parse(origin), f"https://{split.netloc}") == (origin, origin)
        assert split.hostname
        assert split.port != 443


@given(st.dictionaries(st.from_regex(r"[a-zé]{1,5}/[a-z]{1,5}", fullmatch=True), st.binary(), max_size=3))
def test_a_bundle_gives_back_its_files(files):
    bundle = opened(files=files)
    assert {path: bundle.read(path) for path in files} == files


@given(st.data())
def test_any_change_to_a_bundle_or_its_manifest_is_a_fault(data):
    changed = data.draw(damaged(bundle := sealed()))
    assert bool(faults(changed)) == (changed != bundle)
    files = members(bundle)
    manifest = json.dumps(data.draw(changed_documents(json.loads(files["manifest.json"]))))
    assert faults(zipped(files | {"manifest.json": manifest}))


@given(changed_documents(ENTRY))
def test_a_made_up_log_is_refused(entry):
    with pytest.raises(RefusedError):
        check_log(opened(lines=[json.dumps(entry)]))


@given(changed_documents([STEP]))
def test_any_recipe_gets_a_verdict(steps):
    def verdicts(steps):
        bundle = opened(files=FILES | {"a.png": picture(), "replay.json": json.dumps(steps).encode()})
        return [outcome.verdict for outcome in replay_all(bundle)]

    assert verdicts([STEP, STEP]) == [Verdict.AGREES] * 2
    assert verdicts([*steps, STEP])[-1:] if isinstance(steps, list) else len(verdicts(steps)) <= 1


@given(
    arrays(float, (68, 2), elements=st.floats(-1e5, 1e5)),
    arrays(bool, 68),
    arrays(np.uint8, (5, 4), elements=st.integers(0, 2)),
    st.none() | st.floats(-90, 90),
)
def test_the_marks_of_a_view_come_back_from_a_recipe_without_loss(points, hidden, strokes, yaw):
    view = View(None, 1, mask=strokes > 0, scribbles=strokes, points68=points, hidden=hidden, pose=Pose(yaw))
    kept = {}
    described = replay.describe_view(view, lambda name, content: (kept.update({name: content}), name)[1])
    back = replay.restore_view(json.loads(json.dumps(described)), None, kept.get)
    assert all(np.array_equal(value, getattr(back, name)) for name, value in vars(view).items())


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("result")


@given(st.data())
def test_a_result_folder_that_was_edited_is_shown_or_called_damaged(folder, data):
    summary = data.draw(changed_documents(json.loads(viewing.result_files()["result.json"])))
    kept = data.draw(changed_documents({"notes": [viewing.NOTE], "views": [viewing.VIEW]}))
    (folder / "result.json").write_text(json.dumps(summary))
    (folder / bookmarks.FILE).write_text(json.dumps(kept))
    with contextlib.suppress(RefusedError), folders.summary_of(folder) as summary:
        assert page_context(summary, "a", "/", "/")
        returns_in_words(summary)
    with contextlib.suppress(RefusedError):
        assert bookmarks.read(folder).keys() == {"notes", "views"}
