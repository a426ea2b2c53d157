#include "base/text.h"
#include "base/units.h"
#include "cli/cli.h"
#include "dlperf/ui.h"
#include "import/spool_gaps.h"
#include "record/machine.h"

#include <stdio.h>
#include <unistd.h>

/* A driver can take this long to start on a machine with many GPUs. */
enum { DEFAULT_PATIENCE_S = 60 };

static bool probe_terminal(const void *unused, Error *finding) {
    (void)unused;
    adopt_locale();
    if (!ui_check_terminal_type(finding))
        return false;
    if (!isatty(STDOUT_FILENO))
        return error_set(finding, "the output is not a terminal; for the interface over SSH, use ssh -t");
    error_format(finding, "%s, %s", getenv("TERM"),
                 locale_is_utf8() ? "UTF-8" : "ASCII only; set LC_ALL=C.UTF-8 for finer graphics");
    return true;
}

static ProbeOutcome check_cupti(unsigned patience_s, Error *finding) {
    SpoolCupti status;
    if (!try_cupti(&status, patience_s, finding))
        return PROBE_FAILED;
    if (status.state == SPOOL_CUPTI_TRACING) {
        error_format(finding, "%.400s, API version %u%s%.400s", status.path, status.version,
                     status.refusal ? ", without " : "", status.detail);
        return PROBE_PASSED;
    }
    Buffer reason = {0};
    gaps_explain_cupti(&reason, &status);
    error_format(finding, "%s", buffer_text(&reason));
    array_free(&reason);
    return PROBE_FAILED;
}

typedef struct {
    const char *name;
    Probe *probe; /* NULL for CUPTI, whose findings outlive its child */
    bool needed;  /* to record GPU work */
} Check;

static const Check checks[] = {
    {"collector", probe_collector, true}, {"driver", probe_driver, true},
    {"GPUs", probe_gpus, true},           {"CUPTI", NULL, true},
    {"NVML", probe_nvml, false},          {"cuDNN", probe_cudnn, false},
    {"--shapes", probe_shapes, false},    {"perf events", probe_perf_events, false},
    {"terminal", probe_terminal, false},
};

static bool run_check(const Check *check, unsigned patience_s) {
    Error finding;
    ProbeOutcome outcome = check->probe ? probe_run(check->probe, NULL, patience_s, &finding)
                                        : check_cupti(patience_s, &finding);
    Buffer safe = {0};
    text_append_safe(&safe, finding.message);
    printf("%-8s %-12s %s%s\n",
           outcome == PROBE_PASSED ? "ok"
           : check->needed         ? "PROBLEM"
                                   : "note",
           check->name, buffer_text(&safe),
           outcome > PROBE_FAILED ? "; check that nvidia-smi works, or install it again" : "");
    fflush(stdout);
    array_free(&safe);
    return outcome == PROBE_PASSED || !check->needed;
}

static int doctor(int argc, char **argv) {
    static const struct option options[] = {
        {"timeout", required_argument, NULL, 't'}, {"help", no_argument, NULL, 'h'}, {0}};
    int64_t patience_s = DEFAULT_PATIENCE_S;
    while (next_option(&doctor_command, argc, argv, ":h", options) != -1)
        if (!parse_integer(optarg, &patience_s) || patience_s < 1 || patience_s > 3600)
            usage_error(&doctor_command, "--timeout cannot be '%s'; give 1 to 3600 seconds", optarg);
    if (optind < argc)
        usage_error(&doctor_command, "unexpected '%s'", argv[optind]);
    bool ready = true;
    for (size_t i = 0; i < LENGTH(checks); i++)
        ready &= run_check(&checks[i], (unsigned)patience_s);
    puts(ready
             ? "\nGPU work can be recorded here."
             : "\nGPU work cannot be recorded here. Viewing profiles needs none of the above, and recording\n"
               "NVTX ranges needs only the collector.");
    return ready ? STATUS_OK : STATUS_FAILURE;
}

const Command doctor_command = {
    "doctor",
    "Check that this machine can record, and say what to fix",
    "Usage: dlperf-tui doctor [--timeout SECONDS]\n\n"
    "Checks the collector, the NVIDIA driver, the GPUs, CUPTI, NVML, cuDNN, perf events and the terminal.\n"
    "A PROBLEM keeps GPU work from being recorded, and makes the exit status 1. A note does not.\n\n"
    "      --timeout SECONDS  how long to wait for each check (default: 60)\n\n"
    "Examples:\n"
    "  dlperf-tui doctor\n"
    "  DLPERF_CUPTI=/opt/cuda/extras/CUPTI/lib64 dlperf-tui doctor\n",
    doctor,
};
