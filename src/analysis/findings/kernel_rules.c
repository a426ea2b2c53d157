/* The rules whose time is compute. A kernel belongs to the first of them that fits it. */
#include "analysis/findings/judge.h"

/* Tiny element-wise kernels in a row on one stream, with the kernel whose result they start from. */
enum { NAMED_LINKS = 4 };

typedef struct {
    uint32_t first, last; /* events; `last` is 0 before the stream's first kernel */
    int64_t length, ns;
    StringId names[NAMED_LINKS];
} Chain;

typedef struct {
    Judge *judge;
    Stake layout, plain_math, few_blocks, fusion;
    int64_t fused_kernels, compute_ns, gridless_ns;
    Chain *chains; /* by track */
    Pool chain_names;
} Kernels;

static void end_chain(Kernels *kernels, Chain *chain) {
    const Analysis *analysis = kernels->judge->analysis;
    if (chain->ns && chain->length >= kernels->judge->inquiry->rules->limits[LIMIT_FUSION_CHAIN]) {
        stake_add(&kernels->fusion, chain->ns,
                  pool_intern(&kernels->chain_names, chain->names, sizeof chain->names), chain->first,
                  analysis_event(analysis, chain->first)->start, analysis_event(analysis, chain->last)->end);
        kernels->fused_kernels += chain->length - 1;
    }
    *chain = (Chain){0};
}

/* Returns whether the kernel could be fused into the one before it. */
static bool extend_chain(Kernels *kernels, uint32_t id, int64_t ns) {
    const Judge *judge = kernels->judge;
    const Analysis *analysis = judge->analysis;
    const Label *label = analysis_label(analysis, id);
    Chain *chain = &kernels->chains[analysis_event(analysis, id)->track];
    bool is_compute = label->kind == EVENT_KERNEL && label->part == GPU_COMPUTE;
    bool follows = is_compute && chain->length &&
                   (label->category == CATEGORY_ELEMENTWISE || label->category == CATEGORY_ACTIVATION) &&
                   event_duration(analysis, id) <= limit_us(judge->inquiry, LIMIT_TINY_KERNEL_US) &&
                   analysis->links[id].iteration == analysis->links[chain->last].iteration;
    if (!follows) {
        end_chain(kernels, chain);
        chain->first = id;
    }
    if (!is_compute)
        return false;
    /* A second kernel of one operator or layer, such as a bias, is told apart by its own name. */
    uint32_t caller = launching_range(analysis, id);
    bool is_second = follows && caller != NO_ID && caller == launching_range(analysis, chain->last);
    if (chain->length < NAMED_LINKS)
        chain->names[chain->length] = is_second ? label->title : operation_purpose(analysis, id);
    chain->length++;
    chain->last = id;
    chain->ns += follows ? ns : 0;
    return follows;
}

static int64_t blocks_of(const Analysis *analysis, uint32_t kernel) {
    const uint32_t *grid = trace_event_detail(analysis->trace, analysis_event(analysis, kernel))->grid;
    enum { PLENTY = 1 << 16 };
    return (int64_t)MIN(grid[0], PLENTY) * MIN(grid[1], PLENTY) * MIN(grid[2], PLENTY);
}

static const Device *device_of(const Judge *judge) {
    return &judge->analysis->trace->devices.items[judge->subject.device];
}

static bool could_use_tensor_cores(Judge *judge, uint32_t kernel) {
    return event_matches(judge->inquiry, RULE_PLAIN_MATH, kernel) &&
           !event_matches(judge->inquiry, RULE_TENSOR_CORE, kernel) &&
           !name_matches(judge->inquiry, RULE_NO_TENSOR_CORE_GPU, device_of(judge)->name);
}

static bool converts_layout(Judge *judge, uint32_t kernel) {
    uint32_t layer = analysis_label(judge->analysis, kernel)->layer;
    return event_matches(judge->inquiry, RULE_LAYOUT_CONVERSION, kernel) ||
           (layer != NO_ID && judge->analysis->layers.items[layer].source != SOURCE_KERNEL &&
            name_matches(judge->inquiry, RULE_LAYOUT_CONVERSION, judge->analysis->layers.items[layer].type));
}

/* `ns` is the time that no earlier kernel covers, and `alone` says that none ran beside it. */
static void judge_kernel(Kernels *kernels, uint32_t id, int64_t ns, bool alone) {
    Judge *judge = kernels->judge;
    const Analysis *analysis = judge->analysis;
    const int64_t *limits = judge->inquiry->rules->limits;
    const Event *event = analysis_event(analysis, id);
    StringId title = analysis_label(analysis, id)->title;
    int64_t blocks = blocks_of(analysis, id), room = CLAMP(device_of(judge)->multiprocessors, 0, 1 << 15);
    kernels->compute_ns += ns;
    kernels->gridless_ns += blocks ? 0 : ns;
    bool is_layout = converts_layout(judge, id);
    if (extend_chain(kernels, id, is_layout ? 0 : ns) && !is_layout)
        return;
    if (is_layout) {
        stake_add(&kernels->layout, ns, title, id, event->start, event->end);
    } else if (alone && blocks && blocks <= room * limits[LIMIT_FEW_BLOCKS_PERCENT] / 100 &&
               /* Spreading a kernel out cannot make it shorter than the cost of starting one. */
               event->end - event->start > limit_us(judge->inquiry, LIMIT_LAUNCH_LATENCY_US)) {
        stake_add(&kernels->few_blocks, (int64_t)((__int128)ns * (room - blocks) / room), title, id,
                  event->start, event->end);
    } else if (could_use_tensor_cores(judge, id)) {
        stake_add(&kernels->plain_math, ns - ns * 100 / limits[LIMIT_TENSOR_CORE_SPEED_PERCENT], title, id,
                  event->start, event->end);
    }
}

static void gather_kernels(Kernels *kernels) {
    const Judge *judge = kernels->judge;
    const Analysis *analysis = judge->analysis;
    const StartedArray *operations = &judge->operations;
    int64_t counted_until = 0;
    array_each (operation, operations) {
        const Event *event = analysis_event(analysis, operation->event);
        if (event->kind != EVENT_KERNEL || analysis_label(analysis, operation->event)->part != GPU_COMPUTE) {
            extend_chain(kernels, operation->event, 0);
            continue;
        }
        /* A brief overlap at either end is one kernel handing over to the next. */
        int64_t margin = (event->end - event->start) / 4;
        bool alone = counted_until <= event->start + margin &&
                     (operation == array_last(operations) || operation[1].start >= event->end - margin ||
                      analysis_event(analysis, operation[1].event)->kind != EVENT_KERNEL);
        judge_kernel(kernels, operation->event,
                     judged_ns(judge, MAX(event->start, counted_until), event->end), alone);
        counted_until = MAX(counted_until, event->end);
    }
    for (size_t track = 0; track < analysis->trace->tracks.count; track++)
        end_chain(kernels, &kernels->chains[track]);
}

static void report_fusion(Kernels *kernels) {
    Judge *judge = kernels->judge;
    const Stake *stake = &kernels->fusion;
    const Share *top = stake_largest(stake);
    const StringId *names = pool_get(&kernels->chain_names, top->name);
    Buffer chain = {0};
    for (int i = 0; i < NAMED_LINKS && names[i]; i++)
        buffer_printf(&chain, "%s%s", i ? ", " : "", say_name(judge, names[i]).text);
    report_finding(
        judge, FINDING_FUSION_CANDIDATE, stake, "Chains of tiny kernels could be fused",
        memory_format(
            "%s take %s in %s. The costliest kind of chain starts %s (%s, %s).",
            say_count(kernels->fused_kernels, "tiny element-wise kernel", "tiny element-wise kernels").text,
            say_share(judge, stake->ns).text, say_count(stake->count, "chain", "chains").text,
            buffer_text(&chain), say_count(top->count, "time", "times").text, format_duration(top->ns).text),
        "Fuse each chain into one kernel: use torch.compile, TensorRT or cuDNN's fused convolution, "
        "bias and activation. For an optimizer's chains, set fused=True or foreach=True.");
    array_free(&chain);
}

static void report_few_blocks(Judge *judge, const Stake *stake) {
    const Share *top = stake_largest(stake);
    report_finding(
        judge, FINDING_LOW_PARALLELISM, stake, "Kernels have too few blocks to fill the GPU",
        memory_format(
            "%s leave most of %s multiprocessors unused; spread over all, they would save up to %s. "
            "The largest part is %s, with %s.",
            say_count(stake->count, "kernel", "kernels").text,
            format_count(device_of(judge)->multiprocessors).text, say_share(judge, stake->ns).text,
            say_name(judge, top->name).text,
            say_count(blocks_of(judge->analysis, top->event), "block", "blocks").text),
        "Raise the batch size, or run independent work on several streams, so that every multiprocessor has "
        "blocks. In a kernel of your own, split the work over more blocks.");
}

static void report_layout(Judge *judge, const Stake *stake) {
    const Share *top = stake_largest(stake);
    report_finding(judge, FINDING_LAYOUT_CONVERSION, stake, "Tensors are converted between layouts",
                   memory_format("Converting tensors between layouts takes %s in %s, %s of it in %s.",
                                 say_share(judge, stake->ns).text,
                                 say_count(stake->count, "kernel", "kernels").text, say_part(top, stake).text,
                                 say_name(judge, top->name).text),
                   "Keep the model and its inputs in the layout that the convolutions want: "
                   ".to(memory_format=torch.channels_last) in PyTorch, NHWC descriptors in cuDNN.");
}

static void report_plain_math(Judge *judge, const Stake *stake) {
    report_finding(
        judge, FINDING_NO_TENSOR_CORES, stake, "Matrix math does not use tensor cores",
        memory_format(
            "%s multiply without tensor cores, most of all %s. At %.3g times the speed they would save %s.",
            say_count(stake->count, "kernel", "kernels").text,
            say_name(judge, stake_largest(stake)->name).text,
            ratio_of(judge->inquiry->rules->limits[LIMIT_TENSOR_CORE_SPEED_PERCENT], 100),
            say_share(judge, stake->ns).text),
        "Use 16-bit floats (torch.autocast) or, from Ampere on, TF32 (torch.set_float32_matmul_precision(\"high\")), "
        "with sizes that are multiples of 8. Check the model's accuracy afterwards.");
}

void judge_kernels(Judge *judge) {
    Kernels kernels = {.judge = judge,
                       .chains = memory_new(judge->analysis->trace->tracks.count, sizeof(Chain))};
    gather_kernels(&kernels);
    if (pool_count(&kernels.chain_names) && reaches(judge, kernels.fusion.ns, LIMIT_LEAST_PERCENT))
        report_fusion(&kernels);
    if (reaches(judge, kernels.layout.ns, LIMIT_LEAST_PERCENT))
        report_layout(judge, &kernels.layout);

    if (reaches(judge, kernels.few_blocks.ns, LIMIT_LEAST_PERCENT))
        report_few_blocks(judge, &kernels.few_blocks);
    else if (device_of(judge)->multiprocessors <= 0 || kernels.gridless_ns * 2 > kernels.compute_ns)
        give_outcome(judge, FINDING_LOW_PARALLELISM, OUTCOME_CANNOT_TELL,
                     "the trace lacks grid sizes or the GPU's multiprocessor count");

    bool is_plain = reaches(judge, kernels.plain_math.ns, LIMIT_LEAST_PERCENT);
    if (is_plain && device_of(judge)->name)
        report_plain_math(judge, &kernels.plain_math);
    else if (is_plain)
        give_outcome(judge, FINDING_NO_TENSOR_CORES, OUTCOME_CANNOT_TELL, "the trace does not name the GPU");

    stake_free(&kernels.fusion);
    stake_free(&kernels.layout);
    stake_free(&kernels.few_blocks);
    stake_free(&kernels.plain_math);
    pool_free(&kernels.chain_names);
    free(kernels.chains);
}
