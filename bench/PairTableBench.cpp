// Sorting and filtering 100,000 pairs in the real window, repaint included.
#include "bench/Benchmarks.h"
#include "core/base/SplitMix.h"
#include "tests/support/Files.h"
#include "tests/support/Tensors.h"

#include <QApplication>
#include <QLineEdit>
#include <QSortFilterProxyModel>

namespace ts::bench::pairs {

void measure(test::Window& window) {
    std::array<test::Tensors, 2> sides;
    for (std::uint64_t i = 0; i < 100'000; ++i) {
        const std::string name =
            "model.layers." + std::to_string(splitMix(1, i) % 1000) + ".mlp.experts." + std::to_string(i);
        sides[0].push_back({name, test::tensorOf({2}, {1, 2})});
        sides[1].push_back({name, test::tensorOf({2}, {1, 2 + test::gaussian(1, i).front() / 20})});
    }
    const auto pickleOf = [](const test::Tensors& tensors) { // it keeps their order, which is not that of their names
        std::vector<std::pair<std::string, std::string>> entries;
        for (const NamedTensor& named : tensors)
            entries.emplace_back(named.name, test::opcodes::numpyArray(*named.tensor));
        return test::pickled(test::opcodes::dict(entries));
    };
    window.drop(
        {window.folder().write("a.pkl", pickleOf(sides[0])), window.folder().write("b.pkl", pickleOf(sides[1]))});

    window.click("showTable");
    auto& table = window.find<gui::TableView>("pairTable");
    const auto shown = [&](auto act) {
        return milliseconds([&] {
            act();
            window.settle();
        });
    };

    for (const std::string key : {"name", "status", "rel_error", "shape"}) {
        report("sort by " + key, "target 200 ms", 7, [&](int run) {
            return shown([&] { table.sortByColumn(*table.rows().columnOf(key), static_cast<Qt::SortOrder>(run % 2)); });
        });
    }
    report("filter", "target 200 ms", 8, [&](int run) {
        return shown([&] {
            window.find<QLineEdit>("filter").setText(QStringList{"e", "layers.12", "*.7?.mlp*3", ""}[run % 4]);
        });
    });
    report("peer: QSortFilterProxyModel, sort by rel_error", "", 3, [&](int) {
        QSortFilterProxyModel proxy;
        proxy.setSourceModel(&table.rows());
        return milliseconds([&] {
            proxy.sort(*table.rows().columnOf("rel_error"));
            proxy.rowCount();
        });
    });
}

} // namespace ts::bench::pairs
