#include "cluster/scheduling/scheduler.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <functional>
#include <map>

#include "common/random.hpp"

namespace sweepmap {
namespace {

struct History {
  std::vector<std::vector<std::size_t>> slots_tried;  // By run.
  std::set<std::size_t> done, given_up;
  std::set<std::size_t> given_up_blind;  // While no slot had finished a run.
  std::size_t slots_in_service = 0;
  double end = 0;
};

std::vector<Scheduler::Task> unrelated(const std::vector<double>& costs) {
  std::vector<Scheduler::Task> tasks;
  tasks.reserve(costs.size());
  for (const double cost : costs) tasks.push_back({cost});
  return tasks;
}

std::vector<std::size_t> runs_assigned(Scheduler& scheduler) {
  std::vector<std::size_t> runs;
  for (const auto& assignment : scheduler.assign()) runs.push_back(assignment.run);
  return runs;
}

// A run takes its cost in time, unless it fails, which it does at once.
History play(const std::vector<double>& costs, const std::vector<std::string>& hosts,
             const std::function<bool(std::size_t slot, std::size_t run)>& fails) {
  Scheduler scheduler(unrelated(costs), hosts);
  History history{.slots_tried = std::vector<std::vector<std::size_t>>(costs.size())};
  std::multimap<double, std::pair<Scheduler::Assignment, bool>> events;
  while (!scheduler.all_over()) {
    for (const Scheduler::Assignment next : scheduler.assign()) {
      const bool failure = fails(next.slot, next.run);
      events.emplace(history.end + (failure ? 0.001 : costs[next.run]), std::pair(next, failure));
      history.slots_tried[next.run].push_back(next.slot);
    }
    if (events.empty()) throw std::logic_error("runs wait, and no slot takes them");
    const auto event = events.extract(events.begin());
    const auto [assignment, failure] = event.mapped();
    history.end = event.key();
    if (!failure) {
      scheduler.finish(assignment.slot);
      history.done.insert(assignment.run);
    } else if (scheduler.fail(assignment.slot, false).gave_up) {
      history.given_up.insert(assignment.run);
      if (history.done.empty()) history.given_up_blind.insert(assignment.run);
    }
  }
  history.slots_in_service = scheduler.slots_in_service();
  return history;
}

TEST(Scheduler, GivesTheLongestRunFirstAndEqualOnesInOrder) {
  Scheduler scheduler(unrelated({1, 5, 3, 5}), {"a", "a", "a"});
  EXPECT_THAT(runs_assigned(scheduler), testing::ElementsAre(1, 3, 2));
  EXPECT_TRUE(scheduler.assign().empty());
}

TEST(Scheduler, GivesTheHeadOfTheLongestChainFirstAndTheRestWhenItIsFinished) {
  Scheduler scheduler({{4}, {1}, {2, {1}}, {2, {2}}, {3, {1}}}, {"a"});
  std::vector<std::size_t> order;
  for (; !scheduler.all_over(); scheduler.finish(0)) order.push_back(runs_assigned(scheduler).at(0));
  EXPECT_THAT(order, testing::ElementsAre(1, 0, 2, 4, 3));
}

TEST(Scheduler, NeverStartsWhatFollowsAFailureOrIsNotAdmitted) {
  Scheduler scheduler(
      {{1}, {1, {0}}, {.cost = 9, .is_held = true, .chosen_by = {4}}, {.cost = 9, .is_held = true}, {1}},
      {"a", "a", "a"});
  EXPECT_THAT(runs_assigned(scheduler), testing::ElementsAre(4, 0));
  scheduler.finish(1, false);
  scheduler.finish(0);
  scheduler.admit(2);
  scheduler.admit(2);
  EXPECT_THAT(runs_assigned(scheduler), testing::ElementsAre(2));
  scheduler.finish(0);
  EXPECT_TRUE(scheduler.all_over());
}

TEST(Scheduler, EndsWhenTheForecastSays) {
  const std::vector<double> costs{3, 3, 2, 2, 2};
  EXPECT_EQ(play(costs, {"a", "a"}, [](auto, auto) { return false; }).end, 7);
  EXPECT_EQ(finishing_time({0, 0}, costs), 7);
  EXPECT_EQ(finishing_time({9, 0}, {4, 4}), 9);
}

TEST(Scheduler, RetriesOnAnotherHostIfThereIsOne) {
  const History history = play({1}, {"a", "a", "b"}, [](std::size_t slot, auto) { return slot == 0; });
  EXPECT_THAT(history.slots_tried[0], testing::ElementsAre(0, 2));
}

TEST(Scheduler, ALoneSlotTriesThreeTimesAndIsNeverRetired) {
  const History history = play({1, 1, 1, 1}, {"a"}, [](auto, auto) { return true; });
  EXPECT_EQ(history.given_up.size(), 4);
  EXPECT_THAT(history.slots_tried, testing::Each(testing::SizeIs(3)));
  EXPECT_EQ(history.slots_in_service, 1);
}

TEST(Scheduler, SavedWorkEarnsMoreAttempts) {
  Scheduler scheduler(unrelated({1}), {"a"});
  for (int attempt = 0; attempt < 10; ++attempt) {
    ASSERT_EQ(scheduler.assign().size(), 1);
    EXPECT_FALSE(scheduler.fail(0, true).gave_up);
  }
}

TEST(Scheduler, AHostOfBadSlotsIsRetiredAndCostsNoRun) {
  const History history = play(std::vector<double>(50, 1), {"bad", "bad", "bad", "bad", "good"},
                               [](std::size_t slot, auto) { return slot < 4; });
  EXPECT_EQ(history.done.size(), 50);
  EXPECT_EQ(history.slots_in_service, 1);
}

TEST(Scheduler, RunsThatFailEverywhereCostNoSlot) {
  std::vector<double> costs(30, 1);
  std::fill_n(costs.begin(), 10, 5);
  const History history = play(costs, {"a", "a", "b"}, [](auto, std::size_t run) { return run < 10; });
  EXPECT_EQ(history.given_up.size(), 10);
  EXPECT_EQ(history.done.size(), 20);
  EXPECT_EQ(history.slots_in_service, 3);
}

TEST(Scheduler, OnceASlotHasWorkedOnlyBadRunsAreGivenUp) {
  for (std::uint64_t seed = 0; seed < 1000; ++seed) {
    const RandomKey key(seed, "cluster");
    std::vector<double> costs(1 + key.below(30, 0));
    for (std::size_t run = 0; run < costs.size(); ++run) costs[run] = 1.0 + key.with("cost").below(9, run);
    std::vector<std::string> hosts(1 + key.below(8, 1));
    for (std::size_t slot = 0; slot < hosts.size(); ++slot) hosts[slot] = std::to_string(slot / 2);
    const auto is_bad_run = [&](std::size_t run) { return key.with("run").below(5, run) == 0; };
    const std::size_t good_slot = key.below(hosts.size(), 2);
    const History history = play(costs, hosts, [&](std::size_t slot, std::size_t run) {
      return is_bad_run(run) || (slot != good_slot && key.with("slot").below(3, slot) == 0);
    });
    for (std::size_t run = 0; run < costs.size(); ++run) {
      if (history.given_up_blind.contains(run)) continue;
      ASSERT_EQ(history.given_up.contains(run), is_bad_run(run)) << "seed " << seed << ", run " << run;
      ASSERT_NE(history.given_up.contains(run), history.done.contains(run));
    }
  }
}

}  // namespace
}  // namespace sweepmap
