/* The terminal interface. */
#pragma once

#include "dlperf/compare.h"
#include "dlperf/profile.h"

typedef struct {
    const char *title; /* the file's name */
    bool ascii;        /* even in a UTF-8 locale */
    bool no_mouse;
} UiOptions;

/* Returns when the user quits or the terminal hangs up. */
bool ui_run(Profile *profile, const UiOptions *options, Error *error);
bool ui_run_diff(const Comparison *comparison, const UiOptions *options, Error *error);
/* Lists the profiles and traces in a folder, to open or compare. `rules_path` may be NULL. */
bool ui_browse(const char *folder, const char *rules_path, const UiOptions *options, Error *error);
/* Whether the interface can draw on this kind of terminal. */
bool ui_check_terminal_type(Error *error);
