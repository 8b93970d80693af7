// The 3PL's odds of a right answer, from the odds of knowing it and the logit of guessing it.
matrix with_guessing(matrix known, vector logit_c) {
  matrix[rows(known), cols(known)] lucky = rep_matrix(exp(logit_c), cols(known));
  return known + lucky + known .* lucky;
}

// The log-likelihood of the blocks `from` to `to`, with the trait summed over the nodes.
//
// log_odds is (steps, nodes): each category against its item's lowest. cost is (items, nodes):
// minus the log probability of that lowest one. So at each node
//
//   log P(pattern and node) = the chosen log odds + (log weight - all costs) + the gaps' costs,
//
// which is the pattern's row of `coded` times a column of `terms`. patterns.stan has the rest.
real marginal_log_likelihood(matrix log_odds, matrix cost, data row_vector log_weight,
                             data matrix coded, data vector times_given, array[,] int block,
                             data array[] row_vector typical, int from, int to) {
  int S = rows(log_odds), J = rows(cost);
  matrix[S + 1 + J, cols(cost)] terms;
  terms[1:S] = log_odds;
  terms[S + 1] = log_weight - ones_row_vector(J) * cost;
  terms[(S + 2):] = cost;
  vector[S] rise = log_odds[:, 2] - log_odds[:, 1];

  real total = 0;
  for (k in from:to) {
    int first = block[k, 1], last = block[k, 2], low = block[k, 3], high = block[k, 4];
    int n = block[k, 5];
    vector[last - first + 1] likelihood;
    if (block[k, 6] == 0) {
      likelihood = exp(coded[first:last, 1:n] * terms[1:n, low:high]) * ones_vector(high - low + 1);
    } else {
      // The same sum with one exp() a pattern, and not one a node. Where the log odds are straight
      // lines, a pattern's probability over that of the typical pattern grows by one factor from
      // each node to the next. The sum is a polynomial in that factor, for Horner's rule. (That
      // ratio at the lowest node is left out, because its logs add up to zero over the block.)
      vector[last - first + 1] growth = exp(coded[first:last, 1:S] * rise - typical[k, 1:S] * rise);
      row_vector[high - low + 1] coefficient = exp(typical[k] * terms[1:n, low:high]);
      likelihood = 0 * growth;
      for (q in 0:(high - low)) {
        // A slice of one, for coefficient[i] would make Stan differentiate element by element.
        int i = high - low + 1 - q;
        likelihood = fma(likelihood, growth, sum(coefficient[i:i]));
      }
    }
    total += dot_product(times_given[first:last], log(likelihood));
  }
  return total;
}
