"""Walk down the lasso's path, on data whose DIF is known."""

from collections.abc import Iterator
from functools import lru_cache, partial
from typing import Any

import altair as alt

from difkit.charts.lasso import PARTS, path_layers, path_rows
from difkit.charts.style import finish
from difkit.explore.controls import slider
from difkit.explore.explorer import Explorer, Frame
from difkit.methods.lasso import LassoResult, lasso
from difkit.simulation.designs import many_covariates

BY = "language == 'second'"
COVARIATES = ["group", "language", "school"]  # with few distinct values, a path is quick
KINDS = ["truly clean", "truly with DIF"]
TOP = 1.0


def lasso_path() -> Explorer:
    """Lower the penalty, and see items with and without DIF enter the model.

    The first items are harder for second-language speakers. The lasso is given three covariates.

    Controls, by their names in `.set`:
        step: the place on the path, from 0, where no item has DIF, to 19.
        dif_size: how much harder the items with DIF are.
        dif_items: how many of the 20 items have DIF.
        people: people in all.

    Reference: Tutz, G., and Schauberger, G. (2015). A penalty approach to differential item
    functioning in Rasch models. Psychometrika, 80, 21-43.

    >>> "4 of the 4 with DIF" in lasso_path().set(step=19).wait().status
    True
    """
    return Explorer(
        controls={
            "step": slider("Steps down the path", 0, 0, 19, 1, live=True),
            "dif_size": slider("Size of the DIF", 1.0, 0.0, 1.5, 0.1),
            "dif_items": slider("Items with DIF (of 20)", 4, 0, 16, 1),
            "people": slider("People", 1000, 400, 4000, 200),
        },
        presets={
            "No DIF": {"dif_size": 0.0},
            "Weak DIF": {"dif_size": 0.5},
            "Most items have DIF": {"dif_items": 16},
        },
        seed=1,
        chart=finish(
            path_layers({name: alt.NamedData(name) for name in PARTS}, KINDS, "bic", TOP),
            "The size of each item's DIF as the penalty falls, above the BIC.",
        ),
        compute=partial(_compute, lru_cache(maxsize=1)(_fit)),  # a step needs no new fit
        code=_code,
    )


def _fit(people: int, dif_size: float, dif_items: int, seed: int) -> tuple[Any, LassoResult]:
    design = many_covariates(people, BY, dif_size, dif_items=dif_items)
    result = lasso(design.sample(seed), model="rasch", covariates=COVARIATES)
    return design.dif_beyond_groups, result


def _compute(
    fit: Any, step: int, people: int, dif_size: float, dif_items: int, seed: int
) -> Iterator[Frame]:
    with_dif, result = fit(people, dif_size, dif_items, seed)
    step = min(step, len(result.path) - 1)

    def tally(at: int) -> str:
        inside = result.sizes.iloc[at] > 0
        hits = inside[list(with_dif)].sum()
        return (
            f"{hits} of the {len(with_dif)} with DIF and {inside.sum() - hits} of the "
            f"{len(inside) - len(with_dif)} clean items"
        )

    marks = {"lowest BIC": result.chosen, "you": step}
    yield Frame(
        path_rows(result.path, result.sizes, "bic", with_dif, KINDS, marks, TOP),
        f"At step {step} the model holds {tally(step)}. "
        f"BIC stops at step {result.chosen}, with {tally(result.chosen)}.",
    )


def _code(step: int, people: int, dif_size: float, dif_items: int, seed: int) -> str:
    return (
        f'design = dk.designs.many_covariates({people}, "{BY}", {dif_size:.1f}, '
        f"dif_items={dif_items})\n"
        f"data = design.sample(seed={seed})\n"
        f'result = dk.lasso(data, model="rasch", covariates={COVARIATES})\n'
        f"at_your_step = result.sizes.loc[{step}]\nresult.plot_path()"
    )
