"""What is drawn for a value beyond its axis."""

import re

import altair as alt
import pandas as pd
import pytest

import difkit as dk
from difkit.charts.edges import edge_arrows, growing
from difkit.charts.power import search_for_size
from difkit.charts.tree import tree_rows
from tests.charts.test_items import draw, words


def arrows(chart):
    """Each arrowhead's position and direction."""
    paths = draw(chart).findall(".//*[@aria-label='Beyond the axis'][@transform]")
    return [[float(n) for n in re.findall(r"-?[\d.]+", path.get("transform"))] for path in paths]


def test_an_arrowhead_stands_at_the_edge_and_points_to_the_value():
    rows = alt.Chart(pd.DataFrame({"a": [0.5, 7, 0.5, -3, None], "b": [0.5, 0.5, -2, 4, 0.5]}))
    unit = alt.Scale(domain=[0, 1])
    dots = rows.mark_point(clip=True).encode(alt.X("a", scale=unit), alt.Y("b", scale=unit))
    chart = dots + edge_arrows(rows, x=("a", (0, 1)), y=("b", (0, 1)))
    assert arrows(chart.properties(width=100, height=100)) == [
        [100, 50, 90],
        [50, 100, 180],
        [0, 0, -45],
    ]


@pytest.mark.parametrize(("value", "end"), [(0.5, "1.0"), (3, "3.0")])
def test_a_growing_axis_moves_only_when_it_must(value, end):
    chart = alt.Chart(pd.DataFrame({"a": [value]})).mark_point()
    assert words(draw(chart.encode(alt.X("a", scale=growing(0, 1), title=None))))[-1] == end


def test_a_leafs_axis_widens_to_its_largest_gap():
    design = dk.designs.many_covariates(by="age > 50", dif_size=3.0)
    tree = dk.rasch_tree(design.sample(seed=1), max_depth=1)
    rows = tree_rows(tree.outline(), tree.difficulties, reach=0.5)
    largest = max(abs(item["gap"]) for item in rows["items"])
    assert 0.5 < largest <= max(float(tick["label"]) for tick in rows["ticks"])


def test_the_search_names_the_target_that_was_asked_for_and_the_size_found():
    plan = dk.sample_size(dk.designs.harpole(dif_size=0.7), power=0.9, replications=3)
    shown = words(draw(search_for_size(plan.table)))
    assert {f"{plan.total:,} people", "Grey: the target of 90%, and the level of 5%"} <= set(shown)
