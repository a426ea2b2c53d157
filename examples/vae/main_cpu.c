#include "cpu.h"

int main(void) {
    static Batch batch;
    Decoder decoder;
    Cpu cpu;
    decoder_init(&decoder);
    Backend backend = cpu_init(&cpu, &decoder);
    generateVAE(&decoder, &backend, &batch);
    cpu_free(&cpu);
    decoder_free(&decoder);
    return 0;
}
