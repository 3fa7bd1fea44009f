title: Other people's files
causes:
  base-channel-added:
    meaning: The file lists only channels that lean on a base channel, so gpuenv supplied one.
    fix: List the base channel that you want under `channels`.
  gpu-stack-unknown:
    meaning: The file names no framework, and only pip can tell what its paths and URLs install, or `adapt` found none for its Keras.
    fix: List the framework in the file, and run `gpuenv check` after creating.
  breaking-release:
    meaning: "A pin was moved far, or across a release that breaks code; or two packages are known to fail together."
    fix: Run the project's tests, and follow that release's migration guide.
  package-dropped:
    meaning: "No version of a package can be installed with the rest."
    fix: If the project uses it, add its channel with `-c`, or list it under `pip:`.
  pip-unchecked:
    meaning: "A pip line is compiled from source, cannot be resolved without running its code or contacting its server, or was taken from PyPI by name and version alone."
    fix: "`gpuenv create` shows whether it installs."
