# libclang is opened at run time, by the name that its runtime package installs.
file(REAL_PATH ${CLANG} LIBCLANG_PATH)
file(GLOB LIBCLANG_HEADERS ${CLANG_INCLUDE}/../lib/clang/*/include/stddef.h)
if(NOT LIBCLANG_HEADERS)
  message(FATAL_ERROR "clang's own headers are missing; install the Debian package clang")
endif()
list(GET LIBCLANG_HEADERS 0 LIBCLANG_HEADER)
get_filename_component(LIBCLANG_RESOURCES ${LIBCLANG_HEADER}/../.. ABSOLUTE)
set_source_files_properties(src/contract/clang/libclang.c PROPERTIES COMPILE_DEFINITIONS
  "LIBCLANG_PATH=\"${LIBCLANG_PATH}\";LIBCLANG_RESOURCES=\"${LIBCLANG_RESOURCES}\"")
