#include "profile/merge.h"

#include "analysis/clocks.h"
#include "import/import.h"
#include "store/store.h"

static bool read_stored(const char *path, Trace *trace, Error *error) {
    Profile *profile = store_open(path, error);
    bool ok = profile && store_read_trace(profile, trace, error);
    profile_close(profile);
    return ok;
}

bool merge_inputs(const char *const *paths, size_t count, const Rules *rules, Trace *trace, Error *error) {
    for (size_t i = 0; i < count; i++) {
        trace->input += i > 0; /* a profile that was itself merged takes several numbers */
        if (!(store_recognises(paths[i]) ? read_stored(paths[i], trace, error)
                                         : import_input(paths[i], trace, error)))
            return false;
    }
    align_clocks(trace, rules);
    return trace_finish(trace, error) ||
           error_set(error, "%s%s: %s", paths[0], count > 1 ? " and the rest" : "", error->message);
}
