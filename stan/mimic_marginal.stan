// The model of mimic_per_person.stan, with the trait integrated out. Three things make it fast:
//
// 1. Theta is summed over a grid of nodes, so no person has a parameter.
// 2. People who gave the same answers are computed once.
// 3. The sampler moves slopes and intercepts, whose posterior is nearly normal. That of slopes
//    and difficulties is bent like a banana.
functions {
  // The lowest omega allowed: the one that would make the focal slope, alpha + omega, zero.
  vector lowest_omega(vector alpha, int positive_slopes) {
    return positive_slopes ? -alpha : rep_vector(negative_infinity(), rows(alpha));
  }
}
data {
  int<lower=1> P, J, G;                   // distinct answer patterns, items, groups
  matrix[P, J] right, answered;           // 1 for yes, 0 for no
  vector<lower=1>[P] times_given;
  // Each group's patterns run from first to last. Those from first_quick on have no gaps.
  array[G] int<lower=1> first, first_quick, last;
  int<lower=3> Q;
  row_vector[Q] z;                        // equally spaced nodes, in SDs from a group's mean

  // The DIF effects that are estimated. All others, the anchors' among them, are zero.
  int<lower=0> n_omega;
  array[n_omega] int<lower=2, upper=G> omega_group;
  array[n_omega] int<lower=1, upper=J> omega_item;
  int<lower=0> n_beta;
  array[n_beta] int<lower=2, upper=G> beta_group;
  array[n_beta] int<lower=1, upper=J> beta_item;
  int<lower=0, upper=1> equal_sd;         // 1: every group's latent SD is 1, as published

  // Each prior is a centre and a scale.
  vector[2] alpha_prior, b_prior, omega_prior, beta_prior, mu_prior, log_sigma_prior;
  int<lower=0, upper=1> positive_slopes;  // 1: no focal slope can switch its sign
  int<lower=0, upper=1> on_log_ratio;     // 1: omega_prior is for log(focal slope / alpha)
  int<lower=0, upper=1> sparse;           // 1: most effects are near zero, so none need be fixed
}
transformed data {
  vector[Q] weight = softmax(-0.5 * square(z'));  // the normal distribution's share at each node
  matrix[P, J] centred = right - 0.5;
  array[G] vector[J] centred_total;
  for (g in 1:G) {
    centred_total[g] = zeros_vector(J);
    for (p in first_quick[g]:last[g]) centred_total[g] += times_given[p] * centred[p]';
  }
}
parameters {
  vector<lower=0>[J] alpha;               // the reference group's slopes
  vector[J] intercept;                    // and its intercepts, -alpha * b
  vector<lower=lowest_omega(alpha[omega_item], positive_slopes)>[n_omega] free_omega;
  vector[n_beta] free_beta;
  vector[G - 1] focal_mu;
  vector[equal_sd ? 0 : G - 1] focal_log_sigma;
}
transformed parameters {
  vector[J] b = -intercept ./ alpha;
  // The reference group, the first, sets the scale: mean 0, SD 1 and no effects.
  vector[G] mu = append_row(0, focal_mu);
  vector[G] sigma = equal_sd ? ones_vector(G) : append_row(1, exp(focal_log_sigma));
  array[G] vector[J] omega = rep_array(zeros_vector(J), G);  // non-uniform DIF
  array[G] vector[J] beta = rep_array(zeros_vector(J), G);   // uniform DIF
  for (k in 1:n_omega) omega[omega_group[k], omega_item[k]] = free_omega[k];
  for (k in 1:n_beta) beta[beta_group[k], beta_item[k]] = free_beta[k];
}
model {
  alpha ~ lognormal(alpha_prior[1], alpha_prior[2]);
  b ~ normal(b_prior[1], b_prior[2]);
  target += -sum(log(alpha));  // the Jacobian: the prior is on b, the parameter is the intercept
  focal_mu ~ normal(mu_prior[1], mu_prior[2]);
  focal_log_sigma ~ normal(log_sigma_prior[1], log_sigma_prior[2]);
  if (sparse) {  // a sharp peak for the many clean items, long tails for the few with DIF
    free_omega ~ cauchy(omega_prior[1], omega_prior[2]);
    free_beta ~ cauchy(beta_prior[1], beta_prior[2]);
  } else {
    if (on_log_ratio) {
      target += lognormal_lpdf(alpha[omega_item] + free_omega
                               | log(alpha[omega_item]) + omega_prior[1], omega_prior[2]);
    } else {
      free_omega ~ normal(omega_prior[1], omega_prior[2]);
    }
    free_beta ~ normal(beta_prior[1], beta_prior[2]);
  }

  for (g in 1:G) {
    // Each item at each node, where theta = mu + sigma * z.
    vector[J] slope = alpha + omega[g];
    matrix[J, Q] log_odds = slope * sigma[g] * z
                            + rep_matrix(slope * mu[g] + intercept + beta[g], Q);
    matrix[J, Q] cost = log1p_exp(log_odds);  // log P(answer) = right * log_odds - cost

    // The plain way: P(pattern | node) for every pattern and node, averaged over the nodes.
    if (first[g] < first_quick[g]) {
      int A = first[g], B = first_quick[g] - 1;
      matrix[B - A + 1, Q] given_node = exp(right[A:B] * log_odds - answered[A:B] * cost);
      target += dot_product(times_given[A:B], log(given_node * weight));
    }

    // The same sum with one exp() a pattern instead of Q. With no gaps,
    //   log P(pattern | node) = centred * log_odds + same_for_all,
    // and from one node to the next the first term grows by a constant. So the sum over the nodes
    // is a polynomial in exp(that constant), which Horner's rule evaluates.
    if (first_quick[g] <= last[g]) {
      int A = first_quick[g], B = last[g];
      matrix[J, Q] same_for_all = 0.5 * log_odds - cost;
      vector[B - A + 1] growth = exp(centred[A:B] * (log_odds[:, 2] - log_odds[:, 1]));
      vector[B - A + 1] polynomial = zeros_vector(B - A + 1);
      for (k in 1:Q) {
        int q = Q + 1 - k;
        polynomial = fma(polynomial, growth, weight[q] * exp(sum(same_for_all[:, q])));
      }
      target += dot_product(centred_total[g], log_odds[:, 1])
                + dot_product(times_given[A:B], log(polynomial));
    }
  }
}
