"""The one engine: a marginal likelihood, its derivatives and its maximum. Arrays only.

Read these in order:

    curves       item curves and the trait's density, with their derivatives
    layout       where each parameter of a test sits in a row of parameters
    quadrature   the nodes over which the trait is integrated out
    sample       people as collapsed answer patterns
    people       the sums over them
    likelihood   the marginal log-likelihood of a table of parameters
    model        constraints on that table, as data
    groups       the constraints of the multiple-group model
    estimation   Newton's method
    covariance   standard errors; `em` and `expected` hold two of the five ways

`start`, `curvature`, `valley` and `arrow` only make Newton's method fast. The other files stand
alone, and each says at its top what it is for.
"""
