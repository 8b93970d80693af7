from dataclasses import replace
from xml.etree import ElementTree

import pandas as pd
import pytest
import vl_convert
from pandas.testing import assert_frame_equal

import difkit as dk

DATA = dk.datasets.verbal_aggression()
RAW, ADJUSTED = dk.mantel_haenszel(DATA, adjust="none"), dk.mantel_haenszel(DATA)
PART = dk.logistic(DATA.select(items=DATA.items[1:], reference="male"), DATA.items[1:5])


def test_results_come_one_by_one_in_a_list_or_in_a_dict():
    table = dk.compare(RAW, ADJUSTED, PART).table
    assert list(table) == ["Mantel-Haenszel", "Mantel-Haenszel (2)", "Logistic regression"]
    assert_frame_equal(dk.compare([RAW, ADJUSTED, PART]).table, table)
    assert list(dk.compare({"raw": RAW, 2: ADJUSTED}).table) == ["raw", "2"]


def test_each_result_keeps_its_own_decision_rule():
    comparison = dk.compare(RAW, ADJUSTED)
    assert comparison.table.sum().tolist() == [6, 1]
    assert comparison.counts.loc["S2WantShout"].tolist() == [2, 2]


def test_items_are_matched_by_name_and_untested_is_never_clean():
    comparison = dk.compare({"part": PART, "raw": RAW})
    absent, anchor = DATA.items[:2]
    assert comparison.decisions.loc[[absent, anchor], "part"].tolist() == ["not tested", "anchor"]
    assert comparison.table.loc[absent, "part"] is comparison.table.loc[anchor, "part"] is pd.NA
    assert comparison.counts.loc[absent, "tested"] == 1
    assert set(comparison.table.index[comparison.table["raw"]]) == set(RAW.flagged)
    assert "reference groups differ" in repr(comparison)


def test_the_chart_shows_the_table():
    comparison = dk.compare({'a.b["0"]': ADJUSTED, "<b>": PART})
    drawn = vl_convert.vegalite_to_svg(comparison.plot().to_dict(), vl_version="5.8")
    svg = ElementTree.fromstring(drawn)
    points = [p.get("aria-label") for p in svg.findall(".//*[@aria-roledescription='point']")]
    words = ["".join(text.itertext()) for text in svg.findall(".//{*}text")]
    assert len(points) == comparison.counts["tested"].sum()
    assert sum("decision: flagged" in point for point in points) == comparison.table.sum().sum()
    assert (words.count("anchor"), words.count("not tested")) == (4, 1)
    assert "<b>" in words


def test_names_stay_text_in_html():
    html = dk.compare({"<script>": replace(RAW, reference="<img>")})._repr_html_()
    assert "<script>" not in html and "<img>" not in html and "&lt;script&gt;" in html


def test_anything_but_results_is_refused():
    with pytest.raises(ValueError, match="nothing to compare"):
        dk.compare([])
    with pytest.raises(TypeError, match="Entry 'MH' is a function"):
        dk.compare({"MH": dk.mantel_haenszel})
