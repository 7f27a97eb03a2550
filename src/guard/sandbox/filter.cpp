#include "guard/sandbox/supervisor.h"

#include <fmt/format.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <sys/utsname.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <vector>

#include "base/text.h"
#include "guard/check/check.h"
#include "guard/check/marks.h"
#include "guard/check/programs.h"
#include "trace/launch/kernel_files.h"

namespace iosage::sandbox {
namespace {

namespace fs = std::filesystem;
using guard::Action;
using guard::Shape;

#ifdef __x86_64__
constexpr std::uint32_t own_architecture = AUDIT_ARCH_X86_64;
#else
constexpr std::uint32_t own_architecture = AUDIT_ARCH_AARCH64;
#endif
/// From here on the numbers are those of x32.
constexpr std::uint32_t foreign_numbers = 0x4000'0000;

// The kernel's interface, as the headers of an old system lack it.
struct Notification {
    std::uint64_t id;
    std::uint32_t thread;
    std::uint32_t flags;
    seccomp_data call;
};
struct Response {
    std::uint64_t id;
    std::int64_t value;
    std::int32_t error;
    std::uint32_t flags;
};
constexpr unsigned long receive_request = _IOWR('!', 0, Notification);
constexpr unsigned long send_request = _IOWR('!', 1, Response);
constexpr unsigned long set_flags_request = _IOW('!', 4, std::uint64_t);
constexpr std::uint32_t ask_supervisor = 0x7fc0'0000;
constexpr std::uint32_t go_on = 1;
constexpr unsigned long wake_on_same_core = 1;
constexpr unsigned long keep_speculation = 4;
constexpr unsigned long new_listener = 8;
constexpr unsigned long wait_killable = 32;

using Code = std::vector<sock_filter>;

sock_filter load(std::size_t offset) {
    return BPF_STMT(BPF_LD | BPF_W | BPF_ABS, static_cast<std::uint32_t>(offset));
}
sock_filter load_argument(int index, bool is_high = false) {
    return load(offsetof(seccomp_data, args) + 8 * static_cast<std::size_t>(index) + (is_high ? 4 : 0));
}
sock_filter give(std::uint32_t result) {
    return BPF_STMT(BPF_RET | BPF_K, result);
}

/// Runs `body` if the loaded word passes the test.
void when(Code& code, std::uint16_t test, std::uint64_t value, const Code& body) {
    code.push_back(BPF_JUMP(static_cast<std::uint16_t>(BPF_JMP | test | BPF_K), static_cast<std::uint32_t>(value), 0,
                            static_cast<std::uint8_t>(body.size())));
    code.insert(code.end(), body.begin(), body.end());
}

Code code_for(const Shape& shape, const guard::Policy& policy) {
    Code passed{load_argument(5, true)};
    when(passed, BPF_JEQ, guard::pass_of(policy) >> 32U, {give(SECCOMP_RET_ALLOW)});
    Code ask{load_argument(5)};
    when(ask, BPF_JEQ, guard::pass_of(policy), passed);
    ask.push_back(give(ask_supervisor));
    Code code;
    if (shape.action == Action::open && shape.flags != Shape::none) {
        code.push_back(load_argument(shape.flags));
        when(code, BPF_JSET, guard::changing_flags, ask);
    } else if (shape.action == Action::control) {
        code.push_back(load_argument(1));
        for (const std::uint32_t request : guard::changing_requests) {
            when(code, BPF_JEQ, request, ask);
        }
    } else {
        return ask;
    }
    code.push_back(give(SECCOMP_RET_ALLOW));
    return code;
}

Code filter_code(const guard::Policy& policy) {
    Code code{load(offsetof(seccomp_data, arch)), BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, own_architecture, 1, 0),
              give(ask_supervisor), load(offsetof(seccomp_data, nr))};
    when(code, BPF_JGE, foreign_numbers, {give(ask_supervisor)});
    when(code, BPF_JEQ, SYS_execve, {give(ask_supervisor)});
    Code probe{load_argument(0)};
    when(probe, BPF_JEQ, policy.key(), {give(SECCOMP_RET_ERRNO | guard::filter_answer)});
    probe.push_back(give(SECCOMP_RET_ALLOW));
    when(code, BPF_JEQ, SYS_getpgid, probe);
    for (const Shape& shape : guard::shapes) {
        when(code, BPF_JEQ, static_cast<std::uint64_t>(shape.number), code_for(shape, policy));
    }
    code.push_back(give(SECCOMP_RET_ALLOW));
    return code;
}

/// Reads no further than the memory goes.
std::size_t read_memory(pid_t process, long address, std::span<char> bytes) {
    constexpr std::size_t page = 4096;
    const std::size_t first = std::min(bytes.size(), page - static_cast<std::size_t>(address) % page);
    char* const start = reinterpret_cast<char*>(address); // NOLINT(performance-no-int-to-ptr)
    const iovec here{bytes.data(), bytes.size()};
    const std::array<iovec, 2> there{{{start, first}, {start + first, bytes.size() - first}}};
    return static_cast<std::size_t>(std::max<ssize_t>(0, ::process_vm_readv(process, &here, 1, there.data(), 2, 0)));
}

bool can_supervise() {
    // Linux 5.5 is the first that lets a checked call go on.
    utsname system{};
    ::uname(&system);
    const std::vector<std::string_view> version = split(system.release, '.');
    if (version.size() < 2 || std::pair(parse_integer(version[0]), parse_integer(version[1])) <
                                  std::pair(std::optional(5L), std::optional(5L))) {
        return false;
    }
    const std::int64_t tracing_ban =
        parse_integer(launch::read_kernel_file("/proc/sys/kernel/yama/ptrace_scope")).value_or(0);
    std::array<char, 1> byte{};
    return tracing_ban <= (::geteuid() == 0 ? 2 : 1) && read_memory(::getpid(), trace::as_word(&system), byte) == 1;
}

/// One held call.
class HeldCall {
public:
    HeldCall(const Notification& notification, const guard::Policy& policy)
        : data_(notification.call), thread_(static_cast<pid_t>(notification.thread)),
          folder_(fmt::format("/proc/{}", thread_)), root_(folder_ + "/root"), caller_{policy, folder_, root_},
          call_{data_.nr} {
        std::copy_n(std::begin(data_.args), std::size(call_.words), std::begin(call_.words));
    }

    /// 0 to let it go on, or its error.
    int decide() {
        if (data_.arch != own_architecture || static_cast<std::uint32_t>(data_.nr) >= foreign_numbers) {
            guard::record(caller_.policy, guard::Refusal::program, program(), "it is 32-bit");
            ::kill(thread_, SIGKILL);
            return ENOSYS;
        }
        const Shape* shape = guard::shape_of(data_.nr);
        if (shape == nullptr) {
            return decide_on_start();
        }
        const int other = shape->action == Action::open_how ? shape->flags
                          : shape->action == Action::bind   ? 1
                                                            : shape->second.path;
        if (const int failure = std::max(fetch(shape->first.path, first_), fetch(other, second_)); failure != 0) {
            return failure;
        }
        return guard::check(call_, caller_, true);
    }

private:
    using Buffer = std::array<char, PATH_MAX + 1>;

    [[nodiscard]] std::string program() const {
        std::error_code hidden;
        const std::string path = fs::read_symlink(folder_ + "/exe", hidden);
        return hidden ? std::string(trim(launch::read_kernel_file(folder_ + "/comm"))) : path;
    }

    /// Points an argument at our own copy of what it points at.
    int fetch(int index, Buffer& buffer) {
        if (index == Shape::none || call_.words[index] == 0) {
            return 0;
        }
        // Most paths are short, and each page costs.
        constexpr std::size_t usual = 256;
        std::size_t length = read_memory(thread_, call_.words[index], std::span(buffer).first(usual));
        if (length == usual && std::memchr(buffer.data(), 0, usual) == nullptr) {
            length = read_memory(thread_, call_.words[index], std::span(buffer).first(PATH_MAX));
        }
        if (length == 0 && errno == EPERM) {
            guard::record(caller_.policy, guard::Refusal::program, program(), "it hides its memory, and so its paths");
            return EPERM;
        }
        buffer.at(length) = '\0';
        call_.words[index] = trace::as_word(buffer.data());
        return length == 0 ? EFAULT : 0;
    }

    /// A program that the library cannot enter may start a launcher without the helper.
    int decide_on_start() {
        if (read_memory(thread_, call_.words[0], first_) == 0) {
            return 0;
        }
        first_.back() = '\0';
        const guard::Launcher launcher = guard::launcher_named(first_.data());
        if (launcher == guard::Launcher::none || launcher == guard::Launcher::mpi ||
            caller_.policy.may_run_unguarded(first_.data()) || base_name(program()) == guard::helper_name) {
            return 0;
        }
        return guard::with_real_path(caller_, {AT_FDCWD, first_.data()}, [&](const guard::RealPath& path) {
            if (path.exists()) {
                guard::record(caller_.policy, guard::Refusal::program, first_.data(),
                              fmt::format("it is started by {}, which cannot pass the guard on", base_name(program())));
            }
            return path.exists() ? EACCES : 0;
        });
    }

    const seccomp_data& data_;
    pid_t thread_;
    std::string folder_;
    std::string root_;
    guard::Caller caller_;
    guard::Call call_;
    alignas(long) Buffer first_;
    alignas(long) Buffer second_;
};

} // namespace

Descriptor install_filter(const guard::Policy& policy) {
    if (!can_supervise()) {
        return {};
    }
    Code code = filter_code(policy);
    const sock_fprog program{static_cast<unsigned short>(code.size()), code.data()};
    const auto install = [&] {
        // Without the first flag, older kernels slow the job down against Spectre. The last came with Linux 5.19.
        constexpr unsigned long flags = keep_speculation | new_listener;
        const long listener = trace::kernel(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags | wait_killable, &program);
        return listener == -EINVAL ? trace::kernel(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program) : listener;
    };
    long listener = install();
    if (listener == -EACCES && ::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0) {
        listener = install();
    }
    if (listener < 0) {
        return {};
    }
    trace::kernel(SYS_ioctl, listener, set_flags_request, wake_on_same_core);
    return Descriptor(static_cast<int>(listener));
}

void supervise_calls(int listener, const guard::Policy& policy) {
    while (true) {
        Notification notification{};
        if (trace::kernel(SYS_ioctl, listener, receive_request, &notification) == 0) {
            const int error = HeldCall(notification, policy).decide();
            const Response response{notification.id, 0, -error, error == 0 ? go_on : 0};
            trace::kernel(SYS_ioctl, listener, send_request, &response);
        }
    }
}

} // namespace iosage::sandbox
