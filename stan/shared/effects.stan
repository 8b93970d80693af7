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
