#include "base/text.h"
#include "base/units.h"
#include "dlperf/hotspots.h"

#include <string.h>

void append_short_function_name(Buffer *out, const char *name) {
    size_t before = out->count;
    if (strchr(name, '('))
        text_append_function_name(out, name);
    if (out->count == before)
        buffer_append_string(out, name);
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
