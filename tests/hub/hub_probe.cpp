// Lets the tests call the hub's code.
//   hub_probe model ID REVISION weights|no-weights   prints the model's folder
//   hub_probe download URL FILE [SHA256]
//   hub_probe unpack ARCHIVE MEMBER FILE MOST_BYTES
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <iostream>
#include <string>
#include <vector>

#include "common/error.hpp"
#include "hub/archive.hpp"
#include "hub/download.hpp"
#include "hub/model_cache.hpp"

int main(int argc, char** argv) {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  spdlog::set_default_logger(spdlog::stderr_logger_st("probe"));
  try {
    if (arguments.at(0) == "model") {
      std::cout << sweepmap::fetch_model({arguments.at(1), arguments.at(2), arguments.at(3) == "weights"}).string();
    } else if (arguments.at(0) == "unpack") {
      sweepmap::unpack({arguments.at(1), "archive", arguments.at(2), arguments.at(3), std::stoll(arguments.at(4))});
    } else {
      sweepmap::Download file{.request = {.url = arguments.at(1)}, .target = arguments.at(2)};
      if (arguments.size() > 3) file.checksum = {sweepmap::Checksum::Kind::sha256, arguments[3]};
      sweepmap::download(file);
    }
  } catch (const sweepmap::InputError& error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
}
