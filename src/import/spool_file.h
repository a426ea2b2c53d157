/* Walks the records of one process file. It trusts nothing in it, and the process may still be writing. */
#pragma once

#include "base/array.h"
#include "dlperf/spool.h"

#include <stdbool.h>

typedef struct {
    int descriptor;
    uint64_t size, next_offset;
    SpoolChunk chunk;  /* the header of the current one */
    uint64_t *words;   /* its committed bytes */
    uint8_t *has_text; /* for each word, whether a whole SPOOL_TEXT record starts there */
    size_t most_words; /* in any chunk of this file */
    uint32_t position;
    const SpoolAnnotation *last_push; /* in this chunk, or NULL */
    SpoolAnnotation long_push;        /* what a short record stands for */
    SpoolMoment long_pop;
    int64_t damaged_parts;
} SpoolFile;

/* False, with errno set, if it cannot be opened. */
bool spool_file_open(SpoolFile *file, const char *path);
void spool_file_rewind(SpoolFile *file);
/* Skips damage, and counts it. */
bool spool_file_next_chunk(SpoolFile *file);
/* The chunk's next record of a known kind, at least as long as that kind's struct. NULL at its end.
 * Short pushes and pops come as ordinary ones, which last until the next call. */
const SpoolRecord *spool_file_next_record(SpoolFile *file);
/* NULL unless the current chunk has such a text. */
const char *spool_file_text(const SpoolFile *file, SpoolText text);
void spool_file_close(SpoolFile *file);
