#include "bench/bench_report.h"
#include "bench/results_dir.h"
#include "bench/runner.h"
#include "cli/cli.h"
#include "profile/user_files.h"

#include <string.h>

enum {
    OPTION_FORMAT = 'f',
    OPTION_RESULTS = 'd',
    OPTION_QUIET = 'q',
    OPTION_RULES = 'r',
    FIRST_SETTING = 256
};

/* The options that stand for keys of a plan. */
static const struct {
    const char *option, *key;
    bool is_flag;
} settings[] = {
    {"mode", "mode", false},
    {"batch-sizes", "batch_sizes", false},
    {"iterations", "iterations", false},
    {"warmup", "warmup", false},
    {"inner-iterations", "inner_iterations", false},
    {"repeats", "repeats", false},
    {"measure", "measure", false},
    {"timeout", "timeout", false},
    {"budget", "budgets", false},
    {"phase", "phases", false},
    {"baseline", "baseline", false},
    {"reads-batch-size", "reads_batch_size", true},
    {"shapes", "shapes", true},
};

typedef struct {
    const char *key, *value;
} Setting;

typedef struct {
    ARRAY(Setting) settings;
    const char *plan_path, *rules_path;
    char **command;
    ReportFormat format;
    RunnerOptions runner;
} Request;

static void read_request(Request *request, int argc, char **argv) {
    struct option options[LENGTH(settings) + 6] = {{"format", required_argument, NULL, OPTION_FORMAT},
                                                   {"results-dir", required_argument, NULL, OPTION_RESULTS},
                                                   {"quiet", no_argument, NULL, OPTION_QUIET},
                                                   {"rules", required_argument, NULL, OPTION_RULES},
                                                   {"help", no_argument, NULL, 'h'}};
    for (size_t i = 0; i < LENGTH(settings); i++)
        options[5 + i] =
            (struct option){settings[i].option, settings[i].is_flag ? no_argument : required_argument, NULL,
                            FIRST_SETTING + (int)i};
    /* The - returns the plan as option 1 wherever it stands, and leaves optind after a "--". */
    for (int option; (option = next_option(&bench_command, argc, argv, "-:hq", options)) != -1;) {
        if (option == 1 && request->plan_path)
            usage_error(&bench_command, "name one plan, or put -- before a command");
        if (option >= FIRST_SETTING)
            array_push(&request->settings,
                       (Setting){settings[option - FIRST_SETTING].key, optarg ? optarg : "true"});
        else if (option == OPTION_FORMAT)
            request->format =
                choose_word(&bench_command, "--format", optarg, report_format_names, FORMAT_COUNT);
        else if (option == OPTION_QUIET)
            request->runner.quiet = true;
        else if (option == OPTION_RESULTS)
            request->runner.results_dir = optarg;
        else
            *(option == OPTION_RULES ? &request->rules_path : &request->plan_path) = optarg;
    }
    request->command = argv + optind;
    if (!request->plan_path == !*request->command)
        usage_error(&bench_command, "name either a plan, or a command after --");
    if (request->runner.results_dir && !*request->runner.results_dir)
        usage_error(&bench_command, "--results-dir needs a folder");
}

static bool apply(Plan *plan, const Setting *setting, Error *error) {
    if (strcmp(setting->key, "batch_sizes") != 0)
        return plan_set(plan, &plan->shared, setting->key, (Word){setting->value, 0}, error);
    plan->batch_sizes.count = 0;
    for (const char *at = setting->value;; at++) {
        size_t length = strcspn(at, ",");
        if (!plan_set(plan, &plan->shared, setting->key, (Word){arena_copy(&plan->arena, at, length), 0},
                      error))
            return false;
        if (!*(at += length))
            return true;
    }
}

static bool make_plan(Plan *plan, const Request *request, Error *error) {
    if (request->plan_path && !plan_read_file(plan, request->plan_path, error))
        return false;
    for (char **word = request->command; *word; word++)
        array_push(&plan->shared.command, (Word){*word, 0});
    array_each (setting, &request->settings)
        if (!apply(plan, setting, error))
            return false;
    return plan_finish(plan, error);
}

/* Data on stdout goes to a program, so a person is told on stderr. */
static int status_of(const Bench *bench, bool tells) {
    bool failed = false, missed = false;
    array_each (own, &bench->cases) {
        Buffer label = {0};
        describe_case(&label, bench->plan, own);
        failed |= case_has_failed(own);
        if (tells && case_has_failed(own))
            tell_user("%s failed: %s", buffer_text(&label), own->failure);
        array_each (budget, &own->configuration->budgets) {
            missed |= case_misses(own, budget);
            if (tells && case_misses(own, budget))
                tell_user("%s misses %s", buffer_text(&label), budget->text);
        }
        array_free(&label);
    }
    return bench->interruption ? 128 + bench->interruption
           : failed            ? STATUS_FAILURE
           : missed            ? STATUS_MISSED
                               : STATUS_OK;
}

static int run_plan(const Plan *plan, const Request *request) {
    Error error;
    Rules rules;
    Bench bench;
    bench_init(&bench, plan);
    RunnerOptions options = request->runner;
    options.rules = &rules;
    const char *folder = options.results_dir;
    bool ran = load_rules(&rules, request->rules_path, &error);
    adopt_locale();
    ran = ran && (!folder || results_dir_prepare(folder, &error)) && bench_run(&bench, &options, &error);
    /* Each is tried whatever became of the other. The folder comes first, as a closed pipe ends us. */
    bool ok = ran && (!folder || results_dir_write(folder, &bench, &error));
    if (ran && !options.quiet)
        ok &= bench_report_write(stdout, &bench, request->format, output_width(), &error);
    bool is_data = request->format == FORMAT_JSON || request->format == FORMAT_CSV;
    int status = ok ? status_of(&bench, is_data && !options.quiet) : fail(&error, STATUS_FAILURE);
    bench_free(&bench);
    rules_free(&rules);
    return status;
}

static int bench(int argc, char **argv) {
    Request request = {0};
    read_request(&request, argc, argv);
    Error error;
    Plan plan;
    plan_init(&plan);
    int status = make_plan(&plan, &request, &error)
                     ? run_plan(&plan, &request)
                     : fail(&error, plan.blames_options ? STATUS_USAGE : STATUS_FAILURE);
    plan_free(&plan);
    array_free(&request.settings);
    return status;
}

const Command bench_command = {
    "bench",
    "Time a command or a plan of configurations, and check budgets",
    "Usage: dlperf-tui bench [OPTION...] -- COMMAND...\n"
    "       dlperf-tui bench [OPTION...] PLAN.yaml\n\n"
    "Runs a program and reports its throughput or latency. Options override a plan's keys.\n"
    "The program gets {batch_size}, {iterations} and {inner_iterations} in its arguments, and\n"
    "DLPERF_BATCH_SIZE, DLPERF_ITERATIONS and DLPERF_INNER_ITERATIONS in its environment.\n\n"
    "      --mode NAME           offline (throughput; default) or single-stream (p90 latency)\n"
    "      --batch-sizes LIST    such as 1,8,32 (default: 1)\n"
    "      --reads-batch-size    the program reads DLPERF_BATCH_SIZE\n"
    "      --iterations N        samples of each run, with the warm-up (default: 100)\n"
    "      --warmup N            how many of them to leave out (default: 2)\n"
    "      --inner-iterations N  calls averaged into one sample (default: 1)\n"
    "      --repeats N           runs of each case, interleaved (default: 1)\n"
    "      --measure WHAT        predict (default), predict:NAME, range:NAME or process\n"
    "      --phase NAME          also time this one-off range; may be repeated\n"
    "      --budget LIMIT        such as 'p90 < 5ms' or 'throughput > 1000'; may be repeated\n"
    "      --baseline NAME       the configuration that speed-ups are over (default: the first)\n"
    "      --timeout TIME        stop a process after this long, such as 30s\n"
    "      --shapes              record tensor shapes, to check the batch size\n"
    "      --rules FILE          add name patterns\n"
    "      --format NAME         text (default), json, csv or md\n"
    "      --results-dir DIR     keep the table, the raw timings and the profiles\n"
    "  -q, --quiet               show nothing\n\n"
    "The exit status is 1 if a case failed, and otherwise 3 if a budget was missed.\n\n"
    "Examples:\n"
    "  dlperf-tui bench --batch-sizes 1,8,32 -- ./infer --batch '{batch_size}' --count '{iterations}'\n"
    "  dlperf-tui bench --mode single-stream --budget 'p90 < 5ms' -- python infer.py\n"
    "  dlperf-tui bench --results-dir results plan.yaml\n",
    bench,
};
