"""The tables of the studies on Harpole's design."""

from collections.abc import Sequence
from itertools import product

import pandas as pd

from difkit.simulation import Replication, Study
from difkit.simulation.outcomes import DIF_TYPES, Outcomes

Tables = dict[str, pd.DataFrame]
Cells = Sequence[tuple[str, ...]]
CELLS = list(product(DIF_TYPES, repeat=2))  # (true, found)
CLEAN = [cell for cell in CELLS if cell[0] == "N"]
WITH_DIF = [cell for cell in CELLS if cell[0] != "N"]
# Each rate as the cells of a confusion matrix that count as hits, and the cells they are out of.
RATES: dict[str, tuple[Cells, Cells]] = {
    "accuracy": ([(kind, kind) for kind in DIF_TYPES], CELLS),
    "type_1_error_either": ([cell for cell in CLEAN if cell[1] != "N"], CLEAN),
    "power_either": ([cell for cell in WITH_DIF if cell[1] != "N"], WITH_DIF),
    "type_1_error_slope": ([("N", "NU"), ("N", "M")], CLEAN),
    "type_1_error_intercept": ([("N", "U"), ("N", "M")], CLEAN),
}


def _group_rates(outcomes: Outcomes, group: str) -> Outcomes:
    if f"confusion/N/N/{group}" not in outcomes:
        return {}
    count = {cell: outcomes["confusion/{}/{}/".format(*cell) + group][0] for cell in CELLS}
    return {
        name: (sum(count[cell] for cell in hits), int(sum(count[cell] for cell in among)))
        for name, (hits, among) in RATES.items()
    }


def for_group(study: Study, group: str, keep: tuple[str, ...] = ()) -> Study:
    """The study with one focal group's rates, as Harpole reports them, and the `keep` outcomes."""
    done = []
    for one in study.replications:
        rates: dict[str, Outcomes] = {
            method: {**_group_rates(outcomes, group), **{name: outcomes[name] for name in keep}}
            for method, outcomes in one.outcomes.items()
        }
        done.append(Replication(one.number, rates, one.failures, one.design))
    return Study(done, study.conditions)


def pooled(study: Study, *by: str) -> pd.DataFrame:
    """The summary over all designs that agree in these labels. They must differ in their seeds."""
    tables = []
    for values in dict.fromkeys(tuple(labels[k] for k in by) for labels in study.conditions):
        labels = dict(zip(by, values, strict=True))
        part = study.where(**labels).replications
        alike = (Replication(one.number, one.outcomes, one.failures) for one in part)
        tables.append(Study(alike, [labels]).summary)
    return pd.concat(tables, ignore_index=True)


def harpole(study: Study) -> Tables:
    by_group = []
    for group in ("focal", "focal1", "focal2"):
        table = for_group(study, group).summary
        table.insert(3, "group", group)
        by_group.append(table)
    return {
        "harpole_summary": study.summary,
        "harpole_rates": pd.concat(by_group),
        "harpole_confusion": study.confusion,
        "harpole_bias": study.bias,
    }


def nuts(study: Study) -> Tables:
    return {"harpole_nuts": study.summary, "harpole_nuts_pooled": pooled(study)}


def standard_errors(study: Study) -> Tables:
    rates = for_group(
        study, "focal", keep=("type_1_error_contrast", "power_contrast", "untested_contrast")
    )
    return {"standard_errors": rates.summary, "standard_errors_pooled": pooled(rates, "sizes")}


def latent_sd(study: Study) -> Tables:
    rates = for_group(study, "focal", keep=("type_1_error", "power", "untested"))
    return {"latent_sd_rates": rates.summary, "latent_sd_bias": study.bias}
