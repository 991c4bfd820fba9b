"""Frames are made of a known picture, so that both the motion and the result have a truth."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from recovery_engine.fusion.clip import Clip
from recovery_engine.fusion.integration import integrate
from recovery_engine.fusion.record import IntegrationRecord, runs_of
from recovery_engine.geometry.fields import sample
from recovery_engine.perception.networks import Detection
from recovery_engine.perception.tracking.tracks import Sighting
from recovery_engine.pipeline.stages import recover
from recovery_engine.research.evaluation.trial import psnr
from tests.clips import reader_of

SHRINK, FACE = 5, (124.0, 122.0, 100.0)


@pytest.fixture(scope="module")
def truth(portrait):
    return portrait[:250, 100:350].astype(np.float32)


def filmed(truth, shifts, noise=4):
    """A 20-pixel face, and boxes that are up to a pixel off, as a detector's are."""
    rng, frames, sightings = np.random.default_rng(0), [], []
    for number, shift in enumerate(shifts):
        moved = cv2.warpAffine(
            truth, np.c_[np.eye(2), SHRINK * shift], (250, 250), borderMode=cv2.BORDER_REFLECT
        )
        small = cv2.resize(moved, (50, 50), interpolation=cv2.INTER_AREA)
        frames.append((small + rng.normal(0, noise, small.shape)).round().clip(0, 255).astype(np.uint8))
        x, y = (np.array(FACE[:2]) + 0.5) / SHRINK - 0.5 + shift + rng.uniform(-1, 1, 2) * bool(number)
        sightings.append(Sighting(number, number / 25, Detection(x, y, FACE[2] / SHRINK, score=0.9)))
    return frames, sightings


def drifting(n):
    return np.r_[[[0, 0]], np.random.default_rng(1).uniform(-2, 2, (n - 1, 2))]


def likeness(truth, picture, origin=(0, 0), zoom=1):
    """Decibels on the face."""
    places = np.indices(truth.shape[:2])[::-1].transpose(1, 2, 0)
    own = sample(picture, ((places + 0.5) / SHRINK - origin) * zoom - 0.5, cv2.INTER_CUBIC)
    return psnr(own, truth, np.hypot(*(places - FACE[:2]).transpose(2, 0, 1)) < 45)


def test_frames_are_registered_to_a_tenth_of_a_pixel_and_give_a_truer_picture_than_a_noiseless_one(truth):
    frames, sightings = filmed(truth, shifts := drifting(24))
    made = integrate(reader_of(frames), sightings, sightings[0])
    record = IntegrationRecord.from_json(made.record.as_json())
    centre, first = np.array([record.face.x, record.face.y, 1]), sightings[0].box
    found = np.array([record.affines[n] @ centre - (first.x, first.y) for n in range(24)])
    assert np.abs(found - shifts).max() < 0.1
    noiseless = filmed(truth, shifts[:1], noise=0)[0][0]
    assert likeness(truth, made.image, record.origin, record.zoom) > likeness(truth, noiseless) + 1
    assert record.independence > 0.8


def test_a_face_that_does_not_move_is_cleaner_and_no_finer(truth):
    frames, sightings = filmed(truth, np.zeros((16, 2)), noise=10)
    made = integrate(reader_of(frames), sightings, sightings[0])
    assert made.record.zoom == 1
    assert likeness(truth, made.image, made.record.origin) > likeness(truth, frames[0]) + 0.5


def test_covered_and_repeated_frames_are_left_out(truth):
    frames, sightings = filmed(truth, drifting(12))
    frames[4][15:32, 10:40] = 200, 40, 40
    frames[7], sightings[7] = frames[6], Sighting(7, 0.28, replace(box := sightings[6].box, x=box.x + 1))
    record = integrate(reader_of(frames), sightings, sightings[0]).record
    assert [each.frame for each in record.rejected] == [4, 7]
    assert runs_of(each.frame for each in record.used) == "0 to 3, 5 to 6, 8 to 11"


def test_the_best_frame_is_neither_the_noisiest_nor_a_blurred_one(truth, sface):
    clear = cv2.resize(truth, (125, 125), interpolation=cv2.INTER_AREA)
    noisy = clear + np.random.default_rng(0).normal(0, 25, clear.shape)
    frames = [
        each.clip(0, 255).astype(np.uint8)
        for each in (noisy, cv2.GaussianBlur(clear, (0, 0), 2.5), clear, clear)
    ]
    sightings = [Sighting(n, None, Detection(62 + n / 100, 61, 50, score=0.9)) for n in range(4)]
    best = [each.frame for each in Clip(reader_of(frames), sightings, "").best]
    assert (best[0], sorted(best)) == (2, [0, 1, 2]), "A repeated frame is offered once"


def test_a_head_that_turns_gives_a_picture_for_each_side(portrait):
    head, yaws = recover(portrait), np.linspace(-40, 40, 41)
    frames = [head.render(yaw, side=128) for yaw in yaws]
    sightings = [Sighting(n, None, Detection(64 + yaw / 8, 64, 60, score=0.9)) for n, yaw in enumerate(yaws)]
    records = [each.record for each in Clip(reader_of(frames), sightings, "").integrations]
    shown = sorted(yaws[record.reference.frame] for record in records)
    assert (shown[0] < -20, shown[-1] > 20) == (True, True)
    for record in records:
        turns = [abs(yaws[each.frame] - yaws[record.reference.frame]) for each in record.used]
        assert max(turns) <= 30, "Further than that, the two frames share too little of the face"
    assert sum(len(record.used) for record in records) > 16
