/* ITT's domains, strings and events. One name has one handle, which lasts as long as the process. */
#pragma once

#include "core/text.h"
#include "itt/abi.h"

/* Both give NULL for NULL, or if memory ran out. */
IttDomain *itt_domain_create(const char *name);
IttString *itt_string_create(const char *text);

/* Both accept NULL, and handles that the static part made before it loaded the collector. */
const Text *itt_domain_name(IttDomain *domain);
Text itt_string_text(IttString *string);

/* 0 if there is no room. */
int itt_event_create(const char *name, int length);
/* NULL if there is no such event. */
const Text *itt_event_name(int event);
