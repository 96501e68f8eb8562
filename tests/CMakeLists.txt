find_package(GTest REQUIRED)
include(GoogleTest)

add_subdirectory(engine)
add_subdirectory(bench)
if(SWEEPMAP_ENGINE_ONLY)
  return()
endif()

add_subdirectory(common)
add_subdirectory(text)
add_subdirectory(hub)
add_subdirectory(model)
add_subdirectory(parity)
