/* The application: draws random vectors and decodes them, on whichever device. */
#pragma once

#include "decoder.h"

typedef struct {
    void *state;
    void (*set_input)(void *state, const float *latents);
    void (*run_layer)(void *state, int layer); /* may only queue the work */
    void (*copy_out)(void *state, float *images);
} Backend;

/* The last batch that went through. */
typedef struct {
    float latents[LATENT_VALUES], images[IMAGE_VALUES];
} Batch;

/* Decodes 20 batches, or as many as a benchmark asks for, and prints a checksum of their images. */
void generateVAE(const Decoder *decoder, const Backend *backend, Batch *batch);
