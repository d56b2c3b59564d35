name: cpdag-search
description: Greedy search over equivalence classes with Chickering's six operators.
score: bic
steps:
  - use: cpdag-search
    operators: [insert-edge, delete-edge, insert-arc, delete-arc, reverse-arc, make-v]
