import subprocess

from gpuenv.deploy.layout import PREFIX

ODD = "a  b 'c' \"d\" $HOME $(echo e) `echo f` {{ g }} [h] <<EOF \\c \\ é; !x *"
LINES = "a\n%post\n# i\r;\tj"
# What the package `show` prints in an image.
SHOWN = f"{PREFIX}|{ODD}|{LINES}|one two|{PREFIX}/share||{ODD}|"
NOBODY = ["setpriv", "--reuid", "65534", "--regid", "65534", "--clear-groups"]


def output(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, **options)
    assert done.returncode == 0, (done.stdout + done.stderr).decode()
    return done.stdout.decode()
