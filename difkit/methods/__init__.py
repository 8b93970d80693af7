"""One entry for each public method, named after it. Each shows the steps of the textbook."""
