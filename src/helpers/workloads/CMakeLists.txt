# The program behind `iosage sweep`. It is built with the MPI that is loaded, and left out if there is none.
if(NOT IOSAGE_WITH_MPI)
    return()
endif()
set(MPI_CXX_SKIP_MPICXX ON)
# A package that needs Open MPI brings its compiler without its headers, over which FindMPI would stop the build.
if(NOT MPI_CXX_COMPILER)
    file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/probe.cpp "#include <mpi.h>\n")
    foreach(compiler mpicxx mpicxx.mpich ${CMAKE_CXX_COMPILER})
        execute_process(COMMAND ${compiler} -E ${CMAKE_CURRENT_BINARY_DIR}/probe.cpp
                        RESULT_VARIABLE failure OUTPUT_QUIET ERROR_QUIET)
        if(failure EQUAL 0)
            find_program(mpi_compiler ${compiler} NO_CACHE)
            set(MPI_CXX_COMPILER ${mpi_compiler} CACHE FILEPATH "MPI compiler for CXX" FORCE)
            break()
        endif()
    endforeach()
endif()
if(NOT MPI_CXX_COMPILER)
    return()
endif()
find_package(MPI QUIET COMPONENTS CXX)
if(NOT MPI_CXX_FOUND)
    return()
endif()

if(IOSAGE_REMEMBER_MPI)
    # The first that `fleet scan` and `explore` try to open.
    list(FILTER MPI_CXX_LIBRARIES INCLUDE REGEX "/libmpi[^/]*$")
    list(FILTER MPI_CXX_LIBRARIES EXCLUDE REGEX "cxx[^/]*$")
    list(POP_FRONT MPI_CXX_LIBRARIES mpi_library)
    set(IOSAGE_MPI_LIBRARY "${mpi_library}" PARENT_SCOPE)

    # Debian lets the compiler and the launcher belong to different MPIs.
    get_filename_component(mpi_folder "${MPIEXEC_EXECUTABLE}" DIRECTORY)
    if(mpi_library MATCHES "mpich" AND EXISTS ${mpi_folder}/mpiexec.mpich)
        set(IOSAGE_MPIEXEC ${mpi_folder}/mpiexec.mpich PARENT_SCOPE)
    else()
        set(IOSAGE_MPIEXEC ${MPIEXEC_EXECUTABLE} PARENT_SCOPE)
    endif()
endif()

# MPI libraries leak by design, and the tracer must come first.
iosage_without_sanitizers()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(iosage-workload ${sources})
target_link_libraries(iosage-workload PRIVATE MPI::MPI_CXX)
# Without MPICH's C++ library, which not every MPI of the same interface has.
target_link_options(iosage-workload PRIVATE LINKER:--as-needed)
set_target_properties(iosage-workload PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/iosage)
