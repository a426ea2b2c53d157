/* The decoder of a variational autoencoder: a batch of latent vectors in, a batch of images out.
 * Its weights are seeded rather than trained, so the images are noise, but the work is that of the real
 * thing. Tensors are laid out as batch, channel, row, column. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { BATCH = 25, LATENT_SIZE = 20, IMAGE_SIDE = 28, LAYER_COUNT = 9 };
enum { LATENT_VALUES = BATCH * LATENT_SIZE, IMAGE_VALUES = BATCH * IMAGE_SIDE * IMAGE_SIDE };

typedef enum { FULLY_CONNECTED, TRANSPOSED_CONVOLUTION, RELU, SIGMOID } LayerType;

/* Of one item of the batch. */
typedef struct {
    int channels, side;
} Shape;

typedef struct {
    const char *name;
    LayerType type;
    Shape input, output;
    int kernel, stride, padding;
    /* Fully connected: [output][input]. Transposed convolution: [input channel][output channel][row][column].
     */
    float *weights, *biases;
    size_t weight_count, bias_count;
} Layer;

typedef struct {
    Layer layers[LAYER_COUNT];
    int batch;            /* BATCH, or fewer with DLPERF_BATCH_SIZE */
    size_t largest_batch; /* the values in the largest tensor */
} Decoder;

void decoder_init(Decoder *decoder);
void decoder_free(Decoder *decoder);
const char *layer_type_name(LayerType type);

static inline size_t shape_size(Shape shape) {
    return (size_t)shape.channels * (size_t)shape.side * (size_t)shape.side;
}

/* Draws from the normal distribution, advancing `seed`. */
void fill_normal(float *values, size_t count, float deviation, uint64_t *seed);
/* Zeroed. Exits if memory runs out. */
float *new_floats(size_t count);
