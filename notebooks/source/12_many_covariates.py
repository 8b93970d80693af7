# %% [markdown]
# # 12 · Many covariates: trees and the lasso
#
# A news magazine ran a general knowledge quiz of 45 items. Suppose that a foundation now wants to
# award scholarships with it, and asks you whether it is fair. *Fair to whom?* you ask. They do not
# know. But for each student they have five **covariates**, or recorded characteristics: gender,
# age, semester, the kind of university, and how often the student reads the magazine's website.
#
# Most methods so far wanted you to name the groups. In this lesson you will
#
# - find where DIF lies along a covariate, from the residuals of one fit,
# - grow and read a **Rasch tree**, which searches for the groups,
# - follow the path of the **lasso**, which searches for the items, and
# - make each of them give a confident wrong answer.
#
# **You need** the Rasch model ([lesson 02](02_irt.ipynb)), score tests and the Bonferroni
# adjustment ([05](05_likelihood_ratio.ipynb)), and the MIMIC model ([07](07_mimic.ipynb)).
# **Time:** 45 minutes.
#
# > **On Binder**, ten idle minutes discard your work. Keep it with *File → Download*, and bring it
# > back with the upload arrow above the file list.
#
# ## 1. Too many ways to split
#
# The data are real, from 1,075 Bavarian students. Here is one item, which shows a photograph of a
# car maker's chief executive, against two of the covariates. `spon` is the reading of the website.

# %%
import numpy as np
import pandas as pd

import difkit as dk
from difkit.exercises import check, check_lesson

quiz = dk.datasets.spisa()
rates = quiz.to_frame().pivot_table("economy1", index="spon", columns="gender", observed=True)
dk.charts.column_dots(rates, "Who recognises the chief executive?", "Share right")

# %% [markdown]
# Among daily readers, 51% of the men know the face and 14% of the women. Among men, the share
# rises unevenly with reading, from 15% of those who never read. Some of this is impact, and some
# may be DIF. But between which groups? Men and women? Readers and others, cut where? Male readers
# and everyone else?
#
# You could try them all, and something would be significant by chance. You could cut each covariate
# at its median, and blur any DIF that begins elsewhere. What you need is a search that keeps count
# of how many places it has looked.
#
# ## 2. One fit, and its residuals
#
# Begin where you know the truth. In these simulated data there are 20 items, and the first four are
# 1 logit harder for people over 50. Four other covariates have no DIF: `group`, `language`,
# `school` and `hours` of practice.
#
# In the Rasch model all slopes are 1, so $\operatorname{logit} P(Y_{ij} = 1) = \theta_i - b_j$.
# This has a remarkable result. Once you know a person's total score, *which* items they got right
# no longer depends on $\theta$, only on the difficulties. Fitting those chances is **conditional
# maximum likelihood**. It assumes nothing about how the trait is distributed.
#
# So fit one model to everybody, and take each answer minus its chance given the person's total.
# Then add up these **residuals**, from the youngest person to the oldest.

# %%
from difkit.methods.tree.conditional import RaschFit, given_total

data = dk.designs.many_covariates(by="age > 50", dif_size=1.0).sample(seed=2)
age = data.covariates["age"].to_numpy()

difficulty = RaschFit.of(data.answers).difficulty
chances = given_total(difficulty[None])[1][:, 0]  # a row for each total, a column for each item
residuals = data.answers - chances[data.answers.sum(axis=1)]

running = pd.DataFrame(residuals, columns=data.items).groupby(age).sum().cumsum()
shown = running[["item01", "item02", "item09", "item10"]]
dk.charts.column_lines(shown, "Running sums of residuals", "Up to this age", "Extra right answers")

# %% [markdown]
# Every line ends at zero, because the fit makes it so. Items 9 and 10 are clean, and only wander on
# the way. Items 1 and 2 build a tent. The common difficulty is a compromise, so the young beat it
# and their surplus piles up, to 43 right answers on item 1. The old fall short, and use the surplus
# up. **The peak shows where the item changes**, and we never fitted a second group.
#
# To judge all items at once, stop at one cut, and collect the items' running sums in a vector $S$.
# Let $t$ be the share of the people who lie below the cut, and let the matrix $V$ hold everyone's
# residuals' sums of squares and products. Without DIF, $S$ has the covariance $t(1 - t)V$. As in
# the Wald test, we measure its squared distance from zero:
#
# $$\text{LM}(t) = \frac{S^\top V^{-1} S}{t\,(1 - t)}.$$
#
# This is lesson 05's score test, for a difference between the two sides of the cut. Its largest
# value over all cuts is called the **sup-LM** statistic, one of the *M-fluctuation tests* of
# Zeileis and Hornik (2007).
#
# <details><summary><b>Derivation:</b> why $t(1 - t)$, and why a score test</summary>
#
# If the residuals were independent, their sum over a share $t$ of the people would have the
# covariance $tV$. But the fit forces the sum over everybody to be zero. That takes the share $t$ of
# the unforced total away from our sum. What is left is $(1 - t)$ times the sum below the cut, minus
# $t$ times the sum above it. Its covariance is $(1 - t)^2\, tV + t^2 (1 - t)V = t(1 - t)V$.
#
# In a logistic model, the slope of a person's log-likelihood for an intercept is their answer minus
# its chance. That is the residual. So $S$ is the slope of the log-likelihood toward "the items are
# easier below the cut", taken at no DIF, which is what a score test uses.
#
# </details>

# %%
free = residuals[:, 1:]  # a person's residuals sum to zero, so one item says nothing new
S, V, t = free[age <= 50].sum(axis=0), free.T @ free, np.mean(age <= 50)
print(f"By hand, at age 50: {S @ np.linalg.solve(V, S) / (t * (1 - t)):.1f}")

dk.rasch_tree(data).tests.loc[1].round(3)

# %% [markdown]
# The library tried every age, kept the largest statistic, and has your 136.3. It allows for the
# search twice over.
#
# 1. **Over cuts.** The largest of many statistics is not chi-square, so `p` comes from the
#    distribution of the largest. On 19 degrees of freedom a single test needs 30.1 to be
#    significant. `hours` comes close to that, and yet its `p` is 0.59.
# 2. **Over covariates.** `p_adjusted` is Bonferroni's: five covariates, so five times `p`.
#
# A covariate with named levels, such as `school`, gets one chi-square test of all its levels.
#
# ## 3. Grow a tree
#
# A Rasch tree repeats that step.
#
# 1. Fit the model to the people at hand, who form a **node**, and test each covariate.
# 2. If no adjusted $p$ is below .05, stop. The node is a **leaf**.
# 3. Otherwise take the covariate with the smallest $p$, and cut it where two separate Rasch models
#    fit best. Start again on each side.
#
# **Predict.** Suppose that the items are harder only for people who are in the focal group *and*
# over 40. How many leaves will the tree need?

# %%
dk.explore.tree_splits()

# %% [markdown]
# These are the data of section 2. At the **root**, the top node, only the bar of `age` passes the
# dashed line, and the cut falls at 50. Under each leaf is its **profile**: how much harder each
# item is there than for everyone.
#
# The tree's tests say that *some* items differ, but not which. So difkit treats the two branches of
# each split as groups, selects anchors and runs Wald tests. The diamonds are the items it flags.
#
# **Move.**
#
# 1. Press **Interaction**. Was your prediction right?
# 2. Press **Steady trend**, where the DIF grows with each year. What does the tree make of it?
# 3. Press **Chequerboard**. The items are much harder for focal people with the first language, and
#    for reference people with the second. Why is nothing found?
# 4. Press **Impact only**, and then **New draws** a few times.
#
# <details><summary><b>Explain</b> (open this when you have tried)</summary>
#
# 1. Three. It splits on the group, and then on age within the focal group alone. A split inside a
#    split is an interaction, which nobody had to specify.
# 2. A staircase of four leaves. A tree can only draw steps, so **a cut is no proof of a
#    threshold**. Press *New draws*, and the steps move.
# 3. Half of each group is affected, and half of each language. No covariate shows anything alone,
#    and the tree looks only one split ahead.
# 4. Mostly a single leaf. People who differ in ability leave no trace in residuals that are taken
#    given the total. A false split does come now and then, as a test at .05 must allow.
#
# </details>
#
# Now grow the tree of the quiz, with at least 30 people in a leaf.

# %%
tree = dk.rasch_tree(quiz, min_size=30)
tree.plot()

# %% [markdown]
# The first split is on gender. Both sides then split on reading, at slightly different cuts, which
# leaves groups of 287, 130, 373 and 285. Follow the row of `economy1`, our photograph. It is far
# harder for women who read little than for men who read much, *at the same overall knowledge*.

# %%
for node, split in tree.splits.iterrows():
    print(f"Node {node}, {split['covariate']}: {len(split['items'])} items differ")

men = dk.detect(tree.split_data(5), model="rasch").table
sizes = men[["effect", "effect_low", "effect_high"]].round(2)
sizes.assign(topic=pd.Series(quiz.labels)).loc[tree.splits.loc[5, "items"]]

# %% [markdown]
# Gender moves 19 items, and reading only a few. The table is for node 5, the men: `effect` is the
# keen readers' chance of a right answer, minus that of equally able others, with its 95% interval.
# The intervals do not allow for the search that found this split. The keen readers seem to do
# better on faces and business news, and worse on two items of school science. But only `economy1`
# and `economy4` have an interval that is clear of zero, so the rest is a hint. It suggests a cause:
# the quiz mixes what you learn from the news with what you learned at school.
#
# ## 4. Break it: unequal slopes
#
# All this rests on the Rasch model. Real items differ in slope, so let every second item be three
# times as steep as its neighbours. There is **no DIF** in any of the three worlds below.
#
# **Predict:** in which of them will the tree split more often than it should?

# %%
from difkit.simulation import Counts


def splits(data):
    return Counts(split=(len(dk.rasch_tree(data, max_depth=1).splits), 1))  # hits, out of


worlds = {
    "impact": dk.designs.many_covariates(600, dif_size=0, impact=1.5),
    "unequal slopes": dk.designs.many_covariates(600, dif_size=0, impact=0, slope_ratio=3),
    "both": dk.designs.many_covariates(600, dif_size=0, impact=1.5, slope_ratio=3),
}
study = dk.simulate(worlds, {"Tree": splits}, replications=20, seed=1)
study.summary.set_index("design")[["estimate", "low", "high"]].round(2)

# %% [markdown]
# With either alone, the share of trees that split is within chance of 5%. With both, it is 100%.
# An able group does especially well on steep items, and a weak group especially badly. The Rasch
# model has no slopes to explain that with, so it reports different difficulties.
#
# See it in the explorer: press **Impact only**, and drag **Steep / flat slopes** to 3. The profile
# zigzags with the slopes. So when a tree splits on a covariate that goes with ability, as gender
# and reading do in the quiz, get a second opinion from a 2PL. That is exercise 12.2.
#
# ## 5. The lasso: search for the items
#
# The tree asks *who*. You can also ask *which items*, with the MIMIC model of lesson 07. Let all
# the covariates $x_i$ act on the trait, which is impact, and on every item, which is DIF:
#
# $$\operatorname{logit} P(Y_{ij} = 1) = a_j \theta_i + d_j + x_i' \beta_j.$$
#
# That is a great many $\beta$s, and with no anchors, DIF cannot be told from impact. The **lasso**
# meets both troubles with one belief: *most items are clean*. It maximises
#
# $$\log L - \lambda \sum_j \lVert \beta_j \rVert.$$
#
# The **size** $\lVert \beta_j \rVert$ of an item's DIF is the standard deviation, over people, of
# its shift $x_i' \beta_j$, which is each covariate times its effect, added up. The **penalty**
# $\lambda$ is the price of one unit of size. An item's effects are priced as a bundle, so this is a
# *group* lasso: they enter or leave together.
#
# Why should a price make anything exactly zero? Try one effect whose log-likelihood is a parabola,
# with a standard error of 0.1.

# %%
beta = np.linspace(0, 1, 1001)
for estimate in (0.6, 0.4, 0.2):
    penalised = -0.5 * ((beta - estimate) / 0.1) ** 2 - 30 * np.abs(beta)
    print(f"Estimate {estimate}, with a penalty of 30: {beta[penalised.argmax()]:.1f}")

# %% [markdown]
# Each estimate loses the same 0.3, and one that has less to lose stops at zero. So as $\lambda$
# falls, items should leave zero one by one, the clearest first, and then grow along straight lines.
# That sequence of fits is the **path**.
#
# Where to stop? Each step fits better and spends more parameters. The **Bayesian information
# criterion** weighs the two, and the lowest value wins:
#
# $$\text{BIC} = -2 \log L + \ln(\text{people}) \times \text{parameters}.$$
#
# **Predict.** In the explorer four items are harder for second-language speakers. Is there a
# penalty that lets in those four and no other?

# %%
dk.explore.lasso_path()

# %% [markdown]
# Read it from left to right, as the penalty falls. The lines are nearly straight, as the parabola
# promised. The four solid ones leave zero well before the dotted, clean ones, and BIC is lowest in
# the stretch between.
#
# **Move.**
#
# 1. Drag **Steps down the path** to the end. When does the first clean item get in?
# 2. Press **Weak DIF**. What does BIC choose? Then raise **People** to 3,000.
# 3. Press **Most items have DIF**. Which lines leave first?
#
# <details><summary><b>Explain</b> (open this when you have tried)</summary>
#
# 1. At step 8, just after BIC's choice. By the end 18 items are in: a small penalty sifts nothing
#    out.
# 2. No item at all, although the DIF is half a logit. BIC is strict, and an item must pay for an
#    effect of every covariate even if only one matters. With 3,000 people it finds all four.
#    **An empty selection does not show that a test is fair.**
# 3. The four *clean* ones, and BIC selects them all. Sixteen harder items look just like a weaker
#    group with four easier items, and that story is cheaper. The lasso has not done away with
#    anchors. It lets the majority be the anchor.
#
# </details>
#
# ### Select, then refit
#
# The penalty that removes the noise also shrinks the real effects. So `dk.lasso` refits the
# selected items without it, with all others as anchors. Here is item 1 of the explorer's opening
# data.

# %%
few = ["group", "language", "school"]
sample = dk.designs.many_covariates(by="language == 'second'", dif_size=1.0).sample(seed=1)
result = dk.lasso(sample, model="rasch", covariates=few)

effects = result.refit.effects[["beta", "beta_se"]]
effects.assign(penalised=result.penalised_effects()["beta"]).loc["item01"].round(2)

# %% [markdown]
# The true effect of the second language is -1. The penalised estimate is only -0.48, and the refit
# (`beta`) restores it to -1.03, give or take 0.31 for a 95% interval. The refit also shows which
# covariate matters. Report its effects, but distrust its intervals and $p$-values: the same data
# chose these items for looking large.
#
# ## 6. What do you tell the foundation?
#
# Run the lasso on the quiz, with the two covariates that the tree used.

# %%
quiz_lasso = dk.lasso(quiz, model="rasch", covariates=["gender", "spon"])
both = set(quiz_lasso.selected) & set(tree.flagged)
print(f"Lasso {len(quiz_lasso.selected)} items, tree {len(tree.flagged)}, both {len(both)}")
quiz_lasso.plot_path()

# %% [markdown]
# The photograph has the largest DIF by far. After it comes a crowd, with no clear gap before the
# unselected items. The lasso selects 19 items and the tree flags 23, of which 16 are the same.
#
# So this is no matter of dropping two bad items. About a third of the quiz works differently,
# chiefly by gender, and the ranking of students will depend on its mix of topics. Whether that is
# *bias* is for the foundation to judge: does it mean to reward following the business news? Have
# reviewers read the items on which both methods agree. And since you searched, treat the groups as
# a hypothesis, to be tested on next year's students.
#
# | | Rasch tree | lasso |
# | --- | --- | --- |
# | searches for | groups of people | items |
# | sees well | thresholds, interactions | steady trends, a few items |
# | assumes | equal slopes | additive effects; most items clean |
# | holds false alarms down by | adjusted tests | BIC |
#
# ## 7. Exercises
#
# ### Exercise 12.1: the median split (4 minutes)
#
# A colleague would have cut the ages of section 2 at their median, 44. Compute the statistic for
# `age <= 44`, to one decimal. Will it be above or below the one at 50?
#
# <details><summary>Hint</summary>
#
# `free` and `V` stay as they are. Both `S` and `t` change.
#
# </details>

# %% tags=["stub"]
at_median = ...

# %% tags=["solution"]
S, t = free[age <= 44].sum(axis=0), np.mean(age <= 44)
at_median = S @ np.linalg.solve(V, S) / (t * (1 - t))
print(f"{at_median:.1f}")

# %%
check("12.1", at_median)

# %% [markdown] tags=["solution"]
# It falls to 84.8. The older half now mixes affected people with unaffected ones, which dilutes the
# difference. DIF this strong survives, but your colleague would report it for the wrong people.

# %% [markdown]
# ### Exercise 12.2: a second opinion (5 minutes)
#
# Could the quiz's split among men, at node 5, be an artefact of unequal slopes?
# `tree.split_data(5)` gives those men, with the two branches as groups. Run a Wald test under the
# 2PL. Which of the six items in `tree.splits.loc[5, "items"]` still have a raw $p$ below .05?
#
# <details><summary>Hint</summary>
#
# Call `dk.wald` with `model="2pl"`, and let it select its anchors. Look up the six in the column
# `p` of its `.table`.
#
# </details>

# %% tags=["stub"]
confirmed = ...

# %% tags=["solution"]
p = dk.wald(tree.split_data(5), model="2pl").table["p"]
confirmed = [item for item in tree.splits.loc[5, "items"] if p[item] < 0.05]
print(confirmed)

# %%
check("12.2", confirmed)

# %% [markdown] tags=["solution"]
# Only the three business items remain, and none survives the adjustment for many tests. Part of
# that is lost power, since the test now spends a degree of freedom on the slope. Still, report the
# split by reading with caution. The split by gender is another matter: run node 1, and it stands.

# %% [markdown]
# ### Exercise 12.3: a milder criterion (4 minutes)
#
# Akaike's criterion, **AIC**, charges 2 for each parameter in place of $\ln(\text{people})$. The
# table `result.path` has the columns `loglik`, `df` (the parameters) and `selected` (the number of
# items). How many items would AIC select from the explorer's opening data, where four have DIF?
#
# <details><summary>Hint</summary>
#
# Compute $-2 \log L + 2\,\text{df}$ for each step, find the lowest with `.idxmin()`, and look up
# `selected` in that row.
#
# </details>

# %% tags=["stub"]
n_selected = ...

# %% tags=["solution"]
aic = -2 * result.path["loglik"] + 2 * result.path["df"]
n_selected = result.path.loc[aic.idxmin(), "selected"]
print(n_selected)

# %%
check("12.3", n_selected)

# %% [markdown] tags=["solution"]
# AIC selects 11 items, of which 7 are clean. It aims at good prediction, where a useless small
# effect costs little. For a list of suspects that people must review, BIC is the safer default.

# %% [markdown]
# Which of this lesson's exercises have you got right?

# %% tags=["nbval-ignore-output"]
check_lesson(12)

# %% [markdown]
# ## Take-aways
#
# - The residuals of one fit, summed along a covariate, show whether and where items change.
# - A Rasch tree finds cuts and interactions, and pays for its search in its $p$-values.
# - Unequal slopes with impact make a Rasch tree split where there is no DIF.
# - The lasso needs no named anchors, because it assumes that most items are clean.
# - BIC raises few false alarms and misses weak DIF. Take effect sizes from the refit.
#
# Both methods need the cause of the DIF to be among your covariates. Next,
# [lesson 13](13_latent_classes.ipynb) looks for groups that nobody recorded.
#
# ## References
#
# - Strobl, C., Kopf, J., and Zeileis, A. (2015). Rasch trees: A new method for detecting
#   differential item functioning in the Rasch model. *Psychometrika*, 80, 289-316.
# - Trepte, S., and Verbeet, M. (2010). *Allgemeinbildung in Deutschland*. VS Verlag. The quiz data,
#   through the R package psychotree.
# - Tutz, G., and Schauberger, G. (2015). A penalty approach to differential item functioning in
#   Rasch models. *Psychometrika*, 80, 21-43.
# - Yuan, M., and Lin, Y. (2006). Model selection and estimation in regression with grouped
#   variables. *Journal of the Royal Statistical Society B*, 68, 49-67.
# - Zeileis, A., and Hornik, K. (2007). Generalized M-fluctuation tests for parameter instability.
#   *Statistica Neerlandica*, 61, 488-508.
