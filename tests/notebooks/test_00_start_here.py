"""Each number and claim in the lesson's prose, against what the learner will see."""

import numpy as np
import pytest
from pytest import approx

import difkit as dk
from difkit.exercises import all_exercises


@pytest.fixture(scope="module")
def screens():
    explorer = dk.explore.latent_sd()
    seen = {"opening": explorer.wait().data}
    for preset in ("Wide focal group", "Large impact", "Small focal group"):
        explorer.buttons[preset].click()
        seen[preset] = explorer.wait().data
    return explorer, seen


def percent(screen, outcome="power"):
    return 100 * screen[outcome][0]["estimate"]


def analysis(anchor_word):
    data = dk.datasets.verbal_aggression()
    return dk.detect(data, anchors=[i for i in data.items if anchor_word in i], model="rasch")


def mens_mean(result):
    return result.fit.groups.loc["male", "mean"]


def margin(result):
    return 1.96 * result.fit.groups.loc["male", "mean_se"]


def test_the_simulated_test(quoted):
    design = dk.designs.harpole(dif_size=0.5)
    truth = design.truth(seed=1)
    assert quoted("a test of {} items") == [len(design.item_names)]
    assert np.flatnonzero(truth.uniform | truth.nonuniform).tolist() == [0, 1, 2, 3, 4, 5]
    assert design.anchors == design.item_names[-4:]


def test_what_the_explorer_shows(screens, quoted):
    _, seen = screens
    opening = [percent(seen["opening"], "type_1_error"), percent(seen["opening"])]
    assert quoted("about {}% of the clean items and {}% of those") == approx(opening, abs=0.51)
    for preset, phrase in {
        "Wide focal group": "wide group leaves it at {}%",
        "Large impact": "large impact lowers it to {}%",
        "Small focal group": "small group cuts it to {}%",
    }.items():
        assert quoted(phrase) == approx([percent(seen[preset])], abs=0.51)
    assert all(
        s["type_1_error"][0]["low"] < 0.05 < s["type_1_error"][0]["high"] for s in seen.values()
    )
    assert seen["Small focal group"]["traits"][-1]["group"] == "focal: 100 people"


def test_the_sample_that_brings_the_power_back(screens, quoted):
    explorer, seen = screens
    (total,) = quoted("at nine to one it takes about {} people")
    screen = explorer.set(ratio=9, total=total).wait().data
    assert percent(screen) == approx(percent(seen["opening"]), abs=1.5)


def test_the_first_analysis(quoted):
    result = analysis("S1")
    data, effect = result.fit.data, result.table["effect"]
    assert quoted("{} items, {} women and only {} men") == [len(data.items), *data.group_sizes]
    assert quoted("the {} flagged items. With {} tests") == [len(result.flagged), effect.count()]
    assert np.sign(effect[result.flagged]).to_dict() == {"S2DoCurse": 1, "S2DoScold": 1}
    assert effect["S2WantShout"] < 0
    ends = result.table.loc["S2DoScold", ["effect_low", "effect_high"]].tolist()
    assert quoted("its interval, from {} to {}.") == approx(ends, abs=0.005)
    gap = round(effect["S2DoScold"], 2)
    assert quoted("the gap is {}, or {} more") == approx([gap, 100 * gap])


def test_the_loop_agrees_with_simulate():
    design = dk.designs.harpole(sizes=(500, 500), dif_size=0.5)
    samples = (design.sample(seed=(1, replication)) for replication in range(50))
    p = [dk.wald(s, design.anchors, "2pl").table.loc["item07":"item16", "p"] for s in samples]
    rate = dk.simulate(design, {"Wald": dk.wald}, 50, seed=1).rate("Wald", "type_1_error")
    assert rate.estimate == approx(np.mean(np.array(p) < 0.05))
    assert rate.low < 0.05 < rate.high


def test_other_anchors(quoted):
    bus, do, want = analysis("S1"), analysis("Do"), analysis("Want")
    assert quoted("now give {} flagged items") == [len(do.flagged)]
    assert (do.table.loc[do.flagged, "effect"] < 0).all()
    assert quoted("moved from {} to {}.") == approx([mens_mean(bus), mens_mean(do)], abs=0.005)
    assert quoted("mean falls to {},") == approx([mens_mean(want)], abs=0.005)
    assert quoted("now {} of the *Do* items") == [len(want.flagged)]
    assert mens_mean(bus) < margin(bus) and mens_mean(do) > margin(do)
    assert quoted("give or take {}, so they") == approx([margin(want)], abs=0.005)
    assert dk.detect(bus.fit.data, model="rasch").sensitivity["agrees"].mean() < 0.5


def test_the_power_of_the_exercise(screens, quoted):
    _, seen = screens
    power = 100 * all_exercises()["0.1"].answer()
    assert quoted("the test finds {}% of the DIF") == approx([power], abs=0.51)
    assert percent(seen["Small focal group"]) < power < percent(seen["opening"])
