# %% [markdown]
# # 04 · From Lord to the improved Wald test
#
# Your numeracy test has been translated, and 1,000 people have tried each version. Four of its 12
# items are bare sums with no words, so nothing can have gone wrong with those. The other eight are
# word problems. Which of them do you send back to the translators?
#
# Lesson 03 would match people on their total score. Here we ask the question directly: fit each
# item's curve in each group, and test whether it is the same curve. You will
#
# - link two groups' scales by hand, as Lord's test needs,
# - compute a Wald statistic, and split it into non-uniform and uniform DIF,
# - see why Wald-1 is safer than Lord's test and Wald-2, and
# - compare five groups in one fit.
#
# **You need** the 2PL and why its scale must be fixed ([lesson 02](02_irt.ipynb)), and the idea of
# a covariance matrix. **Time:** 45 minutes.
#
# > **On Binder**, ten idle minutes discard your work. Keep it with *File → Download*, and bring it
# > back with the upload arrow above the file list.
#
# ## 1. Two fits, two scales
#
# We simulate the trial, so that every estimate can be held against the truth. The focal group, who
# took the translation, is weaker ($\mu_F = -0.8$) and more varied ($\sigma_F = 1.3$). The
# translation made `item01` harder, and `item02` and `item04` flatter. The four sums are the
# anchors.

# %%
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.stats import chi2

import difkit as dk
from difkit.charts.wald import difficulty_pairs
from difkit.exercises import check, check_lesson
from difkit.simulation.practice import practice_design

design = replace(practice_design(12, sizes=(1000, 1000)), means=(0, -0.8), sds=(1, 1.3))
design = design.with_dif("item01", difficulty=0.6).with_dif(["item02", "item04"], slope=-0.7)
data, anchors = design.sample(seed=2), list(design.anchors)

separate = dk.fit_irt(data, model="2pl", anchors=[])  # no anchors: each group on its own
b = separate.items["difficulty"].unstack(sort=False)
difficulty_pairs(b, "Fitted separately", anchors)

# %% [markdown]
# Each mark is an item, and marks above the dashed line look harder in translation. Nearly all are
# up there, *even the four sums*. That cannot be the translators' doing.
#
# It is ours. Each fit fixed its scale by giving its own group a mean of 0 and an SD of 1. A weak
# group was declared average, so every item had to look hard. The two sets of numbers are like
# Celsius and Fahrenheit, and must be converted before they are compared.
#
# ## 2. Link, then compare
#
# The conversion is a straight line, called a **link**. A difficulty $b$ on the focal group's own
# scale is $\mu_F + \sigma_F\, b$ on the reference group's. The anchors are equally hard in both, so
# choose $\sigma_F$ to give their difficulties the same spread, and $\mu_F$ the same mean. Over the
# anchors,
#
# $$\sigma_F = \frac{\text{SD}(b_R)}{\text{SD}(b_F)}, \qquad
# \mu_F = \text{mean}(b_R) - \sigma_F\,\text{mean}(b_F).$$

# %%
sigma = b.loc[anchors, "reference"].std() / b.loc[anchors, "focal"].std()
mu = b.loc[anchors, "reference"].mean() - sigma * b.loc[anchors, "focal"].mean()
print(f"By hand: mean {mu:.2f}, SD {sigma:.2f}")

lord = dk.lord(data, anchors, model="2pl", linking="mean_sigma")
print("Library: mean {mean:.2f}, SD {sd:.2f}".format(**lord.fit.groups.loc["focal"]))

linked = b.assign(focal=mu + sigma * b["focal"])
difficulty_pairs(linked, "After linking", anchors, named=["item01"])

# %% [markdown]
# This **mean-sigma** link lands near the truth this time: mean -0.80 and SD 1.35. The items fall
# into line, and `item01` stands furthest from it. But the picture misleads twice. The two marks at
# the top right are clean items that were poorly measured, and the two flatter items lie on the
# line. We need a test that uses standard errors, and that sees slopes as well.
#
# Lord (1980) gave one: fit separately, link, and test each item's slope and difficulty together.
# (`dk.lord` normally uses the **Stocking-Lord** link, which matches the anchors' summed curves.)
# But his test treats the link as exact, when it is an estimate from four items. The **improved Wald
# test** does the linking inside the model, and comes in two forms.
#
# - **Wald-2**, from Langer (2008), has two stages. It estimates $\mu_F$ and $\sigma_F$ with *all*
#   items held equal. Then it fixes those two and frees every item. It trusts that DIF has not
#   disturbed the first stage.
# - **Wald-1** came later (Cai, Thissen and du Toit, 2011; Woods, Cai and Wang, 2013), and has one
#   stage. It holds the anchors equal, frees the other, **studied**, items, and estimates $\mu_F$
#   and $\sigma_F$ along with them. It trusts only the anchors.
#
# ## 3. The Wald statistic by hand
#
# `dk.wald` is Wald-1. It writes each curve as $a_j\theta + d_j$, with the intercept
# $d_j = -a_j b_j$. For one item, take the two differences, focal minus reference, as a vector $v$.
# The fit also gives their covariance matrix $\Sigma$, which holds the two squared standard errors
# (SEs) and the covariance of the two errors. Without DIF, $v$ is only noise around zero.

# %%
from difkit.methods.one_item import item_difference

result = dk.wald(data, anchors, model="2pl")
v, covariance = item_difference(result.fit, "item04")
se = np.sqrt(np.diag(covariance))

print(f"Slope     {v[0]:.2f} (SE {se[0]:.2f})\nIntercept {v[1]:.2f} (SE {se[1]:.2f})")
print(f"Correlation of their errors: {covariance[0, 1] / se.prod():.2f}")

# %% [markdown]
# With one difference you would square $z$ = estimate / SE. With two you cannot just add the
# squares, because their errors are correlated, here at 0.43. A sample that overstates one tends to
# overstate the other, so you would count one piece of luck twice. The **Wald statistic** allows for
# that:
#
# $$W = v^\top \Sigma^{-1} v.$$
#
# It is the squared distance from "no DIF", measured in standard errors. In large samples without
# DIF it follows a chi-square distribution, with a **degree of freedom** (df) for each difference.

# %%
W = v @ np.linalg.inv(covariance) @ v
print(f"By hand, item04: W = {W:.2f}, p = {chi2.sf(W, df=2):.4f}")
result

# %% [markdown]
# The row for `item04` has your 16.30, and the three flagged items are the three that we spoiled.
# Flags follow `p_adjusted`, which allows for the number of tests
# ([lesson 05](05_likelihood_ratio.ipynb)). The `effect` is lesson 01's DIF part of the gap. For
# `item04` it is only 0.02, although the test is in no doubt: its curves cross, so gains and losses
# cancel.
#
# ## 4. The test is an ellipse
#
# With 2 df, p < .05 means $W > 5.99$. The points $v$ with exactly that $W$ form an ellipse around
# zero, and the test flags whatever falls outside. The explorer simulates 100 data sets for one
# rather hard item with nine anchors, and marks each estimate of $v$.
#
# **Predict.** Two items both lose 0.5 of intercept. One also gains 0.5 of slope, and the other
# loses 0.5. They are equally far from zero. Are they equally easy to detect?

# %%
dk.explore.wald_ellipse()

# %% [markdown]
# With no DIF the cloud sits on zero, and 4 of the 100 data sets are flagged. Each data set has its
# own $\Sigma$, and the ellipse is a typical one, so a mark near the edge can fall on either side.
#
# **Move.**
#
# 1. Press **Along the ellipse** and **Across the ellipse**. Read the power, and compare the curves.
# 2. Press **Along, with 2,000**. What has moved, and what has shrunk?
# 3. Press **Along the ellipse** again, and drag **The item's difficulty** to -1.
#
# <details><summary><b>Explain</b> (open this when you have tried)</summary>
#
# 1. Power is 26% along the ellipse and 99% across it. In the first, the two changes nearly undo
#    each other, and the curves stay close. In the second they add up. The ellipse is long in the
#    direction that makes least difference to the answers.
# 2. The truth stays put. Four times the people halve the cloud and the ellipse, and power is 89%.
# 3. For an easy item the ellipse tilts the other way, so the same DIF now lies across it and is
#    nearly always found. Differences in parameters are a poor guide to how much DIF matters. Look
#    at the curves.
#
# </details>
#
# ## 5. Which kind of DIF?
#
# The translators will want to know *what* changed. $W$ splits into two **conditional tests** of 1
# df each. Write $z_a$ and $z_d$ for the differences in slope and in intercept, each over its SE,
# and $r$ for the correlation of their errors. Then
#
# $$W = \underbrace{z_a^2}_\text{non-uniform}
# + \underbrace{\frac{(z_d - r\,z_a)^2}{1 - r^2}}_\text{uniform}.$$
#
# The first part tests the slope: that is the **non-uniform** test. The second tests the intercept
# *supposing that the slopes are equal*: that is the **uniform** test. If the slopes are equal,
# $z_a$ is pure error. The two errors are correlated, so it predicts an error of $r z_a$ in the
# intercept, and the second part takes that off before it squares.
#
# <details><summary><b>Derivation:</b> why the two parts add up to $W$</summary>
#
# In units of SEs, $\Sigma$ has ones on its diagonal and $r$ off it. Invert that 2-by-2 matrix, and
#
# $$W = \frac{z_a^2 - 2r\,z_a z_d + z_d^2}{1 - r^2}.$$
#
# The top is $(1 - r^2)\,z_a^2 + (z_d - r z_a)^2$, which gives the split. Now $z_d - r z_a$ is the
# residual from a regression of $z_d$ on $z_a$. Like any residual it is uncorrelated with its
# predictor, and its variance is $1 - r^2$. So without DIF the two parts are independent
# chi-squares, of 1 df each.
#
# </details>

# %%
z_slope, z_intercept = v / se
r = covariance[0, 1] / se.prod()
slope_part = z_slope**2
intercept_part = (z_intercept - r * z_slope) ** 2 / (1 - r**2)

print(f"By hand, item04: non-uniform {slope_part:.2f}, uniform {intercept_part:.2f}")
result.contrasts.loc[result.flagged, ["statistic", "df", "p"]].round({"statistic": 2, "p": 4})

# %%
result.plot_curves()

# %% [markdown]
# A 1 df statistic is significant above 3.84. So `item01` has uniform DIF only, and its curves are
# shifted. `item04` has non-uniform DIF only, and its curves cross near the middle of the people.
#
# `item02` is significant on both, although we changed only its slope, exactly as for `item04`. It
# is an easy item, so its curves cross low down, and on balance the flatter one is the lower where
# the people are. The uniform test reports that. **Read the slope test first.** If it is
# significant, the uniform test's premise has failed, and you should describe the curves.
#
# With `model="3pl"`, as in the published test, a test of guessing comes before these two, and the
# total has 3 df. If you leave the model to the data, guessing is held equal between the groups.
#
# ## 6. Break it: Lord and Wald-2
#
# Wald-2 is tempting, because it needs no anchors. The explorer gives all three methods the same
# tests of 12 items, four of which are harder for the focal group.
#
# **Predict** from section 2. Which method suffers when the DIF is large? Which when
# the link rests on two anchors and a small group?

# %%
dk.explore.three_walds()

# %% [markdown]
# With moderate DIF all three keep their Type I error near 5%. But Wald-1 finds 78% of the DIF, and
# Wald-2 less than half as much.
#
# **Move.** Press **No DIF**, **Large DIF** and **Shaky link** in turn, and watch the upper bars.
#
# <details><summary><b>Explain</b> (open this when you have tried)</summary>
#
# *No DIF.* Wald-2 flags only 1% of the clean items. Suppose that, by luck, the focal group does a
# little badly on most items. The first stage reads that as a lower mean, and so removes the shared
# luck from every item's difference. The second stage takes the mean as known, and computes standard
# errors as if that luck were still in the differences. They are too large for what is left, so the
# test flags too seldom. Residuals in a regression are smaller than the true errors for the same
# reason.
#
# *Large DIF.* Wald-2 flags 67% of the clean items. Its first stage took part of the DIF for low
# ability. On that wrong scale the faulty items look better, and the clean ones look too easy.
#
# *Shaky link.* Lord's test flags 12% of the clean items. A link from two anchors is often a little
# off, and that moves every item's difference. His standard errors leave that error out, so it
# passes for DIF. Wald-1 has that error in $\Sigma$ and stays at 4%.
#
# </details>
#
# So use Wald-1. Its own weak point is the anchors, which we made clean.
# [Lesson 06](06_anchors.ipynb) spoils them.
#
# ## 7. Many groups in one fit
#
# With more groups, $v$ just gets longer. Here are real answers to the PHQ-9, a depression screener,
# from US adults in five ethnic groups. Each item is scored 0 to 3, so its graded model has one
# slope and three intercepts. We let `dk.wald` select the anchors, by a method of lesson 06.

# %%
phq = dk.datasets.phq9()
five = dk.wald(phq)
print("Anchors:", *five.anchors)
five.table.dropna()[["statistic", "df", "p", "flagged"]].round({"statistic": 1, "p": 4})

# %% [markdown]
# Four parameters in each of four focal groups make 16 df. This **omnibus test** asks whether the
# item differs *anywhere*, and all five studied items do. To find where, look at the **contrasts**,
# which compare one focal group at a time with the reference group, White adults.

# %%
by_group = five.contrasts.xs("total", level="test").loc[five.flagged]
by_group.loc["energy", ["statistic", "df", "p"]].round({"statistic": 1, "p": 4})

# %% [markdown]
# For tiredness (`energy`) the evidence is strongest in the Other Hispanic group. But a p-value is
# no size. `dk.detect`, given the same anchors, puts a 95% interval on each effect, here in points
# of the item's score.

# %%
sizes = dk.detect(phq, anchors=five.anchors).effects.loc["energy"]
sizes[["signed_difference", "signed_difference_low", "signed_difference_high"]].round(2)

# %% [markdown]
# At the same level of depression, the Other Hispanic group reports less tiredness than White
# adults, by 0.19 of a point, with an interval from 0.10 to 0.27. The other three estimates lean the
# same way, but are smaller, and the Black group's interval covers zero. With 5,093 people,
# significant need not mean large. And all of this takes four selected anchors as given.
# [Lesson 10](10_real_data.ipynb) allows for the doubt about them, and is left with much less.
#
# A contrast can be any set of weights that sum to zero. Do the two Hispanic groups differ from
# *each other*?

# %%
within = {"within Hispanic": {"Mexican American": 1, "Other Hispanic": -1}}
print(dk.wald(phq, five.anchors, contrasts=within).describe()[0])

# %% [markdown]
# Not detectably. Choose such questions before you see the results.
#
# ### What do you tell the translators?
#
# Send back three items, with their curves. `item01` has become harder at every level: look for a
# rarer word or a lost hint. `item02` and `item04` tell strong from weak less well: look for a
# second reading that can mislead able people. These are leads. Whether an item is biased is settled
# by someone who reads both versions, and a mended item needs a new trial.
#
# ## 8. Exercises
#
# ### Exercise 4.1: link a slope (3 minutes)
#
# Section 2 linked the difficulties. Use its `sigma` to put the focal slope of `item04` on the
# reference group's scale. Start from `separate.items.loc[("item04", "focal"), "slope"]`.
#
# <details><summary>Hint</summary>
#
# A link must leave $a(\theta - b)$ as it was, and it multiplies $\theta - b$ by `sigma`.
#
# </details>

# %% tags=["stub"]
linked_slope = ...

# %% tags=["solution"]
linked_slope = separate.items.loc[("item04", "focal"), "slope"] / sigma
print(f"{linked_slope:.2f}")

# %%
check("4.1", linked_slope)

# %% [markdown] tags=["solution"]
# The linked slope is 0.79, near the true 0.8. On its own scale a widely spread group makes every
# item look steeper, which had hidden part of this item's DIF.

# %% [markdown]
# ### Exercise 4.2: two harmless differences? (4 minutes)
#
# An item's slope differs by 0.3 and its intercept by -0.3. Each has an SE of 0.2, so neither is
# significant alone. Their errors correlate at 0.6. Compute $W$. Is the item flagged at .05?
#
# <details><summary>Hint</summary>
#
# $\Sigma$ has the squared SEs on its diagonal. Off it stands the correlation times both SEs.
#
# </details>

# %% tags=["stub"]
statistic = ...

# %% tags=["solution"]
difference = np.array([0.3, -0.3])
Sigma = 0.2**2 * np.array([[1, 0.6], [0.6, 1]])
statistic = difference @ np.linalg.inv(Sigma) @ difference
print(f"W = {statistic:.2f}, p = {chi2.sf(statistic, df=2):.4f}")

# %%
check("4.2", statistic)

# %% [markdown] tags=["solution"]
# $W$ is 11.25, far beyond 5.99. Noise would tend to move the two the same way, and they have moved
# apart: this point lies across the ellipse. Two separate error bars would have missed it.

# %% [markdown]
# ### Exercise 4.3: back to the exam board (5 minutes)
#
# Test lesson 01's exam, `dk.datasets.math_exam()`, with Wald-1 and the 2PL. The anchors are the
# unchanged `deriv`, `elasticity`, `integral`, `equations` and `lagrange`. Which items have a raw p
# below .05 on the *non-uniform* test? Give a list of names.
#
# <details><summary>Hint</summary>
#
# `.contrasts.xs("nonuniform", level="test")` keeps one kind of test.
#
# </details>

# %% tags=["stub"]
tilted = ...

# %% tags=["solution"]
unchanged = ["deriv", "elasticity", "integral", "equations", "lagrange"]
exam = dk.wald(dk.datasets.math_exam(), unchanged, model="2pl")
slopes = exam.contrasts.xs("nonuniform", level="test").query("p < 0.05")
tilted = list(slopes.index.get_level_values("item"))
slopes[["statistic", "p", "p_adjusted"]].round(2)

# %%
check("4.3", tilted)

# %% [markdown] tags=["solution"]
# Only `payflow`, and weakly: its p of 0.04 becomes 0.30 once eight tests are allowed for. Lesson
# 03's logistic regression pointed to the same item, with a far smaller p. It asked about the slope
# on the sum score, and assumed a straight line there. This test asks about the slope on the trait,
# which only five anchors pin down.
#
# So the changes clearly made questions harder or easier. Whether the slope of `payflow` changed too
# is open: one test suggests it, and the other neither confirms it nor rules it out.

# %% [markdown]
# ## Bonus: where $\Sigma$ comes from
#
# The covariance of the estimates is the inverse of the **observed information**: how sharply the
# log-likelihood bends at its top. It is the Fisher information of lesson 02, now about the items'
# parameters. EM never computes it. Its M step acts as if everyone's trait were known, so it sees
# the larger *complete* information, and SEs taken from it are too small.
#
# The difference between the two is the *missing* information. The more is missing, the more slowly
# EM converges, and **supplemented EM** (Cai, 2008) turns that round. It nudges each parameter in
# turn away from its estimate, runs one EM cycle, and records what share of the nudge remains. These
# shares make a matrix $R$. With $I$ for the identity matrix,
#
# $$\text{observed information} = (I - R) \times \text{complete information}.$$
#
# <details><summary><b>Derivation:</b> with one parameter</summary>
#
# Stand a small distance $e$ from the top. The log-likelihood bends by the observed information $O$,
# so its slope here is $-Oe$. The M step climbs a different hill, which has the same slope here but
# the sharper bend $C$, the complete information. The top of a parabola lies at its slope over its
# bend, so the step is $-Oe/C$.
#
# That leaves a distance of $e\,(1 - O/C)$. The share that remains is thus $R = 1 - O/C$, and so
# $O = (1 - R)\,C$. If 60% of a nudge survives a cycle, the answers hold 40% of the information that
# known traits would give.
#
# </details>
#
# Using these SEs was Langer's second improvement on Lord. `difkit` computes the bend exactly by
# default, so we can check.

# %%
estimators = ["observed", "sem", "cross_product"]
statistics = {se: dk.wald(data, anchors, "2pl", se=se).table["statistic"] for se in estimators}
pd.DataFrame(statistics).loc[result.flagged].round(1)

# %% [markdown]
# Supplemented EM (`sem`) gives the exact values to the digit shown. The cheaper cross-product
# estimate, built from each person's gradient, is within 10% here.

# %% [markdown]
# Which of this lesson's exercises have you got right?

# %% tags=["nbval-ignore-output"]
check_lesson(4)

# %% [markdown]
# ## Take-aways
#
# - Separate fits have separate scales. Anchors link them.
# - The Wald statistic is an item's squared distance from no DIF, in standard errors.
# - Test the slope first, and then the intercept given the slope. Then look at the curves.
# - Lord's test ignores the link's error, and Wald-2 lets DIF into the link. Wald-1 does neither, as
#   long as its anchors are clean.
# - With many groups, the omnibus test says whether, and contrasts say where.
#
# Next, [lesson 05](05_likelihood_ratio.ipynb) gets two more tests out of the same model.
#
# ## References
#
# - Cai, L. (2008). SEM of another flavour: Two new applications of the supplemented EM algorithm.
#   *British Journal of Mathematical and Statistical Psychology*, 61, 309-329.
# - Cai, L., Thissen, D., and du Toit, S. H. C. (2011). *IRTPRO: Flexible, multidimensional,
#   multiple categorical IRT modeling* [computer software]. Scientific Software International.
# - Kim, S.-H., Cohen, A. S., and Park, T.-H. (1995). Detection of differential item functioning in
#   multiple groups. *Journal of Educational Measurement*, 32, 261-276.
# - Langer, M. M. (2008). *A Reexamination of Lord's Wald Test for Differential Item Functioning
#   Using Item Response Theory and Modern Error Estimation*. Dissertation, University of North
#   Carolina at Chapel Hill.
# - Lord, F. M. (1980). *Applications of Item Response Theory to Practical Testing Problems*.
#   Erlbaum.
# - Woods, C. M., Cai, L., and Wang, M. (2013). The Langer-improved Wald test for DIF testing with
#   multiple groups. *Educational and Psychological Measurement*, 73, 532-547.
# - The PHQ-9 data are from the US survey NHANES 2017-2018, without its weights, so they describe
#   this sample only.
