# %% [markdown]
# # 14 · DIF as a random effect
#
# You run an international mathematics survey. Its 12 items have been translated and tried out on
# 150 pupils in each of 16 countries. That makes 192 places where something may have gone wrong, and
# no translation is perfect, so asking *whether* there is DIF seems naive. Your budget will pay for
# rewriting three items. Which three? And how far can you trust the league table of countries?
#
# In this lesson you will
#
# - ask *how much* DIF there is, and answer with a standard deviation,
# - improve noisy estimates by **shrinking** them, and see when that misleads,
# - choose among four **mixed models**, and
# - explain DIF by the properties of items.
#
# **You need** the Rasch model ([lesson 02](02_irt.ipynb)), posterior intervals
# ([lesson 08](08_bayesian_mimic.ipynb)) and CmdStan. **Time:** 45 minutes.
#
# > **On Binder**, ten idle minutes discard your work. Keep it with *File → Download*, and bring it
# > back with the upload arrow above the file list.
#
# ## 1. Too many answers
#
# The survey is simulated, so that we can check ourselves later. Begin as earlier lessons would: fit
# a Rasch model in which each country has its own difficulties. One anchor fixes the scale.

# %% tags=["stan"]
import numpy as np

import difkit as dk
from difkit.charts.mixed import dif_map
from difkit.exercises import check, check_lesson
from difkit.simulation.countries import many_countries

design = many_countries(countries=16, people=150, dif_sd=[0.1, 0.1, 0.5, 0.1] * 3)
survey = design.sample(seed=1)

# %% [markdown]
# No country deserves to be the reference, and no item to be the anchor. So subtract each country's
# average difficulty, and then each item's. What is left belongs to one item in one country, a
# **cell**, and is its DIF. We reverse the sign so that, as always, negative means harder.


# %%
def dif_alone(data):
    fit = dk.fit_irt(data, model="rasch", anchors=["item07"])  # any anchor gives the same result
    b = fit.items["difficulty"].unstack()  # items by countries
    b = b - b.mean()
    return -b.sub(b.mean(axis=1), axis=0)


alone = dif_alone(survey)
dif_map(alone, "Each cell estimated alone")

# %% [markdown]
# A triangle that points down marks an item that is harder in that country than elsewhere, for
# equally able pupils. Its area is the size of the DIF in **logits**, the unit of log odds. There is
# something in nearly every cell. Before you call the translators, look at a survey with no DIF.

# %%
noise = dif_alone(many_countries(countries=16, people=150, dif_sd=0).sample(seed=2))
dif_map(noise, "The same analysis where there is no DIF")

# %% [markdown]
# This map is pure chance, and it is nearly as busy, with triangles of up to 0.5 logits. Much of the
# first map must be chance too. How much?
#
# ## 2. Shrink by hand
#
# Stop treating the cells as 192 unrelated unknowns. Suppose that the DIF of item $j$ in group $g$,
# called $\beta_{jg}$ as in the MIMIC model, is a draw from one distribution:
#
# $$\beta_{jg} \sim N(0, \tau^2).$$
#
# That makes it a **random effect**. An effect that is estimated on its own is **fixed**, and a
# model with both kinds is **mixed**. The one new number, $\tau$ (tau), says how much DIF there is.
#
# Each estimate is the true DIF plus noise with some SD $s$. Their variances add, so the first map
# has the variance $\tau^2 + s^2$, and the second has $s^2$. Subtract.

# %%
total, chance = alone.to_numpy().var(), noise.to_numpy().var()
weight = (total - chance) / total
print(f"s = {np.sqrt(chance):.2f}, tau = {np.sqrt(total - chance):.2f}, weight = {weight:.2f}")

# %% [markdown]
# So 62% of the variance in the first map is real. That share is also how far to believe any one
# cell. The best guess at its DIF is
#
# $$w \times \text{its estimate alone}, \qquad w = \frac{\tau^2}{\tau^2 + s^2}.$$
#
# <details><summary><b>Derivation:</b> the weight is a regression slope</summary>
#
# To predict the true DIF from its estimate, regress one on the other. The slope of a regression is
# a covariance over a variance. The estimate is the truth plus unrelated noise, so their covariance
# is the truth's variance, $\tau^2$. The estimate's own variance is $\tau^2 + s^2$. Both have a mean
# of zero, so the line has no intercept, and its slope is $w$.
#
# </details>
#
# This pull towards zero is **shrinkage**, and the result is called an **empirical Bayes** estimate.
# It is what a normal prior did in lesson 08, but here the other 191 cells say how wide the prior
# should be. The library estimates everything at once, and needs no second survey to learn the
# noise. We use its quick engine, the Laplace approximation.

# %%
pooled = dk.mixed_model(survey, items="random", groups="random", engine="laplace")
pooled.spread.round(2)

# %% [markdown]
# Each row is the SD of one kind of random effect, with its posterior mean, its posterior SD and a
# 95% interval. Items differ most, and countries' means next; their latent SDs hardly differ. The
# last row is $\tau$: 0.24, beside your 0.23. Its interval reaches about 0.04 to each side.
#
# Does shrinking help? In a simulation we can ask the truth.

# %%
from difkit.simulation.countries import beyond_item_and_group  # centres as dif_alone does

truth = beyond_item_and_group(design.truth(seed=1).difficulty[..., 0]).T
library = pooled.intervals["mean"].unstack()

for name, guess in {"Alone": alone, "By hand": weight * alone, "Library": library}.items():
    print(f"{name}: typical error {np.sqrt(np.mean((guess.to_numpy() - truth) ** 2)):.2f}")

# %% [markdown]
# One multiplication cuts the error from 0.18 to 0.13. To gain as much without it, you would have
# to test about twice as many pupils.
#
# ## 3. When does shrinkage help?
#
# **Predict.** Does shrinking gain more with small samples or with large ones? And what will it do
# to a single dreadful translation in an otherwise perfect survey?

# %%
dk.explore.random_dif()

# %% [markdown]
# Each dot is a cell, and a perfect estimate would lie on the dashed line. The shrunken cloud is
# flatter than the line: it understates large DIF, and in return it scatters less. The bars show
# that the trade pays. To keep up with you, the explorer uses the Laplace approximation.
#
# **Move.**
#
# 1. Press **Small samples** and then **Large samples**. Compare the two bars each time.
# 2. Press **No DIF**. What becomes of the shrunken estimates?
# 3. Press **One bad translation** and find the diamond. Then drag **People in each country** up.
#
# <details><summary><b>Explain</b> (open this when you have tried)</summary>
#
# 1. With 50 people a country the error falls from 0.33 to 0.20. With 1,000 both are 0.07: there is
#    little noise, so $w$ is near 1 and the model leaves the estimates alone.
# 2. They collapse to zero. The model finds that $\tau$ is tiny, and so believes none of the noise.
#    The estimate of $\tau$ is still 0.04, as an SD cannot err below zero. Read its upper limit.
# 3. The true DIF is -1.03, and alone it is estimated at -0.92. Shrunk, it is -0.09. The other cells
#    have taught the model that DIF is tiny, and a normal distribution allows no exceptions. More
#    people help, but slowly. Shrinkage is better *on average*, so always look at the first map too.
#
# </details>
#
# ## 4. Four models
#
# One $\tau$ for all cells is only one choice. Van den Noortgate and De Boeck (2005) set out four,
# all of them Rasch models, with the item's intercept $d_j = -b_j$:
#
# $$\operatorname{logit} P(Y_{ij} = 1) = \theta_i + d_j + \beta_{jg},
# \qquad \theta_i \sim N(\mu_g, \sigma_g^2).$$
#
# Call the items **fixed** if you care about these very items, and **random** if they are a sample
# of those that you might have written. Ask the same of the groups.
#
# | items | groups | the DIF $\beta_{jg}$ | the question that it answers |
# | --- | --- | --- | --- |
# | fixed | fixed | stands alone, given anchors | Does this item have DIF in this group? |
# | fixed | random | has an SD $\tau_j$ for each item | Which items travel badly? |
# | random | fixed | has an SD $\tau_g$ for each focal group | How much DIF meets this group? |
# | random | random | has one SD $\tau$ | How well do such tests travel? |
#
# The first row is the uniform DIF of the earlier lessons, and the last is section 2. Fixed groups
# are compared with a reference group, and random ones with their average.
#
# You want to know which items to rewrite, so the second row is yours. Each $\tau_j$ rests on only
# 16 countries and will be uncertain. The default engine, NUTS, carries that uncertainty into every
# estimate. It takes several seconds.

# %% tags=["nbval-ignore-output"]
by_item = dk.mixed_model(survey, items="fixed", groups="random")
print(f"Sampler's checks passed: {by_item.diagnostics.passed}")
by_item.plot_spread()

# %% [markdown]
# Items 03, 07 and 11 stand apart, with SDs near 0.5 and intervals well clear of zero. Look back at
# the first cell: they are the three to which we gave an SD of 0.5. The other nine had 0.1, which
# samples of this size cannot tell from none. Now draw the map again.

# %% tags=["nbval-ignore-output"]
by_item.plot_map()

# %% [markdown]
# Each row is now shrunk by its own weight. Nine rows have faded, while the three that vary keep
# most of their size. This is the map for the translators, who might start with item 11 in country
# 10.
#
# ## 5. Explain the DIF
#
# A list of faulty items does not say how to write better ones. For that we need a *cause*. Give
# each item a **property** $x_j$, such as its length or its format, and let it predict the DIF:
#
# $$\beta_{jg} \sim N\big(\gamma_g (x_j - \bar x),\; \tau_g^2\big).$$
#
# This is a regression whose cases are items. The slope $\gamma_g$ (gamma) is the DIF that the
# property brings in group $g$, and $\tau_g$ is now the SD of what it leaves unexplained.
#
# Return to the questionnaire with which the course began. Its 24 items are a few of the many ways
# to ask about verbal aggression, so they are random. Women and men are fixed. First, with no
# property:

# %% tags=["nbval-ignore-output"]
aggression = dk.datasets.verbal_aggression()
plain = dk.mixed_model(aggression, items="random", groups="fixed")
plain.spread.round(1)

# %% [markdown]
# The DIF between men and women has an SD of about 0.5 logits, and its interval stays well above
# zero. In lesson 00 the flagged items changed with the anchors, but a pattern kept returning:
# *doing* something against *wanting* to. Make that a property, which is 1 for the *Do* items and 0
# for the *Want* items.

# %% tags=["nbval-ignore-output"]
properties = {"do": ["Do" in item for item in aggression.items]}
explained = dk.mixed_model(aggression, items="random", properties=properties)

print(f"SD of the unexplained DIF: {explained.spread.loc[('DIF', 'male'), 'mean']:.1f}")
explained.property_effects[["mean", "low", "high"]].round(1)

# %% [markdown]
# Doing is harder to admit to than wanting. That step costs men about 0.8 logits less than it costs
# women, and the table's interval keeps it between about 0.5 and 1.2. The SD falls to about 0.2, so
# this one property accounts for roughly three quarters of the variance of the DIF. Both SDs are
# uncertain, so do not lean on that fraction.
#
# Notice that we named no anchors. The slope compares *Do* items with *Want* items, and that
# contrast is the same whichever kind you take to be fair. It is the part of lesson 00's finding on
# which you and your colleague could have agreed.
#
# We chose the property after seeing these data, though, so the interval flatters it. The real test
# is to write new items of both kinds, and predict their DIF.
#
# ## 6. Break it: DIF that leans one way
#
# Have random effects freed us from anchors altogether? Here four of twelve items are 0.8 harder for
# a second country, and the other eight are clean.
#
# **Predict:** where will the model put the clean items?

# %%
fair = many_countries(countries=2, people=2000, dif_sd=0)
leaning = fair.with_dif(fair.item_names[:4], difficulty=0.8).sample(seed=1)

unanchored = dk.mixed_model(leaning, items="random", engine="laplace")
unanchored.plot()

# %% [markdown]
# All eight clean items seem to *favour* the second country, by about 0.27, and 1 of them is
# flagged. The four faulty ones show only about -0.53 of their -0.8.
#
# The zero in $N(0, \tau^2)$ did this. It says that DIF averages out over the items. Here it
# averages $4 \times -0.8 / 12 = -0.27$, and the model books that amount as impact: the country
# looks weaker than it is. We did not escape the assumption of lesson 01. We made the *average item*
# our anchor. If you have better anchors, name them, and the other items are free to lean.

# %%
anchored = dk.mixed_model(leaning, anchors=fair.item_names[-4:], items="random", engine="laplace")
anchored.table.loc[anchored.flagged, ["effect"]].round(1)

# %% [markdown]
# Now just the four faulty items are flagged, at about their true size.
#
# ### What do you tell the survey's board?
#
# Rewrite items 03, 07 and 11, and have bilingual teachers read the versions with the largest
# triangles. A large $\tau_j$ is a finding. Whether it is bias depends on what they see: a clumsy
# translation is irrelevant to mathematics, but a topic that one country teaches later may not be.
#
# As for the league table, a country whose 12 items happen to be hard for it on average will look
# weaker than it is. The average of 12 DIF effects is an error with the SD $\tau / \sqrt{12}$, or
# 0.07 logits, *however many pupils you test*. Do not rank countries that are about that close. And
# say that a handicap shared by all items would not show.
#
# ## 7. Exercises
#
# ### Exercise 14.1: a small country (3 minutes)
#
# A seventeenth country could test only 50 pupils. Alone, one item's DIF there is estimated at -0.9,
# with a standard error of $s = 0.33$. With $\tau = 0.24$, what is the shrunken estimate?
#
# <details><summary>Hint</summary>
#
# Work out the weight $w$ of section 2. It is a ratio of variances.
#
# </details>

# %% tags=["stub"]
shrunk = ...

# %% tags=["solution"]
shrunk = 0.24**2 / (0.24**2 + 0.33**2) * -0.9
print(f"{shrunk:.2f}")

# %%
check("14.1", shrunk)

# %% [markdown] tags=["solution"]
# The weight is only 0.35, so the estimate shrinks to -0.31. Small countries produce the most
# alarming estimates by chance, and they are shrunk the most. If this were one of the three items
# that travel badly, its own $\tau_j$ of 0.5 would leave -0.63.

# %% [markdown]
# ### Exercise 14.2: a second explanation (5 minutes)
#
# A colleague thinks that *shouting* works differently for men and women too. Fit the questionnaire
# with two properties, `do` and `shout`, and with `engine="laplace"`. What is the effect of `shout`
# on the men's DIF?
#
# <details><summary>Hint</summary>
#
# Add a second list to `properties`. The row that you want in `.property_effects` is
# `("shout", "male")`.
#
# </details>

# %% tags=["stub"]
shout_effect = ...

# %% tags=["solution"]
both = properties | {"shout": ["Shout" in item for item in aggression.items]}
fit = dk.mixed_model(aggression, items="random", properties=both, engine="laplace")
shout_effect = fit.property_effects.loc[("shout", "male"), "mean"]
fit.property_effects[["mean", "low", "high"]].round(2)

# %%
check("14.2", shout_effect)

# %% [markdown] tags=["solution"]
# Your colleague has a point. Compared with cursing and scolding, shouting is 0.58 logits harder
# to admit to for men than for women, and the interval excludes zero. The effect of `do`
# hardly moves, since half of the shouting items are of each kind.

# %% [markdown]
# ### Exercise 14.3: plan the main survey (4 minutes)
#
# The board fears that $\tau$ may be 0.3 in the main survey, which will test 5,000 pupils a country.
# It wants the error that DIF adds to a country's mean to have an SD of at most 0.05. How many items
# does that take?
#
# <details><summary>Hint</summary>
#
# With $J$ items the SD is $\tau / \sqrt{J}$. One number in the question is not needed.
#
# </details>

# %% tags=["stub"]
n_items = ...

# %% tags=["solution"]
n_items = round((0.3 / 0.05) ** 2)
print(n_items)

# %%
check("14.3", n_items)

# %% [markdown] tags=["solution"]
# It takes 36 items, and the number of pupils plays no part. The items must also err independently.
# If they were all wordy, and one language is long-winded, the errors would lean one way, as in
# section 6, and no length of test would average them out.

# %% [markdown]
# Which of this lesson's exercises have you got right?

# %% tags=["nbval-ignore-output"]
check_lesson(14)

# %% [markdown]
# ## Take-aways
#
# - With many items and groups, ask how much DIF there is. The answer is an SD.
# - Shrinkage trusts an estimate as far as the real variation outweighs the noise. It is better on
#   average, and can hide a lone exception.
# - Make items or groups random when they stand for others like them.
# - Item properties turn a list of flags into an explanation that new items can test.
# - Random DIF is taken to average zero. That is an anchor by another name.
#
# ## Looking back
#
# You began with one question: would two people who are equal on the trait answer alike? Every
# method since has been a way of deciding who is equal. When the data are your own, ask these in
# turn.
#
# | ask | because | lessons |
# | --- | --- | --- |
# | Am I comparing like with like? | a raw gap mixes impact with DIF | 01, 03 |
# | Does the model suit the items and the groups? | a wrong one invents DIF | 02, 07, 09 |
# | What sets the scale? | every verdict is relative to some anchor | 06, 14 |
# | Would my test find it, and only it? | false alarms and misses can be counted | 04, 05, 11 |
# | Are these the right groups? | DIF may follow age, or a class with no name | 12, 13 |
# | How large is it, and why? | a flag is where the review begins | 08, 10, 14 |
#
# When you doubt a method, do what you have done all along: invent a world in which you know the
# truth, and see whether the method finds it. Then take your own answers to
# [lesson 10](10_real_data.ipynb), and the flagged items to somebody who can read them.
#
# ## References
#
# - De Boeck, P. (2008). Random item IRT models. *Psychometrika*, 73, 533-559.
# - De Boeck, P., and Wilson, M. (eds) (2004). *Explanatory Item Response Models*. Springer.
# - Fox, J.-P. (2010). *Bayesian Item Response Modeling*. Springer. Random item effects in
#   international surveys.
# - Harpole, J. K. (2015). *A Bayesian MIMIC Model for Testing Non-uniform DIF in Two and Three
#   Groups*. Dissertation, University of Kansas. Section 2.1.6 reviews the four models.
# - Van den Noortgate, W., and De Boeck, P. (2005). Assessing and explaining differential item
#   functioning using logistic mixed models. *Journal of Educational and Behavioral Statistics*, 30,
#   443-464.
