name: branch-and-bound
description: De Campos and Ji's exact search as published. `exact` reaches much further.
score: {use: bdeu, ess: 1}
cache_megabytes: 1024
steps:
  - {use: branch-and-bound, bottom: 3}
