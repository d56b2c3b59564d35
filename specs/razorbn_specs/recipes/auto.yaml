name: auto
description: The default.
score: bic
steps:
  - use: tabu
