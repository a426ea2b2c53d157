#pragma once

#include "base/buffer.h"

/* The last part of a path, which may end in a slash. */
const char *base_name(const char *path);
/* Leaves out the extensions of a name that is wider than `room`, since they say least. */
void append_file_name(Buffer *out, const char *name, int room);
