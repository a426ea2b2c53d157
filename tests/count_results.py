"""Adds up the test cases of build folders and of pytest's result files: count_results.py PATH..."""

import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree


def outcome(case):
    if case.find("failure") is not None or case.find("error") is not None:
        return "failed"
    return "passed" if case.find("skipped") is None else "skipped"


def count(logs):
    if not (logs / "testlog.junit.xml").exists():
        return Counter(failed=1)
    cases = list(ElementTree.parse(logs / "testlog.junit.xml").iter("testcase"))
    if (logs / "pytest.xml").exists():
        # To meson all of pytest is one case, which stays only if it failed with no case of its own failing.
        own = list(ElementTree.parse(logs / "pytest.xml").iter("testcase"))
        explained = any(outcome(case) == "failed" for case in own)
        cases = own + [
            case
            for case in cases
            if case.get("name") != "pytest" or (outcome(case) == "failed" and not explained)
        ]
    return Counter(map(outcome, cases))


def count_path(path):
    if path.is_file():
        return Counter(map(outcome, ElementTree.parse(path).iter("testcase")))
    return count(path / "meson-logs")


if __name__ == "__main__":
    total = sum((count_path(Path(path)) for path in sys.argv[1:]), Counter())
    print(f"{total['passed']} passed, {total['failed']} failed, {total['skipped']} skipped")
    sys.exit(total["failed"] > 0)
