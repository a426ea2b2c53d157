#include "analysis/engine_names.h"

#include "base/text.h"

#include <ctype.h>
#include <string.h>

typedef struct {
    const char *start, *end;
} Part;

static Part after_last(Part part, const char *separator) {
    size_t length = strlen(separator);
    for (const char *at; (at = memmem(part.start, (size_t)(part.end - part.start), separator, length)) &&
                         at + length < part.end;)
        part.start = at + length;
    return part;
}

/* Exporters name a node after its operation: "/layer1/conv1/Conv_2", "node_Relu_5", "(Unnamed Layer* 3)
 * [Convolution]", "attention/PLUGIN_V2_GPTAttention_0". */
static Part operation_of(Part node) {
    Part part = node;
    const char *bracket = memchr(node.start, '[', (size_t)(node.end - node.start));
    const char *closing = bracket ? memchr(bracket, ']', (size_t)(node.end - bracket)) : NULL;
    if (closing && text_after(node.start, "(Unnamed Layer*"))
        return (Part){bracket + 1, closing};
    part = after_last(after_last(after_last(part, "/"), "PLUGIN_V2_"), "PLUGIN_V3_");
    if (text_after(part.start, "node_"))
        part = after_last(part, "node_");
    for (const char *end = part.end;; part.end = end) {
        while (end > part.start && isdigit((unsigned char)end[-1]))
            end--;
        const char *digits = end;
        while (end > part.start && end[-1] == '_')
            end--;
        if (end == digits || end == part.start)
            return part;
    }
}

static bool is_pointwise(const char *node) {
    return text_after(node, "PWN(");
}

/* Whether the type so far, such as "Conv + Add", already has the operation. */
static bool names_operation(Buffer *type, Part operation) {
    size_t length = (size_t)(operation.end - operation.start);
    for (const char *at = buffer_text(type); at; at = strstr(at, " + ") ? strstr(at, " + ") + 3 : NULL)
        if (!strncmp(at, operation.start, length) && (!at[length] || at[length] == ' '))
            return true;
    return false;
}

/* Nodes fused in a row are joined by " + ", and those fused side by side by " || ". */
static const char *node_end(const char *node) {
    for (int depth = 0; *node; node++) {
        depth += (*node == '(') - (*node == ')');
        if (depth <= 0 && (text_after(node, " + ") || text_after(node, " || ")))
            break;
    }
    return node;
}

/* A weight or scale that was folded in is listed first, under its tensor's name. */
static bool is_constant(Part operation) {
    static const char *const endings[] = {".weight", ".bias"};
    for (size_t i = 0; i < LENGTH(endings); i++) {
        size_t length = strlen(endings[i]);
        if ((size_t)(operation.end - operation.start) > length &&
            !memcmp(operation.end - length, endings[i], length))
            return true;
    }
    return false;
}

static void append_fused_type(Buffer *type, const char *name) {
    enum { MOST_OPERATIONS = 8 };
    static const char pointwise[] = "Pointwise";
    for (int operations = 0; *name && operations < MOST_OPERATIONS;) {
        Part node = {name, node_end(name)};
        Part operation =
            is_pointwise(name) ? (Part){pointwise, pointwise + strlen(pointwise)} : operation_of(node);
        if (operation.start < operation.end && !is_constant(operation) && !names_operation(type, operation)) {
            buffer_append_string(type, operations++ ? " + " : "");
            buffer_append(type, operation.start, (size_t)(operation.end - operation.start));
        }
        name = *node.end ? strchr(node.end + 1, ' ') + 1 : node.end;
    }
}

/* A fused layer's category is that of its first operation that has a telling one. */
static Category fused_category(const Rules *rules, const char *type) {
    Category best = CATEGORY_OTHER;
    Buffer operation = {0};
    for (const char *at = type; at && best > CATEGORY_POOLING;
         at = strstr(at, " + ") ? strstr(at, " + ") + 3 : NULL) {
        operation.count = 0;
        buffer_append(&operation, at, (size_t)(node_end(at) - at));
        best = MIN(best, rules_classify(rules, RULE_CATEGORY, buffer_text(&operation)));
    }
    array_free(&operation);
    return best;
}

void read_tensorrt_layer(const Meanings *meanings, Meaning *meaning, const char *name) {
    Buffer type = {0};
    if (text_after(name, "Reformat") || strstr(name, " reformatter "))
        buffer_append_string(&type, "Reformat");
    else if (text_after(name, "{ForeignNode[") || text_after(name, "__myl_"))
        buffer_append_string(&type, "Myelin");
    else if (text_after(name, "reshape_after_") || text_after(name, "reshape_before_"))
        buffer_append_string(&type, "Reshape");
    else
        append_fused_type(&type, name);
    make_layer(meanings, meaning, SOURCE_ENGINE, meaning->name,
               trace_string(meanings->trace, buffer_text(&type)));
    meaning->category = fused_category(meanings->rules, buffer_text(&type));
    array_free(&type);
}

static Part next_field(const char **text) {
    Part field = {*text, *text + strcspn(*text, "#")};
    *text = field.end + (*field.end == '#');
    return field;
}

static int length_of(Part part) {
    return (int)MIN(part.end - part.start, INT32_MAX);
}

static bool is_number(Part part) {
    return part.start < part.end && part.start + strspn(part.start, "0123456789") == part.end;
}

/* "relu (src/net.cu:12)" or "net_loop_0 (line 40)". A loop's trip count would split its totals. */
static void name_with_place(const Meanings *meanings, Meaning *meaning, Part name, Part file, Part line) {
    Buffer text = {0};
    buffer_append(&text, name.start, (size_t)length_of(name));
    meaning->title = trace_string(meanings->trace, buffer_text(&text));
    if (is_number(line) && length_of(file))
        buffer_printf(&text, " (%.*s:%.*s)", length_of(file), file.start, length_of(line), line.start);
    else if (is_number(line))
        buffer_printf(&text, " (line %.*s)", length_of(line), line.start);
    meaning->name = trace_string(meanings->trace, buffer_text(&text));
    array_free(&text);
}

bool read_coder_range(const Meanings *meanings, Meaning *meaning, const char *name) {
    const char *loop = text_after(name, "#loop#"), *function = text_after(name, "#fcn#");
    const char *rest = loop ? loop : function ? function : text_after(name, "#initFcn#");
    if (!rest || !*rest || *rest == '#')
        return false;
    Part own = next_field(&rest), file = next_field(&rest);
    name_with_place(meanings, meaning, own, file, next_field(&rest));
    if (loop) {
        meaning->loop = meaning->title;
        meaning->row = ROW_LOOPS;
    } else if (rules_match(meanings->rules, RULE_PREDICT, trace_text(meanings->trace, meaning->title))) {
        meaning->network = meaning->title;
    }
    return true;
}

void read_coder_mark(const Meanings *meanings, Meaning *meaning, const char *name) {
    if (*name++ != '#')
        return;
    Part callee = next_field(&name), line = next_field(&name);
    if (length_of(callee) && is_number(line) && !*line.end)
        name_with_place(meanings, meaning, callee, (Part){name, name}, line);
}
