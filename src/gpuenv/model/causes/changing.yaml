title: Changing an environment
causes:
  not-installed:
    meaning: The environment holds no package of that name.
    fix: "`gpuenv list ENV` shows those that it holds."
  package-held:
    meaning: A package cannot go because another needs it, or cannot move because its entry bounds it.
    fix: Uninstall them together, or give it other bounds with `gpuenv install`.
