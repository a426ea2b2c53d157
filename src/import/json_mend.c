/* A quote ends a string only if what comes next continues the container around it. Any other is part of the
 * name. A guess that would swallow another member or event is refused: losing one event, and saying so, is
 * better than misreading it. */
#include "import/json_mend.h"

#include "import/json.h"
#include "import/json_bytes.h"

enum { LONGEST_KEY = 128 };

typedef struct {
    const char *at, *end;
    Buffer *out;
    bool names_hold_objects; /* as in f({"a": "b", "c": 1}), where no quote inside the braces ends the name */
} Mender;

/* What follows `"key":`, or NULL. */
static const char *after_key(const char *at) {
    if (*at != '"')
        return NULL;
    const char *stop = ++at;
    while (stop - at < LONGEST_KEY && *stop && *stop != '"' && *stop != '\\')
        stop++;
    if (*stop != '"')
        return NULL;
    stop = skip_json_space(stop + 1);
    return *stop == ':' ? skip_json_space(stop + 1) : NULL;
}

static bool begins_value(const char *at) {
    return (*at && strchr("\"{[-0123456789", *at)) || !strncmp(at, "true", 4) || !strncmp(at, "false", 5) ||
           !strncmp(at, "null", 4);
}

static bool can_follow_container(const char *at) {
    at = skip_json_space(at);
    if (*at != ',')
        return !*at || strchr("{}]", *at);
    at = skip_json_space(at + 1);
    return !*at || *at == '}' || *at == ']' || begins_value(at);
}

static bool can_follow(const char *at, bool is_member) {
    at = skip_json_space(at);
    bool has_comma = *at == ',';
    at = skip_json_space(at + has_comma);
    if (*at == (is_member ? '}' : ']'))
        return can_follow_container(at + 1);
    return is_member ? has_comma && after_key(at) : *at == '{' || (has_comma && begins_value(at));
}

static bool begins_next_event(const char *at) {
    at = skip_json_space(at + 1);
    at = skip_json_space(at + (*at == ','));
    return *at == '{' && after_key(skip_json_space(at + 1));
}

/* Returns the closing quote, or NULL. `is_raw` is set if nothing in the string can have been escaped. */
static const char *find_string_end(const Mender *mender, bool is_member, bool *is_raw) {
    int braces = 0;
    bool escaped = false;
    for (const char *at = mender->at + 1; at < mender->end && *at; escaped = !escaped && *at == '\\', at++) {
        if (*at == '}' && *is_raw && begins_next_event(at))
            return NULL;
        if (mender->names_hold_objects)
            braces += (*at == '{') - (*at == '}' && braces);
        if (*at != '"')
            continue;
        if (!(braces && (*is_raw || escaped)) && can_follow(at + 1, is_member)) {
            *is_raw |= escaped;
            return at;
        }
        const char *value = escaped ? NULL : after_key(at);
        if (value && begins_value(value) &&
            (!braces || !strncmp(at, "\"ts\"", 4) || !strncmp(at, "\"ph\"", 4)))
            return NULL;
        *is_raw |= !escaped;
    }
    return NULL;
}

static bool mend_string(Mender *mender, bool is_member) {
    bool is_raw = false;
    const char *end = find_string_end(mender, is_member, &is_raw);
    if (!end)
        return false;
    array_push(mender->out, '"');
    for (const char *at = mender->at + 1; at < end; at++) {
        buffer_append(mender->out, "\\", is_raw && (*at == '"' || *at == '\\'));
        array_push(mender->out, *at);
    }
    array_push(mender->out, '"');
    mender->at = end + 1;
    return true;
}

static void copy_until(Mender *mender, const char *end) {
    buffer_append(mender->out, mender->at, (size_t)(end - mender->at));
    mender->at = end;
}

static bool mend_value(Mender *mender, bool is_member, int depth) {
    if (*mender->at == '"')
        return mend_string(mender, is_member);
    if (*mender->at != '{' && *mender->at != '[') {
        const char *end = mender->at;
        while (is_word_character(*end))
            end++;
        /* Kineto writes nothing at all for some empty arguments. */
        bool is_missing = end == mender->at;
        buffer_append_string(mender->out, is_missing ? "null" : "");
        copy_until(mender, end);
        return !is_missing || (is_member && (*end == ',' || *end == '}'));
    }
    bool is_object = *mender->at == '{';
    char closer = is_object ? '}' : ']';
    copy_until(mender, skip_json_space(mender->at + 1));
    while (*mender->at != closer) {
        const char *value = is_object ? after_key(mender->at) : mender->at;
        if (!value || value >= mender->end || depth + 1 >= JSON_DEEPEST)
            return false;
        copy_until(mender, value);
        if (!mend_value(mender, is_object, depth + 1))
            return false;
        mender->at = skip_json_space(mender->at);
        if (*mender->at == ',')
            copy_until(mender, skip_json_space(mender->at + 1));
        else if (*mender->at != closer)
            return false;
    }
    copy_until(mender, mender->at + 1);
    return true;
}

const char *json_mend(const char *text, const char *end, bool is_member, Buffer *out) {
    for (int attempt = 0; attempt < 2; attempt++) {
        Mender mender = {text, end, out, .names_hold_objects = attempt == 0};
        out->count = 0;
        if (mend_value(&mender, is_member, 0) && mender.at <= end && can_follow_container(mender.at))
            return mender.at;
    }
    return NULL;
}
