#include "profile/cache.h"

#include "base/buffer.h"
#include "base/pending_file.h"
#include "base/text.h"
#include "base/units.h"
#include "profile/user_files.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { DEFAULT_CAP_MIB = 4096, ABANDONED_AFTER_S = 24 * 60 * 60 };

static void append_identity(Buffer *key, const struct stat *file) {
    const int64_t identity[] = {(int64_t)file->st_dev, (int64_t)file->st_ino, file->st_size,
                                file->st_mtim.tv_sec,  file->st_mtim.tv_nsec, file->st_ctim.tv_sec,
                                file->st_ctim.tv_nsec};
    buffer_append(key, identity, sizeof identity);
}

static void make_folders(char *path) {
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
}

char *cache_path_for(const char *input, const Rules *rules) {
    struct stat file;
    if (!strcmp(input, "-") || stat(input, &file) || !S_ISREG(file.st_mode))
        return NULL;
    char *folder = user_folder("XDG_CACHE_HOME", ".cache");
    if (!folder)
        return NULL;

    Buffer key = {0};
    buffer_printf(&key, "%s %" PRIx64 " ", DLPERF_VERSION, rules->fingerprint);
    append_identity(&key, &file);
    /* Builds between releases share a version. */
    if (!stat("/proc/self/exe", &file))
        append_identity(&key, &file);
    char *path = memory_format("%s/%016" PRIx64 ".dlperf", folder, hash_bytes(key.items, key.count));
    make_folders(path);
    array_free(&key);
    free(folder);
    return path;
}

void cache_touch(const char *path) {
    utimensat(AT_FDCWD, path, NULL, 0);
}

typedef struct {
    char *name;
    struct timespec used;
    int64_t size;
} Entry;

static int newest_first(const void *left, const void *right) {
    const Entry *a = left, *b = right;
    return a->used.tv_sec != b->used.tv_sec ? COMPARE(b->used.tv_sec, a->used.tv_sec)
                                            : COMPARE(b->used.tv_nsec, a->used.tv_nsec);
}

static int64_t cap_in_bytes(void) {
    const char *setting = getenv("DLPERF_CACHE_MIB");
    int64_t mib;
    if (!setting || !parse_integer(setting, &mib) || mib < 0 || mib > INT32_MAX)
        mib = DEFAULT_CAP_MIB;
    return mib << 20;
}

static bool is_entry_name(const char *name) {
    return strspn(name, "0123456789abcdef") == 16 && !strcmp(name + 16, ".dlperf");
}

void cache_trim_around(const char *path) {
    const char *kept_name = strrchr(path, '/') + 1;
    char *folder_path = memory_format("%.*s", (int)(kept_name - path), path);
    DIR *folder = opendir(folder_path);
    free(folder_path);
    if (!folder)
        return;

    ARRAY(Entry) entries = {0};
    int64_t room = cap_in_bytes();
    for (const struct dirent *item; (item = readdir(folder));) {
        struct stat file;
        if (fstatat(dirfd(folder), item->d_name, &file, AT_SYMLINK_NOFOLLOW))
            continue;
        if (!strcmp(item->d_name, kept_name))
            room -= file.st_size;
        else if (is_entry_name(item->d_name))
            array_push(&entries, (Entry){memory_copy_string(item->d_name), file.st_mtim, file.st_size});
        else if (text_after(item->d_name, PENDING_FILE_PREFIX) &&
                 time(NULL) - file.st_mtime > ABANDONED_AFTER_S)
            unlinkat(dirfd(folder), item->d_name, 0);
    }
    array_sort(&entries, newest_first);
    array_each (entry, &entries) {
        room -= entry->size;
        if (room < 0)
            unlinkat(dirfd(folder), entry->name, 0);
        free(entry->name);
    }
    array_free(&entries);
    closedir(folder);
}
