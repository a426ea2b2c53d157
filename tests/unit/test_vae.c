#include "cpu.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

/* Each input pixel stamps the kernel, two pixels on from the last. */
static void stamps_overlap_and_padding_is_cropped(void **state) {
    (void)state;
    Layer layer = {.input = {1, 2},
                   .output = {1, 3},
                   .kernel = 3,
                   .stride = 2,
                   .padding = 1,
                   .weights = (float[]){1, 2, 3, 4, 5, 6, 7, 8, 9},
                   .biases = (float[]){0.5F}};
    const float expected[] = {5.5F, 46.5F, 50.5F, 208.5F, 1379.5F, 2080.5F, 500.5F, 4600.5F, 5000.5F};
    float output[9];
    transposed_convolution(&layer, (float[]){1, 10, 100, 1000}, output);
    assert_memory_equal(output, expected, sizeof expected);
}

/* Gathers, in double precision, where the decoder scatters. */
static double reference_pixel(const Layer *layer, const float *input, int channel, int row, int column) {
    int side = layer->input.side, kernel = layer->kernel;
    double sum = layer->biases[channel];
    for (int i = 0; i < (int)shape_size(layer->input); i++) {
        int down = row + layer->padding - i / side % side * layer->stride;
        int across = column + layer->padding - i % side * layer->stride;
        int filter = i / (side * side) * layer->output.channels + channel;
        if (down >= 0 && down < kernel && across >= 0 && across < kernel)
            sum += (double)input[i] * layer->weights[(filter * kernel + down) * kernel + across];
    }
    return sum;
}

static void the_decoders_layers_match_the_definition(void **state) {
    (void)state;
    Decoder decoder;
    decoder_init(&decoder);
    uint64_t seed = 3;
    int checked = 0;
    for (const Layer *layer = decoder.layers; layer < decoder.layers + LAYER_COUNT; layer++) {
        if (layer->type != TRANSPOSED_CONVOLUTION)
            continue;
        int side = layer->output.side;
        assert_int_equal(side, (layer->input.side - 1) * layer->stride - 2 * layer->padding + layer->kernel);
        float *input = new_floats(shape_size(layer->input)), *output = new_floats(shape_size(layer->output));
        fill_normal(input, shape_size(layer->input), 1, &seed);
        transposed_convolution(layer, input, output);
        for (int i = 0; i < (int)shape_size(layer->output); i++)
            assert_true(fabs(output[i] - reference_pixel(layer, input, i / (side * side), i / side % side,
                                                         i % side)) < 1e-4);
        free(input);
        free(output);
        checked++;
    }
    assert_int_equal(checked, 4);
    decoder_free(&decoder);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stamps_overlap_and_padding_is_cropped),
        cmocka_unit_test(the_decoders_layers_match_the_definition),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
