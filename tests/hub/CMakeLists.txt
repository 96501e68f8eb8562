find_package(spdlog REQUIRED)
sweepmap_test_program(hub_probe SOURCES hub_probe.cpp LINK sweepmap::hub spdlog::spdlog)
