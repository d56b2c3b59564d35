name: exact
description: The best graph, with a proof; if stopped early, with how far from the best it can be.
score: bic
cache_megabytes: 1024
steps:
  - use: exact
