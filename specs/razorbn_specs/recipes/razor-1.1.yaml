name: razor-1.1
description: Razor as published, with no guard. It misses fewer edges than PC and adds more.
score: bic
test: {use: auto, alpha: 0.05}
steps:
  - use: pc
    rules: [placing-aside, generalised-placing-aside, pivot]
    information_bound: false
    ordering: false
    colliders: separator
