#include "shapes/call.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>

typedef struct {
    size_t to_skip;
    char path[PATH_MAX];
} Search;

static int copy_path(struct dl_phdr_info *object, size_t size, void *context) {
    (void)size;
    Search *search = context;
    if (search->to_skip--)
        return 0;
    snprintf(search->path, sizeof search->path, "%s", object->dlpi_name ? object->dlpi_name : "");
    return 1;
}

static bool is_ours(const void *function) {
    static const char anchor = 0;
    Dl_info found, own;
    return dladdr(function, &found) && dladdr(&anchor, &own) && found.dli_fbase == own.dli_fbase;
}

/* RTLD_NEXT cannot see what a plugin, such as a Python extension, has loaded for itself. Any object may hold
 * the function: wheels rename their libraries, cuDNN has sub-libraries, and plugins link statically.
 * One path is fetched at a time, because dlopen inside dl_iterate_phdr can deadlock. */
static void *find_in_any_object(const char *name) {
    for (size_t index = 0;; index++) {
        Search search = {.to_skip = index};
        if (!dl_iterate_phdr(copy_path, &search))
            return NULL;
        void *object = *search.path ? dlopen(search.path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
        void *function = object ? dlsym(object, name) : NULL;
        if (function && !is_ours(function))
            return function; /* the object stays open, as we keep its function */
        if (object)
            dlclose(object);
    }
}

void *real_function(const char *name, void *_Atomic *known) {
    void *function = *known;
    if (function)
        return function;
    int saved_errno = errno;
    function = dlsym(RTLD_NEXT, name);
    if (!function)
        function = find_in_any_object(name);
    dlerror();
    errno = saved_errno;
    *known = function;
    return function;
}
