/* What the fuzzers share. Each defines fuzz_set_up and LLVMFuzzerTestOneInput. */
#pragma once

#include "analysis/rules.h"
#include "base/buffer.h"
#include "dlperf/profile.h"
#include "trace/trace.h"

#include <sqlite3.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
/* Runs once, before the first input. */
void fuzz_set_up(void);

extern Rules fuzz_rules;

/* Aborts, which libFuzzer reports as a finding. */
void fuzz_require(bool condition, const char *message);
/* In a temporary folder that is removed at exit. */
char *fuzz_path(const char *name);
void fuzz_write_file(const char *path, const void *bytes, size_t size);
Buffer fuzz_read_file(const char *path);

/* Analyses what a reader accepted, and frees it. One input in a few is also stored, and must then open and
 * give a report: storing costs more than all the rest. */
void fuzz_analyse(Trace *trace, bool accepted, const uint8_t *data, size_t size);
/* `choice` picks the format and the focus. */
bool fuzz_report(Profile *profile, unsigned choice, Error *error);
/* Imports a valid input, and returns its profile's bytes. */
Buffer fuzz_make_profile(const char *const *paths, size_t count);

/* Binary formats are fuzzed as a list of edits to a valid file, which gets past their checks far more often
 * than mutating the file does. An edit is EDIT_SIZE bytes, and any bytes are an edit. */
enum { EDIT_SIZE = 12 };

/* Changes a number, copies a stretch, or cuts the file. `spread` is where: all of it if NULL. */
void edit_bytes(Buffer *file, const IdArray *spread, const uint8_t edit[EDIT_SIZE]);

/* A database whose cells, rows and bytes can be edited. */
typedef struct {
    sqlite3 *database;
    ARRAY(sqlite3_stmt *) changes;
    IdArray used_bytes;
} Victim;

/* Takes over the bytes. */
void victim_init(Victim *victim, Buffer content);
/* Writes an edited copy. */
void victim_write(Victim *victim, const uint8_t *edits, size_t size, const char *path);

/* A recording with every kind of record: its files, by their names. */
enum { RUN_FILE, PROCESS_FILE, SENSOR_FILE, SAMPLE_FILE, SPOOL_FILE_COUNT };

void spool_sample_make(Buffer files[SPOOL_FILE_COUNT]);
void spool_sample_write(const Buffer files[SPOOL_FILE_COUNT], const char *folder);
