"""One file or folder for each public method, named after it. Each shows the method's steps.

The other entries are what methods share, or what lessons look inside them with:

options     the choices that several methods offer
baseline    the model from which `likelihood_ratio` and `lagrange` set out
observed/   matching people on a score, for `mantel_haenszel`, `logistic`, `sibtest`, `distractors`
tree/       the parts of `rasch_tree`
one_item    what lies behind one item's test
em_steps    the EM algorithm, one cycle at a time
"""
