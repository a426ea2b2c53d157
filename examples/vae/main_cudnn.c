#include "cpu.h"
#include "gpu.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Pixels are between 0 and 1. FFT and Winograd algorithms round differently from plain sums. */
#define TOLERANCE 0.005F

static int count_wrong_pixels(const Decoder *decoder, const Batch *batch) {
    static float expected[IMAGE_VALUES];
    Cpu cpu;
    Backend reference = cpu_init(&cpu, decoder);
    reference.set_input(&cpu, batch->latents);
    for (int i = 0; i < LAYER_COUNT; i++)
        reference.run_layer(&cpu, i);
    reference.copy_out(&cpu, expected);
    cpu_free(&cpu);

    int wrong = 0;
    for (int i = 0; i < decoder->batch * IMAGE_SIDE * IMAGE_SIDE; i++)
        wrong += isnan(batch->images[i]) || fabsf(batch->images[i] - expected[i]) > TOLERANCE;
    return wrong;
}

int main(void) {
    static Batch batch;
    static Decoder decoder;
    Gpu gpu;
    decoder_init(&decoder);
    Backend backend = gpu_init(&gpu, &decoder);
    generateVAE(&decoder, &backend, &batch);
    gpu_free(&gpu);

    int wrong = count_wrong_pixels(&decoder, &batch);
    decoder_free(&decoder);
    if (wrong)
        fprintf(stderr, "vae-cudnn: %d pixels of the last batch differ from the CPU decoder's\n", wrong);
    else
        puts("the last batch matches the CPU decoder");
    return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
