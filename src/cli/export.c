#include "base/pending_file.h"
#include "base/progress.h"
#include "cli/cli.h"
#include "dlperf/profile.h"
#include "export/chrome.h"
#include "export/folded.h"
#include "store/store.h"

#include <errno.h>
#include <string.h>

typedef struct {
    const char *name;
    /* `path` is the input's, for errors. The caller checks `out`. */
    bool (*write)(FILE *out, Profile *profile, const char *path, Error *error);
} ExportFormat;

static bool write_chrome(FILE *out, Profile *profile, const char *path, Error *error) {
    Trace trace;
    trace_init(&trace);
    bool ok = store_read_trace(profile, &trace, error) &&
              (trace_finish(&trace, error) || error_set(error, "%s: %s", path, error->message));
    if (ok && !trace.events.count && trace.stated_layers.count)
        ok = error_set(error, "%s: its layers have no timestamps to draw; 'dlperf-tui report' lists them",
                       path);
    if (ok) {
        trace_name_thread_counters(&trace);
        export_chrome(out, &trace);
    }
    trace_free(&trace);
    return ok;
}

static bool write_folded(FILE *out, Profile *profile, const char *path, Error *error) {
    if (!profile_catalog(profile)->sampling.samples)
        return error_set(error, "%s: it has no CPU samples; record it with 'dlperf-tui run --sample'", path);
    export_folded(out, profile, &ALL_SAMPLES);
    return !profile_failure(profile) || error_set(error, "%s", profile_failure(profile));
}

static const ExportFormat formats[] = {
    {"chrome", write_chrome},
    {"folded", write_folded},
};

static const ExportFormat *format_named(const char *name) {
    const char *names[LENGTH(formats)];
    for (size_t i = 0; i < LENGTH(formats); i++)
        names[i] = formats[i].name;
    return &formats[choose_word(&export_command, "--format", name, names, LENGTH(formats))];
}

static bool cannot_write(const char *output, Error *error) {
    return error_set(error, "%s: cannot write: %s; free some space or choose another place with -o", output,
                     strerror(errno));
}

static bool export_to(const PendingFile *file, const ExportFormat *format, Profile *profile, const char *path,
                      Error *error) {
    const char *name = file->path ? file->path : "standard output";
    FILE *out = file->path ? fopen(file->temporary_path, "we") : stdout;
    if (!out)
        return cannot_write(name, error);
    bool ok = format->write(out, profile, path, error);
    progress_end();
    if (ok && (fflush(out) || ferror(out)))
        ok = cannot_write(name, error);
    if (file->path && fclose(out) && ok)
        ok = cannot_write(name, error);
    return ok;
}

static int export_profile(int argc, char **argv) {
    static const struct option options[] = {
        {"format", required_argument, NULL, 'f'},
        {"output", required_argument, NULL, 'o'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    const ExportFormat *format = formats;
    const char *output = NULL;
    for (int option; (option = next_option(&export_command, argc, argv, ":ho:", options)) != -1;) {
        if (option == 'f')
            format = format_named(optarg);
        else
            output = strcmp(optarg, "-") ? optarg : NULL;
    }
    const char *path = single_file(&export_command, argc, argv);

    Error error;
    PendingFile file = {0};
    Profile *profile = NULL;
    /* The profile is opened first, because only one file can be pending and the cache may need it. */
    bool ok = check_inputs(&path, 1, output, &error) && (profile = profile_open(path, NULL, &error)) &&
              (!output || pending_file_create(&file, output, MAY_REPLACE, &error)) &&
              export_to(&file, format, profile, path, &error) &&
              (!output || pending_file_commit(&file, &error));
    if (ok && output)
        tell_user("saved %s", file.path);
    pending_file_free(&file);
    profile_close(profile);
    return ok ? STATUS_OK : fail(&error, STATUS_FAILURE);
}

const Command export_command = {
    "export",
    "Write a profile in a format that other tools open",
    "Usage: dlperf-tui export [OPTION...] FILE\n\n"
    "Writes a .dlperf profile, or any trace that dlperf-tui reads, for another tool.\n\n"
    "      --format NAME  chrome (default): Chrome trace JSON with launch flows, for Perfetto\n"
    "                     folded: CPU samples as one stack a line, for other flame graph tools\n"
    "  -o, --output FILE  where to save it (default: standard output)\n\n"
    "Examples:\n"
    "  dlperf-tui export --format chrome -o app.json app.dlperf\n"
    "  dlperf-tui export app.dlperf | gzip > app.json.gz\n",
    export_profile,
};
