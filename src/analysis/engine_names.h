/* What the NVTX names of TensorRT and of MATLAB GPU Coder's generated code say. */
#pragma once

#include "analysis/meaning.h"

/* Makes a layer, typed by its name: "Conv_1 + Relu_2" is a "Conv + Relu". */
void read_tensorrt_layer(const Meanings *meanings, Meaning *meaning, const char *name);

/* Reads "#fcn#NAME#FILE#LINE", "#initFcn#..." and "#loop#NAME##LINE#TRIPS". False for any other name. */
bool read_coder_range(const Meanings *meanings, Meaning *meaning, const char *name);
/* Reads the mark of a call site, "#CALLEE#LINE". */
void read_coder_mark(const Meanings *meanings, Meaning *meaning, const char *name);
