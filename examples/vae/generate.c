#include "generate.h"

#include "settings.h"

#include <dlperf/annotate.h>
#include <stdio.h>

enum { ITERATIONS = 20 };

static void decoder_predict(const Decoder *decoder, const Backend *backend, const float *latents) {
    dlperf_begin_predict("decoder_predict");
    backend->set_input(backend->state, latents);
    for (int i = 0; i < LAYER_COUNT; i++) {
        dlperf_begin_layer(layer_type_name(decoder->layers[i].type), decoder->layers[i].name);
        backend->run_layer(backend->state, i);
        dlperf_end();
    }
    dlperf_end();
}

void generateVAE(const Decoder *decoder, const Backend *backend, Batch *batch) {
    uint64_t seed = 2;
    double checksum = 0;
    long batches = calls_asked_for(ITERATIONS);
    dlperf_begin("generateVAE");
    dlperf_begin_loop("images");
    for (long i = 0; i < batches; i++) {
        dlperf_begin_iteration();

        dlperf_begin("randn");
        fill_normal(batch->latents, LATENT_VALUES, 1, &seed);
        dlperf_end();

        decoder_predict(decoder, backend, batch->latents);

        dlperf_begin("copy_out");
        backend->copy_out(backend->state, batch->images);
        dlperf_end();

        for (int pixel = 0; pixel < decoder->batch * IMAGE_SIDE * IMAGE_SIDE; pixel++)
            checksum += batch->images[pixel];
        dlperf_end();
    }
    dlperf_end();
    dlperf_end();
    printf("%ld images of %dx%d, checksum %.1f\n", batches * decoder->batch, IMAGE_SIDE, IMAGE_SIDE,
           checksum);
}
