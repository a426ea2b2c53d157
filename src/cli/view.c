#include "cli/cli.h"
#include "dlperf/listing.h"
#include "dlperf/ui.h"

static int view(int argc, char **argv) {
    static const struct option options[] = {
        {"rules", required_argument, NULL, 'r'},
        {"ascii", no_argument, NULL, 'a'},
        {"no-mouse", no_argument, NULL, 'm'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    UiOptions ui = {0};
    const char *rules = NULL;
    for (int option; (option = next_option(&view_command, argc, argv, ":h", options)) != -1;) {
        rules = option == 'r' ? optarg : rules;
        ui.ascii |= option == 'a';
        ui.no_mouse |= option == 'm';
    }
    ui.title = optind == argc ? "." : single_file(&view_command, argc, argv);

    Error error;
    if (is_plain_folder(ui.title)) {
        const char *folder = ui.title;
        ui.title = "dlperf-tui";
        adopt_locale();
        return ui_browse(folder, rules, &ui, &error) ? STATUS_OK : fail(&error, STATUS_FAILURE);
    }
    Profile *profile = profile_open(ui.title, rules, &error);
    adopt_locale();
    bool ok = profile && ui_run(profile, &ui, &error);
    profile_close(profile);
    return ok ? STATUS_OK : fail(&error, STATUS_FAILURE);
}

const Command view_command = {
    "view",
    "Open a profile or a trace in the timeline and the dashboard",
    "Usage: dlperf-tui [view] [OPTION...] [FILE | FOLDER]\n\n"
    "Opens a .dlperf profile or a trace. A folder, or nothing, opens the profile browser.\n"
    "Press ? there for the keys.\n\n"
    "      --rules FILE  add name patterns for analysing a trace\n"
    "      --ascii       draw with ASCII only\n"
    "      --no-mouse    leave the mouse to the terminal, so that text can be copied\n\n"
    "Examples:\n"
    "  dlperf-tui app.dlperf\n"
    "  dlperf-tui view --ascii trace.json.gz\n",
    view,
};
