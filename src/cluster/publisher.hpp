// Keeps each job's results.h5 and status.json fresh, on a thread of its own, so that dispatch never waits for a disk.
#pragma once

#include <exception>
#include <map>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "cluster/survey.hpp"
#include "cluster/sweep_status.hpp"
#include "store/results_writer.hpp"

namespace sweepmap {

class Publisher {
 public:
  // Publishes once before it returns. Until `finish`, no other thread may use HDF5.
  Publisher(const Plan& plan, OutputFolder out, const std::vector<SurveyedRun>& stored);

  // Where results that the new grids would have dropped were kept.
  [[nodiscard]] const std::vector<fs::path>& kept_results() const { return kept_results_; }

  void set_state(std::size_t run, RunState state);
  void set_running(std::size_t run, std::optional<Running> running);
  void set_seconds_left(std::optional<double> seconds);

  // Why the last attempt to publish failed, if it did.
  std::exception_ptr failure();
  // Publishes what is left. Throws if that fails.
  void finish();

 private:
  struct News {
    std::map<std::size_t, RunState> states;
    std::map<std::size_t, std::optional<Running>> running;
    std::optional<double> seconds_left;
  };

  struct PublishedJob {
    JobIndex index;
    JobStatus status;
    std::map<std::size_t, std::size_t> place_of_run;  // In both of the above.
    bool results_are_stale = true;
  };

  void add_job(const Plan& plan, const PlannedJob& planned);
  void take_news();
  void publish();
  void keep_publishing(const std::stop_token& stop);

  OutputFolder out_;
  std::vector<RunState> stored_, shown_;  // They differ in that a run may be shown as running.
  std::vector<bool> running_;
  std::vector<PublishedJob> jobs_;
  std::vector<fs::path> kept_results_;

  std::mutex mutex_;  // Guards the next two.
  News news_;
  std::exception_ptr failure_;
  std::jthread thread_;
};

}  // namespace sweepmap
