"""DIF as a random effect: Van den Noortgate and De Boeck's (2005) four logistic mixed models.

In reading order:

    mixed_model  the one call
    model        which effects a model has, and which of them share an SD
    laplace      a normal approximation to the posterior, on the NumPy engine
    stan_input   the model and that approximation as stan/mixed_model.stan wants them
    fit          summaries of either engine's posterior
    quantities   the DIF, the means and the intercepts, as sums of effects
    result       tests, tables and charts
"""
