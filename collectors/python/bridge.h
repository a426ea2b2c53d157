/* The collector's entry points for the Python hook. */
#pragma once

#include "core/collector.h"
#include "dlperf/spool_python.h"

/* Call this first, and the rest only if it returns 1. */
ENTRY_POINT int dlperf_python_start(void);
ENTRY_POINT int dlperf_python_window_is_open(void);

ENTRY_POINT void dlperf_python_push(PythonDomain domain, const char *name);
ENTRY_POINT void dlperf_python_pop(PythonDomain domain);

/* A new reference to a function of builtins.c, or NULL. The second argument is Python's None. */
ENTRY_POINT void *dlperf_python_builtin(const char *name, void *none_object);

/* An iteration that is begun again starts over. Ending one begins the next. */
ENTRY_POINT void dlperf_python_begin_iteration(void);
ENTRY_POINT void dlperf_python_end_iteration(void);

/* See SPOOL_NOTE and SPOOL_NODE_FILE. */
ENTRY_POINT void dlperf_python_note(const char *text);
ENTRY_POINT void dlperf_python_node_file(const char *name, int64_t origin);
