# %% [markdown]
# # 03 · Matching on the score
#
# You chair the exam board again. In lesson 01 you found that the question `planning` was harder for
# the second batch, and that `hesse` seemed easier. Now the board must decide which of the 13
# questions to send back to the examiners, and it wants a rule that it can defend at an appeal.
# Which gaps are more than chance, and which are large enough to matter?
#
# Testing programmes have long answered this with no model of the trait at all. They compare people
# who have the same **sum score**, the number of items right.
#
# In this lesson you will
#
# - compute the Mantel-Haenszel test by hand, and class its effect as A, B or C,
# - repair a score that DIF has spoilt,
# - meet logistic regression and SIBTEST, which each mend one weakness, and
# - find out when equal scores do not mean equal ability.
#
# **You need** [lesson 01](01_what_dif_is.ipynb), the 2PL of [lesson 02](02_irt.ipynb), and the
# chi-square test. **Time:** 50 minutes.
#
# > **On Binder**, ten idle minutes discard your work. Keep it with *File → Download*, and bring it
# > back with the upload arrow above the file list.
#
# ## 1. A table for every score
#
# The item under test is the **studied item**, and we begin with `hesse`. Our anchors are the five
# questions that both batches shared. The matching score is their sum *plus the studied item*. That
# looks like cheating, and the bonus section shows why it is needed.

# %%
import numpy as np
import pandas as pd
from scipy.stats import chi2

import difkit as dk
from difkit.exercises import check, check_lesson

data = dk.datasets.math_exam()
exam = data.to_frame()
exam["group"] = np.where(exam["batch"] == "1", "first batch", "second batch")

unchanged = ["deriv", "elasticity", "integral", "equations", "lagrange"]
exam["score"] = exam[[*unchanged, "hesse"]].sum(axis=1)

matched = exam.pivot_table("hesse", index="score", columns="group")
dk.charts.column_lines(matched, "hesse, like with like", "Matching score", "Share who solved it")

# %% [markdown]
# The lines must meet at both ends: with a score of 0 nobody solved `hesse`, and with 6 everybody
# did. In between, the second batch is ahead. Behind each score stands a 2-by-2 table of batch by
# answer, and here they are, a table to a row. The first batch is the reference group.

# %%
tables = pd.crosstab(exam["score"], [exam["group"], exam["hesse"].map({1: "right", 0: "wrong"})])
tables

# %% [markdown]
# ## 2. Mantel-Haenszel by hand
#
# Call the four columns $A$, $B$, $C$ and $D$, and their sum $N$. The **odds** of a right answer are
# $A/B$ in the reference group and $C/D$ in the focal group, so their **odds ratio** is $AD/BC$.
# Without DIF it is 1 at every score $s$.
#
# Each table alone is too small to trust. **Mantel-Haenszel (MH)** pools them into one odds ratio:
#
# $$\text{OR} = \frac{\sum_s A_s D_s / N_s}{\sum_s B_s C_s / N_s}.$$

# %%
A, B, C, D = tables.to_numpy().T
N = A + B + C + D

odds_ratio = np.sum(A * D / N) / np.sum(B * C / N)
print(f"Odds ratio: {odds_ratio:.2f}")

# %% [markdown]
# At the same score, the first batch had 0.46 times the odds of the second. Could that be chance?
#
# Without DIF, the right answers at each score are dealt to the two batches like cards from a
# shuffled pack. The reference group holds the share $(A + B)/N$ of the people, so it should get
# that share of the $A + C$ right answers. This is its expected count $E$, and the shuffle gives it
# a variance $V$:
#
# $$E = \frac{(A + B)(A + C)}{N}, \qquad V = \frac{(A + B)(C + D)(A + C)(B + D)}{N^2 (N - 1)}.$$
#
# Add both up over the scores, and compare with what the group did get. That is the
# **Mantel-Haenszel chi-square**, on one degree of freedom:
#
# $$\chi^2_\text{MH} = \frac{\big(\,|\sum_s A_s - \sum_s E_s| - \tfrac12\big)^2}{\sum_s V_s}.$$

# %%
expected = (A + B) * (A + C) / N
variance = (A + B) * (C + D) * (A + C) * (B + D) / (N**2 * (N - 1))

# The half is the continuity correction: counts move in whole steps, and a chi-square does not.
statistic = (abs(A.sum() - expected.sum()) - 0.5) ** 2 / variance.sum()
print(f"The first batch had {A.sum()} right, and {expected.sum():.1f} were expected.")
print(f"By hand: chi-square {statistic:.2f}, p = {chi2.sf(statistic, df=1):.4f}")

anchored = dk.mantel_haenszel(data, anchors=unchanged)
row = anchored.table.loc["hesse"]
print(f"Library: chi-square {row['statistic']:.2f}, p = {row['p']:.4f}")

# %% [markdown]
# The first batch is about 14 right answers short, which chance would hardly do. The library agrees,
# and has tested the other seven changed items as well.
#
# ### How large is large?
#
# With enough students any gap is significant, so the board needs a size. The custom, from the
# Educational Testing Service (ETS), is **MH D-DIF** $= -2.35 \ln(\text{OR})$. The factor converts
# to the "delta" scale on which ETS states difficulty. Negative values work against the focal group.
#
# | ETS class | the size of D-DIF is | what usually follows |
# | --- | --- | --- |
# | **A**, negligible | under 1, *or* not significant | keep the item |
# | **B**, moderate | between A and C | prefer another item, if there is one |
# | **C**, large | at least 1.5, *and* significantly above 1 | review; keep only if essential |
#
# "Significantly above 1" means by more than 1.645 standard errors:
# $(|\text{D-DIF}| - 1)/\text{SE} > 1.645$. The SE of D-DIF is 2.35 times that of $\ln(\text{OR})$,
# which comes from the formula of **Robins, Breslow and Greenland**. With $U = AD + \text{OR}\,BC$
# and $W = A + D + \text{OR}\,(B + C)$ in each table,
#
# $$\text{SE}^2(\ln \text{OR}) = \frac{\sum_s U_s W_s / N_s^2}{2\,(\sum_s A_s D_s / N_s)^2}.$$
#
# <details><summary><b>Derivation:</b> what that formula is for a single table</summary>
#
# With one table, $\text{OR} = AD/BC$, so $U = 2AD$ and the formula becomes $W/AD$. Write out $W$,
# and that is
#
# $$\frac1A + \frac1B + \frac1C + \frac1D,$$
#
# the variance of a log odds ratio that a logistic regression on the group would give. The long
# formula extends it to many tables, and stays right when each of them is small.
#
# </details>

# %%
U, W = A * D + odds_ratio * B * C, A + D + odds_ratio * (B + C)
log_se = np.sqrt(np.sum(U * W / N**2) / (2 * np.sum(A * D / N) ** 2))

low, high = odds_ratio * np.exp([-1.96 * log_se, 1.96 * log_se])
print(f"Odds ratio {odds_ratio:.2f}, 95% interval {low:.2f} to {high:.2f}")
print(f"D-DIF {-2.35 * np.log(odds_ratio):.2f}, SE {2.35 * log_se:.2f}")

# %% [markdown]
# The odds ratio of `hesse` may well be anything from 0.29 to 0.73, but hardly 1. Here are the
# library's sizes for all the changed items. The row of `hesse` has your D-DIF and your SE.

# %%
sizes = anchored.effects.droplevel("group").drop(unchanged)
sizes[["odds_ratio", "d_dif", "d_dif_se", "ets_class"]].round(2)

# %% [markdown]
# `quad`, `payflow` and `planning` are class C, all against the second batch. `hesse` works in its
# favour. At 1.85 it is large enough for C, but with a standard error of 0.56 we cannot be sure that
# it is above 1, so it is a B. The other four are class A, though with standard errors near 0.5 a
# moderate effect could hide among them.
#
# ## 3. Break it: match on a spoilt score
#
# We were lucky to know five clean items. Usually nobody does, and people are matched on the total
# of *all* items. The five unchanged questions then get tested too, which gives us a rare chance to
# catch the method out.
#
# **Predict:** the total now includes three items that were much harder for the second batch. What
# will that do to the fair ones?

# %%
naive = dk.mantel_haenszel(data)
naive.plot()

# %% [markdown]
# Now 9 items are flagged, and among them are `deriv` and `equations`, which were *the same for both
# batches*. Every mark but the three culprits lies to the right of zero.
#
# The hard items cost the second batch points. So of two students with the same total, the one from
# the second batch is the abler, and does better on every fair item. The score is **contaminated**,
# and real DIF in one direction has made false DIF in the other.
#
# The remedy is **purification**: take the flagged items out of the score, test all items again, and
# repeat until the list stops changing. A studied item still counts in its own score.

# %%
purified = dk.mantel_haenszel(data, purify=True)
print(purified.notes[0])
purified.plot()

# %% [markdown]
# The fair items are back around zero. The 4 that stay flagged are the very ones that we found with
# the anchors, and this time the method was not told which questions had been changed. Purification
# can work when most items are clean. If most were not, it could settle on the wrong ones.
#
# ## 4. Two rivals
#
# ### Logistic regression, for curves that cross
#
# MH adds the gaps up with their signs, so where two curves cross, the gaps cancel. **Logistic
# regression** can see that. With $S$ for the score, and $G$ for the group (1 if focal), fit three
# models of $\operatorname{logit} P(Y = 1)$:
#
# | model | predictors | if it fits better than the one before |
# | --- | --- | --- |
# | 0 | $S$ | |
# | 1 | $S$, $G$ | uniform DIF |
# | 2 | $S$, $G$, $S \times G$ | non-uniform DIF |
#
# Write $\ell_0$, $\ell_1$ and $\ell_2$ for the three log-likelihoods. Twice a gain, such as
# $2(\ell_1 - \ell_0)$, is a **likelihood-ratio** chi-square, with a degree of freedom for each
# added term. The *total* test compares model 2 with model 0. The price is an assumption that MH
# does without: that the log odds rise in a straight line with the score.
#
# The usual effect size is $\Delta R^2$, the gain from model 0 to model 2 in **Nagelkerke's $R^2$**.
# For $n$ people, and with $\ell_\varnothing$ for a model that has no predictor at all,
#
# $$R^2 = \frac{1 - e^{2(\ell_\varnothing - \ell)/n}}{1 - e^{2\ell_\varnothing/n}}.$$
#
# Like the $R^2$ of a linear regression, it runs from 0 to 1. Jodoin and Gierl (2001) call a gain
# moderate (B) from .035, and large (C) from .07. Here are the three p-values and the size, for our
# four items.

# %%
regression = dk.logistic(data, purify=True)
p_values = regression.contrasts["p"].droplevel("group").unstack()
gains = regression.effects.droplevel("group")[["r2_change_total", "jodoin_gierl_class"]]
p_values.loc[purified.flagged, ["total", "uniform", "nonuniform"]].join(gains).round(3)

# %% [markdown]
# All four have uniform DIF. The three of ETS class C are large by this rule too, but `hesse` is
# only an A. Two rules for size need not agree, so say which you used.
#
# `payflow` shows non-uniform DIF too (p = 0.002), which MH could not have told you: its answers
# rise with the *score* at different rates in the two batches. Take that as a lead. It is the
# smallest of 13 p-values, and it leans on the straight line, which matters most for an item that
# few people solve. Exercise 4.3 asks the same question of the trait itself, and finds much weaker
# evidence.
#
# ### SIBTEST, for groups that differ
#
# A score is ability plus luck. Take two people who both scored 10, one from a group that averages 7
# and one from a group that averages 13. The first has more probably been lucky, and the second
# unlucky. So the second is probably the abler, and will do better even on a fair item. This is
# **regression to the mean**.
#
# **SIBTEST** allows for it. It matches on the *other* items, and works in three steps.
#
# 1. Estimate the **true score** of the people in group $g$ who scored $s$: what they would average
#    over many such tests. **Kelley's formula** pulls $s$ toward the group's mean score $\bar s_g$,
#    and gives $T_{gs} = \bar s_g + \rho_g (s - \bar s_g)$. The **reliability** $\rho_g$ is the
#    share of the score's variance that is not luck.
# 2. The two groups' $T_{gs}$ differ. So move each group's pass rate $p_{gs}$ along its own trend,
#    to what it would be at the true score midway between them. Call the result $p^*_{gs}$.
# 3. Average the corrected gaps, each weighted by the share $w_s$ of people at that score:
#
# $$\hat\beta = \sum_s w_s\,(p^*_{Rs} - p^*_{Fs}).$$
#
# The test compares $(\hat\beta / \text{SE})^2$ with a chi-square on one degree of freedom.
# $\hat\beta$ is like the matched gap of lesson 01, but by tradition has the opposite sign: positive
# works against the focal group.
#
# <details><summary><b>Derivation:</b> the correction and the standard error</summary>
#
# Near score $s$, a group's pass rate rises with its true score at about the rate
#
# $$M_{gs} = \frac{p_{g,s+1} - p_{g,s-1}}{T_{g,s+1} - T_{g,s-1}}.$$
#
# Follow that line to the midpoint $T_s = (T_{Rs} + T_{Fs})/2$, and you have
# $p^*_{gs} = p_{gs} + M_{gs}(T_s - T_{gs})$. The lowest and highest scores lack a neighbour, and
# are left out. The gaps at different scores come from different people, so their variances add.
# With $v_{gs}$ for the variance of the $n_{gs}$ answers behind $p_{gs}$,
#
# $$\text{SE}^2 = \sum_s w_s^2 \left(\frac{v_{Rs}}{n_{Rs}} + \frac{v_{Fs}}{n_{Fs}}\right).$$
#
# </details>

# %%
sibtest = dk.sibtest(data, purify=True)
dk.compare({"MH": purified, "Logistic": regression, "SIBTEST": sibtest}).plot()

# %% [markdown]
# The three columns agree on every item. That proves less than it seems to. All three methods match
# on a sum score, so whatever is wrong with that score can mislead them together. The next section
# shows when it does.
#
# ## 5. Where the sum score fails
#
# The explorer simulates 1,000 people in each group. They answer some clean anchors, which have
# slope 1 and make up the score, and six studied items of slope 2. Four of those are clean, and two
# have DIF. So the score is *never contaminated* here: whatever goes wrong has another cause.
#
# **Predict.** The focal group is one SD lower, and there are only six anchors. How often will MH
# flag a clean item: 5% of the time, 15%, or more than half?

# %%
dk.explore.sum_score()

# %% [markdown]
# With equal groups and 30 anchors, all is well. Each method flags close to the promised 5% of the
# clean items (top right), and over 80% of those with DIF (bottom right).
#
# **Move.** Press the five named buttons from left to right. For the first four watch the Type I
# error, and for the last the power. Each time, ask which method you would trust.
#
# <details><summary><b>Explain</b> (open this when you have tried)</summary>
#
# 1. *Impact.* MH flags 16% of the clean items, and logistic regression 15%. That is regression to
#    the mean. SIBTEST corrects for it, and stays at 4%.
# 2. *Impact, short test.* A short score holds more luck. MH now flags 72.5% of the clean items, and
#    even SIBTEST 14%. Ignore the power: a method that flags nearly everything is bound to hit.
# 3. *Same, equal slopes.* MH is back at 5%, on the same short test. When all slopes are equal (the
#    Rasch model), the sum score holds all that the answers say about the trait, and matching on it
#    is exact. So the items at risk are those much steeper or flatter than the rest. SIBTEST's
#    correction is only approximate, and leaves it at 11%.
# 4. *Unequal SDs, short test.* A narrow group's scores are mostly luck, so its answers rise more
#    slowly with the score. Logistic regression takes that for non-uniform DIF, in 46.5% of the
#    clean items. In MH the gaps at low and at high scores cancel.
# 5. *Crossing curves.* The same cancelling now hides real DIF. Logistic regression finds 100% of
#    it. MH finds 6% and SIBTEST 5%, which is what they would flag with no DIF at all.
#
# </details>
#
# No method wins every round. The false alarms have one root: a score is not the trait. A larger
# sample does not help, as it only makes the false gap more significant. A longer test does, and so
# does a model that allows for the luck, as those of lesson 02 do.
#
# ## 6. More groups, more answers
#
# The tables need not be 2-by-2. The **generalised MH test (GMH)** makes the same comparison of
# observed with expected counts for several groups at once, with a degree of freedom for each focal
# group. For ordered answers, **Mantel's test** compares the *points* that a group earned with the
# points expected. (Some authors keep the name GMH for a test that treats the answers as unordered,
# and spends a degree of freedom on each category after the first.)
#
# `dk.mantel_haenszel` joins the two extensions: it counts points, in any number of groups. Here is
# a depression questionnaire, scored 0 to 3, in five ethnic groups.

# %%
screener = dk.mantel_haenszel(dk.datasets.phq9())
screener.table.loc[["mood", "energy", "concentration"], ["statistic", "df", "p"]].round(3)

# %% [markdown]
# With four focal groups there are 4 degrees of freedom. Of these three items only `energy` differs
# somewhere among the groups, and `screener.contrasts` would say where. Lesson 10 analyses these
# data in full.
#
# ### What do you tell the exam board?
#
# Send `quad`, `payflow` and `planning` back to the examiners as class C, and `hesse` as class B.
# Give your two reasons for trusting the matching score. The five questions known to be unchanged
# lead to the same list as purification does. And the batches are close in ability, so there is
# little regression to the mean. That three methods agree is no third reason, since they share that
# score. The examiners must still find *what* made the versions differ. And the board should not act
# on the list of nine: five of those items were only the shadow of the others.
#
# ## 7. Exercises
#
# ### Exercise 3.1: a paradox (4 minutes)
#
# Here are the tables of an item at two scores. Compute the MH odds ratio. Then add the two rows up
# and compute the odds ratio of that one table, to see what matching has done.
#
# | score | reference right | reference wrong | focal right | focal wrong |
# | --- | --- | --- | --- | --- |
# | low | 10 | 30 | 60 | 100 |
# | high | 120 | 40 | 35 | 5 |
#
# <details><summary>Hint</summary>
#
# Make `A`, `B`, `C` and `D` arrays of two numbers each, and use the formula of section 2.
#
# </details>

# %% tags=["stub"]
pooled = ...

# %% tags=["solution"]
A, B, C, D = np.array([[10, 30, 60, 100], [120, 40, 35, 5]]).T
N = A + B + C + D
pooled = np.sum(A * D / N) / np.sum(B * C / N)
print(f"Matched: {pooled:.2f}. Unmatched: {A.sum() * D.sum() / (B.sum() * C.sum()):.2f}")

# %%
check("3.1", pooled)

# %% [markdown] tags=["solution"]
# Matched, the odds ratio is 0.50, so the item favours the focal group. Unmatched it is 2.05, and
# seems to favour the reference group, most of whom have the high score. This is Simpson's paradox:
# a raw gap can even have the wrong sign.

# %% [markdown]
# ### Exercise 3.2: class three items (3 minutes)
#
# Give the ETS classes of these items in order, as one word such as `"ABC"`.
#
# | item | MH D-DIF | standard error | p |
# | --- | --- | --- | --- |
# | first | -1.7 | 0.6 | .005 |
# | second | -0.6 | 0.1 | < .001 |
# | third | 1.6 | 0.2 | < .001 |
#
# <details><summary>Hint</summary>
#
# Try the rule for A first, and then the one for C. Both go by size, whatever the sign.
#
# </details>

# %% tags=["stub"]
classes = ...

# %% tags=["solution"]
classes = "BAC"

# %%
check("3.2", classes)

# %% [markdown] tags=["solution"]
# The first has the largest effect, but is only 1.2 standard errors above 1, so it is a B. The
# second is beyond doubt and too small to matter. The third is 3 standard errors above 1, and DIF in
# favour of the focal group counts like any other.

# %% [markdown]
# ### Exercise 3.3: a fair item in class C (5 minutes)
#
# The cell below draws a large sample from a short test with impact and **no DIF**. Its first item
# is much steeper than the other six. Run MH, matching on all items, and give the MH D-DIF of
# `item01`. Predict its sign first.
#
# <details><summary>Hint</summary>
#
# D-DIF is the `effect` column of the result's `.table`.
#
# </details>

# %%
one_steep = dk.Items(slope=[2.5, 1, 1, 1, 1, 1, 1], difficulty=[0, -1.5, -1, -0.5, 0.5, 1, 1.5])
fair = dk.Design(sizes=(20_000, 20_000), items=one_steep, means=(0, -1.5)).sample(seed=1)

# %% tags=["stub"]
false_dif = ...

# %% tags=["solution"]
steep = dk.mantel_haenszel(fair)
false_dif = steep.table.loc["item01", "effect"]
print(f"MH D-DIF {false_dif:.2f}, class {steep.effects.loc[('item01', 'focal'), 'ets_class']}")
print("Flagged by the Wald test:", dk.wald(fair, model="2pl").flagged)

# %%
check("3.3", false_dif)

# %% [markdown] tags=["solution"]
# D-DIF is -1.79, class C, for an item that is perfectly fair. At each score the focal people are
# the less able, and a steep item notices that best. Having 40,000 people only makes the false
# verdict surer. The Wald test, which matches on the trait, flags nothing. A board that dropped such
# items would be throwing away its most informative ones.

# %% [markdown]
# Which of this lesson's exercises have you got right?

# %% tags=["nbval-ignore-output"]
check_lesson(3)

# %% [markdown]
# ## Take-aways
#
# - MH pools a 2-by-2 table for each score into one test and one odds ratio. The ETS classes need
#   both size and significance.
# - DIF in the matching score gives fair items false DIF the other way. Purify, or use anchors.
# - MH and SIBTEST miss curves that cross. Logistic regression finds them.
# - With impact or unequal SDs, and above all on a short test, equal scores are not equal traits,
#   and fair items get flagged.
#
# Next, [lesson 04](04_improved_wald.ipynb) compares the item curves themselves.
#
# ## Bonus: why the studied item is in its own score
#
# Under the Rasch model, the chance of a row of answers with sum $s$ is
#
# $$\prod_j \frac{e^{Y_j(\theta - b_j)}}{1 + e^{\theta - b_j}}
# = \frac{e^{s\theta}}{\prod_j (1 + e^{\theta - b_j})} \; e^{-\sum_j Y_j b_j}.$$
#
# The trait appears only in the first factor, which is the same for all rows with that sum. So among
# people with the same $s$, *which* items they solved does not depend on $\theta$, and impact can do
# no harm. The argument covers only the items that are in the sum. Leave the studied item out, and
# its answer depends on $\theta$ again. With unequal slopes, $\sum_j a_j Y_j$ takes the place of
# $s$, and the plain sum is no longer enough.
#
# ## References
#
# - Holland, P. W., and Thayer, D. T. (1988). Differential item performance and the Mantel-Haenszel
#   procedure. In Wainer and Braun (eds), *Test Validity*, 129-145. Erlbaum.
# - Jodoin, M. G., and Gierl, M. J. (2001). Evaluating Type I error and power rates using an effect
#   size measure with the logistic regression procedure for DIF detection. *Applied Measurement in
#   Education*, 14, 329-349.
# - Mantel, N. (1963). Chi-square tests with one degree of freedom: Extensions of the
#   Mantel-Haenszel procedure. *Journal of the American Statistical Association*, 58, 690-700.
# - Robins, J., Breslow, N., and Greenland, S. (1986). Estimators of the Mantel-Haenszel variance
#   consistent in both sparse data and large-strata limiting models. *Biometrics*, 42, 311-323.
# - Shealy, R., and Stout, W. (1993). A model-based standardization approach that separates true
#   bias/DIF from group ability differences and detects test bias/DTF as well as item bias/DIF.
#   *Psychometrika*, 58, 159-194.
# - Swaminathan, H., and Rogers, H. J. (1990). Detecting differential item functioning using
#   logistic regression procedures. *Journal of Educational Measurement*, 27, 361-370.
# - Zieky, M. (1993). Practical questions in the use of DIF statistics in test development. In
#   Holland and Wainer (eds), *Differential Item Functioning*, 337-347. Erlbaum. The ETS classes.
