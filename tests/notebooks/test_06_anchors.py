"""Each number and claim in the lesson's prose, against what the learner will see."""

import numpy as np
import pytest
from pytest import approx

import difkit as dk
from difkit.simulation.practice import practice_design
from tests.notebooks.lesson_code import variables_of
from tests.notebooks.presets import percentages, press


@pytest.fixture(scope="module")
def lesson():
    return variables_of("06_anchors")


def test_the_hasty_analysis(lesson, quoted):
    table, gap = lesson.hasty.table.dropna(), lesson.gap
    assert table["flagged"].all()
    assert quoted("All {} studied items are flagged, and {} of") == [
        len(table),
        (table["effect"] > 0).sum(),
    ]
    assert quoted("is put at {}.") == approx([lesson.fitted], abs=0.005)
    assert lesson.fitted + 3 * lesson.hasty.fit.groups.loc["2", "mean_se"] < 0
    assert gap.between(*quoted("huddle between {} and {}.")).sum() == 9
    assert [gap.index[0], *gap.index[-3:]] == ["hesse", "payflow", "planning", "quad"]
    assert -gap[lesson.first_three].mean() == approx(lesson.fitted, abs=0.1)
    one_anchor = dk.fit_irt(lesson.exam, "rasch", ["deriv"]).groups.loc["2", "mean"]
    assert one_anchor == approx(-gap["deriv"], abs=0.001)
    assert dk.check_anchors(lesson.exam, lesson.first_three, "rasch").suspects == ["quad"]


def test_the_game(quoted):
    explorer = dk.explore.pick_anchors()

    def play(*numbers):
        picks = dict(
            zip(["first", "second", "third"], (f"item{j:02.0f}" for j in numbers), strict=True)
        )
        frame = explorer.set(reveal="revealed", **picks).wait()
        flagged = {row["item"] for row in frame.data["estimates"] if row["role"] == "flagged"}
        clean = {row["item"] for row in frame.data["truth"] if not row["difference"]}
        mean = float(frame.status.split("Estimated focal mean: ")[1].split(". ")[0])
        assert "True focal mean: 0.00." in frame.status
        return flagged, clean, mean

    flagged, clean, mean = play(1, 2, 3)
    assert quoted("anchors, {} of the {} others") == [len(flagged), 9]
    assert quoted("focal mean from {} to") == [mean]
    flagged, clean, mean = play(*quoted("game, items {}, {} and {} leave"))
    assert len(flagged) == 4 and not flagged & clean
    assert abs(mean) < quoted("to within {} of")[0]
    flagged, clean, _ = play(*quoted("Items {}, {} and {} all"))
    assert flagged == clean and quoted("make all {} clean") == [len(clean)]


def test_carroll(lesson, quoted):
    medians = lesson.medians.pivot_table("estimate", ["groups", "bad_anchors"], "source")
    said = quoted("error from {}% to {}%, and five raise it to {}%")
    assert said == approx((100 * medians["published"][3]).tolist())
    sizes = [sum(dk.designs.carroll(groups).sizes) for groups in (3, 6)]
    assert quoted("{} people in three groups or {} in six") == sizes
    assert medians.shape == (6, 3)
    assert (medians.xs(0, level="bad_anchors") < 0.065).all(axis=None)
    assert (medians.groupby("groups").diff().dropna() > 0).all(axis=None)
    two = medians.xs(2, level="bad_anchors")
    assert (two["rerun, slopes x 1.702"] > 1.5 * two["published"]).all()


def test_the_vote_and_the_strategies(lesson, quoted):
    assert quoted("peak at {} is") == approx([lesson.votes.idxmax()])
    assert lesson.votes[lesson.votes.index > 1].idxmax() == approx(
        lesson.gap.iloc[-2:].mean(), abs=0.1
    )
    assert set(lesson.misfit.nsmallest(4).index) == set(lesson.choices["sparse"])
    results = {
        name: dk.wald(lesson.exam, chosen, "rasch") for name, chosen in lesson.choices.items()
    }
    for name, result in results.items():
        extra = set() if name == "sparse" else {"hesse"}
        assert set(result.flagged) == {"quad", "planning", "payflow"} | extra
        signs = np.sign(result.table.loc[["quad", "planning", "payflow", "hesse"], "effect"])
        assert signs.tolist() == [-1, -1, -1, 1]
    missed = results["sparse"].table.loc["hesse", "p_adjusted"]
    assert quoted("adjusted p of {}.") == approx([missed], abs=0.0005)
    *selected, on_record = (result.parameters.mean[1] for result in results.values())
    said = quoted("runs from {} to {}, against {} from")
    assert said == approx([min(selected), max(selected), on_record], abs=0.005)
    means, errors = np.transpose(
        [result.fit.groups.loc["2", ["mean", "mean_se"]] for result in results.values()]
    )
    assert 1.96 * errors == approx([0.25] * 4, abs=0.04)
    assert means[0] > 2.5 * errors[0] and abs(means[1]) < errors[1] / 2
    assert quoted("counts {} tests and not {}.") == [13, results["sparse"].table["p"].count()]

    verdict = lesson.verdict
    assert verdict.flagged == results["on record"].flagged
    assert (verdict.table.loc[["quad", "planning", "payflow"], "size"] == "large").all()
    assert verdict.table.loc["hesse", "effect_low"] > 0
    mean, se = verdict.fit.groups.loc["2", ["mean", "mean_se"]]
    assert (np.abs(means - mean) < 1.96 * se).all()


def test_who_has_the_dif(lesson, quoted):
    assert np.ptp(lesson.by_share["0 bad anchors"]) < 0.015
    *errors, few, many = quoted("climbs from {}% to {}% as the share goes from {}% to {}%")
    ends = lesson.rates.query("bad_anchors == 5").set_index("dif_percent").loc[[few, many]]
    assert errors == approx(100 * ends["estimate"].to_numpy(), abs=0.5)
    margins = 50 * (ends["high"] - ends["low"]).to_numpy()
    assert quoted("only about {} points") * 2 == approx(margins, abs=0.6)
    means = dk.published("carroll_group_means").query("statistic == 'mean'")
    by_ability = 100 * means.groupby(means["latent_mean"] < 0)["estimate"].mean()
    assert quoted("was weak: {}% against {}%") == approx(by_ability.tolist())


def test_three_verdicts():
    explorer = dk.explore.three_verdicts()
    detect, wald, by_score = "dk.detect", "Wald-1", "Mantel-Haenszel"

    def shown(preset):
        """The methods whose Type I error is clearly above 5%, the errors and the powers."""
        frame = press(explorer, preset)
        too_high = {row["method"] for row in frame.data["type_1_error"] if row["low"] > 0.06}
        return too_high, *percentages(frame).values()

    too_high, _, opening = shown("Reset")
    assert not too_high and min(opening.values()) > 75
    assert shown("Impact")[0] == {by_score}
    too_high, _, power = shown("Impact and guessing")
    assert too_high == {wald, by_score} and power[detect] < min(opening[detect], power[wald])
    too_high, error, power = shown("Two bad anchors")
    assert too_high == {wald, by_score} and min(error[wald], error[by_score]) > 50
    assert max(power[wald], power[by_score]) < 20 < 70 < power[detect]
    _, _, power = shown("Crossing curves")
    assert power[by_score] < 20 < 80 < min(power[detect], power[wald])


def test_contamination(quoted):
    explorer, named = dk.explore.contamination(), "Named anchors"
    error, power = percentages(explorer.wait()).values()
    assert set(power.values()) == {100}
    assert max(error.values()) < quoted("stays under {}%")[0]
    assert min(error, key=error.get) == named

    error, power = percentages(press(explorer, "Two bad anchors")).values()
    said = quoted("flag {}% of the clean items, and cut its power to {}%")
    said += quoted("stays at {}%. Rank does worse, at {}%")
    assert said == approx(
        [error[named], power[named], error["Sparse link"], error["Rank"]], abs=0.5
    )

    error, _ = percentages(press(explorer, "Two that cancel")).values()
    assert quoted("error falls to {}%") == approx([error[named]], abs=0.5)

    error, _ = percentages(press(explorer, "Reset", dif_items=6)).values()
    assert error.pop(named) < 10 and min(error.values()) > 50

    error, power = percentages(press(explorer, "DIF in most items")).values()
    assert error.pop(named) < 10 and power.pop(named) > 90
    assert min(error.values()) > quoted("flags over {}%")[0] and max(power.values()) < 10


def test_no_method_can_tell_dif_in_most_items_from_impact(lesson, quoted):
    assert quoted("No method can tell DIF in most items from impact") == []
    assert np.array_equal(lesson.first, lesson.second)
    assert [design.truth(1).uniform.sum() for design in (lesson.most, lesson.few)] == [8, 4]


def test_the_exercises(lesson, quoted):
    mean, easier = quoted("comes out at {}, and") + quoted("focal group by {}.")
    assert [mean, -easier] == approx(lesson.apparent)
    huge = practice_design(
        8, (20_000, 20_000), n_anchors=5, bad_anchors=2, dif_size=0.6, impact=-0.3, model="rasch"
    )
    fitted = dk.fit_irt(huge.sample(seed=1), "rasch", huge.anchors)
    assert fitted.groups.loc["focal", "mean"] == approx(mean, abs=0.05)
    assert set(lesson.ranked) == set(dk.select_anchors(lesson.aggression, 5, "rank", "rasch"))
    assert sum("Do" in item for item in lesson.ranked) == 3
    assert quoted("They flag {}, {} and {} items") == lesson.n_flagged
    chosen = (dk.select_anchors(lesson.aggression, None, s, "rasch") for s in lesson.strategies)
    assert not set.intersection(
        *(set(dk.wald(lesson.aggression, c, "rasch").flagged) for c in chosen)
    )
