"""Which training photos are of one person."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from recovery_engine.io.folders import find_photos


def by_person(photos: Iterable[Path], labelled: Sequence[Path]) -> list[list[Path]]:
    """Under a `labelled` folder each sub-folder is a person. Any other photo is a person of its own."""
    people = defaultdict(list)
    for photo in photos:
        within = [folder for folder in labelled if photo.is_relative_to(folder)]
        people[within[0] / photo.relative_to(within[0]).parts[0] if within else photo].append(photo)
    return list(people.values())


def people_under(portraits: Sequence[Path], labelled: Sequence[Path]) -> list[list[Path]]:
    photos = (photo for folder in (*portraits, *labelled) for photo in find_photos(folder))
    return by_person(dict.fromkeys(photos), labelled)
