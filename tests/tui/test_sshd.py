"""The program through a real sshd, which the test starts on loopback with keys and settings of its own."""

import getpass
import os
import shlex
import shutil
import socket
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest
from pages import TOUR, make_folder
from pty_terminal import has_ended, wait_until
from support import PROGRAM

SSHD = shutil.which("sshd", path=f"{os.environ['PATH']}:/usr/sbin")
PASSED_ON = ("LC_ALL", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "TMPDIR", "ASAN_OPTIONS", "UBSAN_OPTIONS")


def unused_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@pytest.fixture
def ssh():
    """The command that reaches the server, and trusts no other."""
    if not (SSHD and shutil.which("ssh")):
        pytest.skip("OpenSSH is not installed")
    here, port, log = Path.cwd(), unused_port(), Path("sshd.log")
    for name in ("host", "user"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", name], check=True)
    Path("known_hosts").write_text(f"[127.0.0.1]:{port} {Path('host.pub').read_text()}")
    Path("sshd_config").write_text(
        f"ListenAddress 127.0.0.1:{port}\nHostKey {here}/host\nAuthorizedKeysFile {here}/user.pub\n"
        "AuthenticationMethods publickey\nDisableForwarding yes\nPermitUserRC no\nStrictModes no\n"
        "PidFile none\nLoginGraceTime 0\n"
    )
    if os.geteuid() == 0:
        with suppress(OSError):  # as root sshd needs this empty folder, which its service would make
            os.makedirs("/run/sshd", 0o755, exist_ok=True)
    with log.open("w") as stream:
        server = subprocess.Popen([SSHD, "-D", "-e", "-f", here / "sshd_config"], stderr=stream)
    options = (
        f"UserKnownHostsFile={here}/known_hosts StrictHostKeyChecking=yes BatchMode=yes IdentityAgent=none"
    )
    command = ["ssh", "-tt", "-F", "/dev/null", "-i", here / "user", "-p", str(port)]
    command += [*(f"-o{option}" for option in options.split()), f"{getpass.getuser()}@127.0.0.1"]
    try:
        wait_until(lambda: server.poll() is not None or "Server listening" in log.read_text())
        if server.poll() is not None:
            pytest.skip(f"sshd cannot start here: {log.read_text()}")
        login = subprocess.run([*command, "true"], stdin=subprocess.DEVNULL, capture_output=True, check=False)
        if login.returncode:
            pytest.skip(f"sshd cannot open a terminal session here: {log.read_text()}")
        yield command
    finally:
        server.terminate()
        server.wait()


def remote(*arguments):
    """Also leaves the program's process id in a file."""
    settings = [f"{name}={os.environ[name]}" for name in PASSED_ON if name in os.environ]
    script = f'echo $$ >{shlex.quote(str(Path("pid").resolve()))}; exec "$0" "$@"'
    return shlex.join(["env", *settings, "sh", "-c", script, str(PROGRAM), *map(str, arguments)])


def test_every_page_a_resize_quitting_and_a_dropped_link(ssh, start):
    command = remote(make_folder().resolve())
    terminal = start(command, program=ssh)
    for _, keys, text in TOUR:
        terminal.expect(text, keys)
    terminal.resize(30, 8)
    terminal.expect("Too small")
    os.write(terminal.master, b"\x03")
    assert terminal.finish() == 0

    terminal = start(command, program=ssh)
    pid = int(Path("pid").read_text())
    assert not has_ended(pid)
    terminal.process.kill()
    wait_until(lambda: has_ended(pid))
