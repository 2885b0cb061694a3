#include "adapters/rpc/metered_stream.hpp"

#include <capnp/rpc.capnp.h>
#include <capnp/serialize.h>
#include <endian.h>
#include <fmt/format.h>

#include <kj/debug.h>
#include <cstring>
#include <string>

#include "adapters/rpc/socket.hpp"

namespace tipstaff::rpc {
namespace {

constexpr std::uint32_t most_segments = 512;
constexpr std::size_t most_unread_replies = 256;
constexpr unsigned most_messages_in_a_row = 64;

constexpr auto room_check = 20 * kj::MILLISECONDS;
constexpr std::size_t most_room_checks = 30 * kj::SECONDS / room_check;

// Roughly what each takes beside its content.
constexpr std::size_t weight_of_message = kibibyte;
constexpr std::size_t weight_of_reply = 8 * kibibyte;
constexpr std::size_t weight_of_question = 256;

/// It ends the connection, and the client is told.
kj::Exception overload(const std::string& why) {
  return {kj::Exception::Type::OVERLOADED, __FILE__, __LINE__, kj::str(why.c_str())};
}

/// Pointers can overlap, so a small message could otherwise be read as a huge one.
capnp::ReaderOptions options_for(std::size_t words) {
  capnp::ReaderOptions options;
  options.traversalLimitInWords = 3 * words + 1024;
  return options;
}

}  // namespace

MeteredStream::Received MeteredStream::tryReadMessage(kj::ArrayPtr<kj::AutoCloseFd> descriptors,
                                                      capnp::ReaderOptions /*options*/,
                                                      kj::ArrayPtr<capnp::word> /*scratch*/) {
  return read_next(descriptors);
}

MeteredStream::Received MeteredStream::read_next(kj::ArrayPtr<kj::AutoCloseFd> descriptors) {
  const auto again = [this, descriptors] { return read_next(descriptors); };

  count_unread();
  const std::size_t unread = network_->getCurrentQueueCount();
  if (unread > most_unread_replies || (unread > 0 && site_.tab.unread().exhausted())) {
    auto written = kj::newPromiseAndFulfiller<void>();
    wrote_ = kj::mv(written.fulfiller);
    return written.promise.then(kj::cp(again));
  }

  // A timer fires only after the thread has looked at its other sockets.
  if (++read_in_a_row_ > most_messages_in_a_row) {
    read_in_a_row_ = 0;
    kj::Timer& timer = site_.grounds.io.provider->getTimer();
    return timer.atTime(timer.now()).then(kj::cp(again));
  }

  constexpr std::size_t size = sizeof first_word_;
  return stream_.tryReadWithFds(&first_word_, size, size, descriptors.begin(), descriptors.size())
      .then([this, descriptors](kj::AsyncCapabilityStream::ReadResult read) mutable -> Received {
        if (read.byteCount < size) return kj::Maybe<capnp::MessageReaderAndFds>{};

        std::uint32_t further_segments = 0;
        std::memcpy(&further_segments, &first_word_, sizeof further_segments);
        if (le32toh(further_segments) >= most_segments) {
          return overload("a message has too many segments");
        }
        descriptors_ = descriptors.slice(0, read.capCount);
        return read_rest();
      });
}

// The first word gives the size of a message of one segment. Otherwise more has to be read first.
MeteredStream::Received MeteredStream::read_rest(std::size_t waits) {
  const kj::ArrayPtr<const capnp::word> so_far =
      words_ == nullptr ? kj::arrayPtr(&first_word_, 1) : words_.asPtr();
  const std::size_t words = capnp::expectedSizeInWordsFromPrefix(so_far);
  if (words_ != nullptr && words <= so_far.size()) {
    return kj::Maybe<capnp::MessageReaderAndFds>{hand_over()};
  }

  const std::size_t size = words * sizeof(capnp::word);
  if (size > largest_message) return overload(over_largest_message());

  // A call that follows a login at once waits here until that has been answered.
  Tab& tab = site_.tab;
  if (room_.size() == 0) room_ = tab.for_messages();
  if ((!tab.is_signed() && size > Tab::strangers_room) || !room_.resize(size + weight_of_message)) {
    if (waits == most_room_checks) {
      return overload(
          actors::backlog_is_full("unfinished messages", site_.grounds.quotas.messages.limit()));
    }
    room_ = tab.for_messages();
    kj::Timer& timer = site_.grounds.io.provider->getTimer();
    auto gone = stream_.whenWriteDisconnected().then(
        []() -> kj::Promise<void> { return KJ_EXCEPTION(DISCONNECTED, "the client left"); });
    return timer.afterDelay(room_check).exclusiveJoin(kj::mv(gone)).then([this, waits] {
      return read_rest(waits + 1);
    });
  }

  auto grown = kj::heapArray<capnp::word>(words);
  std::memcpy(grown.asBytes().begin(), so_far.begin(), so_far.asBytes().size());
  kj::ArrayPtr<kj::byte> rest = grown.slice(so_far.size(), words).asBytes();
  words_ = kj::mv(grown);
  return stream_.read(rest.begin(), rest.size()).then([this] { return read_rest(); });
}

capnp::MessageReaderAndFds MeteredStream::hand_over() {
  kj::Own<capnp::MessageReader> message =
      kj::heap<capnp::FlatArrayMessageReader>(words_.asPtr(), options_for(words_.size()));
  message = message.attach(kj::mv(words_), kj::mv(room_));
  count_questions(*message);
  return {kj::mv(message), descriptors_};
}

void MeteredStream::count_questions(capnp::MessageReader& message) {
  const auto root = message.getRoot<capnp::rpc::Message>();
  if (root.isCall()) questions_.insert(root.getCall().getQuestionId());
  if (root.isBootstrap()) questions_.insert(root.getBootstrap().getQuestionId());
  if (root.isFinish()) questions_.erase(root.getFinish().getQuestionId());

  questions_room_ = site_.tab.for_messages();
  questions_room_.set(questions_.size() * weight_of_question);
}

kj::Promise<void> MeteredStream::writeMessage(
    kj::ArrayPtr<const int> descriptors,
    kj::ArrayPtr<const kj::ArrayPtr<const capnp::word>> segments) {
  return after_write(writer_.writeMessage(descriptors, segments));
}

kj::Promise<void> MeteredStream::writeMessages(
    kj::ArrayPtr<kj::ArrayPtr<const kj::ArrayPtr<const capnp::word>>> messages) {
  return after_write(writer_.writeMessages(messages));
}

kj::Promise<void> MeteredStream::after_write(kj::Promise<void> written) {
  count_unread();
  return written.then([this] {
    // The queue still counts what has just been written. The next write counts what is left.
    site_.tab.unread().set(0);
    if (wrote_.get() != nullptr) std::exchange(wrote_, nullptr)->fulfill();
  });
}

void MeteredStream::count_unread() {
  site_.tab.unread().set(network_->getCurrentQueueSize() +
                         network_->getCurrentQueueCount() * weight_of_reply);
}

}  // namespace tipstaff::rpc
