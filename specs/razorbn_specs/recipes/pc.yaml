name: pc
description: The PC algorithm, in its stable form. Tests of independence decide each edge.
score: bic
test: {use: auto, alpha: 0.05}
steps:
  - use: pc
