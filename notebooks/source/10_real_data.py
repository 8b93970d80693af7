# %% [markdown]
# # 10 · A whole analysis, and then your own
#
# A health service screens adults for depression with the **PHQ-9**. It has nine symptoms, each
# scored from 0 ("not at all") to 3 ("nearly every day"), and a total of 10 or more leads to a
# referral. The service asks you two things. *May we use that one cut-off for every ethnic group?
# And may we publish a comparison of the groups' averages?* It wants the answer in writing.
#
# In this lesson you will
#
# - take a real file through every step: plan, read, check, test, weigh and report,
# - turn DIF into points on the total score, each with its interval,
# - find out which conclusions survive a change of anchors, and
# - do the same with a file of your own.
#
# **You need** the graded model ([lesson 02](02_irt.ipynb)), and anchors and `dk.detect`
# ([lesson 06](06_anchors.ipynb)). **Time:** 50 minutes, and as long as you like for your own file.
#
# > **On Binder**, ten idle minutes discard your work. Keep it with *File → Download*, and bring it
# > back with the upload arrow above the file list.
#
# ## 1. Plan first
#
# A DIF analysis has many forks, and whoever picks them after seeing the results can reach almost
# any verdict. So write the choices down before you open the file.
#
# | choice | ours | why |
# | --- | --- | --- |
# | reference group | White | it is the largest of the five, which does not make it the norm |
# | model | chosen by the data | two models for ordered answers are both plausible |
# | anchors | the majority of items that agree | nobody can vouch for any item |
# | test | `dk.detect`, at .05 after Benjamini-Hochberg | its intervals allow for that choice |
# | what would matter | 1 point at the cut-off, or 0.1 SD in a mean | agreed with the service |
#
# The last row needs a rule for reading. A difference is *shown to matter* if its whole 95% interval
# lies beyond the limit, and *shown not to matter* if the whole interval lies within it. Anything
# else is *undecided*.
#
# ## 2. Read the file, and look at it
#
# The answers are from NHANES, a US health survey. The file has a row for each person, as yours
# will. Tell `dk.read` what each column is for, and it takes the rest to be items.

# %%
import numpy as np
import pandas as pd

import difkit as dk
from difkit.exercises import check, check_lesson
from difkit.resources import resource

file = resource("data") / "phq9.csv"  # for your own: file = "my_answers.csv"
data = dk.read(file, group="ethnicity", reference="White", covariates=["gender", "age"])

means = data.check.by_group["mean"].unstack().loc[list(data.items), list(data.groups)]
dk.charts.column_dots(means, "The nine symptoms", "Mean answer, from 0 to 3")

# %% [markdown]
# All the means are below 1, because most people have few symptoms. Trouble with `energy` and
# `sleep` is commonest, and thoughts of `self_harm` are rare. On `energy` the White group stands
# apart. As you know from lesson 01, that may be impact or DIF.
#
# Before any model, check the data. A miskeyed item or a code for "refused" can pass for DIF.

# %%
print("Warning signs:", data.check.warnings() or "none")
data.check.groups[["n", "missing", "reliability"]].round(3)

# %% [markdown]
# The check looks for reversed and weak items, a second trait and tiny groups, and finds none.
# Hardly any answers are missing. The smallest group has 460 people, so its results will be the
# least certain.
#
# **Reliability** is the share of the total's variance that is not noise. The column gives
# **coefficient alpha**, which for $J$ items is
#
# $$\alpha = \frac{J}{J - 1}\left(1 - \frac{\text{sum of the items' variances}}
# {\text{variance of the total}}\right).$$
#
# It is above 0.8 in every group. Alpha *equals* the reliability only if all items measure the trait
# equally strongly, which is called (essential) **tau-equivalence**. Otherwise it is a lower bound,
# as long as the items' errors are unrelated.
# ## 3. Test every item
#
# One call does the planned analysis. Read the sentences above its table first.

# %%
result = dk.detect(data)
result

# %% [markdown]
# The data chose the graded model. The two highest answers to `self_harm` were merged, because one
# group hardly used them. That takes one point off the very few totals that hold the highest answer.
# Each of the nine items has a test, and `movement` is flagged. Its `size` is negligible: that grade
# goes by the effect *per point* of the item, and an item here has three points. An item that is not
# flagged is always graded negligible, as in the ETS classes of lesson 03. That does not show its
# DIF to be small, so read its interval.
#
# The table gives only each item's largest effect, and does not say *who* is affected. `.effects`
# has a row for each item and group.


# %%
def with_interval(table, column):
    """A column of a table, beside the two ends of its 95% interval."""
    return table[[column, f"{column}_low", f"{column}_high"]].set_axis(
        ["estimate", "low", "high"], axis=1
    )


with_interval(result.effects.loc[["movement", "energy"]], "signed_difference").round(2)

# %% [markdown]
# A positive number means that the group reports *more* of the symptom than White adults who are
# equally depressed. On `movement` (moving slowly, or being restless) the Other Hispanic group
# reports about 0.1 of a point more, and its interval is clear of zero. The other three groups'
# intervals reach zero.
#
# `energy` looked odd in the first figure, and all four of its estimates are negative. But its
# intervals are wide, and all cover zero. In lesson 04 the same answers gave a clear
# result for this item, because four anchors were taken as given. Here the doubt about the anchors
# is counted too. So `energy` is a lead, and neither a finding nor a clean bill.
#
# ## 4. Does it matter?
#
# Nobody is referred on one item. What counts is the total, in which DIF can pile up or cancel. DIF
# in the total is called **differential test functioning** (DTF).
#
# To measure it we take the **final model**, in which the linking items are the same in all groups
# and the others are free. Add up a group's nine item curves, and you have its expected total at
# each level of depression, $T_g(\theta)$. This is the **test characteristic curve**. Five such
# curves are hard to tell apart, so draw each one's distance from the White group's.


# %%
def totals_of(result):
    """Expected totals: a row for each level of the trait, and a column for each group."""
    curves = result.final_model.curves()
    return curves.pivot_table("expected", "theta", "group", aggfunc="sum")[list(data.groups)]


totals = totals_of(result)
gaps = totals.sub(totals["White"], axis=0)
dk.charts.column_lines(
    gaps.loc[-2:4], "The total", "Latent trait", "Points, minus the White group's"
)

# %% [markdown]
# The White group is the level line at zero. It is tempting to tell a story about each of the other
# lines. Do not, yet: every one of them is an estimate, and the chart shows none of its error.
#
# For one number that covers a whole group, average its line over its own trait distribution. This
# is the **signed test difference**, or signed DTF:
#
# $$\text{signed DTF}_g = E_g\big[T_g(\theta) - T_\text{White}(\theta)\big].$$

# %%
mean, sd = result.final_model.groups.loc["Other Hispanic", ["mean", "sd"]]
density = np.exp(-0.5 * ((totals.index - mean) / sd) ** 2)
print(f"Other Hispanic, by hand: {np.average(gaps['Other Hispanic'], weights=density):.2f}")

with_interval(result.test_effects, "signed_difference").round(2)

# %% [markdown]
# The library has your number, and puts an interval on it. All four intervals cover zero. So these
# data do not show that the total treats any group differently.
#
# ### At the cut-off
#
# The service's first question is about people near a total of 10, and the library has no interval
# for that. The **bootstrap** gives one for any number that you can compute. Draw as many people as
# you have from your own file, with replacement, and repeat the *whole* analysis, the choice of
# anchors included. The SD of the results estimates the standard error.
#
# **Predict:** how far will the smallest group's interval reach to each side? A tenth of a point,
# half a point, or more?


# %%
def gaps_at_cut_off(result):
    """Each focal group's expected total where the White group's is 10, minus that 10."""
    totals = totals_of(result)
    return totals.apply(lambda own: np.interp(10, totals["White"], own) - 10).drop("White")


people = pd.read_csv(file).drop(columns=["gender", "age"])
resampled = []
for seed in range(20):  # few, to be quick; use 500 for a report
    drawn = people.sample(frac=1, replace=True, random_state=seed, ignore_index=True)
    again = dk.detect(dk.read(drawn, group="ethnicity", reference="White"))
    resampled.append(gaps_at_cut_off(again))

gap, margin = gaps_at_cut_off(result), 1.96 * pd.DataFrame(resampled).std()
at_cut_off = pd.DataFrame({"estimate": gap, "low": gap - margin, "high": gap + margin})
at_cut_off.round(1)

# %% [markdown]
# The Other Hispanic estimate is more than half a point below zero, which is the sag that you saw in
# the chart. But its interval reaches about a point or more to each side. It covers zero, and it
# also passes the 1 point of our plan, so the question is *undecided*. Had we read the chart alone,
# we would have reported noise as a finding.
#
# For the two largest focal groups, Black and Other race, the whole interval lies within 1 point.
# There, the DIF has been shown not to matter.
#
# ### In the averages
#
# The second question is about the groups' mean depression, in SDs from the White group's.
# `gap_modelling_dif` is that mean with DIF in the model, and `gap_change` is how far modelling the
# DIF moved it.

# %%
columns = ["gap_modelling_dif", "gap_change"]
means_table = pd.concat(
    {name: with_interval(result.test_effects, name) for name in columns}, axis=1
)
means_table.round(2)

# %% [markdown]
# On the left, three groups are estimated to be 0.2 to 0.3 SD below White adults, though the
# intervals are wide. The Other Hispanic interval reaches well to both sides of zero.
#
# On the right, every interval covers zero, so no mean has been shown to move. But each also reaches
# beyond the 0.1 of our plan, so none has been shown to stay put. The answer is *undecided*. **"Not
# significant" is not "negligible".** Nine items leave much doubt about which of them to trust, and
# more people would remove only part of it.
#
# ## 5. Break it: would another analyst agree?
#
# A **sensitivity analysis** repeats the work under other choices that a reasonable person might
# have made. `dk.detect` has run four.

# %%
result.sensitivity.drop(columns="note")

# %% [markdown]
# The rival model changes nothing. Other anchors, and Mantel-Haenszel, flag more items. Each of
# those analyses takes its anchors as certain, and they do not agree on which items to add. So
# `movement` is a safe finding, and your report should say that it may not be the only one.
#
# People can disagree about anchors too. Suppose that one clinician trusts the two core symptoms of
# depression, and another the bodily ones. **Predict:** will they agree on whether the total
# overstates or understates depression in the Other Hispanic group?

# %%
choices = {"core": ["mood", "interest"], "bodily": ["sleep", "energy", "appetite"]}
rivals = {name: dk.detect(data, anchors=items) for name, items in choices.items()}

each = {name: with_interval(one.test_effects, "signed_difference") for name, one in rivals.items()}
pd.concat(each, axis=1).round(2)

# %% [markdown]
# With the core anchors the Other Hispanic total is -0.46 of a point off, and with the bodily ones
# 0.28. The finding has turned round, and *each* interval excludes zero! Both clinicians could
# publish. The bodily anchors include `energy`, so less tiredness is read as less depression, and
# the other items then seem to be over-reported.
#
# An interval with named anchors allows for chance, and takes the anchors on trust. That is why the
# one in section 4, which trusted no particular item, was wide enough to hold both results.
# `dk.check_anchors` tests each named anchor against the items that agree best.

# %%
for name, items in choices.items():
    print(f"Suspect among the {name} anchors:", dk.check_anchors(data, items).suspects)

# %% [markdown]
# Both sets hold an item that disagrees with the rest, which is a reason to stay with our plan. It
# is no proof, because the check also assumes that most items are fair. Report the rivals too.
#
# ## 6. Write it up
#
# `dk.report` runs the planned analysis and writes one file, with the data check, tests, curves,
# effects and a methods paragraph for a paper. It holds nobody's answers. Set `save` to `True`, run
# the cell, and open the new file from the list on the left.

# %%
from difkit.reporting import prose
from difkit.reporting.analysis import Analysis

save = False
if save:
    dk.report(data, "phq9_report.html", title="The PHQ-9 by ethnic group")

analysis = Analysis.of(data)  # what the report is made from
print(*prose.summary(analysis), *prose.cautions(analysis), sep="\n\n")

# %% [markdown]
# Those are the report's opening lines. What no program can write is the advice. Yours might read:
#
# > **One cut-off can stay for now.** We found no group whose total differs from that of equally
# > depressed White adults, on average or near the cut-off. But in the two Hispanic groups, which
# > are the smallest, we cannot rule out a difference of 1 point. Use judgement with anyone who
# > scores 9 or 10.
# >
# > **Compare averages with care.** Publish each with its interval, and no ranking. DIF may move a
# > group's mean by more than the 0.1 SD that you said would matter. Whether the Other Hispanic mean
# > is above or below the White one depends on which items are trusted.
# >
# > **Review two items.** The question on movement works a little differently between groups, and
# > the one on energy may. Ask clinicians and members of these groups how they are understood, in
# > each language in which they are asked. We found DIF. We have not shown bias.
# >
# > **Limits.** The analysis assumes that most items are fair. A difference that all nine share
# > would not be seen. The groups are broad, and differ in age. The model takes depression to be
# > normal, though a third of the people report no symptom. We had no survey weights, so the results
# > describe this sample and not the country.
#
# ## 7. Your own file
#
# The form does sections 2, 3, 4 and 6 without code. It opens with the PHQ-9 file, so that you can
# practise where you know the answer. (The notebook `your_data.ipynb` holds the form alone.)
#
# 1. Choose `ethnicity` as the **group**, and press **Analyse**. **Predict** what it will make of
#    the column `gender`.
# 2. Do as the message says: under **ignore**, pick `gender` and `age`. Press **Analyse** again, and
#    find the signed differences of section 4 in the report.
# 3. Press **Choose a data file**, and give it your own: CSV, Excel, SPSS or Stata, with a row for
#    each person and a column for each item.
#
# > **Binder is a public service.** Do not upload personal or confidential data to it. For those,
# > install `difkit` on your own computer.

# %%
form = dk.explore.your_data()
form.upload.take("phq9.csv", file.read_bytes())
form

# %% [markdown]
# The form stops at a column that cannot be an item, and does not guess. Below a finished report it
# shows the lines of Python that made it. Copy them into a cell to go on to the bootstrap and to
# anchors of your own, which the form does not do for you.
#
# Each field has the name of an argument of `dk.read`. These are the ones that real files most often
# need:
#
# | your file has | give |
# | --- | --- |
# | an ID, or other columns that are not items | `ignore="id"` |
# | a code such as 9 for "no answer" | `missing=9` |
# | the options chosen, A to D | `key=["B", "D", ...]`, and `blank="wrong"` or `"missing"` |
# | answers in words | `scale=["never", "sometimes", "often"]` |
# | items that are worded the other way round | `reverse=["q3"]` |
# | survey weights, or pupils within schools | `weights="w"`, `cluster="school"` |
#
# If nothing is flagged and a group is small, do not conclude that the test is fair.
# [Lesson 11](11_plan_a_study.ipynb) works out what your sample could have found.
#
# ## 8. Exercises
#
# ### Exercise 10.1: a messier file (4 minutes)
#
# A colleague sends the same survey as the table `export`. It has an ID, and 9 stands for "no
# answer". Try `dk.read(export, group="ethnicity")`, and follow the messages until it works. How
# many people answered `worth`?
#
# <details><summary>Hint</summary>
#
# You need two more arguments from the table above. The count is in `.check.items`, in the column
# `n`.
#
# </details>

# %%
export = pd.read_csv(file).drop(columns=["gender", "age"]).fillna(9)
export.insert(0, "id", range(1001, 1001 + len(export)))

# %% tags=["stub"]
n_answers = ...

# %% tags=["solution"]
cleaned = dk.read(export, group="ethnicity", ignore="id", missing=9)
n_answers = cleaned.check.items.loc["worth", "n"]
print(n_answers)

# %%
check("10.1", n_answers)

# %% [markdown] tags=["solution"]
# It was answered by 5,083 people. The other 10 stay in the analysis, with the answers that they did
# give. Read as scores, their nines would have all but earned them a referral.

# %% [markdown]
# ### Exercise 10.2: drop the suspect item? (4 minutes)
#
# A manager proposes to delete `energy`. Run `dk.detect` on the other eight items. What
# is the Other Hispanic group's `signed_difference` in the total now?
#
# <details><summary>Hint</summary>
#
# `data.select(items=[...])` keeps some items. Then read `.test_effects`.
#
# </details>

# %% tags=["stub"]
without_energy = ...

# %% tags=["solution"]
shorter = data.select(items=[item for item in data.items if item != "energy"])
remaining = with_interval(dk.detect(shorter).test_effects, "signed_difference")
without_energy = remaining.loc["Other Hispanic", "estimate"]
remaining.round(2)

# %%
check("10.2", without_energy)

# %% [markdown] tags=["solution"]
# The estimate moves toward zero. But its interval covered zero before, and it still does, so the
# manager has no evidence of a gain. And a screener without tiredness would miss a symptom of
# depression, and need a new cut-off. Deleting an item is rarely the first remedy.

# %% [markdown]
# ### Exercise 10.3: another question, the same steps (5 minutes)
#
# The service also wants to compare men with women. Run the planned analysis for `gender`, with
# women as the reference group. What is the men's mean, in SDs, with DIF in the model?
#
# <details><summary>Hint</summary>
#
# `data.regroup("gender", reference="female")` changes the groups. Anchors that suit one comparison
# need not suit another, so let `dk.detect` link the groups afresh.
#
# </details>

# %% tags=["stub"]
mens_mean = ...

# %% tags=["solution"]
by_gender = dk.detect(data.regroup("gender", reference="female"))
mens_mean = by_gender.test_effects.loc["male", "gap_modelling_dif"]
print("Flagged:", *by_gender.flagged)
pd.concat({name: with_interval(by_gender.test_effects, name) for name in columns}).round(2)

# %%
check("10.3", mens_mean)

# %% [markdown] tags=["solution"]
# Men are about 0.4 SD lower, and the interval is well clear of zero. Modelling the DIF moved that
# by only a small part of it, so most of the gap is impact. Notice that `self_harm` is now flagged.
# DIF belongs to an item *and* a comparison.

# %% [markdown]
# Which of this lesson's exercises have you got right?

# %% tags=["nbval-ignore-output"]
check_lesson(10)

# %% [markdown]
# ## Take-aways
#
# - Fix the groups, model, anchors, test and what would matter before you look.
# - Check the data first. Then go from flags to sizes, and from items to the decision that the score
#   is used for.
# - Read every difference with its interval. One that covers both zero and your limit decides
#   nothing.
# - Named anchors give narrow intervals that can contradict each other. Vary the anchors, and report
#   what changed.
# - A report gives the findings and their limits. The advice, and any judgement of bias, are yours.
#
# ## References
#
# - American Educational Research Association, American Psychological Association and National
#   Council on Measurement in Education (2014). *Standards for Educational and Psychological
#   Testing*. Chapter 3 is on fairness.
# - Cronbach, L. J. (1951). Coefficient alpha and the internal structure of tests. *Psychometrika*,
#   16, 297-334.
# - Efron, B., and Tibshirani, R. J. (1993). *An Introduction to the Bootstrap*. Chapman and Hall.
# - Kroenke, K., Spitzer, R. L., and Williams, J. B. W. (2001). The PHQ-9: validity of a brief
#   depression severity measure. *Journal of General Internal Medicine*, 16, 606-613.
# - Meade, A. W. (2010). A taxonomy of effect size measures for the differential functioning of
#   items and scales. *Journal of Applied Psychology*, 95, 728-743.
# - The answers are from NHANES 2017-2018, US Centers for Disease Control and Prevention. White and
#   Black are non-Hispanic, and "Other race" includes Asian and multiracial people.
