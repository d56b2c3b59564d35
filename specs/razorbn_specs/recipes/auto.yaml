name: auto
description: The default. Order search with a score that follows the table, and a proof if cheap.
score: adaptive
steps:
  - {use: order-search, rounds: 100, patience: 8, budget: scaled, listing: 0}
  - {use: dynamic-programming, work: 4e7, unproven: skip}
  - use: spare-time
