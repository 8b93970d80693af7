// The lowest omega allowed: the one that would make the focal slope, alpha + omega, zero.
vector lowest_omega(vector alpha, int positive_slopes) {
  return positive_slopes ? -alpha : rep_vector(negative_infinity(), rows(alpha));
}
