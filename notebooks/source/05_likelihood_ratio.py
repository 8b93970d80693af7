# %% [markdown]
# # 05 · The likelihood ratio, and many tests at once
#
# You have screened a general knowledge quiz for DIF between men and women, and a panel will review
# whatever you flag. Its chair has two doubts. "Our last consultant used a likelihood-ratio test,
# not Wald's. Would that give another list? And you ran dozens of tests. How many of your flags are
# just luck?"
#
# In this lesson you will
#
# - compute a likelihood-ratio test from two fits,
# - see the likelihood-ratio, Wald and Lagrange multiplier tests as three views of one hill,
# - choose a rule for flagging when there are many tests, and apply it by hand, and
# - make all three tests fail together.
#
# **You need** the log-likelihood ([lesson 02](02_irt.ipynb)) and Wald-1
# ([lesson 04](04_improved_wald.ipynb)). **Time:** 50 minutes.
#
# > **On Binder**, ten idle minutes discard your work. Keep it with *File → Download*, and bring it
# > back with the upload arrow above the file list.
#
# ## 1. One item's hill
#
# This is the real quiz of lesson 01: 1,075 students and 45 items, with men as the reference group.
# We use the Rasch model, so that an item's DIF is a single number, the difference in its intercept.
# The library selects nine anchors, by a method of [lesson 06](06_anchors.ipynb).
#
# Take `history7`, which asks for the name of a former German president from his photograph. Fix its
# DIF at some value, fit everything else as well as possible, and note the log-likelihood. Doing so
# for many values traces the **profile log-likelihood**.

# %%
import numpy as np
import pandas as pd
from scipy.stats import chi2

import difkit as dk
from difkit.exercises import check, check_lesson
from difkit.methods.one_item import profile_loglik

quiz = dk.datasets.spisa()
anchors = list(dk.select_anchors(quiz, model="rasch"))
free = dk.fit_irt(quiz, "rasch", anchors)  # every studied item may differ between the groups

dif = np.linspace(-1, 0.2, 13)
hill = pd.DataFrame({"history7": profile_loglik(free, "history7", dif) - free.loglik}, index=dif)
dk.charts.column_lines(
    hill, "One item's hill", "Intercept, women minus men", "Log-likelihood, from its top"
)

# %% [markdown]
# The top is near -0.4: the item seems harder for women. "No DIF" is the point at 0, a little over 4
# units down the right-hand side. Is that far enough from the top to reject it?
#
# ## 2. The likelihood-ratio test
#
# The plainest measure is the drop in height, as in lesson 03's logistic regression. Fit a second
# model, the same but for one restriction: `history7` must be equal in both groups, as if it were
# one more anchor. A model that is a restricted case of another is **nested** in it, and can never
# fit better. The **likelihood-ratio statistic** is twice what the restriction costs:
#
# $$G^2 = 2\,(\ell_\text{free} - \ell_\text{equal}),$$
#
# where $\ell$ is a fit's log-likelihood. Without DIF it follows a chi-square distribution in large
# samples, with as many degrees of freedom (df) as the restriction removed parameters.

# %%
equal = dk.fit_irt(quiz, "rasch", [*anchors, "history7"])
G2 = 2 * (free.loglik - equal.loglik)
df = free.n_parameters - equal.n_parameters
print(f"By hand: G2 = {G2:.2f} on {df} df, p = {chi2.sf(G2, df):.4f}")

ratio = dk.likelihood_ratio(quiz, anchors, "rasch")
print("Library: G2 = {statistic:.2f}, p = {p:.4f}".format(**ratio.table.loc["history7"]))

# %% [markdown]
# Both give 8.49, twice the drop that you read off the figure, and well past the 3.84 that p = .05
# needs. The library did this for all 36 studied items, which took one more fit for each.
#
# The same rule gives an interval. Every value of the DIF whose drop is under 3.84 / 2 would pass
# the test, and together they form the 95% **profile-likelihood interval**. In the figure it runs
# from about -0.7 to -0.1.
#
# ## 3. Three views of one hill
#
# You can also judge a hill's height without walking it. Near its top a log-likelihood is almost a
# parabola, and a parabola is known from how it rises and bends at any one point.
#
# | test | stands at | and asks | needs |
# | --- | --- | --- | --- |
# | **likelihood ratio** | both points | how far did I climb? | both fits |
# | **Wald** | the top | how far is zero, and how sharp is the top? | the free fit |
# | **Lagrange multiplier** | no DIF | how steep and how bent is it here? | the equal fit |
#
# Call the item's DIF $\delta$, and its estimate $\hat\delta$. The hill's steepness at a point is
# called the **score**, $U(\delta) = \ell'(\delta)$, which has nothing to do with a test score. Its
# bend is the **Fisher information**, $I(\delta) = -\ell''(\delta)$, here as observed in our sample.
# A sharp top means a precise estimate: $\text{SE}^2 = 1 / I(\hat\delta)$. The Wald and Lagrange
# multiplier statistics are
#
# $$W = \hat\delta^2\, I(\hat\delta) = \left(\frac{\hat\delta}{\text{SE}}\right)^2, \qquad
# \text{LM} = \frac{U(0)^2}{I(0)}.$$
#
# The second is often called the **score test**.
#
# <details><summary><b>Derivation:</b> both are twice the height of a parabola</summary>
#
# Seen from zero, the hill is about
#
# $$\ell(\delta) = \ell(0) + U(0)\,\delta - \tfrac12 I(0)\,\delta^2.$$
#
# This parabola peaks at $\delta = U(0)/I(0)$, where it has gained $U(0)^2 / 2I(0)$. Double the
# gain, as $G^2$ does, and you have LM.
#
# Seen from the top, where the steepness is zero, the hill is about
#
# $$\ell(\delta) = \ell(\hat\delta) - \tfrac12 I(\hat\delta)\,(\delta - \hat\delta)^2.$$
#
# At $\delta = 0$ this has lost $\hat\delta^2 I(\hat\delta)/2$. Double the loss, and you have $W$.
# If the hill were exactly a parabola, the three tests would be one.
#
# </details>
#
# Three heights close to zero give us $U(0)$, which the code calls `rise`, and $I(0)$, the `bend`.

# %%
step = 0.1
left, middle, right = profile_loglik(free, "history7", np.array([-step, 0, step]))
rise = (right - left) / (2 * step)
bend = (2 * middle - left - right) / step**2
print(f"Lagrange multiplier by hand: {rise**2 / bend:.1f}")

tests = {"ratio": dk.likelihood_ratio, "Wald": dk.wald, "Lagrange": dk.lagrange}
results = {name: test(quiz, anchors, "rasch") for name, test in tests.items()}
print("Items flagged:", {name: len(result.flagged) for name, result in results.items()})
statistics = pd.DataFrame({name: result.table["statistic"] for name, result in results.items()})
statistics.loc[["history7", "culture7", "economy1"]].round(1)

# %% [markdown]
# On `history7` all three give 8.5, as you did, and they flag the same 20 items. That answers the
# chair's first doubt. But on `economy1`, the item with the strongest DIF, they range from 59 to 86.
# The explorer shows why. It simulates one data set and draws one item's true hill, with the
# parabolas that the Wald and Lagrange tests put in its place.
#
# **Predict.** An item is so hard for a small focal group that nobody in it gets it right.
# What does the Wald test say?

# %%
dk.explore.three_tests()

# %% [markdown]
# The height is now doubled and measured from "no DIF", so each curve peaks at its test's statistic.
# At first the three can hardly be told apart, and all just clear the dashed line of p = .05. The
# top misses the truth, as an estimate from one sample will.
#
# **Move.**
#
# 1. Press **No DIF**, and then **New draws** a few times. Then press **Reset**.
# 2. Press **Few people, large DIF**. Where does each parabola hug the solid curve?
# 3. Press **Nobody gets it right**.
#
# <details><summary><b>Explain</b> (open this when you have tried)</summary>
#
# 1. The top wanders around zero, and the three tests stay together. Near "no DIF" they are in
#    effect one test, which is why they have the same Type I error in large samples.
# 2. With 3 right answers in the focal group the hill is lopsided. Lagrange's parabola hugs it at
#    zero. Wald's has the bend of its top, where it is flatter, and so comes out lowest: 13.2
#    against the likelihood ratio's 17.9. The same happened to `economy1`.
# 3. The hill rises for ever to the left. It has no top, so there is no estimate and no Wald
#    statistic. Its height still has a limit, and the likelihood ratio is 4.8. For such an item
#    `dk.wald` reports the likelihood-ratio test's p, with a note.
#
# </details>
#
# Wald-1 is the convenient one: a single fit tests every item and every contrast. Turn to the
# likelihood ratio when a group is small or an item is extreme. The Lagrange test can ask about
# items that a fit holds equal, such as the anchors themselves. That is how `dk.detect` gives every
# item a test.
#
# ## 4. Many tests at once
#
# Now the chair's second doubt. If all 36 studied items were clean, testing each at .05 would give
# 1.8 false flags on average. Were the tests independent, the chance of at least one would be
# $1 - 0.95^{36}$, or 84%. There are two things that you might promise instead.
#
# - The **familywise error rate** is the chance of *any* false flag.
# - The **false discovery rate** is the share of your flags that are false, on average. A study with
#   no flags counts as zero.
#
# Sort the $m$ p-values from the smallest, and call an item's place in the list $k$.
#
# | rule | level for place $k$ | flags | keeps within 5% |
# | --- | --- | --- | --- |
# | **Bonferroni** | $.05 / m$ | all below the level | familywise error |
# | **Holm** | $.05 / (m + 1 - k)$ | all before the *first* to fail | familywise error |
# | **Benjamini-Hochberg** | $.05\,k / m$ | all up to the *last* to pass | false discovery rate |

# %%
from difkit.charts.testing import p_ladder

p = ratio.table["p"].dropna().sort_values()
p_ladder(p)

# %% [markdown]
# The dots are the quiz's p-values, and each line is a rule's level. The first 15 dots are under
# every line. The next five pass Benjamini-Hochberg but not the two stricter rules, and three more
# pass only the unadjusted .05. Benjamini-Hochberg takes three lines of code.

# %%
place = np.arange(1, len(p) + 1)
passes = p <= 0.05 * place / len(p)
print("Benjamini-Hochberg by hand:", place[passes].max())

for rule in ["none", "bonferroni", "holm", "bh"]:
    print(f"{rule}: {len(dk.likelihood_ratio(quiz, anchors, 'rasch', adjust=rule).flagged)}")

# %% [markdown]
# The library agrees on 20. Its `p_adjusted` column turns the rule round: it is the lowest level at
# which the item would still be flagged, so you compare it with .05 as usual.
#
# Which list is best? That takes data whose truth we know. The explorer applies all four rules to
# the same Wald tests, from 500 people a group. At first 2 of 20 studied items have DIF.
#
# **Predict.** If half of the items have DIF, will Benjamini-Hochberg behave more like Bonferroni,
# or more like no adjustment?

# %%
dk.explore.many_tests()

# %% [markdown]
# Unadjusted, 58% of the studies hold a false flag, and 26% of the flags are false. Each
# adjustment mends that, at a price: power falls from 91% to about half.
#
# **Move.** Press **No DIF**, **Much DIF** and **Long test**. Each time, find the bars that break
# the 5% line, and ask whether that rule ever promised otherwise.
#
# <details><summary><b>Explain</b> (open this when you have tried)</summary>
#
# *No DIF.* Every flag is false, so the two error rates are the same thing, and all three
# adjustments hold it down.
#
# *Much DIF.* Benjamini-Hochberg relaxes as the evidence mounts. Its power is 68%, against 43% for
# Bonferroni and 80% unadjusted. Now 17% of its studies hold a false flag, but it never promised
# otherwise: only 2% of its flags are false.
#
# *Long test.* Twice the items give more chances to be wrong, and 42% of the unadjusted flags are
# false. The adjusted rates stay near 5%.
#
# Holm keeps Bonferroni's promise and never flags fewer, so there is no reason to prefer Bonferroni.
#
# </details>
#
# Benjamini-Hochberg is `difkit`'s default. Its guarantee is proved for tests that are independent
# or positively dependent in a certain sense. DIF tests share their anchors, so it is good to see it
# hold in simulation. But no rule repairs p-values that are wrong to begin with.
#
# ## 5. Break it: three witnesses with one story
#
# It is tempting to report that "three tests agree". Here is a multiple-choice test with **no DIF at
# all**. People can guess, and the focal group is one SD weaker. We analyse it with the 2PL, which
# has no guessing, and with the 3PL, which has.
#
# **Predict:** which of the three tests will notice that the 2PL is wrong?

# %%
items = dk.Items(slope=np.full(12, 2.0), difficulty=np.linspace(-1.5, 1.5, 12), guessing=0.25)
fair = dk.Design(sizes=(4000, 4000), means=(0, -1), items=items).sample(seed=1)

for model in ["2pl", "3pl"]:
    flags = {name: len(test(fair, fair.items[:4], model).flagged) for name, test in tests.items()}
    print(f"{model}, false flags among 8 studied items: {flags}")

# %% [markdown]
# None of them. Under the 2PL each test flags 6 of the 8 fair items, and under the 3PL none.
#
# The true curves have a floor, which a 2PL can only imitate with a flatter slope. The weaker group
# has more people near the floor, so it gets a different imitation, and that passes for DIF. All
# three tests read the same likelihood, so **their agreement says nothing about the model or the
# anchors**. If you leave `model` out, `difkit` checks for guessing, and here it chooses the 3PL.
#
# What about our quiz? We took the Rasch model for its simplicity, and it says that all slopes are
# equal. It is nested in the 2PL, so you now have a test of that. We keep the same anchors for it,
# or the models would not be nested.

# %%
free_2pl = dk.fit_irt(quiz, "2pl", anchors)
gain, extra = free_2pl.loglik - free.loglik, free_2pl.n_parameters - free.n_parameters
print(f"2PL against Rasch: G2 = {2 * gain:.0f} on {extra} df")

# %% [markdown]
# A chi-square averages its df, so the Rasch model is rejected by a mile. That takes our anchors
# down with it, since they were selected for agreeing *under the Rasch model*. So start again, and
# select them under the 2PL.

# %%
anchors_2pl = dk.select_anchors(quiz, model="2pl")
ratio_2pl = dk.likelihood_ratio(quiz, anchors_2pl, "2pl")
both = [item for item in ratio_2pl.flagged if item in ratio.flagged]

print("Anchors:", *anchors_2pl)
print(f"The 2PL flags {len(ratio_2pl.flagged)}. Both models flag {len(both)}:", *both)

# %% [markdown]
# The 2PL flags 15 items, and only 10 of our 20 are among them. (The Wald test would find all but 2
# of the 15.) Even `history7` has gone: it is now one of the anchors! It is steeper than the old
# anchors, and women scored lower on the quiz as a whole, so it shows more of that impact than they
# do. The Rasch model could only call the excess DIF.
#
# ### What do you tell the panel?
#
# "The choice of test hardly matters here, but the choice of model does. Please review the 15 items
# that the better model flags with its own anchors, starting with the 10 on which both agree. If
# that model and the anchors are right, luck should account for about one flag in twenty, or fewer."
#
# Choose the rule by what a flag costs, and before you look. If it costs a reviewer ten minutes, a
# missed item is the greater harm, and Benjamini-Hochberg or even no adjustment is right. If it
# means a public claim or rescoring an exam, use Holm. Either way the panel, not the p-value,
# decides what is bias.
#
# ## 6. Exercises
#
# ### Exercise 5.1: a likelihood ratio with the 2PL (4 minutes)
#
# Repeat section 2 for `history7`, with that section's `anchors` and the **2PL**. What is the
# p-value?
#
# <details><summary>Hint</summary>
#
# You need two new fits. How many parameters does making a 2PL item equal remove?
#
# </details>

# %% tags=["stub"]
p_2pl = ...

# %% tags=["solution"]
loose = dk.fit_irt(quiz, "2pl", anchors)
tight = dk.fit_irt(quiz, "2pl", [*anchors, "history7"])
statistic = 2 * (loose.loglik - tight.loglik)
p_2pl = chi2.sf(statistic, df=2)
print(f"G2 = {statistic:.2f}, p = {p_2pl:.4f}")

# %%
check("5.1", p_2pl)

# %% [markdown] tags=["solution"]
# The restriction now removes a slope and an intercept, so there are 2 df, and p is 0.55. Once the
# item may have a slope of its own, no evidence of DIF is left. So the change of model was enough to
# clear it, even before section 5 changed the anchors.

# %% [markdown]
# ### Exercise 5.2: first failure, last pass (4 minutes)
#
# Six items have the p-values .004, .009, .028, .030, .045 and .300. Without the library, find how
# many are flagged at .05 by Bonferroni, by Holm and by Benjamini-Hochberg. Give the three counts
# in that order.
#
# <details><summary>Hint</summary>
#
# Write each rule's six levels under the p-values. One rule forgives a failure on the way.
#
# </details>

# %% tags=["stub"]
counts = ...

# %% tags=["solution"]
six, k = np.array([0.004, 0.009, 0.028, 0.030, 0.045, 0.300]), np.arange(1, 7)
counts = [
    int(np.sum(six <= 0.05 / 6)),
    int(k[six > 0.05 / (7 - k)].min() - 1),
    int(k[six <= 0.05 * k / 6].max()),
]
print(counts)

# %%
check("5.2", counts)

# %% [markdown] tags=["solution"]
# Bonferroni flags 1. Holm flags 2, because its second level has risen to .01. Benjamini-Hochberg
# flags 4: the third p-value misses its level of .025, but the fourth passes .033 and carries it in.

# %% [markdown]
# ### Exercise 5.3: one test for a hunch (5 minutes)
#
# Suppose that, before seeing any data, a reviewer had suspected the three items that show a man's
# photograph: `politics6`, `history7` and `economy1`. Test all three at once, with the Rasch model.
# Give `[G2, df]`.
#
# <details><summary>Hint</summary>
#
# `free` stays as it is. The restricted fit holds all three items equal.
#
# </details>

# %% tags=["stub"]
joint = ...

# %% tags=["solution"]
faces = dk.fit_irt(quiz, "rasch", [*anchors, "politics6", "history7", "economy1"])
joint = [2 * (free.loglik - faces.loglik), free.n_parameters - faces.n_parameters]
print(f"G2 = {joint[0]:.1f} on {joint[1]} df")

# %%
check("5.3", joint)

# %% [markdown] tags=["solution"]
# $G^2$ is 110.3 on 3 df, where 7.8 would be significant, and one planned test needs no adjustment.
# But it shows only that *at least one* of the three has DIF. It does not confirm the hunch:
# `economy1` alone gave 85.6, and it is the only one of them that the 2PL flags.

# %% [markdown]
# Which of this lesson's exercises have you got right?

# %% tags=["nbval-ignore-output"]
check_lesson(5)

# %% [markdown]
# ## Take-aways
#
# - The likelihood ratio compares two nested fits. Wald and Lagrange each guess that comparison from
#   one of them.
# - They agree unless the hill is lopsided. Then trust the likelihood ratio.
# - They share a model and anchors, so their agreement checks neither.
# - Holm guards against any false flag, and Benjamini-Hochberg against a large share of them. Both
#   cost power. Say which you used.
#
# Next, [lesson 06](06_anchors.ipynb) asks where the anchors come from.
#
# ## References
#
# - Benjamini, Y., and Hochberg, Y. (1995). Controlling the false discovery rate: A practical and
#   powerful approach to multiple testing. *Journal of the Royal Statistical Society B*, 57,
#   289-300.
# - Buse, A. (1982). The likelihood ratio, Wald, and Lagrange multiplier tests: An expository note.
#   *The American Statistician*, 36, 153-157.
# - Glas, C. A. W. (1998). Detection of differential item functioning using Lagrange multiplier
#   tests. *Statistica Sinica*, 8, 647-667.
# - Holm, S. (1979). A simple sequentially rejective multiple test procedure. *Scandinavian Journal
#   of Statistics*, 6, 65-70.
# - Thissen, D., Steinberg, L., and Wainer, H. (1993). Detection of differential item functioning
#   using the parameters of item response models. In Holland and Wainer (eds), *Differential Item
#   Functioning*, 67-113. Erlbaum.
