"""The arrows of a MIMIC model, and the item curves that they imply."""

from collections.abc import Iterator

import altair as alt
import numpy as np
from scipy.special import expit

from difkit.charts import finish
from difkit.charts.one_item_paths import ARROWS, GROUPS, PLACES, implied_curves, item_arrows
from difkit.explore.controls import slider
from difkit.explore.explorer import Explorer, Frame
from difkit.irt.quadrature import normal_weights, standard_nodes

SYMBOLS = {
    "mu": "\N{GREEK SMALL LETTER MU}",
    "alpha": "a",
    "beta": "\N{GREEK SMALL LETTER BETA}",
    "omega": "\N{GREEK SMALL LETTER OMEGA}",
}


def mimic_paths() -> Explorer:
    """Move each arrow of a MIMIC model, and watch one item's curves in the two groups.

    >>> mimic_paths().set(mu=0, beta=0, omega=0).wait().status[:54]
    'Share who say yes: 50% of the reference group, 50% of '
    """
    no_paths = {"mu": 0.0, "beta": 0.0, "omega": 0.0}
    return Explorer(
        controls={
            "mu": slider("Impact (mu)", -0.6, -1.5, 1.5, 0.1, live=True),
            "slope": slider("Item slope (a)", 1.5, 1.0, 2.5, 0.1, live=True),
            "beta": slider("Direct effect (beta)", -0.8, -1.5, 1.5, 0.1, live=True),
            "intercept": slider("Item intercept (d)", 0.0, -2.0, 2.0, 0.1, live=True),
            "omega": slider("Interaction (omega)", -0.5, -0.9, 0.9, 0.1, live=True),
        },
        presets={
            "Impact only": no_paths | {"mu": -0.6},
            "Direct effect only": no_paths | {"beta": -0.9},
            "Interaction only": no_paths | {"omega": -0.8},
        },
        chart=_chart(),
        compute=_compute,
        code=_code,
    )


def _compute(
    mu: float, slope: float, beta: float, intercept: float, omega: float
) -> Iterator[Frame]:
    z, curves, means, shares = standard_nodes(41), [], [], []
    for x, group in enumerate(GROUPS):
        a, d = slope + omega * x, intercept + beta * x
        *curve, at_mean = (
            {"group": group, "theta": theta, "log_odds": a * theta + d, "p": expit(a * theta + d)}
            for theta in [*np.linspace(-3, 3, 41), mu * x]
        )
        curves += curve
        means.append(at_mean)
        shares.append(expit(a * (mu * x + z) + d) @ normal_weights(z))
    values = {"mu": mu, "alpha": slope, "beta": beta, "omega": omega}
    arrows = [
        {"kind": kind, "label": f"{SYMBOLS[kind]} = {value:z.1f}", "size": round(abs(value), 2)}
        | dict(zip(PLACES, ARROWS[kind], strict=True))
        for kind, value in values.items()
    ]
    yield Frame(
        {"arrows": arrows, "curves": curves, "means": means},
        f"Share who say yes: {shares[0]:.0%} of the reference group, {shares[1]:.0%} of the focal "
        "group. The marks stand at each group's mean trait.",
    )


def _code(mu: float, slope: float, beta: float, intercept: float, omega: float) -> str:
    return (
        "theta, x = np.linspace(-3, 3, 41), 1  # x is 0 in the reference group\n"
        f"log_odds = ({slope:.1f} {_term(omega)} * x) * theta "
        f"{_term(intercept)} {_term(beta)} * x\n"
        f"p, group_mean = 1 / (1 + np.exp(-log_odds)), {mu:z.1f} * x"
    )


def _term(value: float) -> str:
    return f"{'-' if round(value, 1) < 0 else '+'} {abs(value):.1f}"


def _chart() -> alt.TopLevelMixin:
    curves, means = alt.NamedData("curves"), alt.NamedData("means")
    lines = implied_curves(curves, means, "log_odds", "Log odds of a yes", (-6, 6))
    bent = implied_curves(curves, means, "p", "Chance of a yes", (0, 1))
    return finish(
        item_arrows(alt.NamedData("arrows")) | lines | bent,
        "One item's path diagram, beside its log odds and its curve in each group.",
    )
