pkg_check_modules(DISPLAY REQUIRED IMPORTED_TARGET xcb xcb-xtest libpng)
target_link_libraries(engine PUBLIC PkgConfig::DISPLAY)
