name: tabu
description: Hill-climbing that goes on past the first peak.
score: bic
steps:
  - use: tabu
    operators: [add, delete, reverse]
