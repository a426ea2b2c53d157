#include "bench/plan.h"

#include "base/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

enum { LARGEST_COUNT = 100000000, MOST_CASES = 10000 };

const char *const mode_names[] = {"offline", "single-stream"};
static const char *const built_in_placeholders[] = {"batch_size", "iterations", "inner_iterations", "config"};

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

static size_t name_length(const char *text) {
    size_t length = 0;
    while (isalpha((unsigned char)text[length]) || text[length] == '_' ||
           (length && (isdigit((unsigned char)text[length]) || text[length] == '-')))
        length++;
    return length;
}

const char *next_placeholder(const char *text, size_t *length) {
    for (const char *at = text; (at = strchr(at, '{')); at++) {
        size_t braces = 1 + (at[1] == '{'), name = name_length(at + braces);
        *length = name + 2 * braces;
        /* ${NAME} is a shell's. */
        if (name && !strncmp(at + braces + name, "}}", braces) && (at == text || at[-1] != '$'))
            return at;
    }
    return NULL;
}

static bool is_placeholder_of(const char *placeholder, size_t length, const char *name) {
    return strlen(name) == length - 2 && !strncmp(placeholder + 1, name, length - 2);
}

static bool uses(const Configuration *configuration, const char *name) {
    const Words *lists[] = {&configuration->command, &configuration->environment};
    size_t length;
    for (size_t i = 0; i < LENGTH(lists); i++)
        array_each (word, lists[i])
            for (const char *at = word->text; (at = next_placeholder(at, &length)); at += length)
                if (is_placeholder_of(at, length, name))
                    return true;
    return false;
}

static bool check_placeholders(Plan *plan, const Words *words, Error *error) {
    size_t length;
    array_each (word, words) {
        for (const char *at = word->text; (at = next_placeholder(at, &length)); at += length) {
            bool known = at[1] == '{';
            for (size_t i = 0; i < LENGTH(built_in_placeholders); i++)
                known |= is_placeholder_of(at, length, built_in_placeholders[i]);
            array_each (parameter, &plan->matrix)
                known |= is_placeholder_of(at, length, parameter->name.text);
            if (!known)
                return plan_reject(
                    plan, word->line, error,
                    "%.*s is no parameter; add it to the matrix, or write {%.*s} to keep its braces",
                    (int)length, at, (int)length, at);
        }
    }
    return true;
}

static void append_words(Words *words, const Words *more) {
    array_each (word, more)
        array_push(words, *word);
}

/* Leaves the arguments at the end of the command. Of two variables with one name, the later holds. */
static void inherit(Configuration *own, const Configuration *shared, bool is_baseline) {
    if (!own->command.count)
        append_words(&own->command, &shared->command);
    if (own->command.count) {
        append_words(&own->command, &shared->args);
        append_words(&own->command, &own->args);
    }
    Words environment = {0};
    append_words(&environment, &shared->environment);
    append_words(&environment, &own->environment);
    array_free(&own->environment);
    own->environment = environment;
    if (!own->timed.kind || (shared->timed.kind && !shared->timed.line))
        own->timed = shared->timed;
    if (!own->says_if_it_reads)
        own->reads_batch_size = shared->reads_batch_size;
    array_each (budget, &shared->budgets)
        if (!is_baseline || budget->metric != METRIC_SPEEDUP)
            array_push(&own->budgets, *budget);
}

static bool check_configuration(Plan *plan, const Configuration *own, Error *error) {
    if (!own->command.count)
        return plan_reject(plan, own->name.line, error,
                           "there is nothing to run; add 'command: [PROGRAM, ARGUMENT]'");
    for (const Configuration *other = plan->configurations.items; other < own; other++)
        if (!strcmp(other->name.text, own->name.text))
            return plan_reject(plan, own->name.line, error, "two configurations are named '%s'; rename one",
                               own->name.text);
    if (own->timed.kind == TIME_PROCESS && plan->phases.count)
        return plan_reject(
            plan, own->timed.line, error,
            "a whole process is timed without recording, so it has no phases; remove one of the two");
    if (!check_placeholders(plan, &own->command, error) ||
        !check_placeholders(plan, &own->environment, error))
        return false;
    array_each (size, &plan->batch_sizes) {
        if (size->value != 1 && plan->mode == MODE_SINGLE_STREAM)
            return plan_reject(plan, size->line, error,
                               "single-stream mode allows only batch size 1, not %" PRId64
                               "; use offline mode",
                               size->value);
        if (size->value != 1 && !own->reads_batch_size && !uses(own, "batch_size"))
            return plan_reject(plan, size->line, error,
                               "'%s' is not told the batch size, so its throughput at %" PRId64
                               " would be invented; put {batch_size} in its command, or if it reads "
                               "DLPERF_BATCH_SIZE, say so with %s",
                               own->name.text, size->value,
                               size->line ? "'reads_batch_size: true'" : "--reads-batch-size");
    }
    return true;
}

static bool check_matrix(Plan *plan, Error *error) {
    size_t cases = plan->configurations.count * plan->batch_sizes.count;
    array_each (parameter, &plan->matrix) {
        Word name = parameter->name;
        if (!*name.text || name.text[name_length(name.text)])
            return plan_reject(
                plan, name.line, error,
                "'%s' cannot name a parameter; begin with a letter, and use letters, digits, _ and -",
                name.text);
        for (size_t i = 0; i < LENGTH(built_in_placeholders); i++)
            if (!strcmp(name.text, built_in_placeholders[i]))
                return plan_reject(plan, name.line, error, "{%s} is built in; %s", name.text,
                                   i ? "give the parameter another name"
                                     : "use 'batch_sizes' at the top level");
        bool used = false;
        array_each (configuration, &plan->configurations)
            used |= uses(configuration, name.text);
        if (!used)
            return plan_reject(plan, name.line, error, "nothing uses {%s}; put it in a command, args or env",
                               name.text);
        if ((cases *= parameter->values.count) > MOST_CASES)
            return plan_reject(plan, name.line, error, "the plan has over %d cases; split it", MOST_CASES);
    }
    return true;
}

static bool find_baseline(Plan *plan, Error *error) {
    Word name = plan->baseline_name;
    for (plan->baseline = 0; plan->baseline < plan->configurations.count; plan->baseline++)
        if (!name.text || !strcmp(name.text, plan->configurations.items[plan->baseline].name.text))
            return true;
    return plan_reject(plan, name.line, error, "no configuration is named '%s'; correct the baseline",
                       name.text);
}

/* The baseline's speed-up is always 1, so a budget on it could never change its answer. */
static bool check_speedup_budgets(Plan *plan, const Configuration *owner, Error *error) {
    array_each (budget, &owner->budgets)
        if (budget->metric == METRIC_SPEEDUP)
            return plan_reject(plan, budget->line, error,
                               "'%s' would compare the baseline with itself; put it on another configuration",
                               budget->text);
    return true;
}

bool plan_finish(Plan *plan, Error *error) {
    if (!plan->batch_sizes.count)
        array_push(&plan->batch_sizes, (Count){.value = 1});
    if (!plan->configurations.count) {
        Word program = plan->shared.command.count ? plan->shared.command.items[0] : (Word){"", 1};
        const char *slash = strrchr(program.text, '/');
        array_push(&plan->configurations,
                   (Configuration){.name = {slash && slash[1] ? slash + 1 : program.text, program.line}});
    }
    if (plan->warmup.value >= plan->iterations.value)
        return plan_reject(plan, plan->warmup.is_set ? plan->warmup.line : plan->iterations.line, error,
                           "the warm-up (%" PRId64 ") must be fewer than the iterations (%" PRId64
                           "), which include it",
                           plan->warmup.value, plan->iterations.value);
    if (!find_baseline(plan, error))
        return false;
    const Configuration *baseline = &plan->configurations.items[plan->baseline];
    array_each (configuration, &plan->configurations) {
        inherit(configuration, &plan->shared, configuration == baseline);
        if (!check_configuration(plan, configuration, error))
            return false;
    }
    return check_matrix(plan, error) && check_speedup_budgets(plan, baseline, error) &&
           (plan->configurations.count > 1 || check_speedup_budgets(plan, &plan->shared, error));
}
