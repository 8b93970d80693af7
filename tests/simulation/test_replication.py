from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest

import difkit as dk
from difkit.results import Parameters, Tests
from difkit.simulation import Counts, replicate
from difkit.simulation.outcomes import _bias

HARPOLE = dk.designs.harpole(dif_size=0.7)
NAMES = HARPOLE.item_names
# Items 1 to 3 of the six with DIF are found, and item 7 of the ten clean ones is flagged.
P = np.array([0.001, 0.02, 0.04, 0.5, 0.5, 0.5, 0.03, *[0.5] * 9, *[np.nan] * 4])


def run(method, design=HARPOLE, **options):
    done = replicate(design, {"m": method}, 1, 0, **options)
    return done.outcomes.get("m") or done.failures["m"]


@pytest.mark.parametrize(
    "returned",
    [
        P,
        P.tolist(),
        pd.Series(P),
        dict(zip(NAMES[:16], P, strict=False)),
        pd.Series(P, NAMES).iloc[::-1],
        pd.Series(P < 0.05, NAMES).iloc[:16],
        pd.Series(pd.arrays.BooleanArray(P < 0.05, np.isnan(P)), NAMES),
    ],
)
def test_p_values_and_flags_are_scored_alike_in_every_form(returned):
    expected = {"type_1_error": (1, 10), "power": (3, 6), "untested": (0, 16)}
    assert run(lambda data: returned) == expected


def test_alpha_and_adjust_decide_the_flags():
    assert run(lambda data: P, alpha=0.025)["power"] == (2, 6)
    assert run(lambda data: P, adjust="bonferroni")["power"] == (1, 6)


def test_untested_items_leave_the_denominators_and_are_counted():
    p = np.where(np.isin(np.arange(20), [0, 9]), np.nan, P)
    assert run(lambda data: p) == {"type_1_error": (1, 9), "power": (2, 5), "untested": (2, 16)}


@pytest.mark.parametrize(
    ("returned", "words"),
    [
        (None, "returned a NoneType"),
        (P[:16], "20 p-values in order"),
        (pd.DataFrame({"p": P}), "returned a DataFrame"),
        ({"q1": 0.5}, "'q1' is not an item"),
        ({"item01": 3.84}, "3.84 for item01 is not a p-value"),
        ({}, "no item has a p-value"),
        (Counts(hits=(3, 2)), "hits from 0 to 2"),
    ],
)
def test_a_wrong_return_value_is_a_failure_that_says_what_is_wanted(returned, words):
    assert words in run(lambda data: returned)


def test_a_result_is_matched_to_the_truth_by_item_name():
    def some_items_backward(data, anchors):
        order = slice(None, 0, -1)
        part = {"items": data.items[order], "codes": data.codes[order]}
        return dk.wald(replace(data, answers=data.answers[:, order], **part), anchors, "2pl")

    flagged = some_items_backward(HARPOLE.sample((1, 0)), HARPOLE.anchors).table["p"] < 0.05
    outcomes = run(some_items_backward)
    assert outcomes["power"] == (flagged[list(NAMES[1:6])].sum(), 5)
    assert outcomes["type_1_error"] == (flagged[list(NAMES[6:16])].sum(), 10)
    assert outcomes["untested"] == (1, 16)


def test_contrasts_and_types_are_counted_by_focal_group():
    design = dk.designs.harpole((300, 300, 300)).with_dif("item07", slope=1, groups="focal2")

    def decided(data, anchors):
        result = dk.wald(data, anchors, "2pl")
        uniform, nonuniform = np.tile(np.where(np.isnan(P), np.nan, 0.5)[:, None], (2, 1, 2))
        uniform[0, 0] = uniform[2, 0] = nonuniform[2, 0] = uniform[6, 0] = nonuniform[9, 1] = 0
        p = {"uniform": uniform, "nonuniform": nonuniform, "total": np.minimum(uniform, nonuniform)}
        return replace(result, by_comparison={k: Tests(v, v, v, v, v) for k, v in p.items()})

    outcomes = run(decided, design)
    assert outcomes["type_1_error_contrast"] == (2, 19)
    assert outcomes["type_1_error_either"] == (1, 18)
    assert outcomes["power_contrast"] == outcomes["power_either"] == (2, 13)
    assert outcomes["accuracy"] == (2 + 17, 32)
    assert outcomes["confusion/M/M/focal1"] == outcomes["confusion/N/NU/focal2"] == (1, 16)
    assert outcomes["confusion/NU/N/focal2"] == (3, 16)


def test_an_item_with_an_omnibus_p_but_no_contrast_is_counted():
    def one_item_alike(data, anchors):
        answers = data.answers.copy()
        answers[500:, 7] = 0
        return dk.wald(replace(data, answers=answers), anchors, "2pl")

    outcomes = run(one_item_alike)
    assert (outcomes["untested"], outcomes["untested_contrast"]) == ((0, 16), (1, 16))
    assert outcomes["accuracy"][1] == 15


def test_a_dif_item_chosen_as_an_anchor_is_a_miss():
    assert run(partial(dk.wald, anchors=NAMES[:6]))["power"] == (0, 6)


def test_bias_is_on_the_reference_scale_and_caps_only_wild_estimates():
    items = dk.Items(np.array([0.5, 3.0]), np.array([1.0, 13.0]))
    design = dk.Design(sizes=(9, 9), items=items, means=(1, 2), sds=(2, 3))
    slope, difficulty = np.array([[1.0, 6], [50, 6]]), np.array([[[0.0], [6]], [[-90], [6]]])
    estimate = Parameters(slope, difficulty, np.array([0, 0.5]), np.array([1, 1.75]))
    assert _bias(estimate, design, design.truth(0)) == {
        "bias/slope/reference": (0, 2),
        "bias/slope/focal": (3, 2),
        "bias/difficulty/reference": (0, 2),
        "bias/difficulty/focal": (-4, 2),
        "bias/mean/focal": (0, 1),
        "bias/sd/focal": (0.25, 1),
    }


def test_methods_get_the_anchors_and_model_that_they_ask_for():
    given = []

    def anything(data, **options):
        given.append(options)
        return P

    def needs_anchors(data, anchors):
        return anything(data, anchors=anchors)

    run(anything)
    run(anything, anchors="select")
    run(partial(anything, model="rasch"))
    run(needs_anchors, anchors="select")
    assert given == [
        {"anchors": HARPOLE.anchors, "model": "2pl"},
        {"model": "2pl"},
        {"anchors": HARPOLE.anchors, "model": "rasch"},
        {"anchors": None},
    ]


def test_every_method_sees_the_same_data_and_none_can_spoil_it():
    seen = []

    def overwrite(data):
        data.answers[:] = 0

    def look(data):
        seen.append(data.answers.copy())
        return P

    done = replicate(HARPOLE, {"first": look, "overwrite": overwrite, "last": look}, 7, 3)
    assert "read-only" in done.failures["overwrite"]
    assert [(answers == HARPOLE.sample((7, 3)).answers).all() for answers in seen] == [True, True]
