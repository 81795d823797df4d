#include "core/traces/EventArray.h"

#include "core/cpu/Parallel.h"
#include "core/traces/EventParser.h"
#include "core/traces/JsonStream.h"

#include <algorithm>

namespace ts::traces {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

struct Place {
    enum class State { BeforeFirst, AfterItem, Recovering };
    std::size_t at = 0;
    State state = State::AfterItem;

    bool operator==(const Place&) const = default;
};

struct Piece {
    Place from;
    /// It stops after the first item that ends here or later.
    std::size_t until = nowhere;
    Place reached;
    /// Why it stopped short of `until`.
    std::optional<ArrayEnd> end;
    Events events;
};

/// Just after the next closing brace that a comma and an object follow.
std::size_t guessBoundary(std::string_view text, std::size_t from) {
    for (std::size_t at = text.find('}', from); at != nowhere; at = text.find('}', at + 1))
        if (JsonCursor cursor(text, at + 1); cursor.take(',') && cursor.take('{') && cursor.take('"'))
            return at + 1;
    return nowhere;
}

/// The next object whose first key is "ph" or "name", or else the one member that matters after the array.
std::size_t findRestart(std::string_view text, std::size_t from) {
    for (std::size_t at = from; at < text.size(); ++at) {
        if (text[at] == '"' && text.substr(at).starts_with(R"("distributedInfo")"))
            return at;
        if (JsonCursor cursor(text, at + 1); text[at] == '{' && cursor.peek() == '"')
            if (const std::string_view key = text.substr(cursor.position());
                key.starts_with(R"("ph")") || key.starts_with(R"("name")"))
                return at;
    }
    return nowhere;
}

class PieceReader {
public:
    PieceReader(const TextWindow& window, Piece& piece)
        : m_text(window.text()), m_offset(window.offset()), m_isLast(window.isLast()), m_piece(piece),
          m_place(piece.reached), m_events(piece.events), m_parser(piece.events) {}

    void read() {
        for (m_place = m_piece.from; !m_piece.end && m_place.at < m_piece.until;)
            m_piece.end = m_place.state == Place::State::Recovering ? recover() : readNext();
    }

private:
    enum class Outcome { Read, Damaged, CutOff };

    std::optional<ArrayEnd> readNext() {
        JsonCursor cursor(m_text, m_place.at);
        const bool hasComma = m_place.state == Place::State::AfterItem && cursor.take(',');
        if (cursor.isAtEnd()) {
            if (m_text.size() - m_place.at > longestValue) // blanks alone must not fill the memory
                m_place.at = m_text.size();
            return ArrayEnd::BetweenItems;
        }
        const std::size_t start = cursor.position();
        if (cursor.take(']')) {
            m_events.repaired.add(m_offset + start, hasComma ? 1 : 0);
            m_place.at = cursor.position();
            return ArrayEnd::Closed;
        }
        const bool mayStart = hasComma || m_place.state == Place::State::BeforeFirst || cursor.peek() == '{';
        const Outcome outcome = mayStart && cursor.peek() != '}' ? readItem(start, false) : Outcome::Damaged;
        // An unbalanced quote can run to the end of the file, over sound events.
        if (outcome == Outcome::CutOff && (!m_isLast || !hasEventAfter(start)))
            return ArrayEnd::InsideItem;
        if (outcome != Outcome::Read) {
            ++m_events.items;
            m_events.skipped.add(m_offset + start);
            m_place = {start + 1, Place::State::Recovering};
        }
        return std::nullopt;
    }

    std::optional<ArrayEnd> recover() {
        constexpr std::size_t overlap = 256; // a restart may straddle the end of the window
        const std::size_t start = findRestart(m_text, m_place.at);
        if (start == nowhere) {
            m_place.at = std::max(m_place.at, m_text.size() - std::min(m_text.size(), overlap));
            return ArrayEnd::LostInDamage;
        }
        m_place.at = start;
        if (m_text[start] == '"')
            return ArrayEnd::AtMemberOutside;
        const Outcome outcome = readItem(start, true);
        if (outcome == Outcome::CutOff && !m_isLast)
            return ArrayEnd::InsideItem;
        if (outcome == Outcome::Damaged)
            m_events.skipped.add(m_offset + start);
        if (m_place.state == Place::State::Recovering)
            ++m_place.at;
        return std::nullopt;
    }

    /// Moves on only if the item is read; with `eventsOnly`, only if it is an event.
    Outcome readItem(std::size_t start, bool eventsOnly) {
        bool isCutOff = false;
        for (const bool nameHasQuotes : {false, true}) {
            try {
                JsonCursor cursor(m_text, start);
                const bool isEvent =
                    cursor.peek() == '{' ? m_parser.parse(cursor, nameHasQuotes) : (cursor.value(), false);
                if (m_text[start] != '{' && cursor.isAtEnd()) // a number may go on
                    cursor.fail();
                if (isEvent)
                    m_parser.keep(m_offset + start);
                if (isEvent || !eventsOnly) {
                    ++m_events.items;
                    if (JsonCursor inside(m_text, start + 1);
                        !isEvent && (m_text[start] != '{' || inside.peek() != '}'))
                        ++m_events.uncounted["with no phase"]; // several profilers end their array with {}
                    m_events.repaired.add(m_offset + cursor.firstRepair(), static_cast<std::int64_t>(cursor.repairs()));
                    m_place = {cursor.position(), Place::State::AfterItem};
                }
                return Outcome::Read;
            } catch (const JsonCursor::Fault& fault) {
                const bool mayGoOn = fault.isAtEnd && m_text.size() - start < longestValue;
                if (mayGoOn && !m_isLast)
                    return Outcome::CutOff;
                isCutOff = isCutOff || (mayGoOn && !nameHasQuotes);
            }
        }
        return isCutOff ? Outcome::CutOff : Outcome::Damaged;
    }

    bool hasEventAfter(std::size_t start) const {
        const std::size_t next = findRestart(m_text, start + 1);
        return next != nowhere && m_text.find(R"("ph")", next) != nowhere;
    }

    std::string_view m_text;
    std::uint64_t m_offset;
    bool m_isLast;
    Piece& m_piece;
    Place& m_place;
    Events& m_events;
    EventParser m_parser;
};

std::deque<Piece> cutUp(std::string_view text, Place from, std::size_t pieceSize) {
    std::deque<Piece> pieces;
    for (; from.at != nowhere; from = {pieces.back().until})
        pieces.push_back({from, guessBoundary(text, std::min(from.at + pieceSize, text.size()))});
    return pieces;
}

/// Reads again each piece that started at a wrong guess, and drops those after the end.
void chain(std::deque<Piece>& pieces, const TextWindow& window) {
    for (std::size_t i = 1; i < pieces.size(); ++i) {
        if (pieces[i - 1].end) {
            pieces.resize(i);
        } else if (pieces[i - 1].reached != pieces[i].from) {
            pieces[i] = {pieces[i - 1].reached, pieces[i].until};
            PieceReader(window, pieces[i]).read();
        }
    }
}

} // namespace

ArrayEnd readEventArray(TextWindow& window, std::size_t pieceSize, Events& events, const Control& control) {
    constexpr std::uint64_t patience = 8 << 20;
    const std::uint64_t start = window.offset();
    std::deque<Piece> finished;
    const auto collect = [&] {
        for (const Piece& piece : finished)
            events.append(piece.events);
    };
    for (Place place{0, Place::State::BeforeFirst};; place.at = 0) {
        control.check();
        control.report(window.fraction());
        // Growing by doubling would need twice the memory for a moment.
        if (events.slices.size() > 10'000 && events.slices.size() > events.slices.capacity() / 2 &&
            events.slices.size() < 1'000'000)
            events.reserve(static_cast<std::size_t>(std::min(3.0 * events.slices.size() / window.fraction(), 1e8)));
        std::deque<Piece> pieces = cutUp(window.text(), place, pieceSize);
        parallelFor(pieces.size() + 2, [&](std::size_t task) {
            task == 0 ? window.readAhead() : task == 1 ? collect() : PieceReader(window, pieces[task - 2]).read();
        });
        chain(pieces, window);
        finished = std::move(pieces);
        place = finished.back().reached;
        const ArrayEnd end = *finished.back().end;
        const bool isHopeless = events.events == 0 && events.items > 0 && window.offset() - start > patience;
        const bool isOver =
            window.isLast() || end == ArrayEnd::Closed || end == ArrayEnd::AtMemberOutside || isHopeless;
        window.advance(place.at);
        if (isOver) {
            collect();
            return end;
        }
    }
}

} // namespace ts::traces
