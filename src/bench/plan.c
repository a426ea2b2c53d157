#include "bench/plan.h"

#include "base/text.h"

#include <string.h>

enum { LARGEST_COUNT = 100000000 };

const char *const mode_names[] = {"offline", "single-stream"};

void plan_init(Plan *plan) {
    *plan =
        (Plan){.iterations.value = 100, .warmup.value = 2, .inner_iterations.value = 1, .repeats.value = 1};
}

static void configuration_free(Configuration *configuration) {
    array_free(&configuration->command);
    array_free(&configuration->args);
    array_free(&configuration->environment);
    array_free(&configuration->budgets);
}

void plan_free(Plan *plan) {
    configuration_free(&plan->shared);
    array_each (configuration, &plan->configurations)
        configuration_free(configuration);
    array_each (parameter, &plan->matrix)
        array_free(&parameter->values);
    array_free(&plan->configurations);
    array_free(&plan->matrix);
    array_free(&plan->phases);
    array_free(&plan->batch_sizes);
    arena_free(&plan->arena);
}

Word plan_word(Plan *plan, const char *text, size_t line) {
    return (Word){arena_copy(&plan->arena, text, strlen(text)), line};
}

bool plan_reject(Plan *plan, size_t line, Error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *cause = memory_vformat(format, arguments);
    va_end(arguments);
    plan->blames_options = !line;
    if (line)
        error_format(error, "%s:%zu: %s", plan->path, line, cause);
    else
        error_format(error, "%s", cause);
    free(cause);
    return false;
}

static bool set_count(Plan *plan, Count *count, const char *key, Word value, int least, Error *error) {
    *count = (Count){.line = value.line, .is_set = true};
    return (parse_integer(value.text, &count->value) && count->value >= least &&
            count->value <= LARGEST_COUNT) ||
           plan_reject(plan, value.line, error, "%s cannot be '%s'; give a whole number from %d to %s", key,
                       value.text, least, format_count(LARGEST_COUNT).text);
}

static bool set_flag(Plan *plan, bool *flag, const char *key, Word value, Error *error) {
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on"};
    for (size_t i = 0; i < LENGTH(words); i++) {
        *flag = i % 2;
        if (!strcasecmp(value.text, words[i]))
            return true;
    }
    return plan_reject(plan, value.line, error, "%s cannot be '%s'; give true or false", key, value.text);
}

static bool add_batch_size(Plan *plan, Word value, Error *error) {
    Count size;
    if (!set_count(plan, &size, "a batch size", value, 1, error))
        return false;
    array_each (other, &plan->batch_sizes)
        if (other->value == size.value)
            return plan_reject(plan, value.line, error, "the batch size %s comes twice; remove one",
                               value.text);
    array_push(&plan->batch_sizes, size);
    return true;
}

static bool set_timed(Plan *plan, Timed *timed, Word value, Error *error) {
    const char *network = text_after(value.text, "predict:"), *range = text_after(value.text, "range:");
    *timed = (Timed){.name = network ? network : range, .line = value.line};
    if (!strcmp(value.text, "predict") || (network && *network))
        timed->kind = TIME_PREDICT;
    else if (range && *range)
        timed->kind = TIME_RANGE;
    else if (!strcmp(value.text, "process"))
        timed->kind = TIME_PROCESS;
    return timed->kind ||
           plan_reject(plan, value.line, error,
                       "measure cannot be '%s'; give predict, predict:NAME, range:NAME or process",
                       value.text);
}

static bool set_mode(Plan *plan, Word value, Error *error) {
    for (plan->mode = 0; plan->mode < MODE_COUNT; plan->mode++)
        if (!strcmp(value.text, mode_names[plan->mode]))
            return true;
    return plan_reject(plan, value.line, error, "mode cannot be '%s'; give offline or single-stream",
                       value.text);
}

static bool add_phase(Plan *plan, Word value, Error *error) {
    array_each (phase, &plan->phases)
        if (!strcmp(phase->text, value.text))
            return plan_reject(plan, value.line, error, "the phase '%s' comes twice; remove one", value.text);
    array_push(&plan->phases, value);
    return true;
}

static bool add_budget(Plan *plan, Configuration *owner, Word value, Error *error) {
    Budget budget;
    if (!budget_parse(&budget, value.text, error))
        return plan_reject(plan, value.line, error, "%s", error->message);
    budget.line = value.line;
    array_push(&owner->budgets, budget);
    return true;
}

bool plan_set(Plan *plan, Configuration *owner, const char *key, Word value, Error *error) {
    if (!strcmp(key, "command") || !strcmp(key, "args")) {
        array_push(*key == 'c' ? &owner->command : &owner->args, value);
        return true;
    }
    if (!*value.text)
        return plan_reject(plan, value.line, error, "%s needs a value", key);
    if (!strcmp(key, "name") || !strcmp(key, "baseline")) {
        *(*key == 'n' ? &owner->name : &plan->baseline_name) = value;
        return true;
    }
    if (!strcmp(key, "reads_batch_size"))
        return (owner->says_if_it_reads = set_flag(plan, &owner->reads_batch_size, key, value, error));
    if (!strcmp(key, "timeout"))
        return parse_job_time(value.text, &plan->timeout_ns) ||
               plan_reject(plan, value.line, error, "timeout cannot be '%s'; give a time such as 30s or 5m",
                           value.text);
    return !strcmp(key, "measure")            ? set_timed(plan, &owner->timed, value, error)
           : !strcmp(key, "budgets")          ? add_budget(plan, owner, value, error)
           : !strcmp(key, "phases")           ? add_phase(plan, value, error)
           : !strcmp(key, "batch_sizes")      ? add_batch_size(plan, value, error)
           : !strcmp(key, "mode")             ? set_mode(plan, value, error)
           : !strcmp(key, "shapes")           ? set_flag(plan, &plan->shapes, key, value, error)
           : !strcmp(key, "warmup")           ? set_count(plan, &plan->warmup, key, value, 0, error)
           : !strcmp(key, "repeats")          ? set_count(plan, &plan->repeats, key, value, 1, error)
           : !strcmp(key, "inner_iterations") ? set_count(plan, &plan->inner_iterations, key, value, 1, error)
                                              : set_count(plan, &plan->iterations, key, value, 1, error);
}
