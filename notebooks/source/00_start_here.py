# %% [markdown]
# # 00 · Start here
#
# A counselling service wants to screen students with a questionnaire on verbal aggression, and to
# read men's and women's scores on one scale. You have to sign it off. Suppose that a man and a
# woman are *equally* aggressive. Is each question as likely to get a yes from him as from her?
#
# Where it is not, the item has **differential item functioning**, or **DIF**, and its answers
# carry something about the group besides the trait that you meant to measure.
#
# In this lesson you will
#
# - find out by simulation when a test for DIF can be trusted,
# - run the recommended analysis, `dk.detect`, on the real questionnaire, and
# - see the one assumption on which its verdict rests.
#
# **You need** a little Python and the idea of a p-value. **Time:** 10 minutes to your first real
# result (sections 1 to 3), and 20 more for the rest.
#
# > **On Binder**, ten idle minutes discard your work. Keep it with *File → Download*, and bring it
# > back with the upload arrow above the file list.
#
# ## 1. Check your set-up
#
# Click the cell below and press **Shift + Enter**. Do the same for each cell as you reach it.

# %% tags=["nbval-ignore-output"]
import numpy as np

import difkit as dk
from difkit.exercises import check, check_environment, check_lesson

check_environment()

# %% [markdown]
# A line that starts with ✗ tells you what to mend. If Python finds no `difkit` at all, close
# JupyterLab and start it with `make lab`.
#
# ## 2. Can the test be trusted?
#
# Real data never tell you which items have DIF, so you try a method first on data that you made
# yourself. The explorer below invents a test of 20 items and two groups to take it: a **reference**
# group, and a **focal** group that is compared with it. Each person has a **latent trait**, the
# ability or attitude that the items measure and that nobody sees directly.
#
# Six items are given DIF and ten are left clean. The last four are **anchors**: clean items that
# the method is told to trust, so that it can tell who is equal to whom.
#
# The method is the **improved Wald test**. It fits a curve for each item in each group, and
# **flags** an item if its curves differ at p < .05. Two numbers say how well it does:
#
# - **Type I error** is the share of clean items that it flags. The test promises 5%.
# - **Power** is the share of items with DIF that it flags. More is better.
#
# **Predict** before you run the cell. Which of these will do the test most harm?
#
# 1. The focal group's trait is more spread out.
# 2. The focal group's trait is much lower on average. Such a real difference is called **impact**.
# 3. The focal group is 100 of the 1,000 people, not 500.

# %%
dk.explore.latent_sd()

# %% [markdown]
# On the left are the two groups, at first almost alike. On the right, the test flags about 4% of
# the clean items and 73% of those with DIF. Nothing is looked up: each move simulates 100 data
# sets, called **replications**, and fits every one. The line across the end of each bar shows how
# far chance may have moved it.
#
# The simulated people keep their luck while you move a slider, so any change is the slider's doing.
# **New draws** gives you other people, and shows how much is chance.
#
# **Move.** Press **Wide focal group**, **Large impact** and **Small focal group** in turn, and
# watch both bars. Then stay on the last and drag **People in all** until the power is back.
#
# <details><summary><b>Explain</b> (open this when you have tried)</summary>
#
# Type I error stays near 5% every time. The test estimates each group's mean and spread, so it
# does not mistake a difference between *people* for a difference between *items*.
#
# Power is another matter. The wide group leaves it at 74%, and the large impact lowers it to 64%,
# as few focal people now get the harder items right. The small group cuts it to 40%. A comparison
# is only as sharp as its smaller side: at nine to one it takes about 2,500 people to match what
# 1,000 did in equal groups.
#
# So with a small focal group, "not flagged" is weak evidence that an item is fair.
#
# </details>
#
# ## 3. The real questionnaire
#
# Psychology students in Belgium read about four frustrating situations, such as a bus that fails to
# stop (S1), a train missed through a clerk's mistake (S2) and a shop that closes in their face
# (S3). Would they curse, scold or shout? Would they *want* to? So `S2WantShout` asks whether you
# would want to shout at the clerk. "Yes" and "perhaps" count as 1, and "no" as 0.

# %%
data = dk.datasets.verbal_aggression()
print(len(data.items), "items:", *data.items[:4], "...")
print("Groups:", data.groups, data.group_sizes)

# %% [markdown]
# There are 24 items, 243 women and only 73 men: a small focal group, so expect modest power.
#
# For real data, use **`dk.detect`**, the recommended analysis. Like the Wald test it compares the
# groups' curves, and it also says how large each difference is, and how sure. `dk.detect(data)`
# alone would choose the model and the anchors for you. Today we make both choices ourselves, so
# that you can see what they do. With so few men we take the simplest model, the **Rasch** model, in
# which items differ only in how easy they are to agree with. And we *assume* that the six bus items
# work alike for men and women.

# %%
bus_items = [item for item in data.items if item.startswith("S1")]
result = dk.detect(data, anchors=bus_items, model="rasch")
result.plot()

# %% [markdown]
# Each row is an item. A mark to the right of zero means that men say yes more often than equally
# aggressive women, and a mark to the left, less often. The line through a mark is its **95%
# interval**: the true gaps that the data leave plausible.
#
# The diamonds are the 2 flagged items. With 18 tests, chance alone would often give one p below
# .05, so `difkit` adjusts the p-values for their number before it flags. That is why a line can
# miss zero without earning a diamond.
#
# How large are their differences?

# %%
result.table.loc[result.flagged, ["effect", "effect_low", "effect_high", "size"]].round(2)

# %% [markdown]
# Men more readily say that they *do* curse or scold the clerk. On `S2DoScold` the gap is 0.22, or
# 22 more yeses in a hundred. The next two columns are its interval, from 0.10 to 0.34. With 73 men,
# that is a wide range. Never read a difference without its interval.
#
# Here are the curves behind that finding, beside those of an item that leans the other way but was
# not flagged.

# %%
result.plot_curves(["S2DoScold", "S2WantShout"])

# %% [markdown]
# Pick any point on the horizontal axis: that is one level of aggression. The height of a curve
# there is the chance of a yes. Without DIF, the two curves would coincide. On the left the men's
# dashed curve runs above the women's, and on the right it runs below.
#
# **That is a whole DIF analysis, and your ten minutes are up.** The rest of the lesson looks inside
# it.
#
# ## 4. Count the false alarms yourself
#
# The explorer holds no magic. Draw a data set, test it, keep the p-values of the clean items, and
# repeat. Type I error is the share of them below .05.

# %%
design = dk.designs.harpole(sizes=(500, 500), dif_size=0.5)

p_values = []
for replication in range(50):
    sample = design.sample(seed=(1, replication))
    table = dk.wald(sample, anchors=design.anchors, model="2pl").table
    p_values.append(table.loc["item07":"item16", "p"])  # the ten clean items

print(f"Type I error: {np.mean(np.array(p_values) < 0.05):.3f}")

# %% [markdown]
# The simulated items differ in steepness as well, so here the model is the **2PL**, which allows
# that. `dk.simulate` runs the same loop for you, and adds a 95% interval.

# %%
study = dk.simulate(design, {"Wald": dk.wald}, replications=50, seed=1)
study.summary.set_index("outcome").loc[["type_1_error"], ["estimate", "low", "high"]].round(3)

# %% [markdown]
# The two estimates agree, and the interval covers the promised .05.
#
# ## 5. Break it: trust other anchors
#
# In the simulation the anchors were clean because we made them so. In the questionnaire we only
# hoped. **Predict:** what will be flagged if a colleague trusts the twelve *Do* items instead?

# %%
do_items = [item for item in data.items if "Do" in item]
rival = dk.detect(data, anchors=do_items, model="rasch")
rival.plot()

# %% [markdown]
# The same answers now give 8 flagged items, and all of their marks lie to the left of zero. Your
# colleague has declared that men's extra yeses on the *Do* items are real aggression. The model
# obeys, and raises its estimate of the men's trait:

# %%
for name, analysis in [("bus items", result), ("Do items", rival)]:
    mean, se = analysis.fit.groups.loc["male", ["mean", "mean_se"]]
    print(f"Men's mean with the {name} as anchors: {mean:.2f}, give or take {1.96 * se:.2f}")

# %% [markdown]
# The women's mean is fixed at 0, and the men's has moved from 0.18 to 0.74. "Give or take" is the
# 95% interval again: 1.96 standard errors to each side. The first interval covers zero, and the
# second does not. Such aggressive men ought to *want* to shout and curse more than they say, so now
# the *Want* items look faulty.
#
# The data show that *Do* and *Want* items disagree about the men. They cannot show which kind is
# right. **DIF is always relative to the anchors**, which is why choosing them gets a lesson of its
# own.
#
# If you name no anchors, `dk.detect` trusts the largest set of items that agree with each other. It
# also repeats the analysis in other reasonable ways, and tells you if they disagree.

# %%
unaided = dk.detect(data, model="rasch")
print("Flagged:", *unaided.flagged)
unaided.sensitivity[["n_flagged", "agrees"]]

# %% [markdown]
# Each row is another analysis. `n_flagged` counts its flags, and `agrees` says whether they are the
# same items. Here they seldom are. That is the right warning for a questionnaire whose items fall
# into two camps of twelve. Lessons 02 to 06 explain each row.
#
# ### What do you tell the counselling service?
#
# Not "two items are biased". DIF is a statistical finding. **Bias** is the judgement that its
# cause has nothing to do with what the test should measure. Take the flagged items to people who
# know the subject, and ask: is the step from wanting to doing part of the aggression that we mean
# to screen for? If it is, the questionnaire may need two scores. If not, some items need rewriting.
# Until then, be wary of one cut-off for men and women.
#
# ## 6. Exercises
#
# Replace each `...` and run the check below it. Two decimals are always enough. The cell
# `check_lesson(0)`, after the last exercise, lists those that you have got right. Worked answers
# are in the `solutions` folder.
#
# ### Exercise 0.1: power by hand (5 minutes)
#
# You can recruit 750 people for the reference group and 250 for the focal group. Adapt the loop of
# section 4, with the same 50 seeds and `dif_size=0.5`, to estimate the **power** as a share.
#
# <details><summary>Hint</summary>
#
# Two things change: the sizes, and the rows that you keep. The items with DIF are `item01` to
# `item06`.
#
# </details>

# %% tags=["stub"]
power = ...

# %% tags=["solution"]
unequal = dk.designs.harpole(sizes=(750, 250), dif_size=0.5)

p_values = []
for replication in range(50):
    sample = unequal.sample(seed=(1, replication))
    table = dk.wald(sample, anchors=unequal.anchors, model="2pl").table
    p_values.append(table.loc["item01":"item06", "p"])  # the six items with DIF

power = np.mean(np.array(p_values) < 0.05)
print(f"Power: {power:.3f}")

# %%
check("0.1", power)

# %% [markdown] tags=["solution"]
# Power and Type I error are the same count, made on different items. At three to one the test finds
# 67% of the DIF, between what you saw for equal groups and for nine to one. If you can choose whom
# to recruit, recruit for the smaller group.

# %% [markdown]
# ### Exercise 0.2: a third opinion (4 minutes)
#
# Another colleague trusts the twelve *Want* items. Predict whether the men's latent mean will now
# be above or below the one from the bus items. Then find it, with the Rasch model.
#
# <details><summary>Hint</summary>
#
# Section 5 has all the pieces: a list of anchors, `dk.detect`, and `.fit.groups`.
#
# </details>

# %% tags=["stub"]
mens_mean = ...

# %% tags=["solution"]
want_items = [item for item in data.items if "Want" in item]
third = dk.detect(data, anchors=want_items, model="rasch")
mens_mean = third.fit.groups.loc["male", "mean"]
print(f"Men's mean: {mens_mean:.2f}. Flagged: {', '.join(third.flagged)}")

# %%
check("0.2", mens_mean)

# %% [markdown] tags=["solution"]
# The men's mean falls to -0.10, give or take 0.39, so they now look no different from the women.
# Men of that level should act no more than women do, so now 7 of the *Do* items are flagged. Three
# sets of anchors have given three answers to "are the men more aggressive?". Always report which
# anchors you used, and why.

# %% [markdown]
# Which of this lesson's exercises have you got right?

# %% tags=["nbval-ignore-output"]
check_lesson(0)

# %% [markdown]
# ## Take-aways
#
# - An item has DIF when people who are equal on the trait, but in different groups, answer it
#   differently. A difference in the trait itself is impact.
# - With clean anchors and the right model, the Wald test kept its Type I error near 5% when groups
#   differed in mean, spread or size. Its power depends heavily on the smaller group.
# - `dk.detect` is the analysis to start with. Read each effect with its interval.
# - Every verdict is relative to the anchors, and a flag starts a review; it does not end one.
#
# ## References
#
# - Harpole, J. K. (2015). *A Bayesian MIMIC Model for Testing Non-uniform DIF in Two and Three
#   Groups*. Dissertation, University of Kansas. The source of the simulated test.
# - Smits, D. J. M., De Boeck, P., and Vansteelandt, K. (2004). The inhibition of verbally
#   aggressive behaviour. *European Journal of Personality*, 18, 537-555. The questionnaire data,
#   which come here from the R package psychotools.
# - Woods, C. M., Cai, L., and Wang, M. (2013). The Langer-improved Wald test for DIF testing with
#   multiple groups. *Educational and Psychological Measurement*, 73, 532-547.
