"""Bayesian models, and the bridge to CmdStan.

The Bayesian MIMIC model, in reading order:

    bayesian_mimic  the one call: Harpole's steps
    decisions       from a posterior to tail probabilities, intervals and tests
    priors, model   the named sets of priors, and one model with its constraints
    laplace         the posterior's mode and curvature, on the NumPy engine
    engines         NUTS or Pathfinder, with `stan_input` for what Stan wants
    posterior, fit  one fitted model: as arrays, and with names, tables and charts
    checks, loo     predictive checks, and leaving one person out
    result          what the call returns

The bridge serves any program in stan/:

    compile         find CmdStan, and compile a program once
    cmdstan         run it, with a progress bar, leaving no process or file behind
    sampling        NUTS with checks and retries, and Pathfinder
    patterns        the answers, as the programs that sum over the trait want them

The folder `classes` is `dk.item_mixture`, and the folder `mixed` is `dk.mixed_model`. Both read
the items' properties through `properties`.
"""
