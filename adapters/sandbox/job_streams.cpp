#include "adapters/sandbox/job_streams.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "adapters/os/files.hpp"
#include "kernel/base/limits.hpp"

namespace tipstaff::sandbox {
namespace {

using actors::OutputStream;

constexpr std::size_t output_piece = 64 * kibibyte;

std::size_t number_of(OutputStream stream) {
  return stream == OutputStream::out ? STDOUT_FILENO : STDERR_FILENO;
}

}  // namespace

Result<JobStreams> JobStreams::open(JobLine& line) {
  JobStreams streams{line};
  for (std::size_t number = 0; number < streams.inner_.size(); ++number) {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) return os::system_failure("making a pipe");
    const std::size_t theirs = number == STDIN_FILENO ? 0 : 1;
    streams.inner_.at(number).reset(ends.at(theirs));
    streams.outer_.at(number).reset(ends.at(1 - theirs));
    ::fcntl(streams.outer_.at(number).get(), F_SETFL, O_NONBLOCK);

    // So that /dev/stdout can be opened in a container that runs as another user.
    ::fchmod(ends[0], DEFFILEMODE);
  }
  return streams;
}

std::array<int, 3> JobStreams::inner() const {
  return {inner_[0].get(), inner_[1].get(), inner_[2].get()};
}

void JobStreams::take(JobWishes& wishes) {
  if (wishes.input) {
    input_ = std::move(wishes.input);
    fed_ = 0;
  }
  closing_input_ = closing_input_ || wishes.close_input;
  output_wanted_ = output_wanted_ || wishes.want_output;
}

std::array<pollfd, 3> JobStreams::interests() const {
  return {{{.fd = input_ ? outer_[0].get() : -1, .events = POLLOUT},
           {.fd = output_wanted_ ? outer_[1].get() : -1, .events = POLLIN},
           {.fd = output_wanted_ ? outer_[2].get() : -1, .events = POLLIN}}};
}

void JobStreams::pump() {
  if (input_) feed();
  if (!input_ && closing_input_) outer_[0].reset();

  if (output_wanted_) {
    const std::size_t out = pass_output(OutputStream::out);
    output_wanted_ = out + pass_output(OutputStream::err) == 0;
  }
}

void JobStreams::drain() {
  for (const OutputStream stream : {OutputStream::out, OutputStream::err}) {
    // No more than the pipe holds, even if its other end was passed to a process that lives on.
    const int capacity = ::fcntl(outer_.at(number_of(stream)).get(), F_GETPIPE_SZ);
    for (auto left = static_cast<std::size_t>(std::max(capacity, 0)); left > 0;) {
      const std::size_t passed = pass_output(stream);
      left = passed == 0 ? 0 : left - std::min(left, passed);
    }
  }
}

void JobStreams::feed() {
  const std::string_view rest = std::string_view{input_.value()}.substr(fed_);
  const ssize_t count = ::write(outer_[0].get(), rest.data(), rest.size());
  if (count < 0 && (errno == EAGAIN || errno == EINTR)) return;
  if (count >= 0 && static_cast<std::size_t>(count) < rest.size()) {
    fed_ += static_cast<std::size_t>(count);
    return;
  }

  input_.reset();
  line_->tell([taken = count >= 0](const actors::JobEvents& events) { events.written(taken); });
}

std::size_t JobStreams::pass_output(OutputStream stream) {
  os::Fd& pipe = outer_.at(number_of(stream));
  if (!pipe) return 0;

  std::array<char, output_piece> piece;  // NOLINT(*-member-init): read fills it
  const ssize_t count = TEMP_FAILURE_RETRY(::read(pipe.get(), piece.data(), piece.size()));
  if (count == 0) pipe.reset();
  if (count <= 0) return 0;

  const auto size = static_cast<std::size_t>(count);
  line_->tell([stream, bytes = std::string{piece.data(), size}](const actors::JobEvents& events) {
    events.output(stream, bytes);
  });
  return size;
}

}  // namespace tipstaff::sandbox
