#include "decoder.h"

#include "settings.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const Layer architecture[LAYER_COUNT] = {
    {.name = "proj", .type = FULLY_CONNECTED, .output = {32, 7}},
    {.name = "tconv1",
     .type = TRANSPOSED_CONVOLUTION,
     .output = {32, 7},
     .kernel = 3,
     .stride = 1,
     .padding = 1},
    {.name = "relu1", .type = RELU},
    {.name = "tconv2",
     .type = TRANSPOSED_CONVOLUTION,
     .output = {16, 14},
     .kernel = 4,
     .stride = 2,
     .padding = 1},
    {.name = "relu2", .type = RELU},
    {.name = "tconv3",
     .type = TRANSPOSED_CONVOLUTION,
     .output = {8, 28},
     .kernel = 4,
     .stride = 2,
     .padding = 1},
    {.name = "relu3", .type = RELU},
    {.name = "tconv4",
     .type = TRANSPOSED_CONVOLUTION,
     .output = {1, 28},
     .kernel = 3,
     .stride = 1,
     .padding = 1},
    {.name = "sigmoid", .type = SIGMOID},
};

const char *layer_type_name(LayerType type) {
    static const char *const names[] = {"FullyConnected", "TransposedConv2D", "ReLU", "Sigmoid"};
    return names[type];
}

float *new_floats(size_t count) {
    float *values = calloc(count ? count : 1, sizeof *values);
    if (!values) {
        fputs("out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    return values;
}

/* In (0, 1]. A linear congruential generator gives the same numbers with every C library. */
static double next_uniform(uint64_t *seed) {
    *seed = *seed * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (double)((*seed >> 11) + 1) / (double)(UINT64_C(1) << 53);
}

/* The Box-Muller transform. */
void fill_normal(float *values, size_t count, float deviation, uint64_t *seed) {
    for (size_t i = 0; i < count; i++) {
        double radius = sqrt(-2 * log(next_uniform(seed)));
        values[i] = (float)(deviation * radius * cos(2 * M_PI * next_uniform(seed)));
    }
}

/* Scaled by the inputs that reach one output, so that values neither die out nor saturate the sigmoid. */
static void seed_weights(Layer *layer, uint64_t *seed) {
    size_t fan_in = shape_size(layer->input);
    layer->bias_count = shape_size(layer->output);
    layer->weight_count = fan_in * layer->bias_count;
    if (layer->type == TRANSPOSED_CONVOLUTION) {
        size_t filter = (size_t)layer->input.channels * layer->kernel * layer->kernel;
        fan_in = filter / layer->stride / layer->stride;
        layer->bias_count = (size_t)layer->output.channels;
        layer->weight_count = filter * layer->bias_count;
    }
    layer->weights = new_floats(layer->weight_count);
    layer->biases = new_floats(layer->bias_count);
    fill_normal(layer->weights, layer->weight_count, sqrtf(1.5F / (float)fan_in), seed);
    fill_normal(layer->biases, layer->bias_count, 0.1F, seed);
}

void decoder_init(Decoder *decoder) {
    uint64_t seed = 1;
    Shape shape = {LATENT_SIZE, 1};
    decoder->batch = (int)setting("DLPERF_BATCH_SIZE", BATCH, BATCH);
    decoder->largest_batch = LATENT_VALUES;
    for (int i = 0; i < LAYER_COUNT; i++) {
        Layer *layer = &decoder->layers[i];
        *layer = architecture[i];
        layer->input = shape;
        if (layer->type == RELU || layer->type == SIGMOID)
            layer->output = shape;
        else
            seed_weights(layer, &seed);
        shape = layer->output;
        if (BATCH * shape_size(shape) > decoder->largest_batch)
            decoder->largest_batch = BATCH * shape_size(shape);
    }
}

void decoder_free(Decoder *decoder) {
    for (int i = 0; i < LAYER_COUNT; i++) {
        free(decoder->layers[i].weights);
        free(decoder->layers[i].biases);
    }
}
