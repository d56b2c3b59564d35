name: annealing
description: Simulated annealing over DAGs.
score: bic
steps:
  - use: annealing
    operators: [add, delete, reverse]
