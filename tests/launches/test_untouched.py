"""A watched program gets the streams, signals and Python start-up that it would get unwatched."""

import os
import pty
import signal
import subprocess

import pytest

from tests.support.cli import gpuenv

COUNT_SIGNALS = """
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM, signal.SIGWINCH])
    launch()
    print("ready", flush=True)
    while signal.sigwait([signal.SIGTERM, signal.SIGWINCH]) == signal.SIGTERM:
        print("got it", flush=True)
"""


def start(job, source):
    options = {"stdout": subprocess.PIPE, "text": True, "start_new_session": True}
    process = subprocess.Popen(job.command(source), env={**os.environ, **job.env}, **options)
    assert process.stdout.readline() == "ready\n"
    return process


def test_input_and_output_pass_whole(job):
    result = job.run("launch(); sys.stdout.buffer.write(sys.stdin.buffer.read())", stdin=b"a\r\n\0b" * 50000)
    assert result.out == "a\r\n\0b" * 50000


@pytest.mark.parametrize(
    ("source", "code", "reported"),
    [("sys.exit(42)", 42, 42), ("launch(); os.kill(os.getpid(), signal.SIGKILL)", -9, 137), ("os.abort()", -6, 134)],
)
def test_a_program_that_fails_keeps_its_exit_status(job, source, code, reported):
    assert job.run(source, code=code, cwd=job.folder).err == ""
    assert (job.report["exit_code"], job.report["verdict"], job.causes) == (reported, "failed", [])


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_a_signal_arrives_once(job, send):
    with start(job, COUNT_SIGNALS) as process:
        send(process.pid, signal.SIGTERM)
        assert process.stdout.readline() == "got it\n"
        process.send_signal(signal.SIGWINCH)
        assert (process.stdout.read(), process.wait()) == ("", 0)


def test_ctrl_c_on_a_terminal_ends_both_by_that_signal(job):
    command = job.command("launch(); print('ready', os.isatty(0), flush=True); time.sleep(600)")
    ours, theirs = pty.openpty()
    streams = {"stdin": theirs, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(["setsid", "--ctty", *command], env={**os.environ, **job.env}, **streams) as process:
        assert process.stdout.readline() == b"ready True\n"
        os.write(ours, b"\x03")
        assert process.communicate()[1].count(b"KeyboardInterrupt") == 1
    os.close(ours), os.close(theirs)
    assert (process.returncode, job.report["exit_code"], job.report["kernel_launches"]) == (-signal.SIGINT, 130, 1)


def test_a_closed_input_does_not_cost_the_report(job):
    subprocess.run(["sh", "-c", '"$@" <&-', "sh", *job.command("launch()")], env={**os.environ, **job.env}, check=True)
    assert job.report["verdict"] == "proved"


def test_killing_gpuenv_kills_the_program(job):
    with start(job, "print('ready', flush=True); time.sleep(600)") as process:
        process.kill()
        assert process.stdout.read() == ""


def test_the_signal_state_and_open_files_are_those_of_a_plain_run(job):
    command = ["sh", "-c", "grep -E 'Sig(Blk|Ign)' /proc/self/status; ls /proc/self/fd"]
    assert job.run(command, code=4).out == gpuenv("run", job.prefix, *command).out


@pytest.mark.parametrize("own", [True, False])
def test_the_module_path_and_sitecustomize_are_the_programs(job, own):
    mine = job.folder / "mine"
    mine.mkdir()
    if own:
        (mine / "sitecustomize.py").write_text("print('my sitecustomize')")
    (mine / "usercustomize.py").write_text("print('my usercustomize')")
    command = job.script("launch(); print(sys.path, sys.modules.get('sitecustomize'))")
    plain = gpuenv("run", job.prefix, *command, env={**job.env, "PYTHONPATH": mine})
    watched = job.run(command, env={"PYTHONPATH": mine})
    assert watched.out == plain.out and ("my sitecustomize" in watched.out) == own
    assert watched.err == "gpuenv: proved: the program launched 1 GPU kernel\n"
