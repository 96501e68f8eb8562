find_package(CLI11 REQUIRED)
sweepmap_program(sweepmap
  SOURCES audit_text.cpp inspect_command.cpp main.cpp plan_command.cpp planning.cpp progress_display.cpp
    report_command.cpp run_command.cpp status_command.cpp submit_command.cpp terminal.cpp
  LINK sweepmap::analysis sweepmap::cluster sweepmap::version CLI11::CLI11 spdlog::spdlog)
