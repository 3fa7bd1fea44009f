misled_by_wheels: [jax]
floors:
  - {project: chex, floor: 0.1.83, beside: jax, since: 0.4.26}
  - {project: distrax, floor: 0.1.4, beside: jax, since: 0.4.26}
  - {project: dm-haiku, floor: 0.0.11, beside: jax, since: 0.4.26}
  - {project: flax, floor: 0.8.0, beside: jax, since: 0.4.26}
  - {project: jax, floor: 0.4.14, beside: scipy, since: 1.13}
  - {project: optax, floor: 0.1.5, beside: jax, since: 0.4.26}
