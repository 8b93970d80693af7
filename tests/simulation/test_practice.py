import numpy as np
import pytest
from pytest import approx

import difkit as dk
from difkit.simulation.practice import mystery_design, practice_design
from difkit.simulation.rules import RULES, replicate_rules


def shifts(design):
    return np.diff(design.truth(seed=1).difficulty, axis=0).ravel()


def test_dif_goes_where_it_is_asked_for():
    asked = {"dif_items": 2, "dif_size": 0.3, "n_anchors": 3, "bad_anchors": 2}
    assert shifts(practice_design(7, **asked)) == approx([0.3, 0.3, 0, 0, 0.3, 0.3, 0])
    both = practice_design(7, both_directions=True, **asked)
    assert shifts(both) == approx([0.3, -0.3, 0, 0, 0.3, -0.3, 0])
    assert both.anchors == ("item05", "item06", "item07")
    assert not both.truth(seed=1).nonuniform.any()


@pytest.mark.parametrize("n_items", [8, 12, 20, 46])
def test_the_anchors_span_the_difficulties(n_items):
    difficulty = practice_design(n_items).truth(seed=1).difficulty[0].ravel()
    assert np.abs(difficulty).max() <= 1.5 < np.ptp(difficulty[-4:])


@pytest.mark.parametrize(
    "wrong", [{"dif_items": 9}, {"bad_anchors": 5}, {"dif_items": -1}, {"n_anchors": 13}]
)
def test_counts_that_do_not_fit_are_refused(wrong):
    with pytest.raises(ValueError, match="With 12 items"):
        practice_design(12, **wrong)


def test_every_mystery_has_a_clean_majority_and_its_own_answer():
    mysteries = [shifts(mystery_design(seed)) for seed in range(1, 21)]
    for dif in mysteries:
        assert np.count_nonzero(dif) == abs(np.sign(dif).sum()) == 4
        assert np.abs(dif[dif != 0]).min() > 0.59
    assert len({tuple(dif != 0) for dif in mysteries}) > 15


@pytest.mark.parametrize("replication", range(4))
@pytest.mark.parametrize("dif_items", [0, 4])
def test_rules_are_scored_on_the_flags_that_a_user_would_get(dif_items, replication):
    design = practice_design(14, dif_items=dif_items, dif_size=0.5, bad_anchors=2)
    scored, data = replicate_rules(design, 1, replication).outcomes, design.sample((1, replication))
    for name, adjust in RULES.items():
        flagged = set(dk.wald(data, design.anchors, "2pl", adjust=adjust).flagged)
        false = flagged - set(design.item_names[:dif_items])
        assert scored[name]["any_false_flag"] == (bool(false), 1)
        assert scored[name]["false_share"] == (len(false) / len(flagged) if flagged else 0, 1)
        assert scored[name]["power"] == (len(flagged - false), dif_items)
