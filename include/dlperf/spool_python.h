/* How the Python hook's ranges and marks appear in the spool. */
#pragma once

#define SPOOL_PYTHON_VARIABLE "DLPERF_PYTHON"
/* Marks in PYTHON_STEPS. An iteration lasts from the last of the first kind to one of the second. */
#define SPOOL_ITERATION_BEGINS "iteration begins"
#define SPOOL_ITERATION_ENDS "iteration ends"

/* collectors/python/_dlperf/spool.py has the same numbers. */
typedef enum {
    PYTHON_MODULES,
    PYTHON_ANNOTATIONS,
    PYTHON_BACKWARD,
    PYTHON_STEPS,
    PYTHON_ONNX_RUNTIME,
    PYTHON_DOMAIN_COUNT
} PythonDomain;

static inline const char *spool_python_domain(PythonDomain domain) {
    static const char *const names[] = {"PyTorch modules", "PyTorch", "PyTorch autograd", "PyTorch steps",
                                        "ONNX Runtime"};
    return names[domain];
}
