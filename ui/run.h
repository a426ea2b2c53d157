/* For the entry points in dlperf/ui.h that start on a page. */
#pragma once

#include "actions.h"
#include "dlperf/ui.h"

/* Takes over `page`, the state of that view, and returns when the user quits. */
bool run_page(ViewKind view, void *page, const UiOptions *options, Error *error);
