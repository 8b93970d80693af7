"""What only one explorer must do."""

import pytest

import difkit as dk
from tests.notebooks.lesson_code import variables_on_screen


def test_the_anchor_game_never_takes_an_item_twice():
    game = dk.explore.pick_anchors().set(first="item03")
    assert [game.settings[menu] for menu in ("first", "second", "third")] == [
        "item03",
        "item02",
        "item01",
    ]


def test_the_anchor_game_says_who_has_won_and_hides_the_next_truth():
    game = dk.explore.pick_anchors()
    assert game.set(reveal="revealed").wait().status.startswith("Not yet.")
    clean = {"first": "item04", "second": "item05", "third": "item06"}
    assert game.set(**clean).wait().status.startswith("You win")
    game.buttons["New draws"].click()
    assert game.wait().data["truth"] == []


@pytest.mark.parametrize(
    ("settings", "sizes", "outlined"),
    [
        ({"groups": 3, "ratio": 13}, "(1300, 100, 100)", [("13:1", "1.0")]),
        ({"groups": 3, "ratio": 4, "focal_sd": 1.5}, "(1000, 250, 250)", [("4:1", "1.5")]),
        ({"form": "free SD, no prior"}, "(500, 500)", []),
    ],
)
def test_only_a_published_condition_and_model_is_outlined(settings, sizes, outlined):
    explorer = dk.explore.wald_against_mimic().set(**settings)
    explorer.stop()
    cells = explorer.wait().data["published_accuracy"]
    assert [(cell["ratio"], cell["focal_sd"]) for cell in cells if cell["here"]] == outlined
    assert f"sizes={sizes}" in explorer.view.frame["code"]


def test_detect_keeps_its_level_where_bad_anchors_mislead_the_others():
    explorer = dk.explore.three_verdicts().set(bad_anchors=2)
    detect, *others = explorer.wait().data["type_1_error"]
    assert detect["low"] < 0.05 and all(other["low"] > 0.5 for other in others)
    study = variables_on_screen(explorer).study
    for bar in [detect, *others]:
        assert study.rate(bar["method"], "type_1_error").estimate == bar["estimate"]
