#pragma once

#include "trace/trace.h"

#include <stdio.h>

/* Writes a finished trace as Chrome trace events, in the PyTorch profiler's spelling. The caller checks
 * `file` for errors. */
void export_chrome(FILE *file, const Trace *trace);
