#include "import/spool_stacks.h"

#include "base/progress.h"

#include <inttypes.h>
#include <string.h>

bool logged_stacks_add_code(LoggedStacks *stacks, const SpoolEntry *entry, const char *text) {
    if (entry->variety >= FUNCTION_KIND_COUNT)
        return false;
    const char *second = text + strlen(text) + 1;
    StringId first = trace_string(stacks->trace, text);
    LoggedCode code = {.function.kind = entry->variety};
    if (entry->variety == FUNCTION_NATIVE) {
        code.function.library = first;
        code.build_id = memory_copy_string(second);
    } else {
        code.function.name = first;
        code.function.file = trace_string(stacks->trace, second);
    }
    array_push(&stacks->codes, code);
    return true;
}

bool logged_stacks_add_frame(LoggedStacks *stacks, const SpoolEntry *entry) {
    if (entry->code >= stacks->codes.count ||
        (entry->caller != NO_ID && entry->caller >= stacks->frames.count))
        return false;
    array_push(&stacks->frames, (LoggedFrame){entry->caller, entry->code, entry->value, NO_ID});
    return true;
}

static Symbolizer *symbolizer_of(LoggedStacks *stacks, uint32_t id) {
    LoggedCode *code = &stacks->codes.items[id];
    if (code->was_opened)
        return code->symbolizer;
    code->was_opened = true;
    const char *path = trace_text(stacks->trace, code->function.library);
    char *copy = memory_format("%s/" SPOOL_CODE_COPY, stacks->folder, id);
    code->symbolizer = symbolizer_open(copy, code->build_id);
    if (!code->symbolizer)
        code->symbolizer = symbolizer_open(path, code->build_id);
    trace_anomaly(stacks->trace, "missing-library", !code->symbolizer && *path == '/',
                  "Some sampled code is shown as offsets, because its file is unreadable or has changed "
                  "(first: %s).",
                  path);
    free(copy);
    return code->symbolizer;
}

static void look_up(LoggedStacks *stacks, const LoggedFrame *frame) {
    Trace *trace = stacks->trace;
    CodePlaces found = symbolizer_find(symbolizer_of(stacks, frame->code), (uint64_t)frame->position);
    Function function = stacks->codes.items[frame->code].function;
    char *offset =
        memory_format("%s+0x%" PRIx64, basename(trace_text(trace, function.library)), found.function_start);
    array_each (place, &found.places) {
        function.name = trace_string(trace, place->name ? place->name : offset);
        function.file = place->file ? trace_string(trace, place->file) : 0;
        array_push(&stacks->places, (NamedPlace){function, place->line});
    }
    array_push(&stacks->place_ends, (uint32_t)stacks->places.count);
    free(offset);
    code_places_free(&found);
    progress_report("finding symbols", stacks->place_ends.count, 0);
}

static uint32_t name_frame(LoggedStacks *stacks, const LoggedFrame *frame, uint32_t caller) {
    CpuSamples *cpu = &stacks->trace->cpu;
    Function function = stacks->codes.items[frame->code].function;
    if (function.kind != FUNCTION_NATIVE)
        return cpu_samples_frame(cpu, caller, function, (uint32_t)frame->position, false);
    const int64_t key[] = {frame->code, frame->position};
    uint32_t address = pool_intern(&stacks->addresses, key, sizeof key);
    if (address == stacks->place_ends.count)
        look_up(stacks, frame);
    uint32_t first = address ? stacks->place_ends.items[address - 1] : 0;
    for (uint32_t i = first; i < stacks->place_ends.items[address]; i++)
        caller = cpu_samples_frame(cpu, caller, stacks->places.items[i].function,
                                   stacks->places.items[i].line, i > first);
    return caller;
}

uint32_t logged_stacks_name(LoggedStacks *stacks, uint32_t frame) {
    LoggedFrame *frames = stacks->frames.items;
    IdArray unnamed = {0};
    for (; frame != NO_ID && frames[frame].named == NO_ID; frame = frames[frame].caller)
        array_push(&unnamed, frame);
    uint32_t named = frame == NO_ID ? NO_ID : frames[frame].named;
    while (unnamed.count) {
        LoggedFrame *next = &frames[unnamed.items[--unnamed.count]];
        named = next->named = name_frame(stacks, next, named);
    }
    array_free(&unnamed);
    return named;
}

void logged_stacks_free(LoggedStacks *stacks) {
    array_each (code, &stacks->codes) {
        symbolizer_close(code->symbolizer);
        free(code->build_id);
    }
    array_free(&stacks->codes);
    array_free(&stacks->frames);
    pool_free(&stacks->addresses);
    array_free(&stacks->place_ends);
    array_free(&stacks->places);
}
