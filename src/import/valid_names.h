/* Names that are not UTF-8 would make a profile's SQL views unreadable to most clients. */
#pragma once

#include "trace/trace.h"

/* The string with U+FFFD for each malformed byte; `id` itself if it has none. */
StringId valid_name(Trace *trace, StringId id);
/* Mends and counts the names of events and layers. */
void mend_names(Trace *trace, const char *path);
