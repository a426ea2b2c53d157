#pragma once

/* A C++ symbol's signature, to be freed. NULL for any other name. */
char *demangled(const char *symbol);
