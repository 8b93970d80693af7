"""The one engine: a marginal likelihood, its derivatives and its maximum. Arrays only.

Read in this order:

    curves       item curves and the trait's density, with their derivatives
    layout       where each parameter of a test sits in a row of parameters
    quadrature   the nodes over which the trait is integrated out
    people       answer patterns, and sums over them
    likelihood   the marginal log-likelihood of a table of parameters
    model        constraints on that table, as data; priors
    arrow        the information matrix, stored so that many groups stay cheap
    estimation   Newton's method
    covariance   standard errors, five ways
"""
