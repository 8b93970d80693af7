"""Classes of items, with and without DIF (Soares, Goncalves and Gamerman, 2009).

In reading order:

    item_mixture  the one call
    model         the data, start and metric of stan/item_classes.stan
    result        probabilities, tables and the chart
"""
