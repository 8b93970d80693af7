"""People's scores, and what DIF does to them."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import difkit as dk
from difkit.irt.layout import layout_of
from difkit.irt.scores import Scorer

FOLDER = Path(__file__).parents[1] / "peers" / "irt"
MIRT = json.loads((FOLDER / "mirt_checks.json").read_text())
METHODS = ["eap", "map", "ml", "wle"]


@cache
def analysis(reference="a"):
    data = dk.read(FOLDER / "graded.csv", group="group", reference=reference)
    return dk.likelihood_ratio(data, data.items[-3:], "graded")


@pytest.mark.parametrize(
    ("case", "name", "model"),
    [
        ("rasch", "binary", "rasch"),
        ("guessing", "guessing", "3pl"),
        ("gpcm", "graded", "gpcm"),
        ("mixed", "mixed", "2pl"),
        ("missing", "missing", "2pl"),
    ],
)
def test_scores_agree_with_mirt(case, name, model):
    fit = dk.fit_irt(dk.read(FOLDER / f"{name}.csv", ignore="group"), model)
    for method in METHODS:
        found = fit.scores(method=method)[::40]
        peer = pd.DataFrame(MIRT[case]["scores"][method.upper()]).replace("NA", np.inf)
        theta, se = peer.to_numpy(dtype=float).T
        assert found["theta"].to_numpy() == pytest.approx(theta, abs=0.001)
        if method != "wle":
            assert found["se"].to_numpy() == pytest.approx(se, abs=0.001)
        elif case != "missing":  # mirt's is from the curvature, and Warm's from the information
            warms = fit.information(theta=found["theta"])["se"]
            assert found["se"].tolist() == pytest.approx(warms.tolist(), rel=0.001)


def test_the_same_answers_earn_the_same_score_in_any_group():
    fit = dk.fit_irt(analysis().fit.data, "graded")
    pattern = [tuple(row) for row in fit.data.answers]
    assert fit.scores()["theta"].groupby(pd.Series(pattern)).std().max() < 1e-12
    assert fit.scores(prior="group")["theta"].groupby(pd.Series(pattern)).std().max() > 0.01


def test_nothing_is_clipped():
    far = np.r_[np.tile([2.0, -24.0], 40), 0, 0]  # forty items of difficulty 12
    scorer = Scorer(layout_of(("2pl",) * 40, (2,) * 40), far)
    half = np.arange(40)[None] % 2
    assert scorer.scores(half, "ml")[0] == pytest.approx(12, abs=1e-3)
    assert scorer.scores(half, "eap") == pytest.approx(scorer.scores(half, "map"), abs=0.02)
    scores = analysis().fit.scores(method="ml")
    lowest = analysis().fit.data.answers.sum(axis=1) == 0
    assert lowest.any() and (np.isneginf(scores["theta"]) == lowest).all()
    assert scores["note"][lowest].str.contains("wle").all()


@pytest.mark.parametrize("method", METHODS)
def test_new_people_score_like_fitted_ones_whatever_the_order_of_items_and_groups(method):
    fit, frame = analysis().final_model, pd.read_csv(FOLDER / "graded.csv")
    for rows in ([3, 590, 595], [598]):
        new = dk.read(frame.iloc[rows, ::-1], "group", items=fit.data.items[::-1])
        wanted = fit.scores(method=method)["theta"].iloc[rows]
        assert fit.scores(new, method)["theta"].tolist() == pytest.approx(wanted.tolist())


def test_new_people_may_give_an_answer_that_was_merged_away():
    frame = pd.read_csv(FOLDER / "graded.csv")
    frame.loc[0, "item01"] = frame["item01"].max() + 1
    data = dk.read(frame, "group", items="item*")
    fit = dk.wald(data, data.items[-3:]).fit
    assert len(fit.data.codes[0]) < len(data.codes[0])
    pd.testing.assert_frame_equal(fit.scores(data), fit.scores())


def test_bad_requests_name_the_remedy():
    fit, frame = analysis().fit, pd.read_csv(FOLDER / "graded.csv")
    for changed, message in [
        (frame.assign(group="c"), "'c' is not one that was fitted"),
        (frame.rename(columns={"item01": "item99"}), "no item 'item99'"),
        (frame.assign(item02=frame["item02"] + 1), "'item02' has the score"),
    ]:
        with pytest.raises(ValueError, match=message):
            fit.scores(dk.read(changed, "group", items="item*"))
    with pytest.raises(TypeError, match=r"dk\.read"):
        fit.scores(frame)
    with pytest.raises(ValueError, match="has no prior"):
        fit.scores(method="ml", prior="group")
    with pytest.raises(ValueError, match="Choose from eap"):
        fit.scores(method="mean")
    with pytest.raises(ValueError, match="value of theta"):
        analysis().score_changes(cut="high")


def test_eap_gradients_equal_finite_differences():
    fit = analysis().fit
    layout, row, answers = (
        fit.calibration.layout,
        fit.estimate.table[1],
        fit.data.answers[:5].copy(),
    )
    answers[0, :3] = -1

    def eap(step):
        return Scorer(layout, row + step).scores(answers, "eap")[0]

    numerical = np.array([eap(step) - eap(-step) for step in 1e-5 * np.eye(len(row))]).T / 2e-5
    assert Scorer(layout, row).eap_gradients(answers) == pytest.approx(numerical, abs=1e-4)


def test_score_changes_count_the_people_of_their_table():
    changes = analysis().score_changes(cut=0.5)
    people, groups = changes.people, changes.groups
    assert people["allowing_dif"].to_numpy() == pytest.approx(
        analysis().final_model.scores()["theta"]
    )
    up = (people["ignoring_dif"] < 0.5) & (people["allowing_dif"] >= 0.5)
    assert up.groupby(people["group"]).sum().tolist() == groups["up"].tolist() and up.any()
    assert people["change"].groupby(people["group"]).mean().tolist() == pytest.approx(
        groups["mean_change"].tolist()
    )
    assert groups.loc["b", "up_low"] <= groups.loc["b", "up"] <= groups.loc["b", "up_high"]
    assert f"{up.sum()} people upwards" in repr(changes)
    assert "Groups: a, b" in changes.plot().to_dict()["description"]


def test_the_reference_group_sets_only_the_unit_of_score_changes():
    one, other = (analysis(reference).score_changes().people for reference in "ab")
    unit = analysis().final_model.groups.loc["b", "sd"]
    assert (other["change"] * unit).to_numpy() == pytest.approx(one["change"], abs=1e-3)


def test_without_dif_no_score_changes():
    design = dk.designs.harpole(dif_size=0)
    result = dk.wald(design.sample(seed=1), design.anchors, "2pl", alpha=1e-6)
    changes = result.score_changes(cut=0)
    assert changes.people[["change_low", "change_high"]].abs().max(axis=None) < 1e-3
    assert not changes.groups[["up_high", "down_high"]].any(axis=None)
