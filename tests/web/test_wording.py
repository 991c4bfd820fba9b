import pytest
from hypothesis import given
from hypothesis import strategies as st

from frweb.viewer.wording import percentages


@given(st.lists(st.integers(1, 1000), min_size=1, max_size=6))
def test_percentages_add_up_to_100_and_each_is_within_one(parts):
    shares = [round(part / sum(parts), 4) for part in parts]
    assert sum(whole := percentages(shares)) == 100
    assert whole == pytest.approx([100 * share for share in shares], abs=1)
