/* What to run and what to time. A YAML file and the command line fill it in through the same keys. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "bench/budget.h"

/* Text with the line of the plan that it came from; line 0 is the command line. */
typedef struct {
    const char *text;
    size_t line;
} Word;

typedef ARRAY(Word) Words;

typedef enum { MODE_OFFLINE, MODE_SINGLE_STREAM, MODE_COUNT } Mode;
typedef enum { TIME_UNSAID, TIME_PREDICT, TIME_RANGE, TIME_PROCESS } TimedKind;

extern const char *const mode_names[MODE_COUNT];

typedef struct {
    TimedKind kind;
    const char *name; /* NULL for the main network */
    size_t line;
} Timed;

typedef struct {
    Word name;
    Words command, args;
    Words environment; /* NAME=value */
    Timed timed;
    bool reads_batch_size, says_if_it_reads;
    ARRAY(Budget) budgets;
} Configuration;

typedef struct {
    Word name;
    Words values;
} Parameter;

typedef struct {
    int64_t value;
    size_t line;
    bool is_set;
} Count;

typedef struct {
    const char *path;     /* NULL without a file */
    Configuration shared; /* what the top level gives every configuration */
    ARRAY(Configuration) configurations;
    ARRAY(Parameter) matrix;
    Words phases;
    Word baseline_name;
    size_t baseline;
    Mode mode;
    ARRAY(Count) batch_sizes;
    Count iterations, warmup, inner_iterations, repeats;
    int64_t timeout_ns; /* of one process; 0 for none */
    bool shapes;
    bool blames_options; /* the last mistake was on the command line */
    Arena arena;
} Plan;

void plan_init(Plan *plan);
void plan_free(Plan *plan);
Word plan_word(Plan *plan, const char *text, size_t line);
/* Sets an error at the line and returns false. */
bool plan_reject(Plan *plan, size_t line, Error *error, const char *format, ...) PRINTF_LIKE(4);

bool plan_read_file(Plan *plan, const char *path, Error *error);
/* Sets a key that holds one value, or adds to one that holds a list. `owner` is `shared` at the top level. */
bool plan_set(Plan *plan, Configuration *owner, const char *key, Word value, Error *error);
/* Gives each configuration what is shared, and checks the whole. */
bool plan_finish(Plan *plan, Error *error);

/* The next {name} in `text`, or NULL. `length` includes the braces. {{name}} is found too, with its four. */
const char *next_placeholder(const char *text, size_t *length);
