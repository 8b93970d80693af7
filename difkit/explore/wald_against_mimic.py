"""Harpole's (2015) study, live: the Wald test against MIMIC models, beside his published rates."""

from functools import partial
from itertools import product
from typing import Any

import altair as alt

from difkit.bayes.bayesian_mimic import bayesian_mimic
from difkit.charts import finish
from difkit.charts.edges import edge_arrows
from difkit.charts.rates import rate_bars
from difkit.charts.style import BLUE, GREY, RED
from difkit.explore.controls import choice, slider
from difkit.explore.explorer import Explorer, Frame
from difkit.explore.studies import Rows, Simulation, simulating, split_people
from difkit.methods.mimic import mimic
from difkit.methods.wald import wald
from difkit.simulation import Study, designs
from difkit.simulation.stored import published

PEOPLE = {2: 1000, 3: 1500}  # by the number of groups
EITHER_TEST = 1 - 0.95**2  # the chance that one or both of two tests at .05 flag a clean item
RATES = ("type_1_error_either", "power_either", "accuracy")
GROUPS = ("reference", "focal")
PUBLISHED_RATIOS = {2: (1, 3, 9), 3: (1, 4, 13)}

TIGHT_PRIOR = partial(bayesian_mimic, engine="laplace", priors="harpole")
AS_PUBLISHED = "one SD, tight prior (published)"
MIMICS: dict[str, partial[Any]] = {
    AS_PUBLISHED: partial(TIGHT_PRIOR, equal_sd=True),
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
        groups: 2, with 1,000 people, or 3, with 1,500.

    Reference: Harpole, J. K. (2015). A Bayesian MIMIC Model for Testing Non-uniform DIF in Two and
    Three Groups. Dissertation, University of Kansas.

    >>> list(wald_against_mimic().presets)
    ['Narrow', 'Narrow and small', 'Narrow, no prior', 'Narrow, repaired']
    """
    _, no_prior, _, repaired = MIMICS
    narrow = {"focal_sd": 0.5}
    return simulating(
        _simulation,
        controls={
            "focal_sd": slider("Focal latent SD", 1.0, 0.5, 1.5, 0.1),
            "ratio": slider("Sample ratio (ref./focal)", 1, 1, 13, 1),
            "form": choice("MIMIC model", AS_PUBLISHED, list(MIMICS)),
            "groups": choice("Groups", 2, [("two", 2), ("three", 3)]),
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


def _simulation(focal_sd: float, ratio: int, form: str, groups: int) -> Simulation:
    sizes, model = split_people(PEOPLE[groups], ratio, groups), MIMICS[form]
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
        rows=_published_grid(groups, (focal_sd, ratio) if form == AS_PUBLISHED else None),
        remark="Harpole's accuracy reproduces, but his Wald test flagged less than ours, by up to "
        f"14 points of power. MIMIC by {engine}.",
    )


def _published_grid(groups: int, outlined: tuple[float, int] | None) -> dict[str, Rows]:
    """Harpole's nine conditions for this many groups. `outlined` is a focal SD and a ratio."""
    rates = published("harpole_rates")
    # With three groups he gives each focal group's rate, and our bars count both.
    means = rates.groupby(["outcome", "sizes", "focal_sd", "method"])["estimate"].mean().to_dict()
    grid: dict[str, Rows] = {f"published_{outcome}": [] for outcome in RATES}
    for outcome, ratio, sd in product(RATES, PUBLISHED_RATIOS[groups], (0.5, 1.0, 1.5)):
        sizes = ":".join(map(str, split_people(PEOPLE[groups], ratio, groups)))
        both = (means[outcome, sizes, sd, method] for method in ("Wald", "MIMIC"))
        grid[f"published_{outcome}"].append(
            {
                "ratio": f"{ratio}:1",
                "focal_sd": f"{sd:.1f}",
                "label": " / ".join(f"{100 * rate:.0f}" for rate in both),
                "here": (sd, ratio) == outlined,
            }
        )
    return grid


def _chart() -> alt.TopLevelMixin:
    titles = ["Type I error of either test. Dashed: 9.75%", "Power of either test"]
    titles.append("Accuracy: items given their true kind of DIF")
    panels = []
    for outcome, title, nominal in zip(RATES, titles, [EITHER_TEST, None, None], strict=True):
        bars = rate_bars(alt.NamedData(outcome), title, "", 0.25 if nominal else 1, nominal)
        panels.append(bars.properties(title=_small(title)))
        panels.append(_published_cells(alt.NamedData(f"published_{outcome}")))
    for group in GROUPS:
        panels.append(_bias_marks(alt.NamedData(f"bias_{group}"), f"Bias of the {group} slopes"))
    return finish(
        alt.concat(*panels, columns=2, spacing=8),
        "Type I error, power and slope bias of the Wald test and a MIMIC model, beside the "
        "published rates.",
    )


def _small(title: str) -> alt.TitleParams:
    """Eight panels must fit on one screen, so each title is a single small line."""
    return alt.TitleParams(title, fontSize=12)


def _published_cells(data: Any) -> alt.LayerChart:
    """A table of conditions, from columns ratio, focal_sd, label and here (which outlines one)."""
    plain: dict[str, Any] = {"ticks": False, "domain": False, "labelAngle": 0, "labelPadding": 5}
    cells = alt.Chart(data).encode(
        x=alt.X("focal_sd:N", title=None).axis(**plain, labelExpr="'SD ' + datum.label"),
        y=alt.Y("ratio:N", title=None, sort=None).axis(**plain),
    )
    layers = [
        cells.mark_rect(color=GREY, opacity=0.1),
        cells.transform_filter("datum.here").mark_rect(filled=False, stroke=RED, strokeWidth=2),
        cells.mark_text(fontSize=13).encode(text="label:N"),
    ]
    words = _small("Published Wald / MIMIC in %, by sample ratio")
    return alt.LayerChart(layer=layers, title=words, width=255, height=48)


def _bias_marks(data: Any, title: str) -> alt.LayerChart:
    """A mark per method about a zero line, from columns method, estimate, low, high and label."""
    limits = (-0.8, 0.8)
    across = alt.Scale(domain=limits, nice=False)
    rows = alt.Chart(data).encode(y=alt.Y("method:N", sort=None, title=None).axis(ticks=False))
    layers = [
        alt.Chart({"values": [{"zero": 0}]})
        .mark_rule(strokeWidth=2, strokeDash=[4, 3])
        .encode(x="zero:Q"),
        rows.mark_point(filled=True, size=90, opacity=1, clip=True).encode(
            x=alt.X("estimate:Q", scale=across, title=None).axis(tickCount=5)
        ),
        rows.mark_rule(color=BLUE, strokeWidth=3, clip=True).encode(x="low:Q", x2="high:Q"),
        *(edge_arrows(rows, x=(end, limits)) for end in ("low", "high")),
        rows.mark_text(align="left", dx=12, fontSize=13, fontWeight="bold").encode(
            x=alt.value("width"), text="label:N"
        ),
    ]
    return alt.LayerChart(layer=layers, title=_small(title), width=230, height=34)
