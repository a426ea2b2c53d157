/* Completes a plan whose keys are all set, and finds the mistakes that lie between keys. */
#include "bench/plan.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

enum { MOST_CASES = 10000 };

static const char *const built_in_placeholders[] = {"batch_size", "iterations", "inner_iterations", "config"};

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
