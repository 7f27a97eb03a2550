#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <chrono>
#include <thread>

#include "base/parts.h"
#include "python/commands.h"
#include "python/json_table.h"

namespace iosage::python {
namespace {

namespace py = pybind11;
using Words = decltype(Arguments::words);
using Parameter = std::variant<std::monostate, std::int64_t, double, std::string>;

/// Python runs its signal handlers only when it is asked to, and only on the thread that called us.
std::function<void()> interrupt_check() {
    using Clock = std::chrono::steady_clock;
    return [caller = std::this_thread::get_id(), last = Clock::now()]() mutable {
        if (std::this_thread::get_id() != caller || Clock::now() - last < std::chrono::milliseconds(100)) {
            return;
        }
        const py::gil_scoped_acquire lock;
        if (PyErr_CheckSignals() != 0) {
            throw py::error_already_set();
        }
        last = Clock::now();
    };
}

py::object exception_of(const Error& error) {
    return py::module_::import("iosage._errors")
        .attr("from_native")(error.kind() == ErrorKind::usage, py::bytes(error.subject()), py::bytes(error.cause()),
                             py::bytes(error.help()));
}

void translate(std::exception_ptr thrown) { // NOLINT(performance-unnecessary-value-param)
    try {
        std::rethrow_exception(std::move(thrown));
    } catch (const Error& error) {
        const py::object exception = exception_of(error);
        py::set_error(py::type::of(exception), exception);
    }
}

/// The array takes over the memory.
template <class Item> py::array array_of(std::vector<Item>& items) {
    auto owned = std::make_unique<std::vector<Item>>(std::move(items));
    const py::capsule owner(owned.get(), [](void* held) { delete static_cast<std::vector<Item>*>(held); });
    const std::vector<Item>* held = owned.release();
    return py::array_t<Item>(static_cast<py::ssize_t>(held->size()), held->data(), owner);
}

/// Makes a frame without the GIL, and hands over each column's name, kind, values, and its mask or its categories.
py::list columns_of(const std::function<Frame()>& make) {
    Frame frame;
    {
        const py::gil_scoped_release unlocked;
        frame = make();
        for (Column& column : frame) {
            column.finish();
        }
    }
    py::list columns;
    for (Column& column : frame) {
        const char kind = static_cast<char>(column.kind);
        if (column.kind == Column::Kind::real) {
            columns.append(py::make_tuple(column.name, kind, array_of(column.reals), py::none()));
        } else if (column.kind == Column::Kind::text || column.kind == Column::Kind::list) {
            columns.append(py::make_tuple(column.name, kind, array_of(column.codes), column.categories));
        } else {
            columns.append(py::make_tuple(column.name, kind, array_of(column.integers), array_of(column.is_unknown)));
        }
    }
    return columns;
}

void define_result(py::module_& module) {
    const py::call_guard<py::gil_scoped_release> unlocked;
    py::class_<Result, std::shared_ptr<Result>> type(module, "Result", py::is_final());
    for (const render::Format format : {render::Format::text, render::Format::json, render::Format::html}) {
        const std::string name(render::format_names[static_cast<std::size_t>(format)]);
        type.def(name.c_str(), [format](const Result& result) { return result.render(format); }, unlocked);
    }
    type.def("outline", &Result::outline, unlocked);
    type.def("items", [](const Result& result) { return result.items; });
    type.def("errors", [](const Result& result) {
        py::list errors;
        for (const Error& error : result.errors) {
            errors.append(exception_of(error));
        }
        return errors;
    });
    type.def("table_names", [](const Result& result) {
        py::list names;
        for (const auto& [name, make] : result.tables) {
            names.append(name);
        }
        return names;
    });
    type.def("table",
             [](const Result& result, std::size_t place) { return columns_of(result.tables.at(place).second); });
}

void define_commands(py::module_& module) {
    const std::map<std::string, Result (*)(const Arguments&)> commands{{"read", read},
                                                                       {"diagnose", diagnose},
                                                                       {"diagnose_all", diagnose_all},
                                                                       {"explore", explore},
                                                                       {"explore_runs", explore_runs},
                                                                       {"compare", compare},
                                                                       {"workflow", workflow},
                                                                       {"workflow_all", workflow_all},
                                                                       {"fleet_open", fleet_open},
                                                                       {"fleet_stats", fleet_stats}};
    module.def("run", [commands](const std::string& command, const Words& words) {
        const py::gil_scoped_release unlocked;
        return std::make_shared<Result>(commands.at(command)({words, interrupt_check()}));
    });
    module.def("fleet_jobs",
               [](const Words& words) { return columns_of([&] { return fleet_jobs({words, interrupt_check()}); }); });
    module.def("fleet_pages",
               [](const Words& words) { return columns_of([&] { return fleet_pages({words, interrupt_check()}); }); });
    module.def("fleet_sql", [](const Words& words, const std::vector<Parameter>& parameters) {
        sqlite::Row values;
        for (const Parameter& parameter : parameters) {
            std::visit([&](const auto& value) { values.emplace_back(value); }, parameter);
        }
        return columns_of([&] { return fleet_sql({words, interrupt_check()}, values); });
    });
    module.def("json_table", [](const std::vector<std::shared_ptr<Result>>& results, const std::string& rows,
                                const std::vector<ColumnSource>& columns) {
        return columns_of([&] { return json_table(results, rows, columns); });
    });
}

} // namespace

PYBIND11_MODULE(_native, module) {
    py::register_local_exception_translator(translate);
    module.attr("version") = IOSAGE_VERSION;
    module.def("program", [] {
        return py::bytes((components_folder(own_binary()).parent_path().parent_path() / "bin/iosage").native());
    });
    define_result(module);
    define_commands(module);
}

} // namespace iosage::python
