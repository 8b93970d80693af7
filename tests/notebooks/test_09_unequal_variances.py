"""Each number and claim in the lesson's prose, against what the learner will see."""

import numpy as np
import pytest
from pytest import approx

import difkit as dk
from tests.notebooks.lesson_code import variables_of, variables_on_screen

TYPE_1, POWER = "type_1_error_either", "power_either"


@pytest.fixture(scope="module")
def lesson():
    return variables_of("09_unequal_variances")


@pytest.fixture(scope="module")
def screens():
    explorer = dk.explore.wald_against_mimic()
    seen = {"opening": explorer.wait().data}
    for preset in explorer.presets:
        explorer.buttons[preset].click()
        seen[preset] = explorer.wait().data
    return seen, explorer


def both(screen, name):
    """Wald's estimate, and the MIMIC model's."""
    return np.array([row["estimate"] for row in screen[name]])


def test_the_two_analysts(lesson, quoted):
    wald, mimic, clean = lesson.wald.flagged, lesson.classical.flagged, lesson.clean
    assert quoted("wants {} items") + quoted("and wants {}. You") == [len(wald), len(mimic)]
    assert wald == ["item01", "item03", "item04", "item06"]
    assert quoted("flags {} of the ten clean") == [clean.index.isin(mimic).sum()]
    assert 3 <= (clean["Wald"] > clean["truth"]).sum() <= 7
    assert (clean["MIMIC"] < 0.7 * clean["truth"]).all()
    assert clean["MIMIC"].mean() / clean["truth"].mean() == approx(0.5, abs=0.05)


def test_what_the_explorer_shows(screens, quoted):
    seen, _ = screens
    opening, narrow, small, no_prior, repaired = seen.values()
    assert both(opening, TYPE_1).max() < quoted("or {}%. **Predict")[0] / 100 == approx(1 - 0.95**2)
    assert quoted("power is {}% and {}%") == approx(100 * both(opening, POWER), abs=0.51)
    assert quoted("is only {}%. But") == approx(100 * both(narrow, TYPE_1)[1:], abs=0.51)
    assert quoted("to {}% for Wald and {}%") == approx(100 * both(small, POWER), abs=0.51)
    said = quoted("the prior, {}% of the clean items are flagged. The power of {}%")
    assert said == approx([100 * both(no_prior, name)[1] for name in (TYPE_1, POWER)], abs=0.51)
    for bias in ("bias_reference", "bias_focal"):
        assert quoted("are off by {},") == approx(both(narrow, bias)[1:], abs=0.005)
        assert max(*abs(both(opening, bias)), abs(both(small, bias)[1])) < 0.11
    for name in (TYPE_1, POWER, "bias_reference", "bias_focal"):
        assert np.ptp(both(repaired, name)) < 0.004


def test_the_grid_outlines_the_published_condition_on_screen(screens):
    seen, _ = screens
    (cell,) = (row for row in seen["Narrow and small"][f"published_{POWER}"] if row["here"])
    rates = dk.published("harpole_rates").query("sizes == '900:100' and focal_sd == 0.5")
    percent = 100 * rates.set_index(["outcome", "method"])["estimate"]
    assert (cell["ratio"], cell["focal_sd"]) == ("9:1", "0.5")
    assert cell["label"] == f"{percent[POWER, 'Wald']:.0f} / {percent[POWER, 'MIMIC']:.0f}"


def test_the_code_on_screen_reproduces_the_screen(screens):
    seen, explorer = screens
    made = vars(variables_on_screen(explorer))
    for name, outcome in {POWER: POWER, "bias_focal": "bias/slope/focal"}.items():
        found = [made["study"].rate(method, outcome).estimate for method in ("Wald", "MIMIC")]
        assert found == approx(both(seen["Narrow, repaired"], name))


def test_the_sweep(quoted):
    def lines(table, rows):
        chosen = dk.reproduced(table).query(f"sizes == '500:500' and {rows}")
        return chosen.pivot_table("estimate", "focal_sd", "method")

    rate = lines("latent_sd_rates", f"outcome == '{TYPE_1}'")
    bias = lines("latent_sd_bias", "parameter == 'slope' and group == 'focal'")
    assert rate["ML, equal SDs"][quoted("At an SD of {} or {} it")].min() > 0.25
    assert rate[["Bayesian, equal SDs", "ML, free SDs"]].max(axis=None) < 0.14
    assert bias["ML, free SDs"].abs().max() < 0.1
    one_sd = bias[["Bayesian, equal SDs", "ML, equal SDs"]]
    assert one_sd.loc[0.8].max() < -0.1 < 0.1 < one_sd.loc[1.25].min()

    design = dk.designs.harpole()
    slope, sd = design.truth(seed=1).slope[0].mean(), np.sqrt(1.25 / 2)
    said = quoted("={}$, so the model") + quoted("slopes that average {} shrink by {}%, or {}:")
    assert said == [round(x, 2) for x in (sd, slope, round(100 * (1 - sd)), slope * (1 - sd))]
    assert -said[-1] == approx(bias["Bayesian, equal SDs"][0.5], abs=0.07)


def test_the_confusion_matrices(lesson, quoted):
    counts, published = lesson.counts, lesson.published
    assert quoted("Of the {} uniform items") == [counts.loc["U"].sum()]
    assert quoted("Only {} of the non-uniform") == [counts.loc["NU", "NU"]]
    assert counts.loc[["U", "NU", "M"]].idxmax(axis=1).tolist() == ["U", "N", "U"]
    assert np.trace(counts) / 400 == approx(lesson.study.rate("Wald", "accuracy").estimate)
    accuracies = [np.trace(published.loc[method]) for method in ("Wald", "MIMIC")]
    assert quoted("add up to {} for both") * 2 == approx(accuracies, abs=0.005)
    assert quoted("an accuracy of {}.") == [10 / 16]
    said = quoted("items are {} of all; the Wald test names {} rightly") + quoted("its prior, {}.")
    assert said == approx([2 / 16, *published["NU"].xs("NU", level="true")[["Wald", "MIMIC"]]])


def test_the_rerun_against_the_published_study(lesson, quoted):
    means = lesson.rates.pivot_table("estimate", ["source", "method"], "outcome")
    gap = means.loc["rerun"] - means.loc["published"]
    assert gap["accuracy"].abs().max() < 0.015
    assert gap.loc["MIMIC"].abs().max() < 0.03
    assert gap.loc["Wald", TYPE_1] > 0.01
    assert gap.loc["Wald", POWER] > 0.04
    assert means.loc[("rerun", "Wald"), TYPE_1] == approx(0.0975, abs=0.015)
    conditions = dk.published("harpole_rates").groupby(["sizes", "focal_sd"])["placed"].any()
    assert quoted("each of these {} **conditions") == [len(conditions)]
    assert quoted("And in {} conditions") == [conditions.sum()]


def test_the_repair(lesson, quoted):
    fit, statistic = lesson.repaired.fit, lesson.repaired.sd_test["statistic"]["focal"]
    assert quoted("comes out at {},") == approx([fit.traits["sd"]["focal"]], abs=0.005)
    assert quoted("give or take {}, for a true") == approx([1.96 * lesson.sd_se], abs=0.005)
    assert quoted("A chi-square of {} on") == approx([statistic], abs=0.5)
    assert 2 * (fit.loglik - lesson.classical.fit.loglik) == approx(statistic, abs=0.05)
    assert fit.loglik == approx(lesson.wald.fit.loglik, abs=0.01)


def test_the_exercises(lesson, quoted):
    with_dif = lesson.published.loc["MIMIC"].drop("N")
    overall = 1 - with_dif["N"].sum() / with_dif.sum(axis=None)
    said = quoted("It flags {}% of them, against {}%")
    assert said == approx([100 * lesson.nonuniform_power, 100 * overall], abs=0.6)

    slope, bias = quoted("About {}, a bias of {}.")
    assert [slope, bias + 1.6] == approx([lesson.expected_slope] * 2, abs=0.005)
    rows = "sizes == '750:250' and focal_sd == 1.5 and method == 'MIMIC' and parameter == 'slope'"
    found = dk.reproduced("harpole_bias").query(rows).set_index("group")["estimate"]
    assert [found["focal"], found["reference"]] == approx([bias, bias / 2], abs=0.03)

    sd, more = quoted("SD is {} of the men's, and ignoring that sends {} more")
    assert sd == approx(lesson.free_sd.sd_test["sd_ratio"]["female"], abs=0.005)
    assert more == len(lesson.one_sd.flagged) - len(lesson.free_sd.flagged)
    margin = 1.96 * lesson.free_sd.fit.traits["sd_se"]["female"]
    assert quoted("uncertain by about {} either") == approx([margin], abs=0.005)
    assert sd + margin < 1
