#include "overlays.h"

#include "base/units.h"

static void list_keys(Facts *facts, const char *heading, ViewKind view, bool shared) {
    facts_add(facts, heading, "%s", "");
    for (const Binding *binding = bindings; binding->action; binding++) {
        if (!binding_applies(binding, view) || binding_is_shared(binding) != shared)
            continue;
        Buffer keys = {0};
        append_key_names(&keys, binding, ", ");
        facts_add(facts, buffer_text(&keys), "%s", binding->help);
        array_free(&keys);
    }
}

void open_help(App *app) {
    Facts facts = {0};
    list_keys(&facts, views[app->view]->title, app->view, false);
    list_keys(&facts, "Everywhere", app->view, true);
    pager_open(&app->pager, "Keys", facts);
}

void open_anomalies(App *app) {
    Facts facts = {0};
    array_each (anomaly, &profile_catalog(app->profile)->anomalies) {
        const char *message = profile_string(app->profile, anomaly->message);
        const char *kind = profile_string(app->profile, anomaly->kind);
        if (anomaly->count > 1)
            facts_add(&facts, kind, "(%s) %s", format_count(anomaly->count).text, message);
        else
            facts_add(&facts, kind, "%s", message);
    }
    if (facts.count)
        pager_open(&app->pager, "Anomalies", facts);
    else
        app->message = "No anomalies: nothing was dropped or repaired";
}

void open_details(App *app) {
    const View *view = views[app->view];
    Facts facts = view->details ? view->details(app->states[app->view]) : (Facts){0};
    if (facts.count)
        pager_open(&app->pager, "Details", facts);
    else
        app->message = "Nothing is selected";
}
