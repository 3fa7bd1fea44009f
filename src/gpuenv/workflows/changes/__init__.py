"""The parts of `install`, `uninstall` and `update`: each revises what was asked, which is then planned again."""
