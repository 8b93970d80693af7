"""`lasso`: follow the path, choose a penalty by BIC, and refit the chosen items without one."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from difkit.basics.arguments import check_choice, check_whole
from difkit.basics.arrays import Flags
from difkit.basics.errors import ConvergenceError
from difkit.basics.words import counted
from difkit.fitting.calibration import ModelChoice, Priors
from difkit.fitting.causes import chosen_covariates, named_causes
from difkit.fitting.mimic.decisions import LOG_ODDS_RATIO, odds_ratios
from difkit.fitting.mimic.effect_tests import effect_estimates, item_likelihood_ratio
from difkit.fitting.mimic.fit import MimicFit, fit_mimic
from difkit.fitting.mimic.model import Mimic
from difkit.fitting.model_choice import calibrate
from difkit.fitting.requirements import refuse_survey
from difkit.fitting.wald_tests import wald_tests
from difkit.methods.lasso.path import Climber, Stop, follow_path
from difkit.methods.lasso.result import LassoResult
from difkit.methods.options import CRITERIA, FORMS, Criterion, Form
from difkit.responses import Responses
from difkit.results import Adjustment, Effect, Findings, Tests, check_decision_rule
from difkit.results.reasons import Notes, Reason, are_anchors, item_notes, noted

MOST_EFFECTS, PEOPLE_PER_CAUSE = 1500, 20
EFFECT = Effect(
    LOG_ODDS_RATIO.name,
    "what a group or covariate adds to the log odds of a higher answer among equally able people, "
    "in the refit. Negative: the item is harder. With several, the largest.",
    with_several="",
)


def lasso(
    data: Responses,
    anchors: Iterable[str] | None = None,
    model: ModelChoice = None,
    *,
    covariates: str | Iterable[str] | None = None,
    form: Form = "uniform",
    criterion: Criterion = "bic",
    steps: int = 20,
    equal_sd: bool = False,
    adjust: Adjustment = "bh",
    alpha: float = 0.05,
    options: int = 4,
    priors: Priors = None,
) -> LassoResult:
    """Let all covariates act on all items, under a penalty that sets most items' effects to zero.

    It maximises log L - penalty x (the sum over items of the size of their DIF), in the model of
    `dk.mimic`. The items that keep their effects are `.selected`. They are refitted without the
    penalty, and `.flagged` if their Wald test confirms it. All other items have p = 1.

    Arguments:
        data: the responses, from `dk.read`.
        anchors: none are needed. Any that are named are held free of DIF.
        model: "rasch", "1pl", "2pl", "3pl", "graded", "gpcm" or "pcm", or a dict of them by item.
            A model for binary items leaves the ordered ones graded. By default the data decide.
        covariates: the names of those to use; by default the groups and all covariates.
        form: "uniform" lets them change an item's intercept, and "interaction" its slope too.
        criterion: "bic" or "aic", which chooses the penalty.
        steps: how many penalties to try, from 5 to 200.
        equal_sd: True holds the latent SD equal for everyone. That is the classical model, which is
            biased where the SDs differ.
        adjust: how p-values are adjusted for the number of items: "bh" (Benjamini-Hochberg),
            "holm", "bonferroni" or "none".
        alpha: an item is flagged if its adjusted p is below this.
        options: the number of answer options, which centres the prior on guessing.
        priors: normal priors, as {"slope" | "intercept" | "guessing": (mean, SD)}.

    Returns:
        A `LassoResult`: see its `.selected`, `.table`, `.path` and `.plot_path()`.

    Reference:
        Tutz, G., and Schauberger, G. (2015). A penalty approach to differential item functioning in
            Rasch models. Psychometrika, 80, 21-43.

    >>> import difkit as dk
    >>> data = dk.designs.many_covariates(by="language == 'second'", dif_size=1).sample(seed=1)
    >>> dk.lasso(data, model="rasch", covariates=["group", "language", "school"]).selected
    ['item01', 'item02', 'item03', 'item04']
    """
    check_decision_rule(adjust, alpha)
    check_choice("form", form, FORMS)
    check_choice("criterion", criterion, CRITERIA)
    check_whole("steps", steps, 5, 200)

    # 1. Choose the model: a MIMIC model in which every cause may act on every item.
    mimic = _mimic(data, anchors, model, covariates, options, priors)
    free = mimic.studied(interaction=form == "interaction")
    _check_size(free)

    # 2. Follow the path, from the model without DIF down through ever smaller penalties.
    no_dif = fit_mimic(mimic, np.zeros_like(free), equal_sd=equal_sd)
    stops = list(follow_path(Climber(no_dif, free), steps)) if no_dif.converged else []
    if not stops:
        raise ConvergenceError(
            "Even the model without DIF does not converge, so there is no path to follow. "
            "Try model='rasch', equal_sd=True or fewer covariates."
        )

    # 3. Choose the penalty. Where every item has DIF, none is left to tell it from impact.
    path = _path_table(stops, no_dif)
    linked = np.array([(stop.sizes == 0)[~mimic.constant].any() for stop in stops])
    chosen = int(path[criterion].where(linked).argmin())
    selected = stops[chosen].sizes > 0

    # 4. Refit the selected items without the penalty, with the others as anchors, and test them.
    anchored = replace(mimic, anchors=np.flatnonzero(~selected))
    refit = fit_mimic(anchored, free & selected[:, None, None], equal_sd=equal_sd)
    findings = _refit_tests(refit, selected, mimic.obstacles)

    # 5. Decide.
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
            omnibus = findings.omnibus
            omnibus.p[:] = np.nan
            omnibus.reasons[~are_anchors(omnibus.reasons)] = Reason.PATH_ENDED.note()
    return LassoResult.of(
        f"DIF lasso ({form}), {mimic.calibration.model_name}",
        mimic.data,
        findings,
        EFFECT,
        adjust=adjust,
        alpha=alpha,
        effect_sizes=partial(odds_ratios, findings.by_comparison),
        notes=(*notes, *mimic.calibration.notes, *mimic.causes.notes),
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
    data, causes = named_causes(data, names)
    if len(data.answers) < (fewest := PEOPLE_PER_CAUSE * (len(causes.names) + 1)):
        raise ValueError(
            f"{len(data.answers)} people are too few for {counted(len(causes.names), 'effect')} on "
            f"each item: the lasso needs {fewest}. Name fewer covariates=, or merge their levels."
        )
    held = data.positions(() if anchors is None else anchors, "anchor")
    return Mimic(calibrate(data, model, options, priors), causes, held)


def _check_size(free: Flags) -> None:
    if not free.any():
        raise ValueError("No item is left to have DIF. Name fewer anchors.")
    if free.sum() > MOST_EFFECTS:
        raise ValueError(
            f"These items and covariates make {free.sum():,} effects, and the lasso takes at "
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


def _refit_tests(refit: MimicFit, selected: Flags, obstacles: Notes) -> Findings:
    """The refit's Wald tests, and p = 1 for what the penalty could have selected but did not."""
    found = wald_tests(effect_estimates(refit), item_likelihood_ratio(refit))
    left_out = ~selected[:, None] & ~noted(obstacles)
    notes = obstacles.copy()
    notes[left_out] = Reason.NOT_SELECTED.note()

    def filled(tests: Tests, where: Flags, reasons: Notes) -> Tests:
        p, effect = np.where(where, 1.0, tests.p), np.where(where, 0.0, tests.effect)
        reasons[selected] = tests.reasons[selected]
        return replace(tests, p=p, effect=effect, reasons=reasons)

    omnibus = filled(found.omnibus, left_out.any(axis=1), item_notes(notes))
    by_comparison = {k: filled(t, left_out, notes.copy()) for k, t in found.by_comparison.items()}
    return Findings(found.comparisons, omnibus, by_comparison)
