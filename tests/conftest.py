"""Fixtures shared by the command-line and terminal tests."""

import pytest
from support import CORPUS


@pytest.fixture(autouse=True)
def private_folders(tmp_path, monkeypatch):
    """Keeps every test away from the user's cache, configuration and current folder."""
    for name in ("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "TMPDIR"):
        folder = tmp_path / name.lower()
        folder.mkdir()
        monkeypatch.setenv(name, str(folder))
    work = tmp_path / "work"
    work.mkdir()
    monkeypatch.chdir(work)
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    monkeypatch.delenv("NO_COLOR", raising=False)


@pytest.fixture
def corpus():
    if CORPUS is None:
        pytest.skip("DLPERF_CORPUS is not set")
    return CORPUS
