"""Runs the fuzzers: run.py BUILD SECONDS|--fixed [NAME...]

--fixed runs each on the same inputs every time. They are made here, because libFuzzer's own choices follow
addresses and coverage, so that its seed alone does not repeat a run.
"""

import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

SEEDS = Path(__file__).parent / "seeds"
FIXED_SEED = 1
FIXED_INPUTS = {"json": 2000, "nsight": 500, "profile": 1000, "spool": 1000}
EDIT_SIZE = 12
PROGRESS = re.compile(r"#\d+\s+(NEW|REDUCE|pulse)|Running: |Executed ")
TOKEN = re.compile(rb'"[^"]*"|[-\d.e]+|\S')
ODD_TOKENS = [
    b"0",
    b"-1",
    b"1e18",
    b"4611686018427387",
    b"9e-9",
    b"null",
    b"[]",
    b"{}",
    b'""',
    b"\\",
    b"\xff",
    b"",
]


def mutated_json(chance, seeds):
    text = chance.choice(seeds)
    for _ in range(chance.randint(1, 4)):
        token = chance.choice(list(TOKEN.finditer(text)))
        choices = chance.choice([ODD_TOKENS, TOKEN.findall(chance.choice(seeds))])
        text = text[: token.start()] + chance.choice(choices) + text[token.end() :]
    return text[: chance.randrange(len(text))] if chance.random() < 0.1 else text


def write_inputs(name, folder, count):
    chance = random.Random(FIXED_SEED)
    seeds = [path.read_bytes() for path in sorted(SEEDS.iterdir())]
    paths = [folder / f"input-{i}" for i in range(count)]
    for i, path in enumerate(paths):
        content = mutated_json(chance, seeds) if name == "json" else chance.randbytes(EDIT_SIZE * (1 + i % 4))
        path.write_bytes(content)
    return paths


def fuzz(build, name, length, scratch):
    inputs = scratch / name
    inputs.mkdir()
    findings = build / "findings"
    findings.mkdir(exist_ok=True)
    command = [build / f"tests/fuzz/fuzz-{name}"]
    paths = write_inputs(name, inputs, FIXED_INPUTS[name] if length == "--fixed" else 100)
    if length == "--fixed":
        # Named files run once each and in order. The timeout, for one input, only guards against a hang.
        command += ["-timeout=1200", "-rss_limit_mb=0", *paths]
    else:
        command += ["-timeout=120", "-entropic=0", f"-artifact_prefix={findings}/{name}-"]
        corpus = build / "corpus" / name
        corpus.mkdir(parents=True, exist_ok=True)
        command += [f"-max_total_time={length}", f"-max_len={4096 if name == 'json' else 8 * EDIT_SIZE}"]
        command += [corpus, inputs, *([SEEDS] if name == "json" else [])]
    env = {"ASAN_OPTIONS": "malloc_context_size=4", "UBSAN_OPTIONS": "print_stacktrace=1"}
    env = env | os.environ | {"TMPDIR": str(scratch)}
    result = subprocess.run(command, env=env, stderr=subprocess.PIPE, errors="replace", check=False)
    lines = [line for line in result.stderr.splitlines() if not PROGRESS.match(line)]
    started = re.findall(r"^Running: (.*)", result.stderr, re.MULTILINE)
    if started and result.returncode:
        lines.append(f"The last input is saved as {shutil.copy(started[-1], findings / f'{name}-fixed')}")
    elif started:
        lines.append(f"{len(started)} inputs passed")
    print(f"{name}: " + ("FAILED\n" + "\n".join(lines[-60:]) if result.returncode else lines[-1]), flush=True)
    return result.returncode == 0


def main(build, length, *names):
    in_memory = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None
    with tempfile.TemporaryDirectory(dir=in_memory) as scratch:
        results = [fuzz(Path(build), name, length, Path(scratch)) for name in names or FIXED_INPUTS]
    return not all(results)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
