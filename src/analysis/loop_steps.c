#include "analysis/loop_steps.h"

#include "analysis/statistics.h"

enum { DEEPEST_NETWORK = 128 }; /* blocks */

static int64_t last_end(const Inference *inference, size_t first, size_t end) {
    int64_t last = 0;
    for (size_t token = first; token < end; token++)
        last = MAX(last, token_event(inference, token)->end);
    return last;
}

/* An iteration lasts until the next one starts. The last is given the usual time after its last token. */
Window iteration_of(const Inference *inference, Window around, const Repeat *repeat, size_t index) {
    const uint32_t *cuts = repeat->cuts.items;
    Window own = {around.first + cuts[index], around.first + cuts[index + 1], around.until};
    if (own.end < around.end)
        own.until = MIN(own.until, token_event(inference, own.end)->start);
    if (index + 1 == repetitions(repeat) && index != repeat->typical) {
        Window typical = iteration_of(inference, around, repeat, repeat->typical);
        int64_t usual = MAX(typical.until - last_end(inference, typical.first, typical.end), 0);
        own.until = MIN(own.until, last_end(inference, own.first, own.end) + usual);
    }
    return own;
}

int64_t kernels_between(const Inference *inference, size_t first, size_t end) {
    int64_t kernels = 0;
    for (size_t token = first; token < end; token++)
        kernels += (inference->tokens.items[token].traits & TOKEN_KERNEL) != 0;
    return kernels;
}

/* Of any thread in the process. */
static int64_t kernels_outside(const Inference *inference, int64_t start, int64_t end) {
    const Analysis *analysis = inference->analysis;
    int64_t outside = 0;
    for (const Thread *thread = inference->threads; thread < inference->threads_end; thread++) {
        Slice slice = thread_launches(analysis, thread->track);
        for (const Launch *launch = analysis->launches.items + slice.first; slice.first++ < slice.end;
             launch++) {
            int64_t time = analysis_event(analysis, launch->launch)->start;
            outside += (time < start || time >= end) &&
                       analysis_event(analysis, launch->operation)->kind == EVENT_KERNEL;
        }
    }
    return outside;
}

/* Other kernels follow a network's blocks: its head. So is a part of one more block that is then waited for,
 * such as a last normalization. And where a framework's trace begins or ends part of the way through one of a
 * few repetitions, it is a window on one long step. */
static bool is_part_of_network(const Inference *inference, const Repeat *repeat) {
    const Token *tokens = inference->tokens.items;
    size_t first = repeat->cuts.items[0], end = *array_last(&repeat->cuts);
    Pool body = {0};
    for (size_t i = repeat->cuts.items[repeat->typical]; i < repeat->cuts.items[repeat->typical + 1]; i++)
        pool_intern(&body, &tokens[i].symbol, sizeof tokens[i].symbol);
    bool has_head = false, has_setup = false;
    for (size_t i = 0; i < inference->tokens.count; i++)
        if (tokens[i].traits & TOKEN_KERNEL && (i < first || i >= end) &&
            pool_find(&body, &tokens[i].symbol, sizeof tokens[i].symbol) == NO_ID)
            *(i < first ? &has_setup : &has_head) = true;
    pool_free(&body);
    for (size_t i = end, kernels = 0; i < inference->tokens.count; i++) {
        kernels += (tokens[i].traits & TOKEN_KERNEL) != 0;
        has_head |= kernels && tokens[i].traits & TOKEN_WAIT;
    }
    bool is_cut = (!has_setup && kernels_between(inference, 0, first)) ||
                  kernels_between(inference, end, inference->tokens.count);
    bool calls_network = token_event(inference, repeat->cuts.items[repeat->typical])->kind == EVENT_MODULE;
    return repetitions(repeat) <= DEEPEST_NETWORK &&
           (has_head || (is_cut && inference->thread->ranges && !calls_network));
}

/* A sharded layer trades data with other ranks a few times, and may wait for it. A whole step does so for
 * every layer, or averages its gradients. */
static bool is_sharded_layer(const Inference *inference, const Repeat *repeat) {
    enum { MOST_TRADES = 6 };
    size_t trades = 0;
    for (size_t i = repeat->cuts.items[repeat->typical]; i < repeat->cuts.items[repeat->typical + 1]; i++)
        trades += (inference->tokens.items[i].traits & TOKEN_SHARDING) != 0;
    return trades && trades <= MOST_TRADES && !(repeat->traits & TOKEN_ALL_REDUCE) &&
           repetitions(repeat) <= DEEPEST_NETWORK &&
           (inference->thread->ranges || is_part_of_network(inference, repeat));
}

/* Each step runs the same layers. Repetitions that name other layers each time are those layers. */
static bool walks_through_layers(const Inference *inference, const Repeat *repeat) {
    const Token *tokens = inference->tokens.items;
    Pool layers = {0};
    size_t mentions = 0;
    for (size_t i = repeat->cuts.items[0]; i < *array_last(&repeat->cuts); i++) {
        if (tokens[i].traits & TOKEN_NUMBERED_LAYER) {
            pool_intern(&layers, &tokens[i].symbol, sizeof tokens[i].symbol);
            mentions++;
        }
    }
    /* On average, a name is in under half of the repetitions, and most repetitions have one. */
    bool walks =
        2 * mentions < pool_count(&layers) * repetitions(repeat) && 2 * mentions > repetitions(repeat);
    pool_free(&layers);
    return walks;
}

/* With no GPU, ranges are all there is to weigh. A repeat that far more work follows only builds the model.
 */
static bool is_prelude(const Inference *inference, const Repeat *repeat) {
    enum { TIMES_MORE = 10 };
    TimeArray periods = {0};
    for (const uint32_t *cut = repeat->cuts.items; cut + 1 < array_last(&repeat->cuts); cut++)
        array_push(&periods, token_event(inference, cut[1])->start - token_event(inference, cut[0])->start);
    int64_t usual = percentile(&periods, 50), later = 0, counted_until = 0;
    array_free(&periods);
    for (size_t i = *array_last(&repeat->cuts); i < inference->tokens.count; i++) {
        const Event *event = token_event(inference, i);
        later += MAX(event->end - MAX(event->start, counted_until), 0);
        counted_until = MAX(counted_until, event->end);
    }
    return later / TIMES_MORE / (int64_t)repetitions(repeat) > usual;
}

/* Steps take input or give results, or else are most of what the process does. In a trace of one step or
 * less, the network's blocks do neither: the backward pass has blocks of its own. */
bool repeat_is_steps(const Inference *inference, Window whole, const Repeat *repeat) {
    const Token *tokens = inference->tokens.items;
    size_t first = repeat->cuts.items[0], end = *array_last(&repeat->cuts);
    bool in_network = tokens[repeat->cuts.items[repeat->typical]].traits & TOKEN_IN_NETWORK;
    if (walks_through_layers(inference, repeat))
        return false;
    if (!inference->process_kernels)
        return !in_network && 4 * (end - first) >= inference->tokens.count && !is_prelude(inference, repeat);
    int64_t kernels = kernels_between(inference, first, end);
    if (is_sharded_layer(inference, repeat))
        return false;
    if (repeat->traits & TOKEN_EXCHANGES)
        return 10 * kernels >= inference->thread->kernels && kernels;
    int64_t until = iteration_of(inference, whole, repeat, repetitions(repeat) - 1).until;
    return !in_network && !is_part_of_network(inference, repeat) &&
           3 * kernels_outside(inference, token_event(inference, first)->start, until) <=
               inference->process_kernels;
}
