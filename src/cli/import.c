#include "cli/cli.h"
#include "dlperf/profile.h"
#include "profile/convert.h"
#include "profile/user_files.h"

static void tell_about_ranks(const char *path) {
    Error error;
    Profile *profile = profile_open(path, NULL, &error);
    if (!profile)
        return;
    RankTotals ranks = catalog_ranks(profile_catalog(profile));
    Buffer clocks = {0};
    describe_clocks(&clocks, profile_catalog(profile));
    if (ranks.count > 1)
        tell_user("%zu ranks; clocks: %s", ranks.count, buffer_text(&clocks));
    array_free(&clocks);
    array_free(&ranks);
    profile_close(profile);
}

static int import(int argc, char **argv) {
    static const struct option options[] = {
        {"output", required_argument, NULL, 'o'},
        {"rules", required_argument, NULL, 'r'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    const char *output = NULL, *rules_path = NULL;
    for (int option; (option = next_option(&import_command, argc, argv, ":ho:", options)) != -1;)
        *(option == 'o' ? &output : &rules_path) = optarg;
    if (optind == argc)
        usage_error(&import_command, "name a trace to import");
    const char *const *inputs = (const char *const *)argv + optind;
    size_t count = (size_t)(argc - optind);

    Error error;
    Rules rules;
    PendingFile file = {0};
    char *suggested = profile_name_for(inputs[0]);
    bool ok = load_rules(&rules, rules_path, &error) && check_inputs(inputs, count, output, &error) &&
              pending_file_create(&file, output ? output : suggested, output ? MAY_REPLACE : NEVER_REPLACE,
                                  &error) &&
              convert_inputs(inputs, count, &rules, &file, &error) && pending_file_commit(&file, &error);
    if (ok && count > 1)
        tell_about_ranks(file.path);
    if (ok)
        tell_user("saved %s", file.path);
    pending_file_free(&file);
    rules_free(&rules);
    free(suggested);
    return ok ? STATUS_OK : fail(&error, STATUS_FAILURE);
}

const Command import_command = {
    "import",
    "Convert traces into one .dlperf profile",
    "Usage: dlperf-tui import [OPTION...] INPUT...\n\n"
    "Converts PyTorch, Chrome, Nsight Systems or trtexec files (- is standard input) or a spool\n"
    "folder into one profile. Several inputs, profiles among them, are merged on one clock.\n\n"
    "  -o, --output FILE  where to save it (default: a new name in the current folder)\n"
    "      --rules FILE   add name patterns\n\n"
    "Examples:\n"
    "  dlperf-tui import trace.json.gz\n"
    "  dlperf-tui import -o job.dlperf rank0.json rank1.json\n"
    "  dlperf-tui import -o job.dlperf job.*.*.dlperf\n",
    import,
};
