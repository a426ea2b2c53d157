#include "fuzz.h"

#include "base/system.h"
#include "profile/merge.h"
#include "report/report.h"
#include "store/store.h"

#include <fcntl.h>
#include <unistd.h>

enum { STORED_ONE_IN = 16 };

Rules fuzz_rules;
static char *scratch;

static void remove_scratch(void) {
    remove_tree(scratch);
}

char *fuzz_path(const char *name) {
    return memory_format("%s/%s", scratch, name);
}

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerInitialize(int *argc, char ***argv) {
    (void)argc, (void)argv;
    unsetenv("DEBUGINFOD_URLS"); /* a made-up build id is not worth a download */
    scratch = memory_format("%s/dlperf-fuzz-XXXXXX", temporary_folder());
    Error error;
    fuzz_require(mkdtemp(scratch), "cannot make a temporary folder");
    atexit(remove_scratch);
    fuzz_require(rules_init(&fuzz_rules, &error), error.message);
    fuzz_set_up();
    return 0;
}

void fuzz_require(bool condition, const char *message) {
    if (!condition) {
        tell_user("%s", message);
        abort();
    }
}

void fuzz_write_file(const char *path, const void *bytes, size_t size) {
    int descriptor = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    fuzz_require(descriptor >= 0 && (!size || write(descriptor, bytes, size) == (ssize_t)size) &&
                     !ftruncate(descriptor, (off_t)size) && !close(descriptor),
                 "cannot write a temporary file");
}

Buffer fuzz_read_file(const char *path) {
    Buffer content = {0};
    FILE *file = fopen(path, "rbe");
    fuzz_require(file, path);
    char chunk[4096];
    for (size_t length; (length = fread(chunk, 1, sizeof chunk, file));)
        buffer_append(&content, chunk, length);
    fclose(file);
    return content;
}

bool fuzz_report(Profile *profile, unsigned choice, Error *error) {
    FILE *nowhere = fopen("/dev/null", "we");
    ReportOptions options = {.format = choice % FORMAT_COUNT, .focus = WHOLE_PROFILE, .width = 80};
    options.focus.iteration_number = choice / FORMAT_COUNT % 2;
    bool ok = report_write(nowhere, profile, &options, error);
    fclose(nowhere);
    return ok;
}

static void analyse_into(Trace *trace, const char *path) {
    Analysis analysis;
    Error error;
    analyse(&analysis, trace, &fuzz_rules);
    if (path) {
        fuzz_write_file(path, "", 0);
        fuzz_require(store_write(&analysis, path, path, &error), error.message);
    }
    analysis_free(&analysis);
}

void fuzz_analyse(Trace *trace, bool accepted, const uint8_t *data, size_t size) {
    Error error;
    uint64_t chance = hash_bytes(data, size) >> 8;
    char *path = chance % STORED_ONE_IN ? NULL : fuzz_path("stored.dlperf");
    accepted = accepted && trace_finish(trace, &error);
    if (accepted)
        analyse_into(trace, path);
    if (accepted && path) {
        Profile *profile = store_open(path, &error);
        fuzz_require(profile && fuzz_report(profile, (unsigned)(chance / STORED_ONE_IN), &error),
                     error.message);
        profile_close(profile);
    }
    free(path);
    trace_free(trace);
}

Buffer fuzz_make_profile(const char *const *paths, size_t count) {
    Trace trace;
    Error error;
    char *path = fuzz_path("stored.dlperf");
    trace_init(&trace);
    fuzz_require(merge_inputs(paths, count, &fuzz_rules, &trace, &error), error.message);
    analyse_into(&trace, path);
    trace_free(&trace);
    Buffer content = fuzz_read_file(path);
    free(path);
    return content;
}
