"""`lasso`: follow the path, choose a penalty by BIC, and refit the chosen items without one."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from difkit.basics.arguments import check_choice, check_whole
from difkit.basics.arrays import Flags, Texts
from difkit.basics.words import counted
from difkit.fitting.calibration import ModelChoice, Priors
from difkit.fitting.causes import causes_of
from difkit.fitting.covariates import chosen_covariates
from difkit.fitting.mimic.effect_tests import item_notes, mimic_tests
from difkit.fitting.mimic.fit import MimicFit
from difkit.fitting.mimic.model import Mimic
from difkit.fitting.model_choice import calibrate
from difkit.fitting.requirements import refuse_survey
from difkit.methods.lasso.path import Climber, Stop, follow_path
from difkit.methods.mimic import EFFECT_NAME, FORMS, odds_ratios
from difkit.responses import EVERYONE, Responses
from difkit.results import DIFResult, Parameters, Tests, check_decision_rule

if TYPE_CHECKING:
    import altair as alt

MOST_EFFECTS, PEOPLE_PER_CAUSE = 1500, 20
LEFT_OUT = "not selected"
EFFECT_MEANING = (
    "what a group or covariate adds to the log odds of a higher answer among equally able people, "
    "in the refit. Negative: the item is harder. With several, the largest."
)


def lasso(
    data: Responses,
    anchors: Iterable[str] | None = None,
    model: ModelChoice = None,
    *,
    covariates: str | Iterable[str] | None = None,
    form: str = "uniform",
    criterion: str = "bic",
    steps: int = 20,
    equal_sd: bool = False,
    adjust: str = "bh",
    alpha: float = 0.05,
    options: int = 4,
    priors: Priors = None,
) -> LassoResult:
    """Let all covariates act on all items, under a penalty that sets most items' effects to zero.

    The items that keep their effects are `.selected`. They are refitted without the penalty, and
    `.flagged` if their Wald test confirms it. All other items have p = 1.

    anchors: none are needed. Any that are named are held free of DIF.
    covariates: by default the groups and all covariates.
    form: "uniform" lets them change an item's intercept, and "interaction" its slope too.
    criterion, steps: "bic" or "aic" chooses among this many penalties.
    The other arguments are those of `mimic`.

    >>> import difkit as dk
    >>> data = dk.designs.many_covariates(by="language == 'second'", dif_size=1).sample(seed=1)
    >>> dk.lasso(data, model="rasch", covariates=["group", "language", "school"]).selected
    ['item01', 'item02', 'item03', 'item04']
    """
    check_decision_rule(adjust, alpha)
    check_choice("form", form, FORMS)
    check_choice("criterion", criterion, ("bic", "aic"))
    check_whole("steps", steps, 5, 200)
    mimic = _mimic(data, anchors, model, covariates, options, priors)
    full = MimicFit(mimic, mimic.studied(interaction=form == "interaction"), equal_sd)
    _check_size(full)
    no_dif = replace(full, free=np.zeros_like(full.free))
    stops = list(follow_path(Climber(full, no_dif), steps)) if no_dif.converged else []
    if not stops:
        raise ValueError(
            "Even the model without DIF does not converge, so there is no path to follow. "
            "Try model='rasch', equal_sd=True or fewer covariates."
        )

    path = _path_table(stops, no_dif)
    # Where every item has DIF, none is left to tell it from impact in the refit.
    linked = np.array([(stop.sizes == 0)[~mimic.constant].any() for stop in stops])
    chosen = int(path[criterion].where(linked).argmin())
    selected = stops[chosen].sizes > 0
    anchored = replace(mimic, anchors=np.flatnonzero(~selected))
    refit = MimicFit(anchored, full.free & selected[:, None, None], equal_sd)
    omnibus, by_comparison = _tests(refit, selected, mimic.obstacles)

    notes = [
        f"{criterion.upper()} chose the penalty {stops[chosen].penalty:.3g}, which selects "
        f"{counted(int(selected.sum()), 'item')}. The refit tests them on the data that selected "
        "them, so their p-values are too small. All other items have p = 1."
    ]
    if len(stops) < steps:
        notes.append(
            f"The path ends after {len(stops)} of {steps} steps, where a fit did not converge."
        )
        if chosen == len(stops) - 1:
            omnibus.p[:] = np.nan
            omnibus.reasons[omnibus.reasons != "anchor"] = "the path ended before its best penalty"
    return LassoResult(
        method=f"DIF lasso ({form}), {mimic.calibration.model_name}",
        items=data.items,
        reference=mimic.data.reference,
        comparisons=mimic.causes.names,
        omnibus=omnibus,
        by_comparison=by_comparison,
        effect_name=EFFECT_NAME,
        effect_meaning=EFFECT_MEANING,
        effect_sizes=partial(odds_ratios, by_comparison),
        anchors=mimic.anchor_names,
        notes=(*notes, *mimic.calibration.notes, *mimic.causes.notes),
        adjust=adjust,
        alpha=alpha,
        path=path,
        stops=stops,
        chosen=chosen,
        criterion=criterion,
        refit=refit,
    )


def _mimic(
    data: Responses,
    anchors: Iterable[str] | None,
    model: ModelChoice,
    covariates: str | Iterable[str] | None,
    options: int,
    priors: Priors,
) -> Mimic:
    names = chosen_covariates(data, covariates).columns.tolist()
    refuse_survey(data, "The lasso's BIC", "dk.mimic(data, covariates=...)")
    if data.focal_groups and data.group_name in names:
        names.remove(data.group_name)  # the groups come first among the causes anyway
    else:
        data = replace(data, membership=np.zeros_like(data.membership), groups=(EVERYONE,))
    causes = causes_of(data, names)
    if len(data.answers) < (fewest := PEOPLE_PER_CAUSE * (len(causes.names) + 1)):
        raise ValueError(
            f"{len(data.answers)} people are too few for {counted(len(causes.names), 'effect')} on "
            f"each item: the lasso needs {fewest}. Name fewer covariates=, or merge their levels."
        )
    held = data.positions(() if anchors is None else anchors, "anchor")
    return Mimic(calibrate(data, model, options, priors), causes, held)


def _check_size(full: MimicFit) -> None:
    if not full.free.any():
        raise ValueError("No item is left to have DIF. Name fewer anchors.")
    if full.free.sum() > MOST_EFFECTS:
        raise ValueError(
            f"These items and covariates make {full.free.sum():,} effects, and the lasso takes at "
            f"most {MOST_EFFECTS:,}. Name fewer covariates=, or merge their levels."
        )


def _path_table(stops: list[Stop], no_dif: MimicFit) -> pd.DataFrame:
    sizes, loglik = np.array([s.sizes for s in stops]), np.array([s.loglik for s in stops])
    df = no_dif.n_parameters + np.array([stop.df for stop in stops])
    columns = {
        "penalty": [stop.penalty for stop in stops],
        "selected": (sizes > 0).sum(axis=1),
        "loglik": loglik,
        "df": df,
        "bic": -2 * loglik + np.log(no_dif.mimic.sample.n_people) * df,
        "aic": -2 * loglik + 2 * df,
    }
    return pd.DataFrame(columns).rename_axis("step")


def _tests(refit: MimicFit, selected: Flags, obstacles: Texts) -> tuple[Tests, dict[str, Tests]]:
    """The refit's Wald tests, and p = 1 for what the penalty could have selected but did not."""
    omnibus, by_comparison = mimic_tests(refit, "wald")
    left_out = ~selected[:, None] & (obstacles == "")
    notes = np.where(left_out, LEFT_OUT, obstacles)

    def filled(tests: Tests, where: Flags, note: Texts) -> Tests:
        p, effect = np.where(where, 1.0, tests.p), np.where(where, 0.0, tests.effect)
        note[selected] = tests.note[selected]
        return replace(tests, p=p, effect=effect, reasons=note)

    by_comparison = {kind: filled(t, left_out, notes.copy()) for kind, t in by_comparison.items()}
    return filled(omnibus, left_out.any(axis=1), item_notes(notes)), by_comparison


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class LassoResult(DIFResult):
    """A `DIFResult` with `.selected`, `.path`, `.sizes`, `.refit` and `.plot_path()`."""

    path: pd.DataFrame  # a row per penalty, the highest first
    stops: list[Stop]
    chosen: int  # a row of `path`
    criterion: str
    refit: MimicFit  # the selected items' effects, without the penalty

    @property
    def selected(self) -> list[str]:
        """Names of the items whose effects are not zero at the chosen penalty."""
        return [self.items[j] for j in np.flatnonzero(self.stops[self.chosen].sizes)]

    @cached_property
    def sizes(self) -> pd.DataFrame:
        """The size of each item's DIF (columns) at each step: the SD of its shift in log odds."""
        sizes = [stop.sizes for stop in self.stops]
        return pd.DataFrame(sizes, self.path.index, pd.Index(self.items, name="item"))

    def penalised_effects(self, step: int | None = None) -> pd.DataFrame:
        """A row per item and cause: omega and beta at one step, by default the chosen one."""
        table = self.stops[self.chosen if step is None else step].table
        effects = table.flat[self.refit.mimic.effect_entries].reshape(-1, 2)
        return pd.DataFrame(effects, self.refit.effects.index, ["omega", "beta"])

    @property
    def parameters(self) -> Parameters:
        return self.refit.parameters

    def plot_path(self) -> alt.TopLevelMixin:
        """Each item's DIF as the penalty falls, above the criterion that chooses the penalty."""
        from difkit.charts.lasso import path_chart

        return path_chart(self.path, self.sizes, self.chosen, self.criterion)
