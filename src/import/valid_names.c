#include "import/valid_names.h"

#include "base/text.h"

StringId valid_name(Trace *trace, StringId id) {
    const char *text = trace_text(trace, id), *at = text;
    while (*at && (unsigned char)*at < 0x80)
        at++;
    if (!*at)
        return id;
    Buffer valid = {0};
    for (uint32_t character; (character = utf8_next(&text));)
        utf8_append(&valid, character);
    id = trace_string(trace, buffer_text(&valid));
    array_free(&valid);
    return id;
}

static bool replace(StringId *name, const IdArray *valid) {
    StringId old = *name;
    *name = valid->items[old];
    return *name != old;
}

void mend_names(Trace *trace, const char *path) {
    IdArray valid = {0};
    bool any = false;
    for (StringId id = 0, end = pool_count(&trace->strings); id < end; id++) {
        array_push(&valid, valid_name(trace, id));
        any |= *array_last(&valid) != id;
    }
    int64_t count = 0;
    if (any) {
        array_each (event, &trace->events)
            count += replace(&event->name, &valid);
        array_each (stated, &trace->stated_layers)
            count += replace(&stated->layer.name, &valid);
    }
    array_free(&valid);
    trace_anomaly(trace, "repaired-text", count, "Names in %s that are not valid UTF-8 were repaired.", path);
}
