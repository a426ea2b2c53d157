#include "random_profile.h"

#include "base/pending_file.h"
#include "store/store.h"
#include "unit.h"

typedef struct {
    RandomProfile *subject;
    uint32_t threads[2], streams[4], counter;
    int64_t now, busy_until[4];
    uint32_t launches;
} Generator;

static int64_t draw(Generator *generator, int64_t limit) {
    return random_below(&generator->subject->random, limit);
}

static void add(Generator *generator, uint32_t track, EventKind kind, const char *name, int64_t start,
                int64_t end, uint32_t correlation) {
    Trace *trace = &generator->subject->trace;
    trace_add(trace, (Event){start, end, trace_string(trace, name), 0, correlation, track, kind,
                             correlation ? FLAG_CORRELATED : 0});
}

static void launch(Generator *generator, uint32_t thread) {
    static const struct {
        EventKind kind;
        const char *name;
    } operations[] = {{EVENT_KERNEL, "gemm"},       {EVENT_KERNEL, "relu"},      {EVENT_KERNEL, "conv2d"},
                      {EVENT_KERNEL, "ncclReduce"}, {EVENT_COPY, "Memcpy HtoD"}, {EVENT_MEMSET, "Memset"}};
    uint32_t correlation = ++generator->launches;
    bool graph = !draw(generator, 12);
    int64_t start = generator->now += draw(generator, 4);
    generator->now += 1 + draw(generator, 6);
    if (draw(generator, 20))
        add(generator, thread, EVENT_RUNTIME, graph ? "cudaGraphLaunch" : "cudaLaunchKernel", start,
            generator->now, correlation);
    trace_sample(&generator->subject->trace, generator->counter, start - draw(generator, 2),
                 draw(generator, 1000000));
    for (int64_t left = graph ? 1 + draw(generator, 6) : 1; left; left--) {
        int64_t stream = draw(generator, 4), which = draw(generator, LENGTH(operations)),
                shift = draw(generator, 12) - 5;
        int64_t begin = MAX(generator->busy_until[stream], start) + shift;
        generator->busy_until[stream] = begin + draw(generator, draw(generator, 10) ? 30 : 300);
        add(generator, generator->streams[stream], operations[which].kind, operations[which].name, begin,
            generator->busy_until[stream], correlation);
    }
}

static void fill_range(Generator *generator, uint32_t thread, int depth) {
    static const struct {
        EventKind kind;
        const char *name;
    } ranges[] = {{EVENT_RANGE, "layer:Conv:c1"},
                  {EVENT_RANGE, "layer:ReLU:r1"},
                  {EVENT_RANGE, "predict:net"},
                  {EVENT_MODULE, "nn.Module: Linear_0"},
                  {EVENT_MODULE, "nn.Module: Block_1"},
                  {EVENT_OPERATOR, "aten::mm"},
                  {EVENT_OPERATOR, "aten::add"},
                  {EVENT_PYTHON, "model.py(1): f"},
                  {EVENT_RANGE, "work"},
                  {EVENT_RUNTIME, "cudaDeviceSynchronize"}};
    for (int64_t children = draw(generator, 4); children; children--) {
        if (depth >= 4 || !draw(generator, 3)) {
            launch(generator, thread);
            continue;
        }
        int64_t which = draw(generator, LENGTH(ranges)), start = generator->now += draw(generator, 3);
        if (ranges[which].kind != EVENT_RUNTIME)
            fill_range(generator, thread, depth + 1);
        generator->now += draw(generator, 8);
        int64_t overhang = draw(generator, 15) ? 0 : draw(generator, 20);
        add(generator, thread, ranges[which].kind, ranges[which].name, start, generator->now + overhang, 0);
    }
}

static void generate(RandomProfile *subject, int launches) {
    Trace *trace = &subject->trace;
    uint32_t process = trace_add_process(trace, 1);
    Generator generator = {
        subject, {trace_thread(trace, process, 1), trace_thread(trace, process, 2)}, .now = 1000};
    for (int i = 0; i < 4; i++)
        generator.streams[i] = trace_stream(trace, process, trace_device(trace, 0, 0, i / 3), 0, i);
    generator.counter = trace_counter(trace, COUNTER_MEMORY, 0);
    while (generator.launches < (uint32_t)launches) {
        int64_t start = generator.now += draw(&generator, draw(&generator, 60) ? 20 : 200000);
        fill_range(&generator, generator.threads[0], 0);
        fill_range(&generator, generator.threads[1], 2);
        if (draw(&generator, 8))
            add(&generator, generator.threads[0], EVENT_RANGE, "iteration", start, ++generator.now, 0);
    }
}

void random_profile_init(RandomProfile *subject, uint64_t seed, int launches) {
    subject->random = seed;
    trace_init(&subject->trace);
    generate(subject, launches);
    random_profile_store(subject);
}

void random_profile_store(RandomProfile *subject) {
    Error error;
    Rules rules;
    PendingFile file;
    assert_true(trace_finish(&subject->trace, &error));
    assert_true(rules_init(&rules, &error));
    analyse(&subject->analysis, &subject->trace, &rules);
    rules_free(&rules);
    assert_true(pending_file_create(&file, "random.dlperf", NEVER_REPLACE, &error));
    assert_true(store_write(&subject->analysis, file.temporary_path, file.path, &error));
    subject->profile = store_open(file.temporary_path, &error);
    pending_file_free(&file);
    assert_non_null(subject->profile);
}

void random_profile_free(RandomProfile *subject) {
    assert_null(profile_failure(subject->profile));
    profile_close(subject->profile);
    analysis_free(&subject->analysis);
    trace_free(&subject->trace);
}
