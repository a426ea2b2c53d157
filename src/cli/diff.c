#include "cli/cli.h"
#include "dlperf/ui.h"
#include "report/diff_report.h"

#include <string.h>
#include <unistd.h>

static double read_percent(const char *text) {
    char *end;
    double percent = strtod(text, &end);
    if (end == text || (*end && strcmp(end, "%") != 0) || !(percent >= 0 && percent < 1e9))
        usage_error(&diff_command, "--fail-over cannot be '%s'; give a percentage such as 5", text);
    return percent / 100;
}

static int judge(const Comparison *comparison, const DiffOptions *wanted) {
    Gate gate = diff_gate(comparison, wanted);
    Figure change = format_ratio_change(comparison->change.ratio);
    if (gate == GATE_NOISE_UNKNOWN)
        tell_user("--fail-over cannot tell a slowdown from noise with one sample; record more iterations, or "
                  "compare folders of runs");
    if (gate == GATE_TOO_NOISY)
        tell_user("the change of %s is over the limit, but may be noise; record more iterations or runs",
                  change.text);
    if (gate == GATE_FLAWED)
        tell_user("--fail-over needs a new recording, as %s", comparison->flaw);
    if (gate == GATE_MISSED)
        tell_user("the slowdown of %s is over the limit of %g%%", change.text, wanted->fail_over * 100);
    /* Inputs on which no slowdown could ever miss the gate must not pass it. */
    bool is_unfit = gate == GATE_FLAWED || gate == GATE_NOISE_UNKNOWN;
    return gate == GATE_MISSED ? STATUS_MISSED : is_unfit ? STATUS_FAILURE : STATUS_OK;
}

static int diff(int argc, char **argv) {
    static const struct option options[] = {
        {"format", required_argument, NULL, 'f'}, {"fail-over", required_argument, NULL, 'g'},
        {"per", required_argument, NULL, 'p'},    {"rules", required_argument, NULL, 'r'},
        {"ascii", no_argument, NULL, 'a'},        {"no-mouse", no_argument, NULL, 'm'},
        {"help", no_argument, NULL, 'h'},         {0},
    };
    DiffOptions wanted = {.width = output_width(), .fail_over = -1};
    UiOptions ui = {0};
    Unit unit = PER_BEST_UNIT;
    const char *rules = NULL;
    bool interactive = isatty(STDIN_FILENO) && isatty(STDOUT_FILENO);
    for (int option; (option = next_option(&diff_command, argc, argv, ":h", options)) != -1;) {
        if (option == 'f')
            wanted.format = choose_word(&diff_command, "--format", optarg, report_format_names, FORMAT_COUNT);
        else if (option == 'g')
            wanted.fail_over = read_percent(optarg);
        else if (option == 'p')
            unit = choose_word(&diff_command, "--per", optarg, unit_names, UNIT_COUNT);
        else if (option == 'r')
            rules = optarg;
        ui.ascii |= option == 'a';
        ui.no_mouse |= option == 'm';
        /* A gate in a CI job that has a terminal must not wait for a key. */
        interactive &= option != 'f' && option != 'g';
    }
    if (argc - optind != SIDE_COUNT)
        usage_error(&diff_command, "name two profiles, traces or folders of them: before and after");

    Error error;
    Comparison comparison;
    bool ok = comparison_open(&comparison, argv[optind], argv[optind + 1], unit, rules, &error);
    adopt_locale();
    if (ok && interactive && ui_check_terminal_type(&error))
        ok = ui_run_diff(&comparison, &ui, &error);
    else if (ok)
        ok = diff_report_write(stdout, &comparison, &wanted, &error);
    int status = ok ? judge(&comparison, &wanted) : fail(&error, STATUS_FAILURE);
    comparison_free(&comparison);
    return status;
}

const Command diff_command = {
    "diff",
    "Compare two profiles, and gate slowdowns",
    "Usage: dlperf-tui diff [OPTION...] BEFORE AFTER\n\n"
    "Compares two profiles or traces, or two folders of repeated runs. It says whether the change in time is\n"
    "more than noise, and which types, layers and kernels it lies in. On a terminal it opens a view.\n\n"
    "      --format NAME        print text, json, csv or md\n"
    "      --fail-over PERCENT  exit with 3 for a slowdown that is real and larger than this,\n"
    "                           and with 1 if a side cannot show one, as with a single sample\n"
    "      --per UNIT           iteration, call or run (default: the first that both sides have)\n"
    "      --rules FILE         add name patterns for analysing a trace\n"
    "      --ascii              draw with ASCII only\n"
    "      --no-mouse           leave the mouse to the terminal\n\n"
    "Examples:\n"
    "  dlperf-tui diff before.dlperf after.dlperf\n"
    "  dlperf-tui diff --format md --fail-over 5 main-runs/ branch-runs/\n",
    diff,
};
