"""The ways in which one result is weaker than it may look."""

from collections.abc import Sequence

from recovery_engine.inputs import Photo
from recovery_engine.model.topology import N_LEVELS
from recovery_engine.perception.identity import IdentityCheck
from recovery_engine.representation.observation import Observation

# Under it, a third of the frontal views are no longer recognised as the person: see docs/accuracy.md.
OBSERVED_FLOOR = 0.12
_MUCH_HIDDEN = 0.15
_UNDEREXPOSED = 0.7

_FED_BACK = "The input is itself a reconstruction, so what is marked observed may never have been seen."
_COLOURLESS = "The scan has no colour, or its texture file is missing. The skin shown is the average face's."
_GREY = "The photo has no colour, so the colour of skin, eyes and hair is unknown."
_AVERAGE = "This is mostly the average face: the photo shows too little of the person."
_LITTLE_USED = "Little of the photo could be used with this fit, so most of the face is made up."
_PROFILE_ALONE = (
    "The face was seen only from the side, so its front, with the eyes and all widths, is mostly a guess."
)
_OCCLUDED = "Something seemed to hide part of the face, and that part was filled in. Check the hidden area."
_FILLED = "Part of the face is hidden or beyond the frame. What stands in for it may not resemble the person."
_SMALL = "The face has few pixels, so its sharp edges are the model's and not the person's."
_SHADOWED = "A hard shadow was lifted. Lines and blotches near its edge may not be on the skin."
_DARK = "The photo is very dark and was brightened, so the skin tone is a guess."
_UNCONFIRMED = "No face could be confirmed at the given landmarks. Check that they lie on one."


def warnings_for(
    photos: Sequence[Photo],
    views: Sequence[Observation],
    observed: float,
    is_scan: bool,
    identity: IdentityCheck,
    is_doubtful: bool,
) -> list[str]:
    """Sentences to show with the result, the gravest first."""
    colourless = is_scan and not any(view.seen.any() for view in views)
    found = any(photo.mask_source == "found" for photo in photos)
    doubted = [photo.annotation for photo in photos if photo.annotation.confidence < 0.5]
    conditions = {
        f"{mismatch_in_words(identity)} They were combined all the same.": identity.is_mismatch,
        _FED_BACK: any(photo.is_reconstruction for photo in photos),
        _COLOURLESS: colourless,
        _AVERAGE: observed < OBSERVED_FLOOR and not (colourless or is_doubtful),
        _LITTLE_USED: observed < OBSERVED_FLOOR and is_doubtful,
        _PROFILE_ALONE: all(photo.annotation.is_profile for photo in photos),
        _OCCLUDED: found,
        _FILLED: not (found or is_scan) and all(view.sight.hidden_fraction > _MUCH_HIDDEN for view in views),
        _SMALL: observed >= OBSERVED_FLOOR and all(view.level < N_LEVELS for view in views),
        _SHADOWED: any(view.light.has_cast_shadow for view in views),
        _DARK: views[0].light.exposure < _UNDEREXPOSED,
        _GREY: not colourless and all(view.is_grey for view in views),
        _UNCONFIRMED: any(not annotation.is_uncertain for annotation in doubted),
    }
    of_files = [
        note if len(photos) == 1 else f"Photo {number}: {note}"
        for number, photo in enumerate(photos, 1)
        for note in photo.notes
    ]
    return [text for text, applies in conditions.items() if applies] + of_files + _other_faces(photos)


def mismatch_in_words(identity: IdentityCheck, names: Sequence[str] = ()) -> str:
    """Without `names` the photos go by their numbers."""
    groups = (", ".join(names[n - 1] if names else f"photo {n}" for n in group) for group in identity.groups)
    return f"The photos seem to show different people: {' against '.join(groups)}."


def unchecked_in_words(identity: IdentityCheck) -> list[str]:
    if not identity.unchecked:
        return []
    which = f"photo{'s' * (len(identity.unchecked) > 1)} {', '.join(map(str, identity.unchecked))}"
    subject = f"the person in {which} is the same" if identity.groups else "the photos show one person"
    return [
        f"frweb could not check that {subject}. That needs faces that are not in profile, tiny or hidden."
    ]


def _other_faces(photos: Sequence[Photo]) -> list[str]:
    crowded = {number: photo.faces_found for number, photo in enumerate(photos, 1) if photo.faces_found > 1}
    if len(crowded) < 2:
        subject = "The photo" if len(photos) == 1 else "Photo {}"
        return [
            f"{subject.format(n)} holds {count} faces, and this is one of them."
            for n, count in crowded.items()
        ]
    *earlier, last = map(str, crowded)
    which = (
        "Every photo holds" if len(crowded) == len(photos) else f"Photos {', '.join(earlier)} and {last} hold"
    )
    return [f"{which} several faces. Check that the same person was used in each."]
