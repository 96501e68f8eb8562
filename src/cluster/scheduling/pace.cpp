#include "cluster/scheduling/pace.hpp"

#include <algorithm>
#include <numeric>

#include "cluster/scheduling/scheduler.hpp"

namespace sweepmap {

Pace::Pace(std::vector<double> costs, std::vector<double> done) : costs_(std::move(costs)), done_(std::move(done)) {}

void Pace::start(std::size_t run) { attempts_[run] = {}; }

void Pace::advance(std::size_t run, double done) {
  Attempt& attempt = attempts_.at(run);
  // The first report says where the run resumes, and how long it took to load.
  if (attempt.has_reported) {
    timed_cost_ += (done - done_[run]) * costs_[run];
    working_seconds_ += attempt.since_news.lap();
  } else {
    starts_ += 1;
    starting_seconds_ += attempt.since_news.lap();
  }
  attempt.has_reported = true;
  done_[run] = done;
}

void Pace::end(std::size_t run, double done) {
  attempts_.erase(run);
  done_[run] = done;
}

double Pace::share_done() const {
  const double whole = std::reduce(costs_.begin(), costs_.end());
  return whole > 0 ? std::inner_product(costs_.begin(), costs_.end(), done_.begin(), 0.0) / whole : 1;
}

std::optional<double> Pace::seconds_left(std::size_t slots) const {
  if (timed_cost_ <= 0) return std::nullopt;
  std::vector<double> running;
  std::vector<double> waiting;
  for (std::size_t run = 0; run < costs_.size(); ++run) {
    const double seconds = (1 - done_[run]) * costs_[run] * working_seconds_ / timed_cost_;
    if (attempts_.contains(run)) {
      running.push_back(seconds);
    } else if (done_[run] < 1 && costs_[run] > 0) {
      waiting.push_back(seconds + starting_seconds_ / starts_);
    }
  }
  running.resize(std::max(running.size(), slots));
  return finishing_time(running, waiting);
}

}  // namespace sweepmap
