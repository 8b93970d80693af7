"""The result of a method that fits an IRT model: the common result, plus what a model allows."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import pandas as pd

from difkit.basics.arrays import Flags
from difkit.fitting import effects
from difkit.fitting.conditional import CONDITIONAL_TESTS
from difkit.fitting.contrasts import Contrasts, contrasts_of
from difkit.fitting.fit import IRTFit
from difkit.fitting.score_changes import ScoreChanges, score_changes
from difkit.irt.layout import MEAN
from difkit.results import Chart, DIFResult, Findings, Parameters


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class LatentResult(DIFResult):
    """The result of an IRT test: all that a `DIFResult` has, and what a fitted model adds.

    Attributes:
        fit: the model on which the tests were made, an `IRTFit`.
        model: the name of its item models.
        final_model: the model in which only flagged parameters differ, fitted on first use.
        test_effects: what the flagged items do to the whole test, fitted on first use.
        score_changes(): what they do to each person's score, and at a cut score.
        plot_curves(): each group's item curves.

    >>> import difkit as dk
    >>> design = dk.designs.harpole(dif_size=0.7)
    >>> result = dk.wald(design.sample(seed=1), anchors=design.anchors, model="2pl")
    >>> bool(result.test_effects.loc["focal", "signed_difference"] < 0)
    True
    """

    fit: IRTFit

    @property
    def model(self) -> str:
        """The name of the item models, such as "2PL"."""
        return self.fit.model

    @property
    def parameters(self) -> Parameters:
        """The slopes, difficulties, latent means and SDs of `.fit`, as arrays."""
        return self.fit.parameters

    def plot_curves(self, items: Iterable[str] | None = None) -> Chart:
        """Chart each group's expected score against the trait.

        Arguments:
            items: the items' names; by default the flagged ones, or all if none is flagged.
        """
        return self.fit.plot(items or self.flagged or None)

    @cached_property
    def final_model(self) -> IRTFit:
        """The model in which only the flagged parameters differ, fitted on first use.

        Untested items stay free, because nothing has shown them to be equal.
        """
        calibration, layout = self.fit.calibration, self.fit.calibration.layout
        equal = np.ones((len(calibration.data.groups), layout.n_parameters), dtype=bool)
        equal[:, MEAN:] = False
        for item in calibration.data.positions(self.flagged + self.untested):
            for role, free in self._free_roles(item).items():
                groups = 1 + np.flatnonzero(free)  # row 0 is the reference group's
                columns = (layout.item == item) & (layout.role == role)
                equal[np.ix_(groups, columns)] = False
        shared = np.setdiff1d(np.arange(layout.n_items), layout.item[~equal.all(axis=0)])
        if not equal[:, layout.intercepts].any(axis=1).all():
            raise ValueError(
                "No item is left to link the groups once the flagged ones are freed, so DIF cannot "
                "be told from impact. Test again with anchors that you trust."
            )
        return replace(self.fit, estimate=calibration.fit(equal), anchor_positions=shared)

    def _free_roles(self, item: int) -> dict[int, Flags]:
        """For each kind of parameter, the focal groups in which this item's is freed."""
        n_focal = len(self.fit.data.focal_groups)
        free, by_role = np.zeros(n_focal, dtype=bool), {}
        if self.comparisons == self.fit.data.focal_groups:
            free = np.isnan(self.by_comparison["total"].p[item])
            # Once one parameter differs, the tests after it no longer hold, so those differ too.
            for name, role in CONDITIONAL_TESTS.items():
                if name in self.by_comparison:
                    free = free | (self.by_comparison[name].p[item] < self.alpha)
                by_role[role] = free
        if not free.any():  # the tests do not say where the DIF is
            return dict.fromkeys(CONDITIONAL_TESTS.values(), np.ones(n_focal, dtype=bool))
        return by_role

    @cached_property
    def _model_without_dif(self) -> IRTFit:
        calibration, everything = self.fit.calibration, self.fit.calibration.all_items
        estimate = calibration.fit(calibration.equal(everything), near=self.final_model.estimate)
        return IRTFit(calibration, estimate, everything, self.fit.se)

    def score_changes(self, cut: float | None = None, *, seed: int = 0) -> ScoreChanges:
        """What DIF does to individuals: each EAP score with and without allowing for it.

        One score is from `final_model`, and the other from the model in which all items are equal,
        on a scale that gives all people together the same mean and SD. The 95% intervals show the
        error of the item parameters. They take the choice of flagged items as given.

        Arguments:
            cut: a cut score, as a theta of `final_model`, to count the people who cross it.
            seed: for the draws behind the intervals.

        Returns:
            `ScoreChanges`: see its `.people`, `.groups` and `.plot()`.

        Reference:
            Choi, S. W., Gibbons, L. E., and Crane, P. K. (2011). lordif. Journal of Statistical
                Software, 39(8).

        >>> import difkit as dk
        >>> design = dk.designs.harpole(dif_size=0.7)
        >>> result = dk.wald(design.sample(seed=1), anchors=design.anchors, model="2pl")
        >>> bool(result.score_changes(cut=0.5).groups.loc["focal", "mean_change_low"] > 0)
        True
        """
        return score_changes(self.final_model, self._model_without_dif, cut, seed)

    @cached_property
    def test_effects(self) -> pd.DataFrame:
        """What the flagged items do to the whole test, a row per focal group.

        It fits `final_model`, and the model without DIF, on first use.

        signed_difference, unsigned_difference: in expected total score, as for the items.
        gap_ignoring_dif, gap_modelling_dif: the group's latent mean, in the reference group's SDs,
        when all items are taken as equal and in the final model; gap_change is their difference.
        """
        final, calibration = self.final_model, self.fit.calibration
        contrasts = contrasts_of(calibration.data.groups)
        gaps, weights = effects.item_gaps(final, contrasts.matrix, effects.FINE)
        unshared = final.trouble.unseen[1:] | final.trouble.unseen[0]
        total = np.where(unshared[..., None], 0, gaps).sum(axis=1)
        no_dif = self._model_without_dif
        ignoring, modelling = (f.parameters.mean[1:] / f.parameters.sd[0] for f in (no_dif, final))
        columns = {
            "signed_difference": total @ weights,
            "unsigned_difference": np.abs(total) @ weights,
            "gap_ignoring_dif": ignoring,
            "gap_modelling_dif": modelling,
            "gap_change": modelling - ignoring,
        }
        return pd.DataFrame(columns, index=pd.Index(contrasts.names, name="group"))


def latent_result(
    method: str, fit: IRTFit, contrasts: Contrasts, findings: Findings, adjust: str, alpha: float
) -> LatentResult:
    """Decide on a method's tests, and add the effect sizes that all such methods share."""
    return LatentResult.of(
        f"{method}, {fit.model}",
        fit.data,
        findings,
        effects.EXPECTED_SCORE,
        adjust=adjust,
        alpha=alpha,
        effect_sizes=partial(effects.item_effect_sizes, fit, contrasts.matrix),
        anchors_selected=fit.calibration.anchors_selected,
        notes=fit.calibration.notes,
        fit=fit,
    )
