"""What Mantel-Haenszel, logistic regression and SIBTEST share: matching people on a score."""
