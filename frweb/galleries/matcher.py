from recovery_engine.api.matching import Matcher, load_matcher
from recovery_engine.api.recovery import default_model
from recovery_engine.api.settings import MatcherName


def site_matcher() -> Matcher:
    """The one that both enrols and searches."""
    return load_matcher(MatcherName.DEFAULT, default_model())
