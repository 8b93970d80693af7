# %% [markdown]
# # 02 · Item response theory
#
# The exam board of lesson 01 has a new job for you. It wants a quick check of **four questions**,
# taken from the 13 of the exam, to find the students who need extra teaching: those about one
# standard deviation below the average. Which four would you pick?
#
# You need to know how each item behaves at that level of ability, and nobody's ability is known.
# **Item response theory (IRT)** gets out of that circle, and most DIF tests are built on it.
#
# In this lesson you will
#
# - read the curves of the Rasch, 2PL, 3PL and graded models, and their information,
# - compute the marginal likelihood by hand, and watch the EM algorithm climb it,
# - see why two groups need anchors before their items can be compared, and
# - make a wrong model invent DIF.
#
# **You need** [lesson 01](01_what_dif_is.ipynb) and a little NumPy. **Time:** 50 minutes.
#
# > **On Binder**, ten idle minutes discard your work. Keep it with *File → Download*, and bring it
# > back with the upload arrow above the file list.
#
# ## 1. Items have shapes
#
# We keep to the 395 students of the second batch, who all had the same questions. For three items,
# plot the share who solved it against the score on the *other* twelve.

# %%
import numpy as np
import pandas as pd
from scipy.special import expit  # the logistic function, 1 / (1 + exp(-x))

import difkit as dk
from difkit.exercises import check, check_lesson

data = dk.datasets.math_exam().select(groups="2")
exam = data.to_frame()[list(data.items)]
total = exam.sum(axis=1)

three = ["hesse", "quad", "payflow"]
shares = {item: exam[item].groupby((total - exam[item]) // 2 * 2).mean() for item in three}
dk.charts.column_lines(
    pd.DataFrame(shares), "Three items", "Score on the others (in bands of two)", "Share right"
)

# %% [markdown]
# `hesse` climbs early and then levels off: it separates the weak students from the rest. `payflow`
# stays near the floor, and rises only among the best. `quad` drifts upward all the way, and
# separates nobody sharply. So items differ in *where* they rise, and in *how fast*.
#
# ## 2. A family of curves
#
# An IRT model gives each item $j$ a curve over the latent trait $\theta$. You met the central one
# in lesson 01, the **two-parameter logistic model (2PL)**, with slope $a_j$ and difficulty $b_j$:
#
# $$P_j(\theta) = P(Y_{ij} = 1 \mid \theta) = \operatorname{logistic}\big(a_j(\theta - b_j)\big).$$
#
# Programs estimate it as $a_j\theta + d_j$, with the **intercept** $d_j = -a_j b_j$. Its relatives
# take a parameter away, or add some:
#
# | model | what changes | when to use it |
# | --- | --- | --- |
# | **1PL**, or **Rasch** | all items have the same slope | small samples |
# | **3PL** | a **guessing** floor $c_j$, giving $c_j + (1 - c_j)P_j(\theta)$ | multiple choice |
# | **graded** | a 2PL curve for each **step** up the scale, all with one slope | rating scales |
#
# The graded model's curves give the chances of answering "at least 1", "at least 2" and so on. The
# chance of exactly 1 is the first minus the second. In general, with a difficulty $b_{jk}$ for each
# step $k$,
#
# $$P(Y_{ij} \ge k) = \operatorname{logistic}\big(a_j(\theta - b_{jk})\big), \qquad
# P(Y_{ij} = k) = P(Y_{ij} \ge k) - P(Y_{ij} \ge k + 1).$$
#
# An item is useful where its answer depends on the trait. **Information**, in full *Fisher
# information*, measures that. For the 2PL it is
#
# $$I_j(\theta) = a_j^2\,P_j(\theta)\,\big(1 - P_j(\theta)\big).$$
#
# <details><summary><b>Derivation:</b> the information of a 2PL item</summary>
#
# One answer $Y$ has the log-likelihood $Y \ln P + (1 - Y) \ln(1 - P)$. The logistic curve rises
# with $\theta$ at the rate $aP(1 - P)$, so the log-likelihood rises at the rate $a(Y - P)$.
# Differentiate once more, and you have $-a^2 P(1 - P)$.
#
# Fisher information is minus that second derivative, on average: how sharply the log-likelihood
# bends. A sharp bend means that nearby values of $\theta$ fit much worse, so $\theta$ is well
# measured. The log-likelihoods of independent answers add up, and so does their information.
#
# </details>
#
# **Predict.** If you double an item's slope, does it tell you more about *everyone*? And whom does
# guessing make harder to measure, the weak or the strong?

# %%
dk.explore.item_curve()

# %% [markdown]
# On the left are the chances of a 1 and of a 0, which cross at the difficulty. On the right is the
# information. It peaks at that same point, where the answer is a toss-up, at a height of 0.25. The
# dashed line will stay there for comparison.
#
# **Move.** Press **Hard**, **Steep**, **Steep, with guessing** and **Steep and graded** in turn.
# Each time, find the people about whom the item tells most.
#
# <details><summary><b>Explain</b> (open this when you have tried)</summary>
#
# - *Hard* slides both pictures to the right. The item is as good as before, but for other people.
# - *Steep* lifts the peak from 0.25 to 1.00, as information goes with the square of the slope. But
#   beyond about 1.6 on either side it tells *less* than the flat item: there the answer is all but
#   certain.
# - *Guessing* cuts the peak to 0.62, and takes most from the weak, whose right answers may now be
#   luck.
# - The *graded* item has three steps, and so three places where it separates people. It measures
#   well over a wide range, which is why questionnaires can be short.
#
# </details>
#
# ## 3. Curves without abilities
#
# If we knew each student's $\theta$, each curve would be a plain logistic regression. `dk.fit_irt`
# manages without. See its answer first, and then how it gets there.

# %%
fit = dk.fit_irt(data, model="2pl")
items = fit.items.droplevel("group")
items.loc[three, ["slope", "slope_se", "difficulty"]].round(2)

# %% [markdown]
# The numbers match the first figure: `hesse` is easy and steep, `quad` is flat, and `payflow` is
# very hard. (`slope_se` is the slope's standard error.) Two assumptions made them possible.
#
# **First, at a given $\theta$ a student's answers are independent.** This is called **local
# independence**. The chance of a whole row of answers, its **likelihood**, is then a product: $P_j$
# for each item solved, and $1 - P_j$ for each missed. We work it out for every student on a grid of
# trait values, called **nodes**.

# %%
y = exam.to_numpy()
a, b = items["slope"].to_numpy(), items["difficulty"].to_numpy()
nodes = np.linspace(-5, 5, 101)


def likelihood(a, b, nodes):
    p = expit(a * (nodes[:, None] - b))  # nodes x items
    return np.where(y[:, None, :] == 1, p, 1 - p).prod(axis=2)  # students x nodes


# %% [markdown]
# **Second, $\theta$ is standard normal in the population.** We do not know at which node a student
# stands, so we average over all of them, each weighted by the share $w_q$ of people there. That is
# the **marginal likelihood**, and the unknown $\theta$ has gone from it:
#
# $$L = \prod_i \sum_q w_q \prod_j P_j(\theta_q)^{Y_{ij}} [1 - P_j(\theta_q)]^{1 - Y_{ij}}.$$

# %%
weights = np.exp(-(nodes**2) / 2)
weights /= weights.sum()


def loglik(a, b, nodes):
    return np.log(likelihood(a, b, nodes) @ weights).sum()


print(f"By hand: {loglik(a, b, nodes):.1f}. Library: {fit.loglik:.1f}")
print(f"With every slope a fifth steeper: {loglik(1.2 * a, b, nodes):.1f}")

# %% [markdown]
# Your log-likelihood is the library's, -2786.0. The estimates are the slopes and difficulties that
# make it as high as it can be, so tampering with them lowers it. The method is called **marginal
# maximum likelihood**.
#
# The same pieces say where each student probably stands. Multiply the likelihood by the weights,
# and scale the result to sum to one. This is the student's **posterior** distribution.

# %%
posterior = likelihood(a, b, nodes) * weights
posterior /= posterior.sum(axis=1, keepdims=True)

weak, strong = np.argmax(total == 3), np.argmax(total == 11)  # the first with each total
who = {"everyone": weights, "3 solved": posterior[weak], "11 solved": posterior[strong]}
dk.charts.column_lines(pd.DataFrame(who, nodes), "Two students", "Latent trait", "Probability")

# %% [markdown]
# Before the exam, all we knew of either student was the wide curve. Thirteen answers have moved
# them apart, and left each with about half of the spread. The mean of a posterior is that student's
# IRT score, the **EAP** (expected a posteriori), which `fit.scores()` gives for everyone. With
# $L_{iq}$ for the likelihood of student $i$ at node $q$,
#
# $$\text{EAP}_i = \frac{\sum_q \theta_q\, w_q L_{iq}}{\sum_q w_q L_{iq}}.$$
#
# ## 4. Climbing the likelihood with EM
#
# With the curves we could place the students, and with the students placed we could fit the curves.
# The **EM algorithm** starts from a guess, and takes turns:
#
# - **E step** (expectation). Share each student out over the nodes by their posterior. Count how
#   many people are now at each node, and how many of those solved each item.
# - **M step** (maximisation). Fit each item's logistic regression to those counts.
#
# The explorer does this for 1,000 simulated people, so the true curve is known.
#
# **Predict.** What if we start with all slopes *negative*? Will EM turn them round?

# %%
dk.explore.em_cycles()

# %% [markdown]
# The solid curve is the starting guess for one item, and far too flat. The circles are the E step's
# counts, larger where there are more people. The dashed curve is the M step's fit to them, and
# already nearer the truth. On the right, the log-likelihood starts far below its maximum.
#
# **Move.** Drag **EM cycles done** one notch at a time, and watch each dashed curve become the next
# solid one. Then press **Thirty cycles**, and last **Backwards start**.
#
# <details><summary><b>Explain</b> (open this when you have tried)</summary>
#
# The log-likelihood never falls. It leaps at first and then creeps, which is why `difkit` itself
# climbs by the faster Newton's method. The slope settles at 2.11, not at the true 1.8. That is
# sampling error, and **New draws** gives another.
#
# From the backwards start the slope settles at -2.11, with *the very same* log-likelihood. This
# model measures lack of ability, and explains the answers just as well. The data do not know which
# way is up.
#
# </details>
#
# ### Which four questions?
#
# Information adds up over items, and a trait estimated from the answers alone has a standard error
# of about $1/\sqrt{\text{information}}$. So take the items that tell most at $\theta = -1$.

# %%
p = expit(a * (-1 - b))
information = pd.Series(a**2 * p * (1 - p), index=data.items).sort_values(ascending=False)
print(information.round(2).to_string())

for name, part in {"best four": information.iloc[:4], "all 13": information}.items():
    print(f"Standard error with {name}: {1 / np.sqrt(part.sum()):.2f}")

# %% [markdown]
# Give the board `hesse`, `implicit`, `annuity` and `matrix`: steep items, with difficulties near
# -1. `payflow` is steep too, but comes last, because hardly anyone at this level solves it. Give
# the board the standard error as well. At 0.64 standard deviations, the check can suggest whom to
# talk to, and should decide nothing by itself.
#
# ## 5. The scale is ours to fix
#
# The data do not know which way is up. Nor do they know where zero is, or how long a unit is. Put
# the trait on an IQ scale, with mean 100 and SD 15, and move the items along with it.

# %%
print(f"{loglik(a / 15, 100 + 15 * b, 100 + 15 * nodes):.1f}")

# %% [markdown]
# It is -2786.0 again, since no $a_j(\theta - b_j)$ has changed: every distance $\theta - b_j$ is 15
# times as large, and every slope 15 times as small. Mean 0 and SD 1 were a convention, needed only
# to **identify** the model: to single out one of many equally good answers.
#
# With two groups the convention becomes a trap. Here is a test without any DIF, taken by a focal
# group that is one SD lower. We fit it twice: each group by itself, and both together with the last
# three items as anchors, which are held equal in the two groups.

# %%
fair = dk.Items(slope=np.full(8, 1.5), difficulty=[-1.5, -1, -0.5, 0, 0.5, -1, -0.5, 0])
sample = dk.Design(sizes=(3000, 3000), items=fair, means=(0, -1)).sample(seed=1)

apart = dk.fit_irt(sample, model="2pl", anchors=[])
together = dk.fit_irt(sample, model="2pl", anchors=["item06", "item07", "item08"])
mean, se = together.groups.loc["focal", ["mean", "mean_se"]]
print(f"Focal mean, with anchors: {mean:.2f}, give or take {1.96 * se:.2f}")

left, right = (
    dk.charts.column_dots(
        one.items["difficulty"].unstack()[["reference", "focal"]], title, "Difficulty"
    ).properties(width=270)
    for title, one in {"Fitted apart": apart, "Together, with anchors": together}.items()
)
(left | right).resolve_scale(x="shared")

# %% [markdown]
# On the left, every item looks about 1 harder for the focal group. Each fit has called its own
# group's mean zero, so the impact had nowhere to go but into the items. On the right, only the
# reference group is fixed at mean 0 and SD 1. The anchors let the model *estimate* the focal mean,
# at -0.94, give or take 0.09 for a 95% interval. The other five items fall into line by themselves.
#
# This **multiple-group model** is behind the tests of lesson 00. What remains is to ask whether the
# small gaps on the right are more than chance.
#
# ## 6. Break it: fit the wrong curve
#
# Every result so far rests on four assumptions.
#
# | assumption | it fails when | and then |
# | --- | --- | --- |
# | one trait | word problems also need reading | a group gap in reading appears as DIF |
# | local independence | one question builds on another | slopes and information are overstated |
# | a normal trait | most people have no symptom at all | the parameters of extreme items suffer |
# | the right curve | people guess, and the model says that they do not | see below |
#
# ### Check the first three on the exam
#
# One trick serves for all three. Simulate exams from the fitted model, in which the assumptions
# hold by construction, and see whether the real exam looks like one of them. This is a **parametric
# bootstrap**. We compare three numbers, each of which grows when one assumption fails.
#
# - **One trait.** The *eigenvalues* of the items' correlation matrix say how much variance each
#   underlying dimension carries. The first belongs to the trait. A second trait would raise the
#   second.
# - **Local independence.** Take each answer minus its chance at the student's EAP. The correlation
#   of two items' residuals is **Yen's $Q_3$**, and we look at the largest.
# - **A normal trait.** A lopsided trait gives lopsided totals, so we look at their *skewness*.


# %%
def symptoms(answers):
    p = expit(a * (nodes[:, None] - b))
    joint = np.exp(answers @ np.log(p).T + (1 - answers) @ np.log(1 - p).T) * weights
    eaps = joint @ nodes / joint.sum(axis=1)
    residuals = answers - expit(a * (eaps[:, None] - b))
    pairs = np.triu_indices(13, k=1)
    return {
        "second eigenvalue": np.linalg.eigvalsh(np.corrcoef(answers.T))[-2],
        "largest Q3": np.corrcoef(residuals.T)[pairs].max(),
        "skewness of totals": pd.Series(answers.sum(axis=1)).skew(),
    }


# %% [markdown]
# Now 200 simulated exams, and the range that holds 95% of them.

# %%
rng = np.random.default_rng(1)
chances = expit(a * (rng.normal(size=(200, len(y), 1)) - b))
simulated = pd.DataFrame(map(symptoms, rng.binomial(1, chances)))

ranges = {"low": simulated.quantile(0.025), "high": simulated.quantile(0.975)}
checks = pd.DataFrame({"our exam": symptoms(y), **ranges})
checks.round(2)

# %% [markdown]
# The largest $Q_3$ and the skewness lie inside their ranges. So no pair of questions is clearly
# tied together, and the totals give no reason to doubt the normal trait. (That last check is a weak
# one, since the fitted items can absorb some skew.) The second eigenvalue, 1.27, is above its
# range, which ends at 1.19. The exam has a faint second dimension, as one that mixes several topics
# well may. One trait is an approximation, so keep that in mind when an item is flagged: the groups
# may differ on its topic.
#
# ### Break the fourth
#
# We simulate a multiple-choice test with a guessing floor of 0.25 and **no DIF**. The focal group
# is again one SD lower. **Predict:** how many of the 16 items that are not anchors will the Wald
# test flag if it uses the 2PL?

# %%
guessed = dk.Items(slope=np.full(20, 1.7), difficulty=np.linspace(-1.5, 1.5, 20), guessing=0.25)
quiz = dk.Design(sizes=(5000, 5000), items=guessed, means=(0, -1)).sample(seed=1)
anchors = quiz.items[4:8]

results = {model: dk.wald(quiz, anchors=anchors, model=model) for model in ["2pl", "3pl"]}
for model, result in results.items():
    print(f"{model}: {len(result.flagged)} flagged")
results["2pl"].plot_curves(["item10", "item20"])

# %% [markdown]
# The 2PL flags 8 fair items, and the 3PL none. The curves show why. On the middling `item10` the
# groups agree. On the hard `item20`, most of the focal group is on the guessing floor, where the
# true curve is level. A 2PL has no floor, and can imitate one only with a flat slope. The reference
# group lives higher up, where the true curve is steep. Two groups see different stretches of one
# curve, and the wrong model reports two curves.
#
# So **a wrong model plus impact looks like DIF**. Before you send such items to a review, ask
# whether they can be guessed. If you give no `model`, `difkit` decides for each item whether it can
# be guessed, and says what it chose:

# %%
print(dk.wald(quiz, anchors=anchors).notes[0])

# %% [markdown]
# Our real exam is multiple choice too. But among its 395 students `dk.fit_irt(data)` finds no clear
# sign of guessing, and keeps the 2PL on which our advice to the board rests.
#
# ## 7. Exercises
#
# ### Exercise 2.1: a graded item (3 minutes)
#
# "I feel tired" is answered never (0), sometimes (1) or often (2). Its slope is 2, and its steps
# have difficulties -0.5 and 1. What is the chance that a person with $\theta = 0.5$ says
# *sometimes*?
#
# <details><summary>Hint</summary>
#
# Use `expit` twice, for "at least sometimes" and for "often".
#
# </details>

# %% tags=["stub"]
sometimes = ...

# %% tags=["solution"]
sometimes = expit(2 * (0.5 + 0.5)) - expit(2 * (0.5 - 1))
print(f"{sometimes:.2f}")

# %%
check("2.1", sometimes)

# %% [markdown] tags=["solution"]
# This person has a chance of 0.88 to pass the first step and 0.27 to pass the second, which leaves
# 0.61 in between. A graded item can have DIF in its slope or in any one step.

# %% [markdown]
# ### Exercise 2.2: score a student (4 minutes)
#
# Compute the EAP of the student `weak` of section 3, from `posterior` and `nodes`. Then compare it
# with `fit.scores().iloc[weak]`.
#
# <details><summary>Hint</summary>
#
# A mean is the sum of each value times its probability. The probabilities are `posterior[weak]`.
#
# </details>

# %% tags=["stub"]
eap = ...

# %% tags=["solution"]
eap = posterior[weak] @ nodes
print(f"By hand: {eap:.2f}. Library: {fit.scores()['theta'].iloc[weak]:.2f}")

# %%
check("2.2", eap)

# %% [markdown] tags=["solution"]
# The EAP is -1.09. The likelihood alone peaks further out, at about -1.3. A short test leaves room
# for bad luck, so the posterior pulls each student toward the mean of the population. That pull is
# behind the troubles of lesson 03.

# %% [markdown]
# ### Exercise 2.3: DIF or scale? (4 minutes)
#
# A focal group was fitted by itself, and an item came out with $a = 1.8$ and $b = 1.0$. Anchors
# show that on the reference scale this group has mean -0.5 and SD 1.5. Put the item on the
# reference scale, and give `[slope, difficulty]`. The reference group's own values are 1.2 and 1.0.
#
# <details><summary>Hint</summary>
#
# Section 5 moved items to a scale on which the group had mean 100 and SD 15.
#
# </details>

# %% tags=["stub"]
linked = ...

# %% tags=["solution"]
linked = [1.8 / 1.5, -0.5 + 1.5 * 1.0]
print(np.round(linked, 2))

# %%
check("2.3", linked)

# %% [markdown] tags=["solution"]
# They become 1.2 and 1.0, the reference group's values. What looked like non-uniform DIF was only a
# wider group. This conversion is called **linking**, and lesson 04 starts from it.

# %% [markdown]
# Which of this lesson's exercises have you got right?

# %% tags=["nbval-ignore-output"]
check_lesson(2)

# %% [markdown]
# ## Take-aways
#
# - An item's difficulty says where it measures, and its slope how sharply. Information joins the
#   two.
# - The marginal likelihood averages the unknown trait out. EM climbs it by placing people and
#   fitting curves in turn.
# - The trait has no zero or unit of its own. Two groups share a scale only through anchors.
# - Where groups differ in the trait, a model of the wrong shape invents DIF.
#
# Next, [lesson 03](03_matching_on_the_score.ipynb) tests for DIF with no item curves at all.
#
# ## Bonus: EM in a dozen lines
#
# If the nodes were observed, the log-likelihood of item $j$ would be that of a logistic regression,
# $\sum_q r_{qj} \log P_j(\theta_q) + (n_q - r_{qj}) \log(1 - P_j(\theta_q))$, with $n_q$ people at
# node $q$, of whom $r_{qj}$ were right. It is linear in the counts, so its expectation needs only
# the expected counts. Our M step takes a single Newton step toward its maximum.

# %%
x = np.column_stack([nodes, np.ones_like(nodes)])
estimates = np.tile([1.0, 0.0], (13, 1))  # each item's slope and intercept

for _ in range(40):
    slope, intercept = estimates.T
    share = likelihood(slope, -intercept / slope, nodes) * weights
    share /= share.sum(axis=1, keepdims=True)
    n, r = share.sum(axis=0), share.T @ y  # E step
    for j in range(13):  # M step
        p = expit(x @ estimates[j])
        estimates[j] += np.linalg.solve(x.T * (n * p * (1 - p)) @ x, x.T @ (r[:, j] - n * p))

print("Slopes within 0.01 of the library's:", np.allclose(estimates[:, 0], a, atol=0.01))

# %% [markdown]
# ## References
#
# - Birnbaum, A. (1968). Some latent trait models and their use in inferring an examinee's ability.
#   In Lord and Novick, *Statistical Theories of Mental Test Scores*. Addison-Wesley. The 2PL and
#   3PL. Older texts multiply the slope by 1.702; `difkit` does not.
# - Bock, R. D., and Aitkin, M. (1981). Marginal maximum likelihood estimation of item parameters:
#   application of an EM algorithm. *Psychometrika*, 46, 443-459.
# - Embretson, S. E., and Reise, S. P. (2000). *Item Response Theory for Psychologists*. Erlbaum.
# - Samejima, F. (1969). Estimation of latent ability using a response pattern of graded scores.
#   *Psychometrika Monograph Supplement*, 17.
# - Yen, W. M. (1984). Effects of local item dependence on the fit and equating performance of the
#   three-parameter logistic model. *Applied Psychological Measurement*, 8, 125-145.
