#pragma once

#include "dlperf/profile.h"

/* The predict call, or iteration of the main loop, after or before (start, id), wrapping round at the
 * ends. An id of NO_ID lets a scope that begins at `start` be the next one. False if there are none.
 * `message` says so, or that it wrapped, or is NULL. */
bool step_scope(Profile *profile, ScopeKind kind, int64_t start, uint32_t id, Direction direction,
                Scope *scope, const char **message);
const char *wrapped_message(Direction direction);
/* The main loop's iteration that is, or is around, iteration `id`. */
bool main_iteration(Profile *profile, uint32_t id, Scope *scope);
