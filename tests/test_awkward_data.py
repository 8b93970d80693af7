"""A quick sample of benchmarks/awkward.py."""

import pytest

from benchmarks.awkward import calls, outcome


# In the last two, an item's intercepts lie very far apart, or very far out.
@pytest.mark.parametrize("seed", [1, 2, 3, 4, 5, 6, 260, 1174])
def test_awkward_data_give_a_result_a_reason_or_a_clear_error(seed):
    outcomes = {outcome(call) for call in calls(seed).values()}  # anything else is raised
    assert outcomes & {"result", "NaN with a reason"} or outcomes == {"clear error"}


@pytest.mark.stan
def test_pathfinder_starts_even_in_a_very_wide_posterior():
    assert outcome(calls(3, stan=True)["bayesian_mimic"]) != "clear error"
