#pragma once

#include "base/error.h"

/* The absolute path of the library to inject, which the caller frees. NULL if there is none. */
char *collector_path(Error *error);
/* The same for the library that --shapes preloads, which lies beside the collector. */
char *shapes_library_path(const char *collector, Error *error);
