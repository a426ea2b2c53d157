/* An output file that appears whole or not at all. It is written under a temporary name in its own
 * folder, and that name is removed on failure, on exit and on a fatal signal. One at a time. */
#pragma once

#include "base/error.h"

typedef struct {
    char *path, *temporary_path;
} PendingFile;

/* Fails if `path` could not be written, without touching what is there. */
bool pending_file_create(PendingFile *file, const char *path, Error *error);
/* Puts the file in place, replacing what was there. */
bool pending_file_commit(PendingFile *file, Error *error);
/* Like commit, but never replaces a file: if the name is taken, -2, -3... goes before its extension,
 * and `path` is updated. */
bool pending_file_commit_as_new(PendingFile *file, Error *error);
/* Removes the temporary file if it was not committed. Accepts a zeroed one. */
void pending_file_free(PendingFile *file);
