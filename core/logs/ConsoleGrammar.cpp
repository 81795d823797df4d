#include "core/logs/ConsoleGrammar.h"

#include "core/logs/ConsoleText.h"
#include "core/logs/ConsoleTokens.h"
#include "core/logs/Numbers.h"
#include "core/logs/Run.h"
#include "core/logs/Scanning.h"

#include <utility>

namespace ts::logs {
namespace {

std::string_view lastWordOf(std::string_view text) {
    return text.substr(text.rfind(' ') + 1);
}

/// A forecast, or a number that tells one process or run from another.
bool isNoSeries(std::string_view name) {
    const std::string_view last = lastWordOf(name);
    return isAnyOf(last, {"eta", "remaining", "remain", "left", "pid", "v_num", "micro_step"}) ||
           isAnyOf(name.substr(0, name.find(' ')), {"eta", "remaining"}) || name.find("stimated time") != npos;
}

class LineParser {
public:
    explicit LineParser(std::string_view line) : m_line(unwrapped(line)), m_text(m_line) {}

    ConsoleLine parse() {
        for (std::size_t at = 0; at < m_text.size(); ++at) {
            if (m_text[at] == '@' && charAt(m_text, at + 1) == '[') // COCO's "AP @[ IoU=0.50 | area=all ]" is one name
                at = std::min(m_text.find(']', at), m_text.size() - 1);
            if (at > 0 && !isOneOf(m_text[at - 1], " \t:=[|"))
                continue;
            if (const std::size_t end = pastNumber(m_text, at); end > at)
                at = m_gap = read(Token(m_text, at, end));
            else if (m_found.step && at >= m_gap && isOneOf(m_text[at], "nN"))
                readBlank(at);
        }
        if (const std::string_view last = m_text.substr(m_gap); !m_hasMetric)
            readWords(last);
        else if (last.find(" on test set") != npos)
            for (ConsoleLine::Metric& metric : m_found.metrics)
                metric.phase = Phase::Test;
        if (!m_hasMetric && m_text.find(" = ") != npos) // a setting
            return {};
        m_found.isDict = m_text.find('{') != npos;
        return std::move(m_found);
    }

private:
    /// What the last number was.
    enum class Last { Nothing, Label, Epoch, Step, Other };

    /// Returns where the next name may start.
    std::size_t read(Token token) {
        const std::string_view gap = m_text.substr(m_gap, token.start - m_gap);
        const Name name = nameOf(gap, m_text.substr(token.tailEnd), token.isReal);
        const Last last = std::exchange(m_last, Last::Other);
        const bool isBare = std::ranges::none_of(gap, isLetter);
        const bool isFree = !readCount(token, name, isBare ? last : Last::Other) && !isDateOrSource(token, name) &&
                            !isNoSeries(name.text);
        if (isFree && name.text.empty() && token.isReal && (last == Last::Label || last == Last::Step) &&
            charAt(m_text, m_gap - 1) == ':' && trimmed(gap).empty()) {
            m_found.metrics.push_back({"value", token.value});
            m_hasMetric = true;
        } else if (isFree && isMetric(token, name)) {
            readWords(gap.substr(0, name.text.data() - gap.data()));
            addMetric(token, name);
        } else {
            readWords(gap);
        }
        return token.tailEnd;
    }

    /// Such as "10:30:00", "1.2.3" and the line in "[train.py:88]".
    bool isDateOrSource(const Token& token, const Name& name) const {
        const char next = charAt(m_text, token.end);
        return (isOneOf(next, "-:.") && isDigit(charAt(m_text, token.end + 1))) ||
               (!token.isReal && charAt(m_text, token.start - 1) == ':' && !isScoreName(name.text) &&
                (isOneOf(next, "])") || (name.text.find('.') != npos && !m_hasMetric)));
    }

    static bool isMetric(const Token& token, const Name& name) {
        if (name.text.empty() || (token.isInBracket && !(name.isExplicit && token.isReal)))
            return false;
        return name.isExplicit ||
               (std::ranges::count(name.text, ' ') < 3 &&
                !isAnyOf(lastWordOf(name.text), {"from", "to", "in", "at", "by", "after", "than", "and"}));
    }

    /// Reads a step, an epoch or a rank. `last` is what stands right before it.
    bool readCount(const Token& token, const Name& name, Last last) {
        std::string_view word = lastWordOf(name.text);
        const bool namesPhase = word.ends_with(')') && word.find('(') != npos; // "Epoch(val)"
        word = word.substr(0, namesPhase ? word.find('(') : npos);
        const bool isEpoch = isAnyOf(word, {"epoch"});
        const Counter counter = counterOf(token, name, word);
        if ((isEpoch || counter != Counter::Borrowed) && name.text.find("per ") == npos) {
            if (!std::isfinite(token.value) || !token.unit.empty() || charAt(m_text, token.end) == '%')
                return true;
            // What an evaluation counts in this form is its own batches.
            const bool isOwnCount = namesPhase && isEvaluation(phaseOfName(name.text));
            if (isEpoch && !(isOwnCount && token.total > 0))
                setEpoch(token.value);
            else if (token.value == std::floor(token.value))
                setStep(token, isOwnCount ? Counter::Batch : counter);
            return true;
        }
        return !token.isReal && isDigit(m_text[token.start]) && readWholeCount(token, name, last);
    }

    Counter counterOf(const Token& token, const Name& name, std::string_view word) const {
        if (isAnyOf(word, {"global_step"}) || isAnyOf(name.text, {"global step"}) || word.ends_with("num_updates"))
            return Counter::Global;
        if (isAnyOf(word, {"step", "iter", "iteration"}) || (token.start == 2 && m_text.starts_with("s:")))
            return Counter::Step;
        // "batch: 32" is more likely a size.
        return !token.isReal && (isAnyOf(word, {"batch_idx"}) ||
                                 (isAnyOf(word, {"batch"}) && (token.total > 0 || (m_found.epoch && !name.isExplicit))))
                   ? Counter::Batch
                   : Counter::Borrowed;
    }

    /// The counts that are told by their form.
    bool readWholeCount(const Token& token, const Name& name, Last last) {
        const char next = charAt(m_text, token.end);
        const bool isUnnamed = name.text.empty() || phaseOfWord(lastWordOf(name.text)) != Phase::Unsaid ||
                               (token.isInBracket && !name.isExplicit);
        const bool isFirst = m_gap == 0 && skipping(" [", m_text, 0) == token.start;
        if (isRank(token, name)) {
            m_found.rank = token.value;
            return true;
        }
        if (m_hasMetric)
            return false;
        const bool opensPair = // "[1, 2000]"
            isFirst && token.isInBracket && next == ',' && charAt(m_text, token.end + 1) == ' ';
        if (token.unit == "epoch" || opensPair || (isUnnamed && !m_found.epoch && precedesBatch(token)))
            setEpoch(token.value);
        else if (const std::size_t end = pastDigits(m_text, token.end + 1);
                 next == '-' && m_text.substr(end).starts_with("batch")) // "1-10batch"
            setStep(Token(m_text, token.end + 1, end), Counter::Batch);
        else if (last == Last::Epoch && (token.total > 0 || token.isInBracket || next == ']'))
            setStep(token, Counter::AfterEpoch);
        else if (isUnnamed && token.isInBracket && token.total > 0)
            setStep(token, Counter::Unnamed);
        else if (isFirst && next == (token.isInBracket ? ']' : ':') && isOneOf(charAt(m_text, token.end + 1), " \t"))
            std::tie(m_found.label, m_last) = std::pair(token.value, Last::Label);
        else
            return false;
        return true;
    }

    bool isRank(const Token& token, const Name& name) const {
        const std::string_view word = !m_hasMetric ? lastWordOf(name.text) : name.text;
        const bool isLaunchers = m_gap == 0 && m_text.starts_with('[') && charAt(m_text, token.start - 1) == ':' &&
                                 m_text.substr(token.end).starts_with("]:") && name.text.find(".py") == npos;
        return isLaunchers || isAnyOf(word, {"rank", "global_rank", "local_rank"});
    }

    /// Whether "[a/b" comes next, as in "Train: 3 [10/72]" and "[3/90][10/72]".
    bool precedesBatch(const Token& token) const {
        const std::size_t bracket = skipping("] ", m_text, token.tailEnd);
        const std::size_t digits = skipping(" ", m_text, bracket + 1);
        return charAt(m_text, bracket) == '[' && isDigit(charAt(m_text, digits)) &&
               !isOneOf(charAt(m_text, token.end), ":-") && charAt(m_text, pastDigits(m_text, digits)) == '/';
    }

    void setEpoch(double value) {
        m_last = m_found.epoch ? Last::Other : Last::Epoch;
        m_found.epoch = m_found.epoch.value_or(value);
    }

    void setStep(const Token& token, Counter counter) {
        m_last = Last::Step;
        if (std::isfinite(token.value))
            m_found.count(token.value, counter, token.total);
    }

    /// Looks for the phase and the rank in text that names no metric. A word in a path or a longer name says nothing.
    void readWords(std::string_view text) {
        for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
            end = pastLetters(text, start);
            if (end == start || (start > 0 && !isOneOf(text[start - 1], " \t[({|:*<")))
                continue;
            const std::string_view word = text.substr(start, end - start);
            const std::size_t digits = skipping("_", text, end);
            if (isDigit(charAt(text, digits)) && isAnyOf(word, {"rank", "default"}))
                m_found.rank = numberOf(text.substr(digits, pastDigits(text, digits) - digits));
            if (end < text.size() && !isOneOf(text[end], " \t])|:,=>") && text.substr(end, 3) != "...")
                continue;
            // In "validation at the end of training" the first word holds.
            if (const Phase phase = phaseOfWord(word);
                isEvaluation(phase) || (phase == Phase::Training && (m_phase == Phase::Unsaid || m_hasMetric)))
                m_phase = phase;
        }
        if (!m_hasMetric)
            m_found.phase = m_phase;
    }

    void addMetric(Token& token, const Name& name) {
        ConsoleLine::Metric metric{std::string(name.text), token.value, name.isExplicit, token.isReal, m_phase};
        if (const std::size_t end = pastDecimalComma(token); end > token.end) {
            std::string number(m_text.substr(token.start, end - token.start));
            std::ranges::replace(number, ',', '.');
            std::tie(metric.value, metric.isReal) = std::pair(numberOf(number).value_or(token.value), true);
            token.end = token.tailEnd = end;
            m_found.hasDecimalComma = true;
        }
        metric.length = token.end - token.start;
        metric.endsLine = token.end == m_text.size();
        // In "val Loss: 0.3 Acc: 0.9" the word goes for both.
        if (const std::size_t space = name.text.find(' ');
            space != npos && phaseOfWord(name.text.substr(0, space)) != Phase::Unsaid)
            m_phaseOfScores = phaseOfWord(name.text.substr(0, space));
        else if (isEvaluation(m_phaseOfScores) && !isEvaluation(m_phase) && isScoreName(name.text))
            metric.phase = m_phaseOfScores;
        for (std::size_t next = skipping(",. ", m_text, token.end), end = 0;
             token.isInBracket && (end = pastNumber(m_text, next)) > next; next = skipping(",. ", m_text, end)) {
            metric.others.push_back(valueOfDigits(m_text.substr(next, end - next)));
            token.tailEnd = end;
        }
        m_hasMetric = m_hasMetric || metric.isExplicit || metric.isReal;
        m_found.metrics.push_back(std::move(metric));
    }

    /// The end of a number such as "2,5" or "0,001", or else that of the token.
    std::size_t pastDecimalComma(const Token& token) const {
        if (token.isReal || charAt(m_text, token.end) != ',' || !isDigit(charAt(m_text, token.end + 1)))
            return token.end;
        const std::size_t end = pastNumber(m_text, token.end + 1);
        const bool isList = m_text.substr(token.start, token.end - token.start).find(',') != npos ||
                            m_text.substr(token.end + 1, end - token.end - 1).find_first_of(".,") != npos ||
                            (charAt(m_text, end) == ',' && isDigit(charAt(m_text, end + 1)));
        return isList ? token.end : end;
    }

    void readBlank(std::size_t at) {
        const std::size_t end = pastLetters(m_text, at + (charAt(m_text, at + 1) == '/' ? 2 : 0));
        if (const std::string_view before = lessFinalSpaces(m_text.substr(0, at));
            !isOneOf(charAt(before, before.size() - 1), ":=") || !marksABlank(m_text.substr(at, end - at)))
            return;
        const std::string_view gap = m_text.substr(m_gap, at - m_gap);
        if (const Name name = nameOf(gap, {}, false); name.isExplicit) {
            readWords(gap.substr(0, name.text.data() - gap.data()));
            m_found.metrics.push_back({std::string(name.text), missingValue, true, false, m_phase});
            m_gap = end;
        }
    }

    std::string m_line;
    std::string_view m_text;
    /// Where the text after the last number starts.
    std::size_t m_gap = 0;
    /// A whole number after a word may be anything, and does not count.
    bool m_hasMetric = false;
    Last m_last = Last::Nothing;
    Phase m_phase = Phase::Unsaid;
    Phase m_phaseOfScores = Phase::Unsaid;
    ConsoleLine m_found;
};

} // namespace

ConsoleLine parseConsoleLine(std::string_view line) {
    return LineParser(line).parse();
}

} // namespace ts::logs
