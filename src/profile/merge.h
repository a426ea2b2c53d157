#pragma once

#include "analysis/rules.h"
#include "trace/trace.h"

/* Reads traces and stored profiles into an initialised trace, puts them on one clock, and finishes it. */
bool merge_inputs(const char *const *paths, size_t count, const Rules *rules, Trace *trace, Error *error);
