#include "nvtx/open_ranges.h"

static DomainStack *stack_of(OpenRanges *open, const void *domain) {
    if (!domain)
        return open->stacks;
    DomainStack *shared = open->stacks + OPEN_DOMAINS - 1, *vacant = shared;
    for (DomainStack *stack = open->stacks + 1; stack < shared; stack++) {
        if (stack->domain == domain)
            return stack;
        if (!stack->depth && vacant == shared && !shared->depth)
            vacant = stack;
    }
    vacant->domain = domain;
    return vacant;
}

int open_ranges_push(OpenRanges *open, const void *domain, Text name) {
    DomainStack *stack = stack_of(open, domain);
    uint32_t place = open->count, serial = ++open->last_serial;
    if (stack->unnamed || place >= NAMED_OPEN_RANGES) {
        stack->unnamed++;
        return stack->depth++;
    }
    open->count = place + 1;
    OpenRange *range = &open->named[place];
    range->domain = domain;
    range->serial = serial;
    range->length = name.length < LONGEST_OPEN_NAME ? name.length : LONGEST_OPEN_NAME;
    text_copy(range->name, (Text){name.bytes, range->length});
    return stack->depth++;
}

int open_ranges_pop(OpenRanges *open, const void *domain) {
    DomainStack *stack = stack_of(open, domain);
    if (!stack->depth)
        return -1;
    if (stack->unnamed) {
        stack->unnamed--;
        return --stack->depth;
    }
    OpenRange *end = open->named + open->count, *after = end;
    while (after > open->named && after[-1].domain != domain)
        after--;
    if (after > open->named) {
        if (after < end)
            memmove(after - 1, after, (size_t)(end - after) * sizeof *after);
        open->count--;
    }
    return --stack->depth;
}

static uint64_t bit_of(int depth) {
    return depth >= 0 && depth < 64 ? UINT64_C(1) << depth : 0;
}

bool open_ranges_skip(OpenRanges *open, const void *domain, int depth) {
    stack_of(open, domain)->skipped |= bit_of(depth);
    return bit_of(depth);
}

bool open_ranges_take_skip(OpenRanges *open, const void *domain) {
    DomainStack *stack = stack_of(open, domain);
    uint64_t mark = stack->skipped & bit_of(stack->depth - 1);
    stack->skipped &= ~mark;
    return mark;
}
