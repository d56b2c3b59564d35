name: ges
description: Greedy equivalence search, with a turning phase.
score: bic
steps:
  - use: ges
    phases: [ges-insert, ges-delete, ges-turn]
