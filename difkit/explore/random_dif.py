"""What a random effect gains by shrinking, and what it risks."""

from collections.abc import Iterator, Sequence
from typing import Any

import altair as alt
import numpy as np

from difkit.bayes.mixed.mixed_model import mixed_model
from difkit.charts import finish
from difkit.charts.edges import growing
from difkit.charts.style import GREY, SHAPES, heading, scale
from difkit.explore.controls import slider
from difkit.explore.explorer import Explorer, Frame
from difkit.methods.fit_irt import fit_irt
from difkit.simulation.countries import beyond_item_and_group, many_countries

KINDS = ("ordinary", "mistranslated")
BAD_ITEM, BAD_COUNTRY = "item06", "country04"
SCATTER_REACH, LARGEST_ERROR = 1.5, 0.5


def random_dif() -> Explorer:
    """Estimate every item's DIF in every country: each on its own, and as a random effect.

    A random effect shrinks an estimate by about tau^2 / (tau^2 + s^2), where tau is the SD of the
    DIF and s the estimate's standard error.

    Controls, by their names in `.set`:
        dif_sd: tau.
        people: people in each country.
        countries: the number of countries.
        mistranslation: how much harder one item is in one country.

    Reference: De Boeck, P. (2008). Random item IRT models. Psychometrika, 73, 533-559.

    >>> "Laplace approximation" in random_dif().wait().status
    True
    """
    cells = alt.NamedData("cells")
    return Explorer(
        controls={
            "dif_sd": slider("True SD of the DIF", 0.3, 0.0, 0.5, 0.05),
            "people": slider("People in each country", 150, 50, 1000, 50),
            "countries": slider("Countries", 16, 6, 20, 1),
            "mistranslation": slider("One mistranslation", 0.0, 0.0, 1.5, 0.1),
        },
        presets={
            "No DIF": {"dif_sd": 0.0},
            "Small samples": {"people": 50},
            "Large samples": {"people": 1000},
            "One bad translation": {"dif_sd": 0.0, "mistranslation": 1.2},
        },
        seed=1,
        chart=finish(
            _against_truth(cells, "alone", "Each alone", KINDS)
            | _against_truth(cells, "shrunk", "Shrunk: random DIF", KINDS)
            | _error_bars(alt.NamedData("errors")),
            "Separate and shrunken estimates of DIF against the truth, and the error of each.",
        ),
        compute=_compute,
        code=_code,
    )


def _compute(
    seed: int, dif_sd: float, people: int, countries: int, mistranslation: float
) -> Iterator[Frame]:
    design = many_countries(countries, people, dif_sd=dif_sd)
    design = design.with_dif(BAD_ITEM, difficulty=mistranslation, groups=BAD_COUNTRY)
    data = design.sample(seed)
    separate = fit_irt(data, model="rasch", anchors=["item07"])  # centring undoes the choice
    result = mixed_model(data, items="random", groups="random", engine="laplace")
    if result.fit.failure:
        raise ValueError(result.fit.failure)

    truth = beyond_item_and_group(design.truth(seed).difficulty[..., 0])
    alone = beyond_item_and_group(separate.parameters.difficulty[..., 0])
    shrunk, lost = result.summary.mean.T, np.isnan(alone)
    bad = data.groups.index(BAD_COUNTRY), data.items.index(BAD_ITEM)
    kind = np.zeros(truth.shape, dtype=int)
    kind[bad] = mistranslation > 0
    numbers = np.stack([truth, alone, shrunk], axis=-1).round(3)[~lost].tolist()
    cells = [
        {"truth": true, "alone": first, "shrunk": second, "kind": KINDS[k]}
        for (true, first, second), k in zip(numbers, kind[~lost], strict=True)
    ]
    errors = []
    for method, estimate in {"alone": alone, "shrunk": shrunk}.items():
        error = np.sqrt(np.mean((estimate - truth)[~lost] ** 2))
        errors.append({"method": method, "error": error, "label": f"{error:.2f}"})

    sd = result.spread.query("source == 'DIF'").iloc[0]
    status = f"Estimated SD of the DIF: {sd['mean']:.2f} ({sd['low']:.2f} to {sd['high']:.2f}). "
    if mistranslation:
        status += f"The diamond: true {truth[bad]:.2f}, alone {alone[bad]:.2f}, "
        status += f"shrunk {shrunk[bad]:.2f}. "
    if lost.any():
        status += f"Left out, having no finite estimate alone: {lost.sum()}. "
    status += "One data set, fitted by the Laplace approximation: NUTS would take seconds."
    yield Frame({"cells": cells, "errors": errors}, status)


def _code(seed: int, mistranslation: float, dif_sd: float, **sizes: Any) -> str:
    shift = f'.with_dif("{BAD_ITEM}", difficulty={mistranslation:.1f}, groups="{BAD_COUNTRY}")'
    return (
        "from difkit.simulation.countries import many_countries\n"
        f"design = many_countries({sizes['countries']}, {sizes['people']}, dif_sd={dif_sd:.2f})\n"
        f"data = design{shift if mistranslation else ''}.sample(seed={seed})\n"
        'dk.mixed_model(data, items="random", groups="random", engine="laplace").intervals'
    )


def _against_truth(data: Any, field: str, title: str, kinds: Sequence[str]) -> alt.LayerChart:
    """Estimates of DIF against their true values, from columns truth, kind and `field`."""
    reach = growing(-SCATTER_REACH, SCATTER_REACH)
    ends = {"values": [{"at": -SCATTER_REACH}, {"at": SCATTER_REACH}]}
    exact = alt.Chart(ends).mark_line(color=GREY, strokeDash=[4, 3]).encode(x="at:Q", y="at:Q")
    dots = (
        alt.Chart(data)
        .mark_point(filled=True, opacity=0.6)
        .encode(
            x=alt.X("truth:Q", title="True DIF", scale=reach).axis(tickCount=5),
            y=alt.Y(f"{field}:Q", title="Estimate", scale=reach).axis(tickCount=5),
            color=alt.Color("kind:N", scale=scale(kinds), legend=None),
            shape=alt.Shape("kind:N", scale=scale(kinds, SHAPES), legend=None),
            size=alt.Size("kind:N", scale=scale(kinds, [18, 200]), legend=None),
        )
    )
    subtitle = "Dashed: estimate equals truth"
    return alt.LayerChart(
        layer=[dots, exact], title=heading(title, subtitle), width=200, height=200
    )


def _error_bars(data: Any) -> alt.LayerChart:
    """A bar per method, from columns method, error and label."""
    base = alt.Chart(data).encode(
        x=alt.X("method:N", sort=None, title=None).axis(labelAngle=0, ticks=False),
        y=alt.Y("error:Q", title=None).scale(growing(0, LARGEST_ERROR)),
    )
    layers = [base.mark_bar(opacity=0.55, width=36), base.mark_text(dy=-8).encode(text="label:N")]
    title = heading("Typical error", "Root mean square")
    return alt.LayerChart(layer=layers, title=title, width=130, height=200)
