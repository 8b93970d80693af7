import copy
import pickle

import altair as alt
import nbformat
import numpy as np
import pandas as pd
import pytest
from nbconvert import HTMLExporter

from difkit.charts import style


def dots(n=3, description="Dots."):
    chart = alt.Chart(pd.DataFrame({"x": np.arange(n)})).mark_point().encode(x="x:Q")
    return style.finish(chart, description)


def global_state():
    registries = (alt.renderers, alt.data_transformers, alt.theme)
    return [(registry.active, dict(registry.options)) for registry in registries]


def test_a_chart_of_any_size_is_shown_as_jupyterlabs_own_type_and_changes_no_setting():
    before = global_state()
    bundle, _ = dots(6000)._repr_mimebundle_()
    assert set(bundle) == {"application/vnd.vegalite.v5+json", "image/png", "text/plain"}
    assert [len(rows) for rows in bundle[style.VEGA_LITE]["datasets"].values()] == [6000]
    assert global_state() == before


@pytest.mark.parametrize(
    "change",
    [
        lambda chart: chart.properties(width=100),
        lambda chart: chart.interactive(),
        lambda chart: chart.facet("x:O"),
        lambda chart: chart + dots(),
        lambda chart: chart | dots() | dots(),
        lambda chart: chart & dots() & dots(),
        lambda chart: pickle.loads(pickle.dumps(chart)),
        copy.deepcopy,
    ],
)
def test_a_changed_chart_still_draws_offline(change):
    bundle, _ = change(dots())._repr_mimebundle_()
    assert style.VEGA_LITE in bundle
    assert bundle["text/plain"].startswith("Dots.")


def test_finishing_leaves_the_original_alone():
    plain = alt.Chart().mark_point()
    assert isinstance(style.finish(plain, "A dot."), alt.Chart)
    assert (type(plain), plain.description) == (alt.Chart, alt.Undefined)


def test_a_users_own_style_wins_and_stays_on_that_chart():
    assert (
        dots().configure_axis(labelFontSize=20).to_dict()["config"]["axis"]["labelFontSize"] == 20
    )
    assert dots().to_dict()["config"]["axis"]["labelFontSize"] == 12


def luminance(colour):
    rgb = np.array(list(bytes.fromhex(colour[1:]))) / 255
    linear = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    return linear @ [0.2126, 0.7152, 0.0722]


@pytest.mark.parametrize("background", ["#ffffff", "#333333"])
@pytest.mark.parametrize("colour", style.COLOURS)
def test_colours_have_wcag_contrast_for_graphics_in_both_themes(colour, background):
    darker, lighter = sorted([luminance(colour), luminance(background)])
    assert (lighter + 0.05) / (darker + 0.05) >= 3


def test_many_groups_each_get_their_own_pair_of_colour_and_dash():
    names = [f"g{k}" for k in range(30)]
    pairs = zip(style.scale(names).range, style.scale(names, style.DASHES).range, strict=True)
    assert len({str(pair) for pair in pairs}) == 30


def test_a_chart_survives_export_to_html():
    data, metadata = dots()._repr_mimebundle_()
    output = nbformat.v4.new_output("display_data", data, metadata=metadata)
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(outputs=[output])])
    page, _ = HTMLExporter().from_notebook_node(notebook)
    assert f"data:image/png;base64,{data['image/png']}" in page


def test_a_chart_obeys_altairs_renderer():
    with alt.renderers.enable("svg"):
        assert "image/svg+xml" in dots()._repr_mimebundle_()
