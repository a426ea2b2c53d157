/* The pages of facts that any screen can show over its view. */
#pragma once

#include "app.h"

void open_help(App *app);
void open_anomalies(App *app);
void open_details(App *app);
