name: hybrid
description: >-
  The hybrid study's table: MMPC, then branch-and-bound, then a free climb, against the proven
  optimum. score_ratio is 100 times the optimum over the recipe's score.
networks: [child, insurance, alarm]
rows: [100, 200, 500]
seeds: 10
held_out_rows: 0
memory: false
baseline: exact
recipes:
  - exact
  - {extends: branch-and-bound, branch-and-bound.max_steps: 200000}
  - hybrid-g2
  - hybrid-permutation
  - hybrid
settings:
  score: bdeu
  score.ess: 1
  max_parents: 4
measures: [score_ratio, optimal, cpu_seconds, parent_sets]
plots:
  - {x: rows, y: [score_ratio]}
  - {x: rows, y: [cpu_seconds]}
  - {x: rows, y: [parent_sets]}
