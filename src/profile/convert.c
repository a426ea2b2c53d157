#include "profile/convert.h"

#include "base/buffer.h"
#include "base/progress.h"
#include "profile/merge.h"
#include "store/store.h"

#include <errno.h>
#include <locale.h>
#include <malloc.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { LARGEST_RULES_FILE = 1 << 20, OWN_MAPPING_BYTES = 1 << 20 };

char *user_folder(const char *variable, const char *under_home) {
    const char *folder = getenv(variable), *home = getenv("HOME");
    if (folder && *folder == '/')
        return memory_format("%s/dlperf-tui", folder);
    return home && *home ? memory_format("%s/%s/dlperf-tui", home, under_home) : NULL;
}

static bool extend_from_file(Rules *rules, const char *path, Error *error) {
    FILE *file = fopen(path, "rbe");
    if (!file)
        return error_set(error, "%s: cannot open the rules: %s; check the path", path, strerror(errno));
    char *text = memory_new(LARGEST_RULES_FILE, 1);
    size_t length = fread(text, 1, LARGEST_RULES_FILE, file);
    bool ok;
    if (ferror(file))
        ok = error_set(error, "%s: cannot read the rules: %s; check the path", path, strerror(errno));
    else if (length == LARGEST_RULES_FILE)
        ok = error_set(error, "%s: a rules file must be under 1 MiB; check the path", path);
    else
        ok = rules_extend(rules, path, text, length, error);
    fclose(file);
    free(text);
    return ok;
}

bool load_rules(Rules *rules, const char *path, Error *error) {
    char *folder = user_folder("XDG_CONFIG_HOME", ".config");
    char *own = folder ? memory_format("%s/rules.yaml", folder) : NULL;
    bool ok = rules_init(rules, error) &&
              (!own || access(own, F_OK) || extend_from_file(rules, own, error)) &&
              (!path || extend_from_file(rules, path, error));
    free(own);
    free(folder);
    return ok;
}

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
