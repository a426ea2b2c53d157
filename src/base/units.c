#include "base/units.h"

#include "base/memory.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    int64_t ns;
    int digits;
    const char *name, *ascii_name;
} TimeUnit;

static const TimeUnit time_units[] = {
    {1, 0, "ns", "ns"}, {1000, 3, "µs", "us"}, {1000000, 6, "ms", "ms"}, {1000000000, 9, "s", "s"}};
static bool use_ascii;

void units_use_ascii(bool ascii) {
    use_ascii = ascii;
}

static int64_t power_of_ten(int exponent) {
    int64_t power = 1;
    while (exponent--)
        power *= 10;
    return power;
}

static const TimeUnit *unit_for(int64_t ns) {
    const TimeUnit *unit = &time_units[LENGTH(time_units) - 1];
    while (unit > time_units && imaxabs(ns) < unit->ns)
        unit--;
    return unit;
}

static Figure format_in_unit(int64_t ns, const TimeUnit *unit, int decimals) {
    int64_t step = power_of_ten(unit->digits - decimals), scale = power_of_ten(decimals);
    int64_t steps = (imaxabs(ns) + step / 2) / step;
    Figure figure;
    snprintf(figure.text, sizeof figure.text, "%s%" PRId64 "%s%.*" PRId64 " %s", ns < 0 ? "-" : "",
             steps / scale, decimals ? "." : "", decimals, steps % scale,
             use_ascii ? unit->ascii_name : unit->name);
    return figure;
}

Figure format_duration(int64_t ns) {
    /* Round first, so that 999.7 µs becomes 1.00 ms. */
    int64_t step = 1, size = imaxabs(ns);
    while (size / step >= 1000 && step < 1000000000)
        step *= 10;
    size = (size + step / 2) / step * step;
    const TimeUnit *unit = unit_for(size);
    int decimals = (size < 100 * unit->ns) + (size < 10 * unit->ns);
    return format_in_unit(ns < 0 ? -size : size, unit, MIN(decimals, unit->digits));
}

Figure format_time(int64_t ns, int64_t resolution_ns) {
    const TimeUnit *unit = unit_for(ns ? ns : resolution_ns);
    int decimals = 0;
    while (decimals < unit->digits && power_of_ten(unit->digits - decimals) > resolution_ns)
        decimals++;
    return format_in_unit(ns, unit, decimals);
}

Figure format_percent(double ratio, int decimals) {
    double percent = ratio * 100, step = decimals ? 0.1 : 1;
    Figure figure;
    if (percent > 0 && percent < step / 2)
        snprintf(figure.text, sizeof figure.text, "<%.*f%%", !!decimals, step);
    else if (percent < 100 && percent >= 100 - step / 2)
        snprintf(figure.text, sizeof figure.text, ">%.*f%%", !!decimals, 100 - step);
    else
        snprintf(figure.text, sizeof figure.text, "%.*f%%", !!decimals, percent);
    return figure;
}

Figure format_bytes(int64_t bytes) {
    static const char *const names[] = {"B", "KiB", "MiB", "GiB", "TiB"};
    double size = (double)bytes;
    size_t unit = 0;
    for (; size >= 1024 && unit + 1 < LENGTH(names); unit++)
        size /= 1024;
    Figure figure;
    snprintf(figure.text, sizeof figure.text, "%.*f %s", unit ? (size < 100) + (size < 10) : 0, size,
             names[unit]);
    return figure;
}

Figure format_count(int64_t count) {
    char digits[24];
    int length = snprintf(digits, sizeof digits, "%" PRId64, count), used = 0;
    Figure figure = {0};
    for (int i = 0; i < length; i++) {
        if (i > (count < 0) && (length - i) % 3 == 0)
            figure.text[used++] = ',';
        figure.text[used++] = digits[i];
    }
    return figure;
}

bool parse_duration(const char *text, int64_t *ns) {
    const char *point = text + strspn(text, "0123456789");
    const char *end = *point == '.' ? point + 1 + strspn(point + 1, "0123456789") : point;
    if (point == text || point - text > 9)
        return false;
    const char *suffix = end + strspn(end, " ");
    for (const TimeUnit *unit = time_units; unit < time_units + LENGTH(time_units); unit++) {
        if (strcmp(suffix, unit->name) != 0 && strcmp(suffix, unit->ascii_name) != 0)
            continue;
        *ns = strtoll(text, NULL, 10) * unit->ns;
        int64_t worth = unit->ns;
        for (const char *digit = point + 1; digit < end; digit++)
            *ns += (*digit - '0') * (worth /= 10);
        return true;
    }
    return false;
}

/* The units that only a whole job needs are read as seconds, and then scaled. */
bool parse_job_time(const char *text, int64_t *ns) {
    int length = (int)strspn(text, "0123456789.");
    const char *unit = text + length;
    int64_t scale = !*unit                                       ? 1
                    : !strcmp(unit, "m") || !strcmp(unit, "min") ? 60
                    : !strcmp(unit, "h")                         ? 3600
                                                                 : 0;
    char *duration = scale ? memory_format("%.*ss", length, text) : memory_copy_string(text);
    scale = MAX(scale, 1);
    bool valid = parse_duration(duration, ns) && *ns < (INT64_C(1) << 53) / scale;
    free(duration);
    if (valid)
        *ns *= scale;
    return valid;
}

int64_t bytes_in_unit(const char *unit) {
    static const char powers[] = "KMGT";
    const char *power = *unit ? strchr(powers, toupper((unsigned char)*unit)) : NULL;
    const char *rest = power ? unit + 1 : unit;
    if (*rest && strcasecmp(rest, "B") != 0 && strcasecmp(rest, "iB") != 0)
        return 0;
    return power ? INT64_C(1) << 10 * (power - powers + 1) : 1;
}

bool parse_integer(const char *text, int64_t *value) {
    char *end;
    errno = 0;
    *value = strtoll(text, &end, 10);
    return end != text && !*end && !errno;
}

void apportion(const int64_t *parts, int count, int cells, int *widths) {
    int64_t total = 0;
    for (int i = 0; i < count; i++)
        total += parts[i];
    int left = total > 0 ? cells : 0;
    for (int i = 0; i < count; i++) {
        widths[i] = (int)(ratio_of(parts[i], total) * cells);
        left -= widths[i];
    }
    for (; left > 0 && count > 0; left--) {
        int neediest = 0;
        for (int i = 1; i < count; i++)
            if (ratio_of(parts[i], total) * cells - widths[i] >
                ratio_of(parts[neediest], total) * cells - widths[neediest])
                neediest = i;
        widths[neediest]++;
    }
}
