name: hybrid
description: An exact search within a loose skeleton, then a free search over orders.
score: bic
test: {use: auto, alpha: 0.05}
cache_megabytes: 1024
steps:
  - {use: mmpc, max_rank: 2}
  - {use: exact, work: 5e9}
  - {use: order-search, patience: 12, lift: mmpc}
