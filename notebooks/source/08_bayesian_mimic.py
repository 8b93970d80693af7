# %% [markdown]
# # 08 · Bayesian MIMIC
#
# A licensing exam has been translated. A reviewer suspects that the new wording of item 2 is so
# muddled that knowing the subject helps less than it should: non-uniform DIF. A colleague has run a
# published Bayesian model and reports good news. *The 95% interval for that item's slope effect is
# narrow, and it covers zero.* Do you clear the item?
#
# To judge a Bayesian result, you must know what went into it besides the data. You will
#
# - compute a posterior by hand, and write a sampler in a few lines,
# - read a Stan program, run it, and check that it worked,
# - decide about DIF from an interval,
# - see a prior hide DIF, and a sampler get lost, and
# - take the model to ordered answers, and through a whole published analysis.
#
# **You need** the MIMIC model and its $\mu$, $\beta$ and $\omega$ ([lesson 07](07_mimic.ipynb)),
# and no Bayesian statistics. CmdStan must be installed, as it is on Binder. **Time:** 60 minutes.
#
# > **On Binder**, ten idle minutes discard your work. Keep it with *File → Download*, and bring it
# > back with the upload arrow above the file list.
#
# ## 1. Bayes with one unknown
#
# Begin with a toy. An item has slope 1.5 in the reference group and $1.5+\omega$ in the focal
# group. Sixty focal people answer it, and for once we know their traits. Only $\omega$ is unknown.
#
# A Bayesian describes an unknown by a probability distribution. The **prior** says what is
# plausible before the data; ours is normal, with mean 0 and SD 0.5. The **likelihood** says how
# probable each value of $\omega$ makes the answers. Bayes' rule multiplies them to give the
# **posterior**:
#
# $$p(\omega \mid \text{answers}) \;\propto\; p(\omega) \times P(\text{answers} \mid \omega).$$

# %% tags=["stan"]
import numpy as np
import pandas as pd
from scipy.special import expit

import difkit as dk
from difkit.exercises import check, check_lesson

rng = np.random.default_rng(1)
theta = rng.normal(size=60)
right = rng.random(60) < expit((1.5 - 0.8) * theta)  # the true omega is -0.8


def prior(omega):
    return np.exp(-0.5 * (omega / 0.5) ** 2)


def likelihood(omega):
    p = expit((1.5 + omega) * theta)
    return np.where(right, p, 1 - p).prod()


# %%
grid = np.linspace(-2, 1.5, 141)
curves = pd.DataFrame({"prior": prior(grid), "likelihood": map(likelihood, grid)}, index=grid)
curves["posterior"] = curves["prior"] * curves["likelihood"]
curves /= curves.sum()  # so that each adds up to 1

posterior = curves["posterior"]
print(f"Mean {posterior @ grid:.2f}, P(omega < 0) = {posterior[grid < 0].sum():.2f}")
dk.charts.column_lines(curves, "Prior times likelihood", "omega", "Weight")

# %% [markdown]
# The likelihood peaks at -0.55, which is the estimate that earlier lessons would have given. The
# prior peaks at 0. The posterior is a compromise, with a mean of -0.31, and is narrower than
# either. This pull toward the prior is called **shrinkage**.
#
# In return for stating a prior, you may say what a p-value never lets you say: given this model and
# prior, the probability that the focal slope is flatter is 0.82.
#
# ## 2. When a grid will not do
#
# The model that we are about to fit has 26 unknowns, and a grid with just ten values of each would
# have $10^{26}$ points. So we *draw* from the posterior instead. Take a random step. If it leads
# uphill, go. If it leads downhill, go only sometimes: half the time if the posterior there is half
# as high. In the long run, this walk visits each value in proportion to its posterior probability.
# It is the **Metropolis algorithm**, and its rule is
#
# $$P(\text{go}) = \min\left(1,\;
# \frac{p(\text{there} \mid \text{answers})}{p(\text{here} \mid \text{answers})}\right).$$
#
# <details><summary><b>Derivation:</b> why the walk settles on the posterior</summary>
#
# Imagine a crowd of walkers, spread over the values in proportion to the posterior. Take two
# values, of which A is twice as probable as B, so that it holds twice the walkers. A step from A to
# B is proposed as often as one from B to A. All who try to go up to A do so, but only half of those
# who try to go down to B. So the two flows are equal. That is true of every pair, and the crowd
# keeps its shape.
#
# </details>

# %%
here, chain = 0.0, []
for _ in range(10_000):
    there = here + rng.normal(0, 0.7)
    if rng.random() < prior(there) * likelihood(there) / (prior(here) * likelihood(here)):
        here = there
    chain.append(here)

print(f"Mean {np.mean(chain):.2f}, P(omega < 0) = {np.mean(np.array(chain) < 0):.2f}")

# %% [markdown]
# The draws give nearly the grid's answers, and every question has become a matter of counting. This
# is **Markov chain Monte Carlo** (MCMC), and one such walk is a **chain**. The program **Stan**
# does the same job with a better walker, **NUTS**, which follows the posterior's gradient to take
# long steps. It spends its first steps, the **warm-up**, finding its stride, and throws those away.
#
# ## 3. Read the Stan program
#
# You tell Stan the unknowns, the priors and the likelihood. Here are the two blocks that do so for
# the model of Harpole (2015). Find `theta` in each.

# %%
from difkit.resources import resource

program = (resource("stan") / "mimic_per_person.stan").read_text()
print(program[program.index("parameters {") : program.index("transformed parameters")])
print(program[program.index("model {") :])

# %% [markdown]
# The first block lists the unknowns: a trait for each of `N` people, a slope `alpha` (our $a$) and
# a difficulty `b` for each of `J` items, the DIF effects, and the focal group's mean and log SD.
# Anchors have no effects, so they get no place in `free_omega` and `free_beta`.
#
# In the second block, read `~` as "is distributed as". Each such line multiplies one more factor
# into the posterior. Read it from the bottom up:
#
# - `y[n, j] ~ bernoulli_logit(...)` and `theta ~ normal(...)` are the two regressions of lesson 07,
#   with the intercept written as $-ab$.
# - Everything above them is a prior. Their means and SDs are passed in with the data, and the `if`s
#   only choose among kinds of prior. `difkit`'s defaults are weak: they would not be surprised by a
#   focal slope of half or twice the reference one.
#
# ## 4. Sample, then check
#
# We simulate the exam, so that we know the truth. It has eight items, of which the last four are
# anchors. In translation, item 1 is harder, and the reviewer is right: item 2 has $\omega=-0.8$.
# The cell runs real Stan, and takes a few seconds.

# %% tags=["nbval-ignore-output"]
items = dk.Items(slope=np.full(8, 1.5), difficulty=np.array([0, 0, 0, 0.5, -1, -0.3, 0.3, 1]))
anchors = ["item05", "item06", "item07", "item08"]
fair = dk.Design(sizes=(500, 500), means=(0, -0.5), items=items)
exam = fair.with_dif("item01", difficulty=0.5).with_dif("item02", slope=-0.8)
data = exam.sample(seed=3)

result = dk.bayesian_mimic(data, anchors, "2pl", adjust="none")
result.fit.plot_traces(["item02"])

# %% [markdown]
# A sampler always returns numbers, whether or not it found the posterior, so look at the chains
# before the results. Each panel is a **trace plot**: one parameter's draws in order, for two chains
# that started in different places. These are healthy. Both fill the same level band, and neither
# drifts or sticks. Three numbers make that check for every parameter at once.

# %% tags=["nbval-ignore-output"]
result.diagnostics[["r_hat", "ess_bulk", "ess_tail", "divergences"]].round(3)

# %% [markdown]
# | check | asks | `difkit` demands |
# | --- | --- | --- |
# | **R-hat** | Do the chains agree? It is 1 if they do. | below 1.01 |
# | **effective sample size** (ESS) | How many independent draws are these worth? | 400 and 200 |
# | **divergences** | Did a step fly off where the posterior bends sharply? | none |
#
# R-hat compares the variance of all draws together with the average variance within one chain. ESS
# discounts the $N$ draws for resembling their neighbours, with $\rho_k$ for the correlation of
# draws that are $k$ steps apart:
#
# $$\hat R \approx \sqrt{\frac{\text{variance of all draws}}{\text{variance within a chain}}},
# \qquad \text{ESS} = \frac{N}{1 + 2\sum_k \rho_k}.$$
#
# The *bulk* ESS is for a posterior's middle, and the *tail* ESS for an interval's ends. The output
# gives each fit's worst parameter, and both fits pass. (Your digits may differ a little from a
# neighbour's.) When a fit fails, `difkit` samples for longer, and if that fails too it gives no
# verdict. Passing shows that the sampler worked, not that the model or the prior is right.
#
# There are two fits because Harpole tests in two steps, like the conditional tests of lesson 04:
# each $\omega$ in the full model, and then each $\beta$ in a model with equal slopes.
#
# ## 5. From draws to a decision
#
# The 95% **highest posterior density** (HPD) interval is the shortest one that holds 95% of the
# posterior. Sort the draws, slide a window over 95% of them, and keep the narrowest.

# %% tags=["nbval-ignore-output"]
omega = result.posterior["posterior"]["omega"].sel(item="item02", group="focal")
draws = np.sort(omega.values.ravel())

inside = round(0.95 * len(draws))
lows, highs = draws[: len(draws) - inside + 1], draws[inside - 1 :]
best = np.argmin(highs - lows)
print(f"By hand: {lows[best]:.2f} to {highs[best]:.2f}")

interval = result.intervals.loc[("item02", "focal", "omega")]
print(f"Library: {interval['low']:.2f} to {interval['high']:.2f}")
result.plot_intervals()

# %% [markdown]
# Harpole's rule flags an effect if its interval excludes zero. Two do: $\omega$ of item 2 and
# $\beta$ of item 1, just what we planted. Item 2's interval runs from about -1.0 to -0.1. So the
# slope is very probably flatter, but 1,000 people have told us only roughly by how much.
#
# Eight intervals are eight chances of a false alarm, and weak priors do little about that. We asked
# for the published rule with `adjust="none"`, which is fair to an item that the reviewer named in
# advance. For a search through all items keep the default, which adjusts as in lesson 05.
#
# These posteriors are nearly bell-shaped, which allows a short cut. The **Laplace approximation**
# finds the posterior's peak and fits a normal curve to it, without sampling at all.

# %%
quick = dk.bayesian_mimic(data, anchors, "2pl", adjust="none", engine="laplace")
quick.intervals.loc["item02", ["mean", "sd", "low", "high"]].round(2)

# %% [markdown]
# Its interval for $\omega$ is within 0.1 of Stan's at both ends, and it came in a blink.
# That is fast enough to ask how a Bayesian rule behaves over many data sets.
#
# ## 6. The prior against power
#
# So why did your colleague find nothing? The published simulation gave $\omega$ a normal prior with
# an SD of 0.15, and the colleague kept it. In the explorer, only item 2 has DIF, in its slope.
#
# **Predict.** If the prior SD falls from 1 to 0.15, do the intervals get wider or narrower? Does
# the power rise or fall?

# %%
dk.explore.omega_prior()

# %% [markdown]
# The grey hill is the prior, and under it are the intervals from 20 of the 50 data sets. With this
# wide prior they scatter about the dashed truth, and 66% of all 50 exclude zero.
#
# **Move.** Press **Moderate prior**, and then **Published prior**. Count the intervals that still
# reach the truth. Then press **Published prior, more people**.
#
# <details><summary><b>Explain</b> (open this when you have tried)</summary>
#
# The moderate prior costs little: the power is 62%. Under the published one it collapses to 6%. The
# intervals do get narrower, which looks like precision, but they huddle near zero and none of the
# 20 reaches the truth. To this prior, an $\omega$ of -0.6 is four SDs out, and all but impossible.
#
# False alarms vanish too. A Type I error far below its promise is no bargain: you pay in power.
#
# With three times the people the power is 88%, since enough data outvote any normal prior. But look
# at the intervals: most have left zero, and still fall short of the truth.
#
# </details>
#
# Here is your colleague's analysis of our exam.

# %%
tight = dk.bayesian_mimic(
    data, anchors, "2pl", adjust="none", engine="laplace", priors="harpole", equal_sd=True
)
tight.intervals.loc["item02", ["mean", "sd", "low", "high"]].round(2)

# %% [markdown]
# The same answers now give $\omega=-0.16$, with an interval that covers zero. The giveaway is its
# posterior SD of 0.12, hardly less than the prior's 0.15: the data have barely been heard.
#
# ### How much rests on the prior?
#
# You need not spot that by eye. **Power-scaling** (Kallioinen and others, 2024) raises the prior to
# a power $c$, and asks how far the posterior moves:
#
# $$p_c(\omega \mid \text{answers}) \;\propto\; p(\omega)^c \times P(\text{answers} \mid \omega).$$
#
# A power below 1 weakens the prior: the SD of a normal prior grows by $1 / \sqrt{c}$. Here is item
# 2's $\omega$ under both analyses.

# %%
fits = {"weak priors": quick, "published priors": tight}
checks = {
    name: one.prior_sensitivity.loc[("item02", "focal", "omega")] for name, one in fits.items()
}
pd.DataFrame(checks).T.round(2)

# %% [markdown]
# `p` is the Bayesian twin of a p-value: twice the posterior probability that the effect has the
# other sign. `weaker_mean` and `weaker_p` come from priors three times as wide, and `sensitivity`
# says how fast the posterior moves with $c$. From 0.05 upward it deserves a look.
#
# Under weak priors, widening them changes little, and the verdict stands. Under the published ones
# the mean more than doubles, and the verdict turns. Look at this table before you trust an interval
# that covers zero.
#
# ## 7. Break it: let the signs switch
#
# Harpole had a reason for that prior. With wide ones, only 50 to 70% of his fits converged, and he
# traced the trouble to **sign switching**. The model sees a slope only in the product
# $(a+\omega)\,\theta$. Turn the focal group's trait upside down and make its slopes negative, and
# the product is unchanged. Only the anchors object, since their slopes are shared with the
# reference group. If they are few, the posterior has a second, mirrored peak.
#
# Keep two anchors, and take the wide priors of his applied example. Random starts land near the
# mirror now and then. To be sure of seeing it, we call the sampler ourselves and start one chain
# there.
#
# **Predict:** will that chain find its way back?

# %% tags=["nbval-ignore-output"]
from difkit.bayes.sampling import Settings, nuts

wide = dk.bayesian_mimic(  # only to get the data into the form that Stan wants
    data, anchors[2:], "2pl", engine="laplace", priors="harpole_applied", equal_sd=True
).fit
shared = {"alpha": [1.5] * 8, "intercept": [0] * 8, "free_beta": [0] * 6, "focal_mu": [0]}
starts = iter([shared | {"free_omega": [0] * 6}, shared | {"free_omega": [-3] * 6}])

short = Settings(draws=200, warmup=150, retries=0)
run = nuts("mimic_marginal", wide.stan_data, short, init=lambda rng: next(starts))
print("Problems:", ", ".join(run.diagnostics.problems))

slope = run.values["alpha"][:, :, 0] + run.values["omega"][:, :, 1, 0]  # item 1, focal group
chains = pd.DataFrame(slope.T, columns=["chain 1", "chain 2"])
dk.charts.column_lines(chains, "Two chains, two peaks", "Draw", "Focal slope of item 1")

# %% [markdown]
# It stays. One chain puts the slope near 1.7 and the other near -1.7, and each looks healthy alone.
# The mirrored peak is far lower than the true one, but the way back leads through slopes of zero,
# which fit so badly that no chain crosses. Pooled, the draws would give a slope near zero, which
# neither chain believes. R-hat is above 1.5 and catches it. **That is why you run several chains.**
#
# A tight prior cures this by forbidding every large $\omega$, real DIF included. But all that we
# really know is that *more ability does not make a right answer less likely*. The bound
# `lower=lowest_omega(...)` in section 3 says just that: $a+\omega>0$. It removes the mirror, and
# leaves the prior free to be weak. `difkit` uses it by default.
#
# ### What do you tell your colleague?
#
# Do not clear the item. The interval was narrow because the prior was, and with that prior the
# analysis would miss most DIF of this kind. Under weak priors the interval excludes zero. Report
# both, with the diagnostics, and send item 2 back to the translators: the model finds that the item
# works differently, and they must judge why.
#
# ## 8. Ordered answers
#
# For a rating scale, the graded model of lesson 02 takes the place of the 2PL. Each step $k$ of an
# item has its own difficulty, but one $\omega$ and one $\beta$ serve all of them:
#
# $$\operatorname{logit} P(Y_{ij} \ge k)
# = (a_j + \omega_j x_i)\,\theta_i - a_j b_{jk} + \beta_j x_i.$$
#
# So $\beta$ says that a group answers higher or lower *all along* the scale. DIF in one step alone
# would be watered down. The call is the same. Here are three items of lesson 07's depression
# screener, for men against women, by the Laplace approximation.

# %%
phq = dk.datasets.phq9().regroup("gender", reference="female")
clinic = dk.bayesian_mimic(phq, ["mood", "sleep"], "graded", engine="laplace")

betas = clinic.intervals.xs(("male", "beta"), level=[1, 2])
betas.loc[["self_harm", "appetite", "worth"], ["mean", "low", "high"]].round(1)

# %% [markdown]
# At the same level of depression, men report thoughts of `self_harm` more readily than women, and
# trouble with `appetite` less. Both intervals are clear of zero, and the one for `worth` covers it.
# This is the pattern of lesson 07. With 5,093 people, weak priors have almost no say, and the two
# methods should agree.
#
# ## 9. Harpole's applied analysis
#
# Harpole ended with a real questionnaire: 28 true-or-false items on negative temperament, from the
# personality inventory SNAP, in three ethnic groups of 1,305, 348 and 213 US Air Force recruits.
# His data are not public. Ours are **simulated** from his final model, so his findings are our
# truth, and the groups have neutral names. His analysis had three steps.
#
# 1. **Choose anchors.** He took six, by the rank strategy of lesson 06. We use the same six.
# 2. **Test** every other item's $\omega$, and then its $\beta$, by their 95% HPD intervals. His
#    priors were wide this time, and the groups shared one SD.
# 3. **Fit a final model** with only the effects found, and read the groups' means from it.
#
# His three fits took seven and a half hours. We use the Laplace approximation again;
# `engine="nuts"` would sample them.

# %%
snap = dk.datasets.snap_simulated()
his_anchors = [f"item{number:02}" for number in (3, 9, 10, 13, 21, 22)]
applied = dk.bayesian_mimic(
    snap,
    his_anchors,
    "2pl",
    priors="harpole_applied",
    equal_sd=True,
    adjust="none",
    engine="laplace",
)

found_effects = applied.intervals.query("flagged")
found_effects[["mean", "low", "high"]].sort_index(level=[1, 2]).round(1)

# %% [markdown]
# Each row is an effect whose interval excludes zero. Since the data are simulated, we can mark this
# list against the effects that he reported.

# %%
reported = {
    ("focal1", "omega"): [5],
    ("focal1", "beta"): [1, 2, 5, 6, 11, 19, 23, 26],
    ("focal2", "omega"): [7, 16, 20, 26, 28],
    ("focal2", "beta"): [7, 16, 19, 23, 26],
}
true = {(f"item{j:02}", *effect) for effect, numbers in reported.items() for j in numbers}
ours = set(found_effects.index)

print(f"Of his {len(true)} effects we find {len(ours & true)}. We add {len(ours - true)} others.")
applied.final_model.groups.filter(like="mean").round(2)

# %% [markdown]
# Of his 19 effects we find 14, and we add 3 that are not there. That is no fault of the program.
# The smaller focal group has 213 people, so power is modest, and 88 unadjusted intervals will raise
# a few false alarms. His own list came from a sample of the same size, so expect it to be about as
# imperfect. (His tables give $\beta$ the opposite sign to ours.)
#
# The last table is the third step. He found means of -0.09 and -0.03, which are the truth here. Our
# first interval covers its true value, and the second misses it. One 95% interval in twenty does so
# by chance, and these also take the final model's list of effects as certain. Report such a list
# with its intervals, and as something for the next sample to confirm.
#
# ## 10. Exercises
#
# ### Exercise 8.1: shrinkage on an envelope (4 minutes)
#
# If prior and likelihood are both normal, the posterior mean is the average of their centres, each
# weighted by its **precision**, $1/\text{SD}^2$. A study estimates $\omega=-0.6$ with a standard
# error of 0.25. What is the posterior mean under the published prior, with mean 0 and SD 0.15?
#
# <details><summary>Hint</summary>
#
# Compute the two precisions. The estimate's share is its own precision over their sum.
#
# </details>

# %% tags=["stub"]
posterior_mean = ...

# %% tags=["solution"]
of_data, of_prior = 1 / 0.25**2, 1 / 0.15**2
posterior_mean = -0.6 * of_data / (of_data + of_prior)

# %%
check("8.1", posterior_mean)

# %% [markdown] tags=["solution"]
# The mean is -0.16. The data get 26% of the vote, and the prior the rest. Make this sum before you
# adopt anyone's prior: "tight" means tight compared with *your* standard error.

# %% [markdown]
# ### Exercise 8.2: a question worth asking (4 minutes)
#
# The board cares about item 2 only if its focal slope is less than two thirds of its reference
# slope. How probable is that? Use the draws in `quick.posterior`, whose variable `slope` holds each
# group's own slope.
#
# <details><summary>Hint</summary>
#
# Select as in section 5, once for `"focal"` and once for `"reference"`. Compare the two draw by
# draw, and take the mean of the comparison.
#
# </details>

# %% tags=["stub"]
probability = ...

# %% tags=["solution"]
slopes = quick.posterior["posterior"]["slope"].sel(item="item02")
probability = float((slopes.sel(group="focal") < 2 / 3 * slopes.sel(group="reference")).mean())
print(f"{probability:.2f}")

# %%
check("8.2", probability)

# %% [markdown] tags=["solution"]
# About 0.75. That there is *some* DIF is nearly certain, and that it is this large is only likely.
# Any function of the parameters gets a posterior in this way, with no new formula for its standard
# error.

# %% [markdown]
# ### Exercise 8.3: how much rests on the prior? (5 minutes)
#
# A **sensitivity analysis** repeats a fit under several priors. Refit the exam by Laplace with
# `priors={"omega": (0, sd)}`, for SDs of 0.1, 0.2, 0.4 and 0.8. Which is the smallest at which the
# interval for item 2's $\omega$ excludes zero?
#
# <details><summary>Hint</summary>
#
# Loop over the four SDs, and print the row of `.intervals`. Look at its `high` end.
#
# </details>

# %% tags=["stub"]
smallest_sd = ...

# %% tags=["solution"]
rows = {}
for sd in (0.1, 0.2, 0.4, 0.8):
    refit = dk.bayesian_mimic(data, anchors, "2pl", engine="laplace", priors={"omega": (0, sd)})
    rows[sd] = refit.intervals.loc[("item02", "focal", "omega"), ["mean", "low", "high"]]

sensitivity = pd.DataFrame(rows).T.astype(float)
smallest_sd = sensitivity.query("high < 0").index.min()
sensitivity.round(2)

# %%
check("8.3", smallest_sd)

# %% [markdown] tags=["solution"]
# From an SD of 0.4 upward the verdict is DIF. To clear the item, you must have been sure beforehand
# that slopes hardly ever differ by much. A table like this one belongs in the report.

# %% [markdown]
# ## Bonus: integrate the trait out
#
# The program of section 3 has a parameter for every person: 1,026 unknowns for our exam. Harpole
# reports one to five hours for one data set of 20 items. But we never wanted the traits. Lesson 02
# averaged over them on a grid of nodes, and `mimic_marginal.stan` does the same. That leaves 26
# unknowns, and people who gave the same answers are computed only once.
#
# The posterior of those 26 is the same, so `difkit` has used that program all along. It also starts
# the chains from the Laplace approximation. Give both programs 100 people and a very short run.

# %% tags=["nbval-ignore-output"]
few = exam.resized(100).sample(seed=1)
brief = {"draws": 150, "warmup": 100, "retries": 0}

for name in ("marginal", "per_person"):
    found = dk.bayesian_mimic(few, anchors, "2pl", program=name, **brief)
    print(f"{name}: lowest bulk ESS {found.fit.diagnostics.ess_bulk:.0f}")
print(found.table.loc["item02", "note"])

# %% [markdown]
# You waited mostly for the second program, and its 300 draws are worth fewer. Given 100 traits,
# only a narrow range of slopes fits, and given the slopes, only a narrow range of traits. To go
# far, all of them must move together, which a sampler finds hard. The last line is what you get in
# place of a verdict when a run fails its checks, as one this short will.

# %% [markdown]
# Which of this lesson's exercises have you got right?

# %% tags=["nbval-ignore-output"]
check_lesson(8)

# %% [markdown]
# ## Take-aways
#
# - The posterior is prior times likelihood. MCMC draws from it, and you answer questions by
#   counting.
# - Check several chains, R-hat, ESS and divergences before you read any result.
# - An HPD interval that covers zero may only echo a tight prior. Compare the two SDs, and read
#   `.prior_sensitivity`.
# - Cure sign switching by keeping slopes positive, not by shrinking all DIF.
# - Ordered items need only another item model. A list of flags from one sample, however it was
#   fitted, will not repeat exactly in the next.
#
# Next, [lesson 09](09_unequal_variances.ipynb) sets this model against the Wald test.
#
# ## References
#
# - Carpenter, B., and others (2017). Stan: a probabilistic programming language. *Journal of
#   Statistical Software*, 76(1), 1-32.
# - Harpole, J. K. (2015). *A Bayesian MIMIC Model for Testing Non-uniform DIF in Two and Three
#   Groups*. Dissertation, University of Kansas. Sections 3.4 and 6.5 give the priors and their
#   reasons, and chapter 5 the applied analysis.
# - Hoffman, M. D., and Gelman, A. (2014). The No-U-Turn sampler. *Journal of Machine Learning
#   Research*, 15, 1593-1623.
# - Kallioinen, N., Paananen, T., Bürkner, P.-C., and Vehtari, A. (2024). Detecting and diagnosing
#   prior and likelihood sensitivity with power-scaling. *Statistics and Computing*, 34, 57.
# - Vehtari, A., Gelman, A., Simpson, D., Carpenter, B., and Bürkner, P.-C. (2021).
#   Rank-normalization, folding, and localization: an improved R-hat for assessing convergence of
#   MCMC. *Bayesian Analysis*, 16, 667-718.
