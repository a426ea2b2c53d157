/* A graph's kernels are replayed long after the ranges around their capture have ended. So each node is
 * logged with the ranges open when it was created, and each clone with its original. */
#pragma once

#include "cupti/library.h"

void graph_node_created(const Cupti *cupti, const CUpti_ResourceData *resource);
void graph_node_cloned(const Cupti *cupti, const CUpti_ResourceData *resource);
/* Nodes that are made while a graph is instantiated or cloned do not belong to the ranges around that. */
void graph_copying(bool begins);
