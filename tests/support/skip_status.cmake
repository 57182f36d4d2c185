# A test program counts as skipped only if nothing in it failed.
function(expect test status)
    execute_process(COMMAND ${PROGRAM} ${test} RESULT_VARIABLE actual OUTPUT_QUIET)
    if(NOT actual EQUAL status)
        message(FATAL_ERROR "'${test}' ended with the status ${actual}, not ${status}")
    endif()
endfunction()

expect("skips" 77)
expect("*then fails" 1)
expect("fails*" 1)
