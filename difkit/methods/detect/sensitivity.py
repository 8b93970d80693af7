"""Other analyses that a careful person might have run, and what each would flag."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from difkit.anchors.link import Link, differences_under, link_by, link_by_majority
from difkit.basics.arrays import Flags, Floats
from difkit.fitting.calibration import Calibration
from difkit.irt.families import FAMILIES
from difkit.methods.detect.item_tests import omnibus_tests
from difkit.methods.mantel_haenszel import mantel_haenszel
from difkit.results import adjust_p

# Each item model's nearest rival.
RIVALS = {"rasch": "2pl", "1pl": "2pl", "2pl": "3pl", "3pl": "2pl"}
ORDERED_RIVALS = {"graded": "gpcm", "gpcm": "graded", "pcm": "gpcm"}


def sensitivity(link: Link, flagged: list[str], adjust: str, alpha: float) -> pd.DataFrame:
    """A row for each other analysis, with the flags that it would add and drop."""
    items = np.array(link.calibration.data.items)
    rows: dict[str, dict[str, object]] = {}
    for name, p_values in _analyses(link):
        try:
            p = p_values()
        except ValueError as error:  # difkit's refusals, which say why
            rows[name] = {"added": [], "dropped": [], "note": str(error)}
            continue
        found, ours = adjust_p(p, adjust) < alpha, np.isin(items, flagged)
        rows[name] = {
            "n_flagged": found.sum(),
            "agrees": bool((found == ours).all()),
            "added": items[found & ~ours].tolist(),
            "dropped": items[ours & ~found].tolist(),
            "note": "",
        }
    table = pd.DataFrame(
        list(rows.values()),
        index=pd.Index(list(rows), name="analysis"),
        columns=["n_flagged", "agrees", "added", "dropped", "note"],
    )
    return table.astype({"n_flagged": "Int64", "agrees": "boolean"})


def _analyses(link: Link) -> Iterator[tuple[str, Callable[[], Floats]]]:
    calibration = link.calibration
    named = None if link.rivals else link.anchors
    is_ordered = calibration.layout.n_categories > 2
    for kind, chosen, rivals in (
        ("binary", ~is_ordered, RIVALS),
        ("ordered", is_ordered, ORDERED_RIVALS),
    ):
        if chosen.any():
            models = np.array(calibration.models, dtype=object)
            commonest = max(sorted(set(models[chosen])), key=models[chosen].tolist().count)
            models[chosen] = rival = rivals.get(commonest, "3pl")
            name = f"{FAMILIES[rival].title} model for all {kind} items"
            yield name, partial(_under_models, calibration, tuple(models), named)

    if link.rivals is None:
        yield "anchors selected from the data", lambda: _p(link_by_majority(calibration))
    else:
        everything = np.ones(len(link.anchors), dtype=bool)
        fewest = link.rivals.anchors[link.rivals.anchors.sum(axis=1).argmin()]
        yield "all other items as anchors", partial(_under_anchors, link, everything)
        yield "only the best half as anchors", partial(_under_anchors, link, fewest)

    anchors = None if named is None else np.array(calibration.data.items)[named].tolist()
    by_score = partial(mantel_haenszel, calibration.data, anchors, purify=named is None)
    yield "Mantel-Haenszel", lambda: by_score().omnibus.p


def _under_models(calibration: Calibration, models: tuple[str, ...], named: Flags | None) -> Floats:
    other = Calibration.of(calibration.data, models, calibration.options, shares_guessing=True)
    other = other.steadied()
    return _p(link_by_majority(other) if named is None else link_by(other, named))


def _under_anchors(link: Link, anchors: Flags) -> Floats:
    """Score tests need no new fit: the likelihood without any DIF serves for all anchors."""
    assert link.all_equal is not None
    return _p(replace(link, evidence=differences_under(link.calibration, link.all_equal, anchors)))


def _p(link: Link) -> Floats:
    return omnibus_tests(link, np.full(len(link.anchors), np.nan)).p
