/* Shorter forms of C++ signatures, which as kernel names run to thousands of characters. */
#pragma once

#include "base/buffer.h"

/* Without return type, namespaces, template arguments and parameters. */
void append_function_name(Buffer *buffer, const char *signature);
/* For a row that clips it, so what tells a kernel apart comes early: no return type or namespaces, and first
 * the operation that one of PyTorch's generic kernels applies. */
void append_short_signature(Buffer *buffer, const char *signature);
/* "aten::addmm" gives "addmm". Anything but a plain qualified name is returned whole. */
const char *without_namespace(const char *name);
