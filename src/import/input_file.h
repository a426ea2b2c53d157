/* For readers that need their input as a file, and not as a stream. */
#pragma once

#include "import/input.h"

/* Whether the input's path holds the very bytes that reading it gives. */
bool input_is_plain_file(const Input *input);
/* Writes the rest of the input, from the start of its window. False, with errno set, on failure. */
bool input_copy_to(Input *input, int descriptor);
