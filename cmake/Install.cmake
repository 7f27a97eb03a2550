# The program finds its parts at ../libexec/iosage, so the installed tree can be moved. The components:
#   program    bin/ and libexec/, which work alone while the build's libraries stay where they are
#   libraries  copies of those that scripts/setup put below the source folder
#   manual     man pages, completions, documents and examples
add_subdirectory(packaging/manual)

# Gives a program of `folder` the search path that it needs before an install and after.
function(iosage_install_program target folder)
    install(TARGETS ${target} DESTINATION ${folder} COMPONENT program)
    set_target_properties(${target} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
    get_property(libraries GLOBAL PROPERTY IOSAGE_LIBRARY_FOLDER_OF_${target})
    if(libraries)
        file(RELATIVE_PATH copies /${folder} /lib/iosage)
        set_target_properties(${target} PROPERTIES INSTALL_RPATH "$ORIGIN/${copies};${libraries}")
        # This kind of path outranks LD_LIBRARY_PATH, into which a site's modules put an older libstdc++.
        target_link_options(${target} PRIVATE LINKER:--disable-new-dtags)
    endif()
endfunction()

iosage_install_program(iosage bin)
install(TARGETS iosage_trace iosage_guard DESTINATION libexec/iosage COMPONENT program)
foreach(part iosage-node iosage-guard iosage-serve iosage-workload iosage-parquet iosage-content)
    if(TARGET ${part})
        iosage_install_program(${part} libexec/iosage)
    endif()
endforeach()
if(NOT TARGET iosage-workload)
    message(STATUS "Without MPI: iosage sweep cannot make runs")
endif()
if(NOT TARGET iosage-parquet)
    message(STATUS "Without Apache Arrow: Parquet is neither read nor written")
endif()
if(NOT TARGET iosage-content)
    message(STATUS "Without serial HDF5, c-blosc, zstd or liblzma: iosage tune cannot compare outputs by content")
endif()

get_property(private_libraries GLOBAL PROPERTY IOSAGE_PRIVATE_LIBRARIES)
if(private_libraries)
    # Not iosage-workload: its MPI belongs with a launcher, and stays where it is.
    set(programs $<TARGET_FILE:iosage> $<TARGET_FILE:iosage-serve>)
    foreach(part iosage-parquet iosage-content)
        if(TARGET ${part})
            list(APPEND programs $<TARGET_FILE:${part}>)
        endif()
    endforeach()
    install(CODE "set(source_folder [[${PROJECT_SOURCE_DIR}]])
                  set(libraries [[${private_libraries}]])
                  set(programs [[${programs}]])
                  include([[${CMAKE_CURRENT_LIST_DIR}/CopyLibraries.cmake]])"
            COMPONENT libraries)
endif()
if(CURL_LIBRARY IN_LIST private_libraries)
    cmake_path(GET CURL_LIBRARY PARENT_PATH folder)
    file(REAL_PATH ${folder}/../ssl/cacert.pem authorities)
    install(FILES ${authorities} DESTINATION libexec/iosage RENAME cacert.pem COMPONENT libraries)
endif()

install(DIRECTORY ${PROJECT_BINARY_DIR}/share/ DESTINATION share COMPONENT manual)
install(FILES README.md CHANGELOG.md CONTRIBUTING.md LICENSE DESTINATION share/doc/iosage COMPONENT manual)
install(DIRECTORY docs examples DESTINATION share/doc/iosage COMPONENT manual)
install(DIRECTORY data/training src/helpers/workloads DESTINATION share/iosage COMPONENT manual PATTERN CMakeLists.txt EXCLUDE)
install(PROGRAMS packaging/slurm/iosage-epilog DESTINATION share/iosage/slurm COMPONENT manual)

set(CPACK_GENERATOR DEB)
set(CPACK_INSTALL_CMAKE_PROJECTS "${PROJECT_BINARY_DIR};iosage;program;/;${PROJECT_BINARY_DIR};iosage;manual;/")
set(CPACK_PACKAGE_CONTACT "The IOSage contributors" CACHE STRING "The maintainer of the .deb: NAME <ADDRESS>")
set(CPACK_PACKAGE_DESCRIPTION
    "IOSage reads a job's Darshan log or I/O trace, and says which bottleneck
patterns it shows, what they cost and what to change. It also traces programs,
and surveys the logs of a whole machine.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/Debian.cmake)
get_property(CPACK_IOSAGE_ON_DEMAND_LIBRARIES GLOBAL PROPERTY IOSAGE_ON_DEMAND_LIBRARIES)
get_property(CPACK_IOSAGE_PRIVATE_ARROW GLOBAL PROPERTY IOSAGE_LIBRARY_FOLDER_OF_iosage-parquet)
set(CPACK_IOSAGE_MPIEXEC ${IOSAGE_MPIEXEC})
include(CPack)
