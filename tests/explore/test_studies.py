import pytest

import difkit as dk
from difkit.explore.studies import growing_study, progress, rate_rows
from tests.notebooks.lesson_code import variables_on_screen


def test_the_code_on_screen_reproduces_the_screen():
    explorer = dk.explore.latent_sd()
    frame = explorer.set(groups=3, ratio=4, total=1500, focal_sd=0.1 * 7, seed=5).wait()
    code = explorer.view.frame["code"]
    assert "sizes=(1000, 250, 250), focal_sd=0.7," in code
    summary = variables_on_screen(explorer).study.summary.set_index("outcome")
    for outcome in ("type_1_error", "power"):
        for column in ("estimate", "low", "high"):
            assert frame.data[outcome][0][column] == pytest.approx(summary.loc[outcome, column])


def test_without_dif_there_is_no_power_rather_than_zero_power():
    explorer = dk.explore.latent_sd()
    explorer.set(dif_size=0).wait()
    (power,) = explorer.view.frame["data"]["power"]
    assert (power["estimate"], power["label"]) == (None, "no such items tested")


def test_failed_replications_are_counted_in_words():
    def broken(data):
        raise ValueError("No luck; try another se")

    *_, study = growing_study(dk.designs.harpole(), {"Broken": broken}, 3, seed=1)
    assert "Failed fits: 3." in progress(study, 3)
    assert progress(study, 3).endswith("No luck.")
    assert rate_rows(study, ["Broken"], "power")[0]["label"] == "no such items tested"
