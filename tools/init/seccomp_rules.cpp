// The system calls that a sandbox may not make. This runs during the build and prints the filter as
// initialisers for `tipstaff-init`, so that no sandbox pays for compiling it.
#include <linux/filter.h>
#include <linux/netlink.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <initializer_list>

namespace {

class Filter {
 public:
  Filter() : context_{::seccomp_init(SCMP_ACT_ALLOW)} {
    // Another architecture numbers its calls differently, and would walk around every rule.
    require(::seccomp_attr_set(context_, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_KILL_PROCESS), "arch");
  }
  Filter(const Filter&) = delete;
  Filter& operator=(const Filter&) = delete;
  ~Filter() { ::seccomp_release(context_); }

  void refuse(const char* call, int error, std::initializer_list<scmp_arg_cmp> when = {}) {
    require(
        ::seccomp_rule_add_array(context_, SCMP_ACT_ERRNO(error),
                                 ::seccomp_syscall_resolve_name(call), when.size(), when.begin()),
        call);
  }

  void print() {
    std::FILE* compiled = std::tmpfile();
    require(compiled == nullptr ? -errno : ::seccomp_export_bpf(context_, ::fileno(compiled)),
            "export");
    require(std::fseek(compiled, 0, SEEK_SET), "export");
    for (sock_filter rule{}; std::fread(&rule, sizeof rule, 1, compiled) == 1;) {
      std::printf("{%u, %u, %u, %uU},\n", rule.code, rule.jt, rule.jf, rule.k);
    }
    std::fclose(compiled);
  }

 private:
  static void require(int result, const char* what) {
    if (result == 0) return;
    std::fprintf(stderr, "seccomp: %s: error %d\n", what, -result);
    std::exit(1);
  }

  scmp_filter_ctx context_;
};

void refuse_namespaces(Filter& filter) {
  const scmp_arg_cmp new_user{0, SCMP_CMP_MASKED_EQ, CLONE_NEWUSER, CLONE_NEWUSER};
  filter.refuse("unshare", EPERM, {new_user});
  filter.refuse("clone", EPERM, {new_user});
  // A filter cannot read its flags. On ENOSYS, C libraries fall back to clone.
  filter.refuse("clone3", ENOSYS);

  for (const char* call : {"setns", "mount", "umount2", "pivot_root", "open_tree", "move_mount",
                           "fsopen", "fsconfig", "fsmount", "fspick", "mount_setattr"}) {
    filter.refuse(call, EPERM);
  }
}

/// Not every family belongs to the network namespace: vsock reaches a virtual machine's host.
void refuse_socket_families(Filter& filter) {
  for (const char* call : {"socket", "socketpair"}) {
    for (scmp_datum_t family = 0; family < AF_NETLINK; ++family) {
      if (family == AF_UNIX || family == AF_INET || family == AF_INET6) continue;
      filter.refuse(call, EAFNOSUPPORT, {{0, SCMP_CMP_EQ, family}});
    }
    filter.refuse(call, EAFNOSUPPORT, {{0, SCMP_CMP_GT, AF_NETLINK}});
    filter.refuse(call, EAFNOSUPPORT,
                  {{0, SCMP_CMP_EQ, AF_NETLINK}, {2, SCMP_CMP_NE, NETLINK_ROUTE}});
  }
}

void refuse_typing_into_terminals(Filter& filter) {
  // The kernel ignores the upper half of the request, so the filter must too.
  for (const scmp_datum_t request : {TIOCSTI, TIOCLINUX}) {
    filter.refuse("ioctl", EPERM, {{1, SCMP_CMP_MASKED_EQ, 0xffffffff, request}});
  }
}

void refuse_kernel_interfaces(Filter& filter) {
  // io_uring does its work without passing this filter. Programs expect it to be missing.
  for (const char* call : {"io_uring_setup", "io_uring_enter", "io_uring_register"}) {
    filter.refuse(call, ENOSYS);
  }
  for (const char* call :
       {"add_key", "request_key", "keyctl", "bpf", "perf_event_open", "userfaultfd", "syslog",
        "open_by_handle_at", "kexec_load", "kexec_file_load", "init_module", "finit_module",
        "delete_module", "acct", "quotactl", "swapon", "swapoff", "reboot"}) {
    filter.refuse(call, EPERM);
  }
}

}  // namespace

int main() {
  Filter filter;
  refuse_namespaces(filter);
  refuse_socket_families(filter);
  refuse_typing_into_terminals(filter);
  refuse_kernel_interfaces(filter);
  filter.print();
}
