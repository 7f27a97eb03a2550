#include <algorithm>
#include <map>

#include "helpers/content/formats.h"
#include "helpers/content/hdf5_values.h"

namespace iosage::content {
namespace {

template <class Info> herr_t collect_name(hid_t /*owner*/, const char* name, const Info* /*info*/, void* names) {
    static_cast<std::vector<std::string>*>(names)->emplace_back(name);
    return 0;
}

/// `iterate` is H5Literate or H5Aiterate2.
template <class Info, class Iterate> std::vector<std::string> sorted_names(hid_t owner, Iterate iterate) {
    std::vector<std::string> names;
    checked(iterate(owner, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, collect_name<Info>, &names));
    std::ranges::sort(names);
    return names;
}

class Hdf5File {
public:
    explicit Hdf5File(const std::string& path) : file_(H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT)) {
        // All objects get their paths first, since a reference may point to any of them.
        note_object(Handle(H5Oopen(file_, "/", H5P_DEFAULT)), "/");
        // NOLINTNEXTLINE(modernize-loop-convert): the list grows meanwhile.
        for (std::size_t at = 0; at < objects_.size(); ++at) {
            add_links(std::string(objects_[at]));
        }
        for (const std::string& object : objects_) {
            add_object(object);
        }
    }

    [[nodiscard]] Summary summary() const { return {bytes_, digest_.value()}; }

private:
    /// Returns the first path by which the object was reached. Groups may contain each other.
    const std::string& note_object(hid_t object, const std::string& path) {
        const auto [known, is_new] = paths_.emplace(identity_of(object), path);
        if (is_new) {
            objects_.push_back(path);
        }
        return known->second;
    }

    void add_links(const std::string& path) {
        const Handle group(H5Oopen(file_, path.c_str(), H5P_DEFAULT));
        if (H5Iget_type(group) != H5I_GROUP) {
            return;
        }
        for (const std::string& name : sorted_names<H5L_info_t>(group, H5Literate)) {
            std::string link = path == "/" ? path : path + '/';
            link += name;
            H5L_info_t info{};
            checked(H5Lget_info(group, name.c_str(), &info, H5P_DEFAULT));
            digest_.field(link);
            digest_.number(static_cast<std::uint64_t>(info.type));
            if (info.type == H5L_TYPE_HARD) {
                digest_.field(note_object(Handle(H5Oopen(group, name.c_str(), H5P_DEFAULT)), link));
            } else {
                std::string target(info.u.val_size, '\0');
                checked(H5Lget_val(group, name.c_str(), target.data(), target.size(), H5P_DEFAULT));
                digest_.field(target);
            }
        }
    }

    const std::string& target_of(hobj_ref_t reference) {
        if (const auto known = targets_.find(reference); known != targets_.end()) {
            return known->second;
        }
        const auto path = paths_.find(identity_of(Handle(H5Rdereference2(file_, H5P_DEFAULT, H5R_OBJECT, &reference))));
        if (path == paths_.end()) {
            refuse("an HDF5 reference points to an object without a name");
        }
        return targets_[reference] = path->second;
    }

    void add_object(const std::string& path) {
        const ReferenceResolver resolve = std::bind_front(&Hdf5File::target_of, this);
        const Handle object(H5Oopen(file_, path.c_str(), H5P_DEFAULT));
        const H5I_type_t kind = H5Iget_type(object);
        Digest digest;
        if (kind == H5I_DATASET) {
            const Summary values = digest_data_set(object, resolve);
            digest.field("data set");
            digest.part(values);
            bytes_ += values.bytes;
        } else if (kind == H5I_DATATYPE) {
            digest.field("type");
            digest.number(Hdf5Type(object).digest());
        } else {
            digest.field("group");
        }
        std::string comment(static_cast<std::size_t>(checked(H5Oget_comment(object, nullptr, 0))) + 1, '\0');
        checked(H5Oget_comment(object, comment.data(), comment.size()));
        digest.field(comment);
        for (const std::string& name : sorted_names<H5A_info_t>(object, H5Aiterate2)) {
            // That one holds the versions of the libraries that wrote the file.
            if (path != "/" || name != "_NCProperties") {
                digest.field(name);
                digest.part(digest_attribute(Handle(H5Aopen(object, name.c_str(), H5P_DEFAULT)), resolve));
            }
        }
        digest_.number(digest.value());
    }

    Handle file_;
    std::vector<std::string> objects_;
    /// By the objects' identities.
    std::map<std::string, std::string> paths_;
    /// A null reference has no path.
    std::map<hobj_ref_t, std::string> targets_{{0, ""}};
    Digest digest_;
    std::uint64_t bytes_ = 0;
};

} // namespace

Summary digest_hdf5(const std::string& path) {
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
    return Hdf5File(path).summary();
}

} // namespace iosage::content
