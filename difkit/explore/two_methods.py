"""Harpole's (2015) study, live: the Wald test against MIMIC models, beside his published rates."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import altair as alt

from difkit.bayes.bayesian_mimic import bayesian_mimic
from difkit.charts import finish
from difkit.charts.published_grid import bias_marks, published_cells
from difkit.charts.rates import rate_bars
from difkit.explore.controls import choice, slider
from difkit.explore.explorer import Explorer, Frame
from difkit.explore.studies import Rows, growing_study, progress, rate_rows
from difkit.methods.mimic import mimic
from difkit.methods.wald import wald
from difkit.simulation import Study, designs
from difkit.simulation.stored import published

REPLICATIONS, PEOPLE = 50, 1000
EITHER_TEST = 1 - 0.95**2  # the chance that one or both of two tests at .05 flag a clean item
RATES = ("type_1_error_either", "power_either")
GROUPS = ("reference", "focal")
PUBLISHED_RATIOS = {"500:500": 1, "750:250": 3, "900:100": 9}

TIGHT_PRIOR = partial(bayesian_mimic, engine="laplace", priors="harpole")
MIMICS: dict[str, partial[Any]] = {
    "one SD, tight prior (published)": partial(TIGHT_PRIOR, equal_sd=True),
    "one SD, no prior": partial(mimic, equal_sd=True),
    "free SD, tight prior": partial(TIGHT_PRIOR, equal_sd=False),
    "free SD, no prior": partial(mimic, equal_sd=False),
}


def wald_against_mimic() -> Explorer:
    """Move the focal group's spread and size, and watch both methods beside the published grid.

    Each move fits both to fifty data sets of Harpole's (2015) design. The Bayesian MIMIC model is
    fitted by the Laplace approximation.

    >>> list(wald_against_mimic().presets)
    ['Narrow', 'Narrow and small', 'Narrow, no prior', 'Narrow, repaired']
    """
    as_published, no_prior, _, repaired = MIMICS
    narrow = {"focal_sd": 0.5}
    return Explorer(
        controls={
            "focal_sd": slider("Focal latent SD", 1.0, 0.5, 1.5, 0.1),
            "ratio": slider("Sample ratio (ref./focal)", 1, 1, 9, 1),
            "form": choice("MIMIC model", as_published, list(MIMICS)),
        },
        presets={
            "Narrow": narrow,
            "Narrow and small": narrow | {"ratio": 9},
            "Narrow, no prior": narrow | {"form": no_prior},
            "Narrow, repaired": narrow | {"form": repaired},
        },
        seed=1,
        chart=_chart(),
        compute=_compute,
        draw=_draw,
        code=_code,
    )


def _sizes(ratio: int) -> tuple[int, int]:
    focal = round(PEOPLE / (ratio + 1))
    return PEOPLE - focal, focal


def _compute(focal_sd: float, ratio: int, form: str, seed: int) -> Iterator[Any]:
    focal_sd = round(focal_sd, 1)
    design, grid = designs.harpole(_sizes(ratio), focal_sd), _published_grid(focal_sd, ratio)
    methods: dict[str, Any] = {"Wald": wald, "MIMIC": MIMICS[form]}
    engine = (
        "the Laplace approximation" if "priors" in MIMICS[form].keywords else "maximum likelihood"
    )
    for study in growing_study(design, methods, REPLICATIONS, seed):
        yield study, grid, engine


def _published_grid(focal_sd: float, ratio: int) -> dict[str, Rows]:
    """The nine two-group conditions. The one on screen is marked, if it was published."""
    rates = published("harpole_rates").to_dict("records")
    percent = {
        (r["outcome"], r["sizes"], r["focal_sd"], r["method"]): f"{100 * r['estimate']:.0f}"
        for r in rates
    }
    return {
        f"published_{outcome}": [
            {
                "ratio": f"{its_ratio}:1",
                "focal_sd": f"{sd:.1f}",
                "label": " / ".join(percent[outcome, sizes, sd, m] for m in ("Wald", "MIMIC")),
                "here": (sd, its_ratio) == (focal_sd, ratio),
            }
            for sizes, its_ratio in PUBLISHED_RATIOS.items()
            for sd in (0.5, 1.0, 1.5)
        ]
        for outcome in RATES
    }


def _draw(result: tuple[Study, dict[str, Rows], str]) -> Frame:
    study, grid, engine = result
    data = {outcome: rate_rows(study, ["Wald", "MIMIC"], outcome) for outcome in RATES}
    for group in GROUPS:
        biases = {name: study.rate(name, f"bias/slope/{group}") for name in ("Wald", "MIMIC")}
        data[f"bias_{group}"] = [
            {"method": name, **bias._asdict(), "label": f"{bias.estimate:+z.2f}"}
            for name, bias in biases.items()
        ]
    return Frame(data | grid, f"MIMIC by {engine}. {progress(study, REPLICATIONS)}")


def _code(focal_sd: float, ratio: int, form: str, seed: int) -> str:
    options = ", ".join(f"{k}={v!r}" for k, v in MIMICS[form].keywords.items()).replace("'", '"')
    return (
        "from functools import partial\n"
        f"mimic = partial(dk.{MIMICS[form].func.__name__}, {options})\n"
        f"design = dk.designs.harpole(sizes={_sizes(ratio)}, focal_sd={focal_sd:.1f})\n"
        f'study = dk.simulate(design, {{"Wald": dk.wald, "MIMIC": mimic}}, {REPLICATIONS}, '
        f"seed={seed})  # see .summary, .bias"
    )


def _chart() -> alt.TopLevelMixin:
    false_alarms, hits = (alt.NamedData(outcome) for outcome in RATES)
    live = [
        rate_bars(
            false_alarms,
            "Type I error",
            "Clean items flagged by either test. Dashed: 9.75%",
            top=0.25,
            nominal=EITHER_TEST,
        ),
        rate_bars(hits, "Power", "Items with DIF flagged by either test"),
    ]
    grids = [
        published_cells(alt.NamedData(f"published_{outcome}"), f"Published {name}")
        for outcome, name in zip(RATES, ["Type I error", "power"], strict=True)
    ]
    biases = [
        bias_marks(alt.NamedData(f"bias_{g}"), f"Bias of the {g} slopes", "Estimate minus truth")
        for g in GROUPS
    ]
    return finish(
        alt.concat(live[0], grids[0], live[1], grids[1], *biases, columns=2, spacing=14),
        "Type I error, power and slope bias of the Wald test and a MIMIC model, beside the "
        "published rates.",
    )
