description: The example recipe beside two built-in ones, on random networks.
networks:
  - random: {variables: 20, arcs: 25, states: 3}
rows: [200, 1000, 5000]
seeds: 10
recipes: [hc, pc, example]
measures: [distance, held_out_loglik, seconds]
