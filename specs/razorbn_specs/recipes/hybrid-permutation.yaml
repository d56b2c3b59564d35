name: hybrid-permutation
description: The published hybrid C10, which is hybrid-g2 with a permutation test.
score: {use: bdeu, ess: 1}
test: {use: permutation, alpha: 0.05}
cache_megabytes: 1024
steps:
  - use: mmpc
  - {use: branch-and-bound, max_steps: 1000000}
  - {use: hill-climbing, operators: [add, delete, reverse], lift: mmpc}
