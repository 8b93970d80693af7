// The model of mimic_per_person.stan, for any kind of item, with the trait integrated out. Each
// step of an item, from one category to the next, has the logit
//
//   (alpha + omega) * theta + its intercept + beta,   theta ~ normal(mu, sigma)
//
// That is the logit of this category or a higher one for a graded item, and of this category
// against the one below for a partial-credit item. With two categories, both are the 2PL.
//
// Three things make it fast:
//
// 1. Theta is summed over a grid of nodes, so no person has a parameter.
// 2. People who gave the same answers are computed once.
// 3. The sampler moves slopes and intercepts, whose posterior is nearly normal. That of slopes
//    and difficulties is bent like a banana.
functions {
  #include shared/marginal.stan
}
data {
  int<lower=1> J, G;                      // items; the reference, the focal groups and covariates
  #include shared/effects.stan
  #include shared/patterns.stan
  array[C] row_vector[G] causes;          // a cell's dummy for each focal group, and its covariates

  int<lower=1, upper=J> n_alpha;          // Rasch, 1PL and partial-credit items share a slope
  array[J] int<lower=1, upper=n_alpha> alpha_of;
  array[S] int<lower=1, upper=J> item_of; // steps 1 to J are the items' first steps
  array[S - J] int<lower=1> step_below;   // of each later step
  int<lower=0> n_graded;
  array[n_graded] int<lower=1, upper=S> graded;
}
transformed data {
  row_vector[Q] log_weight = log_softmax(-0.5 * square(z'))';  // each node's share of the normal
  real lowest_slope = positive_slopes ? 0 : negative_infinity();  // for alpha + omega
  matrix[J, S] sum_by_item = identity_matrix(J)[:, item_of];
  // An effect moves all the steps of its item.
  matrix[S, n_omega] steps_of_omega = sum_by_item[omega_item]';
  matrix[S, n_beta] steps_of_beta = sum_by_item[beta_item]';

  // Row s of `so_far` marks step s and the steps below it.
  matrix[S, S] so_far = identity_matrix(S);
  for (s in (J + 1):S) so_far[s] += so_far[step_below[s - J]];
  matrix[S, S - J] drops_so_far = so_far[:, (J + 1):S];

  // A partial-credit category's log odds add up the logits so far. A graded item's logits stay as
  // they are, and its intercepts must fall from each step to the next.
  matrix[S, S] add_logits = so_far;
  add_logits[graded] = identity_matrix(S)[graded];
  vector[S] lowest_drop = rep_vector(negative_infinity(), S);
  lowest_drop[graded] = zeros_vector(n_graded);

  // The step above each one, if it has any.
  array[S] int step_above = linspaced_int_array(S, 1, S);
  matrix[S, Q] has_above = rep_matrix(0, S, Q);
  for (s in (J + 1):S) {
    step_above[step_below[s - J]] = s;
    has_above[step_below[s - J]] = ones_row_vector(Q);
  }
}
parameters {
  vector<lower=0>[n_alpha] alpha;         // the reference group's slopes
  vector[J] intercept;                    // and its first steps' intercepts, -alpha * b
  vector<lower=lowest_drop[(J + 1):S]>[S - J] drop;  // of the intercept, at each later step
  vector[n_guessed] logit_c;              // the same in all groups
  vector<lower=lowest_slope - alpha[alpha_of[omega_item]]>[n_omega] free_omega;
  vector[n_beta] free_beta;
  vector[G - 1] focal_mu;
  vector[equal_sd ? 0 : G - 1] focal_log_sigma;
}
transformed parameters {
  vector[S] b = -intercept[item_of];
  if (S > J) b += drops_so_far * drop;
  b ./= alpha[alpha_of[item_of]];
}
model {
  vector[S] step_alpha = alpha[alpha_of[item_of]];
  alpha ~ lognormal(alpha_prior[1], alpha_prior[2]);
  b ~ normal(b_prior[1], b_prior[2]);
  target += -sum(log(step_alpha));  // the Jacobian: the prior is on b, but we sample intercepts
  logit_c ~ normal(logit_c_mean, logit_c_sd);
  focal_mu ~ normal(mu_prior[1], mu_prior[2]);
  focal_log_sigma ~ normal(log_sigma_prior[1], log_sigma_prior[2]);
  if (sparse) {  // a sharp peak for the many clean items, long tails for the few with DIF
    free_omega ~ cauchy(omega_prior[1], omega_prior[2]);
    free_beta ~ cauchy(beta_prior[1], beta_prior[2]);
  } else {
    if (on_log_ratio) {
      target += lognormal_lpdf(step_alpha[omega_item] + free_omega
                               | log(step_alpha[omega_item]) + omega_prior[1], omega_prior[2]);
    } else {
      free_omega ~ normal(omega_prior[1], omega_prior[2]);
    }
    free_beta ~ normal(beta_prior[1], beta_prior[2]);
  }

  for (c in 1:C) {
    // Each step's logit is a straight line over the nodes, where theta = mu + sigma * z.
    vector[S] slope = step_alpha;
    vector[S] height = -step_alpha .* b;
    real cell_mu = causes[c, 2:G] * focal_mu;
    real cell_sigma = 1;
    if (!equal_sd) cell_sigma = exp(causes[c, 2:G] * focal_log_sigma);
    if (n_omega) slope += steps_of_omega * (causes[c, omega_group]' .* free_omega);
    if (n_beta) height += steps_of_beta * (causes[c, beta_group]' .* free_beta);
    if (S > J) {
      slope = add_logits * slope;
      height = add_logits * height;
    }
    matrix[S, Q] log_odds = slope * (cell_mu + cell_sigma * z) + rep_matrix(height, Q);

    // From there, the odds of each category against its item's lowest.
    matrix[S, Q] odds = exp(log_odds);
    if (n_guessed) {
      matrix[n_guessed, Q] known = odds[guessed];
      odds[guessed] = with_guessing(known, logit_c);
    }
    if (n_graded) {  // P(this category) = P(below the next step) - P(below this step)
      matrix[S, Q] above = odds[step_above] .* has_above;
      matrix[S, Q] share = (odds - above) ./ ((1 + odds) .* (1 + above));
      odds[graded] = share[graded] .* (1 + odds[item_of[graded]]);
    }
    if (n_guessed || n_graded) log_odds = log(odds);

    matrix[J, Q] cost;
    if (S > J) cost = log(sum_by_item * odds + 1); else cost = log(odds + 1);
    target += marginal_log_likelihood(log_odds, cost, log_weight, coded, times_given, block,
                                      typical, first_block[c], last_block[c]);
  }
}
generated quantities {
  // The reference group, the first, sets the scale: mean 0, SD 1 and no effects.
  vector[G] mu = append_row(0, focal_mu);
  vector[G] sigma = equal_sd ? ones_vector(G) : append_row(1, exp(focal_log_sigma));
  matrix[G, J] omega = rep_matrix(0, G, J);  // non-uniform DIF
  matrix[G, J] beta = rep_matrix(0, G, J);   // uniform DIF
  for (k in 1:n_omega) omega[omega_group[k], omega_item[k]] = free_omega[k];
  for (k in 1:n_beta) beta[beta_group[k], beta_item[k]] = free_beta[k];
}
