# What nvcc makes of the kernels with the build's flags.
file(WRITE local.cu [=[
__global__ void indexed(float* data, const int* places, int count) {
    float sums[64] = {};
    for (int i = 0; i < count; ++i)
        sums[places[i]] += data[i];
    data[0] = sums[threadIdx.x];
}
]=])
separate_arguments(FLAGS UNIX_COMMAND "${FLAGS}")
execute_process(COMMAND ${NVCC} ${FLAGS} -Xptxas=--warning-as-error -cubin local.cu -o local.cubin ERROR_VARIABLE said)
if(NOT said MATCHES "error *: Local memory used")
    message(FATAL_ERROR "a kernel may keep its values in local memory: ${said}")
endif()

set(wanted 75 80 90)
if(VERSION VERSION_GREATER_EQUAL 12.8)
    list(APPEND wanted 100 120)
endif()
file(STRINGS ${LIBRARY} commands REGEX "-arch sm_[0-9]+ ")
foreach(capability IN LISTS wanted)
    if(NOT commands MATCHES "-arch sm_${capability} ")
        message(FATAL_ERROR "there is no machine code for sm_${capability}")
    endif()
endforeach()
