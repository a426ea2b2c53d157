/* What loop inference knows of each thread before it looks at its tokens. */
#pragma once

#include "analysis/loop_tokens.h"
#include "analysis/passes.h"

typedef struct {
    uint32_t track, process;
    int64_t kernels, ranges, backward_ranges, first_kernel, end;
    bool annotated, is_main;
} Thread;

typedef ARRAY(Thread) ThreadArray;

/* By process, and then the likeliest to run the loop first. */
ThreadArray survey_threads(Tokenizer *tokenizer);
Slice thread_launches(const Analysis *analysis, uint32_t track);
