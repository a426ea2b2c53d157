/* The results for people: two tables that fit a terminal, a bar chart, phases, budgets and what went wrong.
 */
#include "base/text.h"
#include "bench/bench_report.h"
#include "bench/figures.h"

#include <math.h>
#include <string.h>

enum { WIDEST_BAR = 40, NARROWEST_BAR = 10, PHASES_IN_A_TABLE = 5, STDERR_LINES = 10, CONTRASTS_SHOWN = 10 };

#define NOTABLE_RATIO 2.0

static const char *label_of(Sheet *sheet, const Plan *plan, const Case *own) {
    Buffer text = {0};
    describe_case(&text, plan, own);
    const char *label = sheet_printf(sheet, "%s", buffer_text(&text));
    array_free(&text);
    return label;
}

static Value metric_of(Sheet *sheet, const Case *own, Metric metric) {
    return isnan(own->metrics[metric]) ? word_or_null(NULL)
                                       : sheet_figure(sheet, format_metric(metric, own->metrics[metric]));
}

static Value margin_of(Sheet *sheet, const Case *own) {
    if (!own->time.freedom || own->time.mean <= 0)
        return word_or_null(NULL);
    return (Value){VALUE_FIGURE, .text = sheet_printf(sheet, "%s%.1f%%", locale_is_utf8() ? "±" : "+/-",
                                                      estimate_margin(&own->time) / own->time.mean * 100)};
}

static Value verdict_of(const Plan *plan, const Case *own) {
    if (plan->configurations.count == 1)
        return word_or_null(NULL);
    if (!own->has_baseline)
        return word(own->configuration == &plan->configurations.items[plan->baseline] ? "baseline" : "-");
    return word(own->against_baseline.noise_known ? verdict_names[own->against_baseline.verdict]
                                                  : "noise unknown");
}

static Metric headline_of(const Plan *plan) {
    return plan->mode == MODE_OFFLINE ? METRIC_THROUGHPUT : METRIC_P90;
}

static void show_headlines(Sheet *sheet, const Bench *bench) {
    const Plan *plan = bench->plan;
    const Field fields[] = {{"", "Case"},     {"", plan->mode == MODE_OFFLINE ? "Throughput" : "p90 latency"},
                            {"", "Mean"},     {"", sheet_printf(sheet, "%d%% CI", CONFIDENCE_PERCENT)},
                            {"", "Speed-up"}, {"", "Verdict"}};
    Section table = {.fields = fields, .field_count = LENGTH(fields)};
    array_each (own, &bench->cases)
        if (own->time.count)
            ADD_ROW(&table, word(label_of(sheet, plan, own)), metric_of(sheet, own, headline_of(plan)),
                    metric_of(sheet, own, METRIC_MEAN), margin_of(sheet, own),
                    plan->configurations.count > 1 ? metric_of(sheet, own, METRIC_SPEEDUP)
                                                   : word_or_null(NULL),
                    verdict_of(plan, own));
    sheet_heading(sheet, "%s",
                  plan->mode == MODE_OFFLINE ? "Offline: samples a second" : "Single stream: latency");
    sheet_table(sheet, &table);
}

static void show_chart(Sheet *sheet, const Bench *bench) {
    static const Field fields[] = {{"", "Case"}, {"", ""}, {"", ""}};
    const Plan *plan = bench->plan;
    Metric metric = headline_of(plan);
    double largest = 0;
    int used = 0;
    array_each (own, &bench->cases) {
        largest = fmax(largest, own->metrics[metric]);
        int width = text_width(label_of(sheet, plan, own)) +
                    text_width(format_metric(metric, own->metrics[metric]).text);
        used = MAX(used, width);
    }
    int room = CLAMP(sheet->width - used - 10, NARROWEST_BAR, WIDEST_BAR);
    Section table = {.fields = fields, .field_count = LENGTH(fields)};
    array_each (own, &bench->cases) {
        if (!(own->metrics[metric] > 0))
            continue;
        Buffer bar = {0};
        buffer_repeat(&bar, locale_is_utf8() ? "█" : "#",
                      MAX((int)lround(own->metrics[metric] / largest * room), 1));
        ADD_ROW(&table, word(label_of(sheet, plan, own)), metric_of(sheet, own, metric),
                word(sheet_printf(sheet, "%s", buffer_text(&bar))));
        array_free(&bar);
    }
    sheet_heading(sheet, "%s",
                  metric == METRIC_P90 ? "p90 latency (shorter is better)" : "Throughput (longer is better)");
    sheet_table(sheet, &table);
}

static void show_details(Sheet *sheet, const Bench *bench) {
    static const Field time_fields[] = {{"", "Case"}, {"", "Samples"}, {"", "Min"}, {"", "p50"},
                                        {"", "p90"},  {"", "p99"},     {"", "Max"}};
    static const Field use_fields[] = {
        {"", "Case"}, {"", "Host memory"}, {"", "Device memory"}, {"", "GPU utilization"}};
    Section times = {.fields = time_fields, .field_count = LENGTH(time_fields)};
    Section uses = {.fields = use_fields, .field_count = LENGTH(use_fields)};
    array_each (own, &bench->cases) {
        if (!own->time.count)
            continue;
        Value label = word(label_of(sheet, bench->plan, own));
        ADD_ROW(&times, label, number(own->time.count), metric_of(sheet, own, METRIC_MIN),
                metric_of(sheet, own, METRIC_P50), metric_of(sheet, own, METRIC_P90),
                metric_of(sheet, own, METRIC_P99), metric_of(sheet, own, METRIC_MAX));
        ADD_ROW(&uses, label, metric_of(sheet, own, METRIC_HOST_MEMORY),
                metric_of(sheet, own, METRIC_DEVICE_MEMORY), metric_of(sheet, own, METRIC_UTILIZATION));
    }
    sheet_heading(sheet, "Time of one call");
    sheet_table(sheet, &times);
    sheet_heading(sheet, "Peak memory and GPU use");
    sheet_table(sheet, &uses);
}

/* Headings are written as they are, and these come from the plan. */
static const char *safe_heading(Sheet *sheet, const char *text) {
    Buffer safe = {0};
    (sheet->format == FORMAT_MARKDOWN ? append_markdown_text : text_append_safe)(&safe, text);
    const char *heading = sheet_printf(sheet, "%s", buffer_text(&safe));
    array_free(&safe);
    return heading;
}

static void show_phases(Sheet *sheet, const Bench *bench) {
    const Plan *plan = bench->plan;
    for (size_t first = 0; first < plan->phases.count; first += PHASES_IN_A_TABLE) {
        size_t count = MIN(plan->phases.count - first, PHASES_IN_A_TABLE);
        Field fields[1 + PHASES_IN_A_TABLE] = {{"", "Case"}};
        for (size_t i = 0; i < count; i++)
            fields[1 + i] = (Field){"", safe_heading(sheet, plan->phases.items[first + i].text)};
        Section table = {.fields = fields, .field_count = 1 + count};
        array_each (own, &bench->cases) {
            array_push(&table.values, word(label_of(sheet, plan, own)));
            for (size_t i = 0; i < count; i++)
                array_push(&table.values, duration(case_phase_ns(own, first + i)));
        }
        sheet_heading(sheet, "Phases");
        sheet_table(sheet, &table);
    }
    Contrasts contrasts = bench_contrasts(bench, &sheet->arena);
    for (size_t i = 0; i < MIN(contrasts.count, CONTRASTS_SHOWN) && contrasts.items[i].ratio >= NOTABLE_RATIO;
         i++) {
        const Contrast *contrast = &contrasts.items[i];
        if (!i)
            sheet_heading(sheet, "Where phases differ most");
        sheet_line(sheet, "%s is %s slower with %s=%s than with %s, over %zu pair%s",
                   plan->phases.items[contrast->phase].text,
                   format_metric(METRIC_SPEEDUP, contrast->ratio).text, contrast->parameter,
                   contrast->slowest, contrast->fastest, contrast->pairs, plural((int64_t)contrast->pairs));
    }
    array_free(&contrasts);
}

static void show_budgets(Sheet *sheet, const Bench *bench) {
    size_t judged = 0, missed = 0;
    array_each (own, &bench->cases) {
        array_each (budget, &own->configuration->budgets) {
            judged += own->state == CASE_OK;
            missed += case_misses(own, budget);
        }
    }
    if (judged)
        sheet_heading(sheet, "Budgets: %zu met, %zu missed", judged - missed, missed);
    array_each (own, &bench->cases)
        array_each (budget, &own->configuration->budgets)
            if (case_misses(own, budget))
                sheet_line(sheet, "%s misses %s: it is %s", label_of(sheet, bench->plan, own), budget->text,
                           format_metric(budget->metric, own->metrics[budget->metric]).text);
}

/* A warning that every case has is given once. */
static void show_warnings(Sheet *sheet, const Bench *bench) {
    Pool texts = {0};
    ARRAY(size_t) counts = {0};
    array_each (own, &bench->cases) {
        array_each (warning, &own->warnings) {
            uint32_t id = pool_intern(&texts, *warning, strlen(*warning));
            if (id >= counts.count)
                array_push(&counts, 0);
            counts.items[id]++;
        }
    }
    if (counts.count)
        sheet_heading(sheet, "Warnings");
    for (uint32_t id = 0; id < counts.count; id++) {
        const char *text = pool_get(&texts, id);
        if (counts.items[id] == bench->cases.count) {
            sheet_line(sheet, "%s%s", bench->cases.count > 1 ? "every case: " : "", text);
            continue;
        }
        array_each (own, &bench->cases)
            array_each (warning, &own->warnings)
                if (!strcmp(*warning, text))
                    sheet_line(sheet, "%s: %s", label_of(sheet, bench->plan, own), text);
    }
    array_free(&counts);
    pool_free(&texts);
}

static void show_stderr(Sheet *sheet, const char *text) {
    int lines = 0;
    for (const char *at = text; *at; at++)
        lines += at == text || at[-1] == '\n';
    for (; *text; lines--) {
        int length = (int)strcspn(text, "\n");
        if (lines <= STDERR_LINES)
            sheet_line(sheet, "%.*s", length, text);
        text += length + (text[length] == '\n');
    }
}

void bench_show(Sheet *sheet, const Bench *bench) {
    size_t timed = 0, finished = 0;
    array_each (own, &bench->cases) {
        timed += own->time.count > 0;
        finished += own->state != CASE_NOT_RUN && own->state != CASE_INTERRUPTED;
    }
    if (timed)
        show_headlines(sheet, bench);
    if (timed > 1)
        show_chart(sheet, bench);
    if (timed)
        show_details(sheet, bench);
    show_phases(sheet, bench);
    show_warnings(sheet, bench);
    show_budgets(sheet, bench);
    array_each (own, &bench->cases) {
        if (!case_has_failed(own))
            continue;
        sheet_heading(sheet, "%s failed: %s", label_of(sheet, bench->plan, own), own->failure);
        show_stderr(sheet, own->stderr_text ? own->stderr_text : "");
    }
    if (bench->interruption)
        sheet_heading(sheet, "Interrupted: %zu of %zu case%s finished", finished, bench->cases.count,
                      plural((int64_t)bench->cases.count));
}
