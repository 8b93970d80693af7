"""Latent classes of people: mixture Rasch and 2PL models. Read in this order:

method      the call: how many classes, and whether their differences can be tested
search      several starts, the order of the classes, and the link between their scales
item_tests  Wald tests between the classes
result      tables and charts
"""

from difkit.methods.mixture.method import mixture

__all__ = ["mixture"]
