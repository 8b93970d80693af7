"""Each number and claim in the lesson's prose, against what the learner will see.

Where the lesson samples, these use the Laplace engine. tests/bayes/test_mixed.py compares the two.
"""

from functools import partial

import numpy as np
import pytest
from pytest import approx

import difkit as dk
from difkit.exercises import all_exercises
from difkit.simulation.countries import beyond_item_and_group, many_countries

quick = partial(dk.mixed_model, engine="laplace")
TRUE_SDS = np.array([0.1, 0.1, 0.5, 0.1] * 3)
DESIGN = many_countries(dif_sd=TRUE_SDS)
SURVEY = DESIGN.sample(seed=1)


def dif_alone(data, anchor="item07"):
    fit = dk.fit_irt(data, model="rasch", anchors=[anchor])
    return beyond_item_and_group(fit.parameters.difficulty[..., 0])


def typical(errors):
    return np.sqrt(np.mean(errors**2))


def test_shrinking_by_hand(quoted):
    alone, noise = dif_alone(SURVEY), dif_alone(many_countries(dif_sd=0).sample(seed=2))
    assert quoted("That makes {} places") == [alone.size]
    assert alone == approx(dif_alone(SURVEY, "item01"), abs=0.002)
    assert quoted("of up to {} logits") == approx([np.abs(noise).max()], abs=0.05)
    weight = 1 - noise.var() / alone.var()
    assert quoted("So {}% of the variance") == approx([100 * weight], abs=0.5)
    items, means, log_sds, tau = quick(SURVEY, groups="random").spread["mean"]
    assert items > means > tau > 3 * log_sds
    low, high = quick(SURVEY, groups="random").spread[["low", "high"]].iloc[-1]
    assert quoted("reaches about {} to each") == approx([(high - low) / 2], abs=0.005)
    assert quoted(": {}, beside your {}.") == approx([tau, alone.std() * weight**0.5], abs=0.005)
    truth = beyond_item_and_group(DESIGN.truth(seed=1).difficulty[..., 0])
    errors = [typical(alone - truth), typical(weight * alone - truth)]
    assert quoted("cuts the error from {} to {}.") == approx(errors, abs=0.005)
    assert (errors[0] / errors[1]) ** 2 == approx(2, abs=0.2)  # twice as many pupils
    assert quoted("or {} logits, *however") == approx([tau / np.sqrt(12)], abs=0.005)


@pytest.fixture(scope="module")
def explorer():
    return dk.explore.random_dif()


def shown(explorer, preset, **moves):
    explorer.buttons[preset].click()
    frame = explorer.set(**moves).wait() if moves else explorer.wait()
    return frame, [row["error"] for row in frame.data["errors"]]


def test_what_the_explorer_shows(explorer, quoted):
    frame, (alone, shrunk) = shown(explorer, "Reset")
    truth, estimate = ([cell[key] for cell in frame.data["cells"]] for key in ("truth", "shrunk"))
    assert shrunk < alone and np.polyfit(truth, estimate, 1)[0] < 0.8
    said = quoted("the error falls from {} to {}.")
    assert shown(explorer, "Small samples")[1] == approx(said, abs=0.005)
    assert shown(explorer, "Large samples")[1] == approx(quoted("both are {}:") * 2, abs=0.005)
    frame, (_, shrunk) = shown(explorer, "No DIF")
    assert shrunk < 0.01 and f"DIF: {quoted('is still {},')[0]} (" in frame.status


def test_the_bad_translation(explorer, quoted):
    def diamond(**moves):
        cells = shown(explorer, "One bad translation", **moves)[0].data["cells"]
        (cell,) = (cell for cell in cells if cell["kind"] == "mistranslated")
        return [cell["truth"], cell["alone"], cell["shrunk"]]

    said = quoted("true DIF is {}, and alone it is estimated at {}. Shrunk, it is {}.")
    assert diamond() == approx(said, abs=0.0051)
    truth, _, shrunk = diamond(people=1000)
    assert 0.75 * truth < shrunk < 2 * said[2]  # more people help, but slowly


def test_three_items_travel_badly(quoted):
    result, bad = quick(SURVEY, items="fixed", groups="random"), TRUE_SDS == 0.5
    assert quoted("Items {}, {} and {} stand apart") == (np.flatnonzero(bad) + 1).tolist()
    sds = result.spread["mean"]["DIF"].to_numpy(), result.spread["low"]["DIF"].to_numpy()
    assert sds[0][bad].tolist() == approx(quoted("with SDs near {} and") * 3, abs=0.1)
    assert sds[1][bad].min() > 0.2 and sds[1][~bad].max() < 0.05
    kept = result.summary.mean.std(axis=1) / dif_alone(SURVEY).std(axis=0)
    assert kept[bad].min() > 0.7 and kept[~bad].max() < 0.55
    item, country = map(int, quoted("start with item {} in country {}."))
    assert result.intervals["mean"].abs().idxmax() == (f"item{item}", f"country{country}")


def test_doing_explains_the_questionnaire(quoted):
    data = dk.datasets.verbal_aggression()
    do, shout = ({word: [word in item for item in data.items]} for word in ("Do", "Shout"))
    plain, explained = quick(data), quick(data, properties=do)
    before, after = (result.spread["mean"]["DIF", "male"] for result in (plain, explained))
    said = quoted("an SD of about {} logits") + quoted("falls to about {},")
    assert said == approx([before, after], abs=0.05)
    assert plain.spread["low"]["DIF", "male"] > 0.2
    assert 1 - (after / before) ** 2 == approx(0.75, abs=0.07)
    effect = explained.property_effects.iloc[0]
    said = quoted("about {} logits less than") + quoted("between about {} and {}.")
    assert said == approx(effect[["mean", "low", "high"]].tolist(), abs=0.07)

    both = quick(data, properties=do | shout).property_effects
    assert quoted("shouting is {} logits") == approx([-both["mean"].iloc[1]], abs=0.005)
    assert both["high"].iloc[1] < 0
    assert both["mean"].iloc[0] == approx(effect["mean"], abs=0.03)


def test_dif_that_leans_one_way(quoted):
    fair = many_countries(countries=2, people=2000, dif_sd=0)
    data = fair.with_dif(fair.item_names[:4], difficulty=0.8).sample(seed=1)
    result = quick(data)
    effect = result.table["effect"].to_numpy()
    said = quoted("by about {}, and {} of them") + quoted("only about {} of their")
    assert said == approx([effect[4:].mean(), len(result.flagged) - 4, effect[:4].mean()], abs=0.01)
    assert (effect[4:] > 0).all()
    anchored = quick(data, fair.item_names[-4:])
    assert anchored.flagged == list(fair.item_names[:4])
    assert anchored.table["effect"][:4].tolist() == approx([-0.8] * 4, abs=0.15)
    assert (result.groups - anchored.groups)["mean"].iloc[1] == approx(-0.27, abs=0.05)


def test_the_exercises(quoted):
    shrunk = all_exercises()["14.1"].answer()
    said = quoted("weight is only {}, so the estimate shrinks to {}.") + quoted("would leave {}.")
    assert said == approx([shrunk / -0.9, shrunk, -0.9 * 0.25 / (0.25 + 0.33**2)], abs=0.005)
    assert quoted("It takes {} items") == approx([all_exercises()["14.3"].answer()])
