// The Rasch model with DIF, as a logistic mixed model:
//
//   logit P(right) = sigma[g] * z[person] + cell[g, j],   z ~ normal(0, 1)
//
// Each cell is a sum of effects: the item's, the group's, the item's properties' in that group,
// and the cell's own DIF. Every effect is normal around zero. A FIXED effect has a wide SD that is
// given. A RANDOM effect shares its SD with others of its kind, and that SD is estimated. So this
// one program fits all four models, and the data say which effects have which SD.
data {
  // In a Rasch model, people differ only through their sum score. So one row here stands for all
  // who are in one group, answered the same items, and got the same number right.
  int<lower=1> R, J, G;                    // rows, items, groups
  matrix[R, J] answered;                   // 1 for yes, 0 for no
  vector[R] score, people;
  array[G] int<lower=1> first, last;       // each group's rows
  int<lower=3> Q;
  row_vector[Q] z;                         // equally spaced nodes, in SDs from a group's mean

  // The table lists each group's J cells and then the log of its sigma, group after group.
  vector[G * (J + 1)] right;               // right answers in each cell; 0 for a sigma
  int<lower=1> K, M;                       // effects on several cells, and cells with their own DIF
  matrix[G * (J + 1), K] design;
  array[M] int<lower=1> dif_cell;

  int<lower=0> n_random, n_fixed;          // SDs that are estimated, and that are given
  vector<lower=0>[n_random] spread_prior;  // the scale of each one's half-normal prior
  vector<lower=0>[n_fixed] fixed_sd;
  array[K] int<lower=1> sd_of_effect;      // positions among the estimated SDs, then the given ones
  array[M] int<lower=1> sd_of_dif;

  // A normal approximation to the posterior. It makes sampling quick and cannot change the result.
  vector[n_random] log_spread_guess, log_spread_error;
  vector[K] effect_guess, effect_information, precision_at_guess;
  matrix[K, K] effect_cholesky;
  vector[M] cell_information, cell_evidence;  // the evidence is information times estimate
}
transformed data {
  vector[Q] weight = softmax(-0.5 * square(z'));  // the normal distribution's share at each node
  matrix[M, K] design_of_dif = design[dif_cell];
  array[G] int sigma_entry = linspaced_int_array(G, J + 1, G * (J + 1));
}
parameters {  // each is close to normal(0, 1) in the posterior
  vector[n_random] raw_spread;
  vector[K] raw_effect;
  vector[M] raw_dif;
}
transformed parameters {
  vector[n_random] spread = exp(log_spread_guess + log_spread_error .* raw_spread);
  vector[n_random + n_fixed] sds = rep_vector(0, n_random + n_fixed);
  sds[:n_random] = spread;
  sds[(n_random + 1):] = fixed_sd;
  vector[K] effect;
  vector[M] dif;
  {
    // As an SD falls to zero, its effects are squeezed into a funnel that a sampler cannot enter.
    // Shrinking them here, by as much as that SD implies, leaves the raw parameters no funnel.
    vector[n_random + n_fixed] precision = inv(square(sds));
    vector[K] shrink = precision_at_guess ./ (precision[sd_of_effect] + effect_information);
    effect = shrink .* effect_guess + sqrt(shrink) .* (effect_cholesky * raw_effect);

    vector[M] variance = inv(precision[sd_of_dif] + cell_information);
    vector[M] unexplained = cell_evidence - cell_information .* (design_of_dif * effect);
    dif = variance .* unexplained + sqrt(variance) .* raw_dif;
    jacobian += sum(log(spread)) + 0.5 * (sum(log(shrink)) + sum(log(variance)));
  }
}
model {
  spread ~ normal(0, spread_prior);
  effect ~ normal(0, sds[sd_of_effect]);
  dif ~ normal(0, sds[sd_of_dif]);

  vector[G * (J + 1)] own = rep_vector(0, G * (J + 1));
  own[dif_cell] = dif;
  vector[G * (J + 1)] table = design * effect + own;

  // log P(answers | theta) = the right answers' cells + score * theta - the answered items' costs.
  // The first part is free of theta. The rest is averaged over the nodes, once for each row.
  target += dot_product(right, table);
  vector[G * (J + 1)] odds = exp(table);
  matrix[G, Q] theta = odds[sigma_entry] * z;
  for (g in 1:G) {
    int A = first[g], B = last[g], end = sigma_entry[g];
    matrix[J, Q] cost = log(1 + odds[(end - J):(end - 1)] * exp(theta[g]));
    matrix[B - A + 1, Q] given_node = exp(score[A:B] * theta[g] - answered[A:B] * cost);
    target += dot_product(people[A:B], log(given_node * weight));
  }
}
