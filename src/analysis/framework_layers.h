/* Reads the names of a framework's layers, in which each part after NAME is optional:
 *
 *     module:TYPE:NAME, input = [8,3,224,224], parameters = 9408
 *     node:TYPE:NAME, input = [8,512] [10,512], provider = CPUExecutionProvider
 */
#pragma once

#include "analysis/meaning.h"

/* False, changing nothing, for any other name. */
bool read_framework_layer(const Meanings *meanings, Meaning *meaning, const char *name);
/* Gives the layer what the name of one of its calls said. */
void note_framework_facts(Layer *layer, const Meaning *meaning);
