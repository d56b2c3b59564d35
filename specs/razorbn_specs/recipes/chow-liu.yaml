name: chow-liu
description: The tree that fits the data best.
score: loglik
steps:
  - use: chow-liu
