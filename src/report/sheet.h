/* A document that is not one profile's report, such as a comparison, in the report's formats.
 * Data is a list of named sections. Text for people is written as it comes. */
#pragma once

#include "base/units.h"
#include "report/values.h"

enum { MOST_SHEET_SECTIONS = 16 };

typedef enum { AS_LIST, AS_OBJECT, AT_TOP_LEVEL } JsonShape; /* the last two take one row */

typedef struct {
    ReportFormat format;
    int width;
    Section sections[MOST_SHEET_SECTIONS];
    const char *names[MOST_SHEET_SECTIONS];
    JsonShape shapes[MOST_SHEET_SECTIONS];
    unsigned count;
    Buffer text;
    Arena arena;
} Sheet;

static inline bool sheet_is_data(const Sheet *sheet) {
    return sheet->format == FORMAT_JSON || sheet->format == FORMAT_CSV;
}

/* For data. */
Section *sheet_section(Sheet *sheet, const char *name, JsonShape shape, const Field *fields, size_t count);

/* For people. A line is sanitised, and in Markdown is a list item. */
void sheet_heading(Sheet *sheet, const char *format, ...) PRINTF_LIKE(2);
void sheet_line(Sheet *sheet, const char *format, ...) PRINTF_LIKE(2);
/* Writes the rows, without the columns that are null in all of them, and frees the section. */
void sheet_table(Sheet *sheet, Section *section);
/* These last as long as the sheet. */
const char *sheet_printf(Sheet *sheet, const char *format, ...) PRINTF_LIKE(2);
Value sheet_figure(Sheet *sheet, Figure figure);

/* Writes the sheet and frees it. */
bool sheet_finish(Sheet *sheet, FILE *out, Error *error);
