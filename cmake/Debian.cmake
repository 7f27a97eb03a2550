# CPack runs this on the staged tree. It names the package's dependencies, and follows Debian's conventions.
if(NOT CPACK_GENERATOR STREQUAL "DEB")
    return()
endif()
set(usr ${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX})
set(parts ${usr}/libexec/iosage)

function(package_of path result)
    file(REAL_PATH ${path} real)
    # With a merged /usr, dpkg may know the file by its other name.
    string(REGEX REPLACE "^/usr" "" short ${real})
    execute_process(COMMAND dpkg-query --search ${real} ${short} OUTPUT_VARIABLE answer ERROR_QUIET)
    string(REGEX MATCH "^[^:]+" package "${answer}")
    set(${result} "${package}" PARENT_SCOPE)
endfunction()

# CPack's own call of this tool could not tell the optional programs from the others.
function(packages_linked_by result)
    set(folder ${CPACK_TOPLEVEL_DIRECTORY}/shlibdeps)
    file(WRITE ${folder}/debian/control "")
    execute_process(COMMAND dpkg-shlibdeps -O ${ARGN} WORKING_DIRECTORY ${folder} RESULT_VARIABLE failure
                    OUTPUT_VARIABLE answer OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_VARIABLE messages)
    if(failure)
        message(FATAL_ERROR "dpkg-shlibdeps, of the package dpkg-dev, failed: ${failure}\n${messages}")
    endif()
    string(REPLACE "shlibs:Depends=" "" answer "${answer}")
    string(REPLACE ", " ";" answer "${answer}")
    set(${result} "${answer}" PARENT_SCOPE)
endfunction()

set(on_demand "")
foreach(library IN LISTS CPACK_IOSAGE_ON_DEMAND_LIBRARIES)
    package_of(${library} package)
    if(NOT package)
        message(FATAL_ERROR "${library} is in no Debian package. Build with apt's libraries, or make the tarball.")
    endif()
    list(APPEND on_demand ${package})
endforeach()

# Debian has no Arrow, and conda-forge's would bring an OpenSSL that apt never updates.
if(CPACK_IOSAGE_PRIVATE_ARROW)
    file(REMOVE ${parts}/iosage-parquet)
endif()

file(GLOB required ${usr}/bin/* ${parts}/*)
list(REMOVE_ITEM required ${parts}/iosage-workload)
packages_linked_by(linked ${required})
list(JOIN linked ", " linked_text)
list(JOIN on_demand ", " on_demand_text)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "${linked_text}, ${on_demand_text}")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS ca-certificates)

# A cluster has an MPI of its own, so apt is not to bring one unasked.
if(EXISTS ${parts}/iosage-workload)
    packages_linked_by(mpi ${parts}/iosage-workload)
    list(FILTER mpi INCLUDE REGEX "mpi")
    if(CPACK_IOSAGE_MPIEXEC)
        package_of(${CPACK_IOSAGE_MPIEXEC} launcher)
        list(APPEND mpi ${launcher})
    endif()
    list(JOIN mpi ", " CPACK_DEBIAN_PACKAGE_SUGGESTS)
endif()

file(RENAME ${usr}/share/zsh/site-functions ${usr}/share/zsh/vendor-completions)
file(COPY_FILE ${usr}/share/doc/iosage/LICENSE ${usr}/share/doc/iosage/copyright)
file(GLOB pages ${usr}/share/man/man1/*.1)
execute_process(COMMAND gzip -9n ${pages} COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND chmod -R u+rwX,go+rX,go-w ${usr} COMMAND_ERROR_IS_FATAL ANY)
