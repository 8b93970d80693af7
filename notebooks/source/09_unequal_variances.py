# %% [markdown]
# # 09 · Unequal variances and unequal samples
#
# A college gives one placement test to walk-in applicants, who are of every level, and to students
# from a preparatory course, who are much alike. Two analysts check it for DIF, on the same answers
# and with the same anchors. One uses the Wald test and wants 4 items reviewed. The other uses a
# classical MIMIC model and wants 13. You hold the budget for rewriting. Whom do you believe?
#
# In this lesson you will
#
# - see how a difference in *spread* passes for DIF,
# - rerun the simulation study of Harpole (2015), beside its published results,
# - judge a method by its confusion matrix and its estimates, as well as by its error rates, and
# - repair the MIMIC model with one parameter.
#
# **You need** the Wald test ([lesson 04](04_improved_wald.ipynb)), the likelihood ratio
# ([05](05_likelihood_ratio.ipynb)), MIMIC models ([07](07_mimic.ipynb)) and the idea of a prior
# ([08](08_bayesian_mimic.ipynb)). **Time:** 45 minutes.
#
# > **On Binder**, ten idle minutes discard your work. Keep it with *File → Download*, and bring it
# > back with the upload arrow above the file list.
#
# ## 1. Two analysts, one data set
#
# We simulate the college with the test of lesson 00. Items 1 to 6 have DIF, 7 to 16 are clean, and
# the last four are anchors. The course's students are the focal group, and their latent SD is half
# that of the others. `equal_sd=True` gives the classical MIMIC model, with one SD for everybody.

# %%
import numpy as np
import pandas as pd

import difkit as dk
from difkit.exercises import check, check_lesson

college = dk.designs.harpole(sizes=(500, 500), focal_sd=0.5, dif_size=0.5)
data = college.sample(seed=1)

wald = dk.wald(data, college.anchors, "2pl")
classical = dk.mimic(data, college.anchors, "2pl", equal_sd=True)
dk.compare({"Wald": wald, "MIMIC": classical}).plot()

# %% [markdown]
# All of the Wald test's flags are right, though it misses items 2 and 5, whose DIF is in the slope
# alone. The MIMIC model flags 8 of the ten clean items. In lesson 07 these two were one model, so
# the single SD must be to blame.
#
# ## 2. Break it: spread passes for slope
#
# An item responds to the product $a\theta$. Halve everyone's $\theta$, or halve every $a$, and the
# product is the same. **Predict:** if a model is told that the focal SD is 1 when it is 0.5, what
# will it conclude about the focal slopes?

# %%
slopes = pd.DataFrame({"truth": college.truth(seed=1).slope[1]}, index=college.item_names)
for name, analysis in [("Wald", wald), ("MIMIC", classical)]:
    slopes[name] = analysis.fit.items["slope"].xs("focal", level="group")
clean = slopes.loc["item07":"item16"]

print((clean.mean() / clean["truth"].mean()).round(2).to_string())
dk.charts.column_dots(clean, "The clean items in the focal group", "Slope")

# %% [markdown]
# The Wald estimates are noisy, and in this data set a little steep, but they fall on both sides of
# the truth. Every MIMIC estimate lies far to its left, at about half of what it should be.
#
# People who are alike give answers that correlate weakly. The model is not allowed to say "these
# people are alike", so it says "these items are flat". And a flatter slope in one group is
# non-uniform DIF.
#
# Lesson 01 showed that a difference in *means*, if you do not allow for it, looks like uniform DIF.
# This is its twin: **a difference in SDs, if you do not allow for it, looks like non-uniform DIF.**
#
# An estimate that is wrong on average is called **biased**. That is the statistician's sense of the
# word, and has nothing to do with an unfair item. In this lesson, *bias* is estimate minus truth.
#
# ## 3. Harpole's study, live
#
# One data set is an anecdote. Harpole crossed three focal SDs (0.5, 1 and 1.5) with three ways to
# split 1,000 people (1:1, 3:1 and 9:1), and did the like for three groups. In each of these 18
# **conditions** he set the Wald test against the Bayesian MIMIC model of lesson 08, with one SD and
# the tight prior on $\omega$.
#
# He tested each item's slope and its intercept, both at .05, and counted a flag from *either*. A
# clean item thus has two chances of a false alarm, and an honest method's Type I error is not 5%
# but $1-0.95^2$, or 9.75%.
#
# **Predict.** With a narrow focal group, will his model raise false alarms as our second analyst's
# did? Will a *small* narrow group make matters better or worse?

# %%
dk.explore.wald_against_mimic()

# %% [markdown]
# The bars are computed now, from 50 replications, and each has its 95% interval. The tables beside
# them are Harpole's, from 100. If he ran the condition on screen with this model, it is outlined.
#
# At first the SDs are equal, and both methods do well. Their Type I errors are below the dashed
# line, their power is 77% and 71%, and in the bottom row their slopes have little bias. The third
# row is **accuracy**, the share of items given their true kind of DIF, and there his figures agree
# with ours. His Wald test flagged less than ours does, so do not expect the top two rows to match.
# Section 5 returns to that.
#
# **Move.** Watch the bottom row as well as the top.
#
# 1. Press **Narrow**, and then drag the SD to 1.5.
# 2. Press **Narrow and small**.
# 3. Press **Narrow, no prior**, which is our second analyst's model.
#
# <details><summary><b>Explain</b> (open this when you have tried)</summary>
#
# 1. Surprisingly, the published model's Type I error is only 10%. But its slopes are off by -0.38,
#    and in *both* groups. The model needs flatter slopes for the narrow group, but the tight prior
#    forbids slopes to differ. So it flattens them for everybody. At an SD of 1.5 they are too steep
#    instead.
# 2. The bias nearly goes, as 100 people have little pull on shared slopes. So does much of the
#    power, which falls to 47% for Wald and 41% for MIMIC. A small group hides the misfit and the
#    DIF alike.
# 3. Without the prior, 77% of the clean items are flagged. The power of 95% is worthless: a method
#    that flags nearly everything is bound to flag the right items too. Read power only after you
#    have checked Type I error.
#
# </details>
#
# Harpole's three-group conditions told much the same story. Type I error was under control, and the
# MIMIC model's slopes were biased when the SDs differed. What changed was power. With two groups he
# found the Wald test more powerful in two of the nine conditions, and with three he could not tell
# the methods apart in any. The explorer's **Groups** menu sets those conditions.
#
# So the wrong SD always does harm, and the prior only decides where it shows. How unequal may the
# SDs be before it matters? Harpole left that open. `dk.reproduced` holds longer runs that were made
# with `difkit`, among them a sweep over the SD at 500:500.

# %%
names = {"ML, equal SDs": "one SD, no prior", "Bayesian, equal SDs": "one SD, tight prior"}
names["ML, free SDs"] = "free SD"


def sweep(table, rows, title):
    chosen = dk.reproduced(table).query(f"sizes == '500:500' and {rows}")
    lines = chosen.pivot_table("estimate", "focal_sd", "method")[list(names)].rename(columns=names)
    return dk.charts.column_lines(lines, title, "Focal latent SD", title).properties(width=290)


false_alarms = sweep("latent_sd_rates", "outcome == 'type_1_error_either'", "Type I error")
bias = sweep("latent_sd_bias", "parameter == 'slope' and group == 'focal'", "Focal slope bias")
false_alarms | bias

# %% [markdown]
# On the left, the model with no prior is safe only in a narrow valley around 1. At an SD of 0.7 or
# 1.5 it flags more than a quarter of the clean items. The tight prior keeps its line low. On the
# right, though, both models with one SD are biased as soon as the SD leaves 1. Only the model with
# a free SD is level in both panels, and section 6 comes back to it.
#
# You can predict the tight prior's bias. With shared slopes, the model in effect takes the SD of
# both groups together, and calls it 1. Here that SD is really $\sqrt{(1^2+0.5^2)/2}=0.79$, so the
# model's unit is only 0.79 of the true one. A slope is the gain in log odds *per unit*, and a
# shorter unit gains less. So slopes that average 1.63 shrink by 21%, or 0.34: close to what the
# explorer showed.
#
# ## 4. The right flag for the right reason
#
# A reviewer wants to know what *kind* of DIF an item has. The two tests sort each item into one of
# four classes: none (N), uniform (U), non-uniform (NU) or mixed (M). A **confusion matrix** counts
# the items by their true class and the class that was found. Make one for the Wald test.

# %%
kinds = np.array(["N", "U", "NU", "M"])
true = ["U", "NU", "M", "U", "NU", "M"] + ["N"] * 10  # the 16 studied items
design = dk.designs.harpole(sizes=(500, 500), focal_sd=0.5)

found = []
for replication in range(25):
    p = dk.wald(design.sample(seed=(1, replication)), design.anchors, "2pl").contrasts["p"]
    tests = p.xs("focal", level=1).unstack().loc["item01":"item16"] < 0.05
    found += list(kinds[tests["uniform"] + 2 * tests["nonuniform"]])

counts = pd.crosstab(pd.Series(true * 25, name="true"), pd.Series(found, name="found"))
counts.loc[kinds, kinds]

# %% [markdown]
# Read along a row. Of the 50 uniform items, most are found to be uniform. Only 3 of the non-uniform
# ones are called NU, and mixed ones are most often taken for uniform: slopes are far harder to
# compare than intercepts. The diagonal holds the right answers, and their share is the
# **accuracy**.

# %%
study = dk.simulate(design, {"Wald": dk.wald}, replications=25, seed=1)
print(f"By hand: {np.mean(np.array(found) == true * 25):.3f}")
print(f"Library: {study.rate('Wald', 'accuracy').estimate:.3f}")

# %% [markdown]
# `study.confusion` has the whole matrix. Here are Harpole's own two for this condition, as shares
# of all studied items.

# %%
matrices = dk.published("harpole_confusion").query("sizes == '500:500' and focal_sd == 0.5")
published = matrices.pivot_table("estimate", ["method", "true"], "found")
published.loc[pd.MultiIndex.from_product([["Wald", "MIMIC"], kinds]), kinds]

# %% [markdown]
# The diagonals add up to 0.70 for both methods. Is that good? Ten of the 16 items are clean, so a
# "method" that never flags anything has an accuracy of 0.625. One number, dominated by the easy
# cases, says little. The rows say more. Non-uniform items are 0.125 of all; the Wald test names
# 0.022 rightly, and the MIMIC model, held back by its prior, 0.003. So the first gets about one
# such item in six right, and the second almost none.
#
# ## 5. Does the study reproduce?
#
# Never take one simulation on trust, ours included. Here are the published rates beside `difkit`'s
# rerun, each averaged over the 18 conditions.

# %%
sources = {"published": dk.published("harpole_rates"), "rerun": dk.reproduced("harpole_rates")}
rates = pd.concat(sources, names=["source"]).query("group != 'focal2'")  # the first focal group
outcomes = ["type_1_error_either", "power_either", "accuracy"]
rates.pivot_table("estimate", ["method", "source"], "outcome")[outcomes].round(2)

# %% [markdown]
# The accuracies agree, and so, nearly, do the MIMIC model's rates. The Wald test does not quite: in
# the rerun its Type I error is closer to the expected 9.75%, and its power is higher. So the
# published test was the more cautious. One candidate for the cause is the standard errors, which
# came from another program and from supplemented EM; Harpole wondered about them himself. We cannot
# settle it from here.
#
# Two cautions belong with this table. The rerun fits the Bayesian model by the Laplace
# approximation. And in 6 conditions, part of the published Wald matrix was garbled in our copy, so
# its cells were placed by the row totals.
#
# ## 6. The repair
#
# Harpole concluded against MIMIC models: they assume equal SDs, and cannot test that assumption.
# But nothing stops us from letting the group change the trait's SD, as it already changes the mean.
# That costs one parameter, $\sigma_F$, which the anchors determine. With $x_i$ for the group, as in
# lesson 07,
#
# $$\theta_i \sim N(\mu\,x_i,\; \sigma_i^2), \qquad \ln \sigma_i = x_i \ln \sigma_F.$$
#
# A model in which the causes may change the trait's mean and SD, and the items' intercepts and
# slopes, is called **moderated nonlinear factor analysis** (MNLFA; Bauer and Hussong, 2009). The
# classical MIMIC model and the multiple-group model are both special cases of it (Bauer, 2017).
# Lesson 05's likelihood ratio tests whether the extra parameter is needed.

# %%
repaired = dk.mimic(data, college.anchors, "2pl", test="lr")  # a free SD is the default

sd, sd_se = repaired.fit.traits.loc["focal", ["sd", "sd_se"]]
print(f"Focal SD: {sd:.2f}, give or take {1.96 * sd_se:.2f}")
print(f"Chi-square by hand: {2 * (repaired.fit.loglik - classical.fit.loglik):.1f}")
print(f"From the library: {repaired.sd_test.loc['focal', 'statistic']:.1f}")
print(f"Log-likelihood: MIMIC {repaired.fit.loglik:.0f}, Wald-1 {wald.fit.loglik:.0f}")

# %% [markdown]
# The SD comes out at 0.41, give or take 0.15, for a true 0.5. A chi-square of 35 on one degree of
# freedom leaves no doubt that it differs from 1. Now look at the last line. With a mean and an SD
# for each group, and a slope and an intercept for each studied item, the repaired model **is the
# model of Wald-1**.
#
# Go back to the explorer and press **Narrow, repaired**: the two methods' bars coincide. The
# contest was never between Wald and MIMIC, or between frequentist and Bayesian. It was between two
# sets of assumptions. What no repair gives back is the power that a small group lacks.
#
# ### Whom do you believe?
#
# The first analyst. Show the second the test of equal SDs, and ask for a refit. Send the Wald
# test's items to review, where people will judge whether their DIF is unfair, and remember that a
# narrow group makes slope DIF easy to miss. When a report flags most of a test, and all slopes lean
# the same way, suspect the model before the items.
#
# ## 7. Exercises
#
# ### Exercise 9.1: read a confusion matrix (4 minutes)
#
# From `published` in section 4, find the MIMIC model's power for non-uniform items: the share *of
# those items* that it flagged, as any kind of DIF.
#
# <details><summary>Hint</summary>
#
# Take the row `published.loc[("MIMIC", "NU")]`. It does not add up to 1.
#
# </details>

# %% tags=["stub"]
nonuniform_power = ...

# %% tags=["solution"]
row = published.loc[("MIMIC", "NU")]
nonuniform_power = 1 - row["N"] / row.sum()
print(f"{nonuniform_power:.2f}")

# %%
check("9.1", nonuniform_power)

# %% [markdown] tags=["solution"]
# It flags 34% of them, against 64% of all items with DIF. An overall power is an average over the
# kinds of DIF that the study's author chose to plant, and yours may be of the hard kind.

# %% [markdown]
# ### Exercise 9.2: predict a bias (4 minutes)
#
# A study has 750 reference people with SD 1, and 250 focal people with SD 1.5. By the reasoning at
# the end of section 3, what will the published model estimate for a slope that is really 1.6? You
# can compare with the explorer afterwards.
#
# <details><summary>Hint</summary>
#
# Average the two *variances*, weighted by the groups' sizes, and take the square root.
#
# </details>

# %% tags=["stub"]
expected_slope = ...

# %% tags=["solution"]
expected_slope = 1.6 * np.sqrt(0.75 * 1**2 + 0.25 * 1.5**2)
print(f"{expected_slope:.2f}")

# %%
check("9.2", expected_slope)

# %% [markdown] tags=["solution"]
# About 1.83, a bias of 0.23. The rule is rough: simulation gives about that in the focal group, but
# half as much in the reference group, since even a tight prior lets the slopes differ a little. It
# does explain why the bias fades at 9:1. The SD of everyone together is then nearly 1.

# %% [markdown]
# ### Exercise 9.3: does it happen in real data? (5 minutes)
#
# Here is the general knowledge quiz of lesson 01, with nine anchors. Fit the 2PL MIMIC model with
# one SD and with a free SD. Which items does *only* the first flag? Give a list or a set of names.
#
# <details><summary>Hint</summary>
#
# Each result has `.flagged`, and Python subtracts one `set` from another. Look at `.sd_test` too.
#
# </details>

# %%
quiz = dk.datasets.spisa()
quiz_anchors = ["politics3", "politics6", "history6", "history7", "history8"]
quiz_anchors += ["economy2", "economy5", "economy9", "culture2"]

# %% tags=["stub"]
only_with_one_sd = ...

# %% tags=["solution"]
one_sd = dk.mimic(quiz, quiz_anchors, "2pl", equal_sd=True)
free_sd = dk.mimic(quiz, quiz_anchors, "2pl")
only_with_one_sd = set(one_sd.flagged) - set(free_sd.flagged)
print(*sorted(only_with_one_sd))
free_sd.sd_test.loc[["female"], ["sd_ratio", "p"]].round(3)

# %%
check("9.3", only_with_one_sd)

# %% [markdown] tags=["solution"]
# By these anchors the women's SD is 0.74 of the men's, and ignoring that sends 3 more items to
# review. The ratio is uncertain by about 0.16 either way, but its interval stays below 1. Unequal
# spreads are no invention of simulation studies. If a report uses a MIMIC model, ask whether the
# SDs were free.

# %% [markdown]
# Which of this lesson's exercises have you got right?

# %% tags=["nbval-ignore-output"]
check_lesson(9)

# %% [markdown]
# ## Take-aways
#
# - A model with one latent SD mistakes a difference in spread for non-uniform DIF. A tight prior
#   hides the false alarms, and biases the slopes of both groups instead.
# - Judge a method by Type I error, then power, then its confusion matrix and its estimates. Good
#   error rates do not show that a model is right.
# - Unequal samples cost every method power.
# - Free the SD. The MIMIC model then becomes MNLFA: it is the model of Wald-1, and can still take
#   covariates.
#
# Next, [lesson 10](10_real_data.ipynb) takes real data all the way to a written report.
#
# ## References
#
# - Bauer, D. J. (2017). A more general model for testing measurement invariance and differential
#   item functioning. *Psychological Methods*, 22, 507-526.
# - Bauer, D. J., and Hussong, A. M. (2009). Psychometric approaches for developing commensurate
#   measures across independent studies: Traditional and new models. *Psychological Methods*, 14,
#   101-125.
# - Harpole, J. K. (2015). *A Bayesian MIMIC Model for Testing Non-uniform DIF in Two and Three
#   Groups*. Dissertation, University of Kansas. Chapters 3 and 4 hold the study, and 6 its
#   conclusions.
# - Trepte, S., and Verbeet, M. (2010). *Allgemeinbildung in Deutschland*. VS Verlag. The quiz data.
# - Woods, C. M., Cai, L., and Wang, M. (2013). The Langer-improved Wald test for DIF testing with
#   multiple groups. *Educational and Psychological Measurement*, 73, 532-547.
