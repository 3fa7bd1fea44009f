title: Environments
causes:
  unknown-environment:
    meaning: No environment has that name or path.
    fix: "`gpuenv list` shows those that exist."
  not-an-environment:
    meaning: The folder is not a conda environment, or holds more than one, so gpuenv leaves it alone.
    fix: Choose another path.
  environment-exists:
    meaning: The environment exists and was made from another request.
    fix: Choose another name, change it with `gpuenv install`, or replace it with `--force`.
  foreign-environment:
    meaning: gpuenv did not make the environment, so it knows neither its target nor its pins.
    fix: Export it with conda, and create it again from that file.
  file-in-the-way:
    meaning: A file, link or mount of yours lies where a package's file must go. Nothing was changed.
    fix: Move it away, and run the command again.
  file-kept:
    meaning: A file that gpuenv would write is yours, or you edited it, so it was left as it is.
    fix: Delete it and run the command again, to have gpuenv's version.
  nothing-to-undo:
    meaning: gpuenv has not changed the environment since it was created, or the last change is undone already.
    fix: None is needed.
  changed-since:
    meaning: Another tool has changed files that the last change wrote, so undoing it would mix two states.
    fix: Install the earlier versions by name.
  download-failed:
    meaning: A package could not be downloaded whole, in several tries, or did not match its hash.
    fix: Check the network and the channel, then run the command again. Finished downloads are kept.
  bad-package:
    meaning: A package's archive is missing or damaged, or cannot be linked into the environment.
    fix: Run `gpuenv clean` and try again; index a local channel again.
  pypi-failed:
    meaning: The `pip` entries could not be installed without replacing a conda package, or failed to build.
    fix: Correct the entry, or pin the package that must differ among the conda dependencies.
  post-link-failed:
    meaning: A package's own install script failed. The environment was left as it was before.
    fix: Choose another build of that package.
  post-link-skipped:
    meaning: A package's own install script is for another platform, and was not run.
    fix: Run it on that platform, if the package needs it.
  binaries-contradict:
    meaning: A build's binaries hold no code for the GPU although the tables say that they do.
    fix: gpuenv plans again without that build. `gpuenv audit` shows the libraries.
