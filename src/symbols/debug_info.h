/* Finds an address's source line and inlined calls in DWARF. It indexes units and functions itself: libdw
 * searches them one by one, and needs a table that clang does not write. */
#pragma once

#include "base/array.h"

#include <elfutils/libdw.h>

/* The strings belong to libdw, and any may be NULL. */
typedef struct {
    const char *name; /* mangled where it can be */
    const char *file, *folder;
    uint32_t line;
} SourcePlace;

typedef ARRAY(SourcePlace) SourcePlaces;

typedef struct {
    uint64_t start, end;
    Dwarf_Die entry;
    uint32_t unit;
} CodeRange;

typedef ARRAY(CodeRange) CodeRanges;

typedef struct {
    CodeRanges units;
    ARRAY(CodeRanges) functions; /* by unit, listed when it is first needed */
} DebugInfo;

/* `dwarf` may be NULL. */
void debug_info_init(DebugInfo *info, Dwarf *dwarf);
void debug_info_free(DebugInfo *info);
/* Appends the function that holds the address, and then each call inlined there. Perhaps nothing. */
void debug_info_find(DebugInfo *info, uint64_t address, SourcePlaces *places);
