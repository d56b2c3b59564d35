name: genetic
description: A genetic algorithm over DAGs, in which each offspring climbs.
score: bic
steps:
  - use: genetic
    operators: [add, delete, reverse]
