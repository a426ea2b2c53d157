/* The hook's most frequent calls, as built-in functions, which cost a tenth of a call through ctypes.
 * They need only CPython's stable ABI, found at run time, so that one library serves every version. */

#include "python/bridge.h"

#include <dlfcn.h>
#include <string.h>

#define UNUSED __attribute__((unused))

typedef void PythonObject;
typedef PythonObject *Builtin(PythonObject *self, PythonObject *const *arguments, ptrdiff_t count);

/* PyMethodDef, and METH_FASTCALL. */
typedef struct {
    const char *name;
    Builtin *function;
    int flags;
    const char *documentation;
} Method;
enum { FAST_CALL = 0x80 };

static const char *(*bytes_text)(PythonObject *);
static void (*add_reference)(PythonObject *);
static PythonObject *python_none;
static _Thread_local bool in_backward_range;

static PythonObject *none(void) {
    add_reference(python_none);
    return python_none;
}

/* False, with an exception set, if the first argument is not bytes. */
static bool push_named(PythonDomain domain, PythonObject *const *arguments, ptrdiff_t count) {
    const char *name = bytes_text(count ? arguments[0] : python_none);
    if (name)
        dlperf_python_push(domain, name);
    return name;
}

static PythonObject *begin_module(UNUSED PythonObject *self, PythonObject *const *arguments,
                                  ptrdiff_t count) {
    return push_named(PYTHON_MODULES, arguments, count) ? none() : NULL;
}

static PythonObject *end_module(UNUSED PythonObject *self, UNUSED PythonObject *const *arguments,
                                UNUSED ptrdiff_t count) {
    dlperf_python_pop(PYTHON_MODULES);
    return none();
}

static void leave_backward_range(void) {
    if (in_backward_range)
        dlperf_python_pop(PYTHON_BACKWARD);
    in_backward_range = false;
}

/* These two are hooks of autograd nodes, and ignore the gradients that they are given. A thread has at most
 * one such range open: beginning one ends the last, and ending none does nothing. */
static PythonObject *begin_backward(UNUSED PythonObject *self, PythonObject *const *arguments,
                                    ptrdiff_t count) {
    leave_backward_range();
    in_backward_range = push_named(PYTHON_BACKWARD, arguments, count);
    return in_backward_range ? none() : NULL;
}

static PythonObject *end_backward(UNUSED PythonObject *self, UNUSED PythonObject *const *arguments,
                                  UNUSED ptrdiff_t count) {
    leave_backward_range();
    return none();
}

PythonObject *dlperf_python_builtin(const char *name, PythonObject *none_object) {
    static Method methods[] = {
        {"begin_module", begin_module, FAST_CALL, NULL},
        {"end_module", end_module, FAST_CALL, NULL},
        {"begin_backward", begin_backward, FAST_CALL, NULL},
        {"end_backward", end_backward, FAST_CALL, NULL},
    };
    PythonObject *(*new_function)(Method *, PythonObject *, PythonObject *) =
        dlsym(RTLD_DEFAULT, "PyCFunction_NewEx");
    bytes_text = dlsym(RTLD_DEFAULT, "PyBytes_AsString");
    add_reference = dlsym(RTLD_DEFAULT, "Py_IncRef");
    python_none = none_object;
    for (size_t i = 0; i < LENGTH(methods) && new_function && bytes_text && add_reference; i++)
        if (!strcmp(name, methods[i].name))
            return new_function(&methods[i], NULL, NULL);
    return NULL;
}
