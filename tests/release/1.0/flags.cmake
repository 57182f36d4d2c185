# Each subcommand's help still lists its flags and their choices.
set(problem --mode full same valid causal circular --axes --boundary zero wrap nearest reflect mirror --correlate
    --matrix symmetric --method fft overlap-save direct --device)
set(shapes --type float32 float64 complex-float32 complex-float64 --kernel-type --in-place ${problem})

function(require_help command)
    execute_process(COMMAND ${PROGRAM} ${command} --help OUTPUT_VARIABLE help COMMAND_ERROR_IS_FATAL ANY)
    foreach(word IN LISTS ARGN)
        if(NOT help MATCHES "[ ,]${word}[ ,\n]")
            message(SEND_ERROR "gpuconv ${command} no longer takes ${word}")
        endif()
    endforeach()
endfunction()

require_help("" --version devices convolve spectrogram plan tune check)
require_help(convolve -o --output --describe ${problem})
require_help(spectrogram -o --output --segment --overlap --width --range --device)
require_help(plan --target sm_90 opencl --only passes source ${shapes})
require_help(tune --seconds --memory --again --import --export ${shapes})
require_help(check --device --seconds --case)
