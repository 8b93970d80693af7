"""The fast likelihood, its maximum, and the covariance of the estimates.

    sample       people as collapsed answer patterns, in batches
    batches      the sums over those people
    evaluation   the log-likelihood and its derivatives
    model        constraints and a prior, as a map from free parameters to the table
    limits       parameters whose estimate is infinite
    newton       Newton's method
    covariance   standard errors; `em` and `expected` hold two of the five ways

`start`, `precision`, `curvature`, `valley` and `arrow` only make Newton's method quick and safe.

Three words say how people are divided:

    sample ---- batch ---- part (group A) ---- cell: many patterns, one set of curves
           |          '--- part (group B) ---- cell
           '--- batch ---- part (group B) -+-- cell: with a continuous covariate,
                                           '-- cell  every person has curves of their own

A *cell* is people who share their parameters, and so their curves. A *batch* is as many cells as
are computed at once, which bounds the memory. A *part* is the cells of one group in one batch.
"""
