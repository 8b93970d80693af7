"""Bayesian models, and the bridge to CmdStan.

The bridge serves any program in stan/:

    compile      find CmdStan, and compile a program once into the user's cache
    cmdstan      run it, with a progress bar, leaving no process or file behind
    sampling     NUTS with checks and retries, and Pathfinder

The Bayesian MIMIC model, in reading order:

    priors       the named sets of priors
    laplace      the posterior's mode and curvature, on the NumPy engine
    stan_input   the model as the Stan programs want it
    fit          one fitted model: its draws, tables and charts
    decisions    tail probabilities and intervals
    mimic        Harpole's three steps
    checks       predictive checks and LOO

The files that begin `item_classes` are `dk.item_mixture`, and the folder `mixed` is
`dk.mixed_model`. Both read the items' properties through `properties`.
"""
