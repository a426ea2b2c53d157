"""Installs from a clone in every way, deletes the clone, and uses what was installed: ./dev test --install"""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from support import ROOT

ANNOTATED = """
#include <dlperf/annotate.h>
int main(void) {
    for (int i = 0; i < 3; i++) {
        dlperf_begin("predict:net");
        dlperf_end();
    }
}
"""
HEADERS = os.environ.get("DLPERF_CUDA_HEADERS", "")


def run(*command, **options):
    result = subprocess.run(
        list(map(str, command)), capture_output=True, encoding="utf-8", check=False, **options
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="session")
def made(tmp_path_factory):
    top = tmp_path_factory.mktemp("install")
    clone, build = top / "clone", top / "clone/build"
    run("git", "clone", "-q", f"file://{ROOT}", clone)
    options = [
        f"--prefix={top / 'first'}",
        "-Doptimization=0",
        "-Db_lto=true",
        "-Ddebug=false",
        f"-Dnvidia_include_dirs={HEADERS}",
    ]
    run("meson", "setup", build, clone, *options, "--libdir=lib", "-Dtests=false")
    run("meson", "install", "-C", build)
    shutil.copytree(top / "first", top / "moved prefix")
    run("meson", "configure", build, "--prefix=/usr")
    run("ninja", "-C", build)
    tarball, deb = run(clone / "packaging/package.sh", build, top / "packages").splitlines()
    shutil.rmtree(clone)
    (top / "tarball").mkdir()
    run("tar", "-xf", tarball, "-C", top / "tarball", "--strip-components=1")
    run("dpkg-deb", "--extract", deb, top / "deb")
    return top


@pytest.fixture(params=["first", "moved prefix", "tarball", "deb/usr"])
def prefix(request, made):
    return made / request.param


def test_a_program_built_with_pkg_config_is_recorded(prefix):
    Path("app.c").write_text(ANNOTATED)
    Path("link").symlink_to(prefix / "bin/dlperf-tui")
    cuda = [os.environ.get("CUDA_HOME", "/usr/local/cuda") + "/include", *filter(None, HEADERS.split(","))]
    environment = os.environ | {"PKG_CONFIG_PATH": str(prefix / "share/pkgconfig")}
    flags = run("pkg-config", "--cflags", "--libs", "dlperf", env=environment).strip()
    run("sh", "-c", f"cc app.c -o app {flags} " + " ".join(f"-I{folder}" for folder in cuda))
    run("./link", "run", "-o", "app.dlperf", "./app")
    table = run("./link", "report", "--format", "csv", "--section", "networks", "app.dlperf")
    assert table.splitlines()[1].startswith("net,3,")


def test_python_loads_the_hook_of_that_installation(prefix):
    code = (
        "import sys; print(*(getattr(module, '__file__', '') for module in sys.modules.values()), sep='\\n')"
    )
    loaded = run(prefix / "bin/dlperf-tui", "run", "python3", "-c", code).splitlines()
    assert any(path.startswith(str(prefix / "lib/dlperf-tui")) for path in loaded)


def test_the_tarball_brings_its_libraries(made):
    libraries = run("ldd", made / "tarball/bin/dlperf-tui").splitlines()
    bundled = {line.split(".so")[0].strip() for line in libraries if str(made / "tarball") in line}
    assert {"libsqlite3", "libncursesw", "libtinfo", "libyaml-0"} <= bundled
    assert not {"libc", "libstdc++"} & bundled


def test_apt_would_install_the_deb(made):
    (deb,) = (made / "packages").glob("*.deb")
    assert "libsqlite3-0" in run("dpkg-deb", "--field", deb, "Depends")
    assert "Inst dlperf-tui" in run("apt-get", "install", "--simulate", deb)


def test_the_manual_page_is_well_formed_and_has_the_options(made):
    page = made / "first/share/man/man1/dlperf-tui.1"
    run("mandoc", "-Tlint", "-Wwarning", page)
    text = run("mandoc", "-Thtml", page)
    assert "--spool-dir" in text
    assert "dlperf-tui run ./app --batch 8" in text


def complete_in_bash(prefix, line):
    script = f"""source {prefix}/share/bash-completion/completions/dlperf-tui
        COMP_WORDS=({line}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
        _dlperf_tui; echo "${{COMPREPLY[@]}}" """
    return run("bash", "-c", script)


def complete_in_fish(prefix, line):
    script = f"source {prefix}/share/fish/vendor_completions.d/dlperf-tui.fish; complete -C '{line}'"
    return run("fish", "--no-config", "-c", script)


def complete_in_zsh(prefix, line):
    """Zsh completes only in its line editor, so this types into one."""
    Path(".zshrc").write_text(f"""fpath+=({prefix}/share/zsh/site-functions)
        autoload compinit; compinit -uD
        finish() {{ print -r -- $BUFFER >completed; exit }}
        zle -N finish; bindkey '^X' finish
        zle-line-init() {{ print editing }}; zle -N zle-line-init""")
    script = f"""zmodload zsh/zpty
        zpty shell ZDOTDIR=$PWD TERM=xterm zsh -d -i
        zpty -r shell text '*editing*'
        zpty -wn shell $'{line}\\t\\C-x'
        zpty -r shell; true"""
    run("zsh", "-fc", script, timeout=300)
    return Path("completed").read_text()


@pytest.mark.parametrize("complete", [complete_in_bash, complete_in_fish, complete_in_zsh])
@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("repo", "report"),
        ("run --spo", "--spool-dir"),
        ("report --format js", "json"),
        ("report --section kern", "kernels"),
    ],
)
def test_completions(made, complete, typed, offered):
    assert offered in complete(made / "first", f"dlperf-tui {typed}").split()
