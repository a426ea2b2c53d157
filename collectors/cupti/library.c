#include "cupti/library.h"

#include "core/collector.h"

#include <dlfcn.h>
#include <glob.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* What the libraries already in the process say about where its CUDA comes from. Empty where unknown. */
typedef struct {
    char cupti[PATH_MAX];
    char runtime_folder[PATH_MAX];
    char python_packages[PATH_MAX];
    int runtime_major;
} Clues;

static bool starts_with(const char *text, const char *prefix) {
    return !strncmp(text, prefix, strlen(prefix));
}

static bool names_library(const char *file, const char *stem) {
    /* Python wheels rename their copies to the like of libcupti-ae79a72e.so.12. */
    return starts_with(file, stem) && (file[strlen(stem)] == '.' || file[strlen(stem)] == '-');
}

static int note_clues(struct dl_phdr_info *object, size_t size, void *context) {
    (void)size;
    Clues *clues = context;
    const char *path = object->dlpi_name, *slash = path ? strrchr(path, '/') : NULL;
    if (!slash)
        return 0;
    if (!clues->cupti[0] && names_library(slash + 1, "libcupti"))
        snprintf(clues->cupti, PATH_MAX, "%s", path);
    if (!clues->runtime_folder[0] && names_library(slash + 1, "libcudart")) {
        snprintf(clues->runtime_folder, PATH_MAX, "%.*s", (int)(slash - path), path);
        const char *version = strstr(slash, ".so.");
        clues->runtime_major = version ? (int)strtol(version + strlen(".so."), NULL, 10) : 0;
    }
    const char *packages = strstr(path, "-packages/"); /* site-packages or dist-packages */
    if (!clues->python_packages[0] && packages)
        snprintf(clues->python_packages, PATH_MAX, "%.*s-packages", (int)(packages - path), path);
    return 0;
}

static void *open_library(const char *path, SpoolCupti *status) {
    void *library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    const char *cause = library ? NULL : dlerror();
    if (cause && strchr(path, '/')) {
        status->state = SPOOL_CUPTI_UNUSABLE;
        snprintf(status->detail, sizeof status->detail, "%s", cause);
    }
    return library;
}

/* Takes the newest copy of the wanted major version, or of any if that is 0. */
static void *open_in(const char *root, const char *folder, int major, SpoolCupti *status) {
    char pattern[PATH_MAX + 64], version[16] = "[0-9]";
    if (major)
        snprintf(version, sizeof version, "%d", major);
    if (!root || !*root)
        return NULL;
    snprintf(pattern, sizeof pattern, "%s/%slibcupti.so.%s*", root, folder, version);
    glob_t found;
    if (glob(pattern, 0, NULL, &found))
        return NULL;
    void *library = NULL;
    for (size_t i = found.gl_pathc; i > 0 && !library; i--)
        library = open_library(found.gl_pathv[i - 1], status);
    globfree(&found);
    return library;
}

static void *open_override(const char *path, SpoolCupti *status) {
    struct stat entry;
    bool is_folder = !stat(path, &entry) && S_ISDIR(entry.st_mode);
    void *library = is_folder ? open_in(path, "", 0, status) : open_library(path, status);
    if (!library && status->state != SPOOL_CUPTI_UNUSABLE) {
        status->state = SPOOL_CUPTI_UNUSABLE;
        snprintf(status->detail, sizeof status->detail, "%s: no libcupti there", path);
    }
    return library;
}

static void *search(const Clues *clues, int major, SpoolCupti *status) {
    const char *const places[][2] = {
        {clues->runtime_folder, ""},
        {clues->runtime_folder, "../../cuda_cupti/lib/"},
        {clues->runtime_folder, "../extras/CUPTI/lib64/"},
        {clues->python_packages, "nvidia/cu[0-9]*/lib/"},
        {clues->python_packages, "nvidia/cuda_cupti/lib/"},
        {getenv("CUDA_HOME"), "lib64/"},
        {getenv("CUDA_HOME"), "extras/CUPTI/lib64/"},
        {getenv("CUDA_PATH"), "lib64/"},
        {getenv("CUDA_PATH"), "extras/CUPTI/lib64/"},
        {"/usr/local/cuda", "lib64/"},
        {"/usr/local/cuda", "extras/CUPTI/lib64/"},
    };
    static const struct {
        int major;
        const char *name;
    } sonames[] = {{13, "libcupti.so.13"}, {12, "libcupti.so.12"}, {11, "libcupti.so.11.8"}};

    void *library = NULL;
    for (size_t i = 0; i < LENGTH(places) && !library; i++)
        library = open_in(places[i][0], places[i][1], major, status);
    for (size_t i = 0; i < LENGTH(sonames) && !library; i++)
        if (!major || major == sonames[i].major)
            library = open_library(sonames[i].name, status);
    return library;
}

static void *find_library(SpoolCupti *status) {
    static Clues clues; /* too large for the stack of an unknown thread */
    clues = (Clues){0};
    dl_iterate_phdr(note_clues, &clues);
    void *library = clues.cupti[0] ? dlopen(clues.cupti, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (library)
        return library;
    const char *override = getenv(CUPTI_OVERRIDE_VARIABLE);
    if (override && *override)
        return open_override(override, status);
    /* The driver can run the workload's runtime, so a CUPTI of that generation is not too new for it. */
    library = clues.runtime_major ? search(&clues, clues.runtime_major, status) : NULL;
    return library ? library : search(&clues, 0, status);
}

bool cupti_load(Cupti *cupti, SpoolCupti *status) {
    status->state = SPOOL_CUPTI_NOT_FOUND;
    void *library = find_library(status);
    if (!library)
        return false;
    struct link_map *loaded;
    if (!dlinfo(library, RTLD_DI_LINKMAP, &loaded))
        snprintf(status->path, sizeof status->path, "%s", loaded->l_name);

    const char *missing = NULL;
#define BIND_FUNCTION(name) \
    if (!(cupti->name = (__typeof__(cupti->name))dlsym(library, "cupti" #name))) \
        missing = "cupti" #name;
    CUPTI_FUNCTIONS(BIND_FUNCTION)
#undef BIND_FUNCTION
    cupti->ActivityEnableRuntimeApi = (CuptiApiSwitch)dlsym(library, "cuptiActivityEnableRuntimeApi");
    cupti->ActivityEnableDriverApi = (CuptiApiSwitch)dlsym(library, "cuptiActivityEnableDriverApi");
    dlerror(); /* the workload must not find our failure there */
    if (missing) {
        status->state = SPOOL_CUPTI_UNUSABLE;
        snprintf(status->detail, sizeof status->detail, "%.400s has no %s", status->path, missing);
        return false;
    }
    status->state = SPOOL_CUPTI_STARTING;
    status->detail[0] = '\0';
    cupti->GetVersion(&cupti->version);
    status->version = cupti->version;
    return true;
}
