"""Check anchors that the user chose."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from difkit.anchors.selection import choose_anchors
from difkit.basics.arrays import Ints
from difkit.fitting.calibration import ModelChoice, Priors
from difkit.fitting.contrasts import contrasts_of
from difkit.fitting.effects import EXPECTED_SCORE
from difkit.fitting.estimates import item_estimates
from difkit.fitting.fit import IRTFit
from difkit.fitting.latent_result import LatentResult, latent_result
from difkit.fitting.model_choice import calibrate_groups
from difkit.fitting.standard_errors import choose_estimator
from difkit.fitting.wald_tests import wald_tests
from difkit.responses import Responses
from difkit.results import Adjustment, DIFResult, Findings, Tests, check_decision_rule


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class AnchorCheck(DIFResult):
    """The result of `dk.check_anchors`: a `DIFResult` with a row for each anchor.

    Attributes:
        suspects: the anchors that show DIF.

    >>> import difkit as dk
    >>> data = dk.designs.harpole().sample(seed=1)
    >>> dk.check_anchors(data, ["item18", "item19"]).table.index.tolist()
    ['item18', 'item19']
    """

    @property
    def suspects(self) -> list[str]:
        """The anchors that show DIF."""
        return self.flagged


def check_anchors(
    data: Responses,
    anchors: Iterable[str],
    model: ModelChoice = None,
    *,
    adjust: Adjustment = "holm",
    alpha: float = 0.05,
    options: int = 4,
    priors: Priors = None,
) -> AnchorCheck:
    """Name the suspect anchors, by testing each against the best of all the other items.

    Anchors cannot vouch for one another: if half have DIF, each half makes the other look bad. So
    each gets a Wald test, v' inv(S) v, on the scale of the items that `dk.select_anchors` chooses.

    Arguments:
        data: the responses, from `dk.read`.
        anchors: the names of the items to check.
        model: "rasch", "1pl", "2pl", "3pl", "graded", "gpcm" or "pcm", or a dict of them by item.
            A model for binary items leaves the ordered ones graded. By default the data decide.
        adjust: how p-values are adjusted for the number of items: "bh" (Benjamini-Hochberg),
            "holm", "bonferroni" or "none".
        alpha: an anchor is suspect if its adjusted p is below this.
        options: the number of answer options, which centres the prior on guessing.
        priors: normal priors, as {"slope" | "intercept" | "guessing": (mean, SD)}.

    Returns:
        An `AnchorCheck`: see its `.suspects` and `.table`.

    Reference:
        Kopf, J., Zeileis, A., and Strobl, C. (2015). Anchor selection strategies for DIF analysis:
            Review, assessment, and new approaches. Educational and Psychological Measurement, 75,
            22-56.

    >>> import difkit as dk
    >>> data = dk.designs.harpole(dif_size=0.7).sample(seed=1)
    >>> dk.check_anchors(data, ["item04", "item12", "item18", "item19"]).suspects
    ['item04']
    """
    check_decision_rule(adjust, alpha)
    calibration = calibrate_groups(data, model, options, priors)
    data = calibration.data  # without any group that was too small to fit
    se, contrasts = choose_estimator(calibration, "observed"), contrasts_of(data.groups)
    checked, best = data.positions(anchors, "anchor"), choose_anchors(calibration)
    if not len(checked):
        raise ValueError("There are no anchors to check. Give their names.")

    def test_against(judges: Ints) -> LatentResult:
        calibration.require_link(judges)
        fit = IRTFit(calibration, calibration.fit(calibration.equal(judges)), judges, se)
        findings = wald_tests(item_estimates(fit, contrasts))
        return latent_result("Anchor check", fit, contrasts, findings, adjust, alpha)

    # An anchor that is itself among the best gives its place to the runner-up for its own test.
    judges = data.positions(best)
    runner_up = next(j for j in best.order if j not in judges)
    common = test_against(judges)
    results = [
        test_against(np.where(judges == j, runner_up, judges)) if j in judges else common
        for j in checked
    ]

    # Each checked anchor's row comes from its own result.
    def gather(rows: list[Any]) -> Any:
        return np.array([row[j] for row, j in zip(rows, checked, strict=True)], dtype=rows[0].dtype)

    def gather_tests(tests: list[Tests]) -> Tests:
        return Tests(*(gather([getattr(t, f.name) for t in tests]) for f in fields(Tests)))

    def effect_sizes() -> dict[str, Any]:
        sizes = {result: result.effect_sizes() for result in set(results)}
        return {name: gather([sizes[r][name] for r in results]) for name in sizes[results[0]]}

    omnibus = gather_tests([result.omnibus for result in results])
    by_comparison = {
        kind: gather_tests([result.by_comparison[kind] for result in results])
        for kind in common.by_comparison
    }
    return AnchorCheck.of(
        common.method,
        data,
        Findings(contrasts.names, omnibus, by_comparison),
        EXPECTED_SCORE,
        adjust=adjust,
        alpha=alpha,
        items=tuple(data.items[j] for j in checked),
        effect_sizes=effect_sizes,
        notes=(f"Each was given a Wald test against {', '.join(best)}.", *common.notes),
    )
