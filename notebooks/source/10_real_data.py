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
# - take a real file through every step: plan, read, check, anchor, test, weigh and report,
# - turn flagged items into points on the total score,
# - find out which conclusions survive a change of anchors, and
# - do the same with a file of your own.
#
# **You need** the graded model ([lesson 02](02_irt.ipynb)), the Wald test
# ([lesson 04](04_improved_wald.ipynb)) and anchors ([lesson 06](06_anchors.ipynb)).
# **Time:** 45 minutes, and as long as you like for your own file.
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
# | model | graded | the answers are ordered |
# | anchors | selected from the data | nobody can vouch for any item |
# | test | Wald, at .05 after Benjamini-Hochberg adjustment | it allows for unequal means and SDs |
# | what would matter | 1 point at the cut-off, or 0.1 SD in a mean | agreed with the service |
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
# Hardly any answers are missing. The **reliability** (coefficient alpha, the share of the total's
# variance that is not noise) is above 0.8 in every group. The smallest group has 460 people, so its
# results will be the least certain.
#
# ## 3. Anchor, then test

# %%
anchors = dk.select_anchors(data)
anchors.plot()

# %% [markdown]
# The items are ranked by how badly they fit the link between the groups on which most items agree.
# The best four become anchors: `self_harm`, `concentration`, `sleep` and `mood`. The ranking has no
# clear break between clean items and the rest, so we shall come back to this choice.
#
# Be wary of `self_harm` in particular. So few people report it that DIF in it would be hard to see.
# An anchor is *assumed* to be fair, and has not been shown to be.

# %%
result = dk.wald(data, anchors=anchors)
result.readable_table().drop(list(anchors)).drop(columns="note")

# %% [markdown]
# All 5 studied items are flagged. Each test has 16 degrees of freedom: a slope and three steps, in
# each of four focal groups. It would be easy to stop here, and to report that the PHQ-9 is riddled
# with DIF. But with 5,093 people a trifle is significant, and the table does not say *who* is
# affected. So split the effects by group.

# %%
effects = result.effects["signed_difference"].unstack().assign(White=0.0)
effects = effects.loc[result.flagged, list(data.groups)]
dk.charts.column_dots(
    effects, "Against equally depressed White adults", "Difference in item points"
)

# %% [markdown]
# A mark left of zero means that the group reports *less* of the symptom than White adults who are
# equally depressed. Most marks are within 0.1 of a point. `energy` stands out: all four groups lie
# to the left, and the Other Hispanic group by 0.19.
#
# These are averages, which can hide curves that cross. Five curves so close together are hard to
# tell apart, so draw each one's distance from the White group's.


# %%
def by_group(curves):
    """Add up item curves: a row for each level of the trait, and a column for each group."""
    return curves.pivot_table("expected", "theta", "group", aggfunc="sum")[list(data.groups)]


def draw_gaps(expected, title):
    gaps = expected.sub(expected["White"], axis=0).loc[-2:4]
    return dk.charts.column_lines(gaps, title, "Latent trait", "Points, minus the White group's")


left, right = (
    draw_gaps(by_group(result.fit.curves([item])), item).properties(width=290)
    for item in ["energy", "interest"]
)
(left | right).resolve_scale(y="shared")

# %% [markdown]
# The White group is the level line at zero. On `energy` every other line stays below it: uniform
# DIF. On `interest` they cross it, the Black and Mexican American lines most clearly. These groups
# report the symptom more when they are mildly depressed, and less when they are very ill:
# non-uniform DIF. Few people are that ill, which is why the averages were positive.
#
# ## 4. Does it matter?
#
# Nobody is referred on one item. What counts is the total, in which DIF can pile up or cancel. DIF
# in the total is called **differential test functioning**.
#
# To measure it we take the **final model**, in which only the parameters found to differ are free.
# Add up a group's nine item curves, and you have its expected total at each level of depression.
#
# **Predict:** five of the nine items have DIF. At the cut-off, how many points apart are two
# equally depressed people from different groups? A half, two, or five?

# %%
final = result.final_model
totals = by_group(final.curves())


def gaps_at_cut_off(totals):
    """Each group's expected total where the White group's is 10, minus that 10."""
    return totals.apply(lambda own: np.interp(10, totals["White"], own) - 10)


print(f"The cut-off is at a trait of {np.interp(10, totals['White'], totals.index):.1f}")
print(gaps_at_cut_off(totals).drop("White").round(1).to_string(header=False))
draw_gaps(totals, "The total of all nine items")

# %% [markdown]
# Three groups stay close to zero, because their items' effects are small or cancel. The Other
# Hispanic line sags, and at the cut-off is 0.6 of a point below. That is the largest gap there,
# and it is under the 1 point of our plan.
#
# For one number that covers a whole group, average its line over its own trait distribution.

# %%
mean, sd = final.groups.loc["Other Hispanic", ["mean", "sd"]]
density = np.exp(-0.5 * ((totals.index - mean) / sd) ** 2)
print(f"By hand: {np.average(totals['Other Hispanic'] - totals['White'], weights=density):.2f}")

result.test_effects[["signed_difference", "gap_ignoring_dif", "gap_modelling_dif"]].round(2)

# %% [markdown]
# Your -0.30 is the library's `signed_difference`. The other two columns answer the service's second
# question. They give each group's mean depression, in SDs from the White group's, first with DIF
# ignored and then with DIF in the model.
#
# Three groups are 0.2 to 0.3 SD lower either way. The Other Hispanic mean moves from -0.03 to 0.09.
# That is more than the 0.1 of our plan, and it changes the sign, although with a standard error of
# 0.07 neither value is clearly different from zero.
#
# So one and the same DIF can be too small to matter for a person, and large enough to matter for a
# comparison of averages.
#
# ## 5. Break it: would another analyst agree?
#
# A **sensitivity analysis** repeats the work under other choices that a reasonable person might
# have made. Start with the method.

# %%
others = {
    "Wald": result,
    "Likelihood ratio": dk.likelihood_ratio(data, anchors=anchors),
    "MH": dk.mantel_haenszel(data, anchors=anchors),
    "Logistic": dk.logistic(data, anchors=anchors),
}
dk.compare(others).plot()

# %% [markdown]
# The two IRT tests flag all five items, Mantel-Haenszel three, and logistic regression only
# `energy` and `movement`. So those two do not depend on the method. But all four methods were given
# the same anchors, and would share any mistake in them.
#
# Suppose that one clinician trusts the two core symptoms of depression, and another the bodily
# ones. **Predict:** which is the safer finding, that three groups have lower means, or that the
# total understates depression in the Other Hispanic group?

# %%
choices = {
    "selected": list(anchors),
    "core": ["mood", "interest"],
    "bodily": ["sleep", "energy", "appetite"],
}
rivals = {name: dk.wald(data, anchors=items) for name, items in choices.items()}

depression = {name: one.test_effects["gap_modelling_dif"] for name, one in rivals.items()}
points = {name: gaps_at_cut_off(by_group(one.final_model.curves())) for name, one in rivals.items()}

left = dk.charts.column_dots(pd.DataFrame(depression), "Mean depression", "SDs from the White mean")
right = dk.charts.column_dots(pd.DataFrame(points).drop("White"), "DIF at the cut-off", "Points")
left.properties(width=230) | right.properties(width=230)

# %% [markdown]
# On the left, three groups stay below zero under all three sets of anchors, although the size of
# the gap varies. On the right, the Other Hispanic gap goes from -0.6 to 0.7 under the bodily
# anchors. The finding has turned round! Those anchors include `energy`, so its DIF is read as less
# depression, and the other items then seem to be over-reported.
#
# Are the three sets equally believable? `dk.check_anchors` tests each anchor against the items that
# agree best.

# %%
for name, items in choices.items():
    print(f"Suspect among the {name} anchors:", dk.check_anchors(data, items).suspects)

# %% [markdown]
# Both rival sets hold an item that disagrees with the rest, which is a reason to stay with our
# plan. It is no proof: the check, like the selection, assumes that most items are fair, so it was
# bound to like our anchors. Report the rivals too. One thing holds under all three: at the cut-off,
# no group is as much as 1 point from the White group.
#
# ## 6. Write it up
#
# `dk.report` runs the planned analysis and writes one HTML file, with the data check, anchors,
# tests, curves, effects and a methods paragraph for a paper. It holds nobody's answers. Set `save`
# to `True`, run the cell, and open the new file from the list on the left.

# %%
from difkit.reporting import prose
from difkit.reporting.analysis import Analysis

save = False
if save:
    dk.report(data, "phq9_report.html", title="The PHQ-9 by ethnic group")

analysis = Analysis.of(data)  # what the report is made from
print(*prose.summary(analysis), *prose.cautions(analysis), sep="\n\n")

# %% [markdown]
# Those are the report's opening lines, and you have met each number in them. What no
# program can write is the advice. Yours might read:
#
# > **One cut-off can stay.** Five of the nine items work differently between ethnic groups, but
# > near the cut-off a group's total differs from that of equally depressed White adults by at most
# > 0.7 of a point, under any set of anchors that we tried. Use judgement with anyone who scores 9
# > or 10.
# >
# > **Compare averages with care.** Three groups score lower than White adults under each set of
# > anchors, but by how much is uncertain. Do not rank the Other Hispanic and White groups: their
# > order depends on the anchors.
# >
# > **Review two items.** Ask clinicians and members of these groups how the questions on energy and
# > on interest are understood, in each language in which they are asked. We found DIF. We have not
# > shown bias.
# >
# > **Limits.** The anchors were chosen from the same data, and were not tested. A difference that
# > all nine items share would not be seen. The groups are broad, and differ in age. The model
# > takes depression to be normal, though a third of the people report no symptom. We had no survey
# > weights, so the results describe this sample and not the country.
#
# ## 7. Your own file
#
# The form does sections 2, 3, 4 and 6 without code. It opens with the PHQ-9 file, so that you can
# practise where you know the answer.
#
# 1. Choose `ethnicity` as the **group**, and press **Analyse**. **Predict** what it will make of
#    the column `gender`.
# 2. Do as the message says: under **ignore**, pick `gender` and `age`. Press **Analyse** again, and
#    find your -0.30 in the report.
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
# shows the lines of Python that made it. Copy them into a cell to go on to section 5, which the
# form does not do for you.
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
# ### Exercise 10.2: drop the worst item? (4 minutes)
#
# A manager proposes to delete `energy`. Analyse the other eight items with the same anchors. What
# is the Other Hispanic group's `signed_difference` in the total now?
#
# <details><summary>Hint</summary>
#
# `data.select(items=[...])` keeps some items. Then use `dk.wald` and `.test_effects`.
#
# </details>

# %% tags=["stub"]
without_energy = ...

# %% tags=["solution"]
shorter = data.select(items=[item for item in data.items if item != "energy"])
remaining = dk.wald(shorter, anchors=anchors).test_effects["signed_difference"]
without_energy = remaining["Other Hispanic"]
print(remaining.round(2).to_string())

# %%
check("10.2", without_energy)

# %% [markdown] tags=["solution"]
# It shrinks to -0.08. But the Mexican American group's grows, from 0.01 to 0.11, because `energy`
# had been cancelling other items there. And a screener without tiredness would miss a symptom of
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
# need not suit another, so let `dk.wald` select them afresh.
#
# </details>

# %% tags=["stub"]
mens_mean = ...

# %% tags=["solution"]
by_gender = dk.wald(data.regroup("gender", reference="female"))
mens_mean = by_gender.test_effects.loc["male", "gap_modelling_dif"]
print("Anchors:", *by_gender.anchors)
print(by_gender.test_effects.loc["male"].round(2).to_string())

# %%
check("10.3", mens_mean)

# %% [markdown] tags=["solution"]
# Men are at -0.33, against -0.39 with DIF ignored. So most of the gap is impact, and the change is
# under the 0.1 of our plan. Notice that `interest` is now an anchor, and that `self_harm` is
# flagged. DIF belongs to an item *and* a comparison.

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
# - Methods that share their anchors share their mistakes. Vary the anchors, and report what
#   changed.
# - A report gives the findings and their limits. The advice, and any judgement of bias, are yours.
#
# ## References
#
# - American Educational Research Association, American Psychological Association and National
#   Council on Measurement in Education (2014). *Standards for Educational and Psychological
#   Testing*. Chapter 3 is on fairness.
# - Kroenke, K., Spitzer, R. L., and Williams, J. B. W. (2001). The PHQ-9: validity of a brief
#   depression severity measure. *Journal of General Internal Medicine*, 16, 606-613.
# - Meade, A. W. (2010). A taxonomy of effect size measures for the differential functioning of
#   items and scales. *Journal of Applied Psychology*, 95, 728-743.
# - The answers are from NHANES 2017-2018, US Centers for Disease Control and Prevention. White and
#   Black are non-Hispanic, and "Other race" includes Asian and multiracial people.
