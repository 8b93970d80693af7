"""Hide DIF among the covariates, and see whether a Rasch tree finds it."""

from collections.abc import Iterator, Sequence
from typing import Any

import altair as alt

from difkit.basics.words import listed
from difkit.charts.edges import edge_arrows
from difkit.charts.style import BLUE, finish, heading
from difkit.charts.tree import PARTS, tree_layers, tree_rows
from difkit.explore.controls import choice, slider
from difkit.explore.explorer import Explorer, Frame
from difkit.methods.rasch_tree import rasch_tree
from difkit.simulation.designs import many_covariates

PATTERNS = [
    ("people over 50", "age > 50"),
    ("second-language speakers", "language == 'second'"),
    ("focal people over 40", "group == 'focal' and age > 40"),
    ("the middle-aged, 35 to 55", "35 <= age <= 55"),
    ("a little more with each year", "(age - 44) / 26"),
    ("focal or second, but not both", "(group == 'focal') != (language == 'second')"),
]
REACH = 1.5  # logits to each side of a leaf, unless an item needs more


def tree_splits() -> Explorer:
    """Choose for whom four items are harder, and see the tree that is grown without knowing.

    Each move simulates one data set and grows its tree, to a depth of two splits.

    Controls, by their names in `.set`:
        by: for whom the items are harder: one of the expressions in `PATTERNS`.
        dif_size: how much harder they are.
        people: people in all.
        impact: the gap in latent mean between the language groups.
        slope_ratio: the steep items' slope over the flat items'. Above 1, the Rasch model is wrong.

    Reference: Strobl, C., Kopf, J., and Zeileis, A. (2015). Rasch trees. Psychometrika, 80,
    289-316.

    >>> "age > 50" in tree_splits().wait().status
    True
    """
    return Explorer(
        controls={
            "by": choice("Items 1-4 harder for", "age > 50", PATTERNS),
            "dif_size": slider("Size of the DIF", 1.0, 0.0, 1.5, 0.1),
            "people": slider("People", 1000, 200, 3000, 100),
            "impact": slider("Impact of language", 0.5, 0.0, 2.0, 0.1),
            "slope_ratio": slider("Steep / flat slopes", 1.0, 1.0, 3.0, 0.25),
        },
        presets={
            "Interaction": {"by": PATTERNS[2][1], "dif_size": 1.5},
            "Steady trend": {"by": PATTERNS[4][1], "people": 2000},
            "Chequerboard": {"by": PATTERNS[5][1], "dif_size": 1.5},
            "Impact only": {"dif_size": 0.0, "impact": 1.5},
        },
        seed=2,
        chart=_chart(),
        compute=_compute,
        code=_code,
    )


def _compute(seed: int, **settings: Any) -> Iterator[Frame]:
    design = many_covariates(**settings)
    tree = rasch_tree(design.sample(seed), max_depth=2)
    # A logarithmic axis has no place for a p of exactly zero.
    evidence = [
        {"covariate": name, "p": max(p, 1e-300), "label": "< 0.001" if p < 0.001 else f"{p:.3f}"}
        for name, p in tree.nodes[0].p_adjusted.items()
    ]
    truth = f"items 1 to 4 have DIF by {settings['by']}" if design.dif_beyond_groups else "no DIF"
    found = "; ".join(tree.leaves["rule"]) if len(tree.splits) else "no split"
    yield Frame(
        {"evidence": evidence, **tree_rows(tree.outline(), tree.difficulties, REACH)},
        f"Truth: {truth}. Found: {found}. Flagged: {listed(tree.flagged) or 'none'}.",
    )


def _code(seed: int, **settings: Any) -> str:
    arguments = ", ".join(f"{name}={value!r}" for name, value in settings.items())
    return (
        f"design = dk.designs.many_covariates(\n    {arguments}\n)\n"
        f"dk.rasch_tree(design.sample(seed={seed}), max_depth=2).plot()"
    )


def _chart() -> alt.TopLevelMixin:
    design = many_covariates()
    tree = tree_layers(
        {name: alt.NamedData(name) for name in PARTS}, design.item_names, 480, 142, 9.5
    )
    evidence = _evidence_bars(alt.NamedData("evidence"), ["group", *design.covariates], 0.05)
    return finish(
        tree | evidence,
        "A Rasch tree with its leaves' item profiles, beside each covariate's test at the root.",
    )


def _evidence_bars(data: Any, covariates: Sequence[str], alpha: float) -> alt.LayerChart:
    """Each covariate's adjusted p, from columns covariate, p and label. Long bars are small p."""
    x = alt.X("p:Q", title=f"Adjusted p. Dashed: {alpha:g}").scale(type="log", domain=[1, 1e-6])
    x = x.axis(values=[1, 1e-2, 1e-4, 1e-6], format="~g", labelOverlap=True)
    y = alt.Y("covariate:N", title=None).scale(domain=list(covariates))
    rows = alt.Chart(data).encode(y=y)
    layers = [
        rows.mark_rule(strokeWidth=14, color=BLUE, opacity=0.6, clip=True).encode(
            x=x, x2=alt.datum(1)
        ),
        edge_arrows(rows, x=("p", (1, 1e-6))),
        rows.mark_text(align="left", dx=12).encode(x=alt.value("width"), text="label:N"),
        alt.Chart({"values": [{"p": alpha}]}).mark_rule(strokeDash=[4, 3]).encode(x=x),
    ]
    title = heading("Tests at the root")
    return alt.LayerChart(layer=layers, title=title, width=120, height=24 * len(covariates))
