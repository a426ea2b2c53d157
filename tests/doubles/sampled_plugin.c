/* Built twice, with two names for its function. */
#include "burn.h"

void PLUGIN_FUNCTION(int64_t ms);

void PLUGIN_FUNCTION(int64_t ms) {
    burn(ms);
}
