import re

import pytest

from tests.adapt.conftest import index, more
from tests.formats.helpers import add_wheel
from tests.wheels.world import world, world_folder

__all__ = ["index", "more", "world", "world_folder"]


@pytest.fixture
def release(index):
    """release("app", "1.0", "numpy<2", day="2022-05-01", tags=["cp39-cp39-manylinux2014_x86_64"])"""
    days = {}

    def add(project, version, *needs, day=None, tags=("py3-none-any",)):
        name, folder = project.replace("-", "_"), index / project
        folder.mkdir(parents=True, exist_ok=True)
        for tag in tags:
            wheel = add_wheel(index / "_drafts", name, version, needs)
            days[wheel.rename(folder / re.sub("py3-none-any", tag, wheel.name))] = day
        dated = {path: f' data-upload-time="{day}T12:00:00Z"' * bool(day) for path, day in days.items()}
        links = (
            f'<a href="{path.name}"{said}>{path.name}</a>' for path, said in dated.items() if path.parent == folder
        )
        (folder / "index.html").write_text("\n".join(links))

    return add
