#include "record/python_hook.h"

#include "base/error.h"
#include "dlperf/spool_python.h"

#include <string.h>
#include <unistd.h>

static bool is_usable(const char *folder) {
    if (access(folder, R_OK | X_OK))
        tell_user("%s is missing, so Python's layers will have no names; install dlperf-tui again", folder);
    else if (strchr(folder, ':'))
        tell_user("%s: PYTHONPATH cannot hold a colon, so Python's layers will have no names; install "
                  "dlperf-tui in another folder",
                  folder);
    else
        return true;
    return false;
}

void python_hook_add(Environment *environment, const char *collector, PythonLevel level) {
    static const char *const levels[] = {[PYTHON_LAYERS] = "layers",
                                         [PYTHON_OFF] = "off",
                                         [PYTHON_NETWORKS] = "networks",
                                         [PYTHON_OPERATORS] = "operators"};
    array_push(environment, memory_format(SPOOL_PYTHON_VARIABLE "=%s", levels[level]));
    char *folder = memory_format("%.*s/python", (int)(strrchr(collector, '/') - collector), collector);
    /* An empty entry would stand for the current folder. */
    const char *path = getenv("PYTHONPATH");
    if (level != PYTHON_OFF && is_usable(folder))
        array_push(environment,
                   memory_format("PYTHONPATH=%s%s%s", folder, path && *path ? ":" : "", path ? path : ""));
    free(folder);
}
