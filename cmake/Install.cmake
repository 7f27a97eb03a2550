# The program finds its parts at ../libexec/iosage, so the installed tree can be moved.
install(TARGETS iosage DESTINATION bin COMPONENT program)
foreach(part iosage_trace iosage-node iosage-serve iosage-workload iosage-parquet)
    if(TARGET ${part})
        install(TARGETS ${part} DESTINATION libexec/iosage COMPONENT program)
    endif()
endforeach()
