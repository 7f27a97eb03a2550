# The program behind `iosage sweep`. It is built with the MPI that is loaded, and left out if there is none.
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
if(NOT MPI_CXX_FOUND)
    return()
endif()

# Debian lets the compiler and the launcher belong to different MPIs.
get_filename_component(mpi_folder "${MPIEXEC_EXECUTABLE}" DIRECTORY)
if(MPI_CXX_LIBRARIES MATCHES "mpich" AND EXISTS ${mpi_folder}/mpiexec.mpich)
    set(IOSAGE_MPIEXEC ${mpi_folder}/mpiexec.mpich PARENT_SCOPE)
else()
    set(IOSAGE_MPIEXEC ${MPIEXEC_EXECUTABLE} PARENT_SCOPE)
endif()

# MPI libraries leak by design, and the tracer must come first.
foreach(property COMPILE_OPTIONS LINK_OPTIONS)
    get_directory_property(options ${property})
    list(FILTER options EXCLUDE REGEX "sanitize")
    set_directory_properties(PROPERTIES ${property} "${options}")
endforeach()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(iosage-workload ${sources})
target_link_libraries(iosage-workload PRIVATE MPI::MPI_CXX)
set_target_properties(iosage-workload PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/iosage)
