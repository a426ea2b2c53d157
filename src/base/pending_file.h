/* An output file that appears whole or not at all. It is written under a temporary name in its own
 * folder, and that name is removed on failure, on exit and on a fatal signal. One at a time. */
#pragma once

#include "base/error.h"

#define PENDING_FILE_PREFIX ".dlperf-"

/* With NEVER_REPLACE a name that is taken gets -2, -3... before its extension. */
typedef enum { MAY_REPLACE, NEVER_REPLACE } Replacement;

typedef struct {
    char *path, *temporary_path;
    Replacement replacement;
} PendingFile;

/* Fails if `path` could not be written, without touching what is there. */
bool pending_file_create(PendingFile *file, const char *path, Replacement replacement, Error *error);
/* Puts the file in place. `path` is then the name that it got. */
bool pending_file_commit(PendingFile *file, Error *error);
/* Removes the temporary file if it was not committed. Accepts a zeroed one. */
void pending_file_free(PendingFile *file);
