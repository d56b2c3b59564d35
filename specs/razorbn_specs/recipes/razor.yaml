name: razor
description: PC with Razor's rules, which spare it tests, and a guard that exempts weak edges.
score: bic
test: {use: auto, alpha: 0.05}
steps:
  - use: pc
    rules: [placing-aside, generalised-placing-aside, pivot]
    guard: 0.0001
