"""The one engine: a marginal likelihood, its derivatives and its maximum. Arrays only.

What the model is, in reading order:

    families      the table of item models
    curves        their curves and the trait's density, with derivatives
    layout        where each parameter of a test sits in a row of parameters
    constraints   which parameters are fixed, free, or equal between groups
    quadrature    the nodes over which the trait is integrated out
    likelihood    the marginal likelihood, written plainly, and what its derivatives are made of

The folder `solver` computes the same likelihood fast, and finds its maximum. Nothing outside that
folder needs to be fast. The other files stand alone, and each says at its top what it is for.
"""
