import codecs

import pytest

from gpuenv import InputError, Target
from gpuenv.profiles.loading import load_profile
from gpuenv.projects.loading import load_project
from gpuenv.saving.entry import EntryEdit
from gpuenv.saving.files import edited_files, rewritten


def save(path, add=(), conda=(), **changed):
    """`changed` maps the start of an entry to its new text, or to None."""
    profile = load_profile(path) if path.suffix == ".yml" else load_project(path, (), (), Target(("H100",), "580"))
    edits = [*(EntryEdit("pip", None, line) for line in add), *(EntryEdit("conda", None, spec) for spec in conda)]
    for section, entries in (("conda", profile.dependencies), ("pip", profile.pip)):
        for name, new in changed.items():
            edits += [EntryEdit(section, entry, new) for entry in entries if entry.text.startswith(name)]
    with rewritten(edited_files(path, edits, "linux-64")):
        return path.read_bytes()


def test_an_environment_file_keeps_its_comments_and_order(tmp_path):
    (path := tmp_path / "environment.yml").write_text(
        "# lab\nname: lab\ndependencies:\n  - zlib  # first\n  - numpy=1.26  # held\n  - tqdm\nvariables: {A: b}\n"
    )
    assert save(path, add=["einops>=0.8"], conda=["scipy"], numpy="numpy=2", tqdm=None).decode() == (
        "# lab\nname: lab\ndependencies:\n  - zlib  # first\n  - numpy=2  # held\n  - scipy\n  - pip\n  - pip:\n"
        "      - einops>=0.8\nvariables: {A: b}\n"
    )


def test_an_entry_changes_in_the_included_file_that_holds_it(tmp_path):
    text = "dependencies:\n  - pip\n  - pip:\n      - -r more.txt\n"
    (path := tmp_path / "environment.yml").write_text(text)
    (tmp_path / "more.txt").write_text("six\nidna  # for URLs\n")
    assert save(path, six=None, idna="idna==3.7").decode() == text
    assert (tmp_path / "more.txt").read_text() == "idna==3.7  # for URLs\n"


@pytest.mark.parametrize(
    ("mark", "encoding", "end"),
    [(b"", "utf-8", "\n"), (codecs.BOM_UTF8, "utf-8", "\r\n"), (codecs.BOM_UTF16_LE, "utf-16-le", "\r\n")],
)
def test_a_requirements_file_keeps_its_encoding_and_line_ends(tmp_path, mark, encoding, end):
    def saved(text):
        return mark + text.replace("\n", end).encode(encoding)

    (path := tmp_path / "requirements.txt").write_bytes(saved("# größe\nsix>=1, \\\n  <2\n\nidna # URLs\ntqdm"))
    assert save(path, add=["einops"], six=None, idna="idna<4") == saved("# größe\n\nidna<4 # URLs\ntqdm\neinops\n")


def test_a_linked_file_stays_a_link_with_its_permissions(tmp_path):
    (real := tmp_path / "shared.txt").write_text("six\n")
    real.chmod(0o640)
    (path := tmp_path / "requirements.txt").symlink_to(real)
    assert (save(path, add=["idna"]), path.is_symlink(), real.stat().st_mode & 0o777) == (b"six\nidna\n", True, 0o640)


def test_pyproject_keeps_its_comments_and_other_lists(tmp_path):
    head, tail = '[project]\nname = "lab"\nversion = "1"\n', '[project.optional-dependencies]\ndocs = ["six"]\n'
    (path := tmp_path / "pyproject.toml").write_text(
        f'{head}dependencies = [\n  # maths\n  "numpy<2",  # held\n  "six",\n]\n{tail}'
    )
    assert save(path, add=["einops"], six=None, numpy="numpy>=2").decode() == (
        f'{head}dependencies = [\n  # maths\n  "numpy>=2",  # held\n  "einops",\n]\n{tail}'
    )


def test_poetrys_table_is_edited_in_its_own_syntax(tmp_path):
    head = '[tool.poetry]\nname = "lab"\n[tool.poetry.dependencies]\npython = "^3.11"\n'
    (path := tmp_path / "pyproject.toml").write_text(f'{head}six = "^1.16"\nIdna = {{version = "^3"}}  # URLs\n')
    assert save(path, add=["einops", "rich[jupyter]>=13"], six=None, Idna="idna==3.7").decode() == (
        f'{head}Idna = {{version = "==3.7"}}  # URLs\neinops = "*"\nrich = {{version = ">=13", extras = ["jupyter"]}}\n'
    )


@pytest.mark.parametrize(
    ("name", "content", "edit", "why"),
    [
        ("requirements.txt", b"# gr\xf6\xdfe\nsix\n", {"add": ["idna"]}, "not UTF-8"),
        ("requirements.txt", b"six==1.16.0 --hash=sha256:00\n", {"add": ["idna"]}, "holds hashes"),
        ("requirements.txt", b"six\n", {"conda": ["ffmpeg"]}, "ffmpeg comes from conda"),
        ("setup.py", b"from setuptools import setup\nsetup(install_requires=['six'])\n", {"six": None}, "only an"),
    ],
)
def test_a_file_that_cannot_take_the_edit_is_left_as_it_is(tmp_path, name, content, edit, why):
    (path := tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=why):
        save(path, **edit)
    assert path.read_bytes() == content


@pytest.mark.parametrize("line", ["./lib", "-e ./lib", "git+https://example.org/a/b.git"])
def test_a_pyproject_takes_no_line_that_would_make_it_unreadable(tmp_path, line):
    (path := tmp_path / "pyproject.toml").write_text('[project]\nname = "a"\ndependencies = ["six"]\n')
    with pytest.raises(InputError, match="--save cannot edit"):
        save(path, add=[line])
