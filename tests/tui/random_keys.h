#pragma once

#include "app.h"

/* A key, click or resize for this screen. It never leads the browser out of its first folder. */
Key random_key(const App *app, unsigned *seed);
