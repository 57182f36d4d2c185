# gpuconv_add_mpi_test(name ranks program arguments [VARIABLE=value ...]). Open MPI must be told that more ranks than
# cores are meant, that root may run them, and that they are all on this machine.
function(gpuconv_add_mpi_test name ranks program arguments)
    set(openMpi OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
        PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_MCA_hwloc_base_binding_policy=none
        OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=^tcp,openib,ofi,uct
        OMPI_MCA_btl_vader_single_copy_mechanism=none)
    add_test(NAME ${name}
        COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:${program}> ${arguments})
    set_tests_properties(${name} PROPERTIES
        ENVIRONMENT "GPUCONV_TUNING=off;${openMpi};${ARGN}"
        PROCESSORS ${ranks}
        SKIP_RETURN_CODE 77
        TIMEOUT 600)
endfunction()
