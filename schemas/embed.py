#!/usr/bin/env python3
"""Writes a file as a NUL-terminated C array: embed.py SYMBOL INPUT OUTPUT."""

import sys
from pathlib import Path


def main(symbol: str, source: str, target: str) -> None:
    values = ",".join(f"'\\x{byte:02x}'" for byte in Path(source).read_bytes())
    Path(target).write_text(f"const char {symbol}[] = {{{values},0}};\n", encoding="ascii")


if __name__ == "__main__":
    main(*sys.argv[1:])
