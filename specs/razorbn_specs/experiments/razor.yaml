name: razor
description: >-
  The comparison of PC and Razor by Balabanov, Gapyeyev, Gupal and Rzhepetskyy (2011),
  and our own pc and razor beside them.
networks:
  - {file: alarm, rows: [10000]}
  - random: {variables: 20, arcs: 40, max_parents: 10}
  - random: {variables: 20, arcs: 50, max_parents: 10}
  - random: {variables: 20, arcs: 60, max_parents: 10}
rows: [20000]
seeds: 10
held_out_rows: 0
memory: false
recipes:
  # As in the paper, these two remove each edge at once, and use nothing but their rules.
  - name: paper's pc
    extends: pc
    pc: {stable: false, information_bound: false, ordering: false, colliders: separator, budget: 1000000}
  - name: paper's razor
    extends: razor-1.1
    pc: {stable: false, budget: 1000000}
  - pc
  - razor
settings:
  test: g2
  test.df: [nominal, adjusted]
measures: [tests_1, tests_2, tests_3, tests_4, tests, highest_rank, missing, extra, distance, cpu_seconds]
plots:
  - {x: recipe, y: [tests]}
  - {x: recipe, y: [missing, extra]}
  - {x: recipe, y: [cpu_seconds]}
