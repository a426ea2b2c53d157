/* The workload's environment: ours, with what injects the collector. */
#pragma once

#include "base/array.h"

/* Owns its strings, and ends in NULL. */
typedef ARRAY(char *) Environment;

typedef struct {
    char *collector;
    char *shapes; /* NULL unless it is to be preloaded */
} Libraries;

Environment workload_environment(const Libraries *libraries, const char *spool);
void environment_free(Environment *environment);
