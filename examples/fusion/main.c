/* A 3x3 convolution, a bias and a ReLU on the CPU: as three passes over the output, or fused into one.
 * Usage: fusion-cpu fused|unfused [CHANNELS] */
#include "decoder.h"
#include "settings.h"

#include <dlperf/annotate.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIDE = 256, PADDED = SIDE + 2, TAPS = 9, MOST_CHANNELS = 1024 };

typedef struct {
    size_t channels; /* of the output; the input has one */
    float *input, *weights, *biases, *output;
} Block;

static inline float convolved(const float *restrict input, const float *restrict taps, int x) {
    float sum = 0;
    for (int tap = 0; tap < TAPS; tap++)
        sum += taps[tap] * input[tap / 3 * PADDED + tap % 3 + x];
    return sum;
}

static inline float relu(float value) {
    return value > 0 ? value : 0;
}

static inline void convolve(const Block *block, bool fused) {
    for (size_t row = 0; row < block->channels * SIDE; row++) {
        const float *input = block->input + row % SIDE * PADDED, *taps = block->weights + row / SIDE * TAPS;
        float *restrict output = block->output + row * SIDE, bias = block->biases[row / SIDE];
        for (int x = 0; x < SIDE; x++)
            output[x] = fused ? relu(convolved(input, taps, x) + bias) : convolved(input, taps, x);
    }
}

static void run_fused(const Block *block) {
    dlperf_begin_layer("ConvBiasReLU", "fused");
    convolve(block, true);
    dlperf_end();
}

static void run_unfused(const Block *block) {
    const size_t pixels = (size_t)SIDE * SIDE;
    dlperf_begin_layer("Conv2D", "conv");
    convolve(block, false);
    dlperf_end();
    dlperf_begin_layer("Bias", "bias");
    for (size_t channel = 0; channel < block->channels; channel++) {
        float bias = block->biases[channel], *plane = block->output + channel * pixels;
        for (size_t i = 0; i < pixels; i++)
            plane[i] += bias;
    }
    dlperf_end();
    dlperf_begin_layer("ReLU", "relu");
    for (size_t i = 0; i < block->channels * pixels; i++)
        block->output[i] = relu(block->output[i]);
    dlperf_end();
}

static float *new_normal(size_t count, uint64_t *seed) {
    float *values = new_floats(count);
    fill_normal(values, count, 1, seed);
    return values;
}

static Block set_up(size_t channels) {
    uint64_t seed = 1;
    Block block = {.channels = channels};
    dlperf_begin("load_weights");
    block.weights = new_normal(channels * TAPS, &seed);
    block.biases = new_normal(channels, &seed);
    dlperf_end();
    dlperf_begin("load_input");
    block.input = new_normal((size_t)PADDED * PADDED, &seed);
    dlperf_end();
    dlperf_begin("set_memory");
    block.output = new_floats(channels * SIDE * SIDE);
    for (size_t i = 0; i < channels * SIDE * SIDE; i++)
        block.output[i] = 1; /* maps every page now, and not in the first call */
    dlperf_end();
    return block;
}

int main(int argc, char **argv) {
    bool fused = argc > 1 && !strcmp(argv[1], "fused");
    long channels = argc > 2 ? strtol(argv[2], NULL, 10) : 32;
    if ((!fused && (argc < 2 || strcmp(argv[1], "unfused") != 0)) || channels < 1 ||
        channels > MOST_CHANNELS) {
        fprintf(stderr, "usage: fusion-cpu fused|unfused [CHANNELS, from 1 to %d]\n", MOST_CHANNELS);
        return 2;
    }
    Block block = set_up((size_t)channels);
    for (long call = calls_asked_for(20); call > 0; call--) {
        dlperf_begin("conv_bias_relu");
        (fused ? run_fused : run_unfused)(&block);
        dlperf_end();
    }
    double checksum = 0;
    for (size_t i = 0; i < block.channels * SIDE * SIDE; i++)
        checksum += block.output[i];
    printf("checksum %.0f\n", checksum);
    free(block.input);
    free(block.weights);
    free(block.biases);
    free(block.output);
    return 0;
}
