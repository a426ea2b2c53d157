#include "base/text.h"
#include "base/units.h"
#include "cli/cli.h"
#include "dlperf/ui.h"
#include "profile/convert.h"
#include "profile/user_files.h"
#include "record/launcher.h"
#include "record/record.h"
#include "record/sampling/sampler.h"
#include "report/report.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    RecordOptions record;
    const char *output, *rules_path;
    bool no_tui;
} RunOptions;

static int64_t time_option(const char *option, const char *text, int64_t least) {
    int64_t ns;
    if (!parse_job_time(text, &ns) || ns < least)
        usage_error(&run_command, "%s cannot be '%s'; give a time such as 500ms, 30s or 5m", option, text);
    return ns;
}

static int64_t size_option(const char *text) {
    char *unit;
    double size = strtod(text, &unit);
    size *= (double)bytes_in_unit(unit);
    if (!(size >= 1 << 20 && size < 1e18))
        usage_error(&run_command, "--max-size cannot be '%s'; give 1M or more, such as 500M or 2G", text);
    return (int64_t)size;
}

static int64_t sample_option(const char *text) {
    int64_t hz = DEFAULT_SAMPLE_HZ;
    if (text && (!parse_integer(text, &hz) || hz < 1 || hz > HIGHEST_SAMPLE_HZ))
        usage_error(&run_command, "--sample cannot be '%s'; give a rate from 1 to %d, as in --sample=999",
                    text, HIGHEST_SAMPLE_HZ);
    return hz;
}

static void take_option(RunOptions *run, int option, const char *value) {
    SpoolPlan *plan = &run->record.plan;
    switch (option) {
    case 'o':
        run->output = value;
        break;
    case 'n':
        run->no_tui = true;
        break;
    case 'c':
        run->record.sample_hz = sample_option(value);
        plan->sampled = true;
        break;
    case 'S':
        run->record.shapes = true;
        break;
    case 'O':
    case 'P':
        if (run->record.python == (option == 'O' ? PYTHON_OFF : PYTHON_OPERATORS))
            usage_error(&run_command, "--ops needs the hook that --no-python turns off; give only one");
        run->record.python = option == 'O' ? PYTHON_OPERATORS : PYTHON_OFF;
        break;
    case 's':
        run->record.spool_parent = value;
        break;
    case 'm':
        plan->max_bytes = size_option(value);
        break;
    case 'w':
        plan->delay_ns = time_option("--delay", value, 0);
        break;
    case 'd':
        plan->duration_ns = time_option("--duration", value, 1);
        break;
    case 'i':
        if (!parse_integer(value, &plan->iterations) || plan->iterations < 1)
            usage_error(&run_command, "--iterations cannot be '%s'; give a count of 1 or more", value);
        break;
    case 'p':
        plan->profiler_api = true;
        break;
    default:
        run->rules_path = value;
    }
}

static void check_output_name(const char *pattern) {
    Error error;
    char *path = launcher_expand(pattern, &error);
    if (!path)
        usage_error(&run_command, "%s", error.message);
    if (launcher_name_collides(pattern))
        tell_user("%s: ranks that save under one name replace each other; put %%r in it", path);
    free(path);
}

static RunOptions read_options(int argc, char **argv) {
    static const struct option options[] = {
        {"output", required_argument, NULL, 'o'},
        {"no-tui", no_argument, NULL, 'n'},
        {"shapes", no_argument, NULL, 'S'},
        {"spool-dir", required_argument, NULL, 's'},
        {"max-size", required_argument, NULL, 'm'},
        {"delay", required_argument, NULL, 'w'},
        {"duration", required_argument, NULL, 'd'},
        {"iterations", required_argument, NULL, 'i'},
        {"profiler-api", no_argument, NULL, 'p'},
        {"rules", required_argument, NULL, 'r'},
        {"ops", no_argument, NULL, 'O'},
        {"no-python", no_argument, NULL, 'P'},
        {"sample", optional_argument, NULL, 'c'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    RunOptions run = {.record.plan.max_bytes = record_default_max_bytes()};
    /* The + stops at the workload's name, so that its options stay its own. */
    for (int option; (option = next_option(&run_command, argc, argv, "+:ho:", options)) != -1;)
        take_option(&run, option, optarg);
    if (optind == argc)
        usage_error(&run_command, "name a command to run");
    if (run.output)
        check_output_name(run.output);
    run.record.command = argv + optind;
    return run;
}

/* "python train.py" is named after its script. */
static bool create_output(PendingFile *file, const RunOptions *run, Error *error) {
    if (run->output) {
        char *path = launcher_expand(run->output, error);
        bool ok = path && pending_file_create(file, path, MAY_REPLACE, error);
        free(path);
        return ok;
    }
    char *const *named = run->record.command;
    for (char *const *word = named; *word && named == run->record.command; word++)
        if (strlen(*word) > 3 && !strcmp(*word + strlen(*word) - 3, ".py"))
            named = word;
    char *name = profile_name_for(*named);
    bool ok = pending_file_create(file, name, NEVER_REPLACE, error);
    free(name);
    return ok;
}

static bool owns_terminal(void) {
    return isatty(STDIN_FILENO) && isatty(STDOUT_FILENO) && tcgetpgrp(STDIN_FILENO) == getpgrp();
}

/* The profile is saved by now, so nothing here changes the exit status. */
static void show(const char *path, bool wants_tui) {
    Error error;
    Profile *profile = profile_open(path, NULL, &error);
    adopt_locale();
    if (!profile) {
        tell_user("%s", error.message);
        return;
    }
    const Catalog *catalog = profile_catalog(profile);
    bool tui = wants_tui && (catalog->run.events || catalog->sampling.samples) && owns_terminal();
    if (tui && ui_run(profile, &(UiOptions){.title = path}, &error)) {
        tell_user("saved %s", path);
    } else {
        if (tui)
            tell_user("%s", error.message);
        report_write_brief(stderr, profile, path);
    }
    profile_close(profile);
}

static void carry_on(int signal_number) {
    (void)signal_number;
}

static int record_and_save(const RunOptions *run, const Rules *rules) {
    Error error;
    PendingFile file;
    /* A trial only: a job that is killed must not leave a temporary file behind. */
    if (!create_output(&file, run, &error))
        return fail(&error, STATUS_RECORDING_FAILED);
    pending_file_free(&file);

    /* A handler, because the workload would inherit an ignored signal. */
    if (signal(SIGHUP, carry_on) == SIG_IGN)
        signal(SIGHUP, SIG_IGN);
    Recording recording;
    if (!record_workload(&run->record, &recording, &error))
        return fail(&error, recording.status);
    /* The profile is saved even if the SSH session, or the reader of our stderr, has gone. */
    signal(SIGHUP, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);
    void (*on_term)(int) = signal(SIGTERM, SIG_IGN); /* a scheduler's grace period is for this */
    const char *spool = recording.spool_path;
    bool saved = create_output(&file, run, &error) && convert_inputs(&spool, 1, rules, &file, &error) &&
                 pending_file_commit(&file, &error);
    signal(SIGTERM, on_term);
    int status = saved ? recording.status : STATUS_RECORDING_FAILED;
    if (!saved)
        tell_user("%s; the recording is kept, and 'dlperf-tui import %s' saves it", error.message, spool);
    recording_free(&recording, !saved);
    if (saved)
        show(file.path, !run->no_tui);
    pending_file_free(&file);
    return status;
}

static int run(int argc, char **argv) {
    RunOptions options = read_options(argc, argv);
    memory_set_failure_status(STATUS_RECORDING_FAILED);
    Error error;
    Rules rules;
    int status = load_rules(&rules, options.rules_path, &error) ? record_and_save(&options, &rules)
                                                                : fail(&error, STATUS_RECORDING_FAILED);
    rules_free(&rules);
    return status;
}

const Command run_command = {
    "run",
    "Profile a program, and open the result",
    "Usage: dlperf-tui run [OPTION...] [--] COMMAND...\n\n"
    "Runs COMMAND unchanged, records its GPU work, CUDA calls and NVTX and ITT ranges, and saves a profile.\n"
    "It then opens the profile on a terminal, and otherwise prints a summary to stderr.\n\n"
    "  -o, --output FILE    where to save it (default: a new name in the current folder);\n"
    "                       %h becomes the host and %r the rank\n"
    "      --no-tui         print the summary even on a terminal\n"
    "      --sample[=HZ]    also sample native and Python stacks, to find CPU hotspots (default: 249 Hz)\n"
    "      --shapes         add tensor shapes and FLOPs to cuDNN and cuBLAS calls\n"
    "      --ops            add PyTorch's operators inside its layers\n"
    "      --no-python      leave out the hook that names PyTorch's and ONNX Runtime's layers\n"
    "      --spool-dir DIR  a local folder for events while the job runs (default: $TMPDIR)\n"
    "      --max-size SIZE  stop recording at this much spool (default: 1/12 of memory, at most 4G)\n"
    "      --rules FILE     add name patterns\n\n"
    "To record only a part of the run, which goes on to its end either way:\n"
    "      --delay TIME     start this long after COMMAND does, such as 30s\n"
    "      --duration TIME  stop after this long\n"
    "      --iterations N   record N whole 'iteration' ranges, or optimizer steps\n"
    "      --profiler-api   record from cudaProfilerStart or ITT's resume to cudaProfilerStop\n\n"
    "The exit status is COMMAND's, or 125 if recording could not start or be saved.\n\n"
    "Examples:\n"
    "  dlperf-tui run ./app --batch 8\n"
    "  dlperf-tui run -o infer.dlperf --no-tui python infer.py\n"
    "  dlperf-tui run --delay 60s --iterations 10 python train.py\n"
    "  srun dlperf-tui run -o job.%h.%r.dlperf python train.py\n",
    run,
};
