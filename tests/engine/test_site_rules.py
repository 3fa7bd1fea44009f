"""conda's rules for a site. The tests marked `real` put the same cases to conda itself."""

import json
import os
import subprocess
import sys
import time

import pytest

import gpuenv as api
from gpuenv.engine.channels import ChannelOptions, broken_rule, channel_names, locations
from gpuenv.engine.settings import load_settings
from tests.support.channels import Channel
from tests.support.cli import gpuenv
from tests.support.server import serving

HOST = "http://127.0.0.1:9"
# The site's file, the user's file, and what comes of them.
MERGES = [
    ("channels: [a]", "channels: [b]", {"channels": ["b", "a"]}),
    ("channels: #!final\n  - a", "channels: [b]", {"channels": ["a"]}),
    ("channels: [a]  #!final", "channel: [b]", {"channels": ["a"]}),
    ("channels: [a,\n  c] #!final", "channels: [b]", {"channels": ["a", "c"]}),
    ("channels: [a]", "channels: [b] #!final", {"channels": ["b", "a"]}),
    ("channels: [a] # not final", "channels: [b]", {"channels": ["b", "a"]}),
    ("channels:\n  - a #!top\n  - c", "channels:\n  - b #!top\n  - d", {"channels": ["a", "b", "d", "c"]}),
    ("channels:\n  - a #!bottom\n  - c", "channels:\n  - b #!bottom\n  - d", {"channels": ["d", "c", "b", "a"]}),
    ("channel_priority: strict #!final", "channel_priority: disabled", {"channel_priority": "strict"}),
    ("allowlist_channels: [a]", "whitelist_channels: [b]", {"allowlist_channels": ["b", "a"]}),
    ("denylist_channels: #!final\n  - a", "denylist_channels: []", {"denylist_channels": ["a"]}),
    (
        "proxy_servers:\n  http: a #!final\n  https: a",
        "proxy_servers: {http: b, https: b}",
        {"proxy_servers": {"http": "a", "https": "b"}},
    ),
    ("proxy_servers: #!final\n  http: a", "proxy_servers: {https: b}", {"proxy_servers": {"http": "a"}}),
]
PLACES = {
    "channel_alias": f"{HOST}/alias",
    "default_channels": [f"{HOST}/pkgs/main", f"{HOST}/pkgs/r"],
    "custom_channels": {"lab": f"{HOST}/own", "lab/new": f"{HOST}/newer"},
    "custom_multichannels": {"both": ["one", f"{HOST}/deep/two"]},
}
NAMES = {
    "defaults": ["pkgs/main", "pkgs/r"],
    "pkgs/main": ["pkgs/main"],
    "pkgs/main/label/old": ["pkgs/main/label/old"],
    "main": ["alias/main"],
    "lab/label/dev": ["own/lab/label/dev"],
    "lab/new": ["newer/lab/new"],
    "laboratory": ["alias/laboratory"],
    "both": ["alias/one", "deep/two"],
    "deep/two": ["deep/two"],
}
# A rule, a channel, and whether it is permitted.
RULES = [
    ({"denylist_channels": ["defaults"]}, "pkgs/main", False),
    ({"denylist_channels": ["defaults"]}, f"{HOST}/pkgs/r/", False),
    ({"denylist_channels": ["pkgs/r"]}, "defaults", False),
    ({"denylist_channels": ["defaults"]}, "main", True),
    ({"denylist_channels": ["a"]}, f"{HOST}/alias/a/linux-64", False),
    ({"denylist_channels": ["a"]}, "http://me:word@127.0.0.1:9/t/tk-1/alias/a", False),
    ({"denylist_channels": ["a"]}, f"{HOST}/alias/%61", False),
    ({"denylist_channels": ["a"]}, "a/label/dev", True),
    ({"allowlist_channels": ["a"]}, "a/label/dev", False),
    ({"allowlist_channels": [f"{HOST}/alias/a"]}, "a", True),
    ({"allowlist_channels": ["pkgs/main"]}, "defaults", False),
    ({"allowlist_channels": ["both"]}, "one", True),
    ({"allowlist_channels": ["a"], "denylist_channels": ["a"]}, "a", False),
]
# Each line of stdin is a home folder and an expression.
ASK_CONDA = """
import json, os, sys
from conda.base.context import context, reset_context, validate_channels
from conda.exceptions import ChannelDenied, ChannelNotAllowed
from conda.models.channel import Channel

def permitted(name):
    try:
        return bool(validate_channels([name]))
    except (ChannelDenied, ChannelNotAllowed):
        return False

for os.environ["HOME"], expression in map(json.loads, sys.stdin):
    reset_context()
    print(json.dumps(eval(expression), default=lambda value: dict(value) if hasattr(value, "keys") else str(value)))
"""
SHARD = """
import asyncio, os, sys, rattler.index
asyncio.run(rattler.index.index_fs(sys.argv[1], write_shards=True))
os._exit(0)
"""


def configure(home, site, user=""):
    """The first of the two files stands for the site's: conda reads it before ~/.condarc."""
    (home / ".conda/condarc.d").mkdir(parents=True, exist_ok=True)
    (home / ".conda/condarc.d/site.yml").write_text(f"{site if isinstance(site, str) else json.dumps(site)}\n")
    (home / ".condarc").write_text(f"{user}\n")
    return str(home)


@pytest.mark.parametrize(("site", "user", "expected"), MERGES)
def test_files_are_merged_by_their_marks(home, site, user, expected):
    configure(home, site, user)
    assert json.loads(json.dumps({key: getattr(load_settings(), key) for key in expected})) == expected


def test_a_misspelt_priority_is_not_taken_for_the_default(home):
    configure(home, "channels: [a]\nchannel_priority: strcit")
    with pytest.raises(api.InputError, match=r"site\.yml:2: 'strcit'"):
        load_settings()


def test_a_final_setting_holds_against_a_variable(home, monkeypatch):
    configure(home, "allowlist_channels: [a] #!final\ndenylist_channels: [b]")
    monkeypatch.setenv("CONDA_ALLOWLIST_CHANNELS", "c")
    monkeypatch.setenv("CONDA_DENYLIST_CHANNELS", "c, d")
    assert (load_settings().allowlist_channels, load_settings().denylist_channels) == (("a",), ("c", "d", "b"))


@pytest.mark.parametrize("name", NAMES)
def test_a_name_points_where_the_settings_put_it(home, name):
    configure(home, PLACES)
    assert locations(name, load_settings()) == [f"{HOST}/{path}" for path in NAMES[name]]


@pytest.mark.parametrize(("rule", "name", "permitted"), RULES)
def test_the_lists_go_by_where_a_channel_points(home, rule, name, permitted):
    configure(home, PLACES | rule)
    assert (broken_rule(name, load_settings()) is None) == permitted


@pytest.mark.real
def test_conda_gives_the_same_answers(tool, tmp_path):
    cases = [((site, user), f"{{k: getattr(context, k) for k in {list(keys)}}}", keys) for site, user, keys in MERGES]
    cases += [((PLACES,), f"Channel({n!r}).base_urls", [f"{HOST}/{p}" for p in paths]) for n, paths in NAMES.items()]
    cases += [((PLACES | rule,), f"permitted({name!r})", permitted) for rule, name, permitted in RULES]
    asked = [json.dumps([configure(tmp_path / str(i), *case[0]), case[1]]) for i, case in enumerate(cases)]
    answers = subprocess.check_output([tool("conda") / "python", "-c", ASK_CONDA], input="\n".join(asked), text=True)
    assert list(map(json.loads, answers.splitlines())) == [expected for *_, expected in cases]


@pytest.mark.real
def test_with_no_setting_defaults_is_what_the_installed_conda_means(tool, home, monkeypatch):
    """Only names are resolved: nothing is fetched."""
    names, python = ["defaults", "pkgs/main", "pkgs/r"], tool("conda") / "python"
    asked = json.dumps([configure(home, {"channel_alias": HOST}), f"[Channel(n).base_urls for n in {names}]"])
    theirs = json.loads(subprocess.check_output([python, "-c", ASK_CONDA], input=asked, text=True))
    monkeypatch.setenv("CONDA_EXE", str(python.with_name("conda")))
    assert [locations(name, load_settings()) for name in names] == theirs
    assert locations("defaults", load_settings(), "win-64")[-1].endswith("/pkgs/msys2")


def test_with_no_conda_either_a_locks_url_is_denied_by_its_path(home):
    configure(home, {"channel_alias": f"{HOST}/alias", "denylist_channels": ["defaults"]})
    assert locations("defaults", load_settings()) == [f"{HOST}/alias/main"]
    denied = [bool(broken_rule(f"{HOST}/{path}", load_settings())) for path in ("pkgs/main", "a/pkgs/r", "mypkgs/r")]
    assert denied == [True, True, False]


@pytest.fixture
def other(site, tmp_path):
    """A second channel, with a newer tool."""
    (channel := Channel(tmp_path / "other")).add("tool", "2.0")
    return channel


def way_in(way, site, other):
    """The arguments of `create` that take the tool from the other channel."""
    source = site.parent.parent / way
    if way in ("lock", "explicit"):
        gpuenv("export", site.profile, *other.only, "--format", way, "-o", source)
    elif way == "bundle":
        gpuenv("pack", site.profile, *other.only, "-o", source)
    else:
        site.ask(f"{other.url}::tool" if way == "spec" else "tool", channels=[other.url] * (way == "file"))
        return [site.profile, *{"-c": ["-c", other.url], "override": other.only}.get(way, [])]
    return [source]


@pytest.mark.parametrize(
    ("way", "rule"),
    [
        ("-c", "denylist_channels: [{other}]"),
        ("file", "allowlist_channels: [{site}]"),
        ("spec", "denylist_channels: [{other}]"),
        ("lock", "allowlist_channels: [{site}]"),
        ("bundle", "denylist_channels: [{other}]"),
        ("override", "channels: [{site}] #!final"),
        ("explicit", "channels: [{site}] #!final"),
    ],
)
def test_no_way_leads_to_a_forbidden_channel(site, other, home, way, rule):
    arguments = way_in(way, site, other)
    configure(home, rule.format(site=site.channel.url, other=other.url), f"channels: [{site.channel.url}]")
    error = gpuenv("create", *arguments, "-p", site.prefix, "--json", code=2).json["error"]
    assert (error["cause"], other.url in error["message"], site.beside()) == ("channel-forbidden", True, [])


def test_a_final_list_is_searched_alone_and_the_user_is_told(site, other, home):
    configure(home, f"channels: #!final\n  - {site.channel.url}")
    site.ask("tool", channels=[other.url, "nodefaults"])
    plan = api.plan(site.profile, channels=["http://me:word@127.0.0.1:9/private"])
    assert [package.version for package in plan.packages] == ["1.0"]
    (warning,) = (found.message for found in plan.warnings if found.cause == "channel-forbidden")
    assert f"{HOST}/private and {other.url} cannot" in warning


@pytest.mark.real
@pytest.mark.parametrize(
    ("rule", "flags", "version"),
    [
        ("{{channels: [{site}], allowlist_channels: [{site}, {other}]}}", [], "2.0"),
        ("{{channels: [{site}], allowlist_channels: [{site}]}}", [], None),
        ("override_channels_enabled: false", ["--override-channels"], None),
        ("denylist_channels: [{other}]", ["--override-channels"], None),
    ],
)
def test_conda_and_gpuenv_take_the_same_package(tool, site, other, home, rule, flags, version):
    conda, options = tool("conda") / "conda", ["-p", site.prefix, "-c", other.url, *flags, "--dry-run", "--json"]
    configure(home, rule.format(site=site.channel.url, other=other.url))
    theirs = json.loads(subprocess.run([conda, "create", "tool", *options], capture_output=True).stdout)
    ours = gpuenv("create", site.profile, *options, code=None).json
    chosen = [theirs.get("actions", {}).get("LINK", [{}]), ours.get("packages", [{}])]
    assert [packages[0].get("version") for packages in chosen] == [version, version]


@pytest.mark.real
@pytest.mark.parametrize(("priority", "version"), [("strict", "2.4.0"), ("flexible", "2.4.0"), ("disabled", "2.10.0")])
def test_conda_and_gpuenv_take_a_framework_from_the_same_channel(tool, site, forge, home, priority, version):
    site.channel.add("pytorch", "2.4.0", "cuda126py311_0", ["__cuda", "cuda-version >=12.6,<13"])
    site.ask("pytorch")
    configure(home, {"channels": [site.channel.url, forge.url], "channel_priority": priority})
    command = [tool("conda") / "conda", "create", "-p", site.prefix, "pytorch=*=cuda*", "--dry-run", "--json"]
    theirs = json.loads(subprocess.check_output(command, env={**os.environ, "CONDA_OVERRIDE_CUDA": "12.9"}))
    ours = api.plan(site.profile, target=api.Target(("H100",), "575")).package("pytorch")
    assert [each["version"] for each in theirs["actions"]["LINK"] if each["name"] == "pytorch"] == [ours.version]
    assert ours.version == version


def test_the_base_channel_is_not_added_where_it_is_forbidden(home):
    configure(home, PLACES | {"allowlist_channels": ["lab"]})
    assert channel_names(["lab"], ChannelOptions(), load_settings()) == ("lab",)


def test_overriding_can_be_switched_off(home):
    configure(home, "override_channels_enabled: false")
    with pytest.raises(api.InputError, match="--override-channels"):
        channel_names([], ChannelOptions(("a",), override=True), load_settings())


@pytest.mark.parametrize("login", ["", "me:word@"])
def test_a_sharded_channel_is_read_again_from_a_plain_file_server(site, login):
    for index in site.channel.folder.glob("*/repodata.json"):
        index.unlink()
    subprocess.run([sys.executable, "-c", SHARD, site.channel.folder], check=True)
    for index in site.channel.folder.glob("*/repodata_shards*"):  # a date ahead keeps the cache from guessing a life
        os.utime(index, (time.time() + 60,) * 2)
    with serving(site.channel.folder) as server:
        options = {"channels": [server.url.replace("://", f"://{login}")], "override_channels": True}
        with pytest.raises(api.GpuenvError, match=f"index of {server.url} is not in the cache, and gpuenv is offline"):
            api.plan(site.profile, offline=True, **options)
        first, second = api.plan(site.profile, **options), api.plan(site.profile, **options)
    assert first.packages == second.packages != ()
    assert server.requests.count("/linux-64/repodata_shards.msgpack.zst") >= 2
