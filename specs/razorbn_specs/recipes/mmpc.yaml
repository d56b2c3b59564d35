name: mmpc
description: Max-min parents and children, directed as PC's skeleton is.
score: bic
test: {use: auto, alpha: 0.05}
steps:
  - use: mmpc
  - use: orient
