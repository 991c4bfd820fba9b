"""The names of photos in exported files, and the photo that a name in an imported file means."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from pathlib import PureWindowsPath

from frweb.core.errors import RefusedError
from frweb.evidence.models import Exhibit
from recovery_engine.api.formats import AnnotatedPicture

_TAG = re.compile(r"-([0-9a-f]{12})(?:-face\d+)?$")
_LONGEST_STEM = 50  # of up to four bytes a letter, in a file name of 255


def plain_stem(name: str) -> str:
    """Safe in a ZIP on any system. It has no dot, so it cannot pass for a hidden file or a mask."""
    stem = PureWindowsPath(unicodedata.normalize("NFC", name)).stem
    return re.sub(r"[^\w-]+", "_", stem).strip("_-") or "photo"


def unique_stem(exhibit: Exhibit) -> str:
    """Keeps two files of one name apart, and lets an import tell which is meant."""
    return f"{plain_stem(exhibit.name)[:_LONGEST_STEM]}-{exhibit.id.hex[:12]}"


def is_named_for(exhibit: Exhibit, file_name: str) -> bool:
    """Whether a file such as NAME.pts or NAME.mask.png bears this photo's name."""
    stem = plain_stem(file_name).casefold()
    named = re.escape(plain_stem(exhibit.name).casefold())
    return exhibit.id.hex[:12] in stem or bool(re.fullmatch(rf"{named}(-face\d+)?(_mask)?", stem))


class Photos:
    """A case's photos, to be found by their hash, or by the names that other tools give them."""

    def __init__(self, exhibits: Iterable[Exhibit]) -> None:
        self._by_key: dict[str, list[Exhibit]] = defaultdict(list)
        for exhibit in exhibits:
            sha256, name = exhibit.working_file.sha256, exhibit.name
            for key in (
                f"tag/{exhibit.id.hex[:12]}",
                sha256,
                sha256 + name,
                _exact(name),
                _loose(plain_stem(name)),
            ):
                self._by_key[key].append(exhibit)

    def named(self, picture: AnnotatedPicture) -> tuple[list[Exhibit], bool]:
        """The photos that it may be, and whether that is by more than a name that is just like theirs."""
        name, sha256, stem = picture.name, picture.sha256, plain_stem(picture.name)
        tag = _TAG.search(stem)
        by_hash = [sha256 + name, sha256] if sha256 else []
        # With another hash it is another photo, unless it is the copy that an export holds.
        by_name = [_exact(name)] if tag or not sha256 else []
        for key in (f"tag/{tag and tag[1]}", *by_hash, *by_name):
            if key in self._by_key:
                return self._by_key[key], True
        alike = (self._by_key.get(_loose(each)) for each in (stem, _TAG.sub("", stem)) if not sha256)
        return next(filter(None, alike), []), False

    def find(self, picture: AnnotatedPicture) -> tuple[Exhibit, bool]:
        named, is_exact = self.named(picture)
        if not named:
            raise RefusedError(
                f"The case has no photo {'with its SHA-256' if picture.sha256 else 'of this name'}."
            )
        fitting = [each for each in named if picture.size in (None, each.pixel_size)]
        if len(fitting) > 1:
            raise RefusedError(
                f"{len(fitting)} photos have this name. Open the right face, and import it there."
            )
        check_size(picture, (fitting or named)[0])
        return fitting[0], is_exact


def check_size(picture: AnnotatedPicture, exhibit: Exhibit) -> None:
    if picture.size and picture.size != exhibit.pixel_size:
        turned = picture.size[::-1] == exhibit.pixel_size
        raise RefusedError(
            f"It was marked on a picture of {picture.size[0]} x {picture.size[1]} pixels, "
            f"but the upright photo is {exhibit.width} x {exhibit.height}."
            + (" The other tool may not have turned it upright." if turned else "")
        )


def _exact(name: str) -> str:
    return "name/" + PureWindowsPath(unicodedata.normalize("NFC", name)).name


def _loose(stem: str) -> str:
    return "stem/" + stem[:_LONGEST_STEM].strip("_-").casefold()
