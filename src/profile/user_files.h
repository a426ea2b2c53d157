/* The user's own folders, and the rules kept there. */
#pragma once

#include "analysis/rules.h"

/* The built-in rules, then the user's own file if there is one, then `path` unless it is NULL. Free the
 * rules even after a failure. */
bool load_rules(Rules *rules, const char *path, Error *error);

/* $variable/dlperf-tui, or else $HOME/under_home/dlperf-tui. NULL if neither is set. */
char *user_folder(const char *variable, const char *under_home);
