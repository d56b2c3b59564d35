name: hybrid-g2
description: The published hybrid C06. MMPC with G², branch-and-bound within it, then a free climb.
score: {use: bdeu, ess: 1}
test: {use: g2, alpha: 0.05, rows_per_cell: 5}
cache_megabytes: 1024
steps:
  - use: mmpc
  - {use: branch-and-bound, max_steps: 1000000}
  - {use: hill-climbing, operators: [add, delete, reverse], lift: mmpc}
