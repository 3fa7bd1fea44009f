from pathlib import Path

import pytest

from gpuenv.hooks import switch

REST = ["Library/mingw-w64/bin", "Library/usr/bin", "Library/bin", "Scripts", "bin"]


@pytest.mark.parametrize(
    ("present", "first"),
    [([], []), (["clangarm64"], ["Library/clangarm64/bin"]), (["mingw64", "ucrt64"], ["Library/ucrt64/bin"])],
)
def test_one_msys2_folder_goes_on_path_as_in_conda(tmp_path, present, first):
    for name in present:
        (tmp_path / "Library" / name).mkdir(parents=True)
    python_hook = {}
    exec(Path(switch.__file__).with_name("startup.py.txt").read_text(), python_hook)
    expected = ["", *first, *REST]
    assert python_hook["windows_folders"](str(tmp_path)) == expected
    assert switch.program_folders(tmp_path, windows=True) == [str(tmp_path / name) for name in expected]
