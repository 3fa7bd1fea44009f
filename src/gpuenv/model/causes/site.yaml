title: A site's rules, and images
causes:
  channel-forbidden:
    meaning: conda's settings keep a channel out, by allowlist_channels, denylist_channels or a final list of channels.
    fix: Use the site's channels, or ask its admin. `conda config --show-sources` shows where the rule is.
  environment-frozen:
    meaning: The environment has the file conda-meta/frozen, by which its owner asks that no tool change it.
    fix: Make an environment of your own, or give `--override-frozen`.
  image-unusable:
    meaning: An image cannot be made or mounted here, since a program is missing or user namespaces are switched off.
    fix: Install the program that the message names, or start the image with Apptainer.
