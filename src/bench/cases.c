#include "bench/cases.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

const char *const case_state_names[] = {"not-run", "ok", "failed", "timed-out", "interrupted"};

const char *case_parameter(const Plan *plan, const Case *own, size_t parameter) {
    size_t point = own->point;
    for (size_t later = parameter + 1; later < plan->matrix.count; later++)
        point /= plan->matrix.items[later].values.count;
    const Words *values = &plan->matrix.items[parameter].values;
    return values->items[point % values->count].text;
}

static void append_value(Buffer *out, const Plan *plan, const Case *own, const char *name) {
    /* A process that is timed whole is one call. */
    bool whole = case_times_processes(own);
    if (!strcmp(name, "batch_size"))
        buffer_printf(out, "%" PRId64, own->batch_size);
    if (!strcmp(name, "iterations"))
        buffer_printf(out, "%" PRId64, whole ? 1 : plan->iterations.value);
    if (!strcmp(name, "inner_iterations"))
        buffer_printf(out, "%" PRId64, whole ? 1 : plan->inner_iterations.value);
    if (!strcmp(name, "config"))
        buffer_append_string(out, own->configuration->name.text);
    for (size_t i = 0; i < plan->matrix.count; i++)
        if (!strcmp(name, plan->matrix.items[i].name.text))
            buffer_append_string(out, case_parameter(plan, own, i));
}

/* One pass, so braces in a value stay as they are. */
static char *filled_in(const Plan *plan, const Case *own, const char *text) {
    Buffer out = {0};
    size_t length;
    for (const char *at; (at = next_placeholder(text, &length)); text = at + length) {
        buffer_append(&out, text, (size_t)(at - text));
        char *inside = memory_format("%.*s", (int)length - 2, at + 1);
        if (*inside == '{')
            buffer_append_string(&out, inside);
        else
            append_value(&out, plan, own, inside);
        free(inside);
    }
    char *result = memory_format("%s%s", buffer_text(&out), text);
    array_free(&out);
    return result;
}

static void prepare(Case *own, const Plan *plan) {
    static const char *const variables[] = {"DLPERF_BATCH_SIZE={batch_size}",
                                            "DLPERF_ITERATIONS={iterations}",
                                            "DLPERF_INNER_ITERATIONS={inner_iterations}"};
    array_each (word, &own->configuration->command)
        array_push(&own->command, filled_in(plan, own, word->text));
    array_each (word, &own->configuration->environment)
        array_push(&own->environment, filled_in(plan, own, word->text));
    for (size_t i = 0; i < LENGTH(variables); i++)
        array_push(&own->environment, filled_in(plan, own, variables[i]));
    array_push(&own->command, NULL);
    array_push(&own->environment, NULL);
    own->phases = memory_new(plan->phases.count, sizeof *own->phases);
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        own->metrics[metric] = NAN;
}

void bench_init(Bench *bench, const Plan *plan) {
    *bench = (Bench){.plan = plan};
    size_t points = 1;
    array_each (parameter, &plan->matrix)
        points *= parameter->values.count;
    for (size_t point = 0; point < points; point++)
        array_each (size, &plan->batch_sizes)
            array_each (configuration, &plan->configurations)
                array_push(&bench->cases,
                           (Case){.configuration = configuration, .point = point, .batch_size = size->value});
    array_each (own, &bench->cases)
        prepare(own, plan);
}

static void strings_free(Strings *strings) {
    array_each (string, strings)
        free(*string);
    array_free(strings);
}

void bench_free(Bench *bench) {
    array_each (own, &bench->cases) {
        strings_free(&own->command);
        strings_free(&own->environment);
        strings_free(&own->warnings);
        free(own->failure);
        free(own->stderr_text);
        array_free(&own->calls);
        samples_free(&own->samples);
        for (size_t i = 0; i < bench->plan->phases.count; i++)
            array_free(&own->phases[i].totals);
        free(own->phases);
    }
    array_free(&bench->cases);
}

void describe_case(Buffer *out, const Plan *plan, const Case *own) {
    if (plan->configurations.count > 1 || !plan->matrix.count)
        buffer_printf(out, "%s%s", own->configuration->name.text, plan->matrix.count ? " " : "");
    for (size_t i = 0; i < plan->matrix.count; i++)
        buffer_printf(out, "%s%s=%s", i ? " " : "", plan->matrix.items[i].name.text,
                      case_parameter(plan, own, i));
    if (plan->batch_sizes.count > 1 || own->batch_size > 1)
        buffer_printf(out, " batch=%" PRId64, own->batch_size);
}

void case_warn(Case *own, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = memory_vformat(format, arguments);
    va_end(arguments);
    array_each (warning, &own->warnings) {
        if (!strcmp(*warning, text)) {
            free(text);
            return;
        }
    }
    array_push(&own->warnings, text);
}

void case_fail(Case *own, CaseState state, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    free(own->failure);
    own->failure = memory_vformat(format, arguments);
    va_end(arguments);
    own->state = state;
}
