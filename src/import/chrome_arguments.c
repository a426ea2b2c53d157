/* What is kept of an event's `args`. */
#include "import/chrome.h"

static const JsonValue **place_for(Arguments *args, const JsonValue *key) {
    switch (key->text[0]) {
    case 'b':
        return json_is(key, "bytes") ? &args->bytes : json_is(key, "block") ? &args->block : NULL;
    case 'c':
        return json_is(key, "correlation") || json_is(key, "correlation_id") ? &args->correlation
               : json_is(key, "captured in")                                 ? &args->captured_in
                                                                             : NULL;
    case 'd':
        return json_is(key, "device")          ? &args->device
               : json_is(key, "domain")        ? &args->domain
               : json_is(key, "dlperf flags")  ? &args->flags
               : json_is(key, "dlperf module") ? &args->is_module
                                               : NULL;
    case 'f':
        return json_is(key, "flops") ? &args->flops : NULL;
    case 'g':
        return json_is(key, "grid") ? &args->grid : NULL;
    case 'k':
        return json_is(key, "kernel_details") ? &args->xla_details : NULL;
    case 'm':
        return json_is(key, "memcpy_details") || json_is(key, "memset_details") ? &args->xla_details : NULL;
    case 'r':
        return json_is(key, "registers per thread") ? &args->registers : NULL;
    case 's':
        return json_is(key, "stream")          ? &args->stream
               : json_is(key, "shared memory") ? &args->shared
               : json_is(key, "shapes")        ? &args->shapes
                                               : NULL;
    case 'C':
        return json_is(key, "Concrete Inputs") ? &args->concrete_inputs : NULL;
    case 'F':
        return json_is(key, "Fwd thread id") ? &args->forward_thread : NULL;
    case 'I':
        return json_is(key, "Input Dims") || json_is(key, "Input dims") ? &args->dimensions : NULL;
    case 'S':
        return json_is(key, "Sequence number") ? &args->sequence : NULL;
    default:
        return NULL;
    }
}

Arguments chrome_gather_arguments(const JsonValue *object) {
    Arguments args = {0};
    if (!object || object->type != JSON_OBJECT)
        return args;
    for (const JsonValue *key = json_first(object); key < json_end(object); key = json_next_key(key)) {
        const JsonValue **place = place_for(&args, key);
        if (place)
            *place = key + 1;
    }
    return args;
}

static void read_dimensions(const JsonValue *array, uint32_t dimensions[3]) {
    if (array && array->type == JSON_ARRAY && array->size == 4)
        for (int i = 0; i < 3; i++)
            dimensions[i] = (uint32_t)json_integer(&json_first(array)[i], 0);
}

static void append_shape(Buffer *out, const JsonValue *value) {
    if (value->type != JSON_ARRAY) {
        bool is_number = value->type == JSON_NUMBER || json_integer(value, UNKNOWN) != UNKNOWN;
        buffer_append(out, value->text, is_number ? value->length : 0);
        return;
    }
    array_push(out, '[');
    each_item (item, value) {
        buffer_append(out, ",", item > json_first(value));
        append_shape(out, item);
    }
    array_push(out, ']');
}

/* Scalars have the shape [], and are left out. */
static StringId read_shapes(Chrome *chrome, const JsonValue *inputs) {
    if (!inputs || inputs->type != JSON_ARRAY)
        return 0;
    Buffer *text = &chrome->scratch;
    text->count = 0;
    each_item (input, inputs) {
        if (input->type != JSON_ARRAY || input->size == 1)
            continue;
        buffer_append(text, " ", text->count > 0);
        append_shape(text, input);
    }
    return trace_string(chrome->trace, buffer_text(text));
}

/* The number at `index` in the list after `key`, or 0. */
static int64_t number_after(const char *text, const char *key, int index) {
    const char *at = strstr(text, key);
    if (!at)
        return 0;
    char *end;
    int64_t number = strtoll(at + strlen(key), &end, 10);
    for (; index; index--)
        number = *end == ',' ? strtoll(end + 1, &end, 10) : 0;
    return MAX(number, 0);
}

/* "regs:32 static_shared:0 dynamic_shared:0 grid:4,1,1 block:256,1,1", or "kind_src:pinned size:1024". */
static void read_xla_details(Chrome *chrome, const JsonValue *value, Detail *detail) {
    chrome->scratch.count = 0;
    buffer_append(&chrome->scratch, value->text, value->length);
    const char *text = buffer_text(&chrome->scratch);
    detail->bytes = number_after(text, "size:", 0) | number_after(text, "num_bytes:", 0);
    detail->registers = (uint32_t)number_after(text, "regs:", 0);
    detail->shared_bytes = (uint32_t)number_after(text, "static_shared:", 0) +
                           (uint32_t)number_after(text, "dynamic_shared:", 0);
    for (int i = 0; i < 3; i++) {
        detail->grid[i] = (uint32_t)number_after(text, "grid:", i);
        detail->block[i] = (uint32_t)number_after(text, "block:", i);
    }
}

static void read_exported(Chrome *chrome, const Arguments *args, Detail *detail) {
    int64_t captured_in = json_integer(args->captured_in, 0);
    detail->shapes = chrome_string(chrome, args->shapes);
    detail->domain = chrome_string(chrome, args->domain);
    if (captured_in > 0 && (size_t)captured_in <= chrome->captured_ranges.count)
        detail->captured_in = 1 + chrome->captured_ranges.items[captured_in - 1];
}

uint32_t chrome_read_detail(Chrome *chrome, const JsonValue *name, const Arguments *args) {
    if (!args->bytes && !args->grid && !args->dimensions && !args->flops && !args->xla_details &&
        !chrome->is_export)
        return 0;
    int64_t flops = json_integer(args->flops, 0);
    Detail detail = {
        .bytes = json_integer(args->bytes, 0),
        .flops = flops > 0 ? flops : chrome_operator_flops(name, args),
        .registers = (uint32_t)json_integer(args->registers, 0),
        .shared_bytes = (uint32_t)json_integer(args->shared, 0),
        .shapes = read_shapes(chrome, args->dimensions),
    };
    read_dimensions(args->grid, detail.grid);
    read_dimensions(args->block, detail.block);
    if (args->xla_details)
        read_xla_details(chrome, args->xla_details, &detail);
    if (chrome->is_export)
        read_exported(chrome, args, &detail);
    return trace_detail(chrome->trace, &detail);
}
