/* A convolution from C, with a formula of our own fused into it: negative results become 0. */

#include <gpuconv/gpuconv.h>

#include <stdio.h>
#include <stdlib.h>

static void check(gpuconv_status status) {
    if (status != GPUCONV_OK) {
        fprintf(stderr, "%s\n", gpuconv_last_error());
        exit(1);
    }
}

static gpuconv_expr rectify(gpuconv_sample* s, void* user) {
    (void)user;
    return gpuconv_expr_binary(s, GPUCONV_MAX, gpuconv_sample_value(s), gpuconv_expr_real(s, 0));
}

int main(void) {
    float signal[] = {1, 4, 2, 7, 3};
    float taps[] = {1, -1};
    float rises[5];
    const int64_t samples = 5;
    const int64_t length = 2;

    gpuconv_device* device = NULL;
    gpuconv_spec* spec = NULL;
    gpuconv_plan* plan = NULL;
    check(gpuconv_device_open(NULL, &device));
    check(gpuconv_convolution_spec(GPUCONV_FLOAT32, 1, &samples, 1, &length, &spec));
    check(gpuconv_spec_mode(spec, GPUCONV_ALL_AXES, GPUCONV_MODE_CAUSAL));
    check(gpuconv_spec_on_store(spec, rectify, NULL));
    check(gpuconv_plan_create(device, spec, &plan));

    gpuconv_view* input = NULL;
    gpuconv_view* kernel = NULL;
    gpuconv_view* output = NULL;
    check(gpuconv_view_host(signal, GPUCONV_FLOAT32, samples, &input));
    check(gpuconv_view_host(taps, GPUCONV_FLOAT32, length, &kernel));
    check(gpuconv_view_host(rises, GPUCONV_FLOAT32, samples, &output));
    check(gpuconv_plan_set_kernel(plan, kernel, NULL));
    check(gpuconv_plan_apply(plan, input, output, NULL));

    gpuconv_view_release(output);
    gpuconv_view_release(kernel);
    gpuconv_view_release(input);
    gpuconv_plan_release(plan);
    gpuconv_spec_release(spec);
    gpuconv_device_release(device);

    const float expected[] = {1, 3, 0, 5, 0};
    float squares = 0;
    printf("The signal rises by");
    for (int i = 0; i < samples; ++i) {
        printf(" %g", rises[i]);
        squares += (rises[i] - expected[i]) * (rises[i] - expected[i]);
    }
    printf("\n");
    return squares < 1e-8F ? 0 : 1;
}
