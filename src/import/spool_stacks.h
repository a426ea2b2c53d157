/* Turns the frames that the sampler logged into named ones. Only those that a sample needs are looked up. */
#pragma once

#include "dlperf/spool_samples.h"
#include "symbols/symbolizer.h"
#include "trace/trace.h"

typedef struct {
    Function function; /* of native code, only the library */
    char *build_id;
    bool was_opened;
    Symbolizer *symbolizer;
} LoggedCode;

typedef struct {
    uint32_t caller, code;
    int64_t position;
    uint32_t named; /* the trace's frame, or NO_ID */
} LoggedFrame;

typedef struct {
    Function function;
    uint32_t line;
} NamedPlace;

/* Zeroed, with a trace and a folder, it is empty. */
typedef struct {
    Trace *trace;
    const char *folder;
    ARRAY(LoggedCode) codes;
    ARRAY(LoggedFrame) frames;
    Pool addresses;
    IdArray place_ends; /* by address */
    ARRAY(NamedPlace) places;
} LoggedStacks;

/* These return false for a damaged entry. `text` is followed by two NULs. */
bool logged_stacks_add_code(LoggedStacks *stacks, const SpoolEntry *entry, const char *text);
bool logged_stacks_add_frame(LoggedStacks *stacks, const SpoolEntry *entry);
/* The trace's frame for one that was added. */
uint32_t logged_stacks_name(LoggedStacks *stacks, uint32_t frame);
void logged_stacks_free(LoggedStacks *stacks);
