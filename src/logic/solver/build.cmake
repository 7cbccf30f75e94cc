find_library(CADICAL cadical REQUIRED)
target_link_libraries(engine PUBLIC ${CADICAL} stdc++ m)
