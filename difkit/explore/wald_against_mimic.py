"""Harpole's (2015) study, live: the Wald test against MIMIC models, beside his published rates."""

from functools import partial
from typing import Any

import altair as alt

from difkit.bayes.bayesian_mimic import bayesian_mimic
from difkit.charts import finish
from difkit.charts.rates import rate_bars
from difkit.charts.style import BLUE, GREY, RED
from difkit.explore.controls import choice, slider
from difkit.explore.explorer import Explorer, Frame
from difkit.explore.studies import Rows, Simulation, simulating
from difkit.methods.mimic import mimic
from difkit.methods.wald import wald
from difkit.simulation import Study, designs
from difkit.simulation.stored import published

PEOPLE = 1000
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

    Controls, by their names in `.set`:
        focal_sd: the focal group's latent SD.
        ratio: people in the reference group for each one in a focal group.
        form: the MIMIC model: one of the keys of `MIMICS`.

    Reference: Harpole, J. K. (2015). A Bayesian MIMIC Model for Testing Non-uniform DIF in Two and
    Three Groups. Dissertation, University of Kansas.

    >>> list(wald_against_mimic().presets)
    ['Narrow', 'Narrow and small', 'Narrow, no prior', 'Narrow, repaired']
    """
    as_published, no_prior, _, repaired = MIMICS
    narrow = {"focal_sd": 0.5}
    return simulating(
        _simulation,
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
        chart=_chart(),
    )


class _WithBias(Simulation):
    def frame(self, study: Study) -> Frame:
        rates, biases = super().frame(study), {}
        for group in GROUPS:
            of_slopes = {name: study.rate(name, f"bias/slope/{group}") for name in self.methods}
            biases[f"bias_{group}"] = [
                {"method": name, **bias._asdict(), "label": f"{bias.estimate:+z.2f}"}
                for name, bias in of_slopes.items()
            ]
        return Frame({**rates.data, **biases}, rates.status)


def _simulation(focal_sd: float, ratio: int, form: str) -> Simulation:
    focal = round(PEOPLE / (ratio + 1))
    sizes, model = (PEOPLE - focal, focal), MIMICS[form]
    engine = "the Laplace approximation" if "priors" in model.keywords else "maximum likelihood"
    options = ", ".join(f"{k}={v!r}" for k, v in model.keywords.items()).replace("'", '"')
    return _WithBias(
        design=designs.harpole(sizes, focal_sd),
        methods={"Wald": wald, "MIMIC": model},
        replications=50,
        setup="from functools import partial\n"
        f"mimic = partial(dk.{model.func.__name__}, {options})\n"
        f"design = dk.designs.harpole(sizes={sizes}, focal_sd={focal_sd})\n"
        'methods = {"Wald": dk.wald, "MIMIC": mimic}',
        outcomes=RATES,
        rows=_published_grid(focal_sd, ratio),
        remark=f"MIMIC by {engine}.",
    )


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
        _published_cells(alt.NamedData(f"published_{outcome}"), f"Published {name}")
        for outcome, name in zip(RATES, ["Type I error", "power"], strict=True)
    ]
    biases = [
        _bias_marks(alt.NamedData(f"bias_{g}"), f"Bias of the {g} slopes", "Estimate minus truth")
        for g in GROUPS
    ]
    return finish(
        alt.concat(live[0], grids[0], live[1], grids[1], *biases, columns=2, spacing=14),
        "Type I error, power and slope bias of the Wald test and a MIMIC model, beside the "
        "published rates.",
    )


def _published_cells(data: Any, title: str) -> alt.LayerChart:
    """A table of conditions, from columns ratio, focal_sd, label and here (which outlines one)."""
    plain: dict[str, Any] = {"ticks": False, "domain": False, "labelAngle": 0, "labelPadding": 5}
    cells = alt.Chart(data).encode(
        x=alt.X("focal_sd:N", title=None).axis(**plain, labelExpr="'SD ' + datum.label"),
        y=alt.Y("ratio:N", title=None).axis(**plain),
    )
    layers = [
        cells.mark_rect(color=GREY, opacity=0.1),
        cells.transform_filter("datum.here").mark_rect(filled=False, stroke=RED, strokeWidth=2),
        cells.mark_text(fontSize=13).encode(text="label:N"),
    ]
    words = alt.TitleParams(title, subtitle="Wald / MIMIC in %, by sample ratio")
    return alt.LayerChart(layer=layers, title=words, width=255, height=57)


def _bias_marks(data: Any, title: str, meaning: str) -> alt.LayerChart:
    """A mark per method about a zero line, from columns method, estimate, low, high and label."""
    across = alt.Scale(domain=[-0.8, 0.8], clamp=True, nice=False)
    rows = alt.Chart(data).encode(y=alt.Y("method:N", sort=None, title=None).axis(ticks=False))
    layers = [
        alt.Chart({"values": [{"zero": 0}]})
        .mark_rule(strokeWidth=2, strokeDash=[4, 3])
        .encode(x="zero:Q"),
        rows.mark_point(filled=True, size=90, opacity=1).encode(
            x=alt.X("estimate:Q", scale=across, title=None).axis(tickCount=5)
        ),
        rows.mark_rule(color=BLUE, strokeWidth=3).encode(x="low:Q", x2="high:Q"),
        rows.mark_text(align="left", dx=10, fontSize=13, fontWeight="bold").encode(
            x=alt.value("width"), text="label:N"
        ),
    ]
    return alt.LayerChart(
        layer=layers, title=alt.TitleParams(title, subtitle=meaning), width=230, height=44
    )
