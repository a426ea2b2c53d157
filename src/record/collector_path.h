#pragma once

#include "base/error.h"

/* The absolute path of the library to inject, which the caller frees. NULL if there is none. */
char *collector_path(Error *error);
