#include "actions.h"

#include "base/text.h"

const Binding bindings[] = {
    {ACTION_ZOOM_IN,
     IN_TIMELINE,
     {'w', '+', INPUT_WHEEL_UP},
     "Zoom in on the selection or the pointer",
     "zoom"},
    {ACTION_ZOOM_OUT, IN_TIMELINE, {'s', '-', INPUT_WHEEL_DOWN}, "Zoom out", "zoom"},
    {ACTION_PAN_LEFT, IN_TIMELINE, {'a'}, "Pan left", "pan"},
    {ACTION_PAN_RIGHT, IN_TIMELINE, {'d'}, "Pan right", "pan"},
    {ACTION_LEFT, IN_ALL, {INPUT_LEFT, 'h'}, "Select to the left", "select"},
    {ACTION_RIGHT, IN_ALL, {INPUT_RIGHT, 'l'}, "Select to the right", "select"},
    {ACTION_UP, IN_ALL, {INPUT_UP, 'k'}, "Select above", "select"},
    {ACTION_DOWN, IN_ALL, {INPUT_DOWN, 'j'}, "Select below", "select"},
    {ACTION_PAGE_UP, IN_ALL, {INPUT_PAGE_UP, 'K'}, "Move up a page", NULL},
    {ACTION_PAGE_DOWN, IN_ALL, {INPUT_PAGE_DOWN, 'J'}, "Move down a page", NULL},
    {ACTION_FIRST, IN_ALL, {INPUT_HOME, 'H'}, "Select the first in the row or list", NULL},
    {ACTION_LAST, IN_ALL, {INPUT_END, 'L'}, "Select the last in the row or list", NULL},
    {ACTION_CLICK, IN_ALL, {INPUT_CLICK}, "Select what is under the pointer", NULL},
    {ACTION_NEXT_PREDICT, IN_TIMELINE, {'p'}, "Next predict function", "predict"},
    {ACTION_PREVIOUS_PREDICT, IN_TIMELINE, {'P'}, "Previous predict function", NULL},
    {ACTION_OPEN,
     IN_TIMELINE,
     {INPUT_ENTER},
     "Open the dashboard of the selection or marked range",
     "dashboard"},
    {ACTION_SEARCH, IN_TIMELINE, {'/'}, "Search by name or least duration, as in conv >10us", "search"},
    {ACTION_NEXT_MATCH, IN_TIMELINE, {'n'}, "Next match", NULL},
    {ACTION_PREVIOUS_MATCH, IN_TIMELINE, {'N'}, "Previous match", NULL},
    {ACTION_FILTER, IN_TIMELINE, {'F'}, "Show only what matches a name or least duration", NULL},
    {ACTION_FIT, IN_TIMELINE, {'f'}, "Fit the selection and its GPU work, or the marked range", "fit"},
    {ACTION_WHOLE_RUN, IN_TIMELINE, {'0'}, "Show the whole run", "whole run"},
    {ACTION_NEXT_ITERATION, IN_TIMELINE, {'i'}, "Next iteration", "iteration"},
    {ACTION_PREVIOUS_ITERATION, IN_TIMELINE, {'I'}, "Previous iteration", NULL},
    {ACTION_LAUNCH, IN_TIMELINE, {'['}, "Go to the call that launched this GPU work", "launch links"},
    {ACTION_GPU_WORK, IN_TIMELINE, {']'}, "Go to the GPU work that this launched", "launch links"},
    {ACTION_CALLER, IN_TIMELINE, {'u'}, "Go to the caller", NULL},
    {ACTION_CALLEE, IN_TIMELINE, {'c'}, "Go to the longest callee", NULL},
    {ACTION_MARK, IN_TIMELINE, {'m'}, "Measure: start a range, then end it, then clear it", "measure"},
    {ACTION_FOLD, IN_TIMELINE, {' '}, "Fold or unfold the row, thread or GPU", "fold"},
    {ACTION_NEXT_GAP, IN_TIMELINE, {'g'}, "Next idle gap of the GPU, with its cause", "idle gap"},
    {ACTION_PREVIOUS_GAP, IN_TIMELINE, {'G'}, "Previous idle gap", NULL},
    {ACTION_BACK, IN_TIMELINE, {INPUT_ESCAPE}, "Go back, or clear the mark or filter", NULL},
    {ACTION_OPEN, IN_DASHBOARD, {INPUT_ENTER}, "Drill down: type, layer, kernel, timeline", "drill down"},
    {ACTION_BACK, IN_DASHBOARD, {INPUT_ESCAPE}, "Go back up", "up"},
    {ACTION_FIT, IN_DASHBOARD, {'f'}, "Find the slowest layer", "slowest"},
    {ACTION_DEVICE, IN_DASHBOARD, {'g'}, "Switch between GPU and CPU time", "CPU/GPU"},
    {ACTION_SCOPE,
     IN_DASHBOARD,
     {'o'},
     "Scope: this call, all calls, iteration, marked range, whole run",
     "scope"},
    {ACTION_GROUP, IN_DASHBOARD, {'b'}, "Group by type, category, module, kernel or phase", "group by"},
    {ACTION_SHOW_IN_TIMELINE,
     IN_DASHBOARD,
     {'t'},
     "Show the longest instance in the timeline",
     "show in timeline"},
    {ACTION_NEXT_PREDICT, IN_DASHBOARD, {'p'}, "Next predict function", "next call"},
    {ACTION_PREVIOUS_PREDICT, IN_DASHBOARD, {'P'}, "Previous predict function", NULL},
    {ACTION_NEXT_ITERATION, IN_DASHBOARD, {'i'}, "Next iteration", "next iteration"},
    {ACTION_PREVIOUS_ITERATION, IN_DASHBOARD, {'I'}, "Previous iteration", NULL},
    /* Findings */
    {ACTION_OPEN, IN_FINDINGS, {INPUT_ENTER}, "Show the worst instance in the timeline", "worst instance"},
    {ACTION_DEVICE, IN_FINDINGS, {'g'}, "Show the next GPU's idle time", NULL},
    {ACTION_BACK, IN_FINDINGS, {INPUT_ESCAPE}, "Go back", "back"},

    /* Statistics */
    {ACTION_OPEN,
     IN_STATISTICS,
     {INPUT_ENTER},
     "List the row's instances, then show one in the timeline",
     "instances"},
    {ACTION_SORT, IN_STATISTICS, {'o'}, "Sort by the next column", "sort"},
    {ACTION_REVERSE, IN_STATISTICS, {'O'}, "Reverse the order", NULL},
    {ACTION_FILTER, IN_STATISTICS, {'/', 'F'}, "Show only the names that contain some text", "filter"},
    {ACTION_FOLD, IN_STATISTICS, {' '}, "Fold or unfold a row of the call tree", "fold"},
    {ACTION_SHOW_IN_TIMELINE,
     IN_STATISTICS,
     {'t'},
     "Show the longest instance in the timeline",
     "show longest"},
    {ACTION_WHOLE_RUN,
     IN_STATISTICS,
     {'0'},
     "Switch between the whole run and the marked range",
     "whole run"},
    {ACTION_BACK, IN_STATISTICS, {INPUT_ESCAPE}, "Leave the instances, clear the filter, or go back", NULL},

    /* Hotspots */
    {ACTION_OPEN,
     IN_HOTSPOTS,
     {INPUT_ENTER},
     "Zoom in on the frame; from a table, go to the frame or functions",
     "zoom"},
    {ACTION_GROUP, IN_HOTSPOTS, {'b'}, "Show the flame graph, functions, libraries or threads", "next pane"},
    {ACTION_SOURCE, IN_HOTSPOTS, {'v'}, "Show the source with samples on each line", "source"},
    {ACTION_DEVICE, IN_HOTSPOTS, {'g'}, "Count only the time when the GPU was idle, or all", "GPU idle"},
    {ACTION_SEARCH, IN_HOTSPOTS, {'/'}, "Search the flame graph, or filter a table", "search"},
    {ACTION_SCOPE, IN_HOTSPOTS, {'o'}, "Scope: whole run, marked range, selected layer", "scope"},
    {ACTION_NEXT_MATCH, IN_HOTSPOTS, {'n'}, "Next match, or next source line with samples", NULL},
    {ACTION_PREVIOUS_MATCH, IN_HOTSPOTS, {'N'}, "Previous match or line", NULL},
    {ACTION_CALLER, IN_HOTSPOTS, {'u'}, "Go to the main caller", "caller"},
    {ACTION_WHOLE_RUN, IN_HOTSPOTS, {'0'}, "Zoom all the way out", NULL},
    {ACTION_BACK,
     IN_HOTSPOTS,
     {INPUT_ESCAPE},
     "Close the source, zoom out, clear the search, or go back",
     "back"},

    /* Iterations */
    {ACTION_OPEN, IN_ITERATIONS, {INPUT_ENTER}, "Show the selected cause in the timeline", "show cause"},
    {ACTION_FIT, IN_ITERATIONS, {'f'}, "Find the slowest iteration after warm-up", "slowest"},
    {ACTION_NEXT_MATCH, IN_ITERATIONS, {'n'}, "The next slowest iteration", "next slowest"},
    {ACTION_PREVIOUS_MATCH, IN_ITERATIONS, {'N'}, "Back to a slower iteration", NULL},
    {ACTION_NEXT_ITERATION, IN_ITERATIONS, {'i'}, "Next iteration, where a bar stands for several", NULL},
    {ACTION_PREVIOUS_ITERATION, IN_ITERATIONS, {'I'}, "Previous iteration", NULL},
    {ACTION_SHOW_IN_TIMELINE, IN_ITERATIONS, {'t'}, "Show the iteration in the timeline", "timeline"},
    {ACTION_GROUP, IN_ITERATIONS, {'b'}, "Next loop", "next loop"},
    {ACTION_DEVICE, IN_ITERATIONS, {'g'}, "Next rank or process", NULL},
    {ACTION_BACK, IN_ITERATIONS, {INPUT_ESCAPE}, "Go back", "back"},

    /* Ranks */
    {ACTION_OPEN,
     IN_RANKS,
     {INPUT_ENTER},
     "Show the rank's last iteration in the timeline",
     "show in timeline"},
    {ACTION_BACK, IN_RANKS, {INPUT_ESCAPE}, "Go back", "back"},

    /* Browser */
    {ACTION_OPEN, IN_BROWSER, {INPUT_ENTER}, "Open the profile, trace or folder", "open"},
    {ACTION_FILTER, IN_BROWSER, {'/', 'F'}, "Show only a name, format, command or GPU", "filter"},
    {ACTION_MARK, IN_BROWSER, {' ', 'm'}, "Mark as A, before, or as B, after", "mark"},
    {ACTION_COMPARE, IN_BROWSER, {'d'}, "Compare A with B, or with the selection", "diff"},
    {ACTION_SORT, IN_BROWSER, {'o'}, "Sort by the next column; left and right do too", "sort"},
    {ACTION_REVERSE, IN_BROWSER, {'O'}, "Reverse the order", NULL},
    {ACTION_CALLER, IN_BROWSER, {'u'}, "Go to the parent folder", "parent"},
    {ACTION_REFRESH, IN_BROWSER, {'r'}, "Read the folder again", "refresh"},
    {ACTION_BACK, IN_BROWSER, {INPUT_ESCAPE}, "Clear the filter, go back a folder, or clear the marks", NULL},

    /* Diff */
    {ACTION_GROUP, IN_DIFF, {'b', '\t'}, "Compare by category, type, layer or kernel", "compare by"},
    {ACTION_OPEN, IN_DIFF, {INPUT_ENTER}, "Drill down: category, type, layer", "drill down"},
    {ACTION_BACK, IN_DIFF, {INPUT_ESCAPE}, "Clear the filter, or go back up", "up"},
    {ACTION_FILTER, IN_DIFF, {'/', 'F'}, "Show only a name, or what appeared or vanished", "filter"},

    /* Shared */
    {ACTION_UP, IN_LISTS, {INPUT_WHEEL_UP}, "Select above", NULL},
    {ACTION_DOWN, IN_LISTS, {INPUT_WHEEL_DOWN}, "Select below", NULL},
    {ACTION_EXPAND, IN_ALL, {'e'}, "Show all details, with the whole name", "details"},
    {ACTION_TIMELINE, IN_PROFILE, {'1'}, "Timeline", NULL},
    {ACTION_DASHBOARD, IN_PROFILE, {'2'}, "Dashboard", NULL},
    {ACTION_FINDINGS, IN_PROFILE, {'3'}, "Findings", NULL},
    {ACTION_STATISTICS, IN_PROFILE, {'4'}, "Statistics", NULL},
    {ACTION_HOTSPOTS, IN_PROFILE, {'5'}, "Hotspots", NULL},
    {ACTION_ITERATIONS, IN_PROFILE, {'x'}, "Iteration times, and why this one was slow", "why slow"},
    {ACTION_RANKS, IN_PROFILE, {'R'}, "Compare the ranks of a job", NULL},
    {ACTION_NEXT_VIEW, IN_PROFILE, {'\t'}, "Next view", NULL},
    {ACTION_ANOMALIES, IN_PROFILE, {'!'}, "List what was dropped, repaired or not collected", NULL},
    {ACTION_MOUSE, IN_ALL, {'M'}, "Turn the mouse off, to copy text, or on", NULL},
    {ACTION_HELP, IN_ALL, {'?'}, "Help", "help"},
    {ACTION_QUIT, IN_ALL, {'q', INPUT_INTERRUPT}, "Quit; q goes back to the browser if it led here", "quit"},
    {ACTION_NONE, 0, {0}, NULL, NULL},
};

Action action_for(ViewKind view, uint32_t key) {
    for (const Binding *binding = bindings; binding->action; binding++)
        for (size_t i = 0; i < LENGTH(binding->keys); i++)
            if (key && binding->keys[i] == key && binding_applies(binding, view))
                return binding->action;
    return ACTION_NONE;
}

void append_key_name(Buffer *out, uint32_t key) {
    static const struct {
        uint32_t key;
        const char *name;
    } names[] = {
        {INPUT_ENTER, "Enter"},
        {INPUT_ESCAPE, "Esc"},
        {INPUT_INTERRUPT, "Ctrl-C"},
        {'\t', "Tab"},
        {' ', "Space"},
        {INPUT_LEFT, "←"},
        {INPUT_RIGHT, "→"},
        {INPUT_UP, "↑"},
        {INPUT_DOWN, "↓"},
        {INPUT_PAGE_UP, "PgUp"},
        {INPUT_PAGE_DOWN, "PgDn"},
        {INPUT_HOME, "Home"},
        {INPUT_END, "End"},
        {INPUT_CLICK, "click"},
        {INPUT_WHEEL_UP, "wheel↑"},
        {INPUT_WHEEL_DOWN, "wheel↓"},
    };
    for (size_t i = 0; i < LENGTH(names); i++) {
        if (names[i].key == key) {
            buffer_append_string(out, names[i].name);
            return;
        }
    }
    utf8_append(out, key);
}

void append_key_names(Buffer *out, const Binding *binding, const char *separator) {
    for (size_t i = 0; i < LENGTH(binding->keys) && binding->keys[i]; i++) {
        buffer_append_string(out, i ? separator : "");
        append_key_name(out, binding->keys[i]);
    }
}
