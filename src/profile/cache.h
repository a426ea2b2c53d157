/* Converted traces, kept under $XDG_CACHE_HOME so that the second opening is instant. */
#pragma once

#include "analysis/rules.h"

/* Where this input's profile is or would be. NULL if it is not a regular file, or there is no cache. */
char *cache_path_for(const char *input, const Rules *rules);
/* Marks the entry as just used. */
void cache_touch(const char *path);
/* Removes the least recently used entries, other than `path`, until the cache is within its cap. */
void cache_trim_around(const char *path);
