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
  matrix[P, J] right;                     // 1: a right answer
  int<lower=0> M;                         // items that somebody skipped
  array[M] int<lower=1, upper=J> skipped_item;
  matrix[P, M] skipped;                   // 1: no answer
  array[G, J] int<lower=0> n_answered, n_right;

  // Patterns are sorted into blocks: those of one group that were given equally often.
  int<lower=1> K;
  array[K] int<lower=1, upper=G> group;
  array[K] int<lower=1, upper=P> first, last;
  vector<lower=1>[K] times_given;
  int<lower=1> nodes_each_side;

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
  int<lower=0, upper=1> sparse;           // 1: most effects are near zero, so none need be fixed
}
transformed data {
  int Q = 2 * nodes_each_side + 1;
  int middle = nodes_each_side + 1;
  row_vector[Q] z = linspaced_row_vector(Q, -6, 6);  // the nodes, in SDs from a group's mean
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
    free_omega ~ normal(omega_prior[1], omega_prior[2]);
    free_beta ~ normal(beta_prior[1], beta_prior[2]);
  }

  // Bayes' rule, turned round, gives the likelihood from any one node. Take the middle one:
  //
  //   P(answers) = P(answers | middle) * P(middle) / P(middle | answers)
  //
  // P(middle) is a constant. P(node | answers) is a softmax over the nodes, which Stan's
  // categorical regression computes quickly, gradient and all.
  array[G] vector[J] slope;
  array[G] vector[Q] all_wrong;           // log P(node and every answer wrong)
  array[G] matrix[1 + M, Q] gain;         // what each feature of a pattern adds to that
  for (g in 1:G) {
    row_vector[Q] theta = mu[g] + sigma[g] * z;
    slope[g] = alpha + omega[g];
    matrix[J, Q] log_odds = slope[g] * theta + rep_matrix(intercept + beta[g], Q);
    matrix[J, Q] cost = log1p_exp(log_odds);  // -log P(wrong)
    all_wrong[g] = (-0.5 * square(z) - ones_row_vector(J) * cost)';
    // A right answer adds slope * theta (and an intercept, which is the same at every node).
    // A skipped item gets back its cost.
    gain[g] = append_row(theta, cost[skipped_item]);
    n_right[g] ~ binomial_logit(n_answered[g], log_odds[:, middle]);  // P(answers | middle)
  }
  for (k in 1:K) {
    int g = group[k];
    matrix[last[k] - first[k] + 1, 1 + M] features
      = append_col(right[first[k]:last[k]] * slope[g], skipped[first[k]:last[k]]);
    target += -times_given[k] * categorical_logit_glm_lpmf(middle | features, all_wrong[g], gain[g]);
  }
}
