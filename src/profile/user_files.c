#include "profile/user_files.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { LARGEST_RULES_FILE = 1 << 20 };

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
