# %% [markdown]
# # 07 · MIMIC models
#
# A clinic screens every adult for depression with the same nine questions and the same cut-off. A
# doctor doubts that they mean the same at 25 as at 75, or for men as for women, and asks you to
# check. Gender gives you two groups. But age has none. You could cut it into bands and cross them
# with gender, and be left with many small groups whose borders you made up.
#
# In a regression you would simply add age as a predictor. The **MIMIC model** lets you do that for
# DIF. In this lesson you will
#
# - read a path diagram, and say which arrow is impact and which is DIF,
# - turn paths into item curves, and find that you have met this model before,
# - see what a model without an interaction cannot see, and
# - answer the doctor, with real data.
#
# **You need** the 2PL and its marginal likelihood ([lesson 02](02_irt.ipynb)), the Wald test
# ([04](04_improved_wald.ipynb)) and anchors ([06](06_anchors.ipynb)). **Time:** 50 minutes.
#
# > **On Binder**, ten idle minutes discard your work. Keep it with *File → Download*, and bring it
# > back with the upload arrow above the file list.
#
# ## 1. DIF as a picture
#
# Start where you know the truth: eight items, and a focal group whose mean is 0.5 lower. Item 1 is
# harder for that group, item 8 is flatter, and the middle four are anchors.

# %%
import numpy as np
import pandas as pd
from scipy.special import expit

import difkit as dk
from difkit.exercises import check, check_lesson

items = dk.Items(slope=np.full(8, 1.5), difficulty=np.array([0, 0.5, -1, -0.3, 0.3, 1, 0, 0]))
anchors = ["item03", "item04", "item05", "item06"]
fair = dk.Design(sizes=(1000, 1000), means=(0, -0.5), items=items, anchors=anchors, model="2pl")
data = fair.with_dif("item01", difficulty=0.5).with_dif("item08", slope=-0.8).sample(seed=1)

result = dk.mimic(data, anchors=anchors, model="2pl")
result.plot_paths()

# %% [markdown]
# This is a **path diagram**. The circle is what nobody sees, and each arrow is a regression
# coefficient, from a predictor to its outcome. The items are *indicators* of the trait, and the
# group is a *cause* of it; hence the name, for "multiple indicators, multiple causes".
#
# Follow the routes from `focal` to an item.
#
# - **Through the trait.** The focal group is 0.54 lower, and the trait drives every item. So the
#   group says yes less often to all eight, and rightly. That is impact.
# - **Past the trait.** The arrow of -0.75 goes straight to item 1. Between two people with the
#   *same* trait, the group still matters. That **direct effect** is uniform DIF.
# - **From the product** of trait and group. The arrow of -0.91 says that the trait drives item 8
#   less strongly in the focal group. That **interaction** is non-uniform DIF.
#
# `dk.mimic` tried both kinds of DIF arrow on the four studied items, and the diagram keeps those
# that its tests found. They are the two that we planted. Each number is an estimate, with a 95%
# interval of about 0.1 either way for the impact and 0.2 to 0.3 for the two DIF arrows.
#
# ## 2. The picture as two regressions
#
# Let $x_i$ be 1 for a focal person and 0 otherwise. One regression explains the trait, and a
# logistic one explains each answer:
#
# $$\theta_i = \mu\,x_i + \text{a normal residual}$$
#
# $$\operatorname{logit} P(Y_{ij}=1) = a_j\theta_i + d_j + \beta_j x_i + \omega_j\,\theta_i x_i$$
#
# Here $\mu$ is the impact, and $a_j$ and $d_j$ are the item's slope and intercept in the reference
# group. The second line is the logistic regression of [lesson 03](03_matching_on_the_score.ipynb),
# with the trait itself in the place of the sum score. Anchors are the items whose $\beta$ (beta)
# and $\omega$ (omega) are fixed at zero. The slope $a$ is here also called a **loading**. Harpole
# (2015) writes it as alpha, and so does the diagram's legend; it has nothing to do with the
# significance level.
#
# **Predict.** Of $\mu$, $\beta$ and $\omega$, which can make the focal group say yes less often?
# Which can pull the two groups' curves apart?

# %%
dk.explore.mimic_paths()

# %% [markdown]
# On the left are the arrows of one item. In the middle, each group's log odds is a straight line in
# the trait; on the right, the same lines are bent into chances. With all three paths at work, the
# focal group's dashed line is both lower and flatter, and its mean (the diamond) lies further left.
#
# **Move.** Press **Impact only** and then **Direct effect only**, and compare the shares under the
# chart. Press **Interaction only**. Stay there and drag **Direct effect**: where do the lines
# cross?
#
# <details><summary><b>Explain</b> (open this when you have tried)</summary>
#
# Impact slides the focal group *along* one shared curve. A direct effect moves the *curve*. Yet
# both presets give 35% of yeses against the reference group's 50%, and here is why. Impact changes
# the average log odds by $a\mu$, and a direct effect changes them by $\beta$. The presets make
# those two equal, and one item cannot tell the routes apart. Anchors can: they have no direct
# route, so their gap reveals $\mu$.
#
# The interaction turns the line about $\theta=0$. The curves cross, gains cancel losses, and both
# groups say yes 50% of the time, although the item has plenty of DIF.
#
# In general the groups' log odds differ by $\beta + \omega\theta$, so $\beta$ moves the crossing
# point. As in any regression with a product term, $\beta$ is then the effect at $\theta=0$ only.
#
# </details>
#
# ## 3. You have met this model before
#
# Put $x=0$ into the second equation, and you have a 2PL item with slope $a$ and intercept $d$. Put
# $x=1$, and you have one with slope $a+\omega$ and intercept $d+\beta$. So a MIMIC model should
# have the marginal likelihood of lesson 02, once for each group. Take its estimates and try.

# %%
fit = result.fit  # the model with every studied item's arrows
reference = fit.items.xs("reference", level="group")
a = reference["slope"].to_numpy()
d = -a * reference["difficulty"].to_numpy()
omega, beta = fit.effects["omega"].to_numpy(), fit.effects["beta"].to_numpy()
mu, sigma = fit.traits.loc["focal", ["mean", "sd"]]

# %%
z = np.linspace(-6, 6, 61)
weight = np.exp(-(z**2) / 2) / np.exp(-(z**2) / 2).sum()

loglik = 0
for x, theta in [(0, z), (1, mu + sigma * z)]:
    p = expit(np.outer(theta, a + omega * x) + d + beta * x)  # a row for each value of theta
    y = data.answers[data.membership == x]
    given_theta = np.exp(y @ np.log(p).T + (1 - y) @ np.log(1 - p).T)
    loglik += np.log(given_theta @ weight).sum()  # average over theta, then add up the people

wald = dk.wald(data, anchors=anchors, model="2pl")
print(f"By hand {loglik:.0f}, dk.mimic {fit.loglik:.0f}, dk.wald {wald.fit.loglik:.0f}")

# %% [markdown]
# Your sum matches `dk.mimic`, and it also matches the improved Wald test of lesson 04. The two are
# **one model, written in two ways**. Wald-1 estimates a slope in each group and then subtracts;
# MIMIC estimates the difference itself. That makes its test the one that you know from regression,
# an estimate over its standard error, squared.

# %%
estimate, se = fit.effects.loc[("item08", "focal"), ["omega", "omega_se"]]
slopes = wald.fit.items.loc["item08", "slope"]
difference = slopes["focal"] - slopes["reference"]
print(f"omega {estimate:.2f}; Wald-1's slopes differ by {difference:.2f}")

slope_test = ("item08", "focal", "nonuniform")
print(f"Chi-square by hand: {(estimate / se) ** 2:.0f}")
for name, analysis in [("dk.mimic", result), ("dk.wald", wald)]:
    print(f"From {name}: {analysis.contrasts.loc[slope_test, 'statistic']:.0f}")

# %% [markdown]
# A chi-square of 28 on one degree of freedom is far beyond the 3.84 that $\alpha=.05$ asks for.
# (The diagram's $\omega$ differs slightly, because it was refitted without the idle arrows.)
#
# The match has one condition. Our code gave the focal group its own SD, `sigma`, as `dk.mimic`
# does. The *classical* MIMIC model has one residual SD for everyone, like an ordinary regression.
# [Lesson 09](09_unequal_variances.ipynb) shows what that costs.
#
# ### The same model in Mplus or lavaan
#
# Programs for factor analysis write an item in the **latent-response form**. Behind each yes or no
# they imagine a continuous leaning $Y^*$, which follows an ordinary linear regression. The person
# says yes when it passes a **threshold** $\nu_j$:
#
# $$Y^*_{ij} = \lambda_j\theta_i + \kappa_j x_i + \varepsilon_{ij}, \qquad
# Y_{ij} = 1 \text{ if } Y^*_{ij} > \nu_j.$$
#
# If the error $\varepsilon$ has a logistic distribution, this is our model without its interaction.
# The loading $\lambda$ is $a$, the direct effect $\kappa$ is $\beta$, and the threshold is $-d$.
# Mind that sign: a high threshold is a *hard* item.
#
# If the error is standard normal, it is a **probit** model, as lavaan and Mplus's estimator WLSMV
# use. Its curves are almost the same, but its numbers are smaller. Multiply them by 1.702 to get
# ours. (That holds when the error's variance is 1, which those programs call the *theta*
# parameterisation.)
#
# <details><summary><b>Derivation:</b> from a threshold to an item curve</summary>
#
# The answer is yes when $\varepsilon > \nu - \lambda\theta - \kappa x$. The error is symmetric
# about zero, so that is as likely as $\varepsilon < \lambda\theta + \kappa x - \nu$. With $F$ for
# the error's distribution function,
#
# $$P(Y = 1 \mid \theta, x) = F(\lambda\theta + \kappa x - \nu).$$
#
# A logistic $F$ gives the 2PL. A normal $F(z)$ stays within 0.01 of the logistic function of
# $1.702\,z$, which is where that factor comes from.
#
# The default *delta* parameterisation fixes the variance of $Y^*$ at 1 instead. With one group and
# a trait of variance 1, the error then has the SD $\sqrt{1 - \lambda^2}$, and so
# $a = 1.702\,\lambda / \sqrt{1 - \lambda^2}$ and $b = \nu / \lambda$.
#
# </details>
#
# ## 4. Break it: leave out the interaction
#
# The original MIMIC model for DIF (Muthén, 1989) has no $\omega$; Woods and Grimm (2011) tested it
# with the product term. `form="uniform"` gives you the original. Try both on an item that is a
# little harder for the focal group, and on one whose curves cross in the middle of that group.
#
# **Predict:** is the larger model better on both?

# %%
from functools import partial

kinds = {
    "shifted": fair.with_dif("item01", difficulty=0.2),
    "crossing": fair.with_dif("item01", slope=-0.6, difficulty=0.2),
}
forms = {form: partial(dk.mimic, form=form) for form in ("uniform", "interaction")}
study = dk.simulate(kinds, forms, replications=60, seed=1)

power = study.summary.query("outcome == 'power'").set_index(["design", "method"])
power[["estimate", "low", "high"]].round(2)

# %% [markdown]
# The table gives the power, with its 95% Monte Carlo interval. On the crossing item the uniform
# form is nearly blind: 17%, against 92% with the interaction, and the intervals are far apart. It
# can only ask whether the focal curve is higher or lower *on the whole*, and this one is neither.
#
# On the shifted item the uniform form wins, by 80% to 65%, as you would expect of a test that
# spends one degree of freedom and not two. (Those two intervals overlap, so 60 replications give
# only a rough idea of the margin.) So the interaction is insurance at a modest price, and it is the
# default. If a report says that "a MIMIC model found no DIF", ask which one.
#
# The interaction has had a bad name. Woods and Grimm found that it flagged far too many clean
# items. Their software's method for products of latent variables (LMS) assumes that both factors
# are normal, which a group coded 0 or 1 is not. Harpole (2015) took that for the likely cause, and
# it led him to the Bayesian model of lesson 08. `dk.mimic` uses the likelihood of section 3, which
# takes each person's group as given, and so needs no such assumption.
#
# ## 5. What the new way of writing buys: covariates
#
# Nothing in the two regressions needs $x$ to be 0 or 1, or to be alone. A **covariate** is any
# further cause, such as age. It gets its own $\mu$, $\beta$ and $\omega$, each with the other
# causes held constant.
#
# Back to the clinic. Its screener is the PHQ-9: nine symptoms, each scored from 0 ("not at all") to
# 3 ("nearly every day"). We have the answers of 5,093 US adults. `dk.mimic` fits the graded model
# to such items, and $\beta$ then shifts all of an item's steps alike. As anchors we take `mood` and
# `sleep`, two of the three that `dk.select_anchors` ranks best for gender.

# %%
phq = dk.datasets.phq9().regroup("gender", reference="female")
clinic = dk.mimic(phq, anchors=["mood", "sleep"], covariates="age")
print(clinic.notes[-1])
print("Flagged:", *clinic.flagged)

final = clinic.final_model  # refitted with only the arrows that the tests found
final.traits[["mean", "mean_se"]].round(2)

# %% [markdown]
# These are the paths to the trait. A 95% interval reaches 1.96 standard errors (`mean_se`) to each
# side. Men are 0.33 SD less depressed than women of the same age, give or take 0.08, and age itself
# hardly matters. All 7 studied items are flagged, but with 5,093 people even a trifle is
# significant. So look at the sizes. There are too many arrows for a diagram, and here they are as a
# table, in which 0 means "no arrow".

# %%
final.effects[["beta", "beta_se", "omega"]].unstack("group").loc[list(phq.items)].round(2)

# %% [markdown]
# Each $\beta$ is a log odds ratio. The largest is 0.78, from `male` to `self_harm`: a man has 2.2
# times the odds of reporting such thoughts, compared with an *equally depressed* woman of his age.
# Few people report them, so the interval is wide: from 1.5 to 3.1 times. All these intervals are
# somewhat too narrow, because the same data chose which arrows to keep. Men also report changes in
# `movement` more readily, and trouble with `appetite` and `energy` less. The few $\omega$s are
# small beside slopes that are all above 1.
#
# The largest path from age is -0.24, to `worth` ("feeling bad about yourself"), give or take 0.10.
# That looks small, but it is per SD of age, and adults span several SDs. Draw what it implies for
# women of three ages.

# %%
age = phq.covariates["age"]
slope, *steps = final.items.loc[("worth", "female")]
theta, curves = np.linspace(-1, 4, 51), []
for years in (25, 50, 75):
    shift = final.effects.loc[("worth", "age"), "beta"] * (years - age.mean()) / age.std()
    expected = sum(expit(slope * (theta - step) + shift) for step in steps)
    curves.append(pd.DataFrame({"group": f"age {years}", "theta": theta, "expected": expected}))

dk.charts.item_curves(pd.concat(curves).assign(item="worth"))

# %% [markdown]
# At every level of depression, the older woman's curve is the lower one. The gap between 25 and 75
# is about 0.3 of a point at its widest, on a questionnaire that runs to 27. We never cut age into
# bands: these are three slices through one model. In exchange we assumed that its effect is a
# straight line in the log odds, which would miss an item that is odd only in middle age.
#
# ### What do you tell the doctor?
#
# That several items do work differently by gender and by age, given these anchors; that the arrows
# point both ways, so they partly cancel in the total; and that `self_harm` deserves a look of its
# own, since a man with a modest total is likelier to report it than that total suggests.
#
# Do not say that gender *causes* the answers, whatever the model calls it. A direct effect means
# only that the trait does not explain the whole difference. Whether that is bias, or a real
# difference in how depression shows itself, is for clinicians to judge.
#
# ## 6. Exercises
#
# ### Exercise 7.1: from paths to a difficulty (3 minutes)
#
# A paper reports an item with $a=2.0$ and $b=0.5$ in the reference group, and paths $\omega=-0.5$
# and $\beta=-0.8$. What is its difficulty in the focal group?
#
# <details><summary>Hint</summary>
#
# The paths are added to the slope and the *intercept*, and $b=-d/a$ in each group.
#
# </details>

# %% tags=["stub"]
focal_difficulty = ...

# %% tags=["solution"]
focal_slope, focal_intercept = 2.0 - 0.5, -2.0 * 0.5 - 0.8
focal_difficulty = -focal_intercept / focal_slope

# %%
check("7.1", focal_difficulty)

# %% [markdown] tags=["solution"]
# The focal difficulty is $(ab-\beta)/(a+\omega)$, here 1.2. The tempting $b-\beta$ gives 1.3, and
# is right only if the slope is 1 in both groups. Note too that $\omega$ alone would move the
# difficulty.

# %% [markdown]
# ### Exercise 7.2: where do the curves cross? (3 minutes)
#
# For the same item, find the $\theta$ at which both groups have the same chance of a yes. Does the
# crossing matter in practice? You can set the explorer to this item to see it.
#
# <details><summary>Hint</summary>
#
# Write down the focal log odds minus the reference log odds. Both $a$ and $d$ drop out.
#
# </details>

# %% tags=["stub"]
crossing = ...

# %% tags=["solution"]
item_beta, item_omega = -0.8, -0.5
crossing = -item_beta / item_omega

# %%
check("7.2", crossing)

# %% [markdown] tags=["solution"]
# The gap $\beta+\omega\theta$ is zero at $-\beta/\omega$, here -1.6. Only 5% of the reference group
# lie below that, and they hardly ever say yes. So this item has non-uniform DIF, and yet it works
# against the focal group for nearly everyone.

# %% [markdown]
# ### Exercise 7.3: fifty years apart (4 minutes)
#
# Two women, aged 75 and 25, are equally depressed. From `final`, find the older one's odds of
# reporting `worth`, divided by the younger one's.
#
# <details><summary>Hint</summary>
#
# The cell that drew the three curves has the shift in log odds for any age.
#
# </details>

# %% tags=["stub"]
odds_ratio = ...

# %% tags=["solution"]
odds_ratio = np.exp(final.effects.loc[("worth", "age"), "beta"] * (75 - 25) / age.std())
print(f"Odds ratio: {odds_ratio:.2f}")

# %%
check("7.3", odds_ratio)

# %% [markdown] tags=["solution"]
# Fifty years are 2.7 SDs, so the odds are multiplied by 0.52, with an interval from 0.40 to 0.69.
# Across adult life, the "small" path from age is nearly as large as the largest from gender. Always
# ask what a coefficient is *per*.

# %% [markdown]
# ### Exercise 7.4: an anchor for whom? (5 minutes)
#
# For gender, `worth` ranks even better as an anchor than `sleep`. Refit with `mood` and `worth`.
# Predict which way the path from age to the trait will move, and then find it in `.fit.traits`.
#
# <details><summary>Hint</summary>
#
# Older people endorse `worth` less. If it may have no direct effect, how can the model explain
# that?
#
# </details>

# %% tags=["stub"]
age_impact = ...

# %% tags=["solution"]
rival = dk.mimic(phq, anchors=["mood", "worth"], covariates="age")
age_impact = rival.fit.traits.loc["age", "mean"]
print(f"Before: {clinic.fit.traits.loc['age', 'mean']:.2f}. Now: {age_impact:.2f}.")

# %%
check("7.4", age_impact)

# %% [markdown] tags=["solution"]
# The path goes from -0.03 to -0.07: the item's direct effect has been rerouted through the trait,
# and older people now seem less depressed. Each interval reaches about 0.05 to each side, so the
# first covers zero and the second does not. An anchor must be free of DIF for *every* cause in the
# model, and `dk.select_anchors` compares only the groups. That goes for `sleep` too, so report
# both.

# %% [markdown]
# Which of this lesson's exercises have you got right?

# %% tags=["nbval-ignore-output"]
check_lesson(7)

# %% [markdown]
# ## Take-aways
#
# - A MIMIC model is two regressions. The path through the trait is impact, a direct effect $\beta$
#   is uniform DIF, and an interaction $\omega$ is non-uniform DIF.
# - With groups as its only causes, an interaction and free SDs, it is the model of Wald-1.
# - Without the interaction it can miss crossing curves altogether.
# - Choose it when you have a continuous cause, or several causes at once.
#
# ## References
#
# - Harpole, J. K. (2015). *A Bayesian MIMIC Model for Testing Non-uniform DIF in Two and Three
#   Groups*. Dissertation, University of Kansas. Section 2.2 reviews these models.
# - Jöreskog, K. G., and Goldberger, A. S. (1975). Estimation of a model with multiple indicators
#   and multiple causes of a single latent variable. *Journal of the American Statistical
#   Association*, 70, 631-639.
# - Kamata, A., and Bauer, D. J. (2008). A note on the relation between factor analytic and item
#   response theory models. *Structural Equation Modeling*, 15, 136-153.
# - Muthén, B. O. (1989). Latent variable modeling in heterogeneous populations. *Psychometrika*,
#   54, 557-585.
# - Woods, C. M., and Grimm, K. J. (2011). Testing for nonuniform differential item functioning with
#   multiple indicator multiple cause models. *Applied Psychological Measurement*, 35, 339-361.
# - The PHQ-9 answers are from NHANES 2017-2018, US Centers for Disease Control and Prevention. We
#   use no survey weights, so the results describe this sample.
