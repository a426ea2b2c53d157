#include "base/signature.h"
#include "base/units.h"
#include "report/section.h"

#include <errno.h>
#include <string.h>

const char *const report_format_names[] = {"text", "json", "csv", "md"};

bool report_write(FILE *out, Profile *profile, const ReportOptions *options, Error *error) {
    static void (*const writers[FORMAT_COUNT])(Buffer *, const Report *) = {write_text, write_json, write_csv,
                                                                            write_markdown};
    Report report;
    Buffer text = {0};
    report_build(&report, profile, options);
    writers[options->format](&text, &report);
    bool ok = !profile_failure(profile) || error_set(error, "%s", profile_failure(profile));
    if (ok && (fputs(buffer_text(&text), out) == EOF || fflush(out)))
        ok = error_set(error, "cannot write the report: %s", strerror(errno));
    array_free(&text);
    report_free(&report);
    return ok;
}

void append_readable(Buffer *out, const Value *value) {
    switch (value->type) {
    case VALUE_NULL:
        buffer_append_string(out, "-");
        break;
    case VALUE_TEXT:
    case VALUE_LIST:
    case VALUE_JSON:
    case VALUE_FIGURE:
        append_short_signature(out, value->text);
        break;
    case VALUE_NUMBER:
        buffer_append_string(out, format_count(value->number).text);
        break;
    case VALUE_DURATION:
        buffer_append_string(out, format_duration(value->number).text);
        break;
    case VALUE_RATIO:
        buffer_append_string(out, format_percent(value->ratio, 1).text);
        break;
    case VALUE_BOOL:
        buffer_append_string(out, value->number ? "yes" : "no");
    }
}

size_t rows_to_show(const Report *report, const Section *section) {
    size_t rows = section_rows(section);
    return report->options->sections || section <= &report->sections[SECTION_DEVICES]
               ? rows
               : MIN(rows, ROWS_FOR_PEOPLE);
}
