"""Small projects, written to a folder and read back."""

from textwrap import dedent

from gpuenv.model.machine import Target
from gpuenv.projects.loading import load_project

AMPERE = Target(("RTX 3090",), "535", "linux-64")


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else dedent(text).lstrip("\n").encode())
    return folder


def read(folder, files, source=".", extras=(), groups=(), target=AMPERE):
    return load_project(write(folder, files) / source, extras, groups, target)


def pip(profile):
    return [entry.text for entry in profile.pip]


def conda(profile):
    return [entry.text for entry in profile.dependencies]


def used(profile):
    return [path.relative_to(profile.folder).as_posix() for path in profile.project.files]


def notes(profile):
    return [(note.cause, note.message.replace(f"{profile.folder}/", "")) for note in profile.project.notes]
