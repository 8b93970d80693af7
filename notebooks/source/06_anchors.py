# %% [markdown]
# # 06 · Anchors
#
# Return to the mathematics exam of lesson 01, and suppose that nobody had recorded which questions
# were the same for both batches. The software asks for anchors, so a colleague gives it the first
# three questions. His report says that the second batch was much weaker, and that *every other
# question* has DIF. Do you send that to the exam board?
#
# In this lesson you will
#
# - work out what a faulty anchor does to every other item,
# - find good anchors by eye, and then by a vote among the items,
# - compare three ways to select anchors with what `dk.detect` does, and
# - meet the case that no method can solve.
#
# **You need** Wald-1 ([lesson 04](04_improved_wald.ipynb)) and the likelihood-ratio test
# ([lesson 05](05_likelihood_ratio.ipynb)). **Time:** 55 minutes.
#
# > **On Binder**, ten idle minutes discard your work. Keep it with *File → Download*, and bring it
# > back with the upload arrow above the file list.
#
# ## 1. Anchors choose the zero
#
# Here is his analysis. We use the Rasch model for the exam, because it makes the arithmetic of
# anchors plain: an item has only a difficulty, and a link is only a shift.

# %%
import numpy as np
import pandas as pd

import difkit as dk
from difkit.exercises import check, check_lesson

exam = dk.datasets.math_exam()
first_three = ["quad", "deriv", "elasticity"]
hasty = dk.wald(exam, first_three, "rasch")


def second_batch(result):
    """Its mean, and how far the 95% interval reaches to each side."""
    mean, se = result.fit.groups.loc["2", ["mean", "mean_se"]]
    return f"{mean:.2f}, give or take {1.96 * se:.2f}"


print("Second batch's mean:", second_batch(hasty))
hasty.plot()

# %% [markdown]
# All 10 studied items are flagged, and 8 of them in favour of the second batch, whose mean is put
# at -0.58. Its interval is well clear of zero, but an interval allows only for chance, and not for
# a wrong anchor. Many flags on the same side should make you suspect the yardstick.
#
# To see what the data say *before* any anchors are chosen, fit each batch on its own scale, and
# take each item's **gap**: its difficulty in the second batch minus that in the first.

# %%
separate = dk.fit_irt(exam, "rasch", anchors=[]).items
b = separate["difficulty"].unstack()
gap = (b["2"] - b["1"]).sort_values()
dk.charts.column_dots(gap.to_frame("gap"), "Before any anchors", "Difficulty, second minus first")

# %% [markdown]
# Nine items huddle between -0.5 and 0.1. `hesse` lies a little below them, and three lie far above.
#
# Each fit gave its own batch a mean of zero. If the second batch is really stronger by $\mu_F$,
# every item looks easier for it by that much. So
#
# $$\text{gap}_j = \text{DIF}_j - \mu_F.$$
#
# We know the 13 gaps, and want 14 numbers: each item's DIF, and $\mu_F$. Add any amount to $\mu_F$
# and to every DIF, and the gaps stay as they are. So more students would not help. **Anchors supply
# the missing equation.** They declare that their own DIF is zero, so $\mu_F$ is minus their average
# gap, and every other item's DIF is its distance from that average.

# %%
for trusted in [["deriv"], ["quad"], first_three]:
    fitted = dk.fit_irt(exam, "rasch", trusted).groups.loc["2", "mean"]
    print(f"By hand {-gap[trusted].mean():5.2f}, library {fitted:5.2f}: {', '.join(trusted)}")

# %% [markdown]
# With one anchor the two agree exactly. With several they differ a little, because the fit does not
# weight them all equally.
#
# Now you can see what went wrong. `quad` is the furthest outlier of all. An anchor with DIF is
# called **contaminated**, and it does not keep its fault to itself. Its DIF, divided by the number
# of anchors, is booked as impact, and then turns up *with the opposite sign in every other item*.
#
# ## 2. Pick anchors yourself
#
# This simulated test has 12 items and 1,000 people in each group. Four items have DIF, and you are
# not told which. Choose three anchors from the menus.
#
# **Predict.** When you change an anchor, will the other marks move one by one, or all together?

# %%
dk.explore.pick_anchors()

# %% [markdown]
# Each mark is an item's estimated DIF. The anchors sit at zero because you said so, which proves
# nothing about them. With the first three as anchors, 8 of the 9 others are flagged.
#
# **Move.**
#
# 1. Change the anchors until you believe the picture. Then set **The truth** to *revealed*, and see
#    whether you have won. (For a short cut, compare **The first three, revealed** with **The last
#    three, revealed**.)
# 2. With the truth showing, choose the three worst anchors that you can. Does the result look
#    any less tidy?
# 3. Press **New draws**, which hides the truth, and play again.
#
# <details><summary><b>Explain</b> (open this when you have tried)</summary>
#
# 1. The studied items move together, since anchors only choose the zero. The winning move is to
#    take all three from the *largest cluster*. In the first game, items 04, 05 and 06 leave just
#    the four true DIF items flagged, and bring the estimated focal mean from -0.60 to within 0.1 of
#    its true 0.
# 2. Items 01, 02 and 07 all have DIF. As anchors they make all 8 clean items look faulty, and the
#    remaining DIF item look clean. The picture is just as tidy: a mirror image of the truth.
#
# </details>
#
# ## 3. How much harm? Carroll's study
#
# Carroll (2015) tried this on Wald-1 at the scale of a state testing programme: 50 3PL items, and
# 17,806 people in three groups or 35,457 in six. Of ten anchors, she gave DIF to none, two or five.

# %%
from difkit.charts.anchoring import contamination_quartiles

published = dk.published("carroll_quartiles")
contamination_quartiles(published)

# %% [markdown]
# With clean anchors the test keeps its promise, and she found a power of 90% or more. With three
# groups, two bad anchors raise the median Type I error from 2.5% to 7.5%, and five raise it to
# 32.5%.
#
# Six groups look safer, but take care. Her rates appear to count each comparison of an item in one
# focal group, and only one or two groups had DIF, so more groups dilute the count. A large sample
# is no defence either. It shrinks the standard errors and leaves the anchors' bias as it was.
#
# `difkit` stores its own rerun of her design. Her model multiplies slopes by 1.702, a common
# convention, and the rerun tries it both with and without that factor.

# %%
rerun = dk.reproduced("carroll_quartiles")
rerun["source"] = rerun["metric"].map({1.702: "rerun, slopes x 1.702", 1: "rerun, slopes x 1"})
medians = pd.concat([published.assign(source="published"), rerun]).query("statistic == 'median'")
medians.pivot_table("estimate", ["groups", "bad_anchors"], "source").round(3)

# %% [markdown]
# Read down each column: the pattern is the same. Error is near the promised level or below with
# clean anchors, and climbs with contamination. Read across, and the sizes differ. With her stated
# factor and two bad anchors, the rerun's errors are well above hers, for a reason that we have not
# established. Her warning stands either way.
#
# Her second finding was about *who* has the DIF. What matters is the share of all people who are in
# groups with DIF, more than the number of such groups. An anchor's curve is a compromise among all
# the groups, and a large group pulls it further than a small one. Here is that finding in the
# rerun.

# %%
rates = dk.reproduced("carroll_shares").query("metric == 1.702 and outcome == 'type_1_error'")
by_share = rates.pivot_table("estimate", "dif_percent", "bad_anchors").add_suffix(" bad anchors")
dk.charts.column_lines(
    by_share, "Who has the DIF", "% of people in groups with DIF", "Type I error"
)

# %% [markdown]
# With clean anchors the line is level. With five bad ones, the error climbs from 17% to 41% as the
# share goes from 5% to 35%. The two 95% intervals, in the columns `low` and `high` of `rates`,
# reach only about 2 points to each side.
#
# She also reported a little more error when the group with DIF was an able one than when it was
# weak: 16% against 14%. The rerun leans the same way, but has too few such data sets to confirm so
# small a difference.
#
# ## 4. Let the items vote
#
# In the game you looked for the largest cluster. That is a method, and it rests on an assumption:
# **clean items agree with each other, and they outnumber any set of DIF items that agree.**
#
# Try every possible zero, $m$. An item's misfit there is its distance from $m$ in standard errors,
# squared. It gives $m$ a vote of 1 if the misfit is zero, and less as the misfit grows:
#
# $$\chi^2_j(m) = \left(\frac{\text{gap}_j - m}{\text{SE}_j}\right)^2, \qquad
# \text{votes}(m) = \sum_j e^{-\chi^2_j(m) / 3}.$$
#
# With the 3 in that formula, an item three SEs away has only a twentieth of a vote. So an outlier
# has no pull, as it would have on an average.

# %%
se = np.sqrt((separate["intercept_se"] ** 2).groupby("item").sum())  # of each gap
zeros = np.linspace(-1.5, 2.5, 201)
votes = pd.Series([np.exp(-(((gap - zero) / se) ** 2) / 3).sum() for zero in zeros], index=zeros)

misfit = ((gap - votes.idxmax()) / se) ** 2
print(f"Best zero: {votes.idxmax():.2f}. Closest items:", *sorted(misfit.nsmallest(4).index))
dk.charts.column_lines(votes.to_frame("votes"), "The vote", "Gap taken as zero", "Votes")

# %% [markdown]
# The high peak at -0.24 is the huddle of nine. The low one on the right is `quad` and `planning`,
# which agree with each other but are outvoted. The four items closest to the winner become the
# anchors.
#
# This is the **sparse link**, which `dk.select_anchors` and `dk.wald` use by default. It looks for
# the scale on which DIF is rare. That idea is shared with *alignment* (Asparouhov and Muthén, 2014)
# and with the Gini criterion (Strobl and others, 2021). The name and this formula are `difkit`'s
# own, so describe them if you publish.
#
# The library goes a little further than your cell. For the 2PL it searches over a stretch as well
# as a shift. With several groups it adds up each item's misfit over them. It ranks the items in a
# way that does not depend on which group you call the reference, and first merges any answer
# categories that a group hardly used. It then keeps the best fifth of the items, and at least four
# if the test has eight or more.
#
# Two older strategies start from a test of each item with **all other items as its anchors**, a
# yardstick that the DIF items contaminate.
#
# - **Rank** (Woods, 2009) keeps the few items with the smallest statistics in that test.
# - **Purification**, as in lesson 03, drops the flagged items from the anchors, tests again, and
#   repeats until nothing changes.
#
# Since the record of unchanged questions does exist, we can mark their work.

# %%
strategies = ["sparse", "rank", "purify"]
choices = {name: dk.select_anchors(exam, strategy=name, model="rasch") for name in strategies}
choices["on record"] = ["deriv", "elasticity", "integral", "equations", "lagrange"]

for name, chosen in choices.items():
    result = dk.wald(exam, chosen, "rasch")
    print(f"{name}: anchors {', '.join(sorted(chosen))}")
    print(f"    mean {second_batch(result)}; flags {', '.join(result.flagged)}")

# %% [markdown]
# The sparse link picks the same four items as your vote. Working blind, all three strategies flag
# `quad`, `planning` and `payflow`, as the recorded anchors do, and none flags an unchanged
# question. Two also flag `hesse`. Under the sparse link it just misses, with an adjusted p of
# 0.052. Selection has a price there. The four anchors were looked at before they were chosen, so
# the adjustment counts 13 tests and not 9.
#
# They agree less about impact. The second batch's mean runs from 0.02 to 0.35, against 0.14 from
# the record. Each interval reaches about a quarter to each side, and takes its anchors as given. So
# the sparse link finds the second batch clearly stronger, while the rank strategy finds no
# difference at all. A few anchors are less likely to be contaminated, but they make a noisier zero.
# If the group difference is what you are after, report how it moves with the anchors.
#
# When someone hands you anchors, you can test each against the selected ones:

# %%
print("Suspect anchors:", dk.check_anchors(exam, first_three, "rasch").suspects)

# %% [markdown]
# ## 5. What `dk.detect` does
#
# Selecting four anchors leaves two things undone. The anchors themselves get no test. And the
# intervals treat the choice as certain, although other choices were nearly as good. `dk.detect`
# mends both.
#
# 1. **It links by a majority.** It lists many sets that hold more than half of the items. A set
#    scores well if its items agree on a link, and if it leaves few out. The best set links the
#    groups.
# 2. **It keeps the doubt.** Each set gets a weight $w_k$ from its score, and gives its own link
#    $m_k$. Their spread about the weighted mean $\bar m$ is added to the variance that chance alone
#    would give:
#
# $$\text{SE}^2 = \text{SE}^2_\text{chance} + \sum_k w_k\,(m_k - \bar m)^2.$$
#
# 3. **It tests every item**, against the other linking items, with the score test of lesson 05.
#
# The second step is known as **model averaging** (Buckland, Burnham and Augustin, 1997).
#
# <details><summary><b>Derivation:</b> adding the variances, and joining the tests</summary>
#
# Suppose that set $k$ is the right one with the chance $w_k$. The true link then differs from
# $\bar m$ for two reasons: $m_k$ differs from $\bar m$, and $m_k$ is only an estimate. The variance
# of a mixture is the average variance within its parts, plus the variance between their means.
# Those are the formula's two terms. An item's effect moves with the link, so it inherits the second
# term too.
#
# With slopes in the model, an item gets more than one test. A test for a shift alone is the most
# powerful if the DIF is uniform, and is blind to crossing curves, which a wider test sees. The
# **Cauchy combination** (Liu and Xie, 2020) joins their p-values into one. It turns each into
# $\tan\big((\tfrac12 - p)\pi\big)$, takes a weighted average, and turns that back. The smallest p
# dominates the average, so little is lost by not knowing beforehand which test to use.
#
# </details>

# %%
verdict = dk.detect(exam, model="rasch")
print("Second batch's mean:", second_batch(verdict))
verdict.table.loc[verdict.flagged, ["effect", "effect_low", "effect_high", "size"]].round(2)

# %% [markdown]
# It flags the same four items as the recorded anchors. The three that were harder for the second
# batch are large, and the interval of `hesse` lies on the other side of zero. The interval for the
# mean covers the estimates of all four analyses of section 4.
#
# The explorer sets `dk.detect`, which is told nothing, against Wald-1 with the 2PL and
# Mantel-Haenszel. Those two are given four named anchors. Two of the 12 items have DIF.
#
# **Predict**, from lessons 02 and 03 and from this one. Which method will impact mislead? Which
# will guessing? Which will bad anchors?

# %%
dk.explore.three_verdicts()

# %% [markdown]
# When every assumption holds, all three find most of the DIF, and the interval of each Type I error
# reaches down to about 5%. There are only 15 replications, so read the intervals and not the ends
# of the bars.
#
# **Move.** Press the four presets from left to right. Look at Type I error first, and only then at
# power.
#
# <details><summary><b>Explain</b> (open this when you have tried)</summary>
#
# - *Impact.* Mantel-Haenszel flags too many clean items. Four anchors make a short score, and equal
#   scores are then not equal traits.
# - *Impact and guessing.* Wald-1 joins it, because its 2PL has the wrong shape. `dk.detect` chooses
#   a model with guessing, and keeps its level. It finds less of the DIF now, but the others' higher
#   power comes with their false alarms.
# - *Two bad anchors.* Both methods that trust the names flag most of the clean items, and miss the
#   DIF. `dk.detect` never saw the names.
# - *Crossing curves.* Mantel-Haenszel misses them, and the other two do not.
#
# </details>
#
# So start with `dk.detect`. It still assumes that most items are clean, and the next section takes
# that away.
#
# ## 6. Break it: DIF in most items
#
# One exam is an anecdote. The explorer simulates 2PL tests of 12 items, with 500 people a group. It
# runs Wald-1 with four anchors that were named in advance, and with four from each strategy.
#
# **Predict.** Selection should beat named anchors when those are contaminated. Can clean named
# anchors ever beat selection by much?

# %%
dk.explore.contamination()

# %% [markdown]
# With two DIF items and clean anchors, every method finds all the DIF, and Type I error stays under
# 10%. Selection runs a little higher, partly because it takes the best-looking clean items out of
# the count.
#
# **Move.**
#
# 1. Press **Two bad anchors**, and then **Two that cancel**.
# 2. Press **Reset**, and raise **Other items with DIF** a step at a time. Where does selection
#    fail? The last step is the preset **DIF in most items**.
#
# <details><summary><b>Explain</b> (open this when you have tried)</summary>
#
# 1. Two bad anchors make the named set flag 65% of the clean items, and cut its power to 57%. The
#    sparse link ignores the names, and stays at 6%. Rank does worse, at 15%, as its first test is
#    contaminated too. When the two faults point opposite ways they largely cancel, and the named
#    set's error falls to 16%.
# 2. At six items of twelve the two camps are tied, and selection flags over half of the clean
#    items. At seven, every strategy flags over 90% of the *clean* items and misses nearly all of
#    the DIF. It has found the largest cluster, as it was told to. The named anchors are still
#    right.
#
# </details>
#
# Could a cleverer method do better? Here are two worlds. In the first, the groups are equal and
# eight items of twelve are harder for the focal group. In the second, the focal group is weaker and
# the *other four* items are easier for it.

# %%
from difkit.simulation.practice import practice_design

most = practice_design(12, dif_items=8, dif_size=0.7, impact=0)
few = practice_design(12, impact=-0.7).with_dif(most.anchors, difficulty=-0.7)

first, second = most.sample(seed=1).answers, few.sample(seed=1).answers
print(f"{np.sum(first != second)} of {first.size:,} answers differ")

# %% [markdown]
# The two worlds give the very same answers, so any method must give both the same verdict, and be
# wrong about one. **No method can tell DIF in most items from impact.** Selection simply assumes
# the world with less DIF, and so does `dk.detect`.
#
# That assumption is often reasonable, but think of a test in which most items are wordy, taken in a
# second language. Only knowledge from outside the answers helps then: which items have no words, or
# were left unchanged.
#
# ### What do you tell the exam board?
#
# Not what your colleague wrote. His anchors included the worst item in the exam. Say instead that
# `quad`, `planning` and `payflow` were harder for the second batch under each reasonable choice of
# anchors, that `hesse` was probably easier, and that nothing suggests a weaker batch. Then have the
# examiners compare the versions. In any study:
#
# 1. Name anchors from what you know about the items, if you can, and check them.
# 2. Otherwise let `dk.detect` link the groups, or select anchors, and say how.
# 3. Try other choices, as the `.sensitivity` of its result does, and report what changes.
#
# ## 7. Exercises
#
# ### Exercise 6.1: follow the contamination (3 minutes)
#
# In a Rasch test the focal mean is truly -0.3. Two of five anchors are 0.6 harder for the focal
# group. With equal weights and a huge sample, what will the focal mean be estimated as, and what
# DIF in difficulty will a clean studied item seem to have? Give `[mean, dif]`.
#
# <details><summary>Hint</summary>
#
# Use the equation of section 1 to write down the five anchors' gaps, and a clean item's.
#
# </details>

# %% tags=["stub"]
apparent = ...

# %% tags=["solution"]
anchor_gaps = np.array([0.6, 0.6, 0, 0, 0]) + 0.3
apparent = [-anchor_gaps.mean(), 0.3 - anchor_gaps.mean()]
print(np.round(apparent, 2))

# %%
check("6.1", apparent)

# %% [markdown] tags=["solution"]
# The mean comes out at -0.54, and every clean item seems easier for the focal group by 0.24. So
# anchors that work against a group make it look weaker *and* make the rest of the test look as if
# it favoured that group.

# %% [markdown]
# ### Exercise 6.2: rank by hand (4 minutes)
#
# Take lesson 00's questionnaire, `dk.datasets.verbal_aggression()`. Run `dk.likelihood_ratio` with
# `anchors="all_others"` and the Rasch model, and list the five items that the rank strategy keeps.
#
# <details><summary>Hint</summary>
#
# A column of `.table` has a method `.nsmallest`. The names are in its `.index`.
#
# </details>

# %% tags=["stub"]
ranked = ...

# %% tags=["solution"]
aggression = dk.datasets.verbal_aggression()
all_others = dk.likelihood_ratio(aggression, "all_others", "rasch")
ranked = all_others.table["statistic"].nsmallest(5).index
print("By hand:", *sorted(ranked))
print("Library:", *sorted(dk.select_anchors(aggression, 5, "rank", "rasch")))

# %%
check("6.2", ranked)

# %% [markdown] tags=["solution"]
# Rank keeps the items nearest to the *average* item. Here that is a mixture of three *Do* and two
# *Want* items, from between the two camps that you met in lesson 00.

# %% [markdown]
# ### Exercise 6.3: does the verdict hold? (5 minutes)
#
# On the same questionnaire, select anchors with `"sparse"`, `"rank"` and `"purify"`, leaving their
# number to the library, and run Wald-1 with each. Use the Rasch model throughout. How many items
# does each flag? Give the three counts in that order.
#
# <details><summary>Hint</summary>
#
# Adapt the loop of section 4.
#
# </details>

# %% tags=["stub"]
n_flagged = ...

# %% tags=["solution"]
n_flagged = []
for strategy in strategies:
    chosen = dk.select_anchors(aggression, strategy=strategy, model="rasch")
    flagged = dk.wald(aggression, chosen, "rasch").flagged
    n_flagged.append(len(flagged))
    print(f"{strategy}:", *flagged)

# %%
check("6.3", n_flagged)

# %% [markdown] tags=["solution"]
# They flag 5, 1 and 5 items, and no item is on all three lists. Unlike the exam, this questionnaire
# has no clear majority of items that agree, and only 73 men. The honest report says that *Do* and
# *Want* items differ from each other, and names no single item as the culprit.

# %% [markdown]
# Which of this lesson's exercises have you got right?

# %% tags=["nbval-ignore-output"]
check_lesson(6)

# %% [markdown]
# ## Take-aways
#
# - The data give each item's DIF only up to a constant. The anchors choose the constant.
# - A contaminated anchor biases the impact and every other item, and more people do not help.
# - Selection trusts the largest set of items that agree. It works well when DIF is in a clear
#   minority.
# - `dk.detect` links by a majority, tests every item, and widens its intervals by the doubt about
#   that majority.
# - No method can tell DIF in most items from impact. That takes knowledge of the items.
# - Report your anchors, how you chose them, and what changes with others.
#
# Next, [lesson 07](07_mimic.ipynb) writes the same model as a regression.
#
# ## References
#
# - Asparouhov, T., and Muthén, B. (2014). Multiple-group factor analysis alignment. *Structural
#   Equation Modeling*, 21, 495-508.
# - Bechger, T. M., and Maris, G. (2015). A statistical test for differential item pair functioning.
#   *Psychometrika*, 80, 317-340. On why only differences in DIF can be known.
# - Buckland, S. T., Burnham, K. P., and Augustin, N. H. (1997). Model selection: An integral part
#   of inference. *Biometrics*, 53, 603-618.
# - Carroll, H.-F. C. (2015). *An Examination of the Improved Wald Test for Differential Item
#   Functioning Detection with Multiple Groups*. Dissertation, University of Kansas.
# - Kopf, J., Zeileis, A., and Strobl, C. (2015). Anchor selection strategies for DIF analysis:
#   Review, assessment, and new approaches. *Educational and Psychological Measurement*, 75, 22-56.
#   `dk.select_anchors` offers their strategies too.
# - Liu, Y., and Xie, J. (2020). Cauchy combination test. *Journal of the American Statistical
#   Association*, 115, 393-402.
# - Strobl, C., Kopf, J., Kohler, L., von Oertzen, T., and Zeileis, A. (2021). Anchor point
#   selection: Scale alignment based on an inequality criterion. *Applied Psychological
#   Measurement*, 45, 214-230.
# - Woods, C. M. (2009). Empirical selection of anchors for tests of differential item functioning.
#   *Applied Psychological Measurement*, 33, 42-57.
