// Classes of items, after Soares, Goncalves and Gamerman (2009). Each gap between a focal group
// and the reference group, in an item's difficulty or log slope, comes from one of two classes:
//
//   clean:  normal(0, spike), too narrow to matter. These items act as the anchors.
//   DIF:    normal(properties * gamma, tau), a regression on what is known about the item.
//
// Stan cannot sample a class, so the prior sums over the two, and Bayes' rule gives the class back.
// The trait is integrated out as in mimic_marginal.stan.
functions {
  #include shared/marginal.stan

  // Bayes' rule: the log odds of DIF, given the gap.
  vector log_odds_of_dif(vector gap, vector expected, real log_tau, real logit_share, real spike) {
    return logit_share + log(spike) - log_tau
           + 0.5 * (square(gap / spike) - square((gap - expected) / exp(log_tau)));
  }
}
data {
  int<lower=1> J, G;                      // items, groups
  #include shared/patterns.stan
  // With equal slopes, one pattern stands for all that have its total score. This counts each
  // item's right answers, less those in the stand-ins.
  array[G] vector[J] uncounted;

  int<lower=1, upper=2> H;                // 1: one slope for all items. 2: slopes, with gaps too
  int<lower=1> M, K;
  array[M] int<lower=1, upper=J> studied; // every item but the named anchors, if there are any
  matrix[M, K] properties;                // the first column is all ones

  real<lower=0> spike;
  // Each prior is a normal one: its centre and its SD.
  vector[2] log_a_prior, intercept_prior, mu_prior, log_sigma_prior, gamma_prior,
            log_tau_prior, logit_share_prior;
}
transformed data {
  row_vector[Q] log_weight = log_softmax(-0.5 * square(z'))';  // each node's share of the normal
  matrix[J, M] place = identity_matrix(J)[:, studied];  // leaves the anchors' gaps at zero
}
parameters {
  vector[H == 1 ? 1 : J] log_a;           // the reference group's items
  vector[J] intercept;
  vector[n_guessed] logit_c;              // the same in all groups
  vector[G - 1] mu, log_sigma;            // the focal groups' traits
  // For each focal group: first about difficulties, then about log slopes.
  array[G - 1, H] vector[M] gap;
  array[G - 1, H] vector[K] gamma;
  array[G - 1, H] real log_tau, logit_share;  // share: of the items that are in the DIF class
}
model {
  log_a ~ normal(log_a_prior[1], log_a_prior[2]);
  intercept ~ normal(intercept_prior[1], intercept_prior[2]);
  logit_c ~ normal(logit_c_mean, logit_c_sd);
  mu ~ normal(mu_prior[1], mu_prior[2]);
  log_sigma ~ normal(log_sigma_prior[1], log_sigma_prior[2]);
  for (f in 1:(G - 1)) {
    log_tau[f] ~ normal(log_tau_prior[1], log_tau_prior[2]);
    logit_share[f] ~ normal(logit_share_prior[1], logit_share_prior[2]);
    for (h in 1:H) {
      gamma[f, h] ~ normal(gamma_prior[1], gamma_prior[2]);
      // The sum over the two classes is the clean class's term, times 1 + the odds of DIF.
      target += M * log1m_inv_logit(logit_share[f, h]) + normal_lupdf(gap[f, h] | 0, spike);
      target += sum(log1p_exp(log_odds_of_dif(gap[f, h], properties * gamma[f, h],
                                              log_tau[f, h], logit_share[f, h], spike)));
    }
  }

  for (g in 1:G) {
    // The logit is a * steeper * (theta - b - gap in difficulty), at theta = mu + sigma * z.
    vector[J] a = exp(H == 1 ? rep_vector(log_a[1], J) : log_a);
    vector[J] steeper = ones_vector(J), ahead = zeros_vector(J);
    real sigma = 1;
    if (g > 1) {
      ahead = mu[g - 1] - place * gap[g - 1, 1];
      sigma = exp(log_sigma[g - 1]);
      if (H == 2) steeper = exp(place * gap[g - 1, 2]);
    }
    matrix[J, Q] log_odds = (steeper .* a * sigma) * z
                            + rep_matrix(steeper .* (intercept + a .* ahead), Q);
    matrix[J, Q] odds = exp(log_odds);
    if (n_guessed) {
      matrix[n_guessed, Q] known = odds[guessed];
      odds[guessed] = with_guessing(known, logit_c);
      log_odds = log(odds);
    }
    matrix[J, Q] cost = log(odds + 1);
    target += dot_product(uncounted[g], log_odds[:, 1]);
    target += marginal_log_likelihood(log_odds, cost, log_weight, coded, times_given, block,
                                      typical, first_block[g], last_block[g]);
  }
}
generated quantities {
  array[G - 1, H] vector[M] dif;          // its mean over the draws is the probability of DIF
  for (f in 1:(G - 1)) {
    for (h in 1:H) {
      dif[f, h] = inv_logit(log_odds_of_dif(gap[f, h], properties * gamma[f, h],
                                            log_tau[f, h], logit_share[f, h], spike));
    }
  }
}
