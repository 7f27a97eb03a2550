# iosage-parquet is built only where Apache Arrow is installed, as "scripts/setup parquet" does.
# Arrow's CMake package is not used: it would bring its own zlib, OpenSSL and others into this project's search.
find_library(parquet_library parquet HINTS ${PROJECT_SOURCE_DIR}/build/parquet/lib NO_CACHE)
if(NOT parquet_library)
    return()
endif()
cmake_path(GET parquet_library PARENT_PATH folder)
find_library(arrow_library arrow HINTS ${folder} NO_CACHE)
find_path(parquet_headers parquet/file_reader.h HINTS ${folder}/../include NO_CACHE)
if(NOT arrow_library OR NOT parquet_headers)
    return()
endif()

add_executable(iosage-parquet main.cpp writer.cpp ../store/packing.cpp)
target_include_directories(iosage-parquet PRIVATE ..)
target_include_directories(iosage-parquet SYSTEM PRIVATE ${parquet_headers})
target_link_libraries(iosage-parquet PRIVATE ${parquet_library} ${arrow_library})
# Arrow may need a newer libstdc++ than the compiler's. It gets the one beside it, whatever LD_LIBRARY_PATH says.
target_link_options(iosage-parquet PRIVATE LINKER:--allow-shlib-undefined,--disable-new-dtags)
set_target_properties(iosage-parquet PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/iosage)
add_dependencies(iosage iosage-parquet)
