add_executable(inflate_floor inflate_floor.cpp)
target_link_libraries(inflate_floor PRIVATE iosage_formats libdeflate)

add_executable(make_dxt_log make_dxt_log.cpp)
target_link_libraries(make_dxt_log PRIVATE iosage_builders)

add_executable(make_fleet make_fleet.cpp)
target_link_libraries(make_fleet PRIVATE iosage_builders)

add_executable(make_trace make_trace.cpp)
target_link_libraries(make_trace PRIVATE iosage_base libdeflate)

find_package(simdjson REQUIRED)
add_executable(trace_floor trace_floor.cpp)
target_link_libraries(trace_floor PRIVATE iosage_base simdjson::simdjson)

add_executable(call_loop call_loop.cpp)

add_executable(spanning_tree spanning_tree.cpp)
target_link_libraries(spanning_tree PRIVATE iosage_ml)

add_executable(table_floor table_floor.cpp)
target_link_libraries(table_floor PRIVATE iosage_fleet)

add_executable(forecast_loop forecast_loop.cpp)
target_link_libraries(forecast_loop PRIVATE iosage_forecast)
