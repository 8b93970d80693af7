# %% [markdown]
# # 13 · Latent classes
#
# A mathematics test has passed its fairness audit: no item shows DIF between boys and girls. But
# the teachers are uneasy. Two curricula are in use, they say, and each drills some of the 16 items
# and skips others. Nobody recorded who followed which. You must decide whether the audit settles
# the matter. Can you find DIF between groups that are in no column of your data?
#
# In this lesson you will
#
# - see how a test loses power when the recorded groups only resemble the ones that matter,
# - find **classes of people** from their answers alone, and learn when they are an illusion, and
# - sort **items** into a clean class and a DIF class, without naming any anchors.
#
# **You need** the Wald test ([lesson 04](04_improved_wald.ipynb)) and, from section 5, priors and
# posteriors ([lesson 08](08_bayesian_mimic.ipynb)). **Time:** 45 minutes.
#
# > **On Binder**, ten idle minutes discard your work. Keep it with *File → Download*, and bring it
# > back with the upload arrow above the file list.
#
# ## 1. The audit that found nothing
#
# We simulate the 1,000 pupils, so that we can check every answer against the truth. First, the
# audit as it was done.

# %% tags=["stan"]
import numpy as np
import pandas as pd
from scipy.special import expit
from scipy.stats import norm

import difkit as dk
from difkit.exercises import check, check_lesson
from difkit.simulation.hidden_classes import hidden_classes

data = hidden_classes(overlap=0.5).sample(seed=2)
print("Flagged between the recorded groups:", dk.wald(data, model="rasch").flagged)

# %% [markdown]
# Nothing is flagged. Now look at what only a simulation can show: the pass rates by curriculum.

# %%
pupils = data.to_frame()
rates = pupils.groupby("class")[list(data.items)].mean().T.add_prefix("curriculum ")
dk.charts.column_dots(rates, "Pass rates by the unrecorded curriculum", "Share right")

# %% [markdown]
# On ten items the two marks are close. On items 2, 4, 6, 8, 10 and 12 they are far apart, in turn
# to the one side and the other: their difficulties differ by 2 logits, which is huge. The audit
# missed it because boys and girls hold the same mix of the two curricula.
#
# A group that is recorded, such as gender, is a **manifest group**. One that is not is a **latent
# class**. Often the manifest group is only a stand-in: gender itself hardly makes an item
# difficult, but some experience that is commoner in one gender may.
#
# ## 2. When groups and classes part
#
# Call **overlap** the share of each class that is recorded in "its" group. At 1 the groups *are*
# the classes, as every lesson so far has assumed. At 0.5 the group says nothing about the class.
# The explorer gives six items a more usual DIF of 0.6 between the classes, and runs the Wald test
# between the groups.
#
# **Predict.** At full overlap the power is 95%. What is it when three people in four are in their
# own class's group?

# %%
dk.explore.class_overlap()

# %% [markdown]
# On the left, each group is at first one pure class. On the right, the test finds nearly all the
# items with DIF, and flags about 5% of the others.
#
# **Move.** Press **Three in four**, then **Four times the people**, then **Huge DIF, unrelated
# groups**. Watch the mix on the left and the power on the right.
#
# <details><summary><b>Explain</b> (open this when you have tried)</summary>
#
# At three in four the power falls to 41%. Each group is now a blend, and the gap between two
# blends is only about half the gap between the classes. Halving an effect takes four times the
# people to make up, and with 4,000 the power is back at 95%. But the test still *reports* the
# halved gap, so a serious item can look mild.
#
# With unrelated groups the power is 4%, no more than the false alarms, however large the DIF. The
# test is not wrong: boys and girls really are treated alike. It answers a narrower question than
# "does this item work alike for everyone?"
#
# </details>
#
# ## 3. Classes of people
#
# The classes leave a trace. A pupil of the second curriculum tends to miss items 2, 6 and 10
# *and* to solve 4, 8 and 12, more than their total score would suggest. A **mixture model** looks
# for such patterns. It says that a share $\pi_k$ of the people belong to class $k$, and that each
# class has an IRT model of its own:
#
# $$P(\text{answers}) = \sum_k \pi_k \, P(\text{answers} \mid \text{class } k).$$
#
# That is the multiple-group model with the group column torn off. With Rasch items it is the
# **mixed Rasch model** of Rost (1990), and in general a *mixture IRT model*. `dk.mixture` fits one
# class, then two, and so on, for as long as the next class is worth its parameters.

# %% tags=["nbval-ignore-output"]
result = dk.mixture(data, model="rasch")
result.fits.round()

# %% [markdown]
# More classes always raise the log-likelihood, so two **information criteria** charge for each
# parameter. Lower is better:
#
# $$\text{AIC} = -2\,\text{loglik} + 2 \times \text{parameters}, \qquad
# \text{BIC} = -2\,\text{loglik} + \ln(\text{people}) \times \text{parameters}.$$
#
# BIC is lowest at 2 classes, which is the truth. It charges 6.9 a parameter here, and AIC only 2,
# so AIC comes close to buying a third class that is not there. `difkit` goes by BIC. The column
# `smallest` gives the size of the smallest class.
#
# A mixture's likelihood has several peaks, and a climb ends on whichever is nearest. So each model
# was fitted from 10 random `starts`, and `at_best` counts those that reached the highest peak
# found. For two classes all of them did. A real class tends to be found again and again.

# %%
result.plot_profiles()

# %% [markdown]
# This is the first figure in a mirror, since a difficult item has a low pass rate. But it was drawn
# *without* the curriculum. The classes hold 60% and 40% of the pupils, as the curricula do, and
# part on the same six items.
#
# Swapping the two classes' names would fit just as well, which is called **label switching**.
# `difkit` therefore always calls the largest class 1, and makes it the reference. Classes need
# anchors to share a scale, as groups do. Four were selected, and the other items are tested.

# %%
print("Anchors:", *result.anchors)
print("Flagged:", *result.flagged)

# %% [markdown]
# Those are exactly the six.
#
# ### Who is in which class?
#
# Bayes' rule answers that. Take one pupil. Work out the chance of their 16 answers in each class,
# averaged over the trait, multiply by the class's share, and scale the two products to sum to one.
# The result is the **posterior class probability**:
#
# $$P(\text{class } k \mid \text{answers})
# = \frac{\pi_k\, P(\text{answers} \mid \text{class } k)}{P(\text{answers})}.$$

# %%
answers, z = data.answers[1], np.linspace(-5, 5, 101)  # one pupil; a grid of standard scores

joint = []
for name, own in result.classes.iterrows():
    theta = own["mean"] + own["sd"] * z
    right = expit(theta[:, None] - result.profiles[name].to_numpy())  # (grid, items)
    given_theta = np.where(answers == 1, right, 1 - right).prod(axis=1)
    joint.append(own["share"] * np.average(given_theta, weights=norm.pdf(z)))

print("By hand:", np.round(joint / np.sum(joint), 2))
print("Library:", result.membership.iloc[1].round(2).to_numpy())

# %% [markdown]
# The two agree: this pupil is in class 2 with a probability of 0.85. Yet the pupil really followed
# curriculum 1. Even with DIF this large, the likelier class is the true one for only about 82% of
# the pupils. Classes describe a population. Never use them to label a person.
#
# ### What are the classes?
#
# The model gives them numbers, and you must find their meaning. The items are one clue. The other
# is whatever you know about the people. Suppose that for the same pupils we had a record that
# matches the curriculum for three in four, such as their district. As a **covariate**, it enters a
# logistic regression for the class, which is fitted along with the rest.

# %%
by_district = hidden_classes(overlap=0.75).sample(seed=2)  # the same answers, another record
explained = dk.mixture(by_district, model="rasch", classes=2, covariates="group", starts=3)
explained.class_effects[["log_odds", "se"]].round(1)

# %% [markdown]
# In the focal district the log odds of class 2 are 2.3 higher, give or take 0.5 for a 95% interval.
# The truth is 2.2, an odds ratio of 9. You now know where to ask what was taught.
#
# ## 4. Break it: classes from nothing
#
# Here is a test with no classes and no DIF. Its only quirk is that the odd items have a slope of
# 0.5 and the even ones 2.5. We fit a mixture of Rasch models, whose slopes are all equal.
#
# **Predict:** how many classes will BIC choose?

# %%
items = dk.Items(slope=np.resize([0.5, 2.5], 16), difficulty=np.linspace(-1.5, 1.5, 16))
one_population = dk.Design(sizes=(500, 500), items=items).sample(seed=1)

wrong = dk.mixture(one_population, model="rasch", starts=3)
print(f"{wrong.n_classes} classes, {len(wrong.flagged)} items flagged")
wrong.classes[["share", "mean"]].round(1)

# %% [markdown]
# It finds 3 classes and flags 8 items, all falsely. The means give the game away: the "classes" are
# the middling, the weak and the strong. Steep items are very hard for the weak and very easy for
# the strong, and a Rasch model can only say so by giving each band its own difficulties.

# %%
print("Classes with the 2PL:", dk.mixture(one_population, model="2pl", starts=3).n_classes)

# %% [markdown]
# With free slopes the classes vanish, which is why the 2PL is the default. **A mixture turns any
# misfit into classes**, be it unequal slopes, guessing or a second trait. Believe a class only if
# it survives a richer model and means something outside the answers.
#
# ## 5. Classes of items
#
# Now turn the idea round. The groups are known again, and what is hidden is which *items* are
# clean. Soares, Gonçalves and Gamerman (2009) let each item's **gap**, its focal difficulty minus
# its reference difficulty, come from one of two classes:
#
# - the **clean** class, a narrow *spike* around zero with an SD of 0.08, or
# - the **DIF** class, a wide *slab* with a centre $\gamma$ and an SD $\tau$.
#
# This is a **spike-and-slab prior**. To tell an item's class, use Bayes' rule once more. Let $\pi$
# be the share of items with DIF, and let $f$ be the normal density at the item's estimated gap.
# Then
#
# $$P(\text{DIF} \mid \text{gap})
# = \frac{\pi f_\text{slab}}{\pi f_\text{slab} + (1 - \pi) f_\text{spike}}.$$
#
# The estimate is the true gap plus an error, so its squared standard error is added to the variance
# of each density.


# %%
def chance_of_dif(gap, se, share=0.2, gamma=0.0, tau=0.5):
    dif = share * norm.pdf(gap, gamma, np.hypot(tau, se))
    clean = (1 - share) * norm.pdf(gap, 0, np.hypot(0.08, se))
    return dif / (dif + clean)


gaps = np.linspace(-1, 1, 81)
curves = pd.DataFrame({f"SE {se}": chance_of_dif(gaps, se) for se in (0.1, 0.3)}, index=gaps)
dk.charts.column_lines(curves, "From a gap to a class", "Estimated gap", "Probability of DIF")

# %% [markdown]
# With a precise estimate (solid), a gap near zero clears the item, and one of 0.5 convicts it. With
# a rough one (dashed), a gap near zero leaves the probability at 0.12, not far from the 0.2 that we
# began with. A p-value cannot say "probably clean". This can, and it also shows when it does not
# know.
#
# `dk.item_mixture` estimates the share, $\gamma$ and $\tau$ along with everything else, in Stan. It
# needs no anchors. The items that it puts in the spike have gaps near zero, so they do the anchors'
# job, and which items those are is estimated too. Try it on the exam of lesson 01, without telling
# it that five questions were the same for both batches.

# %%
exam = dk.item_mixture(dk.datasets.math_exam(), model="rasch")
exam.plot()

# %% [markdown]
# On the left, `quad`, `payflow` and `planning` are all but certain to have DIF, and on the right
# you see that all three work against the second batch. All three were indeed set differently. The
# five unchanged items (`deriv`, `elasticity`, `integral`, `equations` and `lagrange`) are all below
# 0.2. `hesse` is the doubtful one, at about 0.3.
#
# That number comes from your own function. Each draw from the posterior is one possible truth, with
# an exact value for the gap and for the slab. So call the function on each draw with a standard
# error of zero, and average. The doubt about the gap is in how the draws vary.

# %% tags=["nbval-ignore-output"]
draws = exam.posterior["posterior"].to_dataset().sel(item="hesse").squeeze()
each = chance_of_dif(draws.gap, 0, expit(draws.logit_share), draws.gamma, np.exp(draws.log_tau))
print(f"By hand {float(each.mean()):.2f}, library {exam.probabilities['hesse']:.2f}")

# %% [markdown]
# The assumption has not gone away, though. In place of "these items are clean" stands "*most*
# items are clean". If most share one shift, the model calls them clean and blames the rest.
#
# ### Why do these items have DIF?
#
# The centre of the slab can be a regression on **item properties**, so that one model both finds
# DIF and explains it. In lesson 00, men seemed readier to *do* and women to *want*. Half of that
# questionnaire is of each kind, so we cannot count on a clean majority. We name the bus items as
# anchors, as we did there.

# %% tags=["nbval-ignore-output"]
anger = dk.datasets.verbal_aggression()
mode = ["do" if "Do" in item else "want" for item in anger.items]

why = dk.item_mixture(anger, anger.items[:6], "rasch", properties={"mode": mode})
why.explanation.round(1)

# %% [markdown]
# Each row has a posterior mean and a 95% interval. The `intercept` is the gap of a *do* item with
# DIF: about -0.4, so it is easier for men to agree to. For a *want* item add about 0.6, which takes
# that advantage away. The interval for that step is wide, but it stays above zero. With only 73 men
# the `share` of items with DIF is vague, and few single items are certain. But together they show a
# pattern, and a pattern is what an item writer can act on.
#
# ### Does the audit settle it?
#
# No. It shows that the test treats boys and girls alike, and no more. The mixture finds two classes
# that differ on six items. That is a finding, and not yet bias: ask the teachers whether those are
# the drilled items, record the curriculum next year, and test it as a manifest group on fresh
# pupils. Then the board must judge whether the test is *meant* to reward what was taught.
#
# ## 6. Exercises
#
# ### Exercise 13.1: one class or two? (4 minutes)
#
# For 800 people, one class gives a log-likelihood of -6120 with 13 parameters, and two classes give
# -6082 with 27. Compute the BIC of two classes minus the BIC of one. Which model wins?
#
# <details><summary>Hint</summary>
#
# Use the formula of section 3 twice. `np.log` is the natural logarithm.
#
# </details>

# %% tags=["stub"]
bic_change = ...

# %% tags=["solution"]
bic_change = -2 * (-6082 - -6120) + np.log(800) * (27 - 13)
print(f"{bic_change:.1f}")

# %%
check("13.1", bic_change)

# %% [markdown] tags=["solution"]
# BIC rises by 17.6, so one class wins. AIC falls by 48 and would choose two. When they disagree,
# report both, and treat the second class as a guess to be checked on new data.

# %% [markdown]
# ### Exercise 13.2: how much of the gap is left? (4 minutes)
#
# Class 1 has 600 people and class 2 has 400. At an overlap of 0.7, the reference group gets 70% of
# class 1 and 30% of class 2, and the focal group gets the rest. An item's pass rate is 0.2 lower in
# class 2. What is its gap in pass rate, focal group minus reference group?
#
# <details><summary>Hint</summary>
#
# Find the share of class 2 *within each group*. Each group loses 0.2 times its share.
#
# </details>

# %% tags=["stub"]
group_gap = ...

# %% tags=["solution"]
in_reference, in_focal = 120 / (420 + 120), 280 / (180 + 280)
group_gap = -0.2 * (in_focal - in_reference)
print(f"{group_gap:.3f}")

# %%
check("13.2", group_gap)

# %% [markdown] tags=["solution"]
# The gap is -0.077, or 39% of the true one, although 70% of the people are in the right group. An
# effect size between manifest groups understates what the item does to the people it hurts.

# %% [markdown]
# ### Exercise 13.3: significant, but clean? (4 minutes)
#
# In a very large sample an item has a gap of 0.2 with a standard error of 0.04. That is five
# standard errors, so any Wald test flags it. Guess its probability of DIF, and then compute it with
# `chance_of_dif` at its default share and slab.
#
# <details><summary>Hint</summary>
#
# The function takes the gap first, and then the standard error.
#
# </details>

# %% tags=["stub"]
probability = ...

# %% tags=["solution"]
probability = chance_of_dif(0.2, 0.04)
print(f"{probability:.2f}")

# %%
check("13.3", probability)

# %% [markdown] tags=["solution"]
# The probability is only 0.33. The Wald test asks whether the gap is exactly zero, and the mixture
# whether it is too large for the spike. The spike's width thus states what you call negligible.
# If a gap of 0.2 matters to you, narrow it: `dk.item_mixture(..., spike=0.04)`.

# %% [markdown]
# Which of this lesson's exercises have you got right?

# %% tags=["nbval-ignore-output"]
check_lesson(13)

# %% [markdown]
# ## Take-aways
#
# - A test between manifest groups sees only the part of the DIF that lines up with them.
# - A mixture finds classes of people from their answers, if the DIF is large and the people many.
#   Use several starts, and choose the number of classes by BIC.
# - Any misfit can pose as a class. Try a richer model, and look for covariates that explain it.
# - Classes of items give each item a probability of DIF without named anchors, if most are clean.
# - Item properties turn a list of flags into an explanation.
#
# Next, [lesson 14](14_random_dif.ipynb) drops the classes, and lets every item have a little DIF.
#
# ## References
#
# - Alexeev, N., Templin, J., and Cohen, A. S. (2011). Spurious latent classes in the mixture Rasch
#   model. *Journal of Educational Measurement*, 48, 313-332.
# - Cohen, A. S., and Bolt, D. M. (2005). A mixture model analysis of differential item functioning.
#   *Journal of Educational Measurement*, 42, 133-148.
# - Rost, J. (1990). Rasch models in latent classes: An integration of two approaches to item
#   analysis. *Applied Psychological Measurement*, 14, 271-282.
# - Soares, T. M., Gonçalves, F. B., and Gamerman, D. (2009). An integrated Bayesian model for DIF
#   analysis. *Journal of Educational and Behavioral Statistics*, 34, 348-377.
