#include "import/cuda_names.h"

#include "base/demangle.h"
#include "base/text.h"

#include <stdio.h>
#include <string.h>

StringId cuda_call_name(Trace *trace, const char *name) {
    const char *suffix = strrchr(name, '_');
    const char *digits = suffix ? text_after(suffix, "_v") : NULL;
    bool is_release = digits && strlen(digits) >= 4 && !digits[strspn(digits, "0123456789")];
    return trace_intern(trace, name, is_release ? (size_t)(suffix - name) : strlen(name));
}

StringId cuda_kernel_name(Trace *trace, const char *name) {
    /* Without the prefix, a C kernel called "f" would be taken for the type float. */
    char *signature = demangled(name);
    StringId id = trace_string(trace, signature ? signature : *name ? name : "(unnamed kernel)");
    free(signature);
    return id;
}

static const char *memory_name(uint64_t kind) {
    static const char *const names[] = {"Unknown", "Pageable", "Pinned",        "Device",
                                        "Array",   "Managed",  "Device Static", "Managed Static"};
    return names[kind < LENGTH(names) ? kind : 0];
}

StringId cuda_copy_name(Trace *trace, uint64_t direction, uint64_t source, uint64_t destination) {
    static const char *const directions[] = {"Unknown", "HtoD", "DtoH", "HtoA", "AtoH", "AtoA",
                                             "AtoD",    "DtoA", "DtoD", "HtoH", "PtoP"};
    char name[64];
    snprintf(name, sizeof name, "Memcpy %s (%s -> %s)",
             directions[direction < LENGTH(directions) ? direction : 0], memory_name(source),
             memory_name(destination));
    return trace_string(trace, name);
}

StringId cuda_memset_name(Trace *trace, uint64_t destination) {
    char name[64];
    snprintf(name, sizeof name, "Memset (%s)", memory_name(destination));
    return trace_string(trace, name);
}
