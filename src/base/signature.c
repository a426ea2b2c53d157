#include "base/signature.h"

#include "base/text.h"

#include <string.h>

/* Returns the name's start, and sets its end. */
static const char *find_function_name(const char *signature, const char **end) {
    const char *name = signature, *name_end = NULL, *at = signature;
    int depth = 0;
    for (; *at; at++) {
        const char *rest = depth ? NULL : text_after(at, "(anonymous namespace)");
        if (rest) {
            at = rest - 1;
        } else if (*at == '<') {
            if (!depth++ && !name_end)
                name_end = at;
        } else if (*at == '>') {
            depth -= depth > 0;
        } else if (!depth && *at == '(') {
            break;
        } else if (!depth && (*at == ' ' || (*at == ':' && at > signature && at[-1] == ':'))) {
            name = at + 1;
            name_end = NULL;
        }
    }
    if (!name_end)
        name_end = at;
    /* Prose, such as "Memcpy HtoD (Pinned -> Device)", has no short form. */
    bool is_signature = name_end > name && (*name_end || !strchr(signature, ' '));
    *end = is_signature ? name_end : signature + strlen(signature);
    return is_signature ? name : signature;
}

void append_function_name(Buffer *buffer, const char *signature) {
    const char *end, *name = find_function_name(signature, &end);
    buffer_append(buffer, name, (size_t)(end - name));
}

static size_t identifier_length(const char *text) {
    return strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
}

static const char *after_namespaces(const char *name) {
    for (;;) {
        size_t length = identifier_length(name);
        const char *rest = length ? text_after(name + length, "::") : NULL;
        rest = rest ? rest : text_after(name, "(anonymous namespace)::");
        rest = rest ? rest : text_after(name, "<unnamed>::"); /* as Nsight Systems spells it */
        if (!rest)
            return name;
        name = rest;
    }
}

static bool holds_any(const char *name, size_t length, const char *const *parts) {
    while (*parts && !memmem(name, length, *parts, strlen(*parts)))
        parts++;
    return *parts;
}

/* The first of PyTorch's own names among the template arguments that does more than wrap another. */
static void append_operation(Buffer *buffer, const char *arguments) {
    static const char *const wrappers[] = {"gpu_kernel_impl",
                                           "BinaryFunctor",
                                           "UnaryFunctor",
                                           "ReduceOp",
                                           "func_wrapper_t",
                                           "TensorListMetadata",
                                           NULL};
    for (const char *name = arguments; (name = strstr(name, "at::native::"));) {
        name = after_namespaces(name);
        size_t length = identifier_length(name);
        if (length && !holds_any(name, length, wrappers)) {
            buffer_append(buffer, name, length);
            buffer_append_string(buffer, " in ");
            return;
        }
    }
}

void append_short_signature(Buffer *buffer, const char *signature) {
    static const char *const generic[] = {"elementwise", "reduce_kernel", "multi_tensor_apply", NULL};
    if (!text_after(signature, "void ")) {
        buffer_append_string(buffer, signature);
        return;
    }
    const char *end, *at = find_function_name(signature, &end);
    if (holds_any(at, (size_t)(end - at), generic))
        append_operation(buffer, end);
    while (*(at = after_namespaces(at))) {
        size_t length = MAX(identifier_length(at), 1);
        buffer_append(buffer, at, length);
        at += length;
    }
}

const char *without_namespace(const char *name) {
    const char *colon = strrchr(name, ':');
    return colon && colon > name && colon[-1] == ':' && colon[1] && !strpbrk(name, " <(") ? colon + 1 : name;
}
