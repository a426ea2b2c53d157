/* Runs the cases in rounds of one process each, so that drift falls on all of them alike. */
#include "bench/runner.h"

#include "base/system.h"
#include "base/text.h"
#include "bench/figures.h"
#include "bench/launch.h"
#include "bench/results_dir.h"
#include "bench/timings.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

enum { BAR_WIDTH = 20, USUAL_WIDTH = 80 };

typedef struct {
    Bench *bench;
    const RunnerOptions *options;
    Launcher launcher;
    double done, total; /* processes */
    bool shows_progress;
    int width;
} Runner;

static int64_t processes_in_a_run(const Plan *plan, const Case *own) {
    return case_times_processes(own) ? plan->iterations.value * plan->inner_iterations.value : 1;
}

static double processes_of(const Plan *plan, const Case *own) {
    return (double)plan->repeats.value * (double)processes_in_a_run(plan, own);
}

/* Once for each process: a terminal that is busy drawing takes time from what is measured. */
static void draw_progress(Runner *runner, const Case *own) {
    if (!runner->shows_progress)
        return;
    Buffer line = {0}, clipped = {0};
    if (own) {
        int filled = (int)(runner->done / runner->total * BAR_WIDTH);
        buffer_repeat(&line, locale_is_utf8() ? "█" : "#", filled);
        buffer_repeat(&line, locale_is_utf8() ? "░" : ".", BAR_WIDTH - filled);
        buffer_printf(&line, " %.0f/%.0f ", runner->done + 1, runner->total);
        describe_case(&line, runner->bench->plan, own);
    }
    int used = text_append_clipped(&clipped, buffer_text(&line), runner->width, "~");
    fprintf(stderr, "\r%s%*s\r", buffer_text(&clipped), runner->width - used, "");
    array_free(&line);
    array_free(&clipped);
}

static void read_profile(Case *own, const Plan *plan, const char *path) {
    Error error;
    Profile *profile = profile_open(path, NULL, &error);
    if (profile)
        case_read_profile(own, plan, profile);
    else
        case_fail(own, CASE_FAILED, "%s", error.message);
    profile_close(profile);
}

static void run_process(Runner *runner, Case *own) {
    const Plan *plan = runner->bench->plan;
    const char *kept_in = case_times_processes(own) ? NULL : runner->options->results_dir;
    char *path = kept_in ? results_profile_path(kept_in, plan, own)
                         : memory_format("%s/run.dlperf", runner->launcher.scratch);
    draw_progress(runner, own);
    if (launch_case(&runner->launcher, own, path)) {
        own->processes++;
        own->state = (double)own->processes < processes_of(plan, own) ? CASE_INTERRUPTED : CASE_OK;
        if (!case_times_processes(own))
            read_profile(own, plan, path);
        else if (own->processes % processes_in_a_run(plan, own) == 0)
            case_end_run(own, plan);
    }
    runner->done++;
    if (case_has_failed(own)) {
        launcher_keep_stderr(&runner->launcher, own);
        runner->total -= MAX(processes_of(plan, own) - (double)own->processes - 1, 0);
    }
    free(path);
}

/* Every other round goes backwards, so that no case is always the later one. */
static void run_rounds(Runner *runner) {
    Bench *bench = runner->bench;
    for (bool any = true, backwards = false; any; backwards = !backwards) {
        any = false;
        for (size_t i = 0; i < bench->cases.count && !launcher_is_interrupted(&runner->launcher); i++) {
            Case *own = &bench->cases.items[backwards ? bench->cases.count - 1 - i : i];
            if (own->state == CASE_NOT_RUN || own->state == CASE_INTERRUPTED) {
                run_process(runner, own);
                any = true;
            }
        }
    }
    draw_progress(runner, NULL);
}

bool bench_run(Bench *bench, const RunnerOptions *options, Error *error) {
    Runner runner = {
        .bench = bench,
        .options = options,
        .launcher = {.plan = bench->plan, .rules = options->rules},
        .shows_progress = !options->quiet && isatty(STDERR_FILENO),
        .width = terminal_columns(STDERR_FILENO, USUAL_WIDTH) - 1,
    };
    array_each (own, &bench->cases)
        runner.total += processes_of(bench->plan, own);
    bool ok = launcher_start(&runner.launcher, error);
    if (ok)
        run_rounds(&runner);
    launcher_free(&runner.launcher);
    bench->interruption = runner.launcher.interruption;
    array_each (own, &bench->cases)
        case_end_run(own, bench->plan); /* what an interruption left */
    bench_sum_up(bench);
    return ok;
}
