find_package(MPI REQUIRED COMPONENTS C)
find_package(Threads REQUIRED)

# All that decides and computes, apart from MPI, so that tests and benchmarks can use it without.
sweepmap_library(scheduling
  SOURCES pace.cpp placement.cpp scheduler.cpp time_limit.cpp
  PUBLIC sweepmap::common)

sweepmap_library(cluster
  SOURCES batch_script.cpp coordinator.cpp folder_lock.cpp forecast.cpp orders.cpp publisher.cpp site.cpp survey.cpp
    sweep.cpp sweep_status.cpp worker.cpp world.cpp
  PUBLIC sweepmap::scheduling sweepmap::plan sweepmap::order Threads::Threads
  PRIVATE MPI::MPI_C)
target_compile_definitions(sweepmap_cluster PRIVATE OMPI_SKIP_MPICXX)  # Open MPI 4 would bring in its C++ bindings.
