#include "report/report.h"

#include "base/units.h"
#include "cli/cli.h"
#include "report/sample_sections.h"

#include <inttypes.h>
#include <string.h>

static int64_t read_number(const char *option, int64_t least) {
    int64_t number;
    if (!parse_integer(optarg, &number) || number < least || number > INT32_MAX)
        usage_error(&report_command, "%s needs a whole number from %" PRId64 ", not '%s'", option, least,
                    optarg);
    return number;
}

static bool find_network(Profile *profile, const char *name, Focus *focus, Error *error) {
    const Catalog *catalog = profile_catalog(profile);
    Buffer known = {0};
    array_each (network, &catalog->networks) {
        if (!strcmp(profile_string(profile, network->name), name))
            focus->network = (uint32_t)(network - catalog->networks.items);
        buffer_printf(&known, "%s%s", known.count ? ", " : "", profile_string(profile, network->name));
    }
    error_format(error, "no predict function is named '%s'; it has %s", name,
                 known.count ? buffer_text(&known) : "none");
    array_free(&known);
    return focus->network != NO_ID;
}

static bool check_focus(const Catalog *catalog, const Focus *focus, Error *error) {
    uint32_t loop = catalog->outline.main_loop;
    if (focus->iteration_number && loop == NO_ID)
        return error_set(error, "it has no loop; leave out --iteration");
    if (focus->iteration_number && focus->iteration_number > catalog->loops.items[loop].last_number)
        return error_set(error, "it has no iteration %" PRIu32 "; choose from 1 to %" PRId64,
                         focus->iteration_number, catalog->loops.items[loop].last_number);
    if (focus->device != NO_ID && !catalog->devices.count)
        return error_set(error, "it has no GPU data; leave out --device");
    if (focus->device != NO_ID && focus->device >= catalog->devices.count)
        return error_set(error, "it has no device %" PRIu32 "; choose an id from 0 to %zu", focus->device,
                         catalog->devices.count - 1);
    array_each (process, &catalog->processes)
        if (process->rank == focus->rank)
            return true;
    return focus->rank == UNKNOWN ||
           error_set(error, "it has no rank %" PRId64 "; '--format json --section devices' lists the ranks",
                     focus->rank);
}

static int report(int argc, char **argv) {
    static const struct option options[] = {
        {"format", required_argument, NULL, 'f'},
        {"section", required_argument, NULL, 's'},
        {"predict", required_argument, NULL, 'p'},
        {"iteration", required_argument, NULL, 'i'},
        {"rank", required_argument, NULL, 'k'},
        {"device", required_argument, NULL, 'd'},
        {"layer", required_argument, NULL, 'l'},
        {"gpu-idle", no_argument, NULL, 'g'},
        {"rules", required_argument, NULL, 'r'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    ReportOptions wanted = {.focus = WHOLE_PROFILE, .width = output_width()};
    const char *rules = NULL, *predict = NULL;
    for (int option; (option = next_option(&report_command, argc, argv, ":h", options)) != -1;) {
        if (option == 'f')
            wanted.format =
                choose_word(&report_command, "--format", optarg, report_format_names, FORMAT_COUNT);
        else if (option == 's')
            wanted.sections |=
                1U << choose_word(&report_command, "--section", optarg, report_section_names, SECTION_COUNT);
        else if (option == 'l')
            wanted.layer = optarg;
        else if (option == 'g')
            wanted.gpu_idle = true;
        else if (option == 'i')
            wanted.focus.iteration_number = (uint32_t)read_number("--iteration", 1);
        else if (option == 'k')
            wanted.focus.rank = read_number("--rank", 0);
        else if (option == 'd')
            wanted.focus.device = (uint32_t)read_number("--device", 0);
        else
            *(option == 'p' ? &predict : &rules) = optarg;
    }
    const char *path = single_file(&report_command, argc, argv);

    Error error;
    Profile *profile = profile_open(path, rules, &error);
    if (!profile)
        return fail(&error, STATUS_FAILURE);
    adopt_locale();
    bool ok = (!predict || find_network(profile, predict, &wanted.focus, &error)) &&
              check_focus(profile_catalog(profile), &wanted.focus, &error) &&
              check_sample_focus(profile, &wanted, &error);
    if (ok)
        ok = report_write(stdout, profile, &wanted, &error);
    else
        error_format(&error, "%s: %s", path, error.message);
    profile_close(profile);
    return ok ? STATUS_OK : fail(&error, STATUS_FAILURE);
}

const Command report_command = {
    "report",
    "Print a profile's figures as text, JSON, CSV or Markdown",
    "Usage: dlperf-tui report [OPTION...] FILE\n\n"
    "Prints the figures of a .dlperf profile or a trace.\n\n"
    "      --format NAME   text (default), json, csv or md\n"
    "      --section NAME  only this section, with all its rows; may be repeated: profile, anomalies,\n"
    "                      findings, checks, devices, idle_causes, ranks, loops, slow_iteration, networks,\n"
    "                      phases, op_types, layers, kernels, api_calls, ranges, sampling, hotspots,\n"
    "                      hot_lines, concurrency\n"
    "      --predict NAME  only the calls of this network\n"
    "      --iteration N   only iteration N of the main loop, counting from 1\n"
    "      --rank N        only this rank\n"
    "      --device N      only the GPU work of the device with this id\n"
    "      --layer NAME    only the CPU samples taken in this layer\n"
    "      --gpu-idle      only the CPU samples taken while the GPU was idle\n"
    "      --rules FILE    add name patterns for analysing a trace\n\n"
    "Examples:\n"
    "  dlperf-tui report app.dlperf\n"
    "  dlperf-tui report --format csv --section layers --predict ResNet trace.json.gz\n",
    report,
};
