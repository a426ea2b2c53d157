/* Names the addresses of one program or library, from its symbols and from DWARF in it or in a debug file. */
#pragma once

#include "base/array.h"

#define DEBUG_PATH_VARIABLE "DLPERF_DEBUG_PATH"

typedef struct Symbolizer Symbolizer;

typedef struct {
    char *name; /* NULL in stripped code */
    char *file; /* NULL if unknown */
    uint32_t line;
} CodePlace;

typedef struct {
    ARRAY(CodePlace) places; /* the function, and then each call inlined there; never empty */
    uint64_t function_start;
} CodePlaces;

/* NULL if the file is gone, or is not the build that `build_id` names. */
Symbolizer *symbolizer_open(const char *path, const char *build_id);
void symbolizer_close(Symbolizer *symbolizer);
/* `address` is as linked. With a NULL symbolizer, all code is stripped. */
CodePlaces symbolizer_find(Symbolizer *symbolizer, uint64_t address);
void code_places_free(CodePlaces *places);
