"""`dk.detect`, the recommended analysis. Start with `method`.

method        the steps
item_tests    each item's tests, from its differences between the groups
item_effects  how much those differences matter, with intervals
final_fit     the model on the reference group's scale
whole_test    what DIF does to total scores and to the gaps between groups
sensitivity   what other reasonable analyses would say
result        what a learner sees
"""
