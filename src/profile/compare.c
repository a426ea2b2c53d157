/* Opens the runs of both sides, picks what one sample is, and says what could mislead. */
#include "analysis/statistics.h"
#include "base/progress.h"
#include "profile/compare_parts.h"
#include "profile/losses.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>

/* Names count as changed when less of the time than this is in rows that both sides have. */
#define LEAST_MATCHED_SHARE 0.5
/* The host does not wait for the GPU when an iteration's GPU time is this much longer than its own. */
#define RUNS_AHEAD 1.05
#define LEAST_MEASURED_SHARE 0.5

const char *const unit_names[] = {"iteration", "call", "run"};
const char *const level_names[] = {"category", "type", "layer", "kernel"};

typedef struct {
    char *path;
    Profile *profile;
} OpenRun;

typedef ARRAY(OpenRun) OpenRuns;

PRINTF_LIKE(2) static void note(Comparison *comparison, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = memory_vformat(format, arguments);
    va_end(arguments);
    array_push(&comparison->notes, arena_copy(&comparison->arena, text, strlen(text)));
    free(text);
}

static int names_a_run(const struct dirent *entry) {
    static const char *const extensions[] = {".dlperf", ".json", ".gz", ".sqlite"};
    const char *extension = strrchr(entry->d_name, '.');
    for (size_t i = 0; extension && entry->d_name[0] != '.' && i < LENGTH(extensions); i++)
        if (!strcmp(extension, extensions[i]))
            return true;
    return false;
}

static bool open_runs(OpenRuns *runs, const char *path, const char *rules_path, Error *error) {
    struct dirent **entries;
    int count = scandir(path, &entries, names_a_run, versionsort);
    if (count < 0 && errno == ENOMEM)
        memory_exhausted();
    if (count < 0)
        array_push(runs, (OpenRun){memory_copy_string(path), NULL});
    for (int i = 0; i < count; i++) {
        const char *slash = path[strlen(path) - 1] == '/' ? "" : "/";
        array_push(runs, (OpenRun){memory_format("%s%s%s", path, slash, entries[i]->d_name), NULL});
        free(entries[i]);
    }
    if (count >= 0)
        free(entries);
    array_each (run, runs) {
        if (!(run->profile = profile_open(run->path, rules_path, error)))
            return false;
        profile_report_progress(run->profile);
        const Run *facts = &profile_catalog(run->profile)->run;
        if (!has_only_totals(run->profile) && (!facts->events || facts->duration_ns <= 0))
            return error_set(error, "%s: nothing to compare, as it has no timed events; record it again",
                             run->path);
    }
    return runs->count ||
           error_set(error, "%s: nothing to compare; the folder needs .dlperf, .json, .gz or .sqlite files",
                     path);
}

static const char *owner_name(Profile *profile, Unit unit, uint32_t owner) {
    const Catalog *catalog = profile_catalog(profile);
    return profile_string(profile, unit == PER_CALL ? catalog->networks.items[owner].name
                                                    : catalog->loops.items[owner].name);
}

/* The main loop or network, unless another has the name that the first run's has. */
static uint32_t find_owner(Profile *profile, Unit unit, const char *wanted) {
    const Catalog *catalog = profile_catalog(profile);
    uint32_t main = unit == PER_CALL ? catalog->outline.main_network : catalog->outline.main_loop;
    if (main == NO_ID || !wanted || !strcmp(owner_name(profile, unit, main), wanted))
        return main;
    for (uint32_t id = 0; id < (unit == PER_CALL ? catalog->networks.count : catalog->loops.count); id++)
        if (!strcmp(owner_name(profile, unit, id), wanted) &&
            (unit == PER_CALL || (catalog->loops.items[id].iterations && !catalog->loops.items[id].inferred)))
            return id;
    return main;
}

static bool offers(const OpenRun *run, Unit unit) {
    if (has_only_totals(run->profile))
        return unit == PER_CALL;
    return unit == PER_RUN || find_owner(run->profile, unit, NULL) != NO_ID;
}

static const OpenRun *run_without(const OpenRuns runs[SIDE_COUNT], Unit unit) {
    for (int side = 0; side < SIDE_COUNT; side++)
        array_each (run, &runs[side])
            if (!offers(run, unit))
                return run;
    return NULL;
}

static bool choose_unit(Comparison *comparison, const OpenRuns runs[SIDE_COUNT], Unit wanted, Error *error) {
    static const char *const needs[UNIT_COUNT] = {"loop", "predict calls", "timestamps"};
    for (Unit unit = wanted == PER_BEST_UNIT ? PER_ITERATION : wanted; unit < UNIT_COUNT; unit++) {
        const OpenRun *lacking = run_without(runs, unit);
        comparison->unit = unit;
        if (!lacking)
            return true;
        error_format(error, "%s: nothing to compare per %s, as it has no %s; %s", lacking->path,
                     unit_names[unit], needs[unit],
                     wanted == PER_BEST_UNIT ? "compare it with its own kind" : "leave out --per");
        if (wanted != PER_BEST_UNIT)
            break;
        if (offers(runs[BEFORE].items, unit) || offers(runs[AFTER].items, unit))
            note(comparison, "%s has no %s, so the sides are not compared per %s", lacking->path, needs[unit],
                 unit_names[unit]);
    }
    return false;
}

static void note_doubts(Comparison *comparison, const OpenRun *run) {
    const Catalog *catalog = profile_catalog(run->profile);
    const Run *facts = &catalog->run;
    if (has_only_totals(run->profile))
        note(comparison, "%s has only totals, so its one sample is the sum of its layers' means", run->path);
    if (comparison->unit == PER_ITERATION && catalog->loops.items[catalog->outline.main_loop].inferred)
        note(comparison, "the iterations of %s were inferred; check that both sides have the same step",
             run->path);
    if (facts->synthetic)
        note(comparison, "%s is SYNTHETIC DATA, not a recording", run->path);
    size_t first_flaw = comparison->notes.count;
    if (!facts->complete)
        note(comparison, "%s is incomplete", run->path);
    if (facts->exit_status != UNKNOWN && facts->exit_status)
        note(comparison, "the program in %s ended with status %" PRId64, run->path, facts->exit_status);
    /* A run that ends early is shorter, but the iterations and calls that it finished are not. */
    if (comparison->unit != PER_RUN)
        first_flaw = comparison->notes.count;
    const char *loss = lost_gpu_work(run->profile);
    if (loss)
        note(comparison, "%s lacks GPU work, so its times may be too short. %s", run->path, loss);
    if (!comparison->flaw && first_flaw < comparison->notes.count)
        comparison->flaw = comparison->notes.items[first_flaw];
}

static bool add_run(Matcher *matcher, int index, const OpenRun *run, Measured *measured, Error *error) {
    Comparison *comparison = matcher->comparison;
    Side *side = &comparison->sides[index];
    Unit unit = comparison->unit;
    bool has_scopes = unit != PER_RUN && !has_only_totals(run->profile);
    uint32_t owner = has_scopes ? find_owner(run->profile, unit, comparison->sides->subject) : NO_ID;
    if (unit != PER_RUN && !side->subject) {
        const char *name = has_scopes
                               ? owner_name(run->profile, unit, owner)
                               : profile_string(run->profile, profile_catalog(run->profile)->run.source);
        side->subject = arena_copy(&comparison->arena, name, strlen(name));
    }
    int64_t units_before = measured->units;
    Totals totals = measure_run(measured, run->profile, unit, owner, comparison->by_gpu_time);
    matcher_add(matcher, index, run->profile, &totals, false);
    totals_free(&totals);
    totals = stored_totals(run->profile, &WHOLE_PROFILE);
    matcher_add(matcher, index, run->profile, &totals, true);
    totals_free(&totals);
    note_doubts(comparison, run);
    if (profile_interrupted(run->profile))
        return error_set(error, CANCELLED);
    if (profile_failure(run->profile))
        return error_set(error, "%s", profile_failure(run->profile));
    return measured->units > units_before ||
           error_set(error, "%s: nothing to compare, as it has no finished %s; record for longer", run->path,
                     unit_names[unit]);
}

static bool judge(Comparison *comparison, Measured measured[SIDE_COUNT], Error *error) {
    bool runs_ahead = false;
    for (int i = 0; comparison->unit == PER_ITERATION && i < SIDE_COUNT; i++)
        runs_ahead |= measured[i].gpu_ns > measured[i].host_ns * RUNS_AHEAD;
    if (runs_ahead)
        note(comparison,
             "the host runs ahead of the GPU, so each iteration is timed to the end of its GPU work");
    for (int i = 0; i < SIDE_COUNT; i++) {
        Side *side = &comparison->sides[i];
        Samples *samples = comparison->unit == PER_ITERATION && !runs_ahead ? &measured[i].host_times
                                                                            : &measured[i].network_times;
        side->time = estimate_mean(samples);
        side->median_ns = percentile(&samples->times, 50);
        side->left_out = measured[i].left_out;
        if (side->time.mean <= 0)
            return error_set(error, "%s: nothing to compare, as its %ss take no time; try --per run",
                             side->path, unit_names[comparison->unit]);
        double rest = side->time.mean;
        for (int part = 0; part < GPU_ACTIVITY_COUNT; part++)
            rest -= side->account[part] = measured[i].account[part] / (double)measured[i].units;
        side->account[GPU_IDLE] = MAX(rest, 0);
    }
    comparison->change = estimate_change(&comparison->sides[BEFORE].time, &comparison->sides[AFTER].time);
    return true;
}

static void note_mismatches(Comparison *comparison) {
    const Side *sides = comparison->sides;
    const char *unit = unit_names[comparison->unit];
    bool types_match = matched_share(&comparison->levels[LEVEL_TYPE]) >= LEAST_MATCHED_SHARE;
    comparison->best_level = types_match ? LEVEL_TYPE : LEVEL_CATEGORY;
    if (!types_match)
        note(comparison, "the types have different names, so the sides are compared by category");
    else if (matched_share(&comparison->levels[LEVEL_KERNEL]) < LEAST_MATCHED_SHARE)
        note(comparison, "the kernels have different names, so the sides are compared by type");
    if (sides[BEFORE].has_gpu != sides[AFTER].has_gpu)
        note(comparison, "%s has no GPU data, so layers are compared by CPU time",
             sides[sides[BEFORE].has_gpu ? AFTER : BEFORE].path);
    if (sides[BEFORE].subject && strcmp(sides[BEFORE].subject, sides[AFTER].subject) != 0)
        note(comparison, "the %ss are of %s before and of %s after", unit, sides[BEFORE].subject,
             sides[AFTER].subject);
}

/* An average over a small part of a run can hide a change in the rest. */
static void note_unmeasured(Comparison *comparison, int side, int64_t units, size_t runs) {
    double inside = 0, all = 0;
    array_each (row, &comparison->levels[LEVEL_CATEGORY]) {
        inside += row->sides[side].ns * (double)units;
        all += row->sides[side].total_ns * (double)runs;
    }
    if (inside < all * LEAST_MEASURED_SHARE)
        note(comparison, "%s of the %s time in %s is outside the %ss compared; --per run includes it",
             format_percent(1 - inside / all, 0).text, comparison->by_gpu_time ? "GPU" : "layer",
             comparison->sides[side].path, unit_names[comparison->unit]);
}

static bool compare_runs(Comparison *comparison, const OpenRuns runs[SIDE_COUNT], Error *error) {
    comparison->has_operations = true;
    for (int side = 0; side < SIDE_COUNT; side++) {
        comparison->sides[side].has_gpu = true;
        array_each (run, &runs[side]) {
            bool stated = has_only_totals(run->profile);
            bool traced = !stated && profile_catalog(run->profile)->outline.whole.operations > 0;
            comparison->sides[side].has_gpu &= traced || stated;
            comparison->has_operations &= traced;
        }
    }
    comparison->by_gpu_time = comparison->sides[BEFORE].has_gpu && comparison->sides[AFTER].has_gpu;

    Matcher matcher = {.comparison = comparison};
    Measured measured[SIDE_COUNT] = {0};
    bool ok = true;
    for (int side = 0; side < SIDE_COUNT; side++)
        array_each (run, &runs[side])
            ok = ok && add_run(&matcher, side, run, &measured[side], error);
    matcher_finish(&matcher, (const int64_t[]){measured[BEFORE].units, measured[AFTER].units},
                   (const int64_t[]){(int64_t)runs[BEFORE].count, (int64_t)runs[AFTER].count});
    ok = ok && judge(comparison, measured, error);
    if (ok)
        note_mismatches(comparison);
    for (int side = 0; side < SIDE_COUNT; side++) {
        if (ok)
            note_unmeasured(comparison, side, measured[side].units, runs[side].count);
        samples_free(&measured[side].host_times);
        samples_free(&measured[side].network_times);
    }
    return ok;
}

bool comparison_open(Comparison *comparison, const char *before, const char *after, Unit unit,
                     const char *rules_path, Error *error) {
    *comparison = (Comparison){0};
    comparison->sides[BEFORE].path = arena_copy(&comparison->arena, before, strlen(before));
    comparison->sides[AFTER].path = arena_copy(&comparison->arena, after, strlen(after));
    OpenRuns runs[SIDE_COUNT] = {0};
    bool ok = open_runs(&runs[BEFORE], before, rules_path, error) &&
              open_runs(&runs[AFTER], after, rules_path, error) &&
              choose_unit(comparison, runs, unit, error) && compare_runs(comparison, runs, error);
    progress_end();
    for (int side = 0; side < SIDE_COUNT; side++) {
        array_each (run, &runs[side]) {
            profile_close(run->profile);
            free(run->path);
        }
        array_free(&runs[side]);
    }
    return ok;
}

void comparison_free(Comparison *comparison) {
    for (Level level = 0; level < LEVEL_COUNT; level++)
        array_free(&comparison->levels[level]);
    array_free(&comparison->notes);
    arena_free(&comparison->arena);
}
