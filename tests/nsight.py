"""Writes small Nsight Systems exports by hand. A table has only the columns that its rows use."""

import sqlite3
from contextlib import closing
from pathlib import Path

MACHINE = 1 << 48
EPOCH = 1_700_000_000_000_000_000


def global_id(pid, tid=0):
    return MACHINE | pid << 24 | tid


class Export:
    def __init__(self):
        self.tables = {"TARGET_INFO_SESSION_START_TIME": [{"utcEpochNs": EPOCH}]}
        self.strings = {}

    def string(self, text):
        return self.strings.setdefault(text, len(self.strings))

    def add(self, table, **row):
        self.tables.setdefault(table, []).append(row)

    def gpu_row(self, kind, start, end, pid=10, correlation=None, **more):
        row = {"deviceId": 0, "contextId": 1, "streamId": 7, "correlationId": correlation} | more
        self.add(f"CUPTI_ACTIVITY_KIND_{kind}", start=start, end=end, globalPid=global_id(pid), **row)

    def kernel(self, name, start, end, **more):
        self.gpu_row("KERNEL", start, end, demangledName=self.string(name), **more)

    def call(self, name, start, end, correlation, pid=10, event_class=0):
        row = {"globalTid": global_id(pid, pid), "correlationId": correlation, "eventClass": event_class}
        self.add("CUPTI_ACTIVITY_KIND_RUNTIME", start=start, end=end, nameId=self.string(name), **row)

    def nvtx(self, text, start, end, pid=10, **more):
        row = {"eventType": 59, "globalTid": global_id(pid, pid), "textId": None} | more
        self.add("NVTX_EVENTS", start=start, end=end, text=text, **row)

    def write(self, name="run.sqlite"):
        path = Path(name)
        with closing(sqlite3.connect(path)) as database, database:
            database.execute("PRAGMA synchronous = OFF")
            database.execute("CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value TEXT)")
            database.executemany("INSERT INTO StringIds VALUES (?2, ?1)", self.strings.items())
            for table, rows in self.tables.items():
                columns = sorted({key for row in rows for key in row})
                database.execute(f"CREATE TABLE {table} ({','.join(columns)})")
                database.executemany(
                    f"INSERT INTO {table} VALUES ({','.join('?' * len(columns))})",
                    ([row.get(column) for column in columns] for row in rows),
                )
        return path
