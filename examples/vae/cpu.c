#include "cpu.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void fully_connected(const Layer *layer, const float *input, float *output) {
    size_t inputs = shape_size(layer->input);
    for (size_t out = 0; out < layer->bias_count; out++) {
        float sum = layer->biases[out];
        for (size_t in = 0; in < inputs; in++)
            sum += layer->weights[out * inputs + in] * input[in];
        output[out] = sum;
    }
}

/* What each input pixel gives to one output channel through one tap of the kernel. */
static void mix_channels(const Layer *layer, int channel, int tap, const float *input,
                         float *restrict mixed) {
    int pixels = layer->input.side * layer->input.side, taps = layer->kernel * layer->kernel;
    memset(mixed, 0, (size_t)pixels * sizeof *mixed);
    for (int from = 0; from < layer->input.channels; from++, input += pixels) {
        float weight = layer->weights[(from * layer->output.channels + channel) * taps + tap];
        for (int pixel = 0; pixel < pixels; pixel++)
            mixed[pixel] += weight * input[pixel];
    }
}

/* Adds each pixel where the tap sends it. What lands in the padding is cropped. */
static void scatter(const Layer *layer, int tap, const float *mixed, float *plane) {
    int side = layer->output.side;
    for (int y = 0; y < layer->input.side; y++) {
        int row = y * layer->stride + tap / layer->kernel - layer->padding;
        for (int x = 0; x < layer->input.side && row >= 0 && row < side; x++) {
            int column = x * layer->stride + tap % layer->kernel - layer->padding;
            if (column >= 0 && column < side)
                plane[row * side + column] += mixed[y * layer->input.side + x];
        }
    }
}

void transposed_convolution(const Layer *layer, const float *input, float *output) {
    float mixed[IMAGE_SIDE * IMAGE_SIDE];
    int pixels = layer->output.side * layer->output.side;
    for (int channel = 0; channel < layer->output.channels; channel++, output += pixels) {
        for (int pixel = 0; pixel < pixels; pixel++)
            output[pixel] = layer->biases[channel];
        for (int tap = 0; tap < layer->kernel * layer->kernel; tap++) {
            mix_channels(layer, channel, tap, input, mixed);
            scatter(layer, tap, mixed, output);
        }
    }
}

static void relu(const Layer *layer, const float *input, float *output) {
    for (size_t i = 0, count = shape_size(layer->input); i < count; i++)
        output[i] = input[i] > 0 ? input[i] : 0;
}

static void sigmoid(const Layer *layer, const float *input, float *output) {
    for (size_t i = 0, count = shape_size(layer->input); i < count; i++)
        output[i] = 1 / (1 + expf(-input[i]));
}

static void set_input(void *state, const float *latents) {
    memcpy(((Cpu *)state)->current, latents, LATENT_VALUES * sizeof *latents);
}

static void run_layer(void *state, int index) {
    static void (*const compute[])(const Layer *, const float *, float *) = {
        [FULLY_CONNECTED] = fully_connected,
        [TRANSPOSED_CONVOLUTION] = transposed_convolution,
        [RELU] = relu,
        [SIGMOID] = sigmoid,
    };
    Cpu *cpu = state;
    const Layer *layer = &cpu->decoder->layers[index];
    float *input = cpu->current, *output = cpu->spare;
    for (size_t item = 0; item < (size_t)cpu->decoder->batch; item++)
        compute[layer->type](layer, input + item * shape_size(layer->input),
                             output + item * shape_size(layer->output));
    cpu->current = output;
    cpu->spare = input;
}

static void copy_out(void *state, float *images) {
    memcpy(images, ((Cpu *)state)->current, IMAGE_VALUES * sizeof *images);
}

Backend cpu_init(Cpu *cpu, const Decoder *decoder) {
    *cpu = (Cpu){decoder, new_floats(decoder->largest_batch), new_floats(decoder->largest_batch)};
    return (Backend){cpu, set_input, run_layer, copy_out};
}

void cpu_free(Cpu *cpu) {
    free(cpu->current);
    free(cpu->spare);
}
