cmake_minimum_required(VERSION 3.24)
project(proviso VERSION 0.1.0 LANGUAGES C)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
option(SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
if(SANITIZE)
  add_compile_options(-O1 -g1 -DSANITIZED -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
elseif(NOT CMAKE_BUILD_TYPE)
  add_compile_options(-O2 -g1)
endif()
add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wwrite-strings
                    -Wformat=2 -Wvla -Wundef -Wno-overlength-strings)
# libVEX's archives are not position-independent.
add_compile_options(-fno-pie)
add_link_options(-no-pie -fuse-ld=lld -Wl,--as-needed)

find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET glib-2.0 jansson z3 libelf libdw capstone gmp mpfr yaml-0.1)
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
find_library(VEX_MULTIARCH vexmultiarch-amd64-linux PATH_SUFFIXES valgrind REQUIRED)
find_library(VEX vex-amd64-linux PATH_SUFFIXES valgrind REQUIRED)
file(GLOB LLVM_ROOTS /usr/lib/llvm-*)
find_path(CLANG_INCLUDE clang-c/Index.h HINTS ${LLVM_ROOTS} PATH_SUFFIXES include REQUIRED)
find_library(CLANG clang HINTS ${CLANG_INCLUDE}/../lib REQUIRED)

# Each file of src/cli/commands defines the command that it is named for.
file(GLOB COMMAND_FILES CONFIGURE_DEPENDS src/cli/commands/*.c)
set(COMMAND_ROWS "")
foreach(file ${COMMAND_FILES})
  get_filename_component(name ${file} NAME_WE)
  string(APPEND COMMAND_ROWS "COMMAND(${name})\n")
endforeach()
file(CONFIGURE OUTPUT generated/commands.inc CONTENT "${COMMAND_ROWS}")

file(GLOB_RECURSE SOURCES CONFIGURE_DEPENDS src/*.c)
list(FILTER SOURCES EXCLUDE REGEX "src/cli/main\\.c$")
add_library(engine STATIC ${SOURCES})
set(CMAKE_C_ARCHIVE_CREATE "<CMAKE_AR> qcT <TARGET> <LINK_FLAGS> <OBJECTS>")
target_include_directories(engine PUBLIC src ${CMAKE_BINARY_DIR}/generated)
target_include_directories(engine SYSTEM PUBLIC ${CLANG_INCLUDE})
target_compile_definitions(engine PUBLIC PROVISO_VERSION="${PROJECT_VERSION}")
target_link_libraries(engine PUBLIC PkgConfig::LIBRARIES ${VEX_MULTIARCH} ${VEX} ${CLANG} m)

add_executable(proviso src/cli/main.c)
target_link_libraries(proviso engine)

# A folder with needs of its own states them in a build.cmake.
file(GLOB_RECURSE FOLDER_RULES CONFIGURE_DEPENDS src/build.cmake)
foreach(rules ${FOLDER_RULES})
  include(${rules})
endforeach()

include(packaging/packaging.cmake)

enable_testing()
add_subdirectory(tests)
