/* What layers call cuDNN's types and modes. */
#pragma once

#include <cudnn.h>

/* NULL for a type that has no plain name. */
const char *cudnn_type_name(cudnnDataType_t type);
const char *cudnn_activation_name(cudnnActivationMode_t mode);
const char *cudnn_pointwise_name(cudnnPointwiseMode_t mode);
const char *cudnn_resample_name(cudnnResampleMode_t mode);
