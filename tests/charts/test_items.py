from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
import vl_convert

from difkit import charts

AWKWARD = ["<img src=x>", 'it\'s "so"', "a.b[0]", "$x$ \\ y", "10", "9", "größe", "constructor"]


def draw(chart):
    # The oldest Vega-Lite on offer is the nearest to JupyterLab's.
    return ElementTree.fromstring(vl_convert.vegalite_to_svg(chart.to_dict(), vl_version="5.8"))


def words(svg):
    return ["".join(text.itertext()) for text in svg.findall(".//{*}text")]


def points(svg):
    """What a screen reader is told about each point."""
    return [p.get("aria-label") for p in svg.findall(".//*[@aria-roledescription='point']")]


def result_table(items, effect=0.1, flagged=False):
    table = pd.DataFrame({"effect": effect, "p_adjusted": 0.5, "flagged": flagged}, index=items)
    return table.astype({"flagged": "boolean"})


def curves(items, groups):
    index = pd.MultiIndex.from_product([items, groups, [-1, 1]], names=["item", "group", "theta"])
    return pd.DataFrame({"expected": 0.5}, index=index).reset_index()


def ranking(items):
    return pd.DataFrame({"criterion": 1.0, "rank": range(len(items)), "anchor": True}, index=items)


def test_only_tested_items_with_an_effect_get_a_point():
    table = result_table(
        ["dif", "clean", "anchor1", "failed", "infinite"],
        effect=[0.4, -0.1, 0.0, 0.2, np.inf],
        flagged=[True, False, None, None, True],
    )
    chart = charts.item_tests(table, anchors=["anchor1"])
    svg = draw(chart)
    dif, clean = points(svg)
    assert "item: dif" in dif and "decision: flagged" in dif
    assert "item: clean" in clean and "decision: not flagged" in clean
    assert {"anchor", "not tested", "flagged, no finite effect"} <= set(words(svg))
    assert chart.description.endswith("Flagged: dif, infinite. Not tested: failed.")


def test_a_result_without_any_test_still_draws():
    svg = draw(charts.item_tests(result_table(["a", "b"], effect=np.nan, flagged=None)))
    assert (points(svg), words(svg).count("not tested")) == ([], 2)


@pytest.mark.parametrize(
    "chart_of",
    [
        lambda names: charts.item_tests(result_table(names)),
        lambda names: charts.item_curves(curves(names, ["g"])),
        lambda names: charts.item_curves(curves(["q"], names)),
        lambda names: charts.anchor_ranking(ranking(names), "Criterion", "Title"),
    ],
)
def test_names_are_drawn_as_text_and_in_order(chart_of):
    assert [word for word in words(draw(chart_of(AWKWARD))) if word in AWKWARD] == AWKWARD


def test_the_best_anchor_is_on_top_and_an_item_without_a_value_is_last():
    table = pd.DataFrame(
        {"criterion": [np.nan, 3, 1], "rank": [np.nan, 2, 1], "anchor": [False, False, True]},
        index=["a", "b", "c"],
    )
    svg = draw(charts.anchor_ranking(table, "Statistic", "Anchors"))
    assert [word for word in words(svg) if word in table.index] == ["c", "b", "a"]
    assert ["role: anchor" in point for point in points(svg)] == [True, False]
    assert "not chosen, no value" in words(svg)


def test_an_interval_is_drawn_whole_and_the_size_is_told():
    table = result_table(["a"]).assign(effect_low=-0.2, effect_high=0.9, size="moderate")
    chart = charts.item_tests(table, effect_name="Gap")
    svg = draw(chart)
    rules = [
        rule.get("aria-label") for rule in svg.findall(".//*[@aria-roledescription='rule mark']")
    ]
    assert any("effect_high: 0.9" in rule for rule in rules)
    assert "size: moderate" in points(svg)[0]
    assert {"0.5", "Gap"} <= set(words(svg))  # the axis reaches beyond the effect of 0.1
