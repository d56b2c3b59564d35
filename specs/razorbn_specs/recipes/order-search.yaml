name: order-search
description: "Iterated local search over variable orders from GES's graph: the strongest search for a given score."
score: bic
steps:
  - use: ges
  - use: order-search
    rounds: 30
