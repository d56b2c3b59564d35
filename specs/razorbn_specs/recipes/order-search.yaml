name: order-search
description: Iterated local search over variable orders, the strongest search for a given score.
score: bic
steps:
  - use: order-search
    rounds: 30
