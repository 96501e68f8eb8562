#include <fcntl.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <map>
#include <thread>

#include "common/child_process.hpp"
#include "common/foreign_json.hpp"
#include "common/hash.hpp"
#include "common/random.hpp"
#include "common/strings.hpp"
#include "tests/support/scratch.hpp"

namespace sweepmap {
namespace {

TEST(Files, AnUncommittedFileLeavesTheOldOneAndNoLitter) {
  const Scratch scratch;
  const fs::path target = scratch.write("a", "old");
  PendingFile(target).append("new");
  EXPECT_EQ(read_file(target), "old");
  EXPECT_EQ(std::distance(fs::directory_iterator(scratch.path()), {}), 1);
}

TEST(Files, AFolderIsNotReadAsAFile) {
  const Scratch scratch;
  EXPECT_THAT(refusal([&] { read_file(scratch.path()); }), testing::HasSubstr("not a file"));
}

TEST(Sha256, GivesTheStandardsValue) {
  EXPECT_EQ(sha256("abc"), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

TEST(Sha256, FieldsDoNotRunTogether) {
  EXPECT_NE(Sha256().add_field("ab").add_field("c").hex(), Sha256().add_field("a").add_field("bc").hex());
}

TEST(Sha1, GivesTheStandardsValue) { EXPECT_EQ(Sha1().add("abc").hex(), "a9993e364706816aba3e25717850c26c9cd0d89d"); }

TEST(ChildProcess, GivesAllItsOutputAndItsStatus) {
  ChildProcess child({.words = {"sh", "-c", "head -c 300000 /dev/zero; exit 3"}});
  EXPECT_TRUE(child.finish() == std::string(300'000, '\0'));
  EXPECT_EQ(WEXITSTATUS(child.status().value()), 3);
}

TEST(ChildProcess, AFailureShowsEvenIfOurParentIgnoredItsChildren) {
  std::signal(SIGCHLD, SIG_IGN);
  EXPECT_EQ(output_of({.words = {"false"}}), std::nullopt);
}

TEST(ChildProcess, AShellReadsAQuotedWordAsItWas) {
  for (const std::string word : {"plain", "", "it's $HOME `id` \"a\" *;"}) {
    EXPECT_EQ(output_of({.words = {"sh", "-c", "printf '%s\\n' " + shell_word(word)}}), std::vector{word});
  }
}

TEST(ChildProcess, RunsNoForkHandler) {
  static int forks = 0;
  ::pthread_atfork([] { ++forks; }, nullptr, nullptr);
  EXPECT_EQ(output_of({.words = {"echo", "ran"}}), std::vector<std::string>{"ran"});
  EXPECT_EQ(forks, 0);

  const pid_t copy = ::fork();
  if (copy == 0) ::_exit(0);
  ::waitpid(copy, nullptr, 0);
  EXPECT_EQ(forks, 1);
}

TEST(ChildProcess, DiesWithTheThreadThatMadeIt) {
  std::optional<ChildProcess> child;
  std::thread([&] { child.emplace(Command{.words = {"sleep", "20"}}); }).join();
  child->finish();
  EXPECT_EQ(WTERMSIG(child->status().value()), SIGKILL);
}

TEST(ChildProcess, InheritsOnlyTheStandardStreams) {
  const int stray = ::open("/dev/null", O_RDONLY);
  EXPECT_EQ(output_of({.words = {"sh", "-c", "ls /proc/$$/fd; true"}}), (std::vector<std::string>{"0", "1", "2"}));
  EXPECT_EQ(::close(stray), 0);
}

TEST(ChildProcess, BlocksTheStopSignalsOnlyIfAskedAndOnlyInTheChild) {
  const auto blocked = [](bool asked) {
    const auto lines = output_of({.words = {"grep", "SigBlk", "/proc/self/status"}, .block_stop_signals = asked});
    return std::stoull(lines.value().at(0).substr(std::string_view("SigBlk:").size()), nullptr, 16);
  };
  EXPECT_EQ(blocked(true), (1U << (SIGTERM - 1)) | (1U << (SIGUSR1 - 1)) | (1U << (SIGINT - 1)));
  EXPECT_EQ(blocked(false), 0);
}

TEST(ChildProcess, AProgramThatCannotBeRunSaysSoAndExitsWith127) {
  const Scratch scratch;
  ChildProcess child({.words = {"no-such-program"}, .log = scratch.path() / "log"});
  child.finish();
  EXPECT_EQ(WEXITSTATUS(child.status().value()), 127);
  EXPECT_EQ(read_file(scratch.path() / "log"), "cannot run no-such-program\n");
}

TEST(ForeignJson, ReadsWhatPythonWrites) {
  EXPECT_EQ(parse_json(R"(["\"NaN", NaN, -Infinity, 0.1, "late \ud83d", "\ud83d\ude00"])", "").dump(),
            "[\"\\\"NaN\",null,\"-inf\",0.1,\"late \uFFFD\",\"\U0001F600\"]");
}

TEST(ForeignJson, AStreamGivesTheSameValuesWhereverItsTextIsCut) {
  const std::string text = R"([{"key": "[text"}, {"b": [1.5]}] {"c": -1}, {})";
  for (std::size_t cut = 0; cut <= text.size(); ++cut) {
    std::string values;
    JsonStream stream([&](const Json& value) { values += value.dump(); });
    stream.add(text.substr(0, cut));
    stream.add(text.substr(cut));
    stream.finish();
    EXPECT_EQ(values, R"({"key":"[text"}{"b":[1.5]}{"c":-1}{})") << cut;
  }
}

TEST(Random, EveryOrderIsAsLikely) {
  std::map<std::vector<int>, int> counts;
  for (int seed = 0; seed < 6000; ++seed) {
    std::vector<int> items{0, 1, 2};
    shuffle(items, RandomKey(seed, "order"));
    ++counts[items];
  }
  ASSERT_EQ(counts.size(), 6);
  for (const auto& [order, count] : counts) EXPECT_NEAR(count, 1000, 120);  // Four standard deviations.
}

TEST(Random, SeedPurposeAndPositionAllMatter) {
  const std::uint64_t bits = RandomKey(1, "order").with(2).bits(0);
  EXPECT_NE(bits, RandomKey(2, "order").with(1).bits(0));
  EXPECT_NE(bits, RandomKey(1, "head").with(2).bits(0));
  EXPECT_NE(bits, RandomKey(1, "order").with(3).bits(0));
}

TEST(Strings, OnlyANearWordIsSuggested) {
  EXPECT_EQ(did_you_mean("optimiser.lr", {"seed", "optimizer.lr"}), "; did you mean 'optimizer.lr'?");
  EXPECT_EQ(did_you_mean("colour", {"seed", "optimizer.lr"}), "");
}

TEST(Strings, ANumberIsTheWholeText) {
  EXPECT_EQ(parse_number("2e-5"), 2e-5);
  for (const char* text : {"", "2x", "nan", "inf", "1,5"}) EXPECT_EQ(parse_number(text), std::nullopt) << text;
}

}  // namespace
}  // namespace sweepmap
