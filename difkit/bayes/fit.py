"""One fitted Bayesian MIMIC model, with names on its draws."""

from difkit.bayes.posterior import MimicPosterior


class BayesianFit(MimicPosterior):
    pass
