# What `make install` and `make package` deliver.
include(GNUInstallDirs)

add_executable(describe packaging/describe.c)
target_link_libraries(describe engine)
add_custom_command(OUTPUT proviso.1.gz proviso.bash DEPENDS describe
                   COMMAND describe proviso.1 proviso.bash
                   COMMAND gzip -9nf proviso.1)
add_custom_target(installed_files ALL DEPENDS proviso proviso.1.gz proviso.bash)

install(TARGETS proviso)
install(FILES ${CMAKE_BINARY_DIR}/proviso.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${CMAKE_BINARY_DIR}/proviso.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
        RENAME proviso)
file(GLOB SCHEMAS CONFIGURE_DEPENDS docs/*.schema.json)
install(FILES ${SCHEMAS} DESTINATION ${CMAKE_INSTALL_DATADIR}/proviso/schemas)
install(DIRECTORY docs examples DESTINATION ${CMAKE_INSTALL_DOCDIR} USE_SOURCE_PERMISSIONS)
install(FILES README.md DESTINATION ${CMAKE_INSTALL_DOCDIR} OPTIONAL)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)

# dpkg-shlibdeps finds the libraries that are linked. It cannot see libclang, which is opened at run time.
execute_process(COMMAND dpkg-query --search ${LIBCLANG_PATH} OUTPUT_VARIABLE LIBCLANG_OWNER ERROR_QUIET)
string(REGEX MATCH "^[^:]+" LIBCLANG_PACKAGE "${LIBCLANG_OWNER}")
string(JOIN ", " CPACK_DEBIAN_PACKAGE_DEPENDS clang lld libc6-dev ${LIBCLANG_PACKAGE})

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The proviso project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Checks binaries against contracts, and systems from their parts")
set(CPACK_PACKAGE_DESCRIPTION "proviso checks object code against contracts, discovers contracts and call\n\
protocols, generates tests, and verifies models compositionally.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "graphviz, xvfb")
include(CPack)
