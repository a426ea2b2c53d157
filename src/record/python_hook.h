/* Has every Python process of the workload load the hook in collectors/python. */
#pragma once

#include "record/environment.h"

/* Adds its variables. The hook lies in python/ beside the collector. */
void python_hook_add(Environment *environment, const char *collector, PythonLevel level);
