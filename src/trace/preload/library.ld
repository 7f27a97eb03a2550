/* The bounds of the table of functions would be exported, and its size is part of the format (format.h). */
VERSION { { local: __start_iosage_functions; __stop_iosage_functions; }; }
ASSERT(SIZEOF(iosage_functions) <= 512 * 64, "the tracer has more functions than a trace can number");
