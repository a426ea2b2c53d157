/* What the Python hook adds to a process file besides ranges: notes, iterations and ONNX Runtime's nodes. */
#pragma once

#include "import/spool_process.h"

/* False if the record is not one of the hook's. */
bool python_read(ProcessReader *reader, const SpoolRecord *record);
/* Turns the marks of optimizer steps among the process's events into iterations. */
void python_add_iterations(Trace *trace, size_t first_event);
/* Gives the trace an anomaly if the command is a Python that cannot load the hook. */
void python_check_command(Trace *trace, const char *command);
