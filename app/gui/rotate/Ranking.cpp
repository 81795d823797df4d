#include "app/gui/rotate/Ranking.h"

#include "core/investigation/TensorWork.h"

namespace ts::gui {

Ranking::Ranking(Session& session)
    : m_session(session), m_listJob(session.jobs(), {.failed =
                                                         [this](const Problem& problem) {
                                                             m_session.problems().add(this, problem);
                                                             m_hasFailed = true;
                                                             adopt({});
                                                         }}),
      m_measureJob(session.jobs(), {.failed =
                                        [this](const Problem& problem) {
                                            m_session.problems().add(this, problem);
                                            finish();
                                        },
                                    .cancelled = [this] { finish(); }}) {
    connect(&session.sources(), &Sources::rolesChanged, this, [this](SourceKind kind) {
        if (kind == SourceKind::Dump)
            list();
    });
    connect(&session, &Session::requestsChanged, this, &Ranking::followRequests);
}

std::vector<Channel> Ranking::channels() const {
    return rotatableChannels(m_session.sources());
}

void Ranking::setChannel(Channel channel) {
    if (std::exchange(m_channel, channel) != channel)
        list();
}

void Ranking::followRequests(const Requests& before) {
    const Requests& now = m_session.requests();
    if (now.rotate.onlyTensor() != before.rotate.onlyTensor() ||
        now.compare.dequantising != before.compare.dequantising ||
        (m_channel == Difference && !now.compare.measuresLike(before.compare)))
        list();
    else if (now.rotate.forRanking() != before.rotate.forRanking())
        measure();
}

void Ranking::setWanted(bool wanted) {
    m_wanted = wanted;
    if (wanted && m_outOfDate)
        list();
}

void Ranking::list() {
    m_listJob.stop();
    m_measureJob.stop();
    m_session.problems().set(this, {});
    m_outOfDate = !m_wanted;
    m_hasFailed = false;
    m_dump.reset();
    const std::vector<Channel> possible = channels();
    if (possible.empty() || !m_wanted)
        return adopt({});
    if (std::ranges::count(possible, m_channel) == 0)
        m_channel = possible.front();
    const DumpPtr dump =
        m_channel == Difference
            ? nullptr
            : m_session.sources().openHolderOf(m_channel == Target ? Role::Target : Role::Baseline)->dump;
    m_listJob.start(
        tr("Listing the tensors"),
        [sources = m_session.sources().snapshot(), requests = m_session.requests(), channel = m_channel,
         dump](const Control& control) {
            return std::pair(tensorsToRotate(sources, requests, channel), Tokens({dump}, nullptr, control));
        },
        [this, dump](std::pair<std::vector<RankedTensor>, Tokens> listed) {
            m_dump = dump;
            m_tokens = std::move(listed.second);
            adopt(std::move(listed.first));
        });
}

std::vector<std::string> Ranking::tokensOf(const RotationStudy& study) const {
    if (!m_dump)
        return {};
    const auto entry = std::ranges::find(m_dump->entries, study.tensor, &DumpEntry::tensor);
    if (entry == m_dump->entries.end())
        return {};
    PairRow row;
    row.name = entry->name;
    if (entry->place) {
        row.step = entry->place->step;
        row.rank = entry->place->rank;
    }
    const Shape& shape = study.tensor->shape();
    for (std::size_t axis = 0; axis < shape.size(); ++axis)
        if (axis != study.axis && shape[axis] > 1 && shape[axis] * shape[study.axis] == study.tensor->count())
            return m_tokens.labelsAlong(row, shape, static_cast<int>(axis), Coordinate(shape.size()));
    return {};
}

void Ranking::adopt(std::vector<RankedTensor> tensors) {
    m_tensors = std::make_shared<std::vector<RankedTensor>>(std::move(tensors));
    m_measuring = !m_tensors->empty();
    emit replaced();
    measure();
}

void Ranking::measure() {
    if (m_tensors->empty())
        return;
    m_measuring = true;
    m_measureJob.start(tr("Ranking the tensors"),
                       [this, listed = m_tensors, options = m_session.requests().rotate.forRanking(),
                        backend = m_session.backend()](const JobContext& context) {
                           std::vector<RankedTensor> tensors;
                           tensors.reserve(listed->size());
                           for (const RankedTensor& known : *listed)
                               tensors.push_back({known.name, known.tensor});
                           QElapsedTimer sincePost;
                           sincePost.start();
                           const auto post = [&] {
                               context.post([this, copy = std::make_shared<const std::vector<RankedTensor>>(tensors)] {
                                   m_tensors = copy;
                                   emit measured();
                               });
                               sincePost.restart();
                           };
                           post(); // the old figures no longer hold
                           studyAll(tensors, options, *backend, context.control, [&] {
                               if (sincePost.elapsed() > 250)
                                   post();
                           });
                           post();
                           context.post([this] { finish(); });
                       });
}

void Ranking::finish() {
    m_measuring = false;
    emit measured();
}

} // namespace ts::gui
