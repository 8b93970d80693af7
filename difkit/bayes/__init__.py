"""Bayesian models, and the bridge to CmdStan.

The Bayesian MIMIC model, in reading order:

    bayesian_mimic  the one call: Harpole's steps
    decisions       from a posterior to tail probabilities, intervals and tests
    priors, model   the named sets of priors, and one model with its constraints
    laplace         the posterior's mode and curvature, on the NumPy engine
    engines         which engine runs, with `stan_input` for what Stan wants
    importance      the check of a Laplace approximation that stands in for NUTS
    posterior, fit  one fitted model: as arrays, and with names, tables and charts
    checks, loo     predictive checks, and leaving one person out
    sensitivity     how much rests on the priors
    score_effects   what the DIF does to scores
    result, limits  what the call returns, and what it refuses

The bridge serves any program in stan/:

    compile         find CmdStan, and compile a program once
    cmdstan         run it, with a progress bar, leaving no process or file behind
    sampling        NUTS with checks and retries, and Pathfinder
    patterns        the answers, as the programs that sum over the trait want them
    expected_time   how long those programs will take
    progress        the bar that every wait shows

The folder `classes` is `dk.item_mixture`, and the folder `mixed` is `dk.mixed_model`. Both read
the items' properties through `properties`.
"""
