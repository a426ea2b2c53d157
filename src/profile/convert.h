/* From inputs to a stored profile: import, analyse, write. */
#pragma once

#include "analysis/rules.h"
#include "base/pending_file.h"

/* Fills `output`, which the caller commits. */
bool convert_inputs(const char *const *paths, size_t count, const Rules *rules, const PendingFile *output,
                    Error *error);

/* The same for one input, but it can be cancelled (base/progress.h), and running out of memory is only an
 * error. The caller must have no other thread. */
bool convert_in_child(const char *path, const Rules *rules, const PendingFile *output, Error *error);
