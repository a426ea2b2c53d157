/* ONNX Runtime's profile, as a file of its own or as a part of a recording. */
#pragma once

#include "import/import.h"

/* Where a recorded session's nodes go. */
typedef struct {
    uint32_t process;
    int64_t origin;     /* the profiler's time 0, on the trace's clock */
    int64_t start, end; /* nodes that do not lie within these are left out */
} NodePlace;

/* Adds only the nodes, as the recording has the runs. False if the file is cut or damaged. */
bool onnx_runtime_read_nodes(Input *input, Trace *trace, NodePlace place);
