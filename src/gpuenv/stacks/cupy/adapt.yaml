stands_in_for:
  cupy: [cupy]
