# %% [markdown]
# # 11 · Plan a study, and run your own simulation
#
# The counselling service of lesson 00 wants a firmer answer than 243 women and 73 men could give.
# It will pay for a new study of its questionnaire, and the form has one box that you must fill in:
# *number of participants*. Too few, and "no DIF found" will mean nothing. Too many, and the money
# is wasted. What do you write?
#
# In this lesson you will
#
# - estimate a sample size by hand from a pilot study, and then by simulation,
# - see what buys power besides more people,
# - design a simulation that compares methods, one of them your own, and
# - say how far its results can be trusted.
#
# **You need** Wald-1 ([lesson 04](04_improved_wald.ipynb)), adjustment for many tests
# ([lesson 05](05_likelihood_ratio.ipynb)) and anchors ([lesson 06](06_anchors.ipynb)).
# **Time:** 45 minutes.
#
# > **On Binder**, ten idle minutes discard your work. Keep it with *File → Download*, and bring it
# > back with the upload arrow above the file list.
#
# ## 1. A first answer by hand
#
# "How many people?" has no answer until you say what you must not miss. Choose the **smallest DIF
# that matters**, and choose it on grounds of harm. Do not take the largest effect in the pilot,
# which is probably large partly by luck. We take 0.64 in log odds, which is 1.5 on the ETS delta
# scale of [lesson 03](03_matching_on_the_score.ipynb), where large DIF begins. We want the
# customary power of 80%, at the .05 level.
#
# What the pilot *is* good for is the standard error (SE). In the Rasch model the Wald test flags an
# item when its estimated DIF is more than 1.96 SEs from zero. The estimate is roughly normal around
# the truth, and its SE shrinks with the square root of the sample size. That gives a whole power
# curve. With $\Phi$ for the normal distribution function, and $z = \text{DIF} / \text{SE}$,
#
# $$\text{power} = \Phi(z - 1.96) + \Phi(-z - 1.96).$$
#
# The two terms are the chances of clearing the bar on the right side and on the wrong one.

# %%
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.stats import norm, ttest_ind

import difkit as dk
from difkit.exercises import check, check_lesson
from difkit.methods.one_item import item_difference

pilot = dk.datasets.verbal_aggression()
bus_items = [item for item in pilot.items if item.startswith("S1")]
fit = dk.fit_irt(pilot, "rasch", anchors=bus_items)
se = np.sqrt(item_difference(fit, "S2DoScold")[1][1, 1])  # of the difference in its intercept

people = np.arange(100, 2001, 4)
z = 0.64 / (se * np.sqrt(316 / people))
curve = pd.DataFrame({"S2DoScold": norm.sf(1.96 - z) + norm.cdf(-1.96 - z)}, index=people)
print(f"SE in the pilot: {se:.2f}. Power with its 316 people: {curve.loc[316, 'S2DoScold']:.0%}")
dk.charts.column_lines(curve, "Power to find DIF of 0.64", "People in all", "Power")

# %% [markdown]
# The pilot had a 46% chance of finding such DIF in this item: a coin toss. The curve climbs fast
# and then flattens, so the last few points of power are the dearest.
#
# If the truth lay exactly on the bar of 1.96 SEs, half of the estimates would clear it. For 80% to
# do so, the truth must lie 0.84 SEs beyond the bar, since 80% of a normal distribution lies above
# -0.84. So the DIF must be 2.8 SEs, and
#
# $$n = n_\text{pilot} \left(\frac{2.8 \times \text{SE}_\text{pilot}}{\text{DIF}}\right)^2.$$

# %%
print(f"People needed: {316 * (2.8 * se / 0.64) ** 2:.0f}")

# %% [markdown]
# About 710, in the pilot's proportions. Mind the square: DIF of half the size takes four times the
# people.
#
# The formula covers one item, one parameter and one unadjusted test. A real analysis has many
# items, perhaps selected anchors, and an adjustment. For that we simulate.
#
# ## 2. The same answer by simulation
#
# A **design** is a recipe for data sets: the groups, the items, and the DIF. `Design.from_fit`
# takes every number in a fit for the truth. So **do not give it `fit`** from section 1. There each
# studied item has its own estimate for men and for women, and all 18 pairs differ a little by
# chance. The design would count that noise as 18 items with DIF. You would plan a far larger study
# to find it, and have no clean item on which to measure Type I error.
#
# Start instead from a fit with all items equal, which gives realistic items and no DIF. Then name
# the anchors, and put the DIF that matters into three items of middling difficulty.

# %%
no_dif = replace(dk.Design.from_fit(dk.fit_irt(pilot, "rasch")), anchors=bus_items)
design = no_dif.with_dif(["S2DoScold", "S2WantShout", "S3DoCurse"], difficulty=0.64)

study = dk.simulate(design, {"Wald": dk.wald}, replications=50, seed=1)
print("Power with 316 people: {:.0%} ({:.0%} to {:.0%})".format(*study.rate("Wald", "power")))

# %% [markdown]
# The simulation gives 50%, and its interval covers your 46%. `dk.sample_size` repeats this at other
# sizes. It doubles the sample until the power is reached, and then closes in.

# %%
from difkit.charts.power import search_for_size

plan = dk.sample_size(design, power=0.8, replications=40, seed=1)
print(plan)
search_for_size(plan.table)

# %% [markdown]
# Each point is a size that it tried, and the bars are 95% intervals. It settles on 720 people,
# close to the formula. Type I error stays near 5% throughout. Always look: power is easy to get
# from a test that flags everything.
#
# Do not copy that number to its last digit. The bars of several neighbouring sizes cross the 80%
# line, so any of them could be the answer.
#
# ### How many replications?
#
# A simulated rate is an estimate, and its uncertainty is called **Monte Carlo error**. If each of
# $R$ replications gives one yes or no, with chance $p$, the 95% margin is
#
# $$1.96\sqrt{p\,(1 - p) / R}.$$
#
# For a power of 80%, that is 12 points with 40 replications, and 2.5 points with 1,000. Several
# items in each data set help, though less than as many new data sets would, since they share their
# anchors and err together. `difkit`'s intervals allow for that. We use few replications to keep the
# lesson quick. For the form, use 1,000.
#
# ## 3. What else buys power?
#
# The explorer draws the whole curve for a plainer test: twelve 2PL items, two of them with DIF in
# difficulty. It runs 40 replications at each of five sizes.
#
# **Predict.** With 1,000 people, rank these from the most harmful to the least: DIF of half the
# size; groups of nine to one; one anchor in place of four; adjusting for many tests.

# %%
dk.explore.power_curve()

# %% [markdown]
# With equal groups, 1,000 people give a power of 85%. Each step along the axis doubles the sample.
#
# **Move.** Press each of the four presets. Read the power at 1,000 people, and see where the curve
# crosses the target. Then go back to **Reset**, and raise **Anchors** from 4 to 8.
#
# <details><summary><b>Explain</b> (open this when you have tried)</summary>
#
# - *Half the DIF* is worst, at 20%. The curve moves two steps to the right: four times the people,
#   as the formula said.
# - *Nine to one* leaves 36%. A gap's variance goes with $1/n_R + 1/n_F$, which the smaller group
#   dominates. Split 900 to 100, a thousand people are worth 360 in equal groups.
# - *One anchor* leaves 62%, because its noise enters every comparison. Going from four anchors to
#   eight gains little, and each extra one might be contaminated.
# - *Adjusted* leaves 68%. `dk.simulate` and `dk.sample_size` use raw p-values unless you say
#   otherwise, but `dk.wald` flags by Benjamini-Hochberg. **Plan for the rule that you will use.**
#
# </details>
#
# ## 4. Run your own simulation
#
# The service has another question. Its staff would like to check each year's answers themselves,
# with something simpler than IRT. Would Mantel-Haenszel do? Would a t-test on each item?
#
# Write down five things before any code (Morris, White and Crowther, 2019):
#
# | | in this study |
# | --- | --- |
# | **aim** | learn which simple method can stand in for Wald-1 |
# | **data** | the design above with 300 women and 300 men, and three amounts of impact |
# | **target** | whether each item has DIF |
# | **methods** | t-test and Mantel-Haenszel, with Wald-1 as the benchmark |
# | **performance** | Type I error first, then power, with intervals and a count of failures |
#
# Vary what you expect to break a method. Here that is impact, which the t-test ignores. A method of
# your own is any function that takes the data and returns a p-value for each item.


# %%
def t_test(data):
    women, men = (data.answers[data.membership == group] for group in (0, 1))
    return ttest_ind(women, men).pvalue


methods = {"t-test": t_test, "Mantel-Haenszel": dk.mantel_haenszel, "Wald": dk.wald}
grid = [
    replace(design, sizes=(300, 300), means=(0, impact), condition={"impact": impact})
    for impact in (0.0, 0.5, 1.0)
]
comparison = dk.simulate(grid, methods, replications=30, seed=1)

errors = comparison.summary.query("outcome == 'type_1_error'")
errors = errors.pivot_table("estimate", "impact", "method", sort=False)
dk.charts.column_lines(errors, "False flags", "Impact: the men's mean", "Type I error")

# %% [markdown]
# Without impact all three methods are near 5%. With it the t-test flags 99% of the clean items at
# the far end, and the other two do not move. A simulation with only the first condition would have
# approved the t-test. Now look at the middle condition in full.

# %%
rows = comparison.where(impact=0.5).summary.query("outcome in ['type_1_error', 'power']")
rows.set_index(["outcome", "method"]).sort_index()[["estimate", "low", "high", "failures"]].round(2)

# %% [markdown]
# Mantel-Haenszel and Wald-1 both keep their level, and their power is alike, with overlapping
# intervals. So Mantel-Haenszel will do for the staff. The t-test gets things backwards. The men's
# higher trait cancels the three harder items, so it flags the clean items far more often than those
# with DIF.
#
# All methods saw the same data sets, which makes their differences more precise. No replication
# failed. When some do, report how many: they are seldom a random few, and `comparison.failures`
# gives the reasons. And the verdict covers only what you simulated, here uniform DIF in Rasch
# items.
#
# For a full-size study, use every core and save as you go. After an interruption, the same call
# carries on where it stopped.
#
# ```python
# dk.simulate(grid, methods, replications=1000, seed=1, workers=-1, folder="my_study")
# ```
#
# ## 5. Break it: plan for a kinder world than the real one
#
# Every number so far assumes that the six bus items are clean. Suppose that two of them have the
# same DIF as the studied items.
#
# **Predict:** will four times as many people make up for it?

# %%
unlucky = design.with_dif(["S1WantScold", "S1DoScold"], difficulty=0.64)
for total in (800, 3200):
    sized = unlucky.resized(total)
    run = dk.simulate(sized, {"Wald": dk.wald}, replications=30, seed=1)
    power, error = (run.rate("Wald", outcome) for outcome in ("power", "type_1_error"))
    print(f"{total:,} people:", end=" ")
    print("power {:.0%} ({:.0%} to {:.0%}),".format(*power), end=" ")
    print("Type I error {:.0%} ({:.0%} to {:.0%})".format(*error))

# %% [markdown]
# With 800 people, power is down to 57%, because the anchors have absorbed a third of the DIF. More
# people bring it back, but they raise Type I error from 17% to 56%. The two intervals are far
# apart. The bias is the same at any size, and a larger study is only surer of it. **People cure
# noise, not bias.** Try your plan in a few unkind worlds, and with `anchors="select"` if you will
# be selecting.
#
# ### What do you write on the form?
#
# Recruit equal groups, plan for the adjustment, and leave a margin above 80%. Check the final
# number with a new seed, since a search tends to stop at a size that was lucky.

# %%
final = replace(design, sizes=(450, 450))
run = dk.simulate(final, {"Wald": dk.wald}, replications=100, seed=2, adjust="bh")
print("Power: {:.0%} ({:.0%} to {:.0%})".format(*run.rate("Wald", "power")))

# %% [markdown]
# > We will recruit 450 women and 450 men. In 100 data sets simulated from the Rasch fit to our
# > pilot, with DIF of 0.64 in three items of middling difficulty and six clean anchors, the Wald
# > test with Benjamini-Hochberg adjustment at .05 found 88% of the DIF. Power will be lower for
# > items that few people endorse. We will check the anchors, and a panel will review each flagged
# > item for bias.
#
# ## 6. Exercises
#
# ### Exercise 11.1: a rare answer (4 minutes)
#
# Only 9% of the pilot said yes to `S3DoShout`. Use the formula of section 1 to find how many
# people, in the pilot's proportions, give 80% power for DIF of 0.64 in *that* item.
#
# <details><summary>Hint</summary>
#
# Only the standard error changes. `item_difference` gives a covariance matrix, so take a root.
#
# </details>

# %% tags=["stub"]
needed = ...

# %% tags=["solution"]
rare_se = np.sqrt(item_difference(fit, "S3DoShout")[1][1, 1])
needed = 316 * (2.8 * rare_se / 0.64) ** 2
print(f"SE {rare_se:.2f}, people {needed:.0f}")

# %%
check("11.1", needed)

# %% [markdown] tags=["solution"]
# About 1,500, twice as many. An item that nearly everyone answers alike says little about anyone.
# If the rare answers matter most, as they can in screening, plan for those items.

# %% [markdown]
# ### Exercise 11.2: enough replications (3 minutes)
#
# You want to show that a new test's Type I error is 5%, within a 95% margin of one point (0.01).
# Each replication tests one clean item. How many replications do you need?
#
# <details><summary>Hint</summary>
#
# Set the margin of section 2 equal to 0.01, and solve for $R$.
#
# </details>

# %% tags=["stub"]
replications = ...

# %% tags=["solution"]
replications = 0.05 * 0.95 * (1.96 / 0.01) ** 2
print(f"{replications:.0f}")

# %%
check("11.2", replications)

# %% [markdown] tags=["solution"]
# It takes 1,825. With 100 the margin is over 4 points, so a study of that size cannot tell a Type I
# error of 5% from one of 8%. Remember that when you read other people's tables.

# %% [markdown]
# ### Exercise 11.3: if the men do not come (5 minutes)
#
# The service recruits its 900 people, but 750 are women and 150 men. Estimate the power of the
# planned analysis, adjustment included, as a share. Use 50 replications and `seed=2`.
#
# <details><summary>Hint</summary>
#
# Adapt the last cell of section 5. The women are the reference group, and come first in `sizes`.
#
# </details>

# %% tags=["stub"]
lopsided_power = ...

# %% tags=["solution"]
lopsided = replace(design, sizes=(750, 150))
run = dk.simulate(lopsided, {"Wald": dk.wald}, replications=50, seed=2, adjust="bh")
lopsided_power = run.rate("Wald", "power").estimate
print(f"{lopsided_power:.3f}")

# %%
check("11.3", lopsided_power)

# %% [markdown] tags=["solution"]
# Power falls to 59%, for the same money. By the rule of section 3, these 900 are worth 500 in equal
# groups. Set a target for each group, and keep recruiting until the smaller one reaches it.

# %% [markdown]
# Which of this lesson's exercises have you got right?

# %% tags=["nbval-ignore-output"]
check_lesson(11)

# %% [markdown]
# ## Take-aways
#
# - Plan for the smallest DIF that matters. Half the DIF takes four times the people.
# - The smaller group sets the power. So do the item, the anchors and the adjustment.
# - Simulate the analysis that you will really run, and read Type I error before power.
# - Give every simulated rate its interval, its number of replications and its failures.
# - A plan is only as good as its design. More people do not cure a bias.
#
# Next, [lesson 12](12_many_covariates.ipynb) looks for DIF along many variables at once.
#
# ## References
#
# - Morris, T. P., White, I. R., and Crowther, M. J. (2019). Using simulation studies to evaluate
#   statistical methods. *Statistics in Medicine*, 38, 2074-2102.
# - Harwell, M., Stone, C. A., Hsu, T.-C., and Kirisci, L. (1996). Monte Carlo studies in item
#   response theory. *Applied Psychological Measurement*, 20, 101-125.
# - `docs/simulation.md` describes designs with guessing, ordered items and more groups.
