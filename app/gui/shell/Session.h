#pragma once

#include "app/gui/shell/Notes.h"
#include "app/gui/shell/Sources.h"
#include "core/compare/PairingRecipe.h"
#include "core/compute/Backend.h"

namespace ts::gui {

/// Asks for a tensor of the baseline or the target to be drawn.
struct TensorLink {
    const Tensor* tensor = nullptr;
    /// Go to its own first non-finite or largest element, and not to the pair's worst.
    bool toExtreme = false;
};

/// What the pages of one window share. It outlives them.
class Session : public QObject {
    Q_OBJECT

public:
    explicit Session(BackendPtr backend) : m_backend(std::move(backend)) {}

    const BackendPtr& backend() const { return m_backend; }
    JobBoard& jobs() { return m_jobs; }
    ProblemLog& problems() { return m_problems; }
    Sources& sources() { return m_sources; }

    Notes& notes() { return m_notes; }
    const PairingRecipe& pairing() const { return m_pairing; }
    /// Throws an Error if a line of it is bad.
    void setPairing(const PairingRecipe& recipe) {
        recipe.options();
        if (std::exchange(m_pairing, recipe) != recipe)
            emit pairingChanged();
    }
    /// Handlers that put a job's failure in the log, under `owner`.
    LatestJob::Handlers logging(const void* owner) {
        return {.failed = [this, owner](const Problem& problem) { m_problems.add(owner, problem); }};
    }

signals:
    /// Text for the status bar: what is under the pointer, or what a command did.
    void said(const QString& text);
    /// A page asks for its table to be exported.
    void exportWanted();
    void pairingChanged();
    void tensorWanted(const ts::gui::TensorLink& link);

private:
    BackendPtr m_backend;
    PairingRecipe m_pairing;
    Notes m_notes;
    JobBoard m_jobs;
    ProblemLog m_problems;
    Sources m_sources{m_jobs, m_problems};
};

} // namespace ts::gui
