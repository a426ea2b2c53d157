/* The arithmetic of PyTorch's matrix products and convolutions, at two operations a multiply-add. Only the
 * innermost operators are listed, because they launch the kernels: aten::linear counts through its addmm. */
#include "import/chrome.h"

enum { MOST_DIMENSIONS = 5, NO_ARGUMENT = -1 };

typedef struct {
    int count;
    int64_t sizes[MOST_DIMENSIONS];
} Sizes;

typedef enum { PRODUCT, CONVOLUTION, TRANSPOSED_CONVOLUTION, CONVOLUTION_BACKWARD } Formula;

/* The numbers are positions among the operator's arguments. */
static const struct {
    const char *name;
    Formula formula;
    int input, stride, padding, dilation;
} operators[] = {
    {"mm", PRODUCT, 0, 0, 0, 0},
    {"bmm", PRODUCT, 0, 0, 0, 0},
    {"_int_mm", PRODUCT, 0, 0, 0, 0},
    {"_scaled_mm", PRODUCT, 0, 0, 0, 0},
    {"addmm", PRODUCT, 1, 0, 0, 0},
    {"baddbmm", PRODUCT, 1, 0, 0, 0},
    {"_addmm_activation", PRODUCT, 1, 0, 0, 0},
    {"cudnn_convolution", CONVOLUTION, 0, 3, 2, 4},
    {"miopen_convolution", CONVOLUTION, 0, 4, 3, 5},
    {"miopen_depthwise_convolution", CONVOLUTION, 0, 4, 3, 5},
    {"mkldnn_convolution", CONVOLUTION, 0, 4, 3, 5},
    {"_conv_depthwise2d", CONVOLUTION, 0, 4, 5, 6},
    {"_slow_conv2d_forward", CONVOLUTION, 0, 4, 5, NO_ARGUMENT},
    {"cudnn_convolution_transpose", TRANSPOSED_CONVOLUTION, 0, 0, 0, 0},
    {"miopen_convolution_transpose", TRANSPOSED_CONVOLUTION, 0, 0, 0, 0},
    {"convolution_backward", CONVOLUTION_BACKWARD, 0, 0, 0, 0},
};

static const JsonValue *item_at(const JsonValue *array, int index) {
    if (!array || array->type != JSON_ARRAY || index < 0)
        return NULL;
    const JsonValue *item = json_first(array);
    for (; index && item < json_end(array); index--)
        item += item->size;
    return item < json_end(array) ? item : NULL;
}

static Sizes shape_of(const Arguments *args, int index) {
    const JsonValue *array = item_at(args->dimensions, index);
    Sizes shape = {0};
    if (array && array->size <= MOST_DIMENSIONS + 1)
        for (const JsonValue *size; (size = item_at(array, shape.count));)
            shape.sizes[shape.count++] = json_integer(size, 0);
    return shape;
}

/* From a string such as "[2, 2]", in which one number stands for all. -1 if it was not recorded. */
static int64_t setting(const Arguments *args, int index, int dimension) {
    const JsonValue *list = item_at(args->concrete_inputs, index);
    if (!list || list->type != JSON_STRING || list->length < 3 || *list->text != '[')
        return -1;
    char *end;
    int64_t number = strtoll(list->text + 1, &end, 10);
    for (; dimension && *end == ','; dimension--)
        number = strtoll(end + 1, &end, 10);
    return number <= INT32_MAX ? number : -1;
}

/* 0, which means unknown, on overflow. */
static int64_t times(int64_t a, int64_t b) {
    int64_t product;
    return a < 0 || b < 0 || __builtin_mul_overflow(a, b, &product) ? 0 : product;
}

static int64_t volume(const Sizes *shape, int first) {
    int64_t product = shape->count > first;
    for (int i = first; i < shape->count; i++)
        product = times(product, shape->sizes[i]);
    return product;
}

static int64_t output_positions(size_t id, const Arguments *args, const Sizes *input, const Sizes *weight) {
    int64_t positions = input->count > 2 ? input->sizes[0] : 0;
    for (int i = 2; i < input->count; i++) {
        int64_t stride = setting(args, operators[id].stride, i - 2);
        int64_t padding = setting(args, operators[id].padding, i - 2);
        int64_t dilation =
            operators[id].dilation == NO_ARGUMENT ? 1 : setting(args, operators[id].dilation, i - 2);
        if (stride < 1 || padding < 0 || dilation < 1 || weight->sizes[i] < 1 || weight->sizes[i] > INT32_MAX)
            return 0;
        int64_t room = MAX(input->sizes[i], 0) + 2 * padding - dilation * (weight->sizes[i] - 1) - 1;
        positions = times(positions, room < 0 ? 0 : room / stride + 1);
    }
    return positions;
}

/* The input's gradient and the weight's each cost as much as the forward pass. */
static int64_t backward_products(const Arguments *args) {
    enum { OUTPUT_GRADIENT, INPUT, WEIGHT, TRANSPOSED = 7, OUTPUT_MASK = 10 };
    const JsonValue *mask = item_at(args->concrete_inputs, OUTPUT_MASK);
    if (!mask || mask->type != JSON_STRING)
        return 0;
    const char *comma = memchr(mask->text, ',', mask->length);
    int gradients = !strncmp(mask->text, "[True", 5) + (comma && !strncmp(comma, ", True", 6));
    bool transposed = json_is(item_at(args->concrete_inputs, TRANSPOSED), "True");
    Sizes points = shape_of(args, transposed ? INPUT : OUTPUT_GRADIENT), weight = shape_of(args, WEIGHT);
    return times(times(volume(&points, 0), volume(&weight, 1)), gradients);
}

static int64_t multiply_adds(size_t id, const Arguments *args) {
    if (operators[id].formula == CONVOLUTION_BACKWARD)
        return backward_products(args);
    Sizes input = shape_of(args, operators[id].input), weight = shape_of(args, operators[id].input + 1);
    if (input.count < 2 || weight.count != input.count)
        return 0;
    if (operators[id].formula == PRODUCT)
        return times(volume(&input, 0), weight.sizes[weight.count - 1]);
    if (operators[id].formula == TRANSPOSED_CONVOLUTION)
        return times(volume(&input, 0), volume(&weight, 1));
    return times(output_positions(id, args, &input, &weight), volume(&weight, 0));
}

int64_t chrome_operator_flops(const JsonValue *name, const Arguments *args) {
    static const char prefix[] = "aten::";
    const uint32_t skipped = sizeof prefix - 1;
    if (!args->dimensions || !name || name->length <= skipped || memcmp(name->text, prefix, skipped) != 0)
        return 0;
    const JsonValue bare = {.text = name->text + skipped, .length = name->length - skipped};
    for (size_t id = 0; id < LENGTH(operators); id++)
        if (*operators[id].name == *bare.text && json_is(&bare, operators[id].name))
            return times(2, multiply_adds(id, args));
    return 0;
}
