"""A squashfs image in the place of ENV."""

from __future__ import annotations

import os
import sys
from pathlib import Path

from gpuenv.support.files import real_path


def image_at(named: str | Path | None) -> Path | None:
    """A file is an image. A bare word with no dot is a name, whatever files lie in the working folder."""
    is_name = isinstance(named, str) and not (os.path.dirname(named) or "." in named)
    return path if named and not is_name and (path := real_path(named)).is_file() else None


def entered(image: Path) -> Path:
    from gpuenv.deploy.mounting import enter_image

    return enter_image(image, lambda text: print(f"gpuenv: {text}", file=sys.stderr))
