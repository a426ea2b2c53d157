#include "base/progress.h"
#include "base/system.h"
#include "dlperf/profile.h"
#include "profile/cache.h"
#include "profile/convert.h"
#include "profile/user_files.h"
#include "store/store.h"

/* For pipes, folders and a cache that cannot be written. The open database outlives its name. */
static bool create_scratch(PendingFile *file, Error *error) {
    const char *folder = temporary_folder();
    char *path = memory_format("%s/dlperf-tui-scratch", folder);
    bool ok =
        pending_file_create(file, path, NEVER_REPLACE, error) ||
        error_set(error, "%s: cannot write a temporary file; set TMPDIR to a folder with space", folder);
    free(path);
    return ok;
}

static bool convert(const char *path, const Rules *rules, const PendingFile *output, Error *error) {
    return progress_is_watched() ? convert_in_child(path, rules, output, error)
                                 : convert_inputs(&path, 1, rules, output, error);
}

static Profile *open_trace(const char *path, const Rules *rules, Error *error) {
    char *cached = cache_path_for(path, rules);
    Profile *profile = cached ? store_open(cached, error) : NULL;
    if (profile) {
        cache_touch(cached);
    } else {
        PendingFile file = {0};
        bool caching = cached && pending_file_create(&file, cached, MAY_REPLACE, error);
        if ((caching || create_scratch(&file, error)) && convert(path, rules, &file, error))
            profile = store_open(file.temporary_path, error);
        if (profile && caching && pending_file_commit(&file, error))
            cache_trim_around(cached);
        pending_file_free(&file);
    }
    free(cached);
    return profile;
}

Profile *profile_open(const char *path, const char *rules_path, Error *error) {
    bool stored = store_recognises(path);
    if (stored && !rules_path)
        return store_open(path, error);
    Rules rules;
    Profile *profile = NULL;
    if (load_rules(&rules, rules_path, error))
        profile = stored ? store_open(path, error) : open_trace(path, &rules, error);
    if (profile && stored)
        tell_user("%s: --rules has no effect, because a stored profile was analysed when it was made", path);
    rules_free(&rules);
    return profile;
}
