/* Calls each function of the C API, and checks what comes of it. */

#include <gpuconv/gpuconv.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) check(condition, __LINE__)
#define OK(call) CHECK((call) == GPUCONV_OK)
#define FAILS(call, status, words) CHECK((call) == (status) && strstr(gpuconv_last_error(), words) != NULL)
#define SHAPE(...)                                                                                           \
    (int)(sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t)), (int64_t[]) {                                 \
        __VA_ARGS__                                                                                          \
    }
#define EXPECT(values, ...)                                                                                  \
    CHECK(matches(values, (double[]){__VA_ARGS__}, sizeof((double[]){__VA_ARGS__}) / sizeof(double)))

static gpuconv_device* device;
static gpuconv_view* views[256];
static int viewCount;

static double x[] = {1, 2, 3, 4, 5, 7};
static double h[] = {1, 10, 100, 1000, 3, -2};
static double y[16];

static void check(int holds, int line) {
    if (!holds) {
        fprintf(stderr, "Line %d failed. The last error: %s\n", line, gpuconv_last_error());
        exit(1);
    }
}

static int matches(const double* values, const double* expected, size_t count) {
    for (size_t i = 0; i < count; ++i) {
        if (!(values[i] - expected[i] < 1e-9 && expected[i] - values[i] < 1e-9)) {
            fprintf(stderr, "Element %d is %g, not %g\n", (int)i, values[i], expected[i]);
            return 0;
        }
    }
    return 1;
}

/* These are released at the end. */
static gpuconv_view* typed(void* data, gpuconv_type type, int64_t size) {
    OK(gpuconv_view_host(data, type, size, &views[viewCount]));
    return views[viewCount++];
}

static gpuconv_view* reals(double* data, int64_t size) {
    return typed(data, GPUCONV_FLOAT64, size);
}

static gpuconv_spec* convolution(int rank, const int64_t* shape, int kernelRank, const int64_t* kernel) {
    gpuconv_spec* spec = NULL;
    OK(gpuconv_convolution_spec(GPUCONV_FLOAT64, rank, shape, kernelRank, kernel, &spec));
    return spec;
}

static gpuconv_plan* planned(gpuconv_spec* spec) {
    gpuconv_plan* plan = NULL;
    OK(gpuconv_plan_create(device, spec, &plan));
    gpuconv_spec_release(spec);
    return plan;
}

/* From x and h to y. */
static const double* convolved(gpuconv_spec* spec, const gpuconv_options* options) {
    gpuconv_plan* plan = planned(spec);
    OK(gpuconv_plan_set_kernel(plan, reals(h, 6), NULL));
    OK(gpuconv_plan_apply(plan, reals(x, 6), reals(y, 16), options));
    gpuconv_plan_release(plan);
    return y;
}

static void geometry(void) {
    gpuconv_spec* s = convolution(SHAPE(5), SHAPE(4));
    int rank = 0;
    int64_t shape[GPUCONV_MAX_RANK];
    gpuconv_type type = -1;
    OK(gpuconv_spec_output_shape(s, &rank, shape));
    OK(gpuconv_spec_output_type(s, &type));
    CHECK(rank == 1 && shape[0] == 8 && type == GPUCONV_FLOAT64);
    EXPECT(convolved(s, NULL), 1, 12, 123, 1234, 2345, 3450, 4500, 5000);

    s = convolution(SHAPE(5), SHAPE(4));
    OK(gpuconv_spec_mode(s, GPUCONV_ALL_AXES, GPUCONV_MODE_SAME));
    OK(gpuconv_spec_correlate(s));
    OK(gpuconv_spec_scale(s, -1));
    OK(gpuconv_spec_method(s, GPUCONV_METHOD_DIRECT));
    EXPECT(convolved(s, NULL), -2100, -3210, -4321, -5432, -543);

    s = convolution(SHAPE(5), SHAPE(3));
    OK(gpuconv_spec_origin(s, 0, 1));
    OK(gpuconv_spec_window(s, 0, -1, 3));
    OK(gpuconv_spec_boundary(s, 0, GPUCONV_BOUNDARY_CONSTANT));
    OK(gpuconv_spec_constant(s, 9, 0));
    OK(gpuconv_spec_strides(s, GPUCONV_INPUT, SHAPE(-1)));
    OK(gpuconv_spec_strides(s, GPUCONV_KERNEL, SHAPE(1)));
    EXPECT(convolved(s, NULL), 995, 954, 543);

    s = convolution(SHAPE(4), SHAPE(2));
    OK(gpuconv_spec_mode(s, 0, GPUCONV_MODE_CIRCULAR));
    OK(gpuconv_spec_lags(s, GPUCONV_ALL_AXES, GPUCONV_LAGS_NON_NEGATIVE));
    OK(gpuconv_spec_parity(s, 0, GPUCONV_PARITY_EVEN));
    EXPECT(convolved(s, NULL), 61, 42, 63, 44);

    s = convolution(SHAPE(2, 3), SHAPE(2, 2));
    OK(gpuconv_spec_axes(s, 1, (int[]){-1}));
    OK(gpuconv_spec_sum_spectra(s, 1, (int[]){0}));
    OK(gpuconv_spec_workspace_limit(s, 1 << 20));
    EXPECT(convolved(s, NULL), 401, 4512, 5723, 7030);

    s = convolution(SHAPE(3), SHAPE(2));
    OK(gpuconv_spec_prepare_input(s));
    OK(gpuconv_spec_measure(s, 1e-3));
    EXPECT(convolved(s, NULL), 1, 12, 120, 200);
}

static void matrices(void) {
    gpuconv_spec* s = convolution(SHAPE(2, 3), SHAPE(3, 1));
    OK(gpuconv_spec_matrix(s, GPUCONV_MATRIX_SYMMETRIC));
    OK(gpuconv_spec_channel_axis(s, 0));
    OK(gpuconv_spec_absent(s, 1, 1));
    OK(gpuconv_spec_entry_parity(s, 0, 0, 1, GPUCONV_PARITY_EVEN));
    for (int array = GPUCONV_INPUT; array <= GPUCONV_OUTPUT; ++array) {
        OK(gpuconv_spec_separate(s, array));
    }
    gpuconv_plan* plan = planned(s);
    OK(gpuconv_plan_set_kernel_parts(plan, 3, (gpuconv_view*[]){reals(h, 1), reals(h + 1, 1), reals(NULL, 0)},
                                     NULL));
    OK(gpuconv_plan_apply_parts(plan, 2, (gpuconv_view*[]){reals(x, 3), reals(x + 3, 3)}, 2,
                                (gpuconv_view*[]){reals(y, 3), reals(y + 3, 3)}, NULL));
    EXPECT(y, 41, 52, 73, 10, 20, 30);
    gpuconv_plan_release(plan);
}

static void sharedKernels(void) {
    gpuconv_spec* s = convolution(SHAPE(4), SHAPE(4));
    int rank = 0;
    int64_t shape[GPUCONV_MAX_RANK];
    OK(gpuconv_spec_mode(s, 0, GPUCONV_MODE_CIRCULAR));
    OK(gpuconv_spec_spectrum_shape(s, &rank, shape));
    CHECK(rank == 1 && shape[0] == 3);

    gpuconv_plan* owner = NULL;
    gpuconv_plan* doubled = NULL;
    gpuconv_plan* adjoint = NULL;
    OK(gpuconv_plan_create(device, s, &owner));
    OK(gpuconv_spec_scale(s, 2));
    OK(gpuconv_spec_in_place(s));
    OK(gpuconv_plan_share_kernel(owner, s, &doubled));
    OK(gpuconv_plan_adjoint(owner, &adjoint));
    FAILS(gpuconv_plan_apply(owner, reals(x, 4), reals(y, 4), NULL), GPUCONV_INVALID_STATE, "kernel");

    OK(gpuconv_plan_set_kernel(owner, reals(h, 4), NULL));
    gpuconv_view* spectrum = typed(y + 8, GPUCONV_COMPLEX_FLOAT64, 3);
    OK(gpuconv_plan_get_spectrum(owner, spectrum, GPUCONV_ORDER_NATURAL, NULL));
    EXPECT(y + 8, 1111, 0, -99, 990, -909, 0);
    OK(gpuconv_plan_set_kernel(owner, reals(x, 4), NULL));
    OK(gpuconv_plan_set_spectrum(doubled, spectrum, GPUCONV_ORDER_CENTRED, NULL));
    gpuconv_plan_release(owner);

    OK(gpuconv_plan_apply(adjoint, reals(x, 4), reals(y, 4), NULL));
    EXPECT(y, 4321, 1432, 2143, 3214);
    memcpy(y, x, sizeof x);
    OK(gpuconv_plan_apply(doubled, reals(y, 4), reals(y, 4), NULL));
    EXPECT(y, 4682, 6824, 8246, 2468);
    gpuconv_plan_release(adjoint);
    gpuconv_plan_release(doubled);
    gpuconv_spec_release(s);
}

static void transforms(void) {
    gpuconv_spec* s = NULL;
    int16_t counts[] = {1, 2, 4};
    OK(gpuconv_fft_spec(GPUCONV_FLOAT64, SHAPE(3), &s));
    OK(gpuconv_spec_transform_length(s, 0, 4));
    OK(gpuconv_spec_type(s, GPUCONV_INPUT, GPUCONV_INT16));
    OK(gpuconv_spec_type(s, GPUCONV_OUTPUT, GPUCONV_FLOAT64));
    OK(gpuconv_spec_planar(s, GPUCONV_OUTPUT));
    FAILS(gpuconv_spec_correlate(s), GPUCONV_INVALID_ARGUMENT, "spec of a convolution");
    gpuconv_plan* plan = planned(s);
    OK(gpuconv_plan_apply_parts(plan, 1, (gpuconv_view*[]){typed(counts, GPUCONV_INT16, 3)}, 2,
                                (gpuconv_view*[]){reals(y, 3), reals(y + 3, 3)}, NULL));
    EXPECT(y, 7, -3, 3, 0, -2, 0);
    FAILS(gpuconv_plan_set_kernel(plan, reals(h, 3), NULL), GPUCONV_INVALID_ARGUMENT, "not of a transform");
    gpuconv_plan_release(plan);

    int rank = 0;
    int64_t shape[GPUCONV_MAX_RANK];
    OK(gpuconv_fft_spec(GPUCONV_FLOAT64, SHAPE(4), &s));
    OK(gpuconv_spec_inverse(s));
    OK(gpuconv_spec_basis(s, GPUCONV_ALL_AXES, GPUCONV_BASIS_COSINE2));
    OK(gpuconv_spec_orthonormal(s));
    OK(gpuconv_spec_input_shape(s, &rank, shape));
    CHECK(rank == 1 && shape[0] == 4);
    plan = planned(s);
    OK(gpuconv_plan_apply(plan, reals((double[]){6, 0, 0, 0}, 4), reals(y, 4), NULL));
    EXPECT(y, 3, 3, 3, 3);
    gpuconv_plan_release(plan);
}

/* The taps at every other index, less their mean, plus a parameter. */
static gpuconv_expr gathered(gpuconv_sample* s, void* user) {
    const gpuconv_array taps = gpuconv_sample_array(s, user, GPUCONV_FLOAT64, SHAPE(2), NULL);
    const gpuconv_expr i = gpuconv_sample_index(s, 0);
    const gpuconv_expr half = gpuconv_expr_quotient(s, i, gpuconv_sample_extent(s, 0) / 2);
    const gpuconv_expr isEven = gpuconv_expr_binary(s, GPUCONV_EQUAL, gpuconv_expr_remainder(s, i, 2),
                                                    gpuconv_sample_count(s, "zero", 1));
    const gpuconv_expr value = gpuconv_sample_gather(s, taps, 1, &half, isEven);
    return gpuconv_expr_binary(s, GPUCONV_ADD,
                               gpuconv_expr_binary(s, GPUCONV_SUBTRACT, value, gpuconv_sample_mean(s, value)),
                               gpuconv_sample_parameter(s, "offset", GPUCONV_FLOAT64));
}

static gpuconv_expr results(gpuconv_sample* s, void* user) {
    const gpuconv_expr value = gpuconv_sample_value(s);
    const gpuconv_expr back =
        gpuconv_expr_binary(s, GPUCONV_SUBTRACT, gpuconv_expr_integer(s, 3), gpuconv_sample_index(s, 0));
    gpuconv_sample_write(s, gpuconv_sample_array(s, "all", GPUCONV_FLOAT64, SHAPE(4), (int64_t[]){1}), value,
                         NULL);
    gpuconv_sample_scatter(s, gpuconv_sample_array(s, "back", GPUCONV_FLOAT64, SHAPE(4), NULL), 1, &back,
                           value, gpuconv_expr_truth(s, 1));
    gpuconv_sample_sum(s, gpuconv_sample_array(s, "sum", GPUCONV_FLOAT64, SHAPE(1), NULL), value);
    gpuconv_sample_argmax(s, gpuconv_sample_array(s, "peak", GPUCONV_FLOAT64, SHAPE(1), NULL),
                          gpuconv_sample_array(s, "at", GPUCONV_INT32, SHAPE(1), NULL), value, NULL);
    return user;
}

/* Swaps the channels and drops the mean. Between that and Nyquist, it multiplies by i k length f. */
static gpuconv_expr swapped(gpuconv_sample* b, void* user) {
    const gpuconv_expr k =
        gpuconv_expr_binary(b, GPUCONV_MULTIPLY, gpuconv_bin_harmonic(b, 1), gpuconv_bin_frequency(b, 1));
    const gpuconv_expr turn = gpuconv_expr_binary(
        b, GPUCONV_MULTIPLY, k, gpuconv_expr_complex(b, 0, (double)gpuconv_bin_length(b, 1)));
    const gpuconv_expr isEnd = gpuconv_expr_binary(b, GPUCONV_OR, gpuconv_bin_is_dc(b, GPUCONV_ALL_AXES),
                                                   gpuconv_bin_is_nyquist(b, 1));
    const gpuconv_expr gain = gpuconv_expr_select(b, isEnd, gpuconv_expr_real(b, 0), turn);
    const gpuconv_expr values[] = {
        gpuconv_expr_binary(b, GPUCONV_MULTIPLY, gain, gpuconv_sample_channel(b, 1)),
        gpuconv_bin_input_channel_spectrum(b, 0)};
    gpuconv_sample_set_channels(b, 2, values);
    return user;
}

static gpuconv_expr undone(gpuconv_sample* b, void* user) {
    (void)user;
    return gpuconv_expr_binary(b, GPUCONV_ADD, gpuconv_bin_input_spectrum(b), gpuconv_bin_kernel_spectrum(b));
}

static gpuconv_expr stored(gpuconv_sample* s, void* user) {
    const gpuconv_expr gate =
        gpuconv_sample_read(s, gpuconv_sample_array(s, user, GPUCONV_FLOAT64, SHAPE(4), NULL));
    gpuconv_sample_store_if(
        s, gpuconv_expr_binary(s, GPUCONV_GREATER, gpuconv_sample_input(s), gpuconv_expr_real(s, 1.5)));
    const gpuconv_expr whole =
        gpuconv_expr_cast(s, gpuconv_expr_unary(s, GPUCONV_NEGATE, gpuconv_sample_value(s)), GPUCONV_INT8);
    return gpuconv_expr_binary(s, GPUCONV_ADD, whole,
                               gpuconv_expr_binary(s, GPUCONV_MULTIPLY, gate, gpuconv_sample_old_output(s)));
}

static gpuconv_expr mistaken(gpuconv_sample* s, void* user) {
    *(int*)user = gpuconv_bin_frequency(s, 0) == NULL && gpuconv_sample_value(s) == NULL;
    return gpuconv_expr_unary(s, -1, NULL);
}

static void operations(void) {
    gpuconv_options* options = NULL;
    int32_t at = -1;
    OK(gpuconv_options_create(&options));
    OK(gpuconv_options_array(options, "taps", reals(h, 2)));
    OK(gpuconv_options_array(options, "all", reals(y, 4)));
    OK(gpuconv_options_array(options, "back", reals(y + 4, 4)));
    OK(gpuconv_options_array(options, "sum", reals(y + 8, 1)));
    OK(gpuconv_options_array(options, "peak", reals(y + 9, 1)));
    OK(gpuconv_options_array(options, "at", typed(&at, GPUCONV_INT32, 1)));
    OK(gpuconv_options_parameter(options, "zero", 0, 0));
    OK(gpuconv_options_parameter(options, "offset", 3, 0));
    gpuconv_spec* s = convolution(SHAPE(4), SHAPE(1));
    OK(gpuconv_spec_generate_input(s));
    OK(gpuconv_spec_discard_output(s));
    OK(gpuconv_spec_on_load(s, gathered, "taps"));
    OK(gpuconv_spec_on_store(s, results, NULL));
    gpuconv_plan* plan = planned(s);
    OK(gpuconv_plan_set_kernel(plan, reals(h + 1, 1), NULL));
    OK(gpuconv_plan_apply_parts(plan, 0, NULL, 0, NULL, options));
    EXPECT(y, 12.5, 2.5, 102.5, 2.5, 2.5, 102.5, 2.5, 12.5, 120, 102.5);
    CHECK(at == 2);
    gpuconv_plan_release(plan);
    gpuconv_options_release(options);

    s = convolution(SHAPE(2, 4), 0, NULL);
    OK(gpuconv_spec_channel_axis(s, 0));
    OK(gpuconv_spec_mode(s, GPUCONV_ALL_AXES, GPUCONV_MODE_CIRCULAR));
    OK(gpuconv_spec_on_spectrum(s, swapped, NULL));
    plan = planned(s);
    OK(gpuconv_plan_apply(plan, reals((double[]){1, 2, 3, 5, 4, 3, 2, 3}, 8), reals(y, 8), NULL));
    EXPECT(y, 0, -1, 0, 1, 1, 2, 3, 5);
    gpuconv_plan_release(plan);

    s = convolution(SHAPE(4), SHAPE(4));
    OK(gpuconv_spec_mode(s, 0, GPUCONV_MODE_CIRCULAR));
    OK(gpuconv_spec_on_spectrum(s, undone, NULL));
    OK(gpuconv_spec_on_store(s, stored, "gate"));
    OK(gpuconv_options_create(&options));
    OK(gpuconv_options_array(options, "gate", reals(x, 4)));
    y[0] = y[1] = y[2] = y[3] = 0.5;
    EXPECT(convolved(s, options), 0.5, -11, -101.5, -126);
    gpuconv_options_release(options);

    int wentOn = 0;
    s = convolution(SHAPE(4), SHAPE(4));
    OK(gpuconv_spec_on_load(s, mistaken, &wentOn));
    FAILS(gpuconv_plan_create(device, s, &plan), GPUCONV_INVALID_ARGUMENT, "only for the spectrum");
    CHECK(wentOn && plan == NULL);
    gpuconv_spec_release(s);
}

/* On a back end that has native handles, the plan gets the buffer and the stream by way of them. */
static void deviceMemory(const char* id) {
    gpuconv_view* buffer = NULL;
    gpuconv_view* workspace = NULL;
    gpuconv_view* bytes = NULL;
    gpuconv_view* output = NULL;
    gpuconv_stream* stream = NULL;
    gpuconv_stream* borrowed = NULL;
    OK(gpuconv_buffer_create(device, GPUCONV_FLOAT64, 12, &buffer));
    OK(gpuconv_buffer_write(buffer, (double[12]){1, 2, 3, 4, 5, 7}, 12));
    OK(gpuconv_view_subview(buffer, 6, 6, &output));
    FAILS(gpuconv_buffer_read(output, y, 6), GPUCONV_INVALID_ARGUMENT, "gpuconv_buffer_create");
    OK(gpuconv_stream_create(device, &stream));

    void* native = NULL;
    int64_t offset = 0;
    if (strncmp(id, "reference", 9) == 0) {
        FAILS(gpuconv_stream_borrow(device, NULL, &borrowed), GPUCONV_INVALID_ARGUMENT, id);
    } else {
        OK(gpuconv_stream_native(device, NULL, &native));
        OK(gpuconv_stream_native(device, stream, &native));
        OK(gpuconv_stream_borrow(device, native, &borrowed));
        OK(gpuconv_view_native(device, buffer, &native, &offset));
        gpuconv_view_release(output);
        OK(gpuconv_view_borrow(device, native, offset + 6, GPUCONV_FLOAT64, 6, &output));
    }

    gpuconv_spec* s = convolution(SHAPE(2, 3), SHAPE(2));
    OK(gpuconv_spec_mode(s, -1, GPUCONV_MODE_CAUSAL));
    OK(gpuconv_spec_caller_workspace(s));
    gpuconv_plan* plan = planned(s);
    int launches = 0;
    int64_t size = -1;
    const char* text = NULL;
    OK(gpuconv_plan_launches(plan, &launches));
    OK(gpuconv_plan_workspace_bytes(plan, &size));
    OK(gpuconv_plan_describe(plan, &text));
    CHECK(launches >= 1 && size >= 0 && strstr(text, "launches: ") != NULL);
    OK(gpuconv_buffer_create(device, GPUCONV_FLOAT32, size / 4 + 1, &workspace));
    OK(gpuconv_view_as(workspace, GPUCONV_UINT8, &bytes));

    gpuconv_options* options = NULL;
    OK(gpuconv_options_create(&options));
    OK(gpuconv_options_stream(options, borrowed != NULL ? borrowed : stream));
    OK(gpuconv_options_workspace(options, bytes));
    OK(gpuconv_options_batch(options, 1));
    OK(gpuconv_device_synchronize(device));
    OK(gpuconv_plan_set_kernel(plan, reals(h, 2), stream));
    OK(gpuconv_plan_apply(plan, buffer, output, options));
    OK(gpuconv_stream_synchronize(stream));
    OK(gpuconv_buffer_read(buffer, y, 12));
    EXPECT(y + 6, 1, 12, 23, 0, 0, 0);

    gpuconv_options_release(options);
    gpuconv_plan_release(plan);
    gpuconv_view_release(output);
    gpuconv_view_release(buffer);
    gpuconv_view_release(workspace);
    gpuconv_view_release(bytes);
    gpuconv_stream_release(borrowed);
    gpuconv_stream_release(stream);
}

static void mistakes(void) {
    gpuconv_device* other = NULL;
    gpuconv_stream* stream = NULL;
    gpuconv_spec* s = NULL;
    gpuconv_plan* plan = NULL;
    FAILS(gpuconv_device_open("abacus", &other), GPUCONV_INVALID_ARGUMENT, "abacus");
    FAILS(gpuconv_device_open(NULL, NULL), GPUCONV_INVALID_ARGUMENT, "NULL");
    FAILS(gpuconv_device_with_limits(device, "beads=2", &other), GPUCONV_INVALID_ARGUMENT, "beads");
    FAILS(gpuconv_plan_create(device, NULL, &plan), GPUCONV_INVALID_ARGUMENT, "the spec is NULL");
    FAILS(gpuconv_fft_spec(99, SHAPE(4), &s), GPUCONV_INVALID_ARGUMENT, "99");
    FAILS(gpuconv_fft_spec(GPUCONV_FLOAT32, -1, NULL, &s), GPUCONV_INVALID_ARGUMENT, "-1");
    FAILS(gpuconv_fft_spec(GPUCONV_FLOAT32, 1, NULL, &s), GPUCONV_INVALID_ARGUMENT, "NULL");

    s = convolution(SHAPE(4), SHAPE(2));
    FAILS(gpuconv_spec_planar(s, 3), GPUCONV_INVALID_ARGUMENT, "GPUCONV_INPUT");
    OK(gpuconv_spec_mode(s, 0, 17));
    FAILS(gpuconv_plan_create(device, s, &plan), GPUCONV_INVALID_ARGUMENT, "17 is not a mode");
    gpuconv_spec_release(s);

    CHECK(gpuconv_cuda_device(NULL, &other) != GPUCONV_OK);
    CHECK(gpuconv_opencl_device(NULL, NULL, &other) != GPUCONV_OK);
    CHECK(gpuconv_vulkan_device(NULL, NULL, NULL, NULL, 0, GPUCONV_VULKAN_SHADER_FLOAT64, &other) !=
          GPUCONV_OK);
    CHECK(gpuconv_vulkan_record(device, NULL, &stream) != GPUCONV_OK);
    gpuconv_device_release(other);
}

int main(void) {
    if (gpuconv_device_open(NULL, &device) == GPUCONV_DEVICE_UNAVAILABLE) {
        printf("Skipped, not available: %s\n", gpuconv_last_error());
        return 77;
    }
    const char* id = NULL;
    const char* name = NULL;
    OK(gpuconv_device_id(device, &id));
    OK(gpuconv_device_name(device, &name));
    printf("gpuconv %s on %s (%s)\n", gpuconv_version(), id, name);

    geometry();
    matrices();
    sharedKernels();
    transforms();
    operations();
    deviceMemory(id);
    mistakes();

    gpuconv_device* other = NULL;
    CHECK(gpuconv_hip_device(-1, &other) != GPUCONV_OK);
    const char* listed = "";
    for (int number = 0; strcmp(listed, id) != 0; ++number) {
        CHECK(gpuconv_list_device(number, &listed) == GPUCONV_OK && listed != NULL);
    }
    while (viewCount > 0) {
        gpuconv_view_release(views[--viewCount]);
    }
    gpuconv_device_release(device);
    return 0;
}
