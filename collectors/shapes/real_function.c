#include "shapes/call.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    const char *stem;
    char path[PATH_MAX];
} Search;

/* Python wheels rename their copies to the like of libcudnn-0a1b2c3d.so.9. */
static int match_library(struct dl_phdr_info *object, size_t size, void *context) {
    (void)size;
    Search *search = context;
    const char *slash = object->dlpi_name ? strrchr(object->dlpi_name, '/') : NULL;
    size_t length = strlen(search->stem);
    if (!slash || strncmp(slash + 1, search->stem, length) != 0 ||
        (slash[1 + length] != '.' && slash[1 + length] != '-'))
        return 0;
    snprintf(search->path, sizeof search->path, "%s", object->dlpi_name);
    return 1;
}

/* RTLD_NEXT cannot see a library that a plugin, such as a Python extension, has loaded for itself. */
void *real_function(Library library, const char *name, void *_Atomic *known) {
    static const char *const stems[] = {
        [CUDNN] = "libcudnn", [CUBLAS] = "libcublas", [CUBLAS_LT] = "libcublasLt"};
    void *function = *known;
    if (function)
        return function;
    int saved_errno = errno;
    function = dlsym(RTLD_NEXT, name);
    Search search = {.stem = stems[library]};
    if (!function && dl_iterate_phdr(match_library, &search)) {
        void *loaded =
            dlopen(search.path, RTLD_LAZY | RTLD_NOLOAD); /* never closed, as we keep its function */
        function = loaded ? dlsym(loaded, name) : NULL;
    }
    dlerror();
    errno = saved_errno;
    *known = function;
    return function;
}
