/* Filling a section. UNKNOWN, and a negative ratio, become null. */
#pragma once

#include "report/section.h"

#include <assert.h>

static inline Value number(int64_t value) {
    return (Value){value == UNKNOWN ? VALUE_NULL : VALUE_NUMBER, .number = value};
}

static inline Value duration(int64_t ns) {
    return (Value){ns == UNKNOWN ? VALUE_NULL : VALUE_DURATION, .number = ns};
}

static inline Value ratio(double value) {
    return (Value){value < 0 ? VALUE_NULL : VALUE_RATIO, .ratio = value};
}

static inline Value flag(bool value) {
    return (Value){VALUE_BOOL, .number = value};
}

static inline Value word(const char *text) {
    return (Value){VALUE_TEXT, .text = text};
}

static inline Value word_or_null(const char *text) {
    return (Value){text ? VALUE_TEXT : VALUE_NULL, .text = text};
}

static inline Value name_or_null(const Report *report, StringId id) {
    return word_or_null(id ? profile_string(report->profile, id) : NULL);
}

/* For data only: people would see it as a percentage. */
static inline Value real_if(bool known, double value) {
    return (Value){known ? VALUE_RATIO : VALUE_NULL, .ratio = value};
}

#define BEGIN_SECTION(report, kind, title, fields) \
    ((report)->sections[kind] = (Section){title, fields, LENGTH(fields), {0}, 0}, &(report)->sections[kind])

static inline void add_row(Section *section, const Value *values, size_t count) {
    assert(count == section->field_count);
    for (size_t i = 0; i < count; i++)
        array_push(&section->values, values[i]);
}

#define ADD_ROW(section, ...) \
    do { \
        const Value row[] = {__VA_ARGS__}; \
        add_row(section, row, LENGTH(row)); \
    } while (0)
