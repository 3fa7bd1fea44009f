title: Stacks from other distributions
causes:
  bad-stack:
    meaning: A distribution adds a stack through the entry-point group `gpuenv.stacks`, and gpuenv cannot use it.
    fix: Correct what the message names, or uninstall that distribution.
