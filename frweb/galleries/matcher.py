from recovery_engine.matching.interface import Matcher
from recovery_engine.matching.matchers import load_matcher
from recovery_engine.model.face_model import default_model
from recovery_engine.settings import MatcherName


def site_matcher() -> Matcher:
    """The one that both enrols and searches."""
    return load_matcher(MatcherName.DEFAULT, default_model())
