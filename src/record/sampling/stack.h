/* Turns a sample's registers and stack copy into one logged stack, with the Python frames joined in. */
#pragma once

#include "record/sampling/workload.h"

typedef struct {
    uint32_t code;
    int64_t position;
    uint64_t stack_end; /* its C frame lies below this, and above its callee's */
    bool in_interpreter;
} NativeFrame;

typedef struct {
    Modules *modules;
    PythonReader python;
    ARRAY(NativeFrame) native; /* innermost first */
    uint32_t kernel, unknown_callers, generated;
} StackBuilder;

void stack_builder_init(StackBuilder *builder, Modules *modules);
void stack_builder_free(StackBuilder *builder);
/* Returns the innermost frame. `state` is NULL if the sample has no registers. */
uint32_t stack_build(StackBuilder *builder, LiveThread *thread, UnwindState *state, bool in_kernel,
                     int64_t time);
