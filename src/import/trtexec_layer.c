/* What TensorRT's engine inspector says about one layer. */
#include "import/trtexec.h"

#include <inttypes.h>

static const JsonValue *first_item(const JsonValue *list) {
    return list && list->type == JSON_ARRAY && list->size > 1 ? json_first(list) : NULL;
}

static StringId read_shapes(Trace *trace, const JsonValue *tensors) {
    Buffer text = {0};
    each_item (tensor, tensors) {
        const JsonValue *sizes = json_member(tensor, "Dimensions"), *first = first_item(sizes);
        each_item (size, sizes)
            buffer_printf(&text, "%s%" PRId64,
                          size > first ? ","
                          : text.count ? " ["
                                       : "[",
                          json_integer(size, -1));
        buffer_append(&text, "]", first != NULL);
    }
    StringId id = trace_string(trace, buffer_text(&text));
    array_free(&text);
    return id;
}

/* TensorRT 8 writes a sentence, "Channel major FP16 format where channel % 8 == 0", and 10 a word, "Half". */
static const char *data_type(const JsonValue *tensor) {
    static const char *const words[][2] = {
        {"BF16", "BF16"},   {"BFloat16", "BF16"}, {"FP16", "FP16"},  {"Half", "FP16"},   {"FP32", "FP32"},
        {"FP8", "FP8"},     {"FP4", "FP4"},       {"Float", "FP32"}, {"UInt8", "UINT8"}, {"Int8", "INT8"},
        {"Int32", "INT32"}, {"Int64", "INT64"},   {"Int4", "INT4"},  {"Bool", "BOOL"},
    };
    const JsonValue *format = json_member(tensor, "Datatype");
    format = format ? format : json_member(tensor, "Format/Datatype");
    if (!format || format->type != JSON_STRING)
        return NULL;
    char text[128] = "";
    memcpy(text, format->text, MIN(format->length, sizeof text - 1));
    for (size_t i = 0; i < LENGTH(words); i++)
        if (strcasestr(text, words[i][0]))
            return words[i][1];
    return NULL;
}

/* Of its first input, and of its first output too if that differs. */
static StringId read_precision(Trace *trace, const JsonValue *inputs, const JsonValue *outputs) {
    const char *from = data_type(first_item(inputs)), *to = data_type(first_item(outputs));
    if (!from || !to || !strcmp(from, to))
        return trace_string(trace, from ? from : to ? to : "");
    char *both = memory_format("%s to %s", from, to);
    StringId id = trace_string(trace, both);
    free(both);
    return id;
}

/* An engine built without --profilingVerbosity=detailed gives only names. */
bool trtexec_read_layer_info(Trtexec *trtexec, const JsonValue *entry) {
    Trace *trace = trtexec->trace;
    const JsonValue *inputs = json_member(entry, "Inputs"), *outputs = json_member(entry, "Outputs");
    const JsonValue *type = json_member(entry, "LayerType");
    Layer layer = {
        .name = trtexec_string(trtexec, entry->type == JSON_STRING ? entry : json_member(entry, "Name")),
        .type = trtexec_string(trtexec, type),
        .shape = read_shapes(trace, inputs),
        .output_shape = read_shapes(trace, outputs),
        .precision = read_precision(trace, inputs, outputs),
        .on_dla = json_is(type, "DLA") || json_is(json_member(entry, "ParameterType"), "DLA"),
    };
    if (layer.name)
        array_push(&trace->stated_layers, (StatedLayer){.layer = layer, .input = trace->input});
    return layer.name;
}
