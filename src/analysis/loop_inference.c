/* Finds loops that nobody annotated, and adds a range for each iteration, so that the later passes treat them
 * like any other. In each process one thread gets them; its other threads join by time. */
#include "analysis/loop_steps.h"
#include "base/buffer.h"

#include <ctype.h>
#include <string.h>

enum {
    MOST_LOOPS_IN_A_ROW = 4,
    THREADS_TRIED = 3,
    LETTERS = 26,
    SHORTEST_BLOCK = 5, /* kernels, or with no GPU, ranges */
    /* An iteration costs as much to store as several events. Past these allowances it needs that many events
     * of its own. */
    FREE_STEPS = 50000,
    EVENTS_FOR_A_STEP = 16,
    FREE_BLOCKS = 10000,
    EVENTS_FOR_A_BLOCK = 100,
};

typedef ARRAY(Window) WindowArray;
typedef ARRAY(Repeat) RepeatArray;

static void free_repeats(RepeatArray *repeats) {
    array_each (repeat, repeats)
        array_free(&repeat->cuts);
    array_free(repeats);
}

/* The best repeat, and then others on either side of it. Their cuts count from `origin`. */
static void find_repeats(Inference *inference, size_t origin, size_t first, size_t end, size_t least,
                         size_t least_tokens, RepeatArray *found) {
    Repeat repeat;
    if (found->count == MOST_LOOPS_IN_A_ROW || end - first < MAX(least_tokens, 1) ||
        !find_repeat(&inference->finder, inference->tokens.items + first, end - first, least, &repeat))
        return;
    size_t start = first + repeat.cuts.items[0], stop = first + *array_last(&repeat.cuts);
    if (stop - start < least_tokens) {
        array_free(&repeat.cuts);
        return;
    }
    array_each (cut, &repeat.cuts)
        *cut += (uint32_t)(first - origin);
    array_push(found, repeat);
    find_repeats(inference, origin, first, start, least, least_tokens, found);
    find_repeats(inference, origin, stop, end, least, least_tokens, found);
}

/* After the range that holds nearly all of each iteration, if there is one. */
static StringId name_of(Inference *inference, Window typical, const char *kind, uint32_t number) {
    Trace *trace = inference->analysis->trace;
    const Event *first = token_event(inference, typical.first);
    const Event *late = token_event(inference, typical.end - 1 - (typical.end - typical.first) / 5);
    Buffer name = {0};
    if (kind_is_host_range(first->kind) && late->start < first->end) {
        const char *title = trace_text(trace, meaning_of(&inference->tokenizer.meanings, first)->title);
        /* Without its number: "ViTLayer_3", "Step 20 to 30". */
        size_t length = 0;
        while (title[length] &&
               !(strchr(" _#.:=", title[length]) && isdigit((unsigned char)title[length + 1])))
            length++;
        buffer_printf(&name, "inferred %.*s", (int)(length ? length : strlen(title)), title);
    } else {
        /* Letters, since a number after a name is the iteration's. */
        buffer_printf(&name, "inferred %s%s", kind, number ? " " : "");
        for (; number; number /= LETTERS)
            buffer_printf(&name, "%c", 'A' + number % LETTERS);
    }
    StringId id = trace_string(trace, buffer_text(&name));
    array_free(&name);
    return id;
}

/* Appends the iterations to `windows`, if that is given. */
static void add_loop(Inference *inference, Window around, const Repeat *repeat, StringId name, unsigned flags,
                     WindowArray *windows) {
    for (size_t index = 0; index < repetitions(repeat); index++) {
        Window own = iteration_of(inference, around, repeat, index);
        int64_t start = token_event(inference, own.first)->start;
        if (own.until <= start)
            continue;
        array_push(&inference->added, (Event){start, own.until, name, 0, 0, inference->thread->track,
                                              EVENT_RANGE, FLAG_INFERRED | flags});
        if (windows)
            array_push(windows, own);
    }
}

/* Blocks that run nearly the same things are one loop, whichever anchor found them and on whichever rank. */
static uint32_t block_number(Inference *inference, Window typical, uint32_t anchor) {
    enum { MOST_COMPARED = 64 };
    uint32_t known = pool_intern(&inference->block_anchors, &anchor, sizeof anchor);
    if (known < inference->block_numbers.count)
        return inference->block_numbers.items[known];
    Pool own = {0};
    for (const Token *token = inference->tokens.items + typical.first;
         token < inference->tokens.items + typical.end; token++)
        if (!inference->process_kernels || token->traits & TOKEN_KERNEL)
            pool_intern(&own, &token->stem, sizeof token->stem);
    uint32_t number = (uint32_t)inference->block_symbols.count;
    for (uint32_t i = 0; i < MIN(number, MOST_COMPARED); i++) {
        const Pool *other = &inference->block_symbols.items[i];
        size_t shared = 0;
        for (uint32_t id = 0; id < pool_count(&own); id++)
            shared += pool_find(other, pool_get(&own, id), sizeof(uint32_t)) != NO_ID;
        if (5 * shared >= 4 * (size_t)MAX(pool_count(&own), pool_count(other)))
            number = i;
    }
    if (number == inference->block_symbols.count)
        array_push(&inference->block_symbols, own);
    else
        pool_free(&own);
    array_push(&inference->block_numbers, number);
    return number;
}

static void add_block(Inference *inference, Window around, const Repeat *repeat) {
    Window typical = iteration_of(inference, around, repeat, repeat->typical);
    int64_t size = inference->process_kernels ? kernels_between(inference, typical.first, typical.end)
                                              : (int64_t)(typical.end - typical.first);
    if (size < SHORTEST_BLOCK || repetitions(repeat) < 3)
        return;
    uint32_t number = block_number(inference, typical, repeat->anchor);
    add_loop(inference, around, repeat, name_of(inference, typical, "block", number), FLAG_BLOCK, NULL);
}

static bool same_symbols(const Inference *inference, Window a, Window b) {
    if (a.end - a.first != b.end - b.first)
        return false;
    for (size_t i = 0; i < a.end - a.first; i++)
        if (inference->tokens.items[a.first + i].stem != inference->tokens.items[b.first + i].stem)
            return false;
    return true;
}

static size_t allowance(const Inference *inference, size_t free_iterations, size_t events_for_each) {
    const size_t *starts = inference->analysis->track_starts + inference->thread->track;
    return MAX(free_iterations, (starts[1] - starts[0]) / events_for_each);
}

/* In all of the iterations, or if that would be too many, in none. */
static void add_blocks(Inference *inference, const WindowArray *iterations) {
    size_t before = inference->added.count, most = allowance(inference, FREE_BLOCKS, EVENTS_FOR_A_BLOCK);
    RepeatArray blocks = {0};
    array_each (window, iterations) {
        size_t tokens = window->end - window->first;
        if (window == iterations->items || !same_symbols(inference, window[-1], *window)) {
            free_repeats(&blocks);
            find_repeats(inference, window->first, window->first, window->end, 3,
                         MAX(tokens / 6, 3 * SHORTEST_BLOCK), &blocks);
        }
        array_each (block, &blocks)
            add_block(inference, *window, block);
        if (inference->added.count - before > most) {
            inference->added.count = before;
            break;
        }
    }
    free_repeats(&blocks);
}

/* The innermost annotated iterations. */
static WindowArray annotated_iterations(Inference *inference) {
    const Analysis *analysis = inference->analysis;
    const TokenArray *tokens = &inference->tokens;
    WindowArray windows = {0};
    size_t token = 0, track = inference->thread->track;
    for (size_t id = analysis->track_starts[track]; id < analysis->track_starts[track + 1]; id++) {
        const Event *event = analysis_event(analysis, id);
        if ((event->kind != EVENT_RANGE && event->kind != EVENT_OPERATOR) || event->flags & FLAG_DETACHED ||
            !name_facts(&inference->tokenizer, event)->is_iteration)
            continue;
        while (token < tokens->count && tokens->items[token].event < id)
            token++;
        if (windows.count && array_last(&windows)->until > event->start) {
            array_last(&windows)->until = event->start;
            windows.count -= event->end <= analysis_event(analysis, array_last(&windows)->end)->end;
        }
        array_push(&windows, (Window){token, id, event->end});
    }
    /* Until here `end` has held the iteration's event. */
    array_each (window, &windows)
        for (window->end = window->first;
             window->end < tokens->count && token_event(inference, window->end)->start < window->until;)
            window->end++;
    return windows;
}

/* False if the thread has no steps. Its blocks are then added only if `settle` is set. */
static bool add_steps(Inference *inference, bool settle) {
    Window whole = {0, inference->tokens.count, inference->thread->end};
    RepeatArray repeats = {0};
    WindowArray iterations = {0};
    find_repeats(inference, 0, 0, whole.end, 2, whole.end / 20, &repeats);
    uint32_t steps = 0;
    array_each (repeat, &repeats) {
        if (repetitions(repeat) > allowance(inference, FREE_STEPS, EVENTS_FOR_A_STEP))
            continue;
        Window typical = iteration_of(inference, whole, repeat, repeat->typical);
        if (repeat_is_steps(inference, whole, repeat))
            add_loop(inference, whole, repeat, name_of(inference, typical, "loop", steps++), 0, &iterations);
        else if (steps || settle)
            add_block(inference, whole, repeat);
    }
    add_blocks(inference, &iterations);
    array_free(&iterations);
    free_repeats(&repeats);
    return steps;
}

static void turn_to(Inference *inference, const Thread *thread) {
    if (inference->thread != thread)
        tokenize_thread(&inference->tokenizer, thread->track, &inference->tokens);
    inference->thread = thread;
}

static void infer_in_process(Inference *inference, Thread *threads, size_t count) {
    int64_t most_work = 0, end = 0;
    inference->process_kernels = 0;
    inference->threads = threads;
    inference->threads_end = threads + count;
    for (Thread *thread = threads; thread < threads + count; thread++) {
        inference->process_kernels += thread->kernels;
        end = MAX(end, thread->end);
    }
    for (Thread *thread = threads; thread < threads + count; thread++) {
        most_work = MAX(most_work, inference->process_kernels ? thread->kernels : thread->ranges);
        thread->end = end;
    }
    const Thread *likeliest = NULL;
    int tried = 0;
    for (const Thread *thread = threads; thread < threads + count && tried < THREADS_TRIED; thread++) {
        if (thread->annotated) {
            turn_to(inference, thread);
            WindowArray iterations = annotated_iterations(inference);
            add_blocks(inference, &iterations);
            array_free(&iterations);
        }
        int64_t work = inference->process_kernels ? thread->kernels : thread->ranges;
        if (threads->annotated || !work || 10 * work < most_work)
            continue;
        tried++;
        likeliest = likeliest ? likeliest : thread;
        turn_to(inference, thread);
        if (add_steps(inference, count == 1))
            return;
    }
    if (likeliest && count > 1) {
        turn_to(inference, likeliest);
        add_steps(inference, true);
    }
}

void infer_loops(Analysis *analysis, const Rules *rules) {
    Trace *trace = analysis->trace;
    Inference inference = {
        analysis, {analysis, {.trace = trace, .rules = rules}, .names = 0}, .thread = NULL};
    ThreadArray threads = survey_threads(&inference.tokenizer);
    for (size_t first = 0, next = 0; first < threads.count; first = next) {
        while (next < threads.count && threads.items[next].process == threads.items[first].process)
            next++;
        infer_in_process(&inference, threads.items + first, next - first);
    }
    array_free(&threads);
    array_free(&inference.tokens);
    pool_free(&inference.block_anchors);
    array_free(&inference.block_numbers);
    array_each (symbols, &inference.block_symbols)
        pool_free(symbols);
    array_free(&inference.block_symbols);
    tokenizer_free(&inference.tokenizer);
    repeat_finder_free(&inference.finder);
    insert_events(analysis, &inference.added);
    array_free(&inference.added);
}
