// A client's messages, each of which is read only when its agent has room for it.
#pragma once

#include <capnp/rpc-twoparty.h>
#include <capnp/serialize-async.h>

#include <cstdint>
#include <unordered_set>

#include "adapters/rpc/site.hpp"

namespace tipstaff::rpc {

/// Cap'n Proto's own stream sets aside whatever size a message claims, reads on while the replies
/// pile up, and keeps the thread for as long as a client keeps sending.
class MeteredStream final : public capnp::MessageStream {
 public:
  /// `network` is the one that will use this stream. All three must outlive its use.
  MeteredStream(Site& site, kj::AsyncCapabilityStream& stream, capnp::TwoPartyVatNetwork* network)
      : site_{site}, stream_{stream}, writer_{stream}, network_{network} {}

  kj::Promise<kj::Maybe<capnp::MessageReaderAndFds>> tryReadMessage(
      kj::ArrayPtr<kj::AutoCloseFd> descriptors, capnp::ReaderOptions options,
      kj::ArrayPtr<capnp::word> scratch) override;
  kj::Promise<void> writeMessage(
      kj::ArrayPtr<const int> descriptors,
      kj::ArrayPtr<const kj::ArrayPtr<const capnp::word>> segments) override;
  kj::Promise<void> writeMessages(
      kj::ArrayPtr<kj::ArrayPtr<const kj::ArrayPtr<const capnp::word>>> messages) override;
  kj::Maybe<int> getSendBufferSize() override { return writer_.getSendBufferSize(); }
  kj::Promise<void> end() override { return writer_.end(); }

 private:
  using Received = kj::Promise<kj::Maybe<capnp::MessageReaderAndFds>>;

  Received read_next(kj::ArrayPtr<kj::AutoCloseFd> descriptors);
  Received read_rest(std::size_t waits = 0);
  capnp::MessageReaderAndFds hand_over();
  void count_questions(capnp::MessageReader& message);
  kj::Promise<void> after_write(kj::Promise<void> written);
  void count_unread();

  Site& site_;
  kj::AsyncCapabilityStream& stream_;
  capnp::AsyncCapabilityMessageStream writer_;
  capnp::TwoPartyVatNetwork* network_;

  // The message that is being read.
  capnp::word first_word_{};
  kj::Array<capnp::word> words_;
  kj::ArrayPtr<kj::AutoCloseFd> descriptors_;
  actors::Share room_;

  /// Cap'n Proto remembers each until the client says that it has finished with it.
  std::unordered_set<std::uint32_t> questions_;
  actors::Share questions_room_;

  unsigned read_in_a_row_ = 0;
  kj::Own<kj::PromiseFulfiller<void>> wrote_;
};

}  // namespace tipstaff::rpc
