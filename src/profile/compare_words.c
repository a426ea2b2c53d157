#include "base/text.h"
#include "dlperf/compare.h"

#include <math.h>
#include <stdio.h>

/* A difference this large is worth placing even where it may be noise. */
#define WORTH_EXPLAINING 0.05

const char *difference_presence(const Difference *row) {
    bool before = amount_is_present(&row->sides[BEFORE]), after = amount_is_present(&row->sides[AFTER]);
    return before == after ? NULL : after ? "appeared" : "vanished";
}

Figure format_time_change(double ns) {
    Figure figure;
    snprintf(figure.text, sizeof figure.text, "%s%.30s", llround(ns) > 0 ? "+" : "",
             format_duration(llround(ns)).text);
    return figure;
}

Figure format_ratio_change(double ratio) {
    Figure figure;
    snprintf(figure.text, sizeof figure.text, "%+.*f%%", fabs(ratio) < 10, ratio * 100);
    return figure;
}

Figure format_calls(double calls) {
    Figure figure = format_count(llround(calls));
    if (calls < 100 && fabs(calls - round(calls)) > 1e-9)
        snprintf(figure.text, sizeof figure.text, "%.*f", calls < 1 ? 2 : 1, calls);
    return figure;
}

void describe_verdict(Buffer *out, const Comparison *comparison) {
    static const char *const openings[VERDICT_COUNT] = {"Not distinguishable", "Faster", "Slower"};
    const Change *change = &comparison->change;
    buffer_printf(out, "%s: %s to %s per %s, %s",
                  change->noise_known ? openings[change->verdict] : "One sample, so noise is unknown",
                  format_duration(llround(comparison->sides[BEFORE].time.mean)).text,
                  format_duration(llround(comparison->sides[AFTER].time.mean)).text,
                  unit_names[comparison->unit], format_ratio_change(change->ratio).text);
    if (change->noise_known)
        buffer_printf(out, " (%s to %s)", format_ratio_change(MAX(change->ratio - change->margin, -1)).text,
                      format_ratio_change(change->ratio + change->margin).text);
}

void describe_side(Buffer *out, const Comparison *comparison, int index) {
    const Side *side = &comparison->sides[index];
    buffer_printf(out, "%s %s%s", format_count(side->time.count).text, unit_names[comparison->unit],
                  plural(side->time.count));
    if (side->subject)
        buffer_printf(out, " of %s", side->subject);
    if (side->subject && side->time.runs > 1)
        buffer_printf(out, " in %s runs", format_count(side->time.runs).text);
    if (side->left_out)
        buffer_printf(out, ", %s left out", format_count(side->left_out).text);
}

bool describe_main_change(Buffer *out, const Comparison *comparison) {
    const Side *before = &comparison->sides[BEFORE], *after = &comparison->sides[AFTER];
    double whole = after->time.mean - before->time.mean, changes[GPU_PART_COUNT];
    int largest = 0, opposite = 0;
    for (int part = 0; part < GPU_PART_COUNT; part++) {
        changes[part] = after->account[part] - before->account[part];
        largest = changes[part] * whole > changes[largest] * whole ? part : largest;
        opposite = changes[part] * whole < changes[opposite] * whole ? part : opposite;
    }
    bool is_noise = comparison->change.noise_known && comparison->change.verdict == VERDICT_SAME &&
                    fabs(comparison->change.ratio) < WORTH_EXPLAINING;
    if (!comparison->has_operations || is_noise || fabs(whole) < 1 || changes[largest] / whole <= 0.5)
        return false;
    buffer_printf(out, "The difference is mostly in %s time (%s)", gpu_part_names[largest],
                  format_time_change(changes[largest]).text);
    if (changes[opposite] / changes[largest] < -0.5)
        buffer_printf(out, ", offset by %s (%s)", gpu_part_names[opposite],
                      format_time_change(changes[opposite]).text);
    else if (largest != GPU_COMPUTE && fabs(changes[GPU_COMPUTE]) < fabs(changes[largest]) / 4)
        buffer_printf(out, ", not in kernels (%s)", format_time_change(changes[GPU_COMPUTE]).text);
    return true;
}
