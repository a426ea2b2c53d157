#pragma once

#include "import/input.h"

/* Its first two bytes can be a newline and a bracket, so ask this before taking an input for JSON. */
bool is_protobuf(const Input *input);
/* Says what an input that no reader recognises is, and how to convert it if there is a way. Always false. */
bool explain_unread_format(const Input *input, Error *error);
