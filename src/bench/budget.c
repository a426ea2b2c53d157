#include "bench/budget.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const char *const metric_names[METRIC_COUNT] = {
    "throughput", "mean",    "min",         "max",           "p50",        "p90",
    "p99",        "speedup", "host_memory", "device_memory", "utilization"};

static bool is_time(Metric metric) {
    return metric >= METRIC_MEAN && metric <= METRIC_P99;
}

static bool is_memory(Metric metric) {
    return metric == METRIC_HOST_MEMORY || metric == METRIC_DEVICE_MEMORY;
}

static bool parse_limit(Metric metric, const char *text, double *limit) {
    int64_t ns = 0;
    if (is_time(metric)) {
        bool ok = parse_duration(text, &ns);
        *limit = (double)ns;
        return ok;
    }
    char *unit;
    *limit = strtod(text, &unit);
    if (unit == text || !isfinite(*limit) || *limit < 0)
        return false;
    unit += strspn(unit, " ");
    if (is_memory(metric)) {
        *limit *= (double)bytes_in_unit(unit);
        return bytes_in_unit(unit) > 1;
    }
    if (metric == METRIC_UTILIZATION) {
        *limit /= *unit ? 100 : 1;
        return (!*unit || !strcmp(unit, "%")) && *limit <= 1;
    }
    return !*unit || !strcmp(unit, metric == METRIC_SPEEDUP ? "x" : "/s");
}

bool budget_parse(Budget *budget, const char *text, Error *error) {
    *budget = (Budget){.text = text, .metric = METRIC_COUNT};
    const char *name = text + strspn(text, " ");
    size_t length = strcspn(name, " <>=");
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        if (strlen(metric_names[metric]) == length && !strncmp(name, metric_names[metric], length))
            budget->metric = metric;
    if (budget->metric == METRIC_COUNT)
        return error_set(
            error,
            "the budget '%s' must begin with throughput, mean, min, max, p50, p90, p99, speedup, "
            "host_memory, device_memory or utilization",
            text);
    const char *sign = name + length + strspn(name + length, " ");
    if (*sign != '<' && *sign != '>')
        return error_set(error, "the budget '%s' needs <, <=, > or >=, as in 'p90 < 5ms'", text);
    budget->below = *sign == '<';
    budget->or_equal = sign[1] == '=';
    const char *limit = sign + 1 + budget->or_equal;
    return parse_limit(budget->metric, limit + strspn(limit, " "), &budget->limit) ||
           error_set(error, "the budget '%s' must end in %s", text,
                     is_time(budget->metric)                ? "a time with its unit, such as 5ms"
                     : is_memory(budget->metric)            ? "a size with its unit, such as 2GiB"
                     : budget->metric == METRIC_UTILIZATION ? "a percentage, such as 80%"
                                                            : "a number");
}

bool budget_is_met(const Budget *budget, double value) {
    return (budget->below ? value < budget->limit : value > budget->limit) ||
           (budget->or_equal && value == budget->limit);
}

Figure format_metric(Metric metric, double value) {
    if (isnan(value))
        return (Figure){"unknown"};
    if (is_time(metric))
        return format_duration(llround(value));
    if (is_memory(metric))
        return format_bytes(llround(value));
    if (metric == METRIC_UTILIZATION)
        return format_percent(value, 0);
    Figure figure;
    const char *unit = metric == METRIC_SPEEDUP ? "x" : "/s";
    if (value >= 100)
        snprintf(figure.text, sizeof figure.text, "%.30s%s", format_count(llround(value)).text, unit);
    else
        snprintf(figure.text, sizeof figure.text, "%#.3g%s", value, unit);
    return figure;
}
