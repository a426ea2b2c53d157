/* The results as data. The keys are a public interface: add, never rename. */
#include "bench/bench_report.h"

#include "base/text.h"
#include "bench/figures.h"

#include <math.h>

#define CASE_FIELDS \
    {"config", NULL}, {"parameters", NULL}, { \
        "batch_size", NULL \
    }
#define CASE_VALUES(sheet, plan, own) \
    word((own)->configuration->name.text), parameters_of(sheet, plan, own), number((own)->batch_size)

/* Frees the buffer. */
static Value json_of(Sheet *sheet, Buffer *text, const char *brackets) {
    Value value = {VALUE_JSON,
                   .text = sheet_printf(sheet, "%c%s%c", brackets[0], buffer_text(text), brackets[1])};
    array_free(text);
    return value;
}

static Value parameters_of(Sheet *sheet, const Plan *plan, const Case *own) {
    Buffer text = {0};
    for (size_t i = 0; i < plan->matrix.count; i++) {
        buffer_printf(&text, "%s\"%s\": ", i ? ", " : "", plan->matrix.items[i].name.text);
        text_append_json(&text, case_parameter(plan, own, i));
    }
    return json_of(sheet, &text, "{}");
}

static Value list_of(Sheet *sheet, const Strings *strings) {
    Buffer text = {0};
    for (size_t i = 0; i < strings->count && strings->items[i]; i++) {
        buffer_append_string(&text, i ? ", " : "");
        text_append_json(&text, strings->items[i]);
    }
    return json_of(sheet, &text, "[]");
}

static Value whole(double value) {
    return number(isnan(value) ? UNKNOWN : llround(value));
}

static Value real(double value) {
    return real_if(!isnan(value), value);
}

static void add_results(Sheet *sheet, const Bench *bench) {
    static const Field fields[] = {CASE_FIELDS,
                                   {"status", NULL},
                                   {"samples", NULL},
                                   {"processes", NULL},
                                   {"throughput", NULL},
                                   {"mean_ns", NULL},
                                   {"min_ns", NULL},
                                   {"max_ns", NULL},
                                   {"p50_ns", NULL},
                                   {"p90_ns", NULL},
                                   {"p99_ns", NULL},
                                   {"stddev_ns", NULL},
                                   {"mean_low_ns", NULL},
                                   {"mean_high_ns", NULL},
                                   {"speedup", NULL},
                                   {"verdict", NULL},
                                   {"peak_host_memory_bytes", NULL},
                                   {"peak_device_memory_bytes", NULL},
                                   {"utilization", NULL},
                                   {"command", NULL},
                                   {"warnings", NULL},
                                   {"error", NULL},
                                   {"stderr", NULL}};
    Section *section = sheet_section(sheet, "results", AS_LIST, fields, LENGTH(fields));
    array_each (own, &bench->cases) {
        const double *metrics = own->metrics;
        double margin = own->time.freedom ? estimate_margin(&own->time) : NAN, mean = own->time.mean;
        ADD_ROW(section, CASE_VALUES(sheet, bench->plan, own), word(case_state_names[own->state]),
                number(own->time.count), number(own->processes), real(metrics[METRIC_THROUGHPUT]),
                whole(metrics[METRIC_MEAN]), whole(metrics[METRIC_MIN]), whole(metrics[METRIC_MAX]),
                whole(metrics[METRIC_P50]), whole(metrics[METRIC_P90]), whole(metrics[METRIC_P99]),
                whole(own->time.freedom ? own->time.deviation : NAN),
                whole(margin > mean ? 0 : mean - margin), whole(mean + margin), real(metrics[METRIC_SPEEDUP]),
                word_or_null(own->has_baseline ? verdict_names[own->against_baseline.verdict] : NULL),
                whole(metrics[METRIC_HOST_MEMORY]), whole(metrics[METRIC_DEVICE_MEMORY]),
                real(metrics[METRIC_UTILIZATION]), list_of(sheet, &own->command),
                list_of(sheet, &own->warnings), word_or_null(own->failure), word_or_null(own->stderr_text));
    }
}

static void add_phases(Sheet *sheet, const Bench *bench) {
    static const Field fields[] = {CASE_FIELDS, {"phase", NULL}, {"calls", NULL}, {"total_ns", NULL}};
    static const Field contrast_fields[] = {{"phase", NULL},   {"parameter", NULL}, {"slowest", NULL},
                                            {"fastest", NULL}, {"ratio", NULL},     {"pairs", NULL}};
    const Plan *plan = bench->plan;
    Section *section = sheet_section(sheet, "phases", AS_LIST, fields, LENGTH(fields));
    array_each (own, &bench->cases)
        for (size_t i = 0; i < plan->phases.count; i++)
            ADD_ROW(section, CASE_VALUES(sheet, plan, own), word(plan->phases.items[i].text),
                    number(own->phases[i].calls), duration(case_phase_ns(own, i)));
    section = sheet_section(sheet, "phase_contrasts", AS_LIST, contrast_fields, LENGTH(contrast_fields));
    Contrasts contrasts = bench_contrasts(bench, &sheet->arena);
    array_each (contrast, &contrasts)
        ADD_ROW(section, word(plan->phases.items[contrast->phase].text), word(contrast->parameter),
                word(contrast->slowest), word(contrast->fastest), real(contrast->ratio),
                number((int64_t)contrast->pairs));
    array_free(&contrasts);
}

static void add_budgets(Sheet *sheet, const Bench *bench) {
    static const Field fields[] = {CASE_FIELDS, {"budget", NULL}, {"value", NULL}, {"met", NULL}};
    Section *section = sheet_section(sheet, "budgets", AS_LIST, fields, LENGTH(fields));
    array_each (own, &bench->cases)
        array_each (budget, &own->configuration->budgets)
            ADD_ROW(section, CASE_VALUES(sheet, bench->plan, own), word(budget->text),
                    real(own->metrics[budget->metric]),
                    own->state == CASE_OK ? flag(!case_misses(own, budget)) : word_or_null(NULL));
}

static void add_settings(Sheet *sheet, const Bench *bench) {
    static const Field fields[] = {
        {"mode", NULL},    {"iterations", NULL}, {"warmup", NULL},     {"inner_iterations", NULL},
        {"repeats", NULL}, {"baseline", NULL},   {"confidence", NULL}, {"interrupted", NULL}};
    const Plan *plan = bench->plan;
    ADD_ROW(sheet_section(sheet, "settings", AT_TOP_LEVEL, fields, LENGTH(fields)),
            word(mode_names[plan->mode]), number(plan->iterations.value), number(plan->warmup.value),
            number(plan->inner_iterations.value), number(plan->repeats.value),
            word(plan->configurations.items[plan->baseline].name.text), ratio(CONFIDENCE_PERCENT / 100.0),
            flag(bench->interruption));
}

bool bench_report_write(FILE *out, const Bench *bench, ReportFormat format, int width, Error *error) {
    Sheet sheet = {.format = format, .width = width};
    if (format == FORMAT_JSON)
        add_settings(&sheet, bench);
    if (sheet_is_data(&sheet))
        add_results(&sheet, bench);
    else
        bench_show(&sheet, bench);
    if (format == FORMAT_JSON || (format == FORMAT_CSV && bench->plan->phases.count))
        add_phases(&sheet, bench);
    if (format == FORMAT_JSON)
        add_budgets(&sheet, bench);
    return sheet_finish(&sheet, out, error);
}
