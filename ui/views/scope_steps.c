#include "views/scope_steps.h"

const char *wrapped_message(Direction direction) {
    return direction == FORWARD ? "Continued from the start" : "Continued from the end";
}

bool step_scope(Profile *profile, ScopeKind kind, int64_t start, uint32_t id, Direction direction,
                Scope *scope, const char **message) {
    uint32_t owner = kind == SCOPE_CALL ? NO_ID : profile_catalog(profile)->outline.main_loop;
    *message = NULL;
    if (profile_scope_beside(profile, kind, owner, start, id == NO_ID ? -1 : (int64_t)id, direction, scope))
        return true;
    bool found = profile_scope_beside(profile, kind, owner, direction == FORWARD ? -1 : INT64_MAX, 0,
                                      direction, scope);
    if (!found)
        *message = kind == SCOPE_CALL ? "No predict functions here: name a range predict:NAME to mark one"
                                      : "No loop here: mark one with ranges named loop:NAME and iteration";
    else if (scope->id != id)
        *message = wrapped_message(direction);
    return found;
}

bool main_iteration(Profile *profile, uint32_t id, Scope *scope) {
    /* An outer iteration has a smaller id, so this ends even in a damaged profile. */
    for (; profile_scope(profile, SCOPE_ITERATION, id, scope);
         id = scope->iteration < id ? scope->iteration : NO_ID)
        if (scope->owner == profile_catalog(profile)->outline.main_loop)
            return true;
    return false;
}
