# Lowest level first: a folder uses only those above it here.
add_subdirectory(engine)
if(SWEEPMAP_ENGINE_ONLY)
  return()
endif()

find_package(nlohmann_json REQUIRED)
find_package(spdlog REQUIRED)
find_package(ZLIB REQUIRED)

add_subdirectory(common)
add_subdirectory(text)
add_subdirectory(hub)
add_subdirectory(model)
add_subdirectory(data)
add_subdirectory(job)
add_subdirectory(spec)
add_subdirectory(plan)
add_subdirectory(store)
