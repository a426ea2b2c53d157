#pragma once

#include "import/input.h"
#include "trace/trace.h"

/* One format. To add one, write its Reader and list it in import.c. */
typedef struct {
    const char *name; /* becomes the profile's source */
    /* Judges by content: the first chunk of a file, or what a folder holds. */
    bool (*recognises)(const Input *input);
    /* Adds to what the trace already has. Damage is an anomaly; only an unusable input is an error. */
    bool (*read)(Input *input, Trace *trace, Error *error);
} Reader;

extern const Reader kineto_reader, onnx_runtime_reader, spool_reader;

/* Reads the inputs into an initialised trace and finishes it. */
bool import_inputs(const char *const *paths, size_t count, Trace *trace, Error *error);
