# libVEX is linked statically, so the version that was built against is the one that runs.
pkg_check_modules(VALGRIND REQUIRED valgrind)
set_source_files_properties(src/report/audit.c PROPERTIES COMPILE_DEFINITIONS "VEX_VERSION=\"${VALGRIND_VERSION}\"")
