"""Runs the GPU check's workloads, with and without the profiler, within one time limit."""

import json
import os
import signal
import sqlite3
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import Any

Command = Sequence[object]
ALL_COMMANDS_S = 420
ONE_COMMAND_S = 60


class Skipped(Exception):
    """This machine lacks what the question needs."""


class Failed(Exception):
    """The answer is not the one that the collector relies on."""


def expect(condition: object, finding: str) -> str:
    if not condition:
        raise Failed(finding)
    return finding


@dataclass
class Profile:
    path: Path
    report: dict[str, Any]
    own: dict[str, Any]  # the figures that the workload printed

    def query(self, sql: str) -> list[Any]:
        with closing(sqlite3.connect(self.path)) as database:
            return database.execute(sql).fetchall()

    def kernels(self, condition: str = "1") -> tuple[int, int]:
        """Their count and total time."""
        [(count, ns)] = self.query(
            f"SELECT count(*), ifnull(sum(duration_ns), 0) FROM kernels WHERE {condition}"
        )
        return count, ns

    def anomalies(self) -> dict[str, int]:
        return {row["kind"]: row["count"] for row in self.report["anomalies"]}


def figures_in(output: str) -> dict[str, Any]:
    return next((json.loads(line) for line in output.splitlines() if line.startswith("{")), {})


@dataclass
class Rig:
    program: Path
    workload: Path
    raw_buffers: Path
    output: Path
    env: dict[str, str] = field(default_factory=dict)
    deadline: float = field(default_factory=lambda: time.monotonic() + ALL_COMMANDS_S)

    def run(self, command: Command, env: dict[str, str] | None = None, status: int = 0) -> str:
        patience = min(ONE_COMMAND_S, self.deadline - time.monotonic())
        expect(patience > 0, "the check ran out of time")
        words = [str(word) for word in command]
        with subprocess.Popen(
            words,
            cwd=self.output,
            env=os.environ | self.env | (env or {}),
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,
        ) as process:
            try:
                output, errors = process.communicate(timeout=patience)
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                raise Failed(f"{' '.join(words)} did not end in {patience:.0f} s") from None
        expect(
            process.returncode == status,
            f"{' '.join(words)} gave status {process.returncode}: {(output + errors)[-900:]}",
        )
        return output

    def profile(
        self, name: str, command: Command, *options: str, env: dict[str, str] | None = None, status: int = 0
    ) -> Profile:
        path = self.output / f"{name}.dlperf"
        output = self.run(
            [self.program, "run", "--no-tui", "-o", path, *options, "--", *command], env, status
        )
        return Profile(
            path, json.loads(self.run([self.program, "report", "--format", "json", path])), figures_in(output)
        )

    def torch(self, scenario: str) -> Command:
        if not find_spec("torch"):
            raise Skipped("this Python has no PyTorch")
        return [sys.executable, Path(__file__).with_name("torch_workload.py").resolve(), scenario]
