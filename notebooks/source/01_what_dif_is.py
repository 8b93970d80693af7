# %% [markdown]
# # 01 · What DIF is
#
# A university set a mathematics exam to 729 students in two batches, one after the other. Five of
# the 13 questions were the same for both, and eight were set differently. Suppose that students
# from the second batch now complain: *our questions were harder*. A colleague shrugs: students
# chose their batch, and perhaps the weaker ones put it off. You chair the exam board. Who is right?
#
# In this lesson you will
#
# - tell a difference between people (**impact**) from a difference between items (**DIF**),
# - state the definition of DIF, and split a raw gap into the two parts,
# - recognise uniform, non-uniform and mixed DIF, and
# - say what it takes to get from DIF to **bias**.
#
# **You need** logistic regression and a little pandas. **Time:** 40 minutes.
#
# > **On Binder**, ten idle minutes discard your work. Keep it with *File → Download*, and bring it
# > back with the upload arrow above the file list.
#
# ## 1. The raw gap
#
# The data are real, from the University of Innsbruck. Each row is a student, and each question, or
# **item**, is scored 1 for solved and 0 otherwise. Start where anyone would, with the pass rates.

# %%
import numpy as np
from scipy.special import expit  # the logistic function, 1 / (1 + exp(-x))

import difkit as dk
from difkit.exercises import check, check_lesson

data = dk.datasets.math_exam()
exam = data.to_frame()
exam["group"] = np.where(exam["batch"] == "1", "first batch", "second batch")

solved = exam.groupby("group")[list(data.items)].mean().T
dk.charts.column_dots(solved, "Pass rates", "Share who solved the item")

# %% [markdown]
# On most items the two marks are close. Two stand out: `quad` was solved by 71% of the first batch
# and 37% of the second, and `planning` by 59% and 26%.
#
# We call the first batch the **reference** group, $R$, and the second, whose treatment is in
# question, the **focal** group, $F$. Every gap in this lesson is focal minus reference, so the
# **raw gap** on `planning` is -0.33. Chance could hardly have moved it by more than 0.07.
#
# A raw gap settles nothing. A harder question would produce it, and so would weaker students.
#
# ## 2. Compare like with like
#
# The way out is to compare students who are *equally good at mathematics*. We cannot see ability,
# but the five unchanged items give a rough measure of it. Call their sum the **matching score**,
# and look at `planning` among students with the same score.

# %%
unchanged = ["deriv", "elasticity", "integral", "equations", "lagrange"]
exam["score"] = exam[unchanged].sum(axis=1)

matched = exam.pivot_table("planning", index="score", columns="group")
dk.charts.column_lines(matched, "planning, like with like", "Matching score", "Share who solved it")

# %% [markdown]
# Both lines climb: better students solve the item more often. If your colleague were right, the two
# lines would lie on top of each other, and the second batch would merely have more of its students
# at the left end. Instead its line is lower at every score. Of those who scored 3, 62% of the first
# batch solved `planning`, and 21% of the second.
#
# To put one number on it, average the six gaps. At score $s$, write $p_{Rs}$ and $p_{Fs}$ for the
# two pass rates, and $w_s$ for the share of the *focal* group that has this score. The **matched
# gap** is
#
# $$\text{STD P-DIF} = \sum_s w_s\,(p_{Fs} - p_{Rs}).$$
#
# The literature calls it the **standardization index**. Other students would have given another
# value, so we also compute its standard error (SE). The estimate plus and minus 1.96 SEs is a **95%
# interval**: the range of true gaps that these data leave plausible.

# %%
gaps = matched["second batch"] - matched["first batch"]
weights = exam.loc[exam["group"] == "second batch", "score"].value_counts(normalize=True)
matched_gap = (gaps * weights).sum()


def margin_of(item):
    """1.96 standard errors of an item's matched gap."""
    se_of_rates = exam.pivot_table(item, index="score", columns="group", aggfunc="sem")
    variance_of_gaps = (se_of_rates**2).sum(axis=1)
    return 1.96 * np.sqrt((weights**2 * variance_of_gaps).sum())


print(f"Matched gap: {matched_gap:.2f}, give or take {margin_of('planning'):.2f}")
print(exam.groupby("group")["score"].mean().round(1).to_string())

# %% [markdown]
# The matched gap is -0.34, give or take 0.07. That is far from zero, and matching has explained
# none of the raw gap away. It could not have: on the unchanged items the second batch did no worse
# than the first.
#
# <details><summary><b>Derivation:</b> the standard error of the matched gap</summary>
#
# A pass rate $p$ among $n$ people has a variance of about $p(1-p)/n$. The twelve pass rates come
# from different people, so their variances add. Multiplying a gap by $w_s$ multiplies its variance
# by $w_s^2$. If we take the weights as fixed,
#
# $$\text{SE}^2 = \sum_s w_s^2
# \left(\frac{p_{Rs}(1-p_{Rs})}{n_{Rs}} + \frac{p_{Fs}(1-p_{Fs})}{n_{Fs}}\right).$$
#
# </details>
#
# ### The definition
#
# Write $Y_{ij}$ for the answer of person $i$ to item $j$, and $g$ for the group. Write $\theta$
# (theta) for the **latent trait**: the ability or attitude that the test is meant to measure, and
# of which our score was a rough copy. Item $j$ is free of DIF if
#
# $$P(Y_{ij} = y \mid \theta, g) = P(Y_{ij} = y \mid \theta)
# \quad \text{for every answer } y, \text{ every } \theta \text{ and every group } g.$$
#
# In words: **once you know the trait, the group tells you nothing more about the answer.** If this
# fails anywhere, the item has **differential item functioning**. If it holds for every item, the
# test has **measurement invariance**.
#
# The definition says nothing about how $\theta$ is distributed. The groups may differ in their mean
# $\mu_g$ or their standard deviation $\sigma_g$ as much as they like. That is **impact**, and a
# good test ought to show it.
#
# ## 3. Split a gap in two
#
# To see both at work, we need a world in which $\theta$ is known. Let the chance of a right answer
# be a logistic regression on the trait. We call it the **item curve**, and books call it the *item
# characteristic curve* or *item response function*. The logit of a chance $P$ is its log odds,
# $\ln(P / (1 - P))$.
#
# $$\operatorname{logit} P(Y_{ij} = 1 \mid \theta) = a_j(\theta - b_j).$$
#
# The **difficulty** $b_j$ is the trait level that gives an even chance, and the **slope** $a_j$
# says how fast the chance rises. Without DIF, both groups have the same curve.
#
# Our invented focal group has two handicaps. Its mean is 0.5 lower (impact), and the item is 0.4
# harder for it (DIF).

# %%
rng = np.random.default_rng(1)
theta_reference = rng.normal(0.0, 1, 1_000_000)
theta_focal = rng.normal(-0.5, 1, 1_000_000)


def pass_rate(theta, difficulty):
    return expit(1.5 * (theta - difficulty)).mean()


reference = pass_rate(theta_reference, difficulty=0.0)
focal_if_fair = pass_rate(theta_focal, difficulty=0.0)  # focal people, reference curve
focal = pass_rate(theta_focal, difficulty=0.4)
print(f"Reference {reference:.2f}, focal if fair {focal_if_fair:.2f}, focal {focal:.2f}")

# %% [markdown]
# The middle number is the one that real data never show: how the focal group would do on the
# reference group's curve. It cuts the gap in two. From the first number to the second only the
# *people* change, and from the second to the third only the *item* does.

# %%
from difkit.irt.known_item import KnownItem, split_gap

print(f"By hand: impact {focal_if_fair - reference:.2f}, DIF {focal - focal_if_fair:.2f}")

gap = split_gap(KnownItem(slope=1.5, difficulty=0.0), KnownItem(1.5, 0.4), mean=-0.5)
print(f"Library: impact {gap.impact:.2f}, DIF {gap.dif:.2f}, raw gap {gap.raw:.2f}")

# %% [markdown]
# The library integrates where we simulated, and agrees. Of a raw gap of -0.22, impact accounts for
# -0.13 and DIF for -0.09.
#
# The DIF part is the distance between the two groups' curves, $P_F$ and $P_R$, averaged over the
# focal group's people. Write $E_F$ for that average. It comes in two forms:
#
# $$\text{signed} = E_F\big[P_F(\theta) - P_R(\theta)\big], \qquad
# \text{unsigned} = E_F\big|P_F(\theta) - P_R(\theta)\big|.$$
#
# These are the **expected score differences** (Meade, 2010). In the signed one, gains and losses
# can cancel. Your matched gap in section 2 was an estimate of it, and it is the *effect* that
# lesson 00 plotted.
#
# ## 4. Three kinds of DIF
#
# The explorer does that sum as you drag. The reference group stays at mean 0 and SD 1, and its
# curve has a slope of 1.5.
#
# **Predict.** An item has a raw gap of exactly zero. Can it still have DIF? Try to think of two
# different ways.

# %%
dk.explore.impact_and_dif()

# %% [markdown]
# At first the groups share one curve (top left) and one distribution (below it), so all the bars
# are zero. The first bar is always the sum of the next two. The last is the **unsigned** DIF: the
# average distance between the curves, whichever is on top.
#
# **Move.**
#
# 1. Press **Impact only** and then **Uniform DIF**. Compare the raw gaps. Which picture moved?
# 2. Press **Hidden DIF**, and then **Non-uniform DIF**. Why is each raw gap zero?
# 3. Stay on the last, and drag **Impact** from end to end. Whom does the item favour?
# 4. Press **Mixed DIF**, and find where the curves cross.
#
# <details><summary><b>Explain</b> (open this when you have tried)</summary>
#
# 1. Both raw gaps are -0.15. In one the people moved, in the other the curve. Pass rates cannot
#    tell a fair item from a faulty one.
# 2. In *Hidden DIF* a stronger focal group meets a harder item, and the two cancel. In
#    *Non-uniform DIF* the curves cross in the middle of the group: the weak gain what the strong
#    lose. The signed DIF is zero, but the unsigned is 0.12.
# 3. That depends on where the focal people are. The flatter curve helps a weak group and hurts a
#    strong one, so the DIF bar changes sign although the item stays the same.
# 4. They cross at -0.4, so the item works against most of the focal group, but not all of it.
#
# </details>
#
# | kind of DIF | what differs | the curves | in a regression on $\theta$ |
# | --- | --- | --- | --- |
# | **uniform** | difficulty | shifted; one is higher everywhere | a main effect of group |
# | **non-uniform** | slope | cross at the common difficulty | an interaction with group |
# | **mixed** | both | cross somewhere else | both |
#
# Many authors call any difference in slope non-uniform, mixed DIF included. "Uniform" means
# constant in *log odds*. In probability, the gap is widest in the middle and fades at both ends.
#
# ## 5. Break it: give every item DIF
#
# So far we had a fair yardstick: the true $\theta$, or five unchanged items. Take it away. Here are
# two worlds with a test of ten items. In one, the test is fair and the focal group is 0.5 lower. In
# the other, the groups are equal and *every* item is 0.5 harder for the focal group.
#
# **Predict:** how many people would you need to tell the two apart?

# %%
items = dk.Items(slope=np.full(10, 1.5), difficulty=np.linspace(-1, 1, 10))
all_impact = dk.Design(sizes=(50_000, 50_000), items=items, means=(0, -0.5))
no_impact = dk.Design(sizes=(50_000, 50_000), items=items, means=(0, 0))
all_dif = no_impact.with_dif(no_impact.item_names, difficulty=0.5)

first, second = all_impact.sample(seed=1).answers, all_dif.sample(seed=1).answers
print(f"{np.sum(first != second)} of {first.size:,} answers differ")

# %% [markdown]
# No sample is large enough. Given the same luck, the two worlds produce the very same answers,
# because the curve depends only on $\theta - b_j$: lowering everyone's trait and raising every
# difficulty are one and the same move.
#
# So a DIF analysis finds items that behave differently *from the rest of the test*. A handicap that
# all items share passes for impact. Every method has to assume that some items are clean, the
# **anchors**, and the best reasons for trusting them come from outside the answers. In the exam we
# had such a reason: five questions were the same for everybody.
#
# ## 6. DIF is not yet bias
#
# Why would equally able people answer differently? Because the item draws on something *besides*
# the trait, and the groups differ in that. This is the **multidimensional account** of DIF
# (Ackerman, 1992), and the extra something is called a *secondary dimension*. Here are two items
# from a general knowledge quiz taken by Bavarian students, with men as the reference group. We
# match on the total, in bands of five, of which the first and the last take in the tails.

# %%
quiz = dk.datasets.spisa()
answers = quiz.to_frame()
answers["band"] = 5 * (answers[list(quiz.items)].sum(axis=1).clip(15, 35) // 5)

left, right = (
    dk.charts.column_lines(
        answers.pivot_table(item, index="band", columns="gender", observed=True),
        quiz.labels[item],
        "Total score (start of band)",
        "Share right",
    ).properties(width=270)
    for item in ["economy1", "culture7"]
)
(left | right).resolve_scale(y="shared")

# %% [markdown]
# On the left, men recognise a photograph of a car maker's chief executive far more often than women
# with the same total. On the right, women more often know where a Thomas Mann novel is set. Both
# gaps are beyond chance, by the test of lesson 03, so both items have DIF. Is either *biased*?
#
# The data cannot say. **Bias** is the judgement that the extra something is irrelevant to the
# test's purpose. If general knowledge is meant to span business and literature, both items may
# belong, and what matters is the balance of topics. If the left one stood in a test of economic
# reasoning, knowing a face would be beside the point, and it should go.
#
# | | is a fact about | is shown by |
# | --- | --- | --- |
# | **impact** | the people | a difference in the trait |
# | **DIF** | the item | different answers at the same trait |
# | **bias** | the item and the test's purpose | DIF, and a review that finds its cause irrelevant |
#
# ### What do you tell the exam board?
#
# The students have a case. Equally able students solved `planning` far less often in the second
# batch, and which batch you sat in is no part of mathematical ability. Next, have the examiners lay
# the two versions side by side and find what made one harder. Check the other changed items too,
# before anyone adjusts a mark: some may have favoured the second batch.
#
# ## 7. Exercises
#
# ### Exercise 1.1: the other direction (4 minutes)
#
# The item `hesse` was changed as well. Compute its matched gap as in section 2: second batch minus
# first, weighted by the second batch.
#
# <details><summary>Hint</summary>
#
# Make a new pivot table for `hesse`. The `weights` stay as they are.
#
# </details>

# %% tags=["stub"]
hesse_gap = ...

# %% tags=["solution"]
hesse = exam.pivot_table("hesse", index="score", columns="group")
hesse_gap = ((hesse["second batch"] - hesse["first batch"]) * weights).sum()
print(f"{hesse_gap:.2f}, give or take {margin_of('hesse'):.2f}")

# %%
check("1.1", hesse_gap)

# %% [markdown] tags=["solution"]
# The gap is 0.11 in favour of the second batch, give or take 0.06. DIF in opposite directions
# partly cancels in the total, though here it makes up for only a third of `planning`.
# [Lesson 03](03_matching_on_the_score.ipynb) turns this comparison into a test, and grades its
# size.

# %% [markdown]
# ### Exercise 1.2: who is hurt? (4 minutes)
#
# An item has $a = 1.2$ and $b = 0.5$ in the reference group, and $a = 0.8$ and $b = 1.0$ in the
# focal group. Name the kind of DIF to yourself. At which $\theta$ do the curves cross?
#
# <details><summary>Hint</summary>
#
# Equal chances mean equal logits. Set $a(\theta - b)$ of one group equal to that of the other.
#
# </details>

# %% tags=["stub"]
crossing = ...

# %% tags=["solution"]
crossing = (1.2 * 0.5 - 0.8 * 1.0) / (1.2 - 0.8)
print(f"{crossing:.1f}")

# %%
check("1.2", crossing)

# %% [markdown] tags=["solution"]
# This is mixed DIF, and the curves cross at -0.5. Above that point the flatter focal curve is the
# lower one. In a standard normal group, 69% of the people are there, and so is any pass mark set
# above the average.

# %% [markdown]
# ### Exercise 1.3: the same DIF, somewhere else (4 minutes)
#
# Keep the groups of section 3, the slope of 1.5 and the shift of 0.4, but make the item a very hard
# one: $b = 2$ for the reference group. Predict whether the DIF part of the gap grows or shrinks.
# Then compute it, with its sign.
#
# <details><summary>Hint</summary>
#
# Call `split_gap` with two new items, keep `mean=-0.5`, and take `.dif`.
#
# </details>

# %% tags=["stub"]
dif_part = ...

# %% tags=["solution"]
dif_part = split_gap(KnownItem(1.5, 2.0), KnownItem(1.5, 2.4), mean=-0.5).dif
print(f"{dif_part:.3f}")

# %%
check("1.3", dif_part)

# %% [markdown] tags=["solution"]
# It shrinks to -0.021, about a quarter of what it was. The curves are as far apart as before, but
# they part where hardly any focal people are. A shift in $b$ describes the item, and the gap in
# score describes what it does to this group. A good report gives both.

# %% [markdown]
# Which of this lesson's exercises have you got right?

# %% tags=["nbval-ignore-output"]
check_lesson(1)

# %% [markdown]
# ## Take-aways
#
# - A raw gap is impact plus DIF. A large one does not show DIF, and a zero one does not rule it
#   out.
# - No DIF means that, given the trait, the answer does not depend on the group.
# - Uniform DIF shifts the curve. Non-uniform and mixed DIF tilt it, and can cancel in an average.
# - DIF that all items share cannot be told from impact.
# - DIF is a finding. Bias is a judgement about its cause, made by people who read the item.
#
# Next, [lesson 02](02_irt.ipynb) estimates item curves when nobody knows $\theta$.
#
# ## References
#
# - Ackerman, T. A. (1992). A didactic explanation of item bias, item impact, and item validity from
#   a multidimensional perspective. *Journal of Educational Measurement*, 29, 67-91.
# - Camilli, G., and Shepard, L. A. (1994). *Methods for Identifying Biased Test Items*. Sage.
# - Dorans, N. J., and Holland, P. W. (1993). DIF detection and description: Mantel-Haenszel and
#   standardization. In Holland and Wainer (eds), *Differential Item Functioning*, 35-66. Erlbaum.
#   The matched gap is their *standardization* index.
# - Meade, A. W. (2010). A taxonomy of effect size measures for the differential functioning of
#   items and scales. *Journal of Applied Psychology*, 95, 728-743.
# - Mellenbergh, G. J. (1989). Item bias and item response theory. *International Journal of
#   Educational Research*, 13, 127-143.
# - Trepte, S., and Verbeet, M. (2010). *Allgemeinbildung in Deutschland*. VS Verlag. The quiz data,
#   through the R package psychotree.
# - Zeileis, A., Umlauf, N., and Leisch, F. (2014). Flexible generation of e-learning exams in R.
#   *Journal of Statistical Software*, 58(1), 1-36. The exam data, through the R package
#   psychotools.
