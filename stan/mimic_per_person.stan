// The Bayesian MIMIC model as Harpole (2015) published it, with one trait for each person:
//
//   logit P(right) = (alpha + omega) * theta - alpha * b + beta,   theta ~ normal(mu, sigma)
//
// alpha and b belong to the item, mu and sigma to the group, omega and beta to both.
// Read this program first. mimic_marginal.stan samples the same posterior far faster.
functions {
  // The lowest omega allowed: the one that would make the focal slope, alpha + omega, zero.
  vector lowest_omega(vector alpha, int positive_slopes) {
    return positive_slopes ? -alpha : rep_vector(negative_infinity(), rows(alpha));
  }
}
data {
  int<lower=1> N, J, G;                   // people, items, groups
  array[N] int<lower=1, upper=G> group;
  array[N, J] int<lower=-1, upper=1> y;   // -1: no answer
  #include shared/effects.stan
}
parameters {
  vector[N] theta;
  vector<lower=0>[J] alpha;               // the reference group's slopes
  vector[J] b;                            // and its difficulties
  vector<lower=lowest_omega(alpha[omega_item], positive_slopes)>[n_omega] free_omega;
  vector[n_beta] free_beta;
  vector[G - 1] focal_mu;
  vector[equal_sd ? 0 : G - 1] focal_log_sigma;
}
transformed parameters {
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

  theta ~ normal(mu[group], sigma[group]);
  for (n in 1:N) {
    int g = group[n];
    for (j in 1:J) {
      if (y[n, j] != -1) {
        y[n, j] ~ bernoulli_logit((alpha[j] + omega[g, j]) * theta[n] - alpha[j] * b[j] + beta[g, j]);
      }
    }
  }
}
