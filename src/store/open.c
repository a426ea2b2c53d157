/* Opening a profile: checks its header, and loads its catalog. */
#include "base/sqlite_header.h"
#include "base/system.h"
#include "store/reader.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

typedef struct {
    uint8_t bytes[SQLITE_HEADER_SIZE];
    int64_t file_size;
    bool is_sqlite;
} Header;

/* Only regular files are read: a pipe would lose the bytes. */
static bool read_header(const char *path, Header *header) {
    *header = (Header){0};
    struct stat status;
    if (stat(path, &status))
        return false;
    errno = S_ISDIR(status.st_mode) ? EISDIR : ESPIPE;
    FILE *file = S_ISREG(status.st_mode) ? open_to_read(path) : NULL;
    if (!file)
        return false;
    size_t length = fread(header->bytes, 1, SQLITE_HEADER_SIZE, file);
    fclose(file);
    header->file_size = status.st_size;
    header->is_sqlite = length && !memcmp(header->bytes, SQLITE_MAGIC, MIN(length, sizeof SQLITE_MAGIC));
    return true;
}

bool store_recognises(const char *path) {
    Header header;
    return read_header(path, &header) && header.is_sqlite &&
           (header.file_size < SQLITE_HEADER_SIZE ||
            sqlite_header_field(header.bytes, SQLITE_APPLICATION_AT, 4) == STORE_APPLICATION_ID);
}

static bool check_header(const char *path, Error *error) {
    Header header;
    if (!read_header(path, &header))
        return error_set(error, "%s: cannot open: %s; check the path", path, strerror(errno));
    if (header.file_size >= SQLITE_HEADER_SIZE &&
        sqlite_header_field(header.bytes, SQLITE_APPLICATION_AT, 4) != STORE_APPLICATION_ID)
        return error_set(error, "%s: not a dlperf-tui profile; give a .dlperf file", path);
    int64_t version = sqlite_header_field(header.bytes, SQLITE_USER_VERSION_AT, 4),
            page_size = sqlite_header_field(header.bytes, SQLITE_PAGE_SIZE_AT, 2);
    if (version > STORE_FORMAT_VERSION)
        return error_set(error,
                         "%s: written by a newer dlperf-tui (format %lld; this one reads up to %d); upgrade "
                         "to open it",
                         path, (long long)version, STORE_FORMAT_VERSION);
    /* SQLite itself does not notice a cut inside the last page. */
    int64_t whole_size =
        (page_size == 1 ? 65536 : page_size) * sqlite_header_field(header.bytes, SQLITE_PAGE_COUNT_AT, 4);
    if (header.file_size < MAX(whole_size, SQLITE_HEADER_SIZE))
        return error_set(error, "%s: byte %lld: the profile is truncated; copy or record it again", path,
                         (long long)header.file_size);
    return true;
}

static void load_single_row(Profile *profile, const Table *table, void *row) {
    if (!reader_next_row(profile, table, reader_query(profile, table, "", NULL, 0), row))
        reader_fail(profile, "a row is missing");
}

/* In this order, each table's ids point into those before it. */
static void load_catalog(Profile *profile) {
    Catalog *catalog = &profile->catalog;
    load_single_row(profile, &run_table, &catalog->run);
    reader_load(profile, &anomaly_table, &catalog->anomalies);
    reader_load(profile, &process_table, &catalog->processes);
    reader_load(profile, &device_table, &catalog->devices);
    reader_load(profile, &track_table, &catalog->tracks);
    load_single_row(profile, &sampling_table, &catalog->sampling);
    reader_load(profile, &sampled_thread_table, &catalog->sampled_threads);
    reader_load(profile, &counter_table, &catalog->counters);
    reader_load(profile, &lane_table, &catalog->lanes);
    reader_load(profile, &network_table, &catalog->networks);
    reader_load(profile, &loop_table, &catalog->loops);
    load_single_row(profile, &outline_table, &catalog->outline);
    if (catalog->run.duration_ns >= LONGEST_PROFILE_NS)
        reader_fail(profile, "its duration is out of range");
    array_each (counter, &catalog->counters)
        if (counter->kind >= COUNTER_CPU_USE && counter->thread >= catalog->sampled_threads.count)
            reader_fail(profile, "a counter belongs to nothing");
    for (uint32_t lane = 0; lane < catalog->lanes.count; lane++)
        if ((catalog->lanes.items[lane].row >= ROW_STREAM) !=
            (catalog_lane_track(catalog, lane)->device != NO_ID))
            reader_fail(profile, "a row is on the wrong kind of track");
}

Profile *store_open(const char *path, Error *error) {
    if (!check_header(path, error))
        return NULL;
    Profile *profile = memory_new(1, sizeof *profile);
    profile->path = memory_copy_string(path);
    if (open_database(path, SQLITE_OPEN_READONLY, &profile->database) != SQLITE_OK) {
        reader_fail(profile, sqlite3_errmsg(profile->database));
    } else {
        /* Profiles are passed around, so nothing in one may run as code. One read transaction spares
         * every query a lock, which is slow on NFS. */
        sqlite3_db_config(profile->database, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
        sqlite3_db_config(profile->database, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
        sqlite3_exec(profile->database, "PRAGMA cache_size = -16384; BEGIN", NULL, NULL, NULL);
    }
    load_catalog(profile);
    if (!profile->failed)
        return profile;
    *error = profile->failure;
    profile_close(profile);
    return NULL;
}

void profile_close(Profile *profile) {
    if (!profile)
        return;
    array_each (prepared, &profile->prepared)
        sqlite3_finalize(prepared->statement);
    sqlite3_close(profile->database);
    Catalog *catalog = &profile->catalog;
    array_free(&catalog->anomalies);
    array_free(&catalog->processes);
    array_free(&catalog->devices);
    array_free(&catalog->tracks);
    array_free(&catalog->counters);
    array_free(&catalog->sampled_threads);
    array_free(&catalog->lanes);
    array_free(&catalog->networks);
    array_free(&catalog->loops);
    array_free(&profile->prepared);
    array_free(&profile->cached);
    pool_free(&profile->cache_keys);
    arena_free(&profile->arena);
    free(profile->path);
    free(profile);
}

const Catalog *profile_catalog(const Profile *profile) {
    return &profile->catalog;
}
