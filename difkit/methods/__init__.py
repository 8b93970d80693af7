"""One short file for each DIF method, and the few pieces that the latent-variable ones share."""
