title: Locks and bundles
causes:
  bad-lock:
    meaning: A lock or explicit file is damaged, or names a package or path that could write outside the environment.
    fix: Export it again.
  bad-bundle:
    meaning: A bundle is cut short or damaged, or holds a link or a path that leads out of its folder.
    fix: Copy it again, or make it again with `gpuenv pack`.
  glibc-too-old:
    meaning: A package needs a newer C library than the machine has.
    fix: Take an earlier release of it. For a lock, lock again for that machine, with `--machine` or CONDA_OVERRIDE_GLIBC.
  not-locked:
    meaning: Something that a lock installs has no hash, so its content cannot be verified.
    fix: "`gpuenv export --format lock` gives every published file a hash; `gpuenv pack` takes local projects too."
  left-out:
    meaning: Part of an environment or lock is not in the result. The message names it.
    fix: Use `--format lock` or `gpuenv pack`, or install that part afterwards.
  file-exists:
    meaning: The output file exists and has other content.
    fix: Choose another path with `-o`, or replace it with `--force`.
