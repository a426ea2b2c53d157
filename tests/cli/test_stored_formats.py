"""A profile stored by a release opens, whole, in every later one. These files are never made again."""

import json
import shutil

import pytest
from support import ROOT, dlperf, play, report

PROFILES = sorted((ROOT / "testdata").glob("synthetic-format-*.dlperf"))


def assert_kept(saved, now, where="report"):
    """Later versions may add fields."""
    if isinstance(saved, dict):
        for key, value in saved.items():
            assert_kept(value, now[key], f"{where}.{key}")
    elif isinstance(saved, list):
        assert len(saved) == len(now), where
        for index, value in enumerate(saved):
            assert_kept(value, now[index], f"{where}[{index}]")
    else:
        assert saved == now, where


def test_the_current_format_has_a_profile():
    dlperf("import", "-o", "new.dlperf", ROOT / "testdata/synthetic-vae-gpu.json")
    with open("new.dlperf", "rb") as new:
        version = int.from_bytes(new.read(64)[60:], "big")  # SQLite's user_version
    assert ROOT / f"testdata/synthetic-format-{version}.dlperf" in PROFILES


@pytest.mark.parametrize("stored", PROFILES, ids=lambda path: path.stem)
def test_it_reports_the_same_figures_and_opens_in_every_view(stored):
    copy = shutil.copy(stored, ".")
    saved = json.loads(stored.with_suffix(".report.json").read_text())
    assert saved["layers"]
    assert_kept(saved, report(copy))
    assert "decoder_predict" in play(copy, "2 3 4 5 x 1")
