#include "profile/convert.h"

#include "base/progress.h"
#include "profile/merge.h"
#include "store/store.h"

#include <locale.h>
#include <malloc.h>

enum { OWN_MAPPING_BYTES = 1 << 20 };

bool convert_inputs(const char *const *paths, size_t count, const Rules *rules, const PendingFile *output,
                    Error *error) {
    /* Left to adapt, glibc keeps large freed arrays in its heap, which adds a third to the peak. */
    mallopt(M_MMAP_THRESHOLD, OWN_MAPPING_BYTES);
    /* Names must match alike in every locale, and the TUI has adopted the user's by now. */
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL), before = uselocale(plain);
    Trace trace;
    trace_init(&trace);
    bool ok = merge_inputs(paths, count, rules, &trace, error);
    if (ok) {
        Analysis analysis;
        analyse(&analysis, &trace, rules);
        ok = store_write(&analysis, output->temporary_path, output->path, error);
        analysis_free(&analysis);
    }
    trace_free(&trace);
    progress_end();
    uselocale(before);
    freelocale(plain);
    return ok;
}
