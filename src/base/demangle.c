#include "base/demangle.h"

#include "base/text.h"

/* From libstdc++, which has no C header for it. */
char *demangle(const char *mangled, char *buffer, size_t *length, int *status) __asm__("__cxa_demangle");

char *demangled(const char *symbol) {
    return text_after(symbol, "_Z") ? demangle(symbol, NULL, NULL, NULL) : NULL;
}
