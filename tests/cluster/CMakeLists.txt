sweepmap_test(cluster SOURCES pace_test.cpp placement_test.cpp scheduler_test.cpp time_limit_test.cpp
  LINK sweepmap::scheduling)

add_library(faults MODULE faults.cpp)
target_link_libraries(faults PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(faults PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
