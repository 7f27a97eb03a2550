#include "trace/preload/calls/wrap.h"

namespace iosage::trace {

bool resolve(Place place, int error, Name& name) {
    const char* path = place.path == nullptr ? "" : place.path;
    if (error == EFAULT || error == EINVAL || error == ENOSYS) {
        // The kernel may not have looked at the path yet.
        if (kernel(SYS_faccessat, place.folder, path, F_OK) == -EFAULT) {
            return false;
        }
    }
    const bool is_below_folder = path[0] != '/' && place.folder != AT_FDCWD;
    const Name* base = is_below_folder ? name_of_folder(place.folder) : nullptr;
    if (is_below_folder ? base == nullptr : path[0] == '\0') {
        return false;
    }
    name.set(base, path);
    return true;
}

void record_at(Call& call, Place place) {
    Recorder::lend([&](Recorder& recorder) {
        if (Name& name = recorder.names[0]; resolve(place, call.error, name) && name.is_on_storage()) {
            call.file = &name;
            recorder.record(call);
        }
    });
}

void record_open(Call& call, Place place, int fd) {
    call.descriptor = fd;
    call.effect = Effect::opens_or_closes;
    const auto bind_and_record = [&](Recorder& recorder) {
        Name& name = recorder.names[0];
        // /dev/stdout and /proc/self/fd/N lead to files on storage.
        const bool is_named = resolve(place, call.error, name) && name.is_on_storage();
        const bool is_found = is_named || (fd >= 0 && name.set_to_open_file(fd));
        bind_descriptor(fd, is_found ? &name : nullptr);
        if (is_found && name.is_on_storage()) {
            call.file = &name;
            recorder.record(call);
        }
    };
    if ((fd >= 0 && is_special(fd)) || !Recorder::lend(bind_and_record)) {
        bind_descriptor(fd, nullptr);
    }
}

void record_close(Call& call, std::string_view name, std::uint64_t hash) {
    call.effect = Effect::opens_or_closes;
    Recorder::lend([&](Recorder& recorder) {
        recorder.names[0].restore(name, hash);
        call.file = &recorder.names[0];
        recorder.record(call);
    });
}

} // namespace iosage::trace
