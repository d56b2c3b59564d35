extends: hc
description: A skeleton, a climb within it, a fresh choice of parents, and a free climb.
score: hannan-quinn
test: {use: cressie-read, alpha: 0.01}
steps:
  - {use: skeleton, rules: [no-parent], guard: 0.0001}
  - hill-climbing
  - {use: reselect, lift: skeleton}
  - {use: hill-climbing, operators: [add, delete, reverse, swap-parent], lift: skeleton}
