"""What a random effect gains by shrinking, and what it risks."""

from collections.abc import Iterator
from typing import Any

import altair as alt
import numpy as np

from difkit.bayes.mixed import mixed_model
from difkit.charts import finish
from difkit.charts.mixed import against_truth, error_bars
from difkit.explore.controls import slider
from difkit.explore.explorer import Explorer, Frame
from difkit.methods.fit_irt import fit_irt
from difkit.simulation.countries import beyond_item_and_group, many_countries

KINDS = ("ordinary", "mistranslated")
BAD_ITEM, BAD_COUNTRY = "item06", "country04"


def random_dif() -> Explorer:
    """Estimate every item's DIF in every country: each on its own, and as a random effect.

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
            against_truth(cells, "alone", "Each alone", KINDS)
            | against_truth(cells, "shrunk", "Shrunk: random DIF", KINDS)
            | error_bars(alt.NamedData("errors")),
            "Separate and shrunken estimates of DIF against the truth, and the error of each.",
        ),
        compute=_compute,
        code=_code,
    )


def _compute(
    seed: int, dif_sd: float, people: int, countries: int, mistranslation: float
) -> Iterator[Frame]:
    design = many_countries(countries, people, dif_sd=round(dif_sd, 2))
    design = design.with_dif(BAD_ITEM, difficulty=round(mistranslation, 1), groups=BAD_COUNTRY)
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
