add_library(gpuconv
    array_layout.cpp
    broadcast.cpp
    buffer.cpp
    checked_arrays.cpp
    checked_convolution.cpp
    checked_matrix.cpp
    checked_spec.cpp
    checked_transform.cpp
    compiled_plan.cpp
    compiled_taps.cpp
    convolution.cpp
    convolution_spec.cpp
    convolve.cpp
    device.cpp
    fft.cpp
    fft_spec.cpp
    geometry.cpp
    lowered_limits.cpp
    multi_device.cpp
    output_watch.cpp
    piece_array.cpp
    plan_info.cpp
    planning.cpp
    prepared_kernel.cpp
    scheduler.cpp
    spectrum_transfer.cpp
    staging.cpp
    stream.cpp
    streaming.cpp
    tuning.cpp
    types.cpp
    version.cpp
    view.cpp
    view_checks.cpp
    c/device.cpp
    c/expr.cpp
    c/native.cpp
    c/plan.cpp
    c/sample.cpp
    c/spec.cpp
    c/status.cpp
    distributed/blueprint.cpp
    distributed/courier.cpp
    distributed/folding.cpp
    distributed/halos.cpp
    distributed/local_problems.cpp
    distributed/performer.cpp
    distributed/plan.cpp
    distributed/runs.cpp
    distributed/share.cpp
    distributed/summary.cpp
    distributed/team.cpp
    distributed/transposes.cpp
    distributed/transposition.cpp
    fft/butterfly.cpp
    fft/factoring.cpp
    fft/network.cpp
    fft/roots.cpp
    fft/twiddles.cpp
    fusion/array_access.cpp
    fusion/array_places.cpp
    fusion/describe.cpp
    fusion/draft.cpp
    fusion/element.cpp
    fusion/entries.cpp
    fusion/evaluation.cpp
    fusion/exchange.cpp
    fusion/finishing.cpp
    fusion/formula.cpp
    fusion/grid.cpp
    fusion/lags.cpp
    fusion/line_access.cpp
    fusion/linearity.cpp
    fusion/lowering.cpp
    fusion/natural_spectrum.cpp
    fusion/pass.cpp
    fusion/pass_lowering.cpp
    fusion/pass_search.cpp
    fusion/pieces.cpp
    fusion/pipeline.cpp
    fusion/plan.cpp
    fusion/planner.cpp
    fusion/position.cpp
    fusion/problem.cpp
    fusion/relay.cpp
    fusion/relay_lowering.cpp
    fusion/reordering.cpp
    fusion/route.cpp
    fusion/shared_tile.cpp
    fusion/site.cpp
    fusion/slicing.cpp
    fusion/spectral_steps.cpp
    fusion/spectrum_access.cpp
    fusion/speed/candidates.cpp
    fusion/speed/cuts.cpp
    fusion/speed/estimate.cpp
    fusion/speed/lengths.cpp
    fusion/speed/occupancy.cpp
    fusion/speed/relaying.cpp
    fusion/stages.cpp
    fusion/storage.cpp
    fusion/suitability.cpp
    fusion/tabulation.cpp
    fusion/taps_plan.cpp
    fusion/tiling.cpp
    fusion/totals.cpp
    ir/arithmetic.cpp
    ir/builder.cpp
    ir/functions.cpp
    ir/printer.cpp
    ir/reals.cpp
    ir/shader_interface.cpp
    ir/spelling.cpp
    operations/expr.cpp
    operations/expr_functions.cpp
    operations/means.cpp
    operations/ops.cpp
    operations/overflow.cpp
    operations/recording.cpp
    operations/reduction.cpp
    operations/sample.cpp
    operations/signature.cpp
    operations/trigonometric.cpp
    operations/trigonometric_line.cpp
    runtime/disk_cache.cpp
    runtime/executable.cpp
    runtime/kernel_cache.cpp
    runtime/stream_order.cpp
    signal/chirp_z.cpp
    signal/device_memory.cpp
    signal/fir.cpp
    signal/fir_shape.cpp
    signal/frames.cpp
    signal/hilbert.cpp
    signal/history.cpp
    signal/lines.cpp
    signal/partition.cpp
    signal/plan.cpp
    signal/resample.cpp
    signal/stft.cpp
    signal/welch.cpp
    signal/windows.cpp
    support/architectures.cpp
    support/installs.cpp
    support/named_targets.cpp
    support/system.cpp
    tuning/file.cpp
    tuning/notation.cpp
    tuning/rehearsal.cpp
    tuning/tuner.cpp)
add_library(gpuconv::gpuconv ALIAS gpuconv)

target_compile_features(gpuconv PUBLIC cxx_std_17 PRIVATE cxx_std_20)
target_include_directories(gpuconv
    PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
    PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(gpuconv PRIVATE Threads::Threads ${CMAKE_DL_LIBS} ${GPUCONV_FMT})
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS GPUCONV_VERSION="${PROJECT_VERSION}")
gpuconv_export_only_api(gpuconv)

# Schedules in the disk cache are those of one planner, so their keys hold a hash of its sources.
file(GLOB planner_sources fusion/planner.cpp fusion/pass_search.cpp fusion/speed/* support/architectures.cpp)
set(planner_hash "")
foreach(source IN LISTS planner_sources)
    file(SHA1 ${source} source_hash)
    string(SHA1 planner_hash "${planner_hash}${source_hash}")
endforeach()
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${planner_sources})
set_source_files_properties(scheduler.cpp PROPERTIES COMPILE_DEFINITIONS GPUCONV_PLANNER_HASH="${planner_hash}")

# For the project's own tests, which reach below what a shared library exports.
add_library(gpuconv-internal INTERFACE)
target_include_directories(gpuconv-internal INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(gpuconv-internal INTERFACE gpuconv ${GPUCONV_FMT} Threads::Threads)
if(BUILD_SHARED_LIBS)
    target_link_libraries(gpuconv-internal
        INTERFACE $<TARGET_OBJECTS:gpuconv> $<TARGET_PROPERTY:gpuconv,LINK_LIBRARIES>)
endif()

add_subdirectory(backend)
if(GPUCONV_BUILD_MPI AND MPI_CXX_FOUND)
    add_subdirectory(mpi)
endif()
