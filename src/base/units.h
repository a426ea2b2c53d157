/* Figures as people read them. Results are returned by value, for use as `format_duration(ns).text`
 * within one expression. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    char text[40];
} Figure;

/* Spells microseconds "us" from now on. */
void units_use_ascii(bool ascii);

/* Three significant digits: "735 µs", "7.74 ms". */
Figure format_duration(int64_t ns);
/* A point in time, with enough digits to tell apart two that are `resolution_ns` apart. */
Figure format_time(int64_t ns, int64_t resolution_ns);
/* Never rounds a part up to 100% or down to 0%. */
Figure format_percent(double ratio, int decimals);
Figure format_bytes(int64_t bytes);
/* With thousands separators. */
Figure format_count(int64_t count);

/* Reads "250ns", "10us", "1.5 ms" or "2s". */
bool parse_duration(const char *text, int64_t *ns);
/* Also reads "5m", "2h" and a bare number of seconds, up to 104 days. */
bool parse_job_time(const char *text, int64_t *ns);
/* The bytes in a unit: "M", "MB" and "MiB" all count in powers of 1024. 1 for "B" or none, 0 if it is no
 * unit. */
int64_t bytes_in_unit(const char *unit);
/* Reads a whole decimal integer and nothing else. */
bool parse_integer(const char *text, int64_t *value);

static inline double ratio_of(int64_t part, int64_t whole) {
    return whole > 0 ? (double)part / (double)whole : 0;
}

/* Splits `cells` in proportion to `parts` by largest remainder, so the widths add up exactly. */
void apportion(const int64_t *parts, int count, int cells, int *widths);
