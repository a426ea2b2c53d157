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

extern const Reader chrome_reader, nsight_reader, nsight_report_reader, onnx_runtime_reader, spool_reader,
    trtexec_reader;

/* NULL if none recognises it. */
const Reader *reader_for(const Input *input);
/* The format of a file or folder that looks like a trace from its first bytes, or NULL. */
const char *import_format_of(const char *path);

/* Adds a file or folder to an initialised trace, as its input `trace->input`. */
bool import_input(const char *path, Trace *trace, Error *error);
