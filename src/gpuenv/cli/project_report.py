"""Which of a project's files a plan was made from."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

from gpuenv.model.profile import Profile


def project_rows(profile: Profile) -> list[tuple[str, str]]:
    if not (project := profile.project):
        return []

    def named(paths: Iterable[Path]) -> str:
        return ", ".join(os.path.relpath(path, profile.folder) for path in paths)

    rows = [("Project", str(profile.folder)), ("Read", named(project.files)), ("Not read", named(project.left))]
    rows.append(("Editable", named(package.folder for package in project.packages)))
    return [row for row in rows if row[1]]
