/* Names the networks, layers and loops of a C or C++ program for dlperf-tui.
 *
 * Each call pushes or pops one NVTX range on the calling thread, so other profilers see it too, and it costs
 * a few nanoseconds when none is attached. It needs NVTX's headers (and -ldl before glibc 2.34), but no
 * library of ours. Define DLPERF_DISABLE to compile the calls out; NVTX is then not needed either. */
#ifndef DLPERF_ANNOTATE_H
#define DLPERF_ANNOTATE_H

#ifndef DLPERF_DISABLE
#include <nvtx3/nvToolsExt.h>
#include <string.h>
#endif

/* Begins a plain range, such as a function or a stage. Names are copied, and must not be null. */
static inline void dlperf_begin(const char *name) {
#ifdef DLPERF_DISABLE
    (void)name;
#else
    nvtxRangePushA(name);
#endif
}

/* Ends the calling thread's innermost range, of whichever kind. */
static inline void dlperf_end(void) {
#ifndef DLPERF_DISABLE
    nvtxRangePop();
#endif
}

/* Not part of the interface. Begins a range named by the four parts, cut to 511 bytes. */
static inline void dlperf_internal_begin(const char *a, const char *b, const char *c, const char *d) {
#ifdef DLPERF_DISABLE
    (void)a, (void)b, (void)c, (void)d;
#else
    const char *parts[] = {a, b, c, d};
    char name[512];
    size_t used = 0;
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        size_t length = strlen(parts[i]), room = sizeof name - 1 - used;
        length = length < room ? length : room;
        memcpy(name + used, parts[i], length);
        used += length;
    }
    name[used] = '\0';
    dlperf_begin(name);
#endif
}

/* Begins one call of a network. */
static inline void dlperf_begin_predict(const char *name) {
    dlperf_internal_begin("predict:", name, "", "");
}

/* Begins one call of a layer. The type, such as "Conv2D", must have no colon. */
static inline void dlperf_begin_layer(const char *type, const char *name) {
    dlperf_internal_begin("layer:", type, ":", name);
}

/* Begins a whole loop. */
static inline void dlperf_begin_loop(const char *name) {
    dlperf_internal_begin("loop:", name, "", "");
}

/* Begins one iteration of the innermost loop. */
static inline void dlperf_begin_iteration(void) {
    dlperf_begin("iteration");
}

#ifdef __cplusplus
namespace dlperf {

/* Each of these covers the life of a named variable: `dlperf::Layer layer("ReLU", "relu1");`. */
class Range {
  public:
    explicit Range(const char *name) {
        dlperf_begin(name);
    }
    ~Range() {
        dlperf_end();
    }
    Range(const Range &) = delete;
    Range &operator=(const Range &) = delete;

  protected:
    Range() = default;
};

struct Predict : private Range {
    explicit Predict(const char *name) {
        dlperf_begin_predict(name);
    }
};

struct Layer : private Range {
    Layer(const char *type, const char *name) {
        dlperf_begin_layer(type, name);
    }
};

struct Loop : private Range {
    explicit Loop(const char *name) {
        dlperf_begin_loop(name);
    }
};

struct Iteration : private Range {
    Iteration() {
        dlperf_begin_iteration();
    }
};

} /* namespace dlperf */
#endif

#endif
