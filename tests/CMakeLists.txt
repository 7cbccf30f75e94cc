# Every test_*.c is a cmocka program, linked with the other C files of its folder and of support/.
# Every test_*.py is a unittest module that drives the built program.
file(GLOB_RECURSE C_TESTS CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.c)
file(GLOB_RECURSE PYTHON_TESTS CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.py)

# Debian's, which sees the modules that packages.txt lists.
find_program(PYTHON python3 HINTS /usr/bin)

add_custom_target(unit_tests)
foreach(file ${C_TESTS} ${PYTHON_TESTS})
  get_filename_component(folder ${file} DIRECTORY)
  string(REGEX REPLACE "[/.]" "_" name ${file})
  if(file MATCHES "\\.c$")
    file(GLOB companions CONFIGURE_DEPENDS ${folder}/*.c support/*.c)
    list(FILTER companions EXCLUDE REGEX "/test_[^/]*$")
    add_executable(${name} ${file} ${companions})
    target_include_directories(${name} PRIVATE .)
    target_link_libraries(${name} engine PkgConfig::CMOCKA)
    add_dependencies(unit_tests ${name})
    set(command ${name})
  else()
    set(command ${PYTHON} -B ${file})
  endif()
  add_test(NAME ${file} COMMAND ${command} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${file} PROPERTIES TIMEOUT 600
    ENVIRONMENT "PROVISO=$<TARGET_FILE:proviso>;PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}/support")
endforeach()
