"""What the observed-score tests share: matching people on a score. Read in this order:

procedure    the steps: choose the matching items, purify, test, decide
items        each item's tests, for all groups at once and for each comparison
matching     everyone's score, and the counts
tables       those counts, as the statistics get them
gaps, links  what unanswered items, and groups with different items, do to a score
studied      what is tested: items or bundles
options      or the options of multiple-choice items, for `distractors`
survey       variances under weights and clusters
weighted     Mantel-Haenszel with those
chi_square   the statistic of a vector of differences
true_scores  the regression correction of `sibtest`
ordinal      the regressions of `logistic`
"""
