import json

import pytest

from gpuenv.deploy.credentials import is_credential
from tests.formats.helpers import SECRET
from tests.support.channels import Channel
from tests.support.cli import gpuenv


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("HF_TOKEN", "hf_abc", True),
        ("AWS_SECRET_ACCESS_KEY", "abc", True),
        ("PGPASSWORD", "1234", True),
        ("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1", False),
        ("HF_TOKEN", '"$(cat ~/.token)"', False),
        ("HF_TOKEN_PATH", "/keys/hf", False),
        ("TOKENIZERS_PARALLELISM", "maybe", False),
    ],
)
def test_a_credential_is_known_by_its_name(name, value, expected):
    assert is_credential(name, value) == expected


def test_no_file_for_other_people_holds_one(tmp_path):
    channel = Channel(tmp_path / "channel")
    channel.add("tool", "1.0")
    files = {"etc/conda/activate.d/mine.sh": f"export WANDB_API_KEY='{SECRET}' # mine\nexport B=also\n"}
    profile = {"dependencies": ["tool"], "variables": {"HF_TOKEN": SECRET, "A": "kept"}, "files": files}
    (source := tmp_path / "source.yml").write_text(json.dumps(profile))
    gpuenv("create", source, "-p", prefix := tmp_path / "env", *channel.only, "--no-check")
    for format in ("dockerfile", "modulefile"):
        result = gpuenv("export", prefix, "--format", format)
        assert SECRET not in result.out + result.err and "kept" in result.out and "also" in result.out
        assert "credential is left out: HF_TOKEN and WANDB_API_KEY" in result.err
    moved = prefix.rename(tmp_path / "a:b")
    refusal = gpuenv("export", moved, "--format", "modulefile", "-o", tmp_path / "module", "--json", code=2)
    assert refusal.json["error"]["cause"] == "not-exportable"
