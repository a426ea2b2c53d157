#include "bench/results_dir.h"

#include "base/pool.h"
#include "bench/bench_report.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LONGEST_NAME = 160, WIDTH_IN_THE_FILE = 200 };

/* A failure shows when something is written there. */
static void make_parents(char *path) {
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0777);
        *slash = '/';
    }
}

bool results_dir_prepare(const char *folder, Error *error) {
    static const char *const ours[] = {"results.txt", "results.json", "timings", "profiles"};
    for (size_t i = 0; i < LENGTH(ours); i++) {
        char *path = memory_format("%s/%s", folder, ours[i]);
        make_parents(path);
        bool taken = !access(path, F_OK);
        free(path);
        if (taken)
            return error_set(error, "%s: it already holds %s; name a new folder", folder, ours[i]);
    }
    char *inside = memory_format("%s/.", folder);
    bool ok =
        !access(inside, W_OK) ||
        error_set(error, "%s: cannot keep results there: %s; name another folder", folder, strerror(errno));
    free(inside);
    return ok;
}

/* Percent-encoded, so that different names stay different and none can leave the folder. */
static void append_encoded(Buffer *out, const char *text) {
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.";
    for (; *text; text++) {
        if (strchr(plain, *text) && (out->count || *text != '.'))
            array_push(out, *text);
        else
            buffer_printf(out, "%%%02X", (unsigned char)*text);
    }
}

/* "cudnn,model=small". */
static Buffer file_name_of(const Plan *plan, const Case *own) {
    Buffer name = {0};
    append_encoded(&name, own->configuration->name.text);
    for (size_t i = 0; i < plan->matrix.count; i++) {
        buffer_printf(&name, ",%s=", plan->matrix.items[i].name.text);
        append_encoded(&name, case_parameter(plan, own, i));
    }
    if (name.count > LONGEST_NAME) {
        uint64_t hash = hash_bytes(name.items, name.count);
        name.count = LONGEST_NAME;
        buffer_printf(&name, "~%016" PRIx64, hash);
    }
    return name;
}

char *results_profile_path(const char *folder, const Plan *plan, const Case *own) {
    Buffer name = file_name_of(plan, own);
    char *path = memory_format("%s/profiles/%s,batch=%" PRId64 "/%" PRId64 ".dlperf", folder,
                               buffer_text(&name), own->batch_size, own->processes + 1);
    array_free(&name);
    make_parents(path);
    return path;
}

static int64_t sample_at(const Samples *samples, size_t run, size_t index) {
    if (run >= samples->run_ends.count)
        return UNKNOWN;
    index += run ? samples->run_ends.items[run - 1] : 0;
    return index < samples->run_ends.items[run] ? samples->times.items[index] : UNKNOWN;
}

/* A row for each iteration after warm-up, and a column for each batch size. `first` has the first size. */
static void print_timings(FILE *out, const Plan *plan, const Case *first) {
    size_t sizes = plan->batch_sizes.count, stride = plan->configurations.count, runs = 0;
    fputs("repeat,iteration", out);
    for (size_t i = 0; i < sizes; i++) {
        fprintf(out, ",batch_%" PRId64 "_ns", first[i * stride].batch_size);
        runs = MAX(runs, first[i * stride].samples.run_ends.count);
    }
    fputc('\n', out);
    Buffer row = {0};
    for (size_t run = 0, index = 0; run < runs;) {
        bool any = false;
        row.count = 0;
        for (size_t i = 0; i < sizes; i++) {
            int64_t ns = sample_at(&first[i * stride].samples, run, index);
            array_push(&row, ',');
            if (ns != UNKNOWN)
                buffer_printf(&row, "%" PRId64, ns);
            any |= ns != UNKNOWN;
        }
        if (any)
            fprintf(out, "%zu,%zu%s\n", run + 1, (size_t)plan->warmup.value + index + 1, buffer_text(&row));
        index = any ? index + 1 : 0;
        run += !any;
    }
    array_free(&row);
}

/* The timings of `first` and its other batch sizes, or without it the report. Frees the path. */
static bool write_file(char *path, const Bench *bench, const Case *first, ReportFormat format, Error *error) {
    make_parents(path);
    FILE *file = fopen(path, "we");
    bool ok = file && (first || bench_report_write(file, bench, format, WIDTH_IN_THE_FILE, error));
    if (ok && first)
        print_timings(file, bench->plan, first);
    ok = ok && !ferror(file);
    if ((file && fclose(file)) || !ok)
        ok = error_set(error, "%s: cannot write: %s; check the folder and its space", path, strerror(errno));
    free(path);
    return ok;
}

bool results_dir_write(const char *folder, const Bench *bench, Error *error) {
    bool ok = write_file(memory_format("%s/results.txt", folder), bench, NULL, FORMAT_TEXT, error) &&
              write_file(memory_format("%s/results.json", folder), bench, NULL, FORMAT_JSON, error);
    array_each (own, &bench->cases) {
        if (!ok || own->batch_size != bench->plan->batch_sizes.items->value)
            continue;
        Buffer name = file_name_of(bench->plan, own);
        ok = write_file(memory_format("%s/timings/%s.csv", folder, buffer_text(&name)), bench, own,
                        FORMAT_CSV, error);
        array_free(&name);
    }
    return ok;
}
