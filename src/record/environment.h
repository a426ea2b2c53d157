/* The workload's environment: ours, with what injects the collector. */
#pragma once

#include "base/array.h"

#include <stdbool.h>

/* Owns its strings, and ends in NULL. */
typedef ARRAY(char *) Environment;

/* How much the Python hook records. */
typedef enum {
    PYTHON_LAYERS,
    PYTHON_OFF,
    PYTHON_NETWORKS, /* only predict calls, annotations and iterations */
    PYTHON_OPERATORS /* as well as layers */
} PythonLevel;

typedef struct {
    char *collector;
    PythonLevel python;
    char *shapes; /* NULL unless it is to be preloaded */
    bool quiet;   /* see RecordOptions.quiet_libraries */
} Libraries;

Environment workload_environment(const Libraries *libraries, const char *spool);
void environment_free(Environment *environment);
