#pragma once

#include "core/base/Error.h"

#include <QObject>

#include <vector>

namespace ts::gui {

/// Everything that has gone wrong and still holds. Each owner, such as a source, replaces its own problems.
class ProblemLog : public QObject {
    Q_OBJECT

public:
    void set(const void* owner, std::vector<Problem> problems);
    void add(const void* owner, const Problem& problem);
    /// Without repeats.
    std::vector<Problem> all() const;

signals:
    void changed();
    /// With the problems that were not in the log before.
    void raised(const std::vector<ts::Problem>& problems);

private:
    std::vector<std::pair<const void*, std::vector<Problem>>> m_owners;
};

} // namespace ts::gui
