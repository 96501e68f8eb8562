#include <iostream>

#include "cli/commands.hpp"
#include "cli/options.hpp"
#include "cluster/exit_status.hpp"
#include "exchange/import/import.hpp"

namespace sweepmap {
namespace {

int import_command(const exchange::ImportRequest& request) {
  exchange::import_files(request, std::cout, std::cerr);
  return exit_status::done;
}

void add_role_option(CLI::App& sub, exchange::ImportRequest& request, const std::string& role, const char* help) {
  const auto add = [&request, role](const std::vector<std::string>& words) {
    if (words.size() > 2) {
      throw CLI::ValidationError("--" + role, "give a dataset and one pattern, in quotes: 'seed{seed}/{epoch}.npy'");
    }
    request.sets.push_back({role, words.size() == 2 ? words.front() : "", words.back()});
  };
  sub.add_option_function<std::vector<std::string>>("--" + role, add, help)
      ->trigger_on_parse()
      ->option_text("[DATASET] FILES");
}

void define_import(CLI::App& sub, exchange::ImportRequest& request) {
  add_role_option(sub, request, "train", "Outputs on the training set: a file, a pattern, or Cartography's folder");
  add_role_option(sub, request, "dev", "Outputs on the set that selects the epoch");
  add_role_option(sub, request, "eval", "Outputs on an evaluation set; may be repeated");
  sub.add_option("--out", request.out, "The results.h5 to write")->required()->type_name("FILE");
  sub.add_option("--classes", request.classes, "The model's classes, in the order of its logits and label numbers")
      ->delimiter(',')
      ->type_name("A,B");
  sub.add_option("--match", request.match, "Match rows by id, row (ids are row numbers) or order")
      ->type_name("HOW")
      ->check(CLI::IsMember({"id", "row", "order"}).description(""));
  add_data_option(sub, request.data);
  sub.add_option("--job", request.job, "Take the name, datasets and report from this job file")->type_name("JOB");
  sub.add_flag("--stopped-early", request.stopped_early,
               "Seeds with fewer epochs than others are finished, by early stopping");
  sub.add_flag("--force", request.force, "Replace the file if it exists");
}

}  // namespace

void add_import_command(CLI::App& app, int& status) {
  add_command(app, status, "import", "Make a results.h5 from the logits or predictions of another trainer",
              "sweepmap import --eval hans_eval 'runs/seed{seed}/hans.npy' --classes entailment,neutral,contradiction "
              "--out mine/results.h5",
              import_command, define_import);
}

}  // namespace sweepmap
