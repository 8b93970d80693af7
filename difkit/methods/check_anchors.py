"""Check anchors that the user chose."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from difkit.anchors.selection import choose_anchors
from difkit.basics.arrays import Ints
from difkit.fitting.calibration import ModelChoice, Priors
from difkit.fitting.contrasts import contrasts_of
from difkit.fitting.fit import IRTFit
from difkit.fitting.latent_result import LatentResult, latent_result
from difkit.fitting.model_choice import calibrate_groups
from difkit.fitting.standard_errors import choose_estimator
from difkit.fitting.wald_tests import wald_tests
from difkit.responses import Responses
from difkit.results import DIFResult, Tests, check_decision_rule


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class AnchorCheck(DIFResult):
    """A `DIFResult` with a row for each anchor that was checked."""

    @property
    def suspects(self) -> list[str]:
        """The anchors that show DIF."""
        return self.flagged


def check_anchors(
    data: Responses,
    anchors: Iterable[str],
    model: ModelChoice = None,
    *,
    adjust: str = "holm",
    alpha: float = 0.05,
    options: int = 4,
    priors: Priors = None,
) -> AnchorCheck:
    """Name the suspect anchors, by testing each against the best of all the other items.

    Anchors cannot vouch for one another: if half have DIF, each half makes the other look bad.

    >>> import difkit as dk
    >>> data = dk.designs.harpole(dif_size=0.7).sample(seed=1)
    >>> dk.check_anchors(data, ["item04", "item12", "item18", "item19"]).suspects
    ['item04']
    """
    check_decision_rule(adjust, alpha)
    calibration = calibrate_groups(data, model, options, priors).with_separate_fits()
    se, contrasts = choose_estimator(calibration, "observed"), contrasts_of(data.groups)
    checked, best = data.positions(anchors, "anchor"), choose_anchors(calibration)
    if not len(checked):
        raise ValueError("There are no anchors to check. Give their names.")

    def test_against(judges: Ints) -> LatentResult:
        calibration.require_link(judges)
        fit = IRTFit(calibration, calibration.fit(calibration.equal(judges)), judges, se)
        return latent_result(
            "Anchor check", fit, contrasts, *wald_tests(fit, contrasts), adjust, alpha
        )

    # An anchor that is itself among the best gives its place to the runner-up for its own test.
    judges = data.positions(best)
    runner_up = next(j for j in best.order if j not in judges)
    common = test_against(judges)
    results = [
        test_against(np.where(judges == j, runner_up, judges)) if j in judges else common
        for j in checked
    ]

    def gather(rows: list[Any]) -> Any:
        return np.array([row[j] for row, j in zip(rows, checked, strict=True)], dtype=rows[0].dtype)

    def gather_tests(tests: list[Tests]) -> Tests:
        return Tests(*(gather([getattr(t, f.name) for t in tests]) for f in fields(Tests)))

    def effect_sizes() -> dict[str, Any]:
        sizes = {result: result.effect_sizes() for result in set(results)}
        return {name: gather([sizes[r][name] for r in results]) for name in sizes[results[0]]}

    return AnchorCheck(
        method=common.method,
        items=tuple(data.items[j] for j in checked),
        reference=data.reference,
        comparisons=contrasts.names,
        omnibus=gather_tests([result.omnibus for result in results]),
        by_comparison={
            kind: gather_tests([result.by_comparison[kind] for result in results])
            for kind in common.by_comparison
        },
        effect_name=common.effect_name,
        effect_meaning=common.effect_meaning,
        effect_sizes=effect_sizes,
        notes=(f"Each was given a Wald test against {', '.join(best)}.", *common.notes),
        adjust=adjust,
        alpha=alpha,
    )
