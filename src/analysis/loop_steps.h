/* What loop inference works on, and its hardest question: whether a repeat is the program's steps. */
#pragma once

#include "analysis/loop_threads.h"

/* The tokens from `first` to `end`, which are over by the time `until`. */
typedef struct {
    size_t first, end;
    int64_t until;
} Window;

typedef struct {
    Analysis *analysis;
    Tokenizer tokenizer;
    RepeatFinder finder;
    TokenArray tokens;                            /* of the thread at hand */
    const Thread *thread, *threads, *threads_end; /* the last two are its process's */
    int64_t process_kernels;
    Pool block_anchors;
    IdArray block_numbers;     /* by anchor */
    ARRAY(Pool) block_symbols; /* by number */
    EventArray added;
} Inference;

static inline const Event *token_event(const Inference *inference, size_t token) {
    return analysis_event(inference->analysis, inference->tokens.items[token].event);
}

static inline size_t repetitions(const Repeat *repeat) {
    return repeat->cuts.count - 1;
}

Window iteration_of(const Inference *inference, Window around, const Repeat *repeat, size_t index);
int64_t kernels_between(const Inference *inference, size_t first, size_t end);
/* Otherwise the repeat is at most the blocks of one step. `whole` is all the thread's tokens. */
bool repeat_is_steps(const Inference *inference, Window whole, const Repeat *repeat);
