name: hc
description: Hill-climbing, the quickest search.
score: bic
steps:
  - use: hill-climbing
    operators: [add, delete, reverse]
