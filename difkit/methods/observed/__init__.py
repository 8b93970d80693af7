"""What the observed-score tests share: matching people on a score. Read in this order:

procedure    the steps: choose the matching items, purify, test, decide
items        each item's tests, for all groups at once and for each comparison
matching     everyone's score, and the counts
tables       those counts, as the statistics get them
gaps, links  what unanswered items, and groups with different items, do to a score
chi_square   the statistic of a vector of differences
ordinal      the regressions of `logistic`
"""
