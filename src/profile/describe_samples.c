#include "base/text.h"
#include "base/units.h"
#include "dlperf/hotspots.h"

#include <string.h>

/* A name such as "apply" or "operator()" says little without what it belongs to, so one scope is kept. */
void append_short_function_name(Buffer *out, const char *name) {
    if (!strchr(name, '(')) {
        buffer_append_string(out, name);
        return;
    }
    Buffer plain = {0};
    size_t starts[2] = {0}; /* of the last two parts */
    int depth = 0;
    for (const char *at = name; *at && !(!depth && text_after(at, " const") && !strstr(at, "::")); at++) {
        const char *symbol = depth ? NULL : text_after(at, "operator");
        if (symbol) {
            size_t length = text_after(symbol, "()") ? 2 : strspn(symbol, "<>=-+*/[]!&|");
            length += (size_t)(symbol - at) + (symbol[0] == ' ' ? strcspn(symbol, "(") : 0);
            buffer_append(&plain, at, length);
            at += length - 1;
        } else if (strchr("<({", *at)) {
            buffer_append_string(&plain, !depth++ && *at == '{' ? "lambda" : "");
        } else if (strchr(">)}", *at)) {
            depth -= depth > 0;
        } else if (!depth && (text_after(at, "::") || text_after(at, " const::"))) {
            at = strchr(at, ':') + 1;
            if (plain.count > starts[1]) { /* "(anonymous namespace)" has left nothing */
                buffer_append_string(&plain, "::");
                starts[0] = starts[1];
                starts[1] = plain.count;
            }
        } else if (!depth && *at == ' ' && at[1] != '<' && strchr(at, '(')) {
            starts[0] = starts[1] = plain.count; /* that was the return type */
        } else if (!depth && *at != ' ') {
            array_push(&plain, *at);
        }
    }
    buffer_append_string(out, plain.count > starts[0] ? buffer_text(&plain) + starts[0] : name);
    array_free(&plain);
}

const char *function_library_name(Profile *profile, const Function *function) {
    if (function->kind == FUNCTION_NATIVE)
        return basename(profile_string(profile, function->library));
    return function->kind == FUNCTION_PYTHON ? "Python" : profile_string(profile, function->name);
}

void describe_hardware(Buffer *out, const Sampling *sampling) {
    double per_cycle = hardware_ratio(sampling, HARDWARE_INSTRUCTIONS, HARDWARE_CYCLES);
    double cache = hardware_ratio(sampling, HARDWARE_CACHE_MISSES, HARDWARE_CACHE_REFERENCES);
    double branch = hardware_ratio(sampling, HARDWARE_BRANCH_MISSES, HARDWARE_BRANCHES);
    size_t before = out->count;
    if (per_cycle >= 0) {
        int64_t hundredths = (int64_t)(MIN(per_cycle, 1e6) * 100 + 0.5);
        buffer_printf(out, "%d.%02d instructions per cycle", (int)(hundredths / 100),
                      (int)(hundredths % 100));
    }
    if (cache >= 0)
        buffer_printf(out, "%s%s cache misses", out->count > before ? ", " : "",
                      format_percent(MIN(cache, 1), 1).text);
    if (branch >= 0)
        buffer_printf(out, "%s%s branch misses", out->count > before ? ", " : "",
                      format_percent(MIN(branch, 1), 1).text);
    if (out->count == before)
        buffer_append_string(out, "not available");
}
