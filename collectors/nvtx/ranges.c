#include "nvtx/ranges.h"

#include "core/collector.h"
#include "core/writer.h"
#include "nvtx/names.h"

enum { OPEN_DOMAINS = 32 };

typedef struct {
    const void *domain;
    int depth;
} Stack;

/* Depths are kept even after collection stops: some programs pop only if the push gave one. The first
 * stack is the default domain's. The last is shared by any domains beyond the rest. */
static _Thread_local Stack stacks[OPEN_DOMAINS];

static Stack *stack_of(const void *domain) {
    if (!domain)
        return stacks;
    Stack *shared = stacks + OPEN_DOMAINS - 1, *vacant = shared;
    for (Stack *stack = stacks + 1; stack < shared; stack++) {
        if (stack->domain == domain)
            return stack;
        if (!stack->depth && vacant == shared && !shared->depth)
            vacant = stack;
    }
    vacant->domain = domain;
    return vacant;
}

/* The clock is read last, which keeps our own work outside the range that begins. */
static void record_annotation(SpoolKind kind, const void *domain, Text name, uint32_t range) {
    Text domain_name = name_of_handle(domain);
    Writer *writer =
        writer_begin(sizeof(SpoolAnnotation) + writer_text_size(name) + writer_text_size(domain_name));
    if (!writer)
        return;
    SpoolText domain_text = domain ? writer_text(writer, domain_name) : 0;
    SpoolAnnotation *annotation = writer_record(writer, kind, sizeof *annotation, name);
    annotation->domain = domain_text;
    annotation->range = range;
    annotation->time = now_ns();
    writer_commit(writer);
}

int range_push(const void *domain, Text name) {
    int depth = stack_of(domain)->depth++;
    record_annotation(SPOOL_PUSH, domain, name, 0);
    return depth;
}

int range_pop(const void *domain) {
    int64_t time = now_ns();
    Stack *stack = stack_of(domain);
    int depth = stack->depth ? --stack->depth : -1;
    Text domain_name = name_of_handle(domain);
    Writer *writer = writer_begin(sizeof(SpoolMoment) + writer_text_size(domain_name));
    if (writer) {
        SpoolMoment *pop =
            writer_record(writer, depth < 0 ? SPOOL_STRAY_POP : SPOOL_POP, sizeof *pop, domain_name);
        pop->time = time;
        writer_commit(writer);
    }
    return depth;
}

uint64_t range_start(const void *domain, Text name) {
    static _Atomic uint64_t last_id;
    uint64_t id = ++last_id;
    record_annotation(SPOOL_RANGE_START, domain, name, (uint32_t)id);
    return id;
}

void range_end(uint64_t id) {
    SpoolAnnotation end = {.time = now_ns(), .range = (uint32_t)id};
    if (id)
        writer_append(SPOOL_RANGE_END, &end, sizeof end, NULL);
}

void range_mark(const void *domain, Text name) {
    record_annotation(SPOOL_MARK, domain, name, 0);
}
