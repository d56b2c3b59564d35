name: mmhc
description: Max-min hill-climbing. Tests find a skeleton, and a search by score keeps within it.
score: bic
test: {use: auto, alpha: 0.05}
steps:
  - use: mmpc
  - use: tabu
