/* A report is a list of tables. Every format is written from them. */
#pragma once

#include "base/arena.h"
#include "report/report.h"

enum { REPORT_SCHEMA = 1, ROWS_FOR_PEOPLE = 15 };

typedef enum {
    VALUE_NULL,
    VALUE_TEXT,
    VALUE_NUMBER,
    VALUE_DURATION,
    VALUE_RATIO,
    VALUE_BOOL,
    VALUE_LIST,
    VALUE_JSON,  /* text that is JSON already; only for data */
    VALUE_FIGURE /* text that aligns like a number; only for people */
} ValueType;

typedef struct {
    ValueType type;
    union {
        int64_t number;
        double ratio;
        const char *text; /* for a list, its numbers with commas between */
    };
} Value;

typedef struct {
    const char *key;
    const char *heading; /* NULL leaves it out of tables for people */
} Field;

typedef struct {
    const char *title;
    const Field *fields;
    size_t field_count;
    ARRAY(Value) values; /* row by row */
    size_t share_field;  /* the duration that text draws as a bar, or 0 */
} Section;

typedef struct {
    Profile *profile;
    const ReportOptions *options;
    Summary summary;
    RankTotals ranks;
    Section sections[SECTION_COUNT];
    Arena arena;
} Report;

void report_build(Report *report, Profile *profile, const ReportOptions *options);
void report_free(Report *report);
void build_slow_iteration(Report *report);
void build_ranks(Report *report);
/* The lines of text under the table of ranks. */
void append_rank_notes(Buffer *out, const Report *report);

void write_text(Buffer *out, const Report *report);
void write_json(Buffer *out, const Report *report);
void write_csv(Buffer *out, const Report *report);
void write_markdown(Buffer *out, const Report *report);

/* One section without its title. The first needs at least one row. */
void append_markdown_table(Buffer *out, const Section *section, size_t rows, bool clip);
void append_json_row(Buffer *out, const Section *section, size_t row);
void append_json_list(Buffer *out, const Section *section);
/* The sections whose bits are set in `chosen`. */
void append_csv(Buffer *out, const Section *sections, const char *const *names, unsigned chosen);
void append_markdown_text(Buffer *out, const char *text);

/* The value as JSON. */
void append_exact(Buffer *out, const Value *value);
/* The value as people read it, not yet sanitised. */
void append_readable(Buffer *out, const Value *value);
/* How many of the section's rows to show people. */
size_t rows_to_show(const Report *report, const Section *section);

static inline bool report_has(const Report *report, SectionKind kind) {
    return !report->options->sections || report->options->sections >> kind & 1;
}

static inline size_t section_rows(const Section *section) {
    return section->field_count ? section->values.count / section->field_count : 0;
}

static inline const Value *section_value(const Section *section, size_t row, size_t field) {
    return &section->values.items[row * section->field_count + field];
}

/* Text is aligned left. Any row's value may be unknown, so the first known one decides. */
static inline bool section_field_is_text(const Section *section, size_t field) {
    for (size_t row = 0; row < section_rows(section); row++)
        if (section_value(section, row, field)->type != VALUE_NULL)
            return section_value(section, row, field)->type == VALUE_TEXT;
    return false;
}

/* People see an empty section only if its emptiness says something, and the checks only on request. */
static inline bool report_shows(const Report *report, SectionKind kind) {
    if (report->options->sections)
        return report_has(report, kind);
    return kind != SECTION_CHECKS && (section_rows(&report->sections[kind]) > (kind == SECTION_RANKS) ||
                                      kind == SECTION_DEVICES || kind == SECTION_FINDINGS);
}
