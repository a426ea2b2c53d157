#include "dlperf/listing.h"

#include "base/progress.h"
#include "import/import.h"
#include "profile/cache.h"
#include "profile/user_files.h"
#include "store/store.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

struct Listing {
    ARRAY(ListedFile) files;
    Rules rules; /* part of the cache's key */
};

static const char stored_format[] = "profile";

bool is_plain_folder(const char *path) {
    struct stat status;
    return strcmp(path, "-") != 0 && !stat(path, &status) && S_ISDIR(status.st_mode) &&
           !import_format_of(path);
}

/* Pipes and devices are left alone: reading one could block, or take someone's bytes. */
static void add_file(Listing *listing, const char *folder, const char *name) {
    ListedFile file = {
        .path = memory_format("%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/", name)};
    file.name = strrchr(file.path, '/') + 1;
    struct stat status;
    if (!stat(file.path, &status) && (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode))) {
        file.format = store_recognises(file.path) ? stored_format : import_format_of(file.path);
        file.modified_s = status.st_mtime;
        file.size = S_ISDIR(status.st_mode) ? UNKNOWN : status.st_size;
        if (file.format || S_ISDIR(status.st_mode)) {
            array_push(&listing->files, file);
            return;
        }
    }
    free(file.path);
}

static int by_name(const void *left, const void *right) {
    return strverscmp(((const ListedFile *)left)->name, ((const ListedFile *)right)->name);
}

Listing *listing_open(const char *folder, const char *rules_path, Error *error) {
    DIR *entries = opendir(folder);
    if (!entries) {
        error_format(error, "%s: cannot list: %s; check the path", folder, strerror(errno));
        return NULL;
    }
    Listing *listing = memory_new(1, sizeof *listing);
    bool ok = load_rules(&listing->rules, rules_path, error);
    for (const struct dirent *entry; ok && (entry = readdir(entries));) {
        if (*entry->d_name != '.')
            add_file(listing, folder, entry->d_name);
        progress_report("listing", 0, 0);
        ok = !progress_cancelled() || error_set(error, CANCELLED);
    }
    progress_end();
    closedir(entries);
    array_sort(&listing->files, by_name);
    if (ok)
        return listing;
    listing_close(listing);
    return NULL;
}

void listing_forget_preview(Listing *listing, size_t index) {
    ListedFile *file = &listing->files.items[index];
    free(file->preview.command);
    free(file->preview.gpu);
    free(file->preview.failure);
    file->preview = (Preview){0};
    file->previewed = false;
}

void listing_close(Listing *listing) {
    if (!listing)
        return;
    for (size_t i = 0; i < listing->files.count; i++) {
        listing_forget_preview(listing, i);
        free(listing->files.items[i].path);
    }
    array_free(&listing->files);
    rules_free(&listing->rules);
    free(listing);
}

size_t listing_count(const Listing *listing) {
    return listing->files.count;
}

const ListedFile *listing_file(const Listing *listing, size_t index) {
    return &listing->files.items[index];
}

/* "4 x NVIDIA H100", or the first one's name and how many others there are. */
static char *describe_gpus(Profile *profile) {
    const Catalog *catalog = profile_catalog(profile);
    size_t count = catalog->devices.count;
    if (!count)
        return NULL;
    StringId first = catalog->devices.items[0].name;
    if (!first && count > 1)
        return memory_format("%zu GPUs", count);
    const char *name = first ? profile_string(profile, first) : "GPU";
    array_each (device, &catalog->devices)
        if (device->name != first)
            return memory_format("%s + %zu", name, count - 1);
    return count > 1 ? memory_format("%zu x %s", count, name) : memory_copy_string(name);
}

static Preview read_preview(Profile *profile) {
    const Catalog *catalog = profile_catalog(profile);
    const Run *run = &catalog->run;
    Preview preview = {
        .known = true,
        .complete = run->complete,
        .synthetic = run->synthetic,
        .command = run->command ? memory_copy_string(profile_string(profile, run->command)) : NULL,
        .gpu = describe_gpus(profile),
        .duration_ns = run->stated_layers && !run->events ? UNKNOWN : run->duration_ns,
    };
    /* A mean, since a sum over many devices could overflow. */
    Totals totals = store_device_totals(profile);
    array_each (device, &totals.devices)
        for (int part = 0; part < GPU_PART_COUNT; part++)
            preview.account.ns[part] += device->window.ns[part] / (int64_t)totals.devices.count;
    totals_free(&totals);
    if (profile_failure(profile))
        preview.failure = memory_copy_string(profile_failure(profile));
    return preview;
}

const Preview *listing_preview(Listing *listing, size_t index) {
    ListedFile *file = &listing->files.items[index];
    if (file->previewed)
        return &file->preview;
    bool stored = file->format == stored_format;
    char *cached = file->format && !stored ? cache_path_for(file->path, &listing->rules) : NULL;
    Error error;
    Profile *profile = stored || cached ? store_open(stored ? file->path : cached, &error) : NULL;
    file->preview = profile ? read_preview(profile) : (Preview){.duration_ns = UNKNOWN};
    if (stored && !profile)
        file->preview.failure = memory_copy_string(error.message);
    file->previewed = true;
    profile_close(profile);
    free(cached);
    return &file->preview;
}

bool listing_preview_all(Listing *listing) {
    for (size_t i = 0; i < listing->files.count && !progress_cancelled(); i++) {
        listing_preview(listing, i);
        progress_report("reading", i, listing->files.count);
    }
    return !progress_cancelled();
}
