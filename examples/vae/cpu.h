/* The decoder in plain C. */
#pragma once

#include "generate.h"

typedef struct {
    const Decoder *decoder;
    float *current, *spare; /* each layer reads one and writes the other */
} Cpu;

Backend cpu_init(Cpu *cpu, const Decoder *decoder);
void cpu_free(Cpu *cpu);

/* For one item of the batch, with an input no wider than IMAGE_SIDE. */
void transposed_convolution(const Layer *layer, const float *input, float *output);
