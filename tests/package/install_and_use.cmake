# Installs the project, moves the prefix, then builds and runs a program against it, and the installed command.

function(run)
    execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

set(prefix ${SCRATCH}/prefix)
file(REMOVE_RECURSE ${SCRATCH})
run(${CMAKE_COMMAND} --install ${PROJECT_BUILD} --config ${CONFIG} --prefix ${SCRATCH}/staging)
file(RENAME ${SCRATCH}/staging ${prefix})

run(${CMAKE_COMMAND} -S ${CMAKE_CURRENT_LIST_DIR}/consumer -B ${SCRATCH}/build -G ${GENERATOR}
    -DCMAKE_BUILD_TYPE=${CONFIG} -DCMAKE_CXX_COMPILER=${COMPILER} -DCMAKE_CXX_FLAGS=${FLAGS}
    -DCMAKE_PREFIX_PATH=${prefix} -Dfmt_DIR=${FMT_DIR} -DVERSION=${VERSION} --no-warn-unused-cli)
run(${CMAKE_COMMAND} --build ${SCRATCH}/build --config ${CONFIG})
run(${CMAKE_CTEST_COMMAND} --test-dir ${SCRATCH}/build -C ${CONFIG} --output-on-failure --no-tests=error)

if(COMMAND_DIR)
    execute_process(COMMAND ${prefix}/${COMMAND_DIR}/gpuconv plan 64 5 --device reference --only passes
        OUTPUT_VARIABLE plan COMMAND_ERROR_IS_FATAL ANY)
    if(NOT plan MATCHES "launches: 1\n")
        message(FATAL_ERROR "The installed command did not plan one launch:\n${plan}")
    endif()
endif()

file(REMOVE_RECURSE ${SCRATCH})
