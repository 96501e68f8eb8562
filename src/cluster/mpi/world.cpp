#include "cluster/mpi/world.hpp"

#include <mpi.h>
#include <unistd.h>

#include <deque>
#include <fstream>
#include <list>
#include <thread>

#include "cluster/exit_status.hpp"
#include "common/clock.hpp"
#include "common/error.hpp"
#include "common/files.hpp"
#include "common/strings.hpp"

namespace sweepmap {
namespace {

// How many copies the launcher says it started. SLURM_NTASKS is no guide: a lone program in a batch script has it too.
int launched_copies() {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS", "PMI_SIZE"}) {
    if (const auto value = environment_variable(name)) return static_cast<int>(parse_number(*value).value_or(1));
  }
  return 1;
}

// In the shell of `srun -n 4 --pty bash`, the variables describe that shell's step and not this program. The tasks of
// an srun that is typed there have no terminal.
bool is_typed_in_a_steps_shell() {
  if (!environment_variable("SLURM_PTY_PORT") || environment_variable("OMPI_COMM_WORLD_SIZE")) return false;
  return ::getsid(0) != ::getpid() && std::ifstream("/dev/tty").is_open();
}

[[noreturn]] void refuse_lone_copies(int copies) {
  throw InputError(
      "{} copies of sweepmap were started that cannot see each other, so each would do the whole sweep. Start it with "
      "`srun --mpi=pmix sweepmap ...` or with Open MPI's `mpirun --bind-to none sweepmap ...`.",
      copies);
}

// mpirun may exit and leave its ranks running, which would then meet the sweep's next start in one folder.
void die_with_launcher() {
  std::thread([launcher = ::getppid()] {
    while (::getppid() == launcher) std::this_thread::sleep_for(std::chrono::milliseconds(100));
    std::_Exit(exit_status::stopped);
  }).detach();
}

}  // namespace

struct World::Mail {
  struct Outgoing {
    std::string text;
    MPI_Request request = MPI_REQUEST_NULL;
  };

  void forget_delivered() {
    outgoing.remove_if([](Outgoing& message) {
      int delivered = 0;
      MPI_Test(&message.request, &delivered, MPI_STATUS_IGNORE);
      return delivered != 0;
    });
  }

  std::deque<Json> to_self;
  std::list<Outgoing> outgoing;
};

// MPI's own error handler stays: any failure ends the whole job, which the batch script then starts again.
World::World() : mail_(std::make_unique<Mail>()) {
  if (is_typed_in_a_steps_shell()) return;
  const int copies = launched_copies();
  if (!environment_variable("PMIX_RANK")) {
    if (copies > 1) refuse_lone_copies(copies);
    return;
  }
  die_with_launcher();
  int granted = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &granted);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
  MPI_Comm_size(MPI_COMM_WORLD, &size_);
  if (size_ == 1 && copies > 1) {
    MPI_Finalize();
    refuse_lone_copies(copies);
  }
  uses_mpi_ = true;
}

World::~World() {
  if (!uses_mpi_) return;
  // A message to a rank that has already left is never delivered, and no longer matters.
  for (const Stopwatch waited; !mail_->outgoing.empty() && waited.seconds() < 5;) {
    if (!receive()) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  MPI_Finalize();
}

void World::send(int to, const Json& body) {
  if (to == rank_) return mail_->to_self.push_back(body);
  auto& [text, request] = mail_->outgoing.emplace_back(json_text(body));
  MPI_Isend(text.data(), static_cast<int>(text.size()), MPI_CHAR, to, 0, MPI_COMM_WORLD, &request);
}

std::optional<Message> World::receive() {
  if (!mail_->to_self.empty()) {
    Message message{rank_, std::move(mail_->to_self.front())};
    mail_->to_self.pop_front();
    return message;
  }
  if (size_ == 1) return std::nullopt;
  mail_->forget_delivered();
  int waiting = 0;
  MPI_Status status;
  // Open MPI looks in its queue first and at the network after, so it takes a second probe to see a new message.
  for (int probe = 0; probe < 2 && waiting == 0; ++probe) {
    MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &waiting, &status);
  }
  if (waiting == 0) return std::nullopt;
  int length = 0;
  MPI_Get_count(&status, MPI_CHAR, &length);
  std::string text(length, '\0');
  MPI_Recv(text.data(), length, MPI_CHAR, status.MPI_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  return Message{status.MPI_SOURCE, Json::parse(text)};
}

void World::abort(int status) const {
  if (uses_mpi_) MPI_Abort(MPI_COMM_WORLD, status);
  std::_Exit(status);
}

std::string World::library_version() {
  std::string text(MPI_MAX_LIBRARY_VERSION_STRING, '\0');
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  return text.substr(0, text.find_first_of(std::string_view(",\n\0", 3)));
}

}  // namespace sweepmap
