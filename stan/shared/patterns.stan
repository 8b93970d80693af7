// The answers, as distinct patterns. A step is a category other than an item's lowest, so a
// binary item has one step: the right answer.
int<lower=1> P, S;                      // patterns, steps
matrix[P, S + 1 + J] coded;             // 1 for each step chosen; then a 1; then 1 for each gap
vector<lower=1>[P] times_given;

int<lower=3> Q;
row_vector[Q] z;                        // equally spaced nodes, in SDs from a cell's mean

// A cell is a set of people with the same curves, usually a group. Its patterns come in blocks
// of similar scores, and a block needs only the nodes near that score. Each row of `block` gives
// its first and last pattern, its first and last node, the number of columns of `coded` that it
// needs, and 1 if it allows Horner's rule.
int<lower=1> C, B;                      // cells, blocks
array[C] int<lower=1, upper=B> first_block, last_block;
array[B, 6] int<lower=0> block;
array[B] row_vector[S + 1] typical;     // the mean of its people's rows of `coded`

// The steps that can be guessed, and the normal prior on the logit of each one's floor.
int<lower=0> n_guessed;
array[n_guessed] int<lower=1, upper=S> guessed;
vector[n_guessed] logit_c_mean, logit_c_sd;
