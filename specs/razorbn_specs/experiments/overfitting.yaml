name: overfitting
description: >-
  Deviance on training and held-out rows as hill-climbing adds arcs with no penalty,
  and where AIC and BIC stop.
networks: [child, insurance, alarm]
rows: [500]
seeds: 10
held_out_rows: 5000
memory: false
recipes:
  - {name: bic, extends: hc, score: bic}
  - {name: aic, extends: hc, score: aic}
  - name: no penalty
    extends: hc
    score: loglik
    max_parents: 4
    hill-climbing.operators: [add]
    settings:
      hill-climbing.max_steps: [0, 5, 10, 15, 20, 25, 30, 40, 50, 60, 80, 100]
measures: [arcs, parameters, training_deviance, held_out_deviance]
plots:
  - {x: arcs, y: [held_out_deviance, training_deviance]}
