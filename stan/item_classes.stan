// Classes of items, after Soares, Goncalves and Gamerman (2009). Each gap between a focal group
// and the reference group, in an item's difficulty or log slope, comes from one of two classes:
//
//   clean:  normal(0, spike), too narrow to matter. These items act as the anchors.
//   DIF:    normal(properties * gamma, tau), a regression on what is known about the item.
//
// Stan cannot sample a class, so the prior sums over the two, and Bayes' rule gives the class back.
// The trait is integrated out as in mimic_marginal.stan.
functions {
  // Bayes' rule: the log odds of DIF, given the gap.
  vector log_odds_of_dif(vector gap, vector expected, real log_tau, real logit_share, real spike) {
    return logit_share + log(spike) - log_tau
           + 0.5 * (square(gap / spike) - square((gap - expected) / exp(log_tau)));
  }
}
data {
  int<lower=1> P, J, G;                   // distinct answer patterns, items, groups
  matrix[P, J] right, answered;           // 1 for yes, 0 for no
  vector<lower=1>[P] times_given;
  // Each group's patterns run from first to last. Those from first_quick on allow a shortcut.
  array[G] int<lower=1> first, first_quick, last;
  // With equal slopes, one pattern stands for all that have its total score. This counts each
  // item's right answers, less those in the stand-ins.
  array[G] vector[J] uncounted;
  int<lower=3> Q;
  row_vector[Q] z;                        // equally spaced nodes, in SDs from a group's mean

  int<lower=1, upper=2> H;                // 1: one slope for all items. 2: slopes, with gaps too
  int<lower=0, upper=1> guessing;
  int<lower=1> S, K;
  array[S] int<lower=1, upper=J> studied; // every item but the named anchors, if there are any
  matrix[S, K] properties;                // the first column is all ones

  real<lower=0> spike;
  // Each prior is a normal one: its centre and its SD.
  vector[2] log_a_prior, intercept_prior, logit_c_prior, mu_prior, log_sigma_prior,
            gamma_prior, log_tau_prior, logit_share_prior;
}
transformed data {
  vector[Q] weight = softmax(-0.5 * square(z'));
  matrix[P, J] centred = right - 0.5;
  array[G] vector[J] centred_total = uncounted;
  for (g in 1:G) {
    for (p in first_quick[g]:last[g]) centred_total[g] += times_given[p] * centred[p]';
  }
  matrix[J, S] place = identity_matrix(J)[:, studied];  // leaves the anchors' gaps at zero
}
parameters {
  vector[H == 1 ? 1 : J] log_a;           // the reference group's items
  vector[J] intercept;
  vector[guessing ? J : 0] logit_c;       // the same in all groups
  vector[G - 1] mu, log_sigma;            // the focal groups' traits
  // For each focal group: first about difficulties, then about log slopes.
  array[G - 1, H] vector[S] gap;
  array[G - 1, H] vector[K] gamma;
  array[G - 1, H] real log_tau, logit_share;  // share: of the items that are in the DIF class
}
model {
  log_a ~ normal(log_a_prior[1], log_a_prior[2]);
  intercept ~ normal(intercept_prior[1], intercept_prior[2]);
  logit_c ~ normal(logit_c_prior[1], logit_c_prior[2]);
  mu ~ normal(mu_prior[1], mu_prior[2]);
  log_sigma ~ normal(log_sigma_prior[1], log_sigma_prior[2]);
  for (f in 1:(G - 1)) {
    log_tau[f] ~ normal(log_tau_prior[1], log_tau_prior[2]);
    logit_share[f] ~ normal(logit_share_prior[1], logit_share_prior[2]);
    for (h in 1:H) {
      gamma[f, h] ~ normal(gamma_prior[1], gamma_prior[2]);
      // The sum over the two classes is the clean class's term, times 1 + the odds of DIF.
      target += S * log1m_inv_logit(logit_share[f, h]) + normal_lupdf(gap[f, h] | 0, spike);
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
    if (guessing) {  // the odds of a right answer: known + guessed + known * guessed
      matrix[J, Q] guessed = rep_matrix(exp(logit_c), Q);
      log_odds = log(exp(log_odds) .* (1 + guessed) + guessed);
    }
    matrix[J, Q] cost = log1p_exp(log_odds);  // log P(answer) = right * log_odds - cost
    target += dot_product(centred_total[g], log_odds[:, 1]);

    int A = first[g], B = first_quick[g], C = last[g];
    if (A < B) {
      target += dot_product(times_given[A:(B - 1)], log(
        exp(right[A:(B - 1)] * log_odds - answered[A:(B - 1)] * cost) * weight));
    }
    if (B <= C) {  // Horner's rule, which mimic_marginal.stan explains
      matrix[J, Q] same_for_all = 0.5 * log_odds - cost;
      vector[C - B + 1] growth = exp(centred[B:C] * (log_odds[:, 2] - log_odds[:, 1]));
      vector[C - B + 1] polynomial = zeros_vector(C - B + 1);
      for (k in 1:Q) {
        int q = Q + 1 - k;
        polynomial = fma(polynomial, growth, weight[q] * exp(sum(same_for_all[:, q])));
      }
      target += dot_product(times_given[B:C], log(polynomial));
    }
  }
}
generated quantities {
  array[G - 1, H] vector[S] dif;          // its mean over the draws is the probability of DIF
  for (f in 1:(G - 1)) {
    for (h in 1:H) {
      dif[f, h] = inv_logit(log_odds_of_dif(gap[f, h], properties * gamma[f, h],
                                            log_tau[f, h], logit_share[f, h], spike));
    }
  }
}
